//! `sitely serve`: one executor per core, each like an isolate, over shared stores.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt};
use http::Request;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use sitely_fetch::TransportError;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{ClientAddress, Host, Service};
use tokio::sync::watch;
use tokio::task::LocalSet;
use tokio::time::timeout;

use crate::base::block_on;
use crate::host::transport::HttpClient;
use crate::host::{background, listen, packages, stop_signal};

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
    let (_, stop) = stop_signal()?;
    let listener = listen::bind(SocketAddr::new(args.address, args.port))?;
    let (stopped, outcomes) = mpsc::channel();
    for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
        let (service, stores, listener, stop, stopped) = (
            Arc::clone(&service),
            stores.clone(),
            listener.try_clone()?,
            stop.clone(),
            stopped.clone(),
        );
        thread::spawn(move || stopped.send(answer(&service, &stores, listener, stop)));
    }
    // A thread of its own, so that no request waits while a job's page is parsed.
    let (own_service, own_stores, own_stopped) =
        (Arc::clone(&service), stores.clone(), stopped.clone());
    thread::spawn(move || {
        let work = async |host: Host| {
            background::run(&own_service, &host, stop).await;
            Ok(())
        };
        own_stopped.send(execute(&own_service, &own_stores, work))
    });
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

/// Runs `work` on this thread, and then lets what it has left under way finish.
fn execute(
    service: &Service,
    stores: &Stores,
    work: impl AsyncFnOnce(Host) -> Result<()>,
) -> Result<()> {
    let (runtime, tasks) =
        (tokio::runtime::Builder::new_current_thread().enable_all().build()?, LocalSet::new());
    tasks.block_on(&runtime, work(host(stores)?))?;
    _ = runtime.block_on(async { timeout(service.request_timeout() + LAST_WRITES, tasks).await });
    Ok(())
}

/// Serves until it is asked to stop.
fn answer(
    service: &Arc<Service>,
    stores: &Stores,
    listener: TcpListener,
    stop: watch::Receiver<bool>,
) -> Result<()> {
    let own = Arc::clone(service);
    execute(service, stores, async |host| {
        let respond = async move |request: Request<Incoming>, peer: SocketAddr, hang_up| {
            let mut request = request.map(|body| {
                body.into_data_stream()
                    .map_err(|error| TransportError::connection(&error))
                    .boxed_local()
            });
            request.extensions_mut().insert(ClientAddress(peer.ip()));
            own.respond(&host, request, hang_up).await
        };
        listen::accept(listener, stop, respond).await
    })
}
