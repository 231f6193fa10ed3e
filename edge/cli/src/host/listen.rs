//! The HTTP server under `serve` and `replay`.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};

/// Connections that may wait to be accepted. The standard library's 128 drops part of a burst.
const BACKLOG: u32 = 4096;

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

/// Answers connections on this thread until the process ends.
pub(crate) async fn accept(
    listener: TcpListener,
    answer: impl AsyncFn(Request<Incoming>, SocketAddr) -> Response<Bytes> + 'static,
) -> Result<()> {
    let (listener, answer) = (tokio::net::TcpListener::from_std(listener)?, Rc::new(answer));
    loop {
        let Ok((connection, peer)) = listener.accept().await else {
            // Out of file descriptors, most likely, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let answer = Rc::clone(&answer);
        tokio::task::spawn_local(async move {
            let service = service_fn(|request| async {
                Ok::<_, Infallible>(answer(request, peer).await.map(Full::new))
            });
            // A connection that breaks concerns only its client.
            let _ = connection.set_nodelay(true);
            let _ = http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(connection), service)
                .await;
        });
    }
}
