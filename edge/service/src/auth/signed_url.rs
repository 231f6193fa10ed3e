//! Signed URLs: one GET that a key allows, without the key. The signature's payload is the second at
//! which it expires and the key's hash. It is sealed to the tenant, the path and the rest of the query.

use jiff::Timestamp;
use percent_encoding::percent_decode_str;

use super::unauthorized;
use crate::answer::ApiError;
use crate::call::Call;
use crate::seal::Seal;

const PARAMETER: &str = "sitely_signature=";

/// Escapes are decoded, since browsers add their own.
fn seal(call: &Call<'_>, path: &str, query: &str) -> Seal {
    let segments: Vec<Vec<u8>> =
        path.split('/').map(|segment| percent_decode_str(segment).collect()).collect();
    let pairs: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).collect();
    Seal::new(
        call,
        "signed-url",
        &[call.tenant.id.as_bytes(), serde_json::json!([segments, pairs]).to_string().as_bytes()],
    )
}

/// The query with its signature.
pub(crate) fn sign(
    call: &Call<'_>,
    key_hash: &str,
    path: &str,
    query: &str,
    expires_at: Timestamp,
) -> String {
    let payload =
        [&expires_at.as_second().to_be_bytes()[..], &hex::decode(key_hash).unwrap_or_default()]
            .concat();
    format!(
        "{query}{}{PARAMETER}{}",
        if query.is_empty() { "" } else { "&" },
        seal(call, path, query).close(&payload)
    )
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
    call: &Call<'_>,
    signature: &str,
    path: &str,
    query: &str,
) -> Result<String, ApiError> {
    let payload = seal(call, path, query).open(signature).unwrap_or_default();
    match payload.split_first_chunk() {
        Some((expires, key_hash)) if call.now().as_second() < i64::from_be_bytes(*expires) => {
            Ok(hex::encode(key_hash))
        }
        Some(_) => Err(unauthorized("expired_signature", "the signed URL has expired")),
        None => Err(unauthorized(
            "invalid_signature",
            "the signed URL was altered, or is from another tenant or signing key",
        )),
    }
}
