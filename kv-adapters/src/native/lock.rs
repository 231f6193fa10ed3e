//! Locking the stores that threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No update of these stores can be left half done, so a poisoned lock is still good.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
