//! lol_html as a tokenizer.
//!
//! Its rewriter hides the stray and implied end tags that decide what a browser builds, so this
//! plugs in one level lower. A tag that the sink does not ask for costs only a scan of its name.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use lol_html::errors::RewritingError;
use lol_html::html_content::DocumentEnd;
use lol_html::{
    AsciiCompatibleEncoding, SharedMemoryLimiter, StartTagHandlingResult,
    TokenCaptureFlags as Flags, TransformController, TransformStream, TransformStreamSettings,
};
pub(crate) use lol_html::{LocalName, LocalNameHash, Namespace, StartTag, Token};

/// The longest tag or comment that is buffered across chunks.
const MAX_TOKEN_BYTES: usize = 16 << 20;

pub(crate) trait TokenSink {
    /// Sees the name of each start tag, and the namespace that the tokenizer believes follows it.
    /// Returns whether to be given the tag, and any comments and doctypes before the next one.
    fn wants_start_tag(&mut self, name: &LocalName<'_>, namespace: Namespace) -> bool;
    /// Likewise for end tags.
    fn wants_end_tag(&mut self, name: &LocalName<'_>) -> bool;
    fn token(&mut self, token: &Token<'_>);
}

/// lol_html is a rewriter, and wants somewhere to write.
type Discard = fn(&[u8]);

/// lol_html gave up on the page, and reads no more of it.
pub(crate) struct TokenizerFailed;

pub(crate) struct Tokenizer<S: TokenSink> {
    sink: Rc<RefCell<S>>,
    /// `None` after a failure, because another call would then panic.
    stream: Option<TransformStream<Controller<S>, Discard>>,
}

impl<S: TokenSink> Tokenizer<S> {
    pub(crate) fn new(sink: S) -> Self {
        let sink = Rc::new(RefCell::new(sink));
        let discard: Discard = |_| {};
        let stream = TransformStream::new(TransformStreamSettings {
            transform_controller: Controller(Rc::clone(&sink)),
            output_sink: discard,
            preallocated_parsing_buffer_size: 1024,
            memory_limiter: SharedMemoryLimiter::new(MAX_TOKEN_BYTES),
            encoding: AsciiCompatibleEncoding::utf_8(),
            next_encoding: Default::default(),
            strict: false,
            graceful_bail_out_on_memory_limit_exceeded: false,
            graceful_bail_out_on_content_handler_error: false,
        });
        Self { sink, stream: Some(stream) }
    }

    pub(crate) fn write(&mut self, chunk: &[u8]) -> Result<(), TokenizerFailed> {
        let written = self.stream.as_mut().ok_or(TokenizerFailed)?.write(chunk);
        written.map_err(|_| {
            self.stream = None;
            TokenizerFailed
        })
    }

    pub(crate) fn end(&mut self) -> Result<(), TokenizerFailed> {
        self.stream.take().ok_or(TokenizerFailed)?.end().map_err(|_| TokenizerFailed)
    }

    pub(crate) fn sink(&self) -> RefMut<'_, S> {
        self.sink.borrow_mut()
    }
}

struct Controller<S>(Rc<RefCell<S>>);

const BETWEEN_TAGS: Flags = Flags::COMMENTS.union(Flags::DOCTYPES);

impl<S: TokenSink> TransformController for Controller<S> {
    fn initial_capture_flags(&self) -> Flags {
        BETWEEN_TAGS
    }

    fn handle_start_tag(
        &mut self,
        name: LocalName<'_>,
        namespace: Namespace,
    ) -> StartTagHandlingResult<Self> {
        let wanted = self.0.borrow_mut().wants_start_tag(&name, namespace);
        Ok(if wanted { Flags::NEXT_START_TAG | BETWEEN_TAGS } else { Flags::empty() })
    }

    fn handle_end_tag(&mut self, name: LocalName<'_>) -> Flags {
        let wanted = self.0.borrow_mut().wants_end_tag(&name);
        if wanted { Flags::NEXT_END_TAG | BETWEEN_TAGS } else { Flags::empty() }
    }

    fn handle_token(&mut self, token: &mut Token<'_>) -> Result<(), RewritingError> {
        self.0.borrow_mut().token(token);
        Ok(())
    }

    fn handle_end(&mut self, _: &mut DocumentEnd<'_>) -> Result<(), RewritingError> {
        Ok(())
    }

    fn should_emit_content(&self) -> bool {
        false
    }
}
