//! A page as the model sees it: its text in segments, and the elements around them.

mod conventions;
mod parts;
mod text;
mod walk;
mod words;

use sitely_opensite::Record;
use sitely_prose::View;

pub(crate) use self::parts::Part;
pub use self::parts::{Container, Layout, Segment};
use self::text::Text;
pub use self::words::Word;
use self::words::{Kind, words_in};

impl Layout {
    pub(crate) fn of(view: &View<'_>, record: &Record) -> Self {
        let mut layout = walk::segments_of(view);
        let url = record.final_url();
        let declared_type = record.cards.get("og").and_then(|tags| tags.get("type"));
        let subdomain = url
            .host_str()
            .and_then(|host| Some(host.split_once('.').filter(|(_, rest)| rest.contains('.'))?.0));
        for (kind, text) in [
            (Kind::Address, Some(url.path())),
            (Kind::Address, subdomain),
            (Kind::Type, declared_type.map(String::as_str)),
        ] {
            layout.page_words.extend(words_in(kind, text.unwrap_or_default()).take(32));
        }
        layout.path_depth = url.path().split('/').filter(|part| !part.is_empty()).count();
        layout.compare_with([&record.title, record.description.as_deref().unwrap_or_default()]);
        conventions::mark(&mut layout);
        layout
    }

    fn compare_with(&mut self, texts: [&str; 2]) {
        let known = texts.map(|text| {
            let mut words = Vec::new();
            Text::default().read(text, &mut words);
            words
        });
        let mut best = 0.0;
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let own = &self.words[segment.words.clone()];
            segment.likeness = known.each_ref().map(|known| {
                let shared = own.iter().filter(|word| known.contains(word)).count() as f32;
                2.0 * shared.min(known.len() as f32) / (own.len() + known.len()).max(1) as f32
            });
            // A title often ends in the site's name, and a heading may say the same in other words.
            let is = |part: Part| f32::from(segment.within.has(part));
            let is_aside =
                segment.within.has_any(&[Part::Nav, Part::Aside, Part::Footer, Part::Dialog]);
            let claim = segment.likeness[0] + 0.45 * is(Part::H1) + 0.2 * is(Part::Heading)
                - 0.15 * is(Part::Link)
                - 0.4 * f32::from(is_aside);
            if claim > best && claim >= 0.65 && segment.text.words <= 32 {
                (best, self.title) = (claim, Some(index));
            }
        }
    }
}
