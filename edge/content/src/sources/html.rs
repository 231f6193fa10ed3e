//! A web page's content.

use std::rc::Rc;

use sitely_api::{ContentFormat, ContentScope};
use sitely_extract::{FlatNode, FlatTree, LimitError, Limits, decode};
use sitely_opensite::{Declaration, Visit};
use sitely_prose::{Block, Prose, View};
use sitely_values::words;

use super::formats;
use crate::facts::{self, Page};
use crate::layout::Layout;
use crate::outcome::{ContentError, ContentWarning, Reading};
use crate::request::Request;
use crate::select::{Selection, kept_nodes};

/// A page with scripts and fewer words than this has only its frame, or a plea to turn them on.
const MAX_SHELL_WORDS: u32 = 30;
const MAX_SIGNPOST_WORDS: u32 = 100;
/// The ids of the elements that frameworks draw into.
const MOUNTS: [&str; 6] = ["root", "app", "main", "__next", "__nuxt", "___gatsby"];

pub(crate) fn read(
    visit: &Visit,
    text: &Rc<String>,
    request: &Request<'_>,
) -> Result<Reading, ContentError> {
    let page = FlatTree::parse(text, request.limits);
    let declaration = Declaration::of(visit, text, &page);
    let fallback = fallback(&page, request.limits);
    let mut view = View::of(fallback.as_ref().unwrap_or(&page));
    for excluded in request.exclude.iter().map(|selector| view.tree.select(selector)) {
        outermost(excluded?).for_each(|element| view.hide(element));
    }
    let layout = Layout::of(&view, &declaration.record);
    // A page with a text of its own is no mere signpost.
    if let Some(next) =
        declaration.refresh.clone().filter(|_| own_words(&layout) < MAX_SIGNPOST_WORDS)
    {
        return Err(ContentError::Refresh(Box::new(next)));
    }
    let selection = Selection::of(&layout, request.model());
    let kept = match (&request.include, request.options.scope) {
        (Some(selector), _) => Some(with_relatives(&view, view.tree.select(selector))?),
        (None, ContentScope::All) => None,
        (None, ContentScope::Main) => Some(kept_nodes(&view, &layout, &selection.is_content)),
    };
    let all = Page {
        declaration: &declaration,
        markup: &page,
        view: &view,
        layout: &layout,
        selection: &selection,
    };
    let mut content = facts::gather(&all, request);
    let heading = all.heading_unlike(content.title.as_deref().unwrap_or_default());
    let needs_scripts = request.exclude.is_none() && is_shell(&view, &layout);
    if needs_scripts && content.entities.as_ref().is_none_or(Vec::is_empty) {
        return Err(ContentError::NeedsScripts);
    }

    // Each stage of a large page takes tens of megabytes, and a Worker has 128, so it goes before the next comes.
    drop(layout);
    let mut prose = sitely_prose::read(&view, &declaration.base, kept.as_deref());
    give_title(&mut prose, heading.as_deref().or(content.title.as_deref()));
    content.links =
        request.wants(ContentFormat::Links).then(|| formats::links(&view, &declaration.base));
    let cut_short = view.tree.cut_short();
    drop(view);
    drop(fallback);
    drop(page);
    let cut_short = formats::write(&prose, request, &mut content).or(cut_short);
    let includes_nothing =
        request.include.is_some() && kept.is_some_and(|kept| !kept.contains(&true));
    let warnings = [
        cut_short.map(ContentWarning::CutShort),
        needs_scripts.then_some(ContentWarning::NeedsScripts),
        includes_nothing.then_some(ContentWarning::NothingIncluded),
    ];
    Ok(Reading { content, warnings: warnings.into_iter().flatten().collect() })
}

/// A page's layout, and the text of each of its segments.
pub fn study(visit: &Visit, body: &[u8]) -> (Layout, Vec<String>) {
    let text = Rc::new(decode(body, visit.content_type()));
    let page = FlatTree::parse(&text, Limits::default());
    let fallback = fallback(&page, Limits::default());
    let view = View::of(fallback.as_ref().unwrap_or(&page));
    let layout = Layout::of(&view, &Declaration::of(visit, &text, &page).record);
    let texts = layout
        .segments
        .iter()
        .map(|segment| view.text_of(segment.nodes.clone(), 1 << 20))
        .collect();
    (layout, texts)
}

