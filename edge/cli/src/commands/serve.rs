//! `sitely serve`: one executor per core, each like an isolate, over shared stores.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use http_body_util::BodyExt;
use sitely_fetch::TransportError;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{ClientAddress, Host, Service};

use crate::base::block_on;
use crate::host::transport::HttpClient;
use crate::host::{listen, packages};

/// How often a walker with nothing to do looks again.
const WALK_INTERVAL: Duration = Duration::from_secs(5);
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

pub(crate) fn run(args: &Args, own: Vec<sitely_site::Package>) -> Result<()> {
    let service = Arc::new(packages::service(&args.site, own, |name| std::env::var(name).ok())?);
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
    let (own_service, own_host) = (Arc::clone(&service), host.clone());
    let answering = listen::accept(listener, async move |request, peer| {
        let mut request = request.map(|body| {
            body.into_data_stream()
                .map_err(|error| TransportError::connection(&error))
                .boxed_local()
        });
        request.extensions_mut().insert(ClientAddress(peer.ip()));
        own_service.handle(&own_host, request).await.map(Bytes::from)
    });
    if !maintains {
        return answering.await;
    }
    tokio::select! {
        stopped = answering => stopped,
        never = sweep(&service, &host) => never,
        stopped = walk(&service, &host) => stopped,
    }
}

async fn sweep(service: &Service, host: &Host) -> ! {
    loop {
        service.maintain(host).await;
        tokio::time::sleep(MAINTENANCE_INTERVAL).await;
    }
}

/// Walks until the process is asked to stop, and then finishes the page that it is reading.
async fn walk(service: &Service, host: &Host) -> Result<()> {
    static STOPPING: AtomicBool = AtomicBool::new(false);
    let (stop, mut stopped) = tokio::sync::mpsc::unbounded_channel();
    ctrlc::set_handler(move || {
        STOPPING.store(true, Ordering::Relaxed);
        _ = stop.send(());
    })?;
    let is_stopping = || STOPPING.load(Ordering::Relaxed);
    while !is_stopping() {
        if !service.fetch_scheduled(host, &is_stopping).await {
            _ = tokio::time::timeout(WALK_INTERVAL, stopped.recv()).await;
        }
    }
    service.flush(host).await;
    Ok(())
}
