//! What a request brings: its headers, its path's params, its query, its body and its caller.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::net::IpAddr;

use futures_util::StreamExt;
use http::StatusCode;
use http::request::Parts;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use sitely_fetch::ByteStream;
use sitely_kv_adapters::elapsed;

use crate::base::ApiError;
use crate::base::input::{invalid_body, one_line, unknown_option};
use crate::context::Context;
use crate::operations::auth::{Authority, Caller};

/// The address that a request came from. An entry point puts it in the request's extensions.
#[derive(Debug, Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

pub(super) struct Request<'r> {
    pub(super) cx: &'r Context<'r>,
    pub(super) head: &'r Parts,
    /// Within the tenant's route, as it was sent, with any trailing slash.
    pub(super) path: &'r str,
    /// Without any signature.
    pub(super) query: &'r str,
    pub(super) signature: Option<&'r str>,
    /// Set once the route is known.
    pub(super) params: Option<matchit::Params<'static, 'r>>,
    /// Set once a key has been admitted.
    pub(super) caller: OnceCell<Caller>,
    pub(super) body: Cell<Option<ByteStream>>,
    /// Whether the route of a path takes a signature.
    pub(super) can_be_signed: fn(&str) -> bool,
}

pub(super) fn header<'h>(head: &'h Parts, name: &str) -> Option<&'h str> {
    head.headers.get(name)?.to_str().ok().map(str::trim)
}

impl Request<'_> {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        header(self.head, name)
    }

    /// Empty if the route has no such param.
    pub(super) fn param(&self, name: &str) -> Cow<'_, str> {
        let sent = self.params.as_ref().and_then(|params| params.get(name));
        percent_decode_str(sent.unwrap_or_default()).decode_utf8_lossy()
    }

    pub(super) fn caller(&self) -> Result<&Caller, ApiError> {
        self.caller.get().ok_or_else(ApiError::invalid_key)
    }

    pub(super) async fn authority(&self) -> Result<Authority, ApiError> {
        Authority::of(self.cx, self.header("x-admin-secret")).await
    }

    /// The last entry of the header that a trusted proxy sets, else the connection's peer.
    pub(super) fn client_address(&self) -> Option<IpAddr> {
        let forwarded = self.cx.settings.client_address_header.as_ref().and_then(|name| {
            let list = self.head.headers.get_all(name).iter().next_back()?.to_str().ok()?;
            list.rsplit(',').next()?.trim().parse().ok()
        });
        forwarded.or(self.head.extensions.get().map(|ClientAddress(address)| *address))
    }

    /// The query, whose values `T` takes as text. A parameter that it lacks is an error.
    pub(super) async fn query<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        #[derive(Deserialize)]
        struct Split<T> {
            #[serde(flatten)]
            known: T,
            #[serde(flatten)]
            unknown: Map<String, Value>,
        }
        let pairs: Value = url::form_urlencoded::parse(self.query.as_bytes()).collect();
        let Split { known, unknown } =
            Split::deserialize(&pairs).map_err(ApiError::invalid_option)?;
        let has_url = pairs.get("url").is_some() && !unknown.contains_key("url");
        unknown.keys().next().map_or(Ok(known), |name| Err(unknown_option(name, has_url)))
    }

    pub(super) async fn json<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        serde_json::from_slice(&self.bytes().await?).map_err(invalid_body)
    }

    pub(super) async fn optional_json<T: DeserializeOwned + Default>(&self) -> Result<T, ApiError> {
        match self.bytes().await?.trim_ascii() {
            [] => Ok(T::default()),
            json => serde_json::from_slice(json).map_err(invalid_body),
        }
    }

    pub(super) async fn bytes(&self) -> Result<Vec<u8>, ApiError> {
        self.bytes_within(self.cx.settings.max_body_bytes, "REQUEST_MAX_BODY_BYTES").await
    }

    /// A body that lists a job's URLs.
    pub(super) async fn job_bytes(&self) -> Result<Vec<u8>, ApiError> {
        self.bytes_within(self.cx.settings.jobs.max_body_bytes, "JOB_MAX_BODY_BYTES").await
    }

    /// The key in this header if there is one, with a digest of what it is for.
    pub(super) fn idempotency(
        &self,
        header: &str,
        body: &[u8],
    ) -> Result<Option<(String, String)>, ApiError> {
        let key = self
            .head
            .headers
            .get(header)
            .map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
        let key = one_line(key, header, "invalid_idempotency_key")?.filter(|key| !key.is_empty());
        let digest = || {
            Sha256::new().chain_update(self.query).chain_update("\n").chain_update(body).finalize()
        };
        Ok(key.map(|key| (key, hex::encode(digest()))))
    }

    pub(super) async fn bytes_within(
        &self,
        limit: usize,
        setting: &str,
    ) -> Result<Vec<u8>, ApiError> {
        let (Some(mut body), cx, mut bytes) = (self.body.take(), self.cx, Vec::new()) else {
            return Ok(Vec::new());
        };
        let invalid = |why: &str| ApiError::bad_request("invalid_body", format!("the body {why}"));
        loop {
            match cx.platform.runtime.within(elapsed(cx.now(), cx.deadline), body.next()).await {
                None => return Err(invalid("did not arrive in time (REQUEST_TIMEOUT_MS)")),
                Some(None) => return Ok(bytes),
                Some(Some(Err(error))) => return Err(invalid(&format!("broke off: {error}"))),
                Some(Some(Ok(chunk))) => bytes.extend_from_slice(&chunk),
            }
            if bytes.len() > limit {
                let message =
                    format_args!("the body is larger than the limit of {limit} bytes ({setting})");
                return Err(ApiError::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "body_too_large",
                    message,
                ));
            }
        }
    }
}