/// What a page shows without scripts, if most of its text is there. Some forums serve their posts so.
fn fallback<'t>(page: &'t FlatTree<'t>, limits: Limits) -> Option<FlatTree<'t>> {
    const MIN_BYTES: usize = 2000;
    let noscript = Some(page.names().position(|name| name == "noscript")?);
    let elements = page.nodes(page.indices()).filter(|node| node.name_index() == noscript);
    let markup = elements
        .flat_map(FlatNode::children)
        .map(FlatNode::raw_text)
        .max_by_key(|markup| markup.len())?;
    let fallback = (markup.len() >= MIN_BYTES).then(|| FlatTree::parse(markup, limits))?;
    let length = |tree: &FlatTree<'_>| View::of(tree).text(tree.node(0), 100_000).len();
    (length(&fallback) > 2 * length(page)).then_some(fallback)
}

fn outermost<'t>(elements: Vec<FlatNode<'t>>) -> impl Iterator<Item = FlatNode<'t>> {
    let mut end = 0;
    elements.into_iter().filter(move |element| {
        let is_outermost = element.index() >= end;
        end = end.max(element.end());
        is_outermost
    })
}

/// Marks the elements, all that is in them, and all that they are in.
fn with_relatives(
    view: &View<'_>,
    elements: Result<Vec<FlatNode<'_>>, LimitError>,
) -> Result<Vec<bool>, LimitError> {
    let mut kept = vec![false; view.tree.indices().end];
    for element in outermost(elements?) {
        kept[element.index()..element.end()].fill(true);
        element
            .ancestors()
            .take_while(|outer| !std::mem::replace(&mut kept[outer.index()], true))
            .for_each(drop);
    }
    Ok(kept)
}

/// The title takes the place of the heading that shows it.
pub(super) fn give_title(prose: &mut Prose, title: Option<&str>) {
    let own = title.map(words);
    let shows_it = |block: &Block| match block {
        Block::Heading(1, _) => Some(words(&block.text())) == own,
        Block::Heading(..) => Some(block.text().as_str()) == title,
        _ => false,
    };
    if let Some(index) = prose.blocks.iter().position(shows_it) {
        prose.blocks.remove(index);
    }
    prose.title = title.map(str::to_owned);
}

/// Few words are not enough: there has to be a script, and a place for it to fill or a plea to let it run.
fn is_shell(view: &View<'_>, layout: &Layout) -> bool {
    let words = own_words(layout);
    let nodes = || view.tree.nodes(view.tree.indices());
    let is_program = |node: FlatNode<'_>| {
        node.name() == "script" && node.attribute("type").is_none_or(|own| !own.contains("json"))
    };
    if words >= MAX_SHELL_WORDS || !nodes().any(is_program) {
        return false;
    }
    let is_mount = |node: FlatNode<'_>| {
        let id = node.attribute("id").unwrap_or_default();
        let is_named = MOUNTS.contains(&&*id)
            || [&id, node.name()].iter().any(|own| own.ends_with("-root") || own.ends_with("-app"));
        let is_waiting = |text: &str| {
            text.is_empty()
                || text.ends_with('…')
                || text.ends_with("...")
                || text.starts_with("Loading")
        };
        is_named && is_waiting(&view.text(node, 200))
    };
    let is_plea = || view.text(view.tree.node(0), 1000).to_lowercase().contains("javascript");
    words == 0 && layout.segments.len() < 10
        || nodes().take(2000).any(is_mount) && words <= 10
        || is_plea() && layout.segments.len() <= 3 && layout.title.is_none()
}

/// Those outside links.
fn own_words(layout: &Layout) -> u32 {
    layout.segments.iter().map(|own| own.length() - own.link_words).sum()
}
