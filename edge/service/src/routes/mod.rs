//! From a request to its route's handler.

mod about;
mod access;
mod admin;
mod batch;
mod discovery;
mod drift;
pub(crate) mod extract;
mod input;
mod keys;
pub(crate) mod packages;
pub(crate) mod records;
mod table;
mod tenants;
mod usage;

use http::request::Parts;
use http::{Method, Response, StatusCode, header};
use sitely_fetch::ByteStream;
use sitely_site::quoted;

pub(crate) use self::input::Input;
use self::table::{ROUTES, Route};
use crate::answer::{Answer, ApiError};
use crate::auth::signed_url;
use crate::call::Call;
use crate::{cors, pages};

/// Finds the routes that share a path.
pub(crate) struct Router(matchit::Router<&'static [Route]>);

impl Router {
    pub(crate) fn new() -> Self {
        let mut router = matchit::Router::new();
        for routes in ROUTES.chunk_by(|one, other| one.path == other.path) {
            let inserted = router.insert(routes[0].path, routes);
            debug_assert!(inserted.is_ok(), "{} clashes with another route", routes[0].path);
        }
        Self(router)
    }

    fn find<'p>(
        &'p self,
        path: &'p str,
    ) -> Result<matchit::Match<'p, 'p, &'p &'static [Route]>, ApiError> {
        let trimmed =
            Some(path.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/");
        self.0.at(trimmed).map_err(|_| {
            ApiError::not_found("unknown_route", format_args!("there is no route {}", quoted(path)))
        })
    }
}

pub(crate) async fn dispatch(call: &Call<'_>, head: &Parts, body: ByteStream) -> Response<String> {
    let path = head.uri.path().strip_prefix(&call.link("")).unwrap_or(head.uri.path());
    if !call.tenant.is_root() {
        call.journal.log("tenant", &call.tenant.name);
    }
    let mut response = answer(call, head, path, body).await.unwrap_or_else(|error| {
        error.log_cause(&call.platform);
        call.journal.log("error", &error.kind);
        call.count(|usage| usage.errors += 1);
        if pages::is_for_people(path) { pages::error(call, &error) } else { error.into() }
    });
    cors::allow(call, &mut response);
    crate::usage::correct(call).await;
    response
}

/// `path` is within the tenant's route.
async fn answer(call: &Call<'_>, head: &Parts, path: &str, body: ByteStream) -> Answer {
    let limit = call.settings.max_url_bytes;
    if head.uri.path_and_query().is_some_and(|target| target.as_str().len() > limit) {
        let message = format_args!(
            "the request's URL is longer than the limit of {limit} bytes (REQUEST_MAX_URL_BYTES)"
        );
        return Err(ApiError::bad_request("url_too_long", message));
    }
    let found = call.service.router.find(path)?;
    let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
    let Some(route) = found.value.iter().find(|route| route.method == method) else {
        let allowed = allowed_methods(found.value);
        if method == Method::OPTIONS {
            return Ok(cors::preflight(&allowed));
        }
        let message = format_args!("{} takes {allowed}", quoted(path));
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
            .with_header(header::ALLOW, allowed));
    };
    call.journal.log("route", format!("{} {}", head.method, route.path));

    let signed = signed_url::split(head.uri.query().unwrap_or_default());
    let query = signed.as_ref().map_or(head.uri.query().unwrap_or_default(), |(_, rest)| rest);
    let input = Input { params: found.params, path, query, body };
    match access::admit(call, route, &input, signed.as_ref().map(|(signature, _)| *signature))
        .await?
    {
        Some(refusal) => Ok(refusal),
        None => (route.handler)(call, input).await,
    }
}

fn allowed_methods(routes: &[Route]) -> String {
    let names = routes
        .iter()
        .map(|route| if route.method == Method::GET { "GET, HEAD" } else { route.method.as_str() });
    names.collect::<Vec<_>>().join(", ")
}
