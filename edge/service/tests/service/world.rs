//! The clock and the one site. The stores are real.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::Response;
use jiff::Timestamp;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_kv_adapters::{Runtime, after};
use sitely_service::Host;
use sitely_site::{Definition, Site};
use tokio::time::{Instant, sleep};

const SITE: &str = r#"
    site = { id = "t", name = "T", version = "1.0.0", origins = ["site.test"] }
    pages.p = { url = "/:id", validate = "h1" }
    resources.r = { page = "p", ttl = "short", css = "h1" }
"#;

pub(crate) fn definition() -> Definition {
    Definition::from_toml(&[("site.toml", SITE)]).unwrap()
}

pub(crate) fn site() -> Site {
    definition().compile().unwrap()
}

pub(crate) fn body(text: impl Into<Bytes>) -> ByteStream {
    stream::iter([Ok(text.into())]).boxed_local()
}

/// Its clock is tokio's, which in a paused test jumps ahead whenever everything is waiting.
pub(crate) struct World {
    epoch: Timestamp,
    pub(crate) started: Instant,
    pub(crate) robots_status: Cell<u16>,
    pub(crate) page_status: Cell<u16>,
    pub(crate) page_delay: Cell<Duration>,
    /// When the page was asked for.
    pub(crate) fetches: RefCell<Vec<Duration>>,
    pub(crate) robots_fetches: Cell<usize>,
    pub(crate) sitemap: RefCell<String>,
}

#[async_trait(?Send)]
impl Runtime for World {
    fn now(&self) -> Timestamp {
        after(self.epoch, Duration::from_millis(self.started.elapsed().as_millis() as u64))
    }

    async fn sleep(&self, duration: Duration) {
        sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        SystemRuntime.random()
    }

    fn log(&self, _: &str) {}
}

#[async_trait(?Send)]
impl Transport for World {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let (status, text) = if request.url.path() == "/robots.txt" {
            self.robots_fetches.update(|count| count + 1);
            (self.robots_status.get(), "User-agent: *\nDisallow: /private".to_owned())
        } else if request.url.path() == "/sitemap.xml" {
            (200, self.sitemap.borrow().clone())
        } else if request.url.path().starts_with("/.well-known")
            || request.url.path() == "/favicon.ico"
        {
            (404, String::new())
        } else {
            self.fetches.borrow_mut().push(self.started.elapsed());
            sleep(self.page_delay.get()).await;
            (self.page_status.get(), "<h1>Title</h1>".to_owned())
        };
        Ok(Response::builder().status(status).body(body(text)).unwrap())
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

/// With empty stores.
pub(crate) fn world() -> (Rc<World>, Host) {
    world_at(Timestamp::constant(1_800_000_000, 0), &Stores::in_memory().unwrap())
}

pub(crate) fn world_at(epoch: Timestamp, stores: &Stores) -> (Rc<World>, Host) {
    let (page_delay, fetches, robots_fetches, sitemap) = Default::default();
    let world = Rc::new(World {
        epoch,
        started: Instant::now(),
        robots_status: 200.into(),
        page_status: 200.into(),
        page_delay,
        fetches,
        robots_fetches,
        sitemap,
    });
    let platform = stores.platform(world.clone());
    (world.clone(), Host { platform, transport: world })
}
