//! Finds a path's routes in `table.rs`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use futures_util::future::LocalBoxFuture;
use http::Method;
use sitely_api::*;
use sitely_site::quoted;

use super::api::{
    about, admin, bindings, content, discovery, extract, jobs, keys, mcp, opensite, packages,
    secrets, tenants, watches,
};
use super::request::Request;
use super::response::{self, Answer};
use super::{firecrawl, pages};
use crate::base::ApiError;

type Work<T> = for<'w> fn(&'w Request<'w>) -> LocalBoxFuture<'w, T>;

pub(super) struct Route {
    pub(super) method: Method,
    pub(super) path: &'static str,
    pub(super) access: Access,
    /// Whether it is for a browser, which may bring a cookie in place of a key.
    pub(super) is_page: bool,
    pub(super) handler: Work<Answer>,
    /// Reads the hot cache while the caller's key is checked. A route with it expects a cache hit.
    pub(super) ahead: Option<Work<()>>,
}

impl Route {
    pub(super) fn takes_signature(&self) -> bool {
        self.method == Method::GET && self.access.takes_signature()
    }
}

/// Serves the routes. The macro of this name in `build.rs` describes them.
macro_rules! routes {
    (
        described {$(
            $(#[doc = $summary:literal])+
            $method:ident $path:literal $access:ident $module:ident::$handler:ident
            ($($parser:ident<$parsed:ty>),*) $([$($place:ident<$taken:ty>),*])?
            $how:ident $($status:literal)|+ $answer:ty $(, ahead $ahead:path)?;
        )*}
        others {$($other_method:ident $other_path:literal $other_access:ident $other:path;)*}
        pages {$($page_method:ident $page_path:literal $page_access:ident $page:path;)*}
    ) => {&[
        $(routes!(@route $method $path $access, |request| Box::pin(async move {
            let answer = $module::$handler(request $(, request.$parser::<$parsed>().await?)*).await?;
            Ok(routes!(@render answer $how $($status)|+ $answer))
        }) $(, $ahead)?),)*
        $(routes!(@route $other_method $other_path $other_access, |request| Box::pin($other(request))),)*
        $(Route { is_page: true, ..routes!(@route $page_method $page_path $page_access, |request| Box::pin($page(request))) },)*
    ]};
    (@route $method:ident $path:literal $access:ident, $handler:expr $(, $ahead:path)?) => {
        Route {
            method: Method::$method,
            path: $path,
            access: Access::$access,
            is_page: false,
            handler: $handler,
            ahead: routes!(@ahead $($ahead)?),
        }
    };
    (@ahead) => { None };
    (@ahead $ahead:path) => { Some(|request| Box::pin($ahead(request))) };
    (@render $value:ident returns $status:literal $answer:ty) => { response::json::<$answer>($status, &$value) };
    (@render $response:ident renders $($described:tt)*) => { $response };
}

static ROUTES: &[Route] = include!("table.rs");

static ROUTER: LazyLock<matchit::Router<Vec<&Route>>> = LazyLock::new(|| {
    let (mut by_path, mut router) = (BTreeMap::<_, Vec<_>>::new(), matchit::Router::new());
    ROUTES.iter().for_each(|route| by_path.entry(route.path).or_default().push(route));
    for (path, routes) in by_path {
        let inserted = router.insert(path, routes);
        debug_assert!(inserted.is_ok(), "{path} clashes with another route");
    }
    router
});

pub(super) fn find(
    path: &str,
) -> Result<matchit::Match<'static, '_, &'static Vec<&'static Route>>, ApiError> {
    let trimmed = Some(path.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/");
    let unknown =
        |_| ApiError::not_found("unknown_route", format!("there is no route {}", quoted(path)));
    ROUTER.at(trimmed).map_err(unknown)
}

pub(super) fn can_be_signed(path: &str) -> bool {
    find(path).is_ok_and(|found| found.value.iter().any(|route| route.takes_signature()))
}
