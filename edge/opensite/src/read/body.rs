//! Author and dates in a page's body. Finding them takes selectors, so they are asked for only where the tags leave a gap.

use std::sync::LazyLock;

use sitely_extract::{
    FlatNode, FlatTree, LimitError, Limits, Match, Matches, Query, Selector, Source, Take,
};

use super::date::{date, date_as_written};

/// Comments and reviews have authors and dates of their own, and so do teasers for other pages.
const OF_THE_PAGE: &str = ":not(:is(aside, nav, [itemtype*=Comment], [itemtype*=Review], [itemprop~=comment], #comments) *)";
/// A date in a link that opens elsewhere is of what it leads to.
const IN_NO_LINK_AWAY: &str = ":not(a[target=_blank] *)";

/// In the order of [`QUERIES`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    ItemAuthor,
    AuthorLink,
    ProfileLink,
    ItemPublished,
    ItemModified,
    PublishedTime,
    ArticleTime,
    AnyTime,
}

#[expect(clippy::expect_used, reason = "the selectors are constants, and every test parses them")]
static QUERIES: LazyLock<[Query; 8]> = LazyLock::new(|| {
    let page = |css: &str| Selector::parse(css).expect("a valid selector");
    let within = |css: &str| Selector::parse_relative(css).expect("a valid selector");
    let own = |css: &str| page(&format!("{css}{OF_THE_PAGE}"));
    let attribute = |name: &str| Take::Attribute(name.to_owned());
    let item_date = |css| {
        let written = ["content", "datetime", "title"]
            .map(|name| Query::first(within(":scope"), attribute(name)));
        Query::all(own(css), Take::Text).with_children(written.into())
    };
    [
        Query::all(own("[itemprop~=author]"), Take::Lines).with_children(vec![
            Query::first(within("[itemprop~=name]"), attribute("content")),
            Query::first(within("[itemprop~=name]"), Take::Text),
            Query::first(within(":scope"), attribute("content")),
        ]),
        Query::all(own("a[rel~=author]"), Take::Lines),
        Query::all(
            page("a:is([rel~=me], [rel~=author])[href*='OpenProfile.md' i]"),
            attribute("href"),
        ),
        item_date("[itemprop~=datePublished]"),
        item_date("[itemprop~=dateModified]"),
        Query::all(own("time:is([pubdate], .published, .dt-published)"), attribute("datetime")),
        Query::all(
            own(&format!(
                "article time[datetime]:not(.updated, [itemprop~=dateModified]){IN_NO_LINK_AWAY}"
            )),
            attribute("datetime"),
        ),
        Query::all(
            own(&format!(
                "time[datetime]:not(.updated, [itemprop~=dateModified]){IN_NO_LINK_AWAY}"
            )),
            attribute("datetime"),
        ),
    ]
});

/// A page, as it is being read.
#[derive(Clone, Copy)]
pub(super) enum Page<'p> {
    /// For a record, from its text.
    Text(&'p Source),
    /// For its content, from its tree.
    Parsed(&'p Source, &'p FlatTree<'p>),
}

impl<'p> Page<'p> {
    pub(super) fn source(self) -> &'p Source {
        let (Self::Text(source) | Self::Parsed(source, _)) = self;
        source
    }

    /// A record's dates are in UTC. Those of content keep the page's offset.
    pub(super) fn date_reader(self) -> fn(&str) -> Option<String> {
        if matches!(self, Self::Text(_)) { date } else { date_as_written }
    }
}

/// The answers to the questions that were asked.
pub(super) struct Body {
    answers: Vec<(Question, Matches)>,
    /// The limit that cut them short.
    pub(super) limit: Option<LimitError>,
}

impl Body {
    pub(super) fn ask(page: Page<'_>, questions: impl Iterator<Item = Question> + Clone) -> Self {
        let queries: Vec<_> = questions.clone().map(|asked| &QUERIES[asked as usize]).collect();
        let (matches, limit) = match page {
            Page::Text(source) => source.select(&queries, Limits::default()),
            Page::Parsed(_, tree) => {
                let is_marked = |name: &str| {
                    name.eq_ignore_ascii_case("itemprop") || name.eq_ignore_ascii_case("rel")
                };
                let may_match = |node: &FlatNode<'_>| {
                    node.raw_attributes().any(|(name, _)| is_marked(name)) || node.name() == "time"
                };
                let answers = tree.answer_among(
                    &queries,
                    &Vec::from_iter(tree.nodes(tree.indices()).filter(may_match)),
                );
                answers.map_or_else(|limit| (Vec::new(), Some(limit)), |matches| (matches, None))
            }
        };
        Self { answers: questions.zip(matches).collect(), limit }
    }

    /// For each match, the first of its children's values that is not blank, or else its own.
    pub(super) fn values(&self, question: Question) -> impl Iterator<Item = &str> {
        fn text(found: &Match) -> Option<&str> {
            found.value.as_str().filter(|text| !text.trim().is_empty())
        }
        let answers = self.answers.iter().filter(move |(asked, _)| *asked == question);
        answers.flat_map(|(_, matches)| &matches.found).filter_map(|found| {
            found.children.iter().flat_map(|child| &child.found).chain([found]).find_map(text)
        })
    }
}
