//! `sitely serve`: a few executors for each core, each like an isolate, over shared stores.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use http::Request;
use hyper::body::Incoming;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{ClientAddress, Host, Service};
use tokio::task::LocalSet;
use tokio::time::timeout;

use crate::base::block_on;
use crate::host::executors::{self, Executors};
use crate::host::transport::HttpClient;
use crate::host::{background, listen, packages, stop_signal};

/// What a server that is stopping allows beyond a request's own time, for sending its answer.
const LAST_WRITES: Duration = Duration::from_secs(2);

/// With more than one, a hit finds an idle executor while every core parses a page.
const EXECUTORS_PER_CORE: usize = 2;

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
    let threads = Threads { service: Arc::clone(&service), stores: stores.clone(), stopped };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (executors, queues) = Executors::new(EXECUTORS_PER_CORE * cores);
    for calls in queues {
        threads.spawn(async move |service, stores| {
            executors::work(service, host(stores)?, calls).await;
            Ok(())
        });
    }
    for _ in 0..cores.div_ceil(2) {
        let (listener, stop, executors) = (listener.try_clone()?, stop.clone(), executors.clone());
        let ask = async move |mut request: Request<Incoming>, peer: SocketAddr, hang_up| {
            request.extensions_mut().insert(ClientAddress(peer.ip()));
            executors.ask(request, hang_up).await
        };
        threads.spawn(async move |_, _| listen::accept(listener, stop, ask).await);
    }
    // A thread of its own, so that no request waits while a job's page is parsed.
    threads.spawn(async move |service, stores| {
        background::run(&service, &host(stores)?, stop).await;
        Ok(())
    });
    // The port is free again once the threads stop accepting, which is before they finish.
    drop((listener, executors, threads));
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

struct Threads {
    service: Arc<Service>,
    stores: Stores,
    /// Takes each one's outcome.
    stopped: mpsc::Sender<Result<()>>,
}

impl Threads {
    /// Runs `work` on a new one, and then lets what it has left under way finish.
    fn spawn(&self, work: impl AsyncFnOnce(Arc<Service>, &Stores) -> Result<()> + Send + 'static) {
        let (service, stores, stopped) =
            (Arc::clone(&self.service), self.stores.clone(), self.stopped.clone());
        let grace = service.request_timeout() + LAST_WRITES;
        let execute = move || {
            let (runtime, tasks) = (
                tokio::runtime::Builder::new_current_thread().enable_all().build()?,
                LocalSet::new(),
            );
            tasks.block_on(&runtime, work(service, &stores))?;
            _ = runtime.block_on(async { timeout(grace, tasks).await });
            Ok(())
        };
        thread::spawn(move || stopped.send(execute()));
    }
}
