//! Between the runtime's HTTP types and the `http` crate's.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue};
use sitely_fetch::{ByteStream, TransportError};
use sitely_service::{Body, ClientAddress};
use worker::js_sys::{self, Reflect, Uint8Array};
use worker::wasm_bindgen::{JsCast, JsValue};
use worker::web_sys::{ReadableStream, ReadableStreamDefaultReader};
use worker::{Headers, Request, Response, ResponseBuilder, Result};

pub(crate) fn incoming_request(request: &Request) -> Result<http::Request<ByteStream>> {
    let raw = request.inner();
    let mut converted = http::Request::builder()
        .method(raw.method().as_str())
        .uri(raw.url())
        .body(chunks(raw.body()))
        .map_err(|error| error.to_string())?;
    *converted.headers_mut() = header_map(request.headers());
    // Cloudflare sets this, whatever the client sent.
    let client =
        request.headers().get("cf-connecting-ip")?.and_then(|address| address.parse().ok());
    client.map(|address| converted.extensions_mut().insert(ClientAddress(address)));
    Ok(converted)
}

pub(crate) fn outgoing_response(response: http::Response<Body>) -> Result<Response> {
    let (head, body) = response.into_parts();
    let builder = ResponseBuilder::new()
        .with_status(head.status.as_u16())
        .with_headers(headers(&head.headers)?);
    match body {
        // The runtime refuses a 304 that has a body, even an empty one.
        Body::Whole(bytes) if bytes.is_empty() => Ok(builder.empty()),
        Body::Whole(bytes) => Ok(builder.fixed(bytes.into())),
        Body::Streamed(chunks) => builder.from_stream(chunks.map_err(|error| error.to_string())),
    }
}

pub(crate) fn header_map(headers: &Headers) -> HeaderMap {
    let convert = |(name, value): (String, String)| {
        Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
    };
    headers.entries().filter_map(convert).collect()
}

pub(crate) fn headers(map: &HeaderMap) -> Result<Headers> {
    let headers = Headers::new();
    for (name, value) in map {
        headers.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(headers)
}

/// Reads the stream itself, because `worker::ByteStream` takes an aborted body for a finished one.
pub(crate) fn chunks(body: Option<ReadableStream>) -> ByteStream {
    let Some(body) = body else { return stream::empty().boxed_local() };
    let next = |reader: ReadableStreamDefaultReader| async move {
        let read = reader.read().await.map_err(|error| transport_error(&error))?;
        let chunk = Reflect::get(&read, &"value".into())
            .ok()
            .and_then(|value| value.dyn_into::<Uint8Array>().ok());
        Ok(chunk.map(|chunk| (Bytes::from(chunk.to_vec()), reader)))
    };
    stream::try_unfold(body.get_reader().unchecked_into(), next).boxed_local()
}

pub(crate) fn transport_error(error: &JsValue) -> TransportError {
    let message = error
        .dyn_ref::<js_sys::Error>()
        .map_or_else(|| format!("{error:?}"), |error| error.message().into());
    // The runtime tells its failures apart only by their words.
    if message.to_lowercase().contains("compress") {
        TransportError::Encoding(message)
    } else {
        TransportError::Connection(message)
    }
}
