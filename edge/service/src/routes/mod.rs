//! From a request to its route's handler.

mod about;
mod admin;
mod batch;
mod discovery;
pub(crate) mod extract;
mod input;
pub(crate) mod records;
mod signup;
mod table;

use http::{Method, Request, StatusCode, header};
use sitely_fetch::ByteStream;
use sitely_site::quoted;

pub(crate) use self::input::Input;
use self::table::{Access, ROUTES, Route};
use crate::answer::{Answer, ApiError};
use crate::auth::{Caller, has_admin_secret, require_admin_secret, spend_for_address};
use crate::call::Call;
use crate::extract::Envelope;
use crate::pages;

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
}

pub(crate) async fn dispatch(
    call: &Call<'_>,
    request: Request<ByteStream>,
) -> http::Response<String> {
    let is_for_people = request.uri().path().starts_with("/c/");
    answer(call, request).await.unwrap_or_else(|error| {
        call.log("error", &error.kind);
        if is_for_people { pages::error(call, &error) } else { error.into() }
    })
}

async fn answer(call: &Call<'_>, request: Request<ByteStream>) -> Answer {
    let (head, body) = request.into_parts();
    let limit = call.settings.max_url_bytes;
    if head.uri.path_and_query().is_some_and(|target| target.as_str().len() > limit) {
        let message = format_args!(
            "the request's URL is longer than the limit of {limit} bytes (REQUEST_MAX_URL_BYTES)"
        );
        return Err(ApiError::bad_request("url_too_long", message));
    }
    let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());
    let trimmed = Some(path.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/");
    let found = call.service.router.0.at(trimmed).map_err(|_| {
        ApiError::not_found("unknown_route", format_args!("there is no route {}", quoted(path)))
    })?;
    let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
    let Some(route) = found.value.iter().find(|route| route.method == method) else {
        let allowed = allowed_methods(found.value);
        let message = format_args!("{} takes {allowed}", quoted(path));
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
            .with_header(header::ALLOW, allowed));
    };
    call.log("route", format!("{} {}", head.method, route.path));

    match route.access {
        Access::Free => {}
        Access::Signup if has_admin_secret(call) => {}
        Access::Signup if call.settings.signup_is_open => spend_for_address(call).await?,
        Access::Signup => require_admin_secret(call, "signup is closed (SIGNUP)")?,
        Access::Index if !call.settings.opensite.needs_key && !Caller::is_named(call) => {
            call.timed("auth", spend_for_address(call)).await?;
        }
        Access::Index | Access::Key | Access::Admin => {
            let grant = call.timed("auth", Caller::of(call).await?.spend(call, 1)).await?;
            match (grant.granted, route.access) {
                (0, Access::Index) => return Err(grant.refusal(call).into()),
                (0, _) => {
                    return Ok(extract::respond(
                        call,
                        &Envelope::unmatched(grant.refusal(call), call.now()),
                    ));
                }
                (_, Access::Admin) => require_admin_secret(call, "this is an admin route")?,
                _ => {}
            }
        }
    }
    (route.handler)(call, Input { params: found.params, path, query, body }).await
}

fn allowed_methods(routes: &[Route]) -> String {
    let names = routes
        .iter()
        .map(|route| if route.method == Method::GET { "GET, HEAD" } else { route.method.as_str() });
    names.collect::<Vec<_>>().join(", ")
}
