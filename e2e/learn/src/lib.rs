//! The labelled pages, the model's training, and its scores.

mod boost;
mod example;
mod labels;
mod lexicon;
mod pages;
mod score;
mod train;

pub use self::pages::{FOLDS, LabelledPage, Set};
pub use self::score::scores;
pub use self::train::train;

/// Maps on two threads, in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (first, second) = items.split_at(items.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| second.iter().map(&work).collect::<Vec<_>>());
        let own: Vec<_> = first.iter().map(&work).collect();
        own.into_iter()
            .chain(other.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)))
            .collect()
    })
}
