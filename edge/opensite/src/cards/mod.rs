//! The card that each app would draw from a record's tags.

mod advice;
mod consumers;
mod mended;
mod view;

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use self::consumers::{CONSUMERS, Large, Limit};
use self::mended::Mended;
use self::view::View;
use crate::tag::Tags;
use crate::text::{domain, tidy};
use crate::{Finding, Record};

/// How a link will look, and what to do about it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Preview {
    /// Each app's card.
    pub cards: Vec<Card>,
    /// The gravest first.
    pub advice: Vec<Finding>,
    /// If the advice names a tag to mend: all the tags for the top of the head, in place of those of the same names.
    pub tags: Option<String>,
    /// The same page, at an address that no app has cached a card for.
    pub fresh_url: Url,
}

/// What one app draws.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Card {
    /// `x`, `slack`, `imessage`, `discord`, `linkedin`, `whatsapp`, `facebook` or `google`.
    pub app: &'static str,
    /// The app's name.
    pub name: &'static str,
    /// Its shape.
    pub layout: Layout,
    /// Cut as the app cuts it.
    pub title: Option<String>,
    /// Likewise.
    pub description: Option<String>,
    /// The picture, if the app accepts it.
    pub image: Option<Url>,
    /// Why it does not, if the page names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_fault: Option<String>,
    /// The page's `og:site_name`.
    pub site_name: Option<String>,
    /// The domain of the link.
    pub domain: String,
    /// How long the app keeps a card, and how to make it read again.
    pub refresh: &'static str,
    /// The rules behind this card that the app's maker has not published.
    pub unconfirmed: &'static [&'static str],
    /// Where the others are published.
    pub sources: &'static [&'static str],
}

/// The shape of a [`Card`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Layout {
    /// The picture spans the card.
    Large,
    /// A thumbnail stands beside the text.
    Small,
    /// There is no picture.
    Text,
    /// There is no card, only the link.
    Link,
}

impl Record {
    /// The cards of X, Slack, iMessage, Discord, LinkedIn, WhatsApp, Facebook and Google, with advice.
    pub fn preview(&self) -> Preview {
        let tags = Tags::new(&self.sitely.tags, self.final_url());
        let views: Vec<_> =
            CONSUMERS.iter().map(|consumer| View::new(consumer, self, &tags)).collect();
        let mut fresh_url = self.url.clone();
        fresh_url
            .query_pairs_mut()
            .append_pair("card", &format!("{:x}", self.fetched_at.as_second()));
        let mended = Mended::of(self, &tags, &views);
        let advice = advice::findings(self, &tags, &views, &mended);
        Preview {
            cards: views.iter().map(|view| card(view, self)).collect(),
            tags: advice.iter().any(|finding| finding.fix.is_some()).then(|| mended.block()),
            advice,
            fresh_url,
        }
    }
}

fn card(view: &View<'_>, record: &Record) -> Card {
    let consumer = view.consumer;
    let shown = |keys, limit: Option<Limit>| {
        let text = view.text(keys)?;
        Some(limit.and_then(|limit| limit.cut(&text)).unwrap_or(text))
    };
    let title = shown(consumer.title, consumer.title_limit);
    let description = shown(consumer.description, consumer.description_limit);
    let (picture, faults) =
        view.picture().map_or_else(|faults| (None, faults), |shown| (Some(shown), Vec::new()));
    let image_fault = faults.into_iter().find_map(|fault| advice::of_picture(view, fault));
    let fits = |least_width, least_height| {
        picture
            .as_ref()
            .and_then(|picture| picture.size)
            .is_none_or(|(width, height)| width >= least_width && height >= least_height)
    };
    let layout = match consumer.large {
        _ if title.is_none() && description.is_none() => Layout::Link,
        _ if picture.is_none() => Layout::Text,
        Large::From(width, height) if fits(width, height) => Layout::Large,
        Large::OnRequest(width, height) if view.is_asked_for_large() && fits(width, height) => {
            Layout::Large
        }
        _ => Layout::Small,
    };
    Card {
        app: consumer.id,
        name: consumer.name,
        layout,
        title,
        description,
        image: picture.filter(|_| layout != Layout::Link).map(|picture| picture.url),
        image_fault: image_fault.map(|(_, message)| message),
        site_name: view.taken(&[&["og:site_name"]]).and_then(|tag| tidy(&tag.value)),
        domain: domain(&record.url).to_owned(),
        refresh: consumer.refresh,
        unconfirmed: consumer.unconfirmed,
        sources: consumer.sources,
    }
}
