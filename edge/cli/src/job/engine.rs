//! Where a command's job runs.

use std::future::pending;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{Request, Response, StatusCode, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sitely_api::Job;
use sitely_kv_adapters::native::Stores;
use sitely_service::{Body, Host, Service};
use sitely_site::Package;
use tokio::sync::watch::Receiver;
use url::Url;

use super::resume::Resume;
use crate::base::{random_id, usage};
use crate::host::quiet::QuietRuntime;
use crate::host::remote::Remote;
use crate::host::transport::HttpClient;
use crate::host::{background, local, packages};

/// A deployment that is busy or restarting is asked again, after so many seconds each time.
const RETRY_DELAYS: [u64; 6] = [1, 2, 4, 8, 15, 30];

/// The person's own machine needs no guarding from them. The environment can still set each.
const EMBEDDED_SETTINGS: [(&str, &str); 8] = [
    ("RATE_LIMIT_PER_KEY_PER_MINUTE", "1000000"),
    ("JOB_MAX_URLS", "1000000"),
    ("JOB_MAX_BODY_BYTES", "268435456"),
    ("JOB_RETENTION_MS", "31536000000"),
    ("CONSUMER_MAX_URLS", "1000000"),
    ("CONSUMER_MAX_BYTES", "1000000000000"),
    ("TENANT_MAX_BYTES", "1000000000000"),
    ("CACHE_MAX_BYTES", "20000000"),
];

pub(super) enum Engine {
    Embedded { service: Box<Service>, host: Host, key: String },
    Remote(Remote),
}

impl Engine {
    pub(super) fn remote(url: &str, key: &str) -> Result<Self> {
        Remote::new(url, Some(key), None).map(Self::Remote)
    }

    /// `typed` is a URL that the person typed, which may be on this machine.
    pub(super) async fn embedded(
        sites: &[PathBuf],
        own: Vec<Package>,
        typed: Option<&Url>,
        resume: &mut Resume,
    ) -> Result<Self> {
        let secret = random_id();
        let setting = |name: &str| match name {
            "ADMIN_SECRET" => Some(secret.clone()),
            _ => local::setting(typed, name)
                .or_else(|| Some(EMBEDDED_SETTINGS.iter().find(|own| own.0 == name)?.1.to_owned())),
        };
        let service = packages::service(sites, own, setting)?.with_secrets(local::secret);
        let stores = resume.folder().map_or_else(Stores::in_memory, Stores::open)?;
        let host = Host {
            platform: stores.platform(Rc::new(QuietRuntime)),
            transport: Rc::new(HttpClient::new()?),
        };
        let key = match resume.api_key() {
            Some(key) => key.clone(),
            None => {
                let signup = Request::post("/v1/auth/signup").header("x-admin-secret", &secret);
                let made: Value = json_of(
                    ask(
                        &service,
                        &host,
                        &signup.body(br#"{"email": "command@localhost"}"#.into())?,
                    )
                    .await,
                )
                .await?;
                made["apiKey"]
                    .as_str()
                    .ok_or_else(|| {
                        anyhow!("the engine cannot start: {}", made["error"]["message"])
                    })?
                    .to_owned()
            }
        };
        resume.keep_api_key(&key)?;
        Ok(Self::Embedded { service: Box::new(service), host, key })
    }

    /// Works on the job until `stop` changes, unless a deployment does.
    pub(super) async fn work(&self, stop: Receiver<bool>) {
        if let Self::Embedded { service, host, .. } = self {
            background::run_jobs(service, host, stop).await;
        }
    }

    pub(super) async fn job(&self, id: &str) -> Result<Job> {
        self.call(&Request::get(format!("/v1/jobs/{id}")).body(Vec::new())?).await
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, request: &Request<Vec<u8>>) -> Result<T> {
        json_of(self.send(request).await?).await
    }

    /// An answer that is a success. The request has to be safe to repeat.
    pub(super) async fn send(&self, request: &Request<Vec<u8>>) -> Result<Response<Body>> {
        let mut delays = RETRY_DELAYS.into_iter();
        loop {
            let sent = self.send_once(request).await;
            // A deployment that cannot be reached at all is most often misspelled, so only a GET tries again.
            let may_pass = sent.as_ref().map_or(request.method().is_safe(), |own| {
                matches!(own.status().as_u16(), 429 | 502..=504)
            });
            match (sent, delays.next().filter(|_| may_pass)) {
                (_, Some(delay)) => tokio::time::sleep(Duration::from_secs(delay)).await,
                (Ok(response), None) if !response.status().is_success() => {
                    return Err(refusal(response).await);
                }
                (sent, None) => return sent,
            }
        }
    }

    async fn send_once(&self, request: &Request<Vec<u8>>) -> Result<Response<Body>> {
        match self {
            Self::Remote(remote) => remote.stream(request).await,
            Self::Embedded { service, host, key } => {
                let mut request = request.clone();
                request
                    .headers_mut()
                    .insert(header::AUTHORIZATION, format!("Bearer {key}").parse()?);
                Ok(ask(service, host, &request).await)
            }
        }
    }
}

async fn ask(service: &Service, host: &Host, request: &Request<Vec<u8>>) -> Response<Body> {
    service
        .respond(
            host,
            request.clone().map(|body| stream::iter([Ok(body.into())]).boxed_local()),
            pending(),
        )
        .await
}

async fn json_of<T: DeserializeOwned>(response: Response<Body>) -> Result<T> {
    let bytes = response.into_body().into_stream().map_ok(Vec::from).try_concat().await?;
    serde_json::from_slice(&bytes)
        .map_err(|error| anyhow!("the answer does not look like sitely's: {error}"))
}

async fn refusal(response: Response<Body>) -> anyhow::Error {
    let (status, answer) =
        (response.status(), json_of::<Value>(response).await.unwrap_or_default());
    let why = answer["error"]["message"].as_str().map_or_else(
        || format!("the answer was {status}"),
        |own| own.replace(char::is_control, " "),
    );
    if status == StatusCode::BAD_REQUEST { usage(why) } else { anyhow!(why) }
}
