//! A page's body on its way to a reader.

use std::ops::ControlFlow;

use sitely_fetch::{Failure, Fetched};
use sitely_site::CHECKED_BYTES;

/// Hands the body to `write` as it arrives, until `write` breaks or the body ends. Challenge
/// detection, `check` and the status come first, so it goes on until they have their share.
pub(crate) async fn feed<B>(
    mut fetched: Fetched,
    check: impl FnOnce(&Fetched, &[u8]) -> Result<(), Failure>,
    mut write: impl FnMut(&[u8]) -> ControlFlow<B>,
) -> Result<Option<B>, Failure> {
    let status = fetched.check_status();
    let (mut start, mut outcome, mut ended) = (Vec::new(), None, false);
    while !ended && start.len() < CHECKED_BYTES {
        let wanted = status.is_ok() && outcome.is_none();
        match fetched.body.next().await {
            Ok(Some(chunk)) => {
                start.extend_from_slice(&chunk[..chunk.len().min(CHECKED_BYTES - start.len())]);
                outcome = if wanted { write(&chunk).break_value() } else { outcome };
            }
            Err(failure) if wanted => return Err(failure),
            Ok(None) | Err(_) => ended = true,
        }
    }
    fetched.check_challenge(&start)?;
    check(&fetched, &start)?;
    status?;
    while !ended && outcome.is_none() {
        match fetched.body.next().await? {
            Some(chunk) => outcome = write(&chunk).break_value(),
            None => ended = true,
        }
    }
    Ok(outcome)
}
