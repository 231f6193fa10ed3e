//! Calls to a running service.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{StreamExt, stream};
use http::{Request, Response};
use reqwest::{Client, Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sitely_service::Body;
use tokio::time::timeout;

use super::local;
use super::transport::HttpClient;

const TIME: Duration = Duration::from_secs(60);

pub(crate) struct Remote {
    /// Without a trailing slash.
    pub(crate) url: String,
    pub(crate) key: Option<String>,
    admin_secret: Option<String>,
    client: Client,
}

impl Remote {
    pub(crate) fn new(
        typed_url: &str,
        key: Option<&str>,
        admin_secret: Option<&str>,
    ) -> Result<Self> {
        let url = local::typed_url(typed_url)?.as_str().trim_end_matches('/').to_owned();
        let [key, admin_secret] =
            [key, admin_secret].map(|text| text.map(|text| text.trim().to_owned()));
        let client = HttpClient::new()?.unguarded(url.starts_with("https"));
        Ok(Self { url, key, admin_secret, client })
    }

    /// The answer's status and JSON, which is null if it has none.
    pub(crate) async fn send(
        &self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<(reqwest::StatusCode, Value)> {
        let request = self.request(method, path).timeout(TIME);
        let sent = request.header("content-type", "application/json").body(body).send().await;
        let response = sent.with_context(|| format!("cannot reach {}", self.url))?;
        Ok((
            response.status(),
            serde_json::from_slice(&response.bytes().await?).unwrap_or_default(),
        ))
    }

    /// An answer whose body may take any time, as long as it does not stall.
    pub(crate) async fn stream(&self, request: &Request<Vec<u8>>) -> Result<Response<Body>> {
        let built = self.request(request.method().clone(), &request.uri().to_string());
        let sent = timeout(
            TIME,
            built.headers(request.headers().clone()).body(request.body().clone()).send(),
        )
        .await;
        let unreachable = || format!("cannot reach {}", self.url);
        let sent = sent.with_context(unreachable)?.with_context(unreachable)?;
        let response = Response::builder().status(sent.status());
        let parts = stream::try_unfold(sent, async |mut sent| {
            Ok(timeout(TIME, sent.chunk())
                .await?
                .map_err(std::io::Error::other)?
                .map(|part| (part, sent)))
        });
        Ok(response.body(Body::Streamed(parts.boxed_local()))?)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let mut request = self.client.request(method, format!("{}{path}", self.url));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        if let Some(secret) = &self.admin_secret {
            request = request.header("x-admin-secret", secret);
        }
        request
    }

    /// An answer that is a success, and a `T`.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<T> {
        let (status, answer) = self.send(method, path, body).await?;
        match T::deserialize(&answer) {
            Ok(expected) if status.is_success() => Ok(expected),
            _ => {
                let why =
                    answer["error"]["message"].as_str().unwrap_or("it does not look like sitely");
                bail!("{} answered {status}: {why}", self.url)
            }
        }
    }
}
