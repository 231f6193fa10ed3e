//! Hearing that the caller has gone, which the flag `enable_request_signal` has the runtime tell.

use futures_channel::oneshot;
use worker::Request;
use worker::wasm_bindgen::prelude::{Closure, JsCast};
use worker::web_sys::AbortSignal;

pub(crate) async fn hang_up(request: &Request) {
    let signal = request.inner().signal();
    if !signal.aborted() {
        // A promise that never settled would keep its future for ever, so this is a plain callback.
        let (abort, aborted) = oneshot::channel();
        let _listener = Listener::on(signal, Closure::once(move || _ = abort.send(())));
        _ = aborted.await;
    }
}

/// Stops listening before its callback is freed.
struct Listener {
    signal: AbortSignal,
    _callback: Closure<dyn FnMut()>,
}

impl Listener {
    fn on(signal: AbortSignal, callback: Closure<dyn FnMut()>) -> Self {
        signal.set_onabort(Some(callback.as_ref().unchecked_ref()));
        Self { signal, _callback: callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.signal.set_onabort(None);
    }
}
