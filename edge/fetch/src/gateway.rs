//! Gateways that the operator has named, and that a package can ask for.

use std::collections::BTreeMap;
use std::str::FromStr;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::{Failure, FailureKind, Fetched, Outbound, Via};

/// The operator's gateways, by name.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct Gateways(BTreeMap<String, Gateway>);

#[derive(Clone)]
#[doc(hidden)]
pub struct Gateway {
    /// Its name and its URL. Rows that it fetched are cached under this.
    pub identity: String,
    name: String,
    pub(crate) kind: Kind,
    pub(crate) headers: HeaderMap,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// Passes on each request as it is.
    Proxy(Via),
    /// Is sent a URL, and answers with the page after its scripts have run.
    Renderer(Url),
}

impl Gateways {
    pub fn get(&self, name: &str) -> Option<&Gateway> {
        self.0.get(name)
    }
}

impl FromStr for Gateways {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Written {
            proxy: Option<String>,
            renderer: Option<String>,
            #[serde(default)]
            headers: BTreeMap<String, String>,
        }
        let gateway = |(name, written): (String, Written)| {
            let (kind, url) = match (written.proxy, written.renderer) {
                (Some(url), None) => (Kind::Proxy(url.parse().ok()?), url),
                (None, Some(url)) if url.starts_with("http") => {
                    (Kind::Renderer(url.parse().ok()?), url)
                }
                _ => return None,
            };
            let headers = written
                .headers
                .iter()
                .map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
            let headers = headers.collect::<Option<_>>()?;
            Some((name.clone(), Gateway { identity: format!("{name} {url}"), name, kind, headers }))
        };
        let written: Option<BTreeMap<String, Written>> = serde_json::from_str(text).ok();
        (written.and_then(|all| all.into_iter().map(gateway).collect()).map(Self))
            .ok_or(r#"JSON such as {"a": {"proxy": "https://…?url={url}"}, "b": {"renderer": "https://…", "headers": {…}}}"#)
    }
}

impl Gateway {
    /// A browser would send a package's headers to every origin that a page loads from.
    pub fn takes_only_a_url(&self) -> bool {
        matches!(self.kind, Kind::Renderer(_))
    }

    /// The POST that has the renderer at `endpoint` load a page.
    pub(crate) fn rendering(
        &self,
        endpoint: &Url,
        page: &Url,
        user_agent: &HeaderValue,
    ) -> (Outbound, String) {
        let mut headers = self.headers.clone();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let body = json!({"url": page.as_str(), "userAgent": user_agent.to_str().ok()});
        (Outbound { url: endpoint.clone(), headers, public_only: false }, body.to_string())
    }

    /// Turns a renderer's answer into the page's. It is the HTML, or JSON with that as its `result`.
    pub(crate) async fn unwrap(&self, fetched: &mut Fetched) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Rendered {
            result: String,
            meta: Option<Meta>,
        }
        #[derive(Deserialize)]
        struct Meta {
            status: Option<u16>,
        }
        if !fetched.status.is_success() {
            return Err(self
                .failure(format_args!("answered {}", fetched.status))
                .retry_after(fetched.retry_after()));
        }
        let is_json =
            fetched.header(header::CONTENT_TYPE).is_some_and(|kind| kind.contains("json"));
        // Whatever the page once declared, a browser writes it out as UTF-8.
        fetched.headers = HeaderMap::from_iter([(
            header::CONTENT_TYPE,
            HeaderValue::from_static("text/html; charset=utf-8"),
        )]);
        if is_json {
            let Rendered { result, meta } =
                serde_json::from_slice(&fetched.body.first(usize::MAX).await?).map_err(|_| {
                    self.failure("answered with JSON that has no page as its `result`")
                })?;
            let status = meta.and_then(|meta| StatusCode::from_u16(meta.status?).ok());
            fetched.status = status.unwrap_or(StatusCode::OK);
            fetched.body.replace(|_| stream::iter([Ok(Bytes::from(result))]).boxed_local());
        }
        Ok(())
    }

    /// It says nothing of the site, and does not hold the gateway's address.
    pub(crate) fn failure(&self, what: impl std::fmt::Display) -> Failure {
        Failure::refusal(
            FailureKind::GatewayFailed,
            format_args!("the gateway `{}` {what}", self.name),
        )
    }
}
