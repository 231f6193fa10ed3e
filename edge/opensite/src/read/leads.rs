//! The other addresses that a response points a reader to.

use http::{HeaderMap, header};
use sitely_extract::Source;
use url::Url;

use crate::Tag;
use crate::address::web_url;
use crate::tag::{Tags, shown, source_reader};

/// A refresh that waits longer shows its page first, so it is no redirect.
const MAX_REFRESH_SECONDS: f32 = 1.0;

/// One within `<noscript>` counts only on a stub. On a full page it leads to a notice about scripts.
pub(super) fn refresh(tags: &Tags<'_>, source: &Source) -> Option<Url> {
    let is_stub = !tags.all.iter().any(|tag| tag.is("description") || tag.is("og:title"));
    let noscript = shown(source, "noscript").next().filter(|_| is_stub);
    let hidden = noscript.map_or_else(Vec::new, |noscript| {
        let mut reader = source_reader(Some("text/html; charset=utf-8"));
        reader.write(noscript.text().as_bytes());
        Tag::all_in(&reader.finish())
    });
    let content = &tags.all.iter().chain(&hidden).find(|tag| tag.is("refresh"))?.value;

    let (delay, target) = content.split_once([';', ','])?;
    delay.trim().parse::<f32>().ok().filter(|&delay| delay <= MAX_REFRESH_SECONDS)?;
    let target = match target.split_once('=') {
        Some((name, rest)) if name.trim().eq_ignore_ascii_case("url") => rest,
        _ => target,
    };
    let mut url = tags.url(target.trim().trim_matches(['\'', '"']))?;
    url.set_fragment(None);
    Some(url)
}

pub(super) fn oembed(tags: &Tags<'_>) -> Option<Url> {
    let links = tags.named("rel=alternate");
    links
        .filter(|link| link.has_type(&["application/json+oembed"]))
        .find_map(|link| tags.url(&link.value))
}

/// The target of `Link: <…>; rel="opensite"`.
pub(super) fn declared_in(headers: &HeaderMap, base: &Url) -> Option<Url> {
    let lines = headers.get_all(header::LINK).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split('<')).find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        let mut parameters = parameters.split([';', ',']).filter_map(|pair| pair.split_once('='));
        let (_, relations) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations.split([' ', '"']).find(|rel| rel.eq_ignore_ascii_case("opensite"))?;
        web_url(base, target)
    })
}
