//! The gate, as calls to Durable Objects. A new Worker may call an old object, so the requests between
//! them stay as they are: `POST /<kind>` or `POST /Flights/<name>` with the event, answered with the decision.
//! An object of format 1 knows only the first.

use std::cell::RefCell;

use async_trait::async_trait;
use worker::js_sys::{Promise, encode_uri_component};
use worker::wasm_bindgen::prelude::{JsCast, JsValue, wasm_bindgen};
use worker::web_sys::{self, RequestInit};
use worker::{Env, wasm_bindgen};

use super::advice::object_failed;
use super::runtime::now;
use crate::StoreError;
use crate::gate::memory::MemoryCells;
use crate::gate::{Gate, Kind};

/// Flights share these, since the first call to a new object takes a worldwide look-up. Each takes about
/// 1,000 calls a second.
const FLIGHT_OBJECTS: u32 = 64;

thread_local! {
    static ISOLATE: RefCell<MemoryCells> = RefCell::default();
}

pub(super) struct ObjectGate(pub(super) Env);

#[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
extern "C" {
    /// `worker::Stub` makes a request object and reads the answer as a stream, which costs a hit a twentieth more.
    type Stub;

    #[wasm_bindgen(method, catch)]
    fn fetch(this: &Stub, url: &str, init: &RequestInit) -> Result<Promise, JsValue>;
}

impl ObjectGate {
    async fn call(&self, object: &str, url: &str, event: &str) -> Result<String, JsValue> {
        let stub: Stub = self.0.durable_object("GATE")?.get_by_name(object)?.into_rpc();
        let init = RequestInit::new();
        init.set_method("POST");
        init.set_body(&event.into());
        let response: web_sys::Response = stub.fetch(url, &init)?.await?.unchecked_into();
        let text = response.text()?.await?;
        if response.ok() { Ok(text.as_string().unwrap_or_default()) } else { Err(text) }
    }
}

#[async_trait(?Send)]
impl Gate for ObjectGate {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let called = match kind {
            Kind::Capacity => {
                return ISOLATE.with_borrow_mut(|cells| cells.step(kind, name, event, now()));
            }
            Kind::Flight => {
                let object = format!("Flights:{}", hash(name) % FLIGHT_OBJECTS);
                let url =
                    format!("https://gate/Flights/{}", String::from(encode_uri_component(name)));
                self.call(&object, &url, event).await
            }
            Kind::Host | Kind::Budget => {
                self.call(name, &format!("https://gate/{kind:?}"), event).await
            }
        };
        called.map_err(object_failed)
    }

    async fn sweep(&self, _: usize) -> Result<Option<usize>, StoreError> {
        Ok(None)
    }
}

/// FNV-1a. Every release has to agree on it.
fn hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
