//! What every site means by a few class names. The model learns far more, but a small page gives it little to go on.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::parts::{Layout, Part, Within};
use super::words::{Kind, Word, words_in};

const EXTRAS: &str = "sidebar footer menu nav navbar navigation breadcrumb breadcrumbs related share sharing social cookie \
    cookies consent newsletter subscribe ad ads advert advertisement promo sponsored popup modal recommended";
const COMMENTS: &str = "comment comments disqus";

/// Marks what is in an element with such a name, unless that is the page's frame, which only says that it has one.
pub(super) fn mark(layout: &mut Layout) {
    static MARKS: LazyLock<HashMap<Word, Within>> = LazyLock::new(|| {
        let marks = |(part, names)| {
            words_in(Kind::Attribute, names)
                .map(move |word| (word, Within::default().with(&[part])))
        };
        [(Part::Extra, EXTRAS), (Part::Comments, COMMENTS)].into_iter().flat_map(marks).collect()
    });
    let by_word = &*MARKS;
    let Layout { containers, segments, words, title, .. } = layout;
    let head = title.or_else(|| segments.iter().position(|own| own.within.has(Part::H1)));
    let mut marks: Vec<Within> = Vec::with_capacity(containers.len());
    for own in containers.iter() {
        let is_frame = head
            .map_or(2 * own.segments.len() > segments.len(), |head| own.segments.contains(&head));
        let named = words[own.words.clone()]
            .iter()
            .filter_map(|word| by_word.get(word))
            .filter(|_| !is_frame);
        marks.push(named.fold(marks.get(own.parent).copied().unwrap_or_default(), |all, mark| {
            Within(all.0 | mark.0)
        }));
    }
    segments.iter_mut().for_each(|own| own.within.0 |= marks[own.owner].0);
}
