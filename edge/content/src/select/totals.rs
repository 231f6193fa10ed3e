//! Sums over runs of segments, and the containers that the features look at.

use std::ops::Range;

use crate::layout::Layout;

/// Running totals, so that any range's sum is one subtraction.
pub(super) struct Totals(Vec<f32>);

impl Totals {
    pub(super) fn of(values: impl Iterator<Item = f32>) -> Self {
        let running = values.scan(0.0, |total, value| {
            *total += value;
            Some(*total)
        });
        Self([0.0].into_iter().chain(running).collect())
    }

    #[inline]
    pub(super) fn within(&self, range: &Range<usize>) -> f32 {
        let last = self.0.len() - 1;
        self.0[range.end.min(last)] - self.0[range.start.min(last)]
    }

    #[inline]
    pub(super) fn before(&self, index: usize, count: usize) -> f32 {
        self.within(&(index.saturating_sub(count)..index))
    }

    #[inline]
    pub(super) fn after(&self, index: usize, count: usize) -> f32 {
        self.within(&(index + 1..(index + 1).saturating_add(count)))
    }

    pub(super) fn all(&self) -> f32 {
        self.0[self.0.len() - 1]
    }
}

/// For each segment, the three nearest containers that each hold more segments than the one before. Wrappers
/// that add nothing are passed over, since how many there are differs from site to site.
pub(super) fn groups(layout: &Layout) -> [Vec<usize>; 3] {
    let containers = &layout.containers;
    let mut wider: Vec<usize> = Vec::with_capacity(containers.len());
    for own in containers {
        let is_wider = containers[own.parent].segments.len() > own.segments.len();
        wider.push(if is_wider { own.parent } else { wider.get(own.parent).copied().unwrap_or(0) });
    }
    let nearest =
        |block: usize| if containers[block].segments.len() > 1 { block } else { wider[block] };
    let first: Vec<_> = layout.segments.iter().map(|segment| nearest(segment.block)).collect();
    let second: Vec<_> = first.iter().map(|index| wider[*index]).collect();
    let third = second.iter().map(|index| wider[*index]).collect();
    [first, second, third]
}

/// For each container, the segments of the smallest one that holds both it and the segment at `index`.
pub(super) fn shared_with(layout: &Layout, index: usize) -> Vec<usize> {
    let mut shared: Vec<usize> = Vec::with_capacity(layout.containers.len());
    for (own, container) in layout.containers.iter().enumerate() {
        shared.push(if container.segments.contains(&index) {
            own
        } else {
            shared.get(container.parent).copied().unwrap_or(0)
        });
    }
    shared
}

/// Numbers each distinct key from zero, and says how many there are.
pub(super) fn classes(keys: impl Iterator<Item = u32>) -> (Vec<usize>, usize) {
    let mut numbers = foldhash::HashMap::default();
    let numbered = keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    });
    (numbered.collect(), numbers.len())
}

/// For each row, the sum of `values` over the rows of its class.
pub(super) fn sums_by(
    (classes, count): &(Vec<usize>, usize),
    values: impl Iterator<Item = f32>,
) -> Vec<f32> {
    let mut sums = vec![0.0; *count];
    classes.iter().zip(values).for_each(|(class, value)| sums[*class] += value);
    classes.iter().map(|class| sums[*class]).collect()
}
