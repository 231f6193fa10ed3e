//! The request for a page or a follow-up. Its secrets stay names here, so nothing that reads a page can see one.

use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

pub(crate) const URL_COMPONENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What would end a cookie's value.
const COOKIE_VALUE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\');
const MAX_BODY_BYTES: usize = 64 * 1024;
const MAX_HEADER_BYTES: usize = 8 * 1024;

/// What a request carries beside its URL. `T` is a template, or the text that one has become.
#[derive(Debug, Clone)]
pub(crate) struct Contents<T> {
    pub(crate) method: Method,
    pub(crate) headers: Vec<(HeaderName, T)>,
    pub(crate) cookies: Vec<(String, T)>,
    pub(crate) query: Vec<(String, T)>,
    pub(crate) body: Option<Body<T>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Body<T> {
    Form(Vec<(String, T)>),
    Json(Json<T>),
    Text(T),
}

#[derive(Debug, Clone)]
pub(crate) enum Json<T> {
    Fixed(Value),
    String(T),
    Number(T),
    List(Vec<Json<T>>),
    Object(Vec<(String, Json<T>)>),
}

#[derive(Debug, Clone)]
pub(crate) enum Piece {
    Text(String),
    Secret { name: String, url_encoded: bool },
}

/// A template that is filled in, but for its secrets.
pub(crate) type Text = Vec<Piece>;

type Convert<'c, T, U, E> = &'c mut dyn FnMut(&T) -> Result<U, E>;

fn map_pairs<K: Clone, T, U, E>(
    pairs: &[(K, T)],
    convert: Convert<'_, T, U, E>,
) -> Result<Vec<(K, U)>, E> {
    pairs.iter().map(|(key, value)| Ok((key.clone(), convert(value)?))).collect()
}

impl<T> Default for Contents<T> {
    fn default() -> Self {
        Self {
            method: Method::GET,
            headers: Vec::new(),
            cookies: Vec::new(),
            query: Vec::new(),
            body: None,
        }
    }
}

impl<T> Contents<T> {
    pub(crate) fn try_map<U, E>(&self, convert: Convert<'_, T, U, E>) -> Result<Contents<U>, E> {
        let body = self.body.as_ref().map(|body| match body {
            Body::Form(pairs) => map_pairs(pairs, convert).map(Body::Form),
            Body::Json(json) => json.try_map(convert).map(Body::Json),
            Body::Text(text) => convert(text).map(Body::Text),
        });
        Ok(Contents {
            method: self.method.clone(),
            body: body.transpose()?,
            headers: map_pairs(&self.headers, convert)?,
            cookies: map_pairs(&self.cookies, convert)?,
            query: map_pairs(&self.query, convert)?,
        })
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.method == Method::GET
            && self.headers.is_empty()
            && self.cookies.is_empty()
            && self.query.is_empty()
    }
}

impl<T> Json<T> {
    fn try_map<U, E>(&self, convert: Convert<'_, T, U, E>) -> Result<Json<U>, E> {
        Ok(match self {
            Self::Fixed(value) => Json::Fixed(value.clone()),
            Self::String(text) => Json::String(convert(text)?),
            Self::Number(text) => Json::Number(convert(text)?),
            Self::List(items) => Json::List(
                items.iter().map(|item| item.try_map(convert)).collect::<Result<_, _>>()?,
            ),
            Self::Object(members) => {
                Json::Object(map_pairs(members, &mut |member| member.try_map(convert))?)
            }
        })
    }
}

impl Json<String> {
    fn into_value(self) -> Result<Value, String> {
        Ok(match self {
            Self::Fixed(value) => value,
            Self::String(text) => text.into(),
            Self::Number(text) => Value::Number(
                text.parse().map_err(|_| format!("{} is not a number", crate::quoted(&text)))?,
            ),
            Self::List(items) => {
                items.into_iter().map(Self::into_value).collect::<Result<_, _>>()?
            }
            Self::Object(members) => members
                .into_iter()
                .map(|(key, member)| member.into_value().map(|value| (key, value)))
                .collect::<Result<_, _>>()?,
        })
    }
}

/// One request that a package makes.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Request {
    /// It is within the site's origins, and holds no secret.
    pub url: Url,
    pub accept: &'static str,
    contents: Contents<Text>,
}

