//! Plain text and Markdown. Both go through HTML, so that nothing in them can stay live markup.

use pulldown_cmark::{Event, Options, Parser};
use sitely_api::{Content, ContentFormat, Provenance};
use sitely_extract::FlatTree;
use sitely_opensite::Visit;
use sitely_prose::{Block, View};
use url::Url;

use super::formats;
use super::html::give_title;
use crate::outcome::{ContentError, ContentWarning, Reading};
use crate::request::Request;

pub(crate) fn read(
    visit: &Visit,
    bytes: &[u8],
    request: &Request<'_>,
) -> Result<Reading, ContentError> {
    let (text, url) = (sitely_extract::decode(bytes, visit.content_type()), visit.final_url());
    // Hosts of source code serve every file as plain text.
    if visit.media_type() != "text/plain"
        || [".md", ".markdown"].iter().any(|end| url.path().ends_with(end))
    {
        return Ok(from_html(&markdown_as_html(&text), url, request));
    }
    let mut reading = from_html(&paragraphs_as_html(text.lines()), url, request);
    reading.content.text = request
        .wants(ContentFormat::Text)
        .then(|| text.replace("\r\n", "\n").trim_end().to_owned());
    Ok(reading)
}

/// All of some markup of our own making. A first heading of the top level is its title.
pub(super) fn from_html(html: &str, base: &Url, request: &Request<'_>) -> Reading {
    let tree = FlatTree::parse(html, request.limits);
    let view = View::of(&tree);
    let mut prose = sitely_prose::read(&view, base, None);
    let title = prose
        .blocks
        .iter()
        .find(|block| matches!(block, Block::Heading(..)))
        .filter(|block| matches!(block, Block::Heading(1, _)));
    let mut content = Content { title: title.map(Block::text), ..Content::default() };
    content.sources.extend(content.title.as_ref().map(|_| ("title", Provenance::Declared)));
    give_title(&mut prose, content.title.as_deref());
    content.links = request.wants(ContentFormat::Links).then(|| formats::links(&view, base));
    let cut_short = formats::write(&prose, request, &mut content).or(tree.cut_short());
    Reading { content, warnings: Vec::from_iter(cut_short.map(ContentWarning::CutShort)) }
}

/// A blank line ends a paragraph.
fn paragraphs_as_html<'l>(lines: impl Iterator<Item = &'l str>) -> String {
    let mut html = String::new();
    lines.for_each(|line| html.extend([&htmlize::escape_text(line), "<br>"]));
    html
}

fn markdown_as_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_MATH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        Event::InlineMath(tex) => Event::InlineMath(format!(r"\({tex}\)").into()),
        Event::DisplayMath(tex) => Event::DisplayMath(format!(r"\[{tex}\]").into()),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
