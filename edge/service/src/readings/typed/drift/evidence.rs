//! The statistical test: Page's CUSUM, on whether each page had a field.
//!
//! It sums the log-likelihood ratio of "broken" (a tenth of the declared rate) to "healthy" (three quarters of it,
//! since a declared rate is a guess), and starts again whenever the sum falls to zero. So a long healthy past
//! does not slow it down. While a field is at least that healthy, the sum passes `h` at any one sample with a
//! probability of at most e^-h.

const HEALTHY_SHARE: f64 = 0.75;
const BROKEN_SHARE: f64 = 0.1;
/// One false alarm in this many samples of a page, over all its fields: under 1% in 10,000.
const SAMPLES_PER_FALSE_ALARM: f64 = 1e6;

/// A rarer field's absence says too little to ever add up.
pub(super) const LEAST_WATCHED_RATE: f64 = 0.2;

pub(super) struct Evidence {
    /// What an absence adds, and what a presence does.
    steps: [f64; 2],
    threshold: f64,
    sum: f64,
    /// The same test the other way round: for "healthy" against "broken". It stops at the threshold, so
    /// that a long healthy past is soon forgotten.
    sum_for_health: f64,
    /// The samples since the sum was last zero, and how many of them had the field.
    pub(super) run: (usize, usize),
}

impl Evidence {
    /// `watched` is the number of fields that are tested side by side.
    pub(super) fn new(declared: f64, watched: usize) -> Self {
        let (healthy, broken) = (declared * HEALTHY_SHARE, declared * BROKEN_SHARE);
        let steps = [((1.0 - broken) / (1.0 - healthy)).ln(), (broken / healthy).ln()];
        Self {
            steps,
            threshold: (SAMPLES_PER_FALSE_ALARM * watched as f64).ln(),
            sum: 0.0,
            sum_for_health: 0.0,
            run: (0, 0),
        }
    }

    pub(super) fn add(&mut self, is_present: bool) {
        self.sum = (self.sum + self.steps[usize::from(is_present)]).max(0.0);
        self.sum_for_health =
            (self.sum_for_health - self.steps[usize::from(is_present)]).clamp(0.0, self.threshold);
        self.run = if self.sum == 0.0 {
            (0, 0)
        } else {
            (self.run.0 + 1, self.run.1 + usize::from(is_present))
        };
    }

    pub(super) fn is_enough(&self) -> bool {
        self.sum >= self.threshold
    }

    /// Whether it is enough to back another caller's.
    pub(super) fn is_support(&self) -> bool {
        self.sum >= self.threshold / 3.0
    }

    pub(super) fn shows_recovery(&self) -> bool {
        self.sum_for_health >= self.threshold
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded: a linear congruential generator.
    fn happens(state: &mut u64, rate: f64) -> bool {
        *state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((*state >> 11) as f64) < rate * (1u64 << 53) as f64
    }

    #[test]
    fn healthy_packages_are_left_alone() {
        let (rates, mut state) = ([0.2, 0.3, 0.5, 0.7, 0.9, 0.99], 1);
        for share in [1.0, HEALTHY_SHARE] {
            let mut is_flagged = |rate: &f64| {
                let mut evidence = Evidence::new(*rate, rates.len());
                (0..10_000).any(|_| {
                    evidence.add(happens(&mut state, rate * share));
                    evidence.is_enough()
                })
            };
            let flagged = (0..1000).filter(|_| rates.iter().any(&mut is_flagged)).count();
            println!("at {share} of the declared rates, {flagged} of 1,000 packages were flagged");
            assert!(flagged < 10);
        }
    }

    #[test]
    fn a_field_that_vanishes_is_found_however_long_it_was_healthy() {
        for (rate, watched, samples) in
            [(0.9, 1, 14), (0.9, 1000, 21), (0.5, 10, 39), (LEAST_WATCHED_RATE, 10, 114)]
        {
            let mut evidence = Evidence::new(rate, watched);
            (0..10_000).for_each(|_| evidence.add(true));
            let found_after = (1..).find(|_| {
                evidence.add(false);
                evidence.is_enough()
            });
            assert_eq!(found_after, Some(samples), "{rate}");
        }
    }
}
