//! Strikes secrets out of a response before anything reads it, so that none can reach a result, a message or a file.

use std::cell::Cell;
use std::rc::Rc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, Response};

use crate::{ByteStream, TransportError};

const STRUCK: &[u8] = b"REDACTED";
/// The most bytes that one character of a secret is escaped to.
const MAX_ESCAPE_BYTES: usize = 8;

/// Comparisons, for each secret and each byte that is read. Only a body that is full of near misses needs more.
const STEPS_PER_BYTE: usize = 24;
const SPARE_STEPS: usize = 1 << 20;

/// The marks that start an escape, and whether one may be escaped again. A secret can itself look like an
/// escape, so each kind is also tried without the others.
const SPELLINGS: [(&[u8], bool); 7] = [
    (b"%\\&", false),
    (b"%", false),
    (b"\\", false),
    (b"&", false),
    (b"", false),
    (b"%", true),
    (b"\\", true),
];

pub(crate) struct Redactor {
    secrets: Vec<String>,
    steps_left: Cell<usize>,
}

impl Redactor {
    /// The secrets are ASCII.
    pub(crate) fn new(secrets: &[String]) -> Option<Rc<Self>> {
        let secrets: Vec<_> = secrets.iter().filter(|secret| !secret.is_empty()).cloned().collect();
        (!secrets.is_empty()).then(|| Rc::new(Self { secrets, steps_left: SPARE_STEPS.into() }))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.whole(text.as_bytes())).into_owned()
    }

    pub(crate) fn head<T>(&self, response: &mut Response<T>) {
        for value in response.headers_mut().values_mut() {
            *value = HeaderValue::from_bytes(&self.whole(value.as_bytes()))
                .unwrap_or(HeaderValue::from_static(""));
        }
    }

    pub(crate) fn body(self: Rc<Self>, chunks: ByteStream) -> ByteStream {
        let (longest, mut held) =
            (self.secrets.iter().map(String::len).max().unwrap_or_default(), Vec::new());
        let strike = move |chunk: Option<Result<Bytes, _>>| {
            let undecided = if chunk.is_some() { longest * MAX_ESCAPE_BYTES } else { 0 };
            held.extend_from_slice(&chunk.transpose()?.unwrap_or_default());
            let (struck, read) = self.strike(&held, undecided).ok_or_else(|| {
                TransportError::Connection(
                    "it repeats the start of a secret too often to be searched for it".to_owned(),
                )
            })?;
            held.drain(..read);
            Ok(struck.into())
        };
        chunks.map(Some).chain(stream::iter([None])).map(strike).boxed_local()
    }

    fn whole(&self, bytes: &[u8]) -> Vec<u8> {
        self.strike(bytes, 0).map_or_else(|| STRUCK.to_vec(), |(struck, _)| struck)
    }

    /// Leaves about the last `undecided` bytes, in which a secret may have only begun. Also says how many it has read.
    /// `None` if it runs out of steps.
    fn strike(&self, bytes: &[u8], undecided: usize) -> Option<(Vec<u8>, usize)> {
        let (mut struck, mut at) = (Vec::with_capacity(bytes.len()), 0);
        while at + undecided < bytes.len() {
            let mut steps = 0;
            let length = self
                .secrets
                .iter()
                .filter_map(|secret| length_of(secret, &bytes[at..], &mut steps))
                .max();
            struck.extend_from_slice(length.map_or(&bytes[at..=at], |_| STRUCK));
            let read = length.unwrap_or(1);
            let earned = read * self.secrets.len() * STEPS_PER_BYTE;
            self.steps_left.set(self.steps_left.get().saturating_add(earned).checked_sub(steps)?);
            at += read;
        }
        Some((struck, at))
    }
}

