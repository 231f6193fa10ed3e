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
use sitely_service::{ClientAddress, Host, Service};
use tokio::sync::watch;
use tokio::task::LocalSet;
use tokio::time::timeout;

use crate::base::block_on;
use crate::host::transport::HttpClient;
use crate::host::{listen, packages};

/// How often a walker with nothing to do looks again.
const WALK_INTERVAL: Duration = Duration::from_secs(5);
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);
/// What a server that is stopping allows beyond a request's own time, for sending its answer.
const LAST_WRITES: Duration = Duration::from_secs(2);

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
    // Before the first connection, so that no signal can end the process with a request half answered.
    let (signal, stop) = watch::channel(false);
    ctrlc::set_handler(move || {
        if signal.send_replace(true) {
            std::process::exit(1);
        }
    })?;
    let listener = listen::bind(SocketAddr::new(args.address, args.port))?;
    let (stopped, outcomes) = mpsc::channel();
    for index in 0..thread::available_parallelism().map_or(1, NonZero::get) {
        let (service, stores, listener, stop, stopped) = (
            Arc::clone(&service),
            stores.clone(),
            listener.try_clone()?,
            stop.clone(),
            stopped.clone(),
        );
        thread::spawn(move || stopped.send(execute(&service, &stores, listener, stop, index == 0)));
    }
    // The port is free again once the executors stop accepting, which is before they finish.
    drop((listener, stopped));
    outcomes.into_iter().try_for_each(|outcome| outcome)?;
    block_on(async {
        service.flush(&host(&stores)?).await;
        Ok(())
    })
}

fn host(stores: &Stores) -> Result<Host> {
    Ok(Host {
        platform: stores.platform(Rc::new(SystemRuntime)),
        transport: Rc::new(HttpClient::new()?),
    })
}

/// Serves until it is asked to stop, and then lets the work that is under way finish.
fn execute(
    service: &Arc<Service>,
    stores: &Stores,
    listener: TcpListener,
    stop: watch::Receiver<bool>,
    maintains: bool,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (tasks, host, own) = (LocalSet::new(), host(stores)?, Arc::clone(service));
    if maintains {
        tasks.spawn_local(sweep(Arc::clone(service), host.clone(), stop.clone()));
        tasks.spawn_local(walk(Arc::clone(service), host.clone(), stop.clone()));
    }
    let answering = listen::accept(listener, stop, async move |request, peer, hang_up| {
        let mut request = request.map(|body| {
            body.into_data_stream()
                .map_err(|error| TransportError::connection(&error))
                .boxed_local()
        });
        request.extensions_mut().insert(ClientAddress(peer.ip()));
        own.handle_until(&host, request, hang_up).await.map(Bytes::from)
    });
    tasks.block_on(&runtime, answering)?;
    _ = runtime.block_on(async { timeout(service.request_timeout() + LAST_WRITES, tasks).await });
    Ok(())
}

async fn sweep(service: Arc<Service>, host: Host, mut stop: watch::Receiver<bool>) {
    while !*stop.borrow() {
        service.maintain(&host).await;
        _ = timeout(MAINTENANCE_INTERVAL, stop.changed()).await;
    }
}

/// When it is asked to stop, it finishes the page that it is reading.
async fn walk(service: Arc<Service>, host: Host, mut stop: watch::Receiver<bool>) {
    while !*stop.borrow() {
        if !service.fetch_scheduled(&host, &|| *stop.borrow()).await {
            _ = timeout(WALK_INTERVAL, stop.changed()).await;
        }
    }
}
