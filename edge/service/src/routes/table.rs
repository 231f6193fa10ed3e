//! Every route: its method, its path, who may call it, and its handler.

use futures_util::future::LocalBoxFuture;
use http::Method;

use super::access::Access;
use super::{
    Input, about, admin, batch, discovery, drift, extract, keys, packages, records, tenants, usage,
};
use crate::answer::Answer;
use crate::call::Call;
use crate::pages;

type Handler = for<'h> fn(&'h Call<'h>, Input<'h>) -> LocalBoxFuture<'h, Answer>;

pub(super) struct Route {
    pub(super) method: Method,
    pub(super) path: &'static str,
    pub(super) access: Access,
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

pub(super) static ROUTES: &[Route] = routes! {
    GET    "/healthz"                             Free       about::health;
    GET    "/bot"                                 Free       about::policy;
    GET    "/robots.txt"                          Free       about::robots;
    GET    "/.well-known/opensite.json"           Open       about::descriptor;
    GET    "/openapi.json"                        Listing    about::openapi;

    GET    "/v1/extract"                          Extract    extract::get;
    POST   "/v1/extract"                          Extract    batch::batch;
    GET    "/v1/sites"                            Discovery  discovery::sites;
    GET    "/v1/sites/{domain}"                   Discovery  discovery::site;
    GET    "/v1/sites/{domain}/{resource}"        Extract    extract::get;
    GET    "/v1/sites/{domain}/reports"           Extract    extract::get;
    POST   "/v1/sites/{domain}/reports"           Key        drift::report;
    GET    "/v1/schemas"                          Discovery  discovery::schemas;
    GET    "/v1/schemas/{type}/sites"             Discovery  discovery::schema_sites;

    POST   "/v1/auth/signup"                      Signup     keys::signup;
    GET    "/v1/auth/keys"                        Key        keys::list;
    POST   "/v1/auth/keys"                        Key        keys::create;
    DELETE "/v1/auth/keys/{id}"                   Key        keys::remove;
    POST   "/v1/auth/sign"                        Key        keys::sign;
    GET    "/v1/usage"                            Key        usage::by_day;

    DELETE "/v1/admin/cache"                      Admin      admin::purge;
    DELETE "/v1/admin/records"                    Admin      admin::delete_records;
    GET    "/v1/admin/hosts/{host}"               Admin      admin::host;
    GET    "/v1/admin/drift"                      Admin      drift::overview;
    GET    "/v1/admin/packages/{id}"              Admin      packages::list;
    PUT    "/v1/admin/packages/{id}"              Admin      packages::install;
    PATCH  "/v1/admin/packages/{id}/{version}"    Admin      packages::review;
    POST   "/v1/admin/maintenance"                Operator   admin::maintenance;
    GET    "/v1/admin/tenants"                    Operator   tenants::list;
    POST   "/v1/admin/tenants"                    Operator   tenants::create;
    GET    "/v1/admin/tenants/{id}"               Operator   tenants::show;
    PATCH  "/v1/admin/tenants/{id}"               Operator   tenants::change;
    DELETE "/v1/admin/tenants/{id}"               Operator   tenants::delete;
    POST   "/v1/admin/tenants/{id}/secret"        Operator   tenants::rotate_secret;

    GET    "/api/v1/sites"                        Index      records::by_url;
    POST   "/api/v1/sites"                        Index      records::read_now;
    GET    "/api/v1/sites/{*address}"             Index      records::by_address;
    GET    "/api/v1/cards"                        Index      records::cards;

    GET    "/"                                    Open       pages::home;
    GET    "/directory"                           Listing    pages::directory;
    GET    "/directory/{id}"                      Listing    pages::package;
    GET    "/c/style.css"                         Free       pages::stylesheet;
    GET    "/c/icon.svg"                          Free       pages::icon;
    GET    "/c/sites"                             Index      pages::recent;
    GET    "/c/sites/add"                         Index      pages::add;
    POST   "/c/sites/add"                         Index      pages::read_now;
    GET    "/c/sites/{*address}"                  Index      pages::by_address;
};

#[cfg(test)]
mod tests {
    use super::ROUTES;

    #[test]
    fn the_openapi_document_has_every_route_of_the_api() {
        let document = crate::openapi::document("", &[]);
        let api = ROUTES.iter().filter(|route| {
            ["/v1/", "/api/", "/healthz"].iter().any(|prefix| route.path.starts_with(prefix))
        });
        // A resource may be called `reports`.
        for route in
            api.filter(|route| !(route.path.ends_with("/reports") && route.method == "GET"))
        {
            let operation = &document["paths"][route.path.replace("{*address}", "{host}")]
                [route.method.as_str().to_lowercase()];
            assert!(operation.is_object(), "{} {} is missing", route.method, route.path);
        }
    }
}
