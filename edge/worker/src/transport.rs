//! Outbound HTTP, on the runtime's `fetch`, which decodes gzip and brotli itself.

use async_trait::async_trait;
use futures_util::StreamExt;
use http::{HeaderValue, Response, StatusCode, header};
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use worker::{
    AbortController, CacheMode, Fetch, Method, Request, RequestInit, RequestRedirect, ResponseBody,
};

use crate::convert;

pub(crate) struct WorkerFetch;

#[async_trait(?Send)]
impl Transport for WorkerFetch {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        exchange(request, RequestInit::new()).await
    }

    async fn submit(
        &self,
        method: http::Method,
        request: Outbound,
        body: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let mut init = RequestInit::new();
        init.with_method(Method::from(method.to_string())).with_body(body.map(Into::into));
        exchange(request, init).await
    }

    /// Cloudflare's network has no route to one. `wrangler dev` has, and there only names are judged.
    fn blocks_private_addresses(&self) -> bool {
        true
    }

    /// An invocation has six, and its stores need some.
    fn max_connections(&self) -> usize {
        4
    }

    fn reaches_ip_addresses(&self) -> bool {
        false
    }
}

async fn exchange(
    mut request: Outbound,
    mut init: RequestInit,
) -> Result<Response<ByteStream>, TransportError> {
    let failed = |error: worker::Error| TransportError::Connection(error.to_string());
    // `no-store` would add `no-cache`, to which some servers never answer 304.
    request.headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("max-age=0"));
    init.with_headers(convert::headers(&request.headers).map_err(failed)?);
    init.with_redirect(RequestRedirect::Manual).with_cache(CacheMode::NoStore);
    let controller = AbortController::default();
    let (signal, abort) = (controller.signal(), AbortOnDrop(Some(controller)));
    let fetch =
        Fetch::Request(Request::new_with_init(request.url.as_str(), &init).map_err(failed)?);
    let sent = fetch.send_with_signal(&signal).await.map_err(failed)?;

    let body = match sent.body() {
        ResponseBody::Stream(stream) => Some(stream.clone()),
        _ => None,
    };
    // The closure owns the guard, so the request lives exactly as long as its body is wanted.
    let mut response =
        Response::new(convert::chunks(body).inspect(move |_| _ = &abort).boxed_local());
    *response.status_mut() = StatusCode::from_u16(sent.status_code())
        .map_err(|error| TransportError::connection(&error))?;
    *response.headers_mut() = convert::header_map(sent.headers());
    Ok(response)
}

struct AbortOnDrop(Option<AbortController>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(AbortController::abort);
    }
}
