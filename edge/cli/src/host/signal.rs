//! Ctrl-C and SIGTERM.

use anyhow::Result;
use tokio::sync::watch::{self, Receiver, Sender};

/// It becomes true at the first signal. A signal after that ends the process at once.
pub(crate) fn stop_signal() -> Result<(Sender<bool>, Receiver<bool>)> {
    let (sender, receiver) = watch::channel(false);
    let signal = sender.clone();
    ctrlc::set_handler(move || {
        if signal.send_replace(true) {
            std::process::exit(1);
        }
    })?;
    Ok((sender, receiver))
}
