//! Boosted decision trees. Every node at one depth asks the same question, so a tree needs no branch.

use super::table::Table;

/// The questions of one tree.
pub const DEPTH: usize = 6;
/// A leaf of this value adds one to the logarithm of the odds.
pub const LEAF_UNITS: f32 = 256.0;

const LEAVES: usize = 1 << DEPTH;
const TREE_BYTES: usize = 2 * DEPTH + LEAVES;

/// One tree.
#[derive(Clone)]
pub struct Tree {
    /// Each is a feature, and the level that it is to be above.
    pub questions: [[u8; 2]; DEPTH],
    /// By the answers as bits, the first highest.
    pub leaves: [i8; LEAVES],
}

/// Trees whose leaves add up.
#[derive(Clone, Default)]
pub struct Forest(pub Vec<Tree>);

impl Forest {
    /// Adds to each row's score.
    pub fn score(&self, table: &Table, scores: &mut [i32]) {
        let mut leaves = vec![0; table.rows];
        self.0.iter().for_each(|tree| tree.score(table, &mut leaves, scores));
    }
}

impl Tree {
    /// Adds to each row's score. `leaves` is room to work in.
    pub fn score(&self, table: &Table, leaves: &mut [u8], scores: &mut [i32]) {
        for [feature, level] in self.questions {
            for (leaf, value) in leaves.iter_mut().zip(table.column(feature.into())) {
                *leaf = leaf.wrapping_add(*leaf) | u8::from(*value > level);
            }
        }
        for (score, leaf) in scores.iter_mut().zip(leaves) {
            *score = score.wrapping_add(self.leaves[usize::from(*leaf) % LEAVES].into());
        }
    }

    pub(super) fn to_bytes(&self) -> [u8; TREE_BYTES] {
        let mut bytes =
            self.questions.into_iter().flatten().chain(self.leaves.map(i8::cast_unsigned));
        std::array::from_fn(|_| bytes.next().unwrap_or_default())
    }

    pub(super) fn from_bytes(bytes: &[u8; TREE_BYTES]) -> Self {
        Self {
            questions: std::array::from_fn(|depth| [bytes[2 * depth], bytes[2 * depth + 1]]),
            leaves: std::array::from_fn(|leaf| bytes[2 * DEPTH + leaf].cast_signed()),
        }
    }
}

/// The chance that a segment with this score is content.
pub fn probability(score: i32) -> f32 {
    1.0 / (1.0 + (-(score as f32) / LEAF_UNITS).exp())
}