/// All of a [`Request`] but its URL, ready to send.
#[doc(hidden)]
pub struct Filled {
    pub method: Method,
    pub headers: HeaderMap,
    /// The query parameters that hold secrets.
    pub query: Vec<(String, String)>,
    pub body: Option<String>,
}

impl Request {
    /// A GET that carries nothing.
    pub fn get(url: Url, accept: &'static str) -> Self {
        Self { url, accept, contents: Contents::default() }
    }

    /// A query parameter without a secret joins the URL, where robots.txt can judge it.
    pub(crate) fn new(mut url: Url, accept: &'static str, mut contents: Contents<Text>) -> Self {
        contents.query.retain(|(name, pieces)| {
            let plain = written(pieces, &|_| None);
            plain.map(|value| _ = url.query_pairs_mut().append_pair(name, &value)).is_none()
        });
        Self { url, accept, contents }
    }

    /// Its URL, with a fragment that tells it from other requests for that.
    pub fn id(&self) -> Url {
        let mut id = self.url.clone();
        if !self.contents.is_plain() {
            let Filled { method, headers, query, body } =
                self.fill(&|name| Some(name.to_owned())).unwrap_or_else(|cause| Filled {
                    method: Method::GET,
                    headers: HeaderMap::new(),
                    query: Vec::new(),
                    body: Some(cause),
                });
            let headers = headers
                .iter()
                .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
            let all =
                serde_json::json!([method.as_str(), headers.collect::<Vec<_>>(), query, body]);
            id.set_fragment(Some(&hex::encode(&Sha256::digest(all.to_string())[..8])));
        }
        id
    }

    /// The names of the secrets that it needs.
    pub fn secrets(&self) -> Vec<String> {
        let mut names = Vec::new();
        _ = self.contents.try_map::<(), ()>(&mut |pieces| {
            names.extend(pieces.iter().filter_map(|piece| {
                if let Piece::Secret { name, .. } = piece { Some(name.clone()) } else { None }
            }));
            Ok(())
        });
        names.sort();
        names.dedup();
        names
    }

    /// Writes it out. The error holds no secret.
    pub fn fill(&self, secret: &dyn Fn(&str) -> Option<String>) -> Result<Filled, String> {
        let Contents { method, headers: own, cookies, query, body } =
            self.contents.try_map(&mut |pieces| {
                written(pieces, secret).ok_or("a secret has no value".to_owned())
            })?;
        let (kind, body) = match body {
            None => (None, None),
            Some(Body::Text(text)) => (Some("text/plain; charset=utf-8"), Some(text)),
            Some(Body::Json(json)) => {
                (Some("application/json"), Some(json.into_value()?.to_string()))
            }
            Some(Body::Form(pairs)) => {
                let form = url::form_urlencoded::Serializer::new(String::new())
                    .extend_pairs(pairs)
                    .finish();
                (Some("application/x-www-form-urlencoded"), Some(form))
            }
        };
        if body.as_ref().is_some_and(|body| body.len() > MAX_BODY_BYTES) {
            return Err(format!(
                "the request's body is larger than the limit of {MAX_BODY_BYTES} bytes"
            ));
        }
        let cookies: Vec<_> = cookies
            .iter()
            .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, COOKIE_VALUE)))
            .collect();
        let implied = [
            (header::CONTENT_TYPE, kind.map(str::to_owned)),
            (header::COOKIE, (!cookies.is_empty()).then(|| cookies.join("; "))),
        ];
        let mut headers = HeaderMap::new();
        for (name, text) in
            implied.into_iter().filter_map(|(name, text)| Some((name, text?))).chain(own)
        {
            let value = HeaderValue::from_str(&text)
                .ok()
                .filter(|_| text.is_ascii() && text.len() <= MAX_HEADER_BYTES);
            let value = value.ok_or_else(|| format!("the header `{name}` is not one line of ASCII, within the limit of {MAX_HEADER_BYTES} bytes"))?;
            headers.insert(name, value);
        }
        Ok(Filled { method, headers, query, body })
    }
}

fn written(pieces: &[Piece], secret: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.clone()),
        Piece::Secret { name, url_encoded: false } => secret(name),
        Piece::Secret { name, .. } => {
            Some(utf8_percent_encode(&secret(name)?, URL_COMPONENT).to_string())
        }
    };
    pieces.iter().map(text).collect()
}

/// Whether `{secret:name}` can have this name.
#[doc(hidden)]
pub fn is_secret_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
