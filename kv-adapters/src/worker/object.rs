//! The Durable Object behind the gate. It holds one stored cell, or many flights in memory.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use worker::{
    Delay, DurableObject, Env, Request, Response, ResponseBody, Result, State, Storage,
    durable_object, wasm_bindgen,
};

use super::runtime::now;
use crate::elapsed;
use crate::gate::memory::MemoryCells;
use crate::gate::{Cell, Kind, RESULT_KEPT};

/// The key of the cell in an object's storage.
const CELL: &str = "cell";
/// A budget is stored this long after it changes: before the 10 idle seconds that evict an object,
/// and seldom enough that a request neither waits for a write nor pays for one.
const WRITE_BEHIND: Duration = Duration::from_secs(3);
const ALARM_RETRY: Duration = Duration::from_secs(24 * 3600);
/// A flight's event that is longer than this holds a result.
const SHORT_EVENT_BYTES: usize = 1024;

/// The Durable Object class that `wrangler.toml` binds as `GATE`. It deletes itself once idle.
#[durable_object(alarm)]
pub struct GateCell {
    state: State,
    memory: Rc<RefCell<StoredCell>>,
    flights: Rc<RefCell<MemoryCells>>,
}

/// An object's cell, and how far its storage has caught up.
#[derive(Default)]
struct StoredCell {
    cell: Option<Cell>,
    loaded: bool,
    /// Whether there is an alarm to delete what is stored.
    has_alarm: bool,
    write_pending: bool,
}

impl DurableObject for GateCell {
    fn new(state: State, _: Env) -> Self {
        Self { state, memory: Rc::default(), flights: Rc::default() }
    }

    async fn fetch(&self, mut request: Request) -> Result<Response> {
        let (path, event) = (request.path(), request.text().await?);
        let decision = match path.trim_start_matches('/') {
            // Format 1 has an object for each flight, and names none.
            flight if flight.starts_with("Flight") => self.step_flight(flight, &event)?,
            kind => self.step_stored(serde_json::from_value(kind.into())?, &event).await?,
        };
        Response::from_body(ResponseBody::Body(decision.into_bytes()))
    }

    async fn alarm(&self) -> Result<Response> {
        // An alarm that keeps failing is dropped, so the next is set before anything can fail.
        self.state.storage().set_alarm(ALARM_RETRY).await?;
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
    fn step_flight(&self, name: &str, event: &str) -> Result<String> {
        // An idle object's memory is freed only when a finalizer runs, so a result is dropped by a timer.
        if event.len() > SHORT_EVENT_BYTES {
            let flights = Rc::clone(&self.flights);
            self.state.wait_until(async move {
                Delay::from(RESULT_KEPT).await;
                flights.borrow_mut().sweep(now());
            });
        }
        let mut flights = self.flights.borrow_mut();
        flights.sweep(now());
        Ok(flights.step(Kind::Flight, name, event, now()).map_err(|error| error.to_string())?)
    }

    /// A healthy host is never stored: all that it could forget is a token that is due within seconds.
    async fn step_stored(&self, kind: Kind, event: &str) -> Result<String> {
        self.load().await?;
        let stepped = kind.step(self.memory.borrow().cell.as_ref(), event, now());
        let (decision, next) = stepped.map_err(|error| error.to_string())?;
        if let Some(next) = next.filter(|next| next.is_urgent || now() < next.expires_at) {
            let is_urgent = next.is_urgent;
            self.memory.borrow_mut().cell = Some(next);
            if is_urgent {
                store(&self.state.storage(), &self.memory).await?;
            } else if kind == Kind::Budget {
                self.store_soon();
            }
        }
        Ok(decision)
    }

    /// No other request gets in while an object waits for its own storage.
    async fn load(&self) -> Result<()> {
        if !self.memory.borrow().loaded {
            let text: Option<String> = self.state.storage().get(CELL).await?;
            let cell: Option<Cell> = text.map(|text| serde_json::from_str(&text)).transpose()?;
            let has_alarm = cell.is_some() && self.state.storage().get_alarm().await?.is_some();
            let mut memory = self.memory.borrow_mut();
            if !memory.loaded {
                *memory = StoredCell { has_alarm, cell, loaded: true, write_pending: false };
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
    if !memory.borrow().has_alarm {
        storage.set_alarm(elapsed(now(), cell.expires_at).max(WRITE_BEHIND)).await?;
        memory.borrow_mut().has_alarm = true;
    }
    Ok(())
}
