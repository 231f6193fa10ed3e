//! Keeps an instance's other calls away from the key-value store while it lists the keys.
//!
//! Spin's own store holds its mutex until a listing has been read to the end, and any other call blocks the whole
//! instance while it waits for that mutex. The two in one instance would deadlock the store for good.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use spin_sdk::time::sleep;

/// Waiters poll, since one request cannot wake another.
const POLL: Duration = Duration::from_millis(5);

static LISTINGS: AtomicUsize = AtomicUsize::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Counts its holder until it is dropped.
pub(super) struct Held(&'static AtomicUsize);

impl Held {
    async fn once_nobody_lists(count: &'static AtomicUsize) -> Self {
        until_zero(&LISTINGS).await;
        count.fetch_add(1, Relaxed);
        Self(count)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

pub(super) async fn for_call() -> Held {
    Held::once_nobody_lists(&CALLS).await
}

pub(super) async fn for_listing() -> Held {
    let held = Held::once_nobody_lists(&LISTINGS).await;
    until_zero(&CALLS).await;
    held
}

async fn until_zero(count: &AtomicUsize) {
    while count.load(Relaxed) > 0 {
        sleep(POLL).await;
    }
}
