//! The threads that answer requests, apart from those that hold connections. Parsing a page takes a thread for
//! milliseconds on end, and a cache hit must not wait behind that.

use std::io;
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use sitely_fetch::TransportError;
use sitely_service::{Body, Host, Service};
use tokio::sync::{mpsc, oneshot};

use super::listen::HangUp;

/// A request on its way to an executor.
pub(crate) struct Call {
    request: Request<Incoming>,
    /// Closes when the client has gone.
    gone: oneshot::Receiver<()>,
    answer: oneshot::Sender<Response<Parcel>>,
    /// Counts towards its executor's load for as long as it lives.
    _load: Arc<()>,
}

/// A body that can cross threads.
enum Parcel {
    Whole(Bytes),
    Streamed(mpsc::Receiver<io::Result<Bytes>>),
}

/// The way to each executor, with its load. They stop when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Executors(Arc<[(mpsc::UnboundedSender<Call>, Arc<()>)]>);

impl Executors {
    /// Each receiver is for a thread that calls [`work`].
    pub(crate) fn new(count: usize) -> (Self, Vec<mpsc::UnboundedReceiver<Call>>) {
        let (senders, receivers): (Vec<_>, _) =
            (0..count).map(|_| mpsc::unbounded_channel()).unzip();
        (Self(senders.into_iter().map(|sender| (sender, Arc::default())).collect()), receivers)
    }

    /// Has the executor with the fewest requests answer this one.
    pub(crate) async fn ask(&self, request: Request<Incoming>, hang_up: HangUp) -> Response<Body> {
        let ((waiting, gone), (answer, answered)) = (oneshot::channel(), oneshot::channel());
        if let Some((calls, load)) = self.0.iter().min_by_key(|(_, load)| Arc::strong_count(load)) {
            _ = calls.send(Call { request, gone, answer, _load: Arc::clone(load) });
        }
        let answer = match select(answered, hang_up).await {
            Either::Left((answer, _)) => answer,
            Either::Right(((), answered)) => {
                drop(waiting);
                answered.await
            }
        };
        let Ok(response) = answer else {
            let mut failure = Response::default();
            *failure.status_mut() = StatusCode::INTERNAL_SERVER_ERROR;
            return failure;
        };
        response.map(|parcel| match parcel {
            Parcel::Whole(bytes) => Body::Whole(bytes),
            Parcel::Streamed(mut chunks) => {
                Body::Streamed(stream::poll_fn(move |cx| chunks.poll_recv(cx)).boxed_local())
            }
        })
    }
}

/// Answers calls on this thread, each in a task of its own, until there can be no more.
pub(crate) async fn work(
    service: Arc<Service>,
    host: Host,
    mut calls: mpsc::UnboundedReceiver<Call>,
) {
    let host = Rc::new(host);
    while let Some(call) = calls.recv().await {
        let (service, host) = (Arc::clone(&service), Rc::clone(&host));
        tokio::task::spawn_local(async move { answer(&service, &host, call).await });
    }
}

async fn answer(service: &Service, host: &Host, Call { request, gone, answer, _load }: Call) {
    let request = request.map(|body| {
        body.into_data_stream().map_err(|error| TransportError::connection(&error)).boxed_local()
    });
    let (head, body) = service.respond(host, request, gone.map(drop)).await.into_parts();
    match body {
        Body::Whole(bytes) => _ = answer.send(Response::from_parts(head, Parcel::Whole(bytes))),
        Body::Streamed(mut chunks) => {
            let (sender, receiver) = mpsc::channel(1);
            _ = answer.send(Response::from_parts(head, Parcel::Streamed(receiver)));
            while let Some(chunk) = chunks.next().await
                && sender.send(chunk).await.is_ok()
            {}
        }
    }
}
