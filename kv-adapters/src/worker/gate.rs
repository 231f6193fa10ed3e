//! The gate as Durable Objects, one per cell. A new Worker may call an old object, so the request
//! between them stays as it is: `POST /<kind>` with the event, answered with the decision.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use worker::js_sys::Promise;
use worker::wasm_bindgen::prelude::{JsCast, JsValue, wasm_bindgen};
use worker::web_sys::{self, RequestInit};
use worker::{
    Delay, DurableObject, Env, Request, Response, ResponseBody, Result, State, Storage,
    durable_object, wasm_bindgen,
};

use super::runtime::now;
use crate::gate::memory::MemoryCells;
use crate::gate::{Cell, Gate, Kind};
use crate::{StoreError, elapsed};

/// The key of the cell in an object's storage.
const CELL: &str = "cell";
/// A budget is stored this long after it changes: before the 10 idle seconds that evict an object,
/// and seldom enough that a request neither waits for a write nor pays for one.
const WRITE_BEHIND: Duration = Duration::from_secs(3);

thread_local! {
    static ISOLATE: RefCell<MemoryCells> = RefCell::default();
}

pub(super) struct ObjectGate(pub(super) Env);

#[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
extern "C" {
    /// `worker::Stub` makes a request object and reads the answer as a stream, which costs a hit a twentieth more.
    type Stub;

    #[wasm_bindgen(method, catch)]
    fn fetch(this: &Stub, url: &str, init: &RequestInit) -> std::result::Result<Promise, JsValue>;
}

impl ObjectGate {
    async fn call(&self, kind: Kind, name: &str, event: &str) -> Result<String> {
        let stub: Stub = self.0.durable_object("GATE")?.get_by_name(name)?.into_rpc();
        let init = RequestInit::new();
        init.set_method("POST");
        init.set_body(&event.into());
        let response: web_sys::Response =
            stub.fetch(&format!("https://gate/{kind:?}"), &init)?.await?.unchecked_into();
        let text = response.text()?.await?.as_string().unwrap_or_default();
        if response.ok() { Ok(text) } else { Err(text.into()) }
    }
}

#[async_trait(?Send)]
impl Gate for ObjectGate {
    async fn step(
        &self,
        kind: Kind,
        name: &str,
        event: &str,
    ) -> std::result::Result<String, StoreError> {
        match kind {
            Kind::Capacity => {
                ISOLATE.with_borrow_mut(|cells| Ok(cells.step(kind, name, event, now())?.0))
            }
            _ => self.call(kind, name, event).await.map_err(StoreError::gate),
        }
    }

    async fn sweep(&self, _: usize) -> std::result::Result<Option<usize>, StoreError> {
        Ok(None)
    }
}

/// The Durable Object class that `wrangler.toml` binds as `GATE`. It deletes itself once idle.
#[durable_object(alarm)]
pub struct GateCell {
    state: State,
    memory: Rc<RefCell<StoredCell>>,
}

/// An object's cell, and how far its storage has caught up.
#[derive(Default)]
struct StoredCell {
    cell: Option<Cell>,
    loaded: bool,
    /// Whether storage holds a cell, and so has an alarm to delete it.
    stored: bool,
    write_pending: bool,
}

impl DurableObject for GateCell {
    fn new(state: State, _: Env) -> Self {
        Self { state, memory: Rc::default() }
    }

    async fn fetch(&self, mut request: Request) -> Result<Response> {
        let kind: Kind = serde_json::from_value(request.path().trim_start_matches('/').into())?;
        let event = request.text().await?;
        if kind != Kind::Flight {
            self.load().await?;
        }
        let stepped = kind.step(self.memory.borrow().cell.as_ref(), &event, now());
        let (decision, next) = stepped.map_err(|error| error.to_string())?;
        if let Some(next) =
            next.filter(|next| kind == Kind::Flight || next.is_urgent || now() < next.expires_at)
        {
            let is_urgent = next.is_urgent;
            self.memory.borrow_mut().cell = Some(next);
            match kind {
                Kind::Budget if !is_urgent => self.store_soon(),
                Kind::Host | Kind::Budget => store(&self.state.storage(), &self.memory).await?,
                Kind::Flight | Kind::Capacity => {}
            }
        }
        Response::from_body(ResponseBody::Body(decision.into_bytes()))
    }

    async fn alarm(&self) -> Result<Response> {
        self.load().await?;
        let remaining =
            self.memory.borrow().cell.as_ref().map(|cell| elapsed(now(), cell.expires_at));
        match remaining.filter(|remaining| !remaining.is_zero()) {
            Some(remaining) => self.state.storage().set_alarm(remaining).await?,
            None => {
                self.memory.take();
                self.state.storage().delete_all().await?;
            }
        }
        Response::empty()
    }
}

impl GateCell {
    /// No other request gets in while an object waits for its own storage.
    async fn load(&self) -> Result<()> {
        if !self.memory.borrow().loaded {
            let text: Option<String> = self.state.storage().get(CELL).await?;
            let cell: Option<Cell> = text.map(|text| serde_json::from_str(&text)).transpose()?;
            let mut memory = self.memory.borrow_mut();
            if !memory.loaded {
                *memory =
                    StoredCell { stored: cell.is_some(), cell, loaded: true, write_pending: false };
            }
        }
        Ok(())
    }

    fn store_soon(&self) {
        if !std::mem::replace(&mut self.memory.borrow_mut().write_pending, true) {
            let (storage, memory) = (self.state.storage(), Rc::clone(&self.memory));
            self.state.wait_until(async move {
                Delay::from(WRITE_BEHIND).await;
                memory.borrow_mut().write_pending = false;
                // The next request writes again.
                let _ = store(&storage, &memory).await;
            });
        }
    }
}

async fn store(storage: &Storage, memory: &RefCell<StoredCell>) -> Result<()> {
    let Some(cell) = memory.borrow().cell.clone() else { return Ok(()) };
    storage.put(CELL, serde_json::to_string(&cell)?).await?;
    if !std::mem::replace(&mut memory.borrow_mut().stored, true) {
        storage.set_alarm(elapsed(now(), cell.expires_at).max(WRITE_BEHIND)).await?;
    }
    Ok(())
}
