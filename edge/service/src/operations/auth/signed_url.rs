//! Signed URLs: one GET that a key allows, without the key. The signature's payload is the second at
//! which it expires and the key's hash. It is sealed to the tenant, the path and the rest of the query.
//! The service also signs pictures' addresses for visitors, with an empty hash.

use percent_encoding::percent_decode_str;
use sitely_api::{MAX_SIGNED_SECONDS, SignedUrl, Time, UrlToSign};
use url::Url;

use super::Caller;
use crate::base::ApiError;
use crate::context::{Context, Seal};

const PARAMETER: &str = "sitely_signature=";

/// Escapes are decoded, since browsers add their own.
fn seal(cx: &Context<'_>, path: &str, query: &str) -> Seal {
    let segments: Vec<Vec<u8>> =
        path.split('/').map(|segment| percent_decode_str(segment).collect()).collect();
    let pairs: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).collect();
    Seal::new(
        cx,
        "signed-url",
        &[cx.tenant.id.as_bytes(), serde_json::json!([segments, pairs]).to_string().as_bytes()],
    )
}

/// `can_be_signed` says whether a path's route takes a signature.
pub(crate) fn sign(
    cx: &Context<'_>,
    caller: &Caller,
    UrlToSign { path, expires_in }: UrlToSign,
    can_be_signed: fn(&str) -> bool,
) -> Result<SignedUrl, ApiError> {
    if !(1..=MAX_SIGNED_SECONDS).contains(&expires_in) {
        let message =
            format_args!("`expiresIn` is from 1 to {MAX_SIGNED_SECONDS} seconds, which is 7 days");
        return Err(ApiError::bad_request("invalid_expiry", message));
    }
    // As a browser would send it.
    let sent = Url::parse(&format!("http://own{}", path.trim()))
        .ok()
        .filter(|_| path.trim().starts_with('/'));
    let (path, query) =
        sent.as_ref().map_or(("", ""), |url| (url.path(), url.query().unwrap_or_default()));
    let path = path.strip_prefix(&cx.link("")).filter(|rest| rest.starts_with('/')).unwrap_or(path);
    if !can_be_signed(path) || split(query).is_some() {
        let message = "`path` is that of a GET for an extraction, discovery, a record, a picture, a job or a watch's changes, such as /v1/extract?url=…";
        return Err(ApiError::bad_request("invalid_path", message));
    }
    Ok(sign_until(
        cx,
        &caller.key_hash,
        (path, query),
        (cx.now().as_millisecond() + 999) / 1000 + expires_in as i64,
    ))
}

/// For a path and a query of the service's own. `expires` is in seconds since the epoch.
pub(crate) fn sign_until(
    cx: &Context<'_>,
    key_hash: &str,
    (path, query): (&str, &str),
    expires: i64,
) -> SignedUrl {
    let key_hash = hex::decode(key_hash).unwrap_or_default();
    let signature = seal(cx, path, query).close(&[&expires.to_be_bytes()[..], &key_hash].concat());
    let separator = if query.is_empty() { "" } else { "&" };
    let url = cx.url(&format!("{path}?{query}{separator}{PARAMETER}{signature}"));
    SignedUrl { url, expires_at: Time::from_millisecond(expires * 1000) }
}

/// A query's signature, and the query without it.
pub(crate) fn split(query: &str) -> Option<(&str, String)> {
    let signature = query.split('&').find_map(|pair| pair.strip_prefix(PARAMETER))?;
    Some((
        signature,
        query.split('&').filter(|pair| !pair.starts_with(PARAMETER)).collect::<Vec<_>>().join("&"),
    ))
}

/// The hash of the key that signed it.
pub(crate) fn verify(
    cx: &Context<'_>,
    signature: &str,
    path: &str,
    query: &str,
) -> Result<String, ApiError> {
    let payload = seal(cx, path, query).open(signature).unwrap_or_default();
    match payload.split_first_chunk() {
        Some((expires, key_hash)) if cx.now().as_second() < i64::from_be_bytes(*expires) => {
            Ok(hex::encode(key_hash))
        }
        Some(_) => Err(ApiError::unauthorized("expired_signature", "the signed URL has expired")),
        None => Err(ApiError::unauthorized(
            "invalid_signature",
            "the signed URL was altered, or is from another tenant or signing key",
        )),
    }
}
