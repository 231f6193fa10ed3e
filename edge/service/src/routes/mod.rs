//! Which code answers which request.

mod batch;
mod discovery;
pub(crate) mod extract;
mod signup;

use futures_util::StreamExt;
use http::{Method, Request, StatusCode, header};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use sitely_fetch::ByteStream;
use sitely_kv_adapters::elapsed;
use sitely_site::quoted;

use crate::answer::{Answer, ApiError, json};
use crate::auth::{Caller, require_admin_secret};
use crate::call::Call;
use crate::extract::Envelope;
use crate::{VERSION, maintenance};

#[derive(Clone, Copy)]
enum Route {
    Open(OpenRoute),
    Keyed(KeyedRoute),
}

#[derive(Clone, Copy)]
enum OpenRoute {
    Health,
    Policy,
    Signup,
}

#[derive(Clone, Copy)]
enum KeyedRoute {
    Extract,
    Resource,
    Sites,
    Site,
    Schemas,
    SchemaSites,
    Maintenance,
}

/// A path, its methods as `Allow` lists them, and its route.
type Entry = (&'static str, &'static str, Route);

const ROUTES: [Entry; 10] = [
    ("/healthz", "GET, HEAD", Route::Open(OpenRoute::Health)),
    ("/bot", "GET, HEAD", Route::Open(OpenRoute::Policy)),
    ("/v1/auth/signup", "POST", Route::Open(OpenRoute::Signup)),
    ("/v1/extract", "GET, HEAD, POST", Route::Keyed(KeyedRoute::Extract)),
    ("/v1/sites", "GET, HEAD", Route::Keyed(KeyedRoute::Sites)),
    ("/v1/sites/{domain}", "GET, HEAD", Route::Keyed(KeyedRoute::Site)),
    ("/v1/sites/{domain}/{resource}", "GET, HEAD", Route::Keyed(KeyedRoute::Resource)),
    ("/v1/schemas", "GET, HEAD", Route::Keyed(KeyedRoute::Schemas)),
    ("/v1/schemas/{type}/sites", "GET, HEAD", Route::Keyed(KeyedRoute::SchemaSites)),
    ("/v1/admin/maintenance", "POST", Route::Keyed(KeyedRoute::Maintenance)),
];

pub(crate) struct Router(matchit::Router<Entry>);

impl Router {
    pub(crate) fn new() -> Self {
        let mut router = matchit::Router::new();
        for entry @ (path, ..) in ROUTES {
            let inserted = router.insert(path, entry);
            debug_assert!(inserted.is_ok(), "{path} clashes with another route");
        }
        Self(router)
    }
}

pub(crate) async fn dispatch(call: &Call<'_>, request: Request<ByteStream>) -> Answer {
    let (head, body) = request.into_parts();
    let limit = call.settings.max_url_bytes;
    if head.uri.path_and_query().is_some_and(|target| target.as_str().len() > limit) {
        let message = format_args!(
            "the request's URL is longer than the limit of {limit} bytes (REQUEST_MAX_URL_BYTES)"
        );
        return Err(ApiError::bad_request("url_too_long", message));
    }
    let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());
    let found = call.service.router.0.at(path.trim_end_matches('/'));
    let found = found.map_err(|_| {
        ApiError::not_found("unknown_route", format_args!("there is no route {}", quoted(path)))
    })?;
    let (template, methods, route) = *found.value;
    if !methods.split(", ").any(|method| method == head.method) {
        let message = format_args!("{} takes {methods}", quoted(path));
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
            .with_header(header::ALLOW, methods));
    }
    call.log("route", format!("{} {template}", head.method));

    let route = match route {
        Route::Open(OpenRoute::Health) => {
            return call.snapshot().await.map(|_| {
                json(StatusCode::OK, &serde_json::json!({"status": "ok", "version": VERSION}))
            });
        }
        Route::Open(OpenRoute::Policy) => return Ok(policy()),
        Route::Open(OpenRoute::Signup) => return signup::signup(call, body).await,
        Route::Keyed(route) => route,
    };
    let caller = Caller::of(call).await?;
    let grant = call.timed("auth", caller.spend(call, 1)).await?;
    if grant.granted == 0 {
        return Ok(extract::respond(call, &Envelope::unmatched(grant.refusal(call), call.now())));
    }
    let param =
        |name| percent_decode_str(found.params.get(name).unwrap_or_default()).decode_utf8_lossy();
    match route {
        KeyedRoute::Extract if head.method == Method::POST => {
            batch::batch(call, &caller, body).await
        }
        KeyedRoute::Extract => extract::by_url(call, query).await,
        KeyedRoute::Resource => {
            extract::by_resource(call, &param("domain"), &param("resource"), query).await
        }
        KeyedRoute::Sites => discovery::sites(call),
        KeyedRoute::Site => discovery::site(call, &param("domain")),
        KeyedRoute::Schemas => discovery::schemas(call),
        KeyedRoute::SchemaSites => discovery::schema_sites(call, &param("type")),
        KeyedRoute::Maintenance => {
            require_admin_secret(call, "this is an admin route")?;
            Ok(json(StatusCode::OK, &maintenance::run_slice(call).await?))
        }
    }
}

/// The page that the user agent names, for the owners of the sites that are fetched.
fn policy() -> http::Response<String> {
    let mut response = http::Response::new(include_str!("policy.txt").to_owned());
    crate::answer::set_header(&mut response, header::CONTENT_TYPE, "text/plain; charset=utf-8");
    response
}

async fn json_body<T: DeserializeOwned>(
    call: &Call<'_>,
    mut body: ByteStream,
) -> Result<T, ApiError> {
    let limit = call.settings.max_body_bytes;
    let mut bytes = Vec::new();
    let too_slow = || {
        ApiError::bad_request(
            "invalid_body",
            "the body did not arrive in time (REQUEST_TIMEOUT_MS)",
        )
    };
    while let Some(chunk) = call
        .platform
        .runtime
        .within(elapsed(call.now(), call.deadline), body.next())
        .await
        .ok_or_else(too_slow)?
    {
        bytes.extend_from_slice(&chunk.map_err(|error| {
            ApiError::bad_request("invalid_body", format_args!("the body broke off: {error}"))
        })?);
        if bytes.len() > limit {
            let message = format_args!(
                "the body is larger than the limit of {limit} bytes (REQUEST_MAX_BODY_BYTES)"
            );
            return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message));
        }
    }
    serde_json::from_slice(&bytes).map_err(|error| {
        ApiError::bad_request(
            "invalid_body",
            format_args!("the body is not the JSON expected: {error:.300}"),
        )
    })
}
