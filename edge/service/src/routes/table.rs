//! Every route: its method, its path, who may call it, and its handler.

use futures_util::future::LocalBoxFuture;
use http::Method;

use super::{Input, about, admin, batch, discovery, extract, records, signup};
use crate::answer::Answer;
use crate::call::Call;
use crate::pages;

/// Who may call a route, and on whose budget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Anyone, uncounted. The answer costs no more than counting would.
    Free,
    /// Anyone, by address, while `SIGNUP` is open. Otherwise the admin secret.
    Signup,
    /// A key, or while `OPENSITE_ACCESS` is public anyone, by address.
    Index,
    Key,
    /// A key and the admin secret.
    Admin,
}

type Handler = for<'h> fn(&'h Call<'h>, Input<'h>) -> LocalBoxFuture<'h, Answer>;

pub(crate) struct Route {
    pub(crate) method: Method,
    pub(crate) path: &'static str,
    pub(crate) access: Access,
    pub(super) handler: Handler,
}

macro_rules! routes {
    ($($method:ident $path:literal $access:ident $handler:path;)*) => {
        &[$(Route {
            method: Method::$method,
            path: $path,
            access: Access::$access,
            handler: |call, input| Box::pin($handler(call, input)),
        }),*]
    };
}

pub(crate) static ROUTES: &[Route] = routes! {
    GET    "/healthz"                         Free    about::health;
    GET    "/bot"                             Free    about::policy;
    GET    "/robots.txt"                      Free    about::robots;
    GET    "/.well-known/opensite.json"       Free    about::descriptor;

    POST   "/v1/auth/signup"                  Signup  signup::signup;
    GET    "/v1/extract"                      Key     extract::by_url;
    POST   "/v1/extract"                      Key     batch::batch;
    GET    "/v1/sites"                        Key     discovery::sites;
    GET    "/v1/sites/{domain}"               Key     discovery::site;
    GET    "/v1/sites/{domain}/{resource}"    Key     extract::by_resource;
    GET    "/v1/schemas"                      Key     discovery::schemas;
    GET    "/v1/schemas/{type}/sites"         Key     discovery::schema_sites;

    POST   "/v1/admin/maintenance"            Admin   admin::maintenance;
    DELETE "/v1/admin/records"                Admin   admin::delete_records;

    GET    "/api/v1/sites"                    Index   records::by_url;
    POST   "/api/v1/sites"                    Index   records::read_now;
    GET    "/api/v1/sites/{*address}"         Index   records::by_address;
    GET    "/api/v1/cards"                    Index   records::cards;

    GET    "/"                                Free    pages::home;
    GET    "/c/style.css"                     Free    pages::stylesheet;
    GET    "/c/icon.svg"                      Free    pages::icon;
    GET    "/c/sites"                         Index   pages::recent;
    GET    "/c/sites/add"                     Index   pages::add;
    POST   "/c/sites/add"                     Index   pages::read_now;
    GET    "/c/sites/{*address}"              Index   pages::by_address;
};
