//! `sitely extract`: the service's own path, on stores that end with the command.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Response, StatusCode};
use serde_json::Value;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::Host;
use sitely_site::parse_url;

use crate::base::{block_on, print_json, saved, usage};
use crate::host::transport::HttpClient;
use crate::host::{local, packages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page's URL
    url: String,
    /// Read this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Also use the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR")]
    site: Vec<PathBuf>,
    /// Add each field's source, or the reason it is absent
    #[arg(long)]
    explain: bool,
}

pub(crate) fn run(args: &Args, own: Vec<sitely_site::Package>) -> Result<()> {
    let setting = |name: &str| match (name, &args.file) {
        // A file needs no gateway, and nothing that it leads to is reached.
        ("FETCH_VIA", Some(_)) => None,
        ("FETCH_ALLOW_HOSTS", Some(_)) => parse_url(&args.url)
            .ok()
            .and_then(|url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?))),
        _ => std::env::var(name).ok(),
    };
    let secret = if args.file.is_some() {
        |_: &str| Ok("not sent anywhere".to_owned())
    } else {
        local::secret
    };
    let service = packages::service(&args.site, own, setting)?.with_secrets(secret);
    let transport: Rc<dyn Transport> = match &args.file {
        Some(file) => Rc::new(SavedPage(Cell::new(Some(saved::read(file)?.into())))),
        None => Rc::new(HttpClient::new()?),
    };
    let host = Host { platform: Stores::in_memory()?.platform(Rc::new(SystemRuntime)), transport };
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    let query = query
        .append_pair("url", &args.url)
        .append_pair("explain", &args.explain.to_string())
        .finish();

    let response = block_on(async { Ok(service.extract(&host, &query).await) })?;
    let answer: Value = serde_json::from_str(response.body())?;
    let error = answer["error"]["message"].as_str();
    if response.status() == StatusCode::BAD_REQUEST {
        return Err(usage(error.unwrap_or_default()));
    }
    print_json(&answer)?;
    error.map_or(Ok(()), |message| Err(anyhow!("{message}")))
}

/// Answers the first request for a page with the file, and robots.txt and any follow-up with 404.
struct SavedPage(Cell<Option<Bytes>>);

#[async_trait(?Send)]
impl Transport for SavedPage {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let body = if request.url.path() == "/robots.txt" { None } else { self.0.take() };
        let status = if body.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
        let mut response = Response::new(stream::iter(body.map(Ok)).boxed_local());
        *response.status_mut() = status;
        Ok(response)
    }

    async fn submit(
        &self,
        _: http::Method,
        request: Outbound,
        _: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.send(request).await
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}
