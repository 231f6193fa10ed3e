//! Prose in the formats that were asked for.

use sitely_api::{Content, ContentChunk, ContentFormat, ContentLink};
use sitely_prose::{MAX_CHUNKS, MAX_REPEATED_BYTES, Prose, Role, View, link_target};
use url::Url;

use crate::request::Request;

const MAX_LINKS: usize = 10_000;
const MAX_URL_BYTES_IN_ALL: usize = 4 << 20;
const MAX_LINK_TEXT_BYTES: usize = 300;

/// Says why the end is missing, if it is.
pub(super) fn write(prose: &Prose, request: &Request<'_>, content: &mut Content) -> Option<String> {
    content.markdown = request.wants(ContentFormat::Markdown).then(|| prose.markdown());
    content.text = request.wants(ContentFormat::Text).then(|| prose.text());
    content.html = request.wants(ContentFormat::Html).then(|| prose.html());
    content.chunks = request.wants(ContentFormat::Chunks).then(|| {
        let chunks = prose.chunks(request.options.chunk_size).into_iter();
        chunks
            .map(|chunk| ContentChunk { headings: chunk.headings, markdown: chunk.markdown })
            .collect()
    });
    content.links =
        request.wants(ContentFormat::Links).then(|| content.links.take().unwrap_or_default());
    content.entities =
        request.wants(ContentFormat::Entities).then(|| content.entities.take().unwrap_or_default());
    if prose.is_cut_short {
        return Some(format!(
            "its addresses and indents come to more than the limit of {MAX_REPEATED_BYTES} bytes"
        ));
    }
    let is_full = content.chunks.as_ref().is_some_and(|chunks| chunks.len() == MAX_CHUNKS);
    is_full.then(|| format!("it has more than the limit of {MAX_CHUNKS} chunks"))
}

/// Each address once, with the first text that it has. A link within the page is none.
pub(super) fn links(view: &View<'_>, base: &Url) -> Vec<ContentLink> {
    let (mut links, mut places) = (Vec::<ContentLink>::new(), foldhash::HashMap::default());
    let mut bytes = 0;
    let elements =
        view.tree.nodes(view.tree.indices()).filter(|node| view.role(*node) == Role::Link);
    for element in
        elements.filter(|own| own.attribute("href").is_some_and(|href| !href.starts_with('#')))
    {
        let Some(url) = link_target(element, base).map(String::from) else { continue };
        let place = *places.entry(url.clone()).or_insert(links.len());
        if place == links.len() {
            bytes += url.len();
            links.push(ContentLink { url, text: String::new() });
        }
        if links[place].text.is_empty() {
            links[place].text = view.text(element, MAX_LINK_TEXT_BYTES);
        }
        if links.len() == MAX_LINKS || bytes > MAX_URL_BYTES_IN_ALL {
            break;
        }
    }
    links
}
