//! Which code answers which request.

mod discovery;
pub(crate) mod extract;
mod signup;

use futures_util::StreamExt;
use http::{Method, Request, StatusCode, header};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use sitely_fetch::ByteStream;
use sitely_site::quoted;

use crate::answer::{Answer, ApiError, json};
use crate::call::Call;
use crate::{VERSION, auth};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Health,
    Policy,
    Signup,
    Extract,
    Resource,
    Sites,
    Site,
    Schemas,
    SchemaSites,
}

/// Each route's path, and its methods as `Allow` lists them.
const ROUTES: [(&str, &str, Route); 9] = [
    ("/healthz", "GET, HEAD", Route::Health),
    ("/bot", "GET, HEAD", Route::Policy),
    ("/v1/auth/signup", "POST", Route::Signup),
    ("/v1/extract", "GET, HEAD", Route::Extract),
    ("/v1/sites", "GET, HEAD", Route::Sites),
    ("/v1/sites/{domain}", "GET, HEAD", Route::Site),
    ("/v1/sites/{domain}/{resource}", "GET, HEAD", Route::Resource),
    ("/v1/schemas", "GET, HEAD", Route::Schemas),
    ("/v1/schemas/{type}/sites", "GET, HEAD", Route::SchemaSites),
];

pub(crate) struct Router(matchit::Router<(&'static str, Route)>);

impl Router {
    pub(crate) fn new() -> Self {
        let mut router = matchit::Router::new();
        for (path, methods, route) in ROUTES {
            let inserted = router.insert(path, (methods, route));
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
    let (methods, route) = *found.value;
    if !methods.split(", ").any(|method| method == head.method) {
        let message = format_args!("{} takes {methods}", quoted(path));
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
            .with_header(header::ALLOW, methods));
    }
    if !matches!(route, Route::Health | Route::Policy | Route::Signup) {
        call.timed("auth", auth::authenticate(call)).await?;
    }

    let param =
        |name| percent_decode_str(found.params.get(name).unwrap_or_default()).decode_utf8_lossy();
    let mut response = match route {
        Route::Health => call.snapshot().await.map(|_| {
            json(StatusCode::OK, &serde_json::json!({"status": "ok", "version": VERSION}))
        }),
        Route::Policy => Ok(policy()),
        Route::Signup => signup::signup(call, body).await,
        Route::Extract => extract::by_url(call, query).await,
        Route::Resource => {
            extract::by_resource(call, &param("domain"), &param("resource"), query).await
        }
        Route::Sites => discovery::sites(call),
        Route::Site => discovery::site(call, &param("domain")),
        Route::Schemas => discovery::schemas(call),
        Route::SchemaSites => discovery::schema_sites(call, &param("type")),
    }?;
    if head.method == Method::HEAD {
        response.body_mut().clear();
    }
    Ok(response)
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
    while let Some(chunk) = body.next().await {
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