/// How many bytes spell the secret at the start of `bytes`, plainly or escaped for a URL, JSON or HTML.
fn length_of(secret: &str, bytes: &[u8], steps: &mut usize) -> Option<usize> {
    let spelled = |(marks, is_nested): (&[u8], bool)| {
        secret.bytes().try_fold(0, |at, wanted| {
            *steps += 1;
            let (rest, first) = (&bytes[at..], *bytes.get(at)?);
            let escaped = if is_nested { nested_escape(rest) } else { escape(rest) };
            let escaped = escaped.filter(|(own, _)| *own == wanted && marks.contains(&first));
            let is_plain = first == wanted || wanted == b' ' && first == b'+';
            Some(at + escaped.map(|(_, length)| length).or(is_plain.then_some(1))?)
        })
    };
    let may_start =
        |first: &u8| b"%\\&+".contains(first) || secret.as_bytes().first() == Some(first);
    bytes.first().filter(|first| may_start(first))?;
    SPELLINGS.into_iter().filter_map(spelled).max()
}

/// The character that an escape at the start stands for, and its length.
fn escape(bytes: &[u8]) -> Option<(u8, usize)> {
    let number = |digits: &[u8], base| u8::from_str_radix(str::from_utf8(digits).ok()?, base).ok();
    match bytes {
        [b'%', digits @ ..] => Some((number(digits.get(..2)?, 16)?, 3)),
        [b'\\', b'u', digits @ ..] => Some((number(digits.get(..4)?, 16)?, 6)),
        [b'\\', own, ..] => Some((*own, 2)),
        [b'&', rest @ ..] => {
            let name =
                &rest[..rest.iter().take(MAX_ESCAPE_BYTES - 1).position(|byte| *byte == b';')?];
            let own = match name {
                b"amp" => b'&',
                b"lt" => b'<',
                b"gt" => b'>',
                b"quot" => b'"',
                b"apos" => b'\'',
                [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
                _ => number(name.strip_prefix(b"#")?, 10)?,
            };
            Some((own, name.len() + 2))
        }
        _ => None,
    }
}

/// The same in a URL within a URL, or in JSON within a JSON string.
fn nested_escape(bytes: &[u8]) -> Option<(u8, usize)> {
    match *bytes {
        [b'%', b'2', b'5', high, low, ..] => Some((escape(&[b'%', high, low])?.0, 5)),
        [b'%', b'2', b'B' | b'b', ..] => Some((b' ', 3)),
        [b'\\', b'\\', b'\\', own, ..] => Some((own, 4)),
        [b'\\', b'\\', b'/', ..] => Some((b'/', 3)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, TryStreamExt};
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_body_of_near_misses_fails() {
        let chunks = stream::iter([Ok(Bytes::from("a".repeat(1 << 20)))]).boxed_local();
        let body = Redactor::new(&["a".repeat(4000) + "b"]).unwrap().body(chunks);
        assert!(body.try_collect::<Vec<_>>().now_or_never().unwrap().is_err());
    }

    proptest! {
        #[test]
        fn a_secret_is_struck_out_however_it_is_escaped_and_cut(secret in r"[a-z]{4}([ -~]|\\|&|%2|&lt;){4,12}", size in 1..200_usize) {
            let in_url = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
            let spellings = [
                secret.clone(),
                in_url(&secret),
                in_url(&in_url(&secret)),
                serde_json::to_string(&secret).unwrap()[1..].strip_suffix('"').unwrap().replace('/', "\\/"),
                secret.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;"),
            ];
            let page = format!("é{}é", spellings.join("é"));
            let chunks: Vec<_> = page.as_bytes().chunks(size).map(|chunk| Ok(Bytes::copy_from_slice(chunk))).collect();
            let body = Redactor::new(&[secret]).unwrap().body(stream::iter(chunks).boxed_local());
            let struck = body.try_collect::<Vec<_>>().now_or_never().unwrap().unwrap().concat();
            prop_assert_eq!(String::from_utf8(struck).unwrap(), "éREDACTED".repeat(5) + "é");
        }
    }
}
