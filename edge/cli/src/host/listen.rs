//! The HTTP server under `serve` and `replay`.

use std::net::{SocketAddr, TcpListener};
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::LocalBoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use http::{Request, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use sitely_service::Body;
use tokio::sync::{oneshot, watch};
use tokio::task::spawn_local;
use tokio_io_timeout::TimeoutWriter;

/// Connections that may wait to be accepted. The standard library's 128 drops part of a burst.
const BACKLOG: u32 = 4096;
/// A client that takes none of its answer for this long loses its connection.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// Binds, and says where. Port 0 picks a free one.
pub(crate) fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            tokio::net::TcpSocket::new_v4()
        } else {
            tokio::net::TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    let listener = crate::base::block_on(async {
        listen().with_context(|| format!("cannot listen on {address}"))
    })?;
    eprintln!("listening on http://{}", listener.local_addr()?);
    Ok(listener)
}

/// Ends when the client has gone.
pub(crate) type HangUp = LocalBoxFuture<'static, ()>;

/// Answers connections on this thread until `stop` changes. Each request is a task of its own, so that it can
/// end in good order when its client hangs up. Those under way outlive this call, on the thread's `LocalSet`.
pub(crate) async fn accept(
    listener: TcpListener,
    mut stop: watch::Receiver<bool>,
    answer: impl AsyncFn(Request<Incoming>, SocketAddr, HangUp) -> Response<Body> + 'static,
) -> Result<()> {
    let (listener, answer) = (tokio::net::TcpListener::from_std(listener)?, Rc::new(answer));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stop.changed() => return Ok(()),
        };
        let Ok((stream, peer)) = accepted else {
            // Out of file descriptors, most likely, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (answer, mut stop) = (Rc::clone(&answer), stop.clone());
        let service = service_fn(move |request| {
            // hyper drops this future when the client goes, and `waiting` with it.
            let (answer, (waiting, gone)) = (Rc::clone(&answer), oneshot::channel::<()>());
            let task =
                spawn_local(
                    async move { answer(request, peer, gone.map(drop).boxed_local()).await },
                );
            task.map_ok(move |response| {
                drop(waiting);
                response.map(Body::into_http)
            })
        });
        spawn_local(async move {
            // A connection that breaks concerns only its client.
            _ = stream.set_nodelay(true);
            let mut stream = TimeoutWriter::new(stream);
            stream.set_timeout(Some(WRITE_TIMEOUT));
            let mut connection = pin!(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .serve_connection(TokioIo::new(Box::pin(stream)), service)
            );
            tokio::select! {
                _ = &mut connection => return,
                _ = stop.changed() => connection.as_mut().graceful_shutdown(),
            }
            _ = connection.await;
        });
    }
}
