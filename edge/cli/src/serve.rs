//! `sitely serve`: one executor per core, each like an isolate, over shared stores.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use http_body_util::BodyExt;
use sitely_fetch::TransportError;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{Host, Service};

use crate::transport::HttpClient;
use crate::{block_on, listen, packages};

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8787)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    address: IpAddr,
    /// The folder for the database
    #[arg(long, value_name = "DIR", default_value = ".sitely")]
    state: PathBuf,
    /// Also serve the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR")]
    site: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let service = Arc::new(packages::service(&args.site, |name| std::env::var(name).ok())?);
    let stores = Stores::open(&args.state)
        .with_context(|| format!("cannot keep state in {}", args.state.display()))?;
    let listener = listen::bind(SocketAddr::new(args.address, args.port))?;
    let (stopped, first_to_stop) = mpsc::channel();
    for index in 0..thread::available_parallelism().map_or(1, NonZero::get) {
        let (service, stores, listener, stopped) =
            (Arc::clone(&service), stores.clone(), listener.try_clone()?, stopped.clone());
        thread::spawn(move || stopped.send(block_on(serve(service, stores, listener, index == 0))));
    }
    drop(stopped);
    first_to_stop.recv()?
}

async fn serve(
    service: Arc<Service>,
    stores: Stores,
    listener: TcpListener,
    maintains: bool,
) -> Result<()> {
    let host = Host {
        platform: stores.platform(Rc::new(SystemRuntime)),
        transport: Rc::new(HttpClient::new()?),
    };
    if maintains {
        let (service, host) = (Arc::clone(&service), host.clone());
        tokio::task::spawn_local(async move {
            loop {
                service.maintain(&host).await;
                tokio::time::sleep(MAINTENANCE_INTERVAL).await;
            }
        });
    }
    listen::accept(listener, async move |request, _| {
        let request = request.map(|body| {
            body.into_data_stream()
                .map_err(|error| TransportError::connection(&error))
                .boxed_local()
        });
        service.handle(&host, request).await.map(Bytes::from)
    })
    .await
}
