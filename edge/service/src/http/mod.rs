//! HTTP. A handler parses its request, calls an operation or a reading, and renders what it gives.

mod access;
mod address;
mod api;
mod body;
mod cookie;
mod cors;
mod description;
mod firecrawl;
mod pages;
mod request;
mod response;
mod router;

use std::cell::{Cell, OnceCell};
use std::pin::Pin;

use futures_util::future::{Either, select};
use http::request::Parts;
use http::{Method, Response, StatusCode, header};
use sitely_api::Access;
use sitely_fetch::{ByteStream, Transport};
use sitely_site::quoted;
use url::Url;

pub use self::api::about::document as openapi;
pub(crate) use self::api::content::answer as answer_content;
pub(crate) use self::api::extract::answer as answer_extraction;
pub use self::body::Body;
pub use self::request::ClientAddress;
use self::request::Request;
use self::response::{Answer, set_header};
pub(crate) use self::response::{as_text, error as error_response, error_text};
use self::router::Route;
use crate::base::{ApiError, Journal};
use crate::context::{Context, Deployment};
use crate::operations::auth::signed_url;
use crate::state::metrics::REQUESTS;

/// Ends when the caller has gone.
pub(crate) type HangUp<'h> = Pin<&'h mut dyn Future<Output = ()>>;

pub(crate) async fn handle(
    deployment: &Deployment,
    transport: &dyn Transport,
    journal: &Journal,
    request: http::Request<ByteStream>,
    hang_up: HangUp<'_>,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let arrival = Some((origin_of(&head), head.uri.path()));
    let response = match Context::begin(deployment, transport, journal, arrival).await {
        Ok(cx) => {
            #[cfg(feature = "faults")]
            inject_faults(&cx, &head);
            let response = dispatch(&cx, &head, body, hang_up).await;
            cx.count_in_metrics();
            response
        }
        Err(error) => response::error(logged(journal, &error)),
    };
    journal.clean_up().await;
    let (metrics, platform) = (&deployment.metrics, &journal.platform);
    metrics.add([REQUESTS, &outcome(journal, response.status())].concat(), 1);
    // A forged key must cost no storage, and an answer that a store is failing must not wait for it again.
    let spares_storage = matches!(response.status().as_u16(), 401 | 503);
    if !spares_storage && metrics.are_due(platform) {
        platform.runtime.defer(Box::pin(metrics.send(platform))).await;
    }
    response::close(response, journal)
        .map(|body| if head.method == Method::HEAD { Body::default() } else { body })
}

async fn dispatch(
    cx: &Context<'_>,
    head: &Parts,
    body: ByteStream,
    hang_up: HangUp<'_>,
) -> Response<Body> {
    if !cx.tenant.is_root() {
        cx.journal.log("tenant", &cx.tenant.name);
    }
    let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());
    let signed = signed_url::split(query);
    let mut request = Request {
        cx,
        head,
        path: path.strip_prefix(&cx.link("")).unwrap_or(path),
        query: signed.as_ref().map_or(query, |(_, rest)| rest),
        signature: signed.as_ref().map(|(signature, _)| *signature),
        params: None,
        caller: OnceCell::new(),
        body: Cell::new(Some(body)),
        can_be_signed: router::can_be_signed,
    };
    let answer = answer(&mut request, hang_up).await;
    let mut response = answer.unwrap_or_else(|error| refuse(&request, &error));
    cors::allow(&request, &mut response);
    if let Some(caller) = request.caller.get() {
        caller.correct_usage(cx).await;
    }
    response
}

async fn answer(request: &mut Request<'_>, hang_up: HangUp<'_>) -> Answer {
    let Request { cx, head, path, .. } = *request;
    let limit = cx.settings.max_url_bytes;
    if head.uri.path_and_query().is_some_and(|target| target.as_str().len() > limit) {
        let message = format_args!(
            "the request's URL is longer than the limit of {limit} bytes (REQUEST_MAX_URL_BYTES)"
        );
        return Err(ApiError::bad_request("url_too_long", message));
    }
    let found = router::find(path)?;
    let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
    let Some(route) = found.value.iter().find(|route| route.method == method) else {
        return Ok(without_route(request, found.value));
    };
    cx.journal.log("route", format!("{} {}", head.method, route.path));
    request.params = Some(found.params);
    match access::admit(request, route).await? {
        Some(refusal) => Ok(refusal),
        // Only reading is cut short. A change that has begun is seen through.
        None if matches!(route.access, Access::KeyOrSignature | Access::Index) => {
            match select((route.handler)(request), hang_up).await {
                Either::Left((answer, _)) => answer,
                Either::Right(_) => Err(ApiError::new(hung_up(), "hung_up", "the caller has gone")),
            }
        }
        None => (route.handler)(request).await,
    }
}

/// Nobody receives it. Logs commonly have it for a caller that went away.
fn hung_up() -> StatusCode {
    StatusCode::from_u16(499).unwrap_or_default()
}

/// An envelope's status, or the nearest word for another answer's.
fn outcome(journal: &Journal, status: StatusCode) -> String {
    let by_status = match status.as_u16() {
        ..400 => "success",
        429 => "rate_limited",
        499 => "hung_up",
        400..500 => "refused",
        _ => "error",
    };
    journal.logged("outcome").as_ref().and_then(|own| own.as_str()).unwrap_or(by_status).to_owned()
}

#[cfg(feature = "faults")]
fn inject_faults(cx: &Context<'_>, head: &Parts) {
    let is_operator =
        request::header(head, "x-admin-secret") == cx.settings.admin_secret.as_deref();
    if let Some(names) = request::header(head, "x-sitely-fault").filter(|_| is_operator) {
        cx.journal.storage.faults.set(names);
    }
}

/// For a method that none of the path's routes has.
fn without_route(request: &Request<'_>, routes: &[&Route]) -> Response<Body> {
    let mut names: Vec<_> = routes.iter().map(|route| route.method.as_str()).collect();
    names.sort_by_key(|name| *name != "GET");
    let allowed = names.join(", ").replace("GET", "GET, HEAD");
    let mut response = if request.head.method == Method::OPTIONS {
        cors::preflight(&allowed)
    } else {
        let message = format!("{} takes {allowed}", quoted(request.path));
        refuse(
            request,
            &ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message),
        )
    };
    set_header(&mut response, header::ALLOW, allowed);
    response
}

fn refuse(
    request @ Request { cx, path, head, .. }: &Request<'_>,
    error: &ApiError,
) -> Response<Body> {
    cx.count(|usage| usage.errors += 1);
    let error = logged(cx.journal, error);
    // Firecrawl's other features begin with a POST. Any other unknown route has the usual answer.
    let may_be_firecrawl = error.body.kind != "unknown_route" || head.method == Method::POST;
    if pages::is_for_people(path) {
        pages::refusal(request, error)
    } else if path.starts_with(firecrawl::PREFIX) && may_be_firecrawl {
        firecrawl::error(error)
    } else {
        response::error(error)
    }
}

fn logged<'e>(journal: &Journal, error: &'e ApiError) -> &'e ApiError {
    error.log_cause(&journal.platform);
    journal.log("error", &error.body.kind);
    error
}

/// Parsed and written again, because the `Host` header is the caller's text.
fn origin_of(head: &Parts) -> Option<Url> {
    let host = head.uri.authority().map(|authority| authority.as_str());
    let host = host.or_else(|| head.headers.get(header::HOST)?.to_str().ok())?;
    let url = Url::parse(&format!("{}://{host}", head.uri.scheme_str().unwrap_or("http"))).ok()?;
    url.origin().ascii_serialization().parse().ok()
}
