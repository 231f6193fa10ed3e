//! What the reader asks of the extractor: everything that is not a plain tag.

use std::sync::LazyLock;

use sitely_extract::{JsonLd, Match, Matches, Plan, Query, Selector, Take};

/// Comments and reviews have authors and dates of their own, and so do teasers for other pages.
const OF_THE_PAGE: &str = ":not(:is(aside, nav, [itemtype*=Comment], [itemtype*=Review], [itemprop~=comment], #comments) *)";

/// In the order of the plan's queries.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Title,
    Language,
    JsonLd,
    Noscript,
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
pub(super) static PLAN: LazyLock<Plan> = LazyLock::new(|| {
    let page = |css: &str| Selector::parse(css).expect("a valid selector");
    let within = |css: &str| Selector::parse_relative(css).expect("a valid selector");
    let own = |css: &str| page(&format!("{css}{OF_THE_PAGE}"));
    let attribute = |name: &str| Take::Attribute(name.to_owned());
    let item_date = |css| {
        let written = ["content", "datetime", "title"]
            .map(|name| Query::first(within(":scope"), attribute(name)));
        Query::all(own(css), Take::Text).with_children(written.into())
    };
    Plan::new(vec![
        Query::first(page("title:not(svg *, math *)"), Take::Text),
        Query::first(page("html"), attribute("lang")),
        Query::all(page(JsonLd::SELECTOR), Take::Text),
        Query::first(page("noscript"), Take::Text),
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
            own("article time[datetime]:not(.updated, [itemprop~=dateModified])"),
            attribute("datetime"),
        ),
        Query::all(
            own("time[datetime]:not(.updated, [itemprop~=dateModified])"),
            attribute("datetime"),
        ),
    ])
});

/// The extractor's answers.
pub(super) struct Markup<'m>(pub(super) &'m [Matches]);

impl<'m> Markup<'m> {
    pub(super) fn title(&self) -> Option<&'m str> {
        self.values(Question::Title).next()
    }

    /// For each match, the first of its children's values that is not blank, or else its own.
    pub(super) fn values(&self, question: Question) -> impl Iterator<Item = &'m str> + use<'m> {
        let text = |found: &'m Match| found.value.as_str().filter(|text| !text.trim().is_empty());
        let matches = self.0.get(question as usize).into_iter().flat_map(|matches| &matches.found);
        matches.filter_map(move |found| {
            found.children.iter().flat_map(|child| &child.found).chain([found]).find_map(text)
        })
    }
}
