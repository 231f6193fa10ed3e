//! What each word says. Only words that many sites use are in it, so it knows no site.

use sitely_api::PageType;

use crate::layout::Word;

/// In the order of [`Entry::types`].
pub const PAGE_TYPES: [PageType; 7] = [
    PageType::Article,
    PageType::Forum,
    PageType::Product,
    PageType::Collection,
    PageType::Listing,
    PageType::Documentation,
    PageType::Service,
];
/// A type's weight of this value is one.
pub const TYPE_UNITS: f32 = 24.0;

const ENTRY_BYTES: usize = 4 + PAGE_TYPES.len();

/// What one word says.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The word.
    pub word: Word,
    /// As a feature, how much of what has this word is content.
    pub content: u8,
    /// As a feature, how well an element with this word fits the content as a whole.
    pub fit: u8,
    /// How much it speaks for each type of page.
    pub types: [i8; PAGE_TYPES.len()],
}

/// The known words.
#[derive(Default)]
pub struct Lexicon {
    entries: Vec<Entry>,
    /// By a word's hash, one more than its entry's index.
    places: Vec<u16>,
}

impl Lexicon {
    /// There may be one entry to a word.
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut places = vec![0; 1 << 16];
        (1..=u16::MAX)
            .zip(&entries)
            .for_each(|(place, entry)| places[usize::from(entry.word.0)] = place);
        Self { entries, places }
    }

    /// Its entries.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    #[inline]
    pub(crate) fn known(&self, words: &[Word]) -> impl Iterator<Item = &Entry> {
        let entry = |word: &Word| {
            self.entries.get(usize::from(*self.places.get(usize::from(word.0))?).wrapping_sub(1))
        };
        words.iter().filter_map(entry)
    }

    /// The chance of each of [`PAGE_TYPES`], for a page with these distinct words.
    pub fn page_types(&self, words: &[Word]) -> [f32; PAGE_TYPES.len()] {
        let (mut sums, mut count) = ([0_i32; PAGE_TYPES.len()], 1.0_f32);
        for entry in self.known(words) {
            sums.iter_mut().zip(entry.types).for_each(|(sum, weight)| *sum += i32::from(weight));
            count += 1.0;
        }
        let most = sums.into_iter().max().unwrap_or_default();
        let odds = sums.map(|sum| ((sum - most) as f32 / TYPE_UNITS / count.sqrt()).exp());
        odds.map(|own| own / odds.iter().sum::<f32>())
    }
}

impl Entry {
    pub(super) fn to_bytes(self) -> [u8; ENTRY_BYTES] {
        let [low, high] = self.word.0.to_le_bytes();
        let mut bytes = [low, high, self.content, self.fit]
            .into_iter()
            .chain(self.types.map(i8::cast_unsigned));
        std::array::from_fn(|_| bytes.next().unwrap_or_default())
    }

    pub(super) fn from_bytes(
        &[low, high, content, fit, ref types @ ..]: &[u8; ENTRY_BYTES],
    ) -> Self {
        Self {
            word: Word(u16::from_le_bytes([low, high])),
            content,
            fit,
            types: types.map(u8::cast_signed),
        }
    }
}
