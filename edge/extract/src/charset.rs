//! The one place where a page's bytes become text.
//!
//! The HTML standard's order decides: byte order mark, `Content-Type`, `<meta>`, and only then
//! detection. ASCII reads the same in every encoding that a `<meta>` can choose, so it flows through
//! undecided; bytes are held back only from the first other one until the choice is made.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use html5ever::TokenizerResult;
use quick_xml::events::Event;

use crate::markup::tokenizer::{
    LocalName, LocalNameHash, Namespace, StartTag, Token, TokenSink, Tokenizer,
};
use crate::tree;

/// How far past the first non-ASCII byte a `<meta>` counts, and how much detection then sees.
const WINDOW_BYTES: usize = 64 * 1024;
const LONGEST_BOM: usize = 3;
/// The search for a `<meta>` ends with the slice that has it.
const SCAN_SLICE_BYTES: usize = 512;

/// The text of a whole page, in the charset that an extraction would find for it.
pub fn decode(page: &[u8], content_type: Option<&str>) -> String {
    let mut text = String::new();
    PageDecoder::new(content_type).decode(page, true, &mut text);
    text
}

/// The text of an XML document. By RFC 7303 the order is byte order mark, `Content-Type`, declaration, UTF-8.
pub(crate) fn decode_xml<'d>(document: &'d [u8], content_type: Option<&str>) -> Cow<'d, str> {
    let declared = || match quick_xml::Reader::from_reader(document.trim_ascii_start()).read_event()
    {
        // What could be read as ASCII is not UTF-16.
        Ok(Event::Decl(declaration)) => {
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
                .map(Encoding::output_encoding)
        }
        _ => None,
    };
    content_type
        .and_then(charset_in_content_type)
        .or_else(declared)
        .unwrap_or(UTF_8)
        .decode(document)
        .0
}

/// Decodes a page as it arrives.
pub struct PageDecoder {
    state: State,
    /// Bytes that wait for the encoding to be known.
    held: Vec<u8>,
}

enum State {
    AwaitingBom {
        header: Option<&'static Encoding>,
    },
    /// `scanned` of the held bytes have been searched for a `<meta>`.
    Undecided {
        metas: Box<Tokenizer<MetaCharset>>,
        scanned: usize,
    },
    Decided(Decoder),
}

impl PageDecoder {
    /// Starts on a page that was served with this `Content-Type`.
    pub fn new(content_type: Option<&str>) -> Self {
        let header = content_type.and_then(charset_in_content_type);
        Self { state: State::AwaitingBom { header }, held: Vec::new() }
    }

    /// Adds to `text` what `chunk` makes available.
    pub fn decode(&mut self, chunk: &[u8], last: bool, text: &mut String) {
        if let State::Decided(decoder) = &mut self.state {
            return decode_into(text, decoder, chunk, last);
        }
        self.held.extend_from_slice(chunk);
        if let Some(encoding) = self.decide(last, text) {
            let mut decoder = encoding.new_decoder_with_bom_removal();
            decode_into(text, &mut decoder, &std::mem::take(&mut self.held), last);
            self.state = State::Decided(decoder);
        }
    }

    fn decide(&mut self, last: bool, text: &mut String) -> Option<&'static Encoding> {
        if let State::AwaitingBom { header } = self.state {
            if self.held.len() < LONGEST_BOM && !last {
                return None;
            }
            if let Some(certain) =
                Encoding::for_bom(&self.held).map(|(encoding, _)| encoding).or(header)
            {
                return Some(certain);
            }
            self.state =
                State::Undecided { metas: Box::new(Tokenizer::new(MetaCharset(None))), scanned: 0 };
        }
        let State::Undecided { metas, scanned } = &mut self.state else { return None };

        let ascii = if *scanned == 0 { plain_ascii_up_to(&self.held) } else { 0 };
        let window_end = self.held.len().min(ascii + WINDOW_BYTES);
        let declared = self.held[*scanned..window_end].chunks(SCAN_SLICE_BYTES).find_map(|slice| {
            metas.write(slice).ok()?;
            metas.sink().0
        });
        text.push_str(str::from_utf8(self.held.drain(..ascii).as_slice()).unwrap_or_default());
        *scanned = window_end - ascii;

        let window = &self.held[..*scanned];
        declared.or_else(|| (last || window.len() == WINDOW_BYTES).then(|| detect(window)))
    }
}

/// Escape and the two shifts mean something else in ISO-2022-JP.
fn plain_ascii_up_to(bytes: &[u8]) -> usize {
    let ascii = &bytes[..Encoding::ascii_valid_up_to(bytes)];
    memchr::memchr3(0x1B, 0x0E, 0x0F, ascii).unwrap_or(ascii.len())
}

fn decode_into(text: &mut String, decoder: &mut Decoder, bytes: &[u8], last: bool) {
    text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
    // There is room for the worst case, so every byte is read.
    let _ = decoder.decode_to_string(bytes, text, last);
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    // The standard advises looking for UTF-8 first. chardetng agrees, but only after scoring every other encoding.
    if is_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// A page can be cut within a character, and so can a teaser that its server has shortened by bytes. In
/// another encoding, hardly any characters would be whole.
fn is_utf8(bytes: &[u8]) -> bool {
    let Some(error) = str::from_utf8(bytes).err() else { return true };
    let (mut whole, mut cut) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        match chunk.invalid().first() {
            None => {}
            Some(0xC2..=0xF4) => cut += 1,
            Some(_) => return false,
        }
    }
    error.error_len().is_none() || whole > cut
}

/// The encoding that the first usable `<meta>` declares.
struct MetaCharset(Option<&'static Encoding>);

impl TokenSink for MetaCharset {
    fn wants_start_tag(&mut self, name: &LocalName<'_>, _: Namespace) -> bool {
        self.0.is_none()
            && matches!(name, LocalName::Hash(hash) if *hash == LocalNameHash::from("meta"))
    }

    fn wants_end_tag(&mut self, _: &LocalName<'_>) -> bool {
        false
    }

    fn token(&mut self, token: &Token<'_>) {
        if let Token::StartTag(meta) = token {
            // The standard's overrides: markup that could be read as ASCII is none of these.
            self.0 = declared_by(meta).map(|encoding| match encoding {
                _ if encoding == UTF_16BE || encoding == UTF_16LE => UTF_8,
                _ if encoding == X_USER_DEFINED => WINDOWS_1252,
                _ => encoding,
            });
        }
    }
}

fn declared_by(meta: &StartTag<'_>) -> Option<&'static Encoding> {
    let charset =
        meta.get_attribute("charset").and_then(|label| Encoding::for_label(label.as_bytes()));
    charset.or_else(|| {
        meta.get_attribute("http-equiv")
            .filter(|name| name.eq_ignore_ascii_case("content-type"))?;
        charset_in_content_type(&meta.get_attribute("content")?)
    })
}

/// html5ever has the standard's lenient reading of this, and offers it only as a parser event.
fn charset_in_content_type(content: &str) -> Option<&'static Encoding> {
    let parser = tree::parser();
    let meta =
        format!(r#"<meta http-equiv=content-type content="{}">"#, content.replace('"', "&quot;"));
    parser.input_buffer.push_back(meta.into());
    match parser.tokenizer.feed(&parser.input_buffer) {
        TokenizerResult::EncodingIndicator(label) => Encoding::for_label(label.as_bytes()),
        _ => None,
    }
}
