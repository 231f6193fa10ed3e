//! A cursor that the service did not sign is refused, and nothing is fetched.
#![no_main]

use std::rc::Rc;

use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{Host, Service};
use sitely_site::Definition;
use tokio::runtime::{Builder, Runtime};

const SITE: &str = r#"
    site = { id = "t", name = "T", version = "1.0.0", origins = ["site.test"] }
    pages.p = { url = "/:id", validate = "h1", next = { css = "a", attr = "href" } }
    resources.r = { page = "p", ttl = "short", each = "li" }
"#;

struct NoSite;

#[async_trait::async_trait(?Send)]
impl Transport for NoSite {
    async fn send(&self, request: Outbound) -> Result<http::Response<ByteStream>, TransportError> {
        panic!("{} was fetched", request.url)
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

thread_local! {
    static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().unwrap();
    static DEPLOYMENT: (Service, Host) = {
        let site = Definition::from_toml(&[("site.toml", SITE)]).unwrap().compile().unwrap();
        let platform = Stores::in_memory().unwrap().platform(Rc::new(SystemRuntime));
        (Service::new(|_| None, vec![site.into()]).unwrap(), Host { platform, transport: Rc::new(NoSite) })
    };
}

libfuzzer_sys::fuzz_target!(|cursor: &[u8]| {
    // An empty one is the same as none.
    if String::from_utf8_lossy(cursor).trim().is_empty() {
        return;
    }
    let query = format!(
        "url=site.test/1&cursor={}",
        url::form_urlencoded::byte_serialize(cursor).collect::<String>()
    );
    let answer = DEPLOYMENT.with(|(service, host)| {
        RUNTIME.with(|runtime| runtime.block_on(service.extract(host, &query)))
    });
    assert!(answer.body().contains("invalid_cursor"), "{answer:?}");
});
