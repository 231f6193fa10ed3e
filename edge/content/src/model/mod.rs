//! What has been learned from labelled pages. `cargo xtask learn` writes `weights.bin`.

mod forest;
mod lexicon;
mod table;

use std::sync::LazyLock;

pub use self::forest::{DEPTH, Forest, LEAF_UNITS, Tree, probability};
pub use self::lexicon::{Entry, Lexicon, PAGE_TYPES, TYPE_UNITS};
pub use self::table::{LEVELS, Table};
pub(crate) use self::table::{amount, share};

/// All the weights.
#[derive(Default)]
pub struct Model {
    /// What each word says.
    pub lexicon: Lexicon,
    /// Scores each segment by itself and its surroundings.
    pub first: Forest,
    /// Corrects each score by those around it.
    pub second: Forest,
}

impl Model {
    /// The one that is built in.
    pub fn trained() -> &'static Self {
        static TRAINED: LazyLock<Model> =
            LazyLock::new(|| Model::from_bytes(include_bytes!("weights.bin")).unwrap_or_default());
        &TRAINED
    }

    /// Each part is a 16-bit count, little-endian, and that many records.
    pub fn to_bytes(&self) -> Vec<u8> {
        fn part<const N: usize>(records: impl ExactSizeIterator<Item = [u8; N]>) -> Vec<u8> {
            (records.len() as u16).to_le_bytes().into_iter().chain(records.flatten()).collect()
        }
        let [first, second] =
            [&self.first, &self.second].map(|forest| part(forest.0.iter().map(Tree::to_bytes)));
        [part(self.lexicon.entries().iter().copied().map(Entry::to_bytes)), first, second].concat()
    }

    /// The reverse.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        fn part<'b, const N: usize>(bytes: &mut &'b [u8]) -> Option<&'b [[u8; N]]> {
            let count = u16::from_le_bytes(bytes.split_off(..2)?.try_into().ok()?);
            Some(bytes.split_off(..usize::from(count) * N)?.as_chunks().0)
        }
        let lexicon = Lexicon::new(part(&mut bytes)?.iter().map(Entry::from_bytes).collect());
        let mut forest = || Some(Forest(part(&mut bytes)?.iter().map(Tree::from_bytes).collect()));
        Some(Self { lexicon, first: forest()?, second: forest()? })
    }
}
