//! Gradient boosting for the logistic loss.

use sitely_content::learning::{DEPTH, Forest, LEAF_UNITS, LEVELS, Table, Tree, probability};

use crate::labels::Label;

/// Each tree sees about this many rows, drawn by how wrong they still are.
const SAMPLE_ROWS: f32 = 16_000.0;
const SAMPLE_FEATURES: f32 = 0.35;
/// In the unit of the labels' weights, of which a page has one or two.
const REGULARISATION: f32 = 2.5;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) trees: usize,
    pub(crate) rate: f32,
}

/// A sum of gradients, and one of second derivatives.
type Slope = [f32; 2];

/// Grows trees that correct `scores`.
pub(crate) fn boost(table: &Table, labels: &[Label], mut scores: Vec<i32>, plan: Plan) -> Forest {
    let (mut random, mut leaves) = (fastrand::Rng::with_seed(1), vec![0; table.rows]);
    let grow = |_| {
        let slope = |(label, score): (&Label, &i32)| {
            let chance = probability(*score);
            [label.weight * (label.content - chance), label.weight * chance * (1.0 - chance)]
        };
        let slopes: Vec<Slope> = labels.iter().zip(&scores).map(slope).collect();
        let size = |slope: &Slope| slope[0].abs() + 0.5 * slope[1];
        let scale = SAMPLE_ROWS / slopes.iter().map(size).sum::<f32>();
        let drawn = slopes.iter().enumerate().filter_map(|(row, slope)| {
            let chance = (scale * size(slope)).min(1.0);
            (random.f32() < chance).then(|| (row, slope.map(|own| own / chance)))
        });
        let (rows, slopes): (Vec<_>, Vec<_>) = drawn.unzip();
        let features = (0..table.columns()).filter(|_| random.f32() < SAMPLE_FEATURES);
        let columns: Vec<_> = features
            .map(|feature| {
                (feature as u8, rows.iter().map(|row| table.column(feature)[*row]).collect())
            })
            .collect();
        let tree = grow(&columns, &slopes, plan.rate);
        tree.score(table, &mut leaves, &mut scores);
        tree
    };
    Forest((0..plan.trees).map(grow).collect())
}

fn grow(columns: &[(u8, Vec<u8>)], slopes: &[Slope], rate: f32) -> Tree {
    let mut leaves = vec![0_u8; slopes.len()];
    let questions = std::array::from_fn(|depth| {
        let best = columns.iter().map(|(feature, values)| {
            (best_level(values, &leaves, slopes, depth), *feature, values)
        });
        let Some(((_, level), feature, values)) =
            best.max_by(|one, other| one.0.0.total_cmp(&other.0.0))
        else {
            return [0, 0];
        };
        leaves
            .iter_mut()
            .zip(values)
            .for_each(|(leaf, value)| *leaf = 2 * *leaf + u8::from(*value > level));
        [feature, level]
    });
    let mut sums = [Slope::default(); 1 << DEPTH];
    leaves.iter().zip(slopes).for_each(|(leaf, slope)| add(&mut sums[usize::from(*leaf)], *slope));
    Tree {
        questions,
        leaves: sums.map(|[first, second]| {
            (rate * LEAF_UNITS * first / (second + REGULARISATION)).round() as i8
        }),
    }
}

/// The level that splits all the leaves best, and how good that is.
fn best_level(values: &[u8], leaves: &[u8], slopes: &[Slope], depth: usize) -> (f32, u8) {
    let mut histograms = vec![[Slope::default(); LEVELS]; 1 << depth];
    for ((value, leaf), slope) in values.iter().zip(leaves).zip(slopes) {
        add(&mut histograms[usize::from(*leaf)][usize::from(*value) % LEVELS], *slope);
    }
    let (mut gains, gain) = ([0.0_f32; LEVELS], |[first, second]: Slope| {
        first * first / (second.max(0.0) + REGULARISATION)
    });
    for histogram in histograms {
        let (mut below, mut all) = (Slope::default(), Slope::default());
        histogram.iter().for_each(|slope| add(&mut all, *slope));
        for (own, slope) in gains.iter_mut().zip(histogram) {
            add(&mut below, slope);
            *own += gain(below) + gain([all[0] - below[0], all[1] - below[1]]);
        }
    }
    gains.into_iter().zip(0..).max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or_default()
}

fn add(sum: &mut Slope, more: Slope) {
    *sum = [sum[0] + more[0], sum[1] + more[1]];
}
