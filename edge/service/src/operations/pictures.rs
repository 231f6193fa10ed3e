//! Pictures' addresses at the proxy.

use jiff::Timestamp;
use sitely_api::{MAX_SIGNED_SECONDS, Time};
use url::Url;

use super::auth::signed_url;
use crate::context::Context;

const DAY_SECONDS: i64 = 24 * 3600;

/// It is the same all day, and so an address is, which lets a browser use its cache.
pub(crate) fn expiry(cx: &Context<'_>) -> Time {
    let midnight = cx.now().as_second() / DAY_SECONDS * DAY_SECONDS;
    Time::from_millisecond((midnight + MAX_SIGNED_SECONDS as i64) * 1000)
}

/// The address of a picture that a page named at the time `seen`. It is on the budget of the key with this hash,
/// or else on that of each viewer.
pub(crate) fn address(
    cx: &Context<'_>,
    key_hash: Option<&str>,
    url: &Url,
    seen: Timestamp,
) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    // A record that a site declares has a time of the site's choosing.
    let read_after = if seen > cx.now() { 0 } else { seen.as_millisecond().max(0) };
    query.append_pair("url", url.as_str()).append_pair("readAfter", &read_after.to_string());
    let target = ("/v1/picture", &*query.finish());
    signed_url::sign_until(cx, key_hash.unwrap_or_default(), target, expiry(cx).0.as_second()).url
}
