// Every route. `router.rs` serves this table, and `build.rs` describes its first part in OpenAPI.
//
// A described route gives its summary, method, path, access and handler. The types in round brackets
// are parsed and passed to the handler; those in square brackets it reads for itself. A handler either
// `returns` its answer's type, or `renders` a response that holds it. `ahead` names work that
// runs while the caller's key is checked. Only the routes under `pages` take a cookie.
routes! {
    described {
        /// Whether the service and its stores work
        GET "/healthz" Free about::health() renders 200 | 503 Health;

        /// Every resource of a page
        GET "/v1/extract" KeyOrSignature extract::extract() [query<PageUrl>, query<PackageChoice>, query<ExtractOptions>]
            renders 200 | 304 Envelope, ahead extract::read_ahead;
        /// Several extractions, each of which fails alone
        POST "/v1/extract" KeyOrSignature extract::batch(json<Batch>) returns 200 BatchResults;
        /// One resource. The params of its URL pattern go in the query
        GET "/v1/sites/{domain}/{resource}" KeyOrSignature extract::resource()
            [query<ExtractOptions>, headers<VersionPin>] renders 200 | 304 Envelope, ahead extract::read_ahead;

        /// Any page's content. With `Accept: text/markdown`, the Markdown alone
        GET "/v1/content" KeyOrSignature content::content() [query<PageUrl>, query<ContentOptions>]
            renders 200 | 304 ContentEnvelope, ahead content::read_ahead;
        /// The content of several pages, each of which fails alone
        POST "/v1/content" KeyOrSignature content::content_batch(json<ContentBatch>) renders 200 ContentResults;

        /// Starts a job, which reads a list of URLs or crawls a site
        POST "/v1/jobs" Key jobs::create_job() [json_or_list<NewJob>, headers<IdempotencyKey>] returns 201 Job;
        /// The caller's jobs
        GET "/v1/jobs" Key jobs::list_jobs(query<Paging>) returns 200 JobList;
        /// One job, and how far it has got
        GET "/v1/jobs/{id}" KeyOrSignature jobs::job() returns 200 Job;
        /// Cancels a job, or deletes one that has ended
        DELETE "/v1/jobs/{id}" Key jobs::cancel_job() renders 200 | 204 Job;
        /// A job's results so far
        GET "/v1/jobs/{id}/results" KeyOrSignature jobs::job_results(query<ResultOptions>) renders 200 JobResults;
        /// A site's URLs, from its sitemaps, feeds and links
        POST "/v1/map" KeyOrSignature jobs::map(json<SiteToMap>) returns 200 SiteMap;

        /// Starts watching a page, and reads its baseline
        POST "/v1/watches" Key watches::create_watch(json<NewWatch>) returns 201 Watch;
        /// The caller's watches
        GET "/v1/watches" Key watches::list_watches(query<Paging>) returns 200 WatchList;
        /// One watch
        GET "/v1/watches/{id}" Key watches::watch() returns 200 Watch;
        /// Deletes a watch, with its changes
        DELETE "/v1/watches/{id}" Key watches::delete_watch() returns 204 ();
        /// Checks a watch now, and answers when that is done
        POST "/v1/watches/{id}/check" Key watches::check_watch() returns 200 CheckedWatch;
        /// What has changed in a watched page
        GET "/v1/watches/{id}/changes" KeyOrSignature watches::watch_changes(query<ChangeOptions>) renders 200 ChangeList;

        /// The sites that can be read
        GET "/v1/sites" KeyOrSignature discovery::sites() returns 200 SiteList;
        /// One site, with its schemas
        GET "/v1/sites/{domain}" KeyOrSignature discovery::site() returns 200 SiteDescription;
        /// Each schema, and the sites that have it
        GET "/v1/schemas" KeyOrSignature discovery::schemas() returns 200 SchemaList;
        /// The resources with a schema
        GET "/v1/schemas/{type}/sites" KeyOrSignature discovery::schema_sites() returns 200 SchemaResourceList;
        /// Reports wrong data, which prompts a check of the package
        POST "/v1/sites/{domain}/reports" Key discovery::report(json<NewReport>) returns 202 Accepted;

        /// Makes a consumer and its first key
        POST "/v1/auth/signup" Signup keys::signup(json<Signup>) returns 201 NewKey;
        /// The caller's keys
        GET "/v1/auth/keys" Key keys::list_keys() returns 200 KeyList;
        /// Makes another key, which is shown once
        POST "/v1/auth/keys" Key keys::create_key(optional_json<KeyLabel>) returns 201 NewKey;
        /// Removes a key, at once and everywhere
        DELETE "/v1/auth/keys/{id}" Key keys::remove_key() returns 204 ();
        /// Signs one GET, for a caller without a key
        POST "/v1/auth/sign" Key keys::sign(json<UrlToSign>) returns 200 SignedUrl;
        /// The caller's usage by key and day, or with an admin secret the tenant's
        GET "/v1/usage" Key keys::usage(query<Days>) returns 200 Usage;

        /// Purges cached extractions and content
        DELETE "/v1/admin/cache" Admin admin::purge(query<PageOrSite>) returns 200 Deleted;
        /// Deletes OpenSite records
        DELETE "/v1/admin/records" Admin admin::delete_records(query<PageOrSite>) returns 200 Deleted;
        /// A host's breaker and bucket
        GET "/v1/admin/hosts/{host}" Admin admin::host() returns 200 HostReport;
        /// Clears a host's breakers, pauses and backoffs
        DELETE "/v1/admin/hosts/{host}" Operator admin::reset_host() returns 200 HostReport;
        /// Checks the stores, a fetch of this page, the settings and the schedule
        POST "/v1/admin/doctor" Operator admin::doctor(json<PageToRead>) returns 200 Checkup;
        /// One slice of the scheduled work
        POST "/v1/admin/maintenance" Operator admin::maintenance() returns 200 Maintenance;

        /// Declared and observed presence of each field, with suspicions and reports
        GET "/v1/admin/drift" Admin packages::drift(query<PackageFilter>) returns 200 DriftOverview;
        /// A package's versions, newest first
        GET "/v1/admin/packages/{id}" Admin packages::package_versions() returns 200 VersionList;
        /// Installs a package's dist/site.json
        PUT "/v1/admin/packages/{id}" Admin packages::install_package(query<SourceCommit>) [json<PackageUpload>] renders 201 | 200 Version;
        /// Verifies, removes or rolls back to a version
        PATCH "/v1/admin/packages/{id}/{version}" Admin packages::review_package(json<VersionChanges>) returns 200 Version;

        /// The hosts that the tenant has bound to platforms' packages
        GET "/v1/admin/bindings" Admin bindings::list_bindings() returns 200 BindingList;
        /// Has a host read by a platform's package, without requests naming it
        PUT "/v1/admin/bindings/{host}" Admin bindings::bind_host(json<NewBinding>) returns 200 Binding;
        /// Ends a binding
        DELETE "/v1/admin/bindings/{host}" Admin bindings::unbind_host() returns 204 ();
        /// The tenant's secrets, without their values
        GET "/v1/admin/secrets" Admin secrets::list_secrets() returns 200 SecretList;
        /// Sets a secret, and the origins that it may be sent to
        PUT "/v1/admin/secrets/{name}" Admin secrets::set_secret(json<NewSecret>) returns 200 Secret;
        /// Deletes a secret
        DELETE "/v1/admin/secrets/{name}" Admin secrets::delete_secret() returns 204 ();

        /// Every tenant
        GET "/v1/admin/tenants" Operator tenants::list_tenants() returns 200 TenantList;
        /// Makes a tenant, whose secret is shown once
        POST "/v1/admin/tenants" Operator tenants::create_tenant(json<NewTenant>) returns 201 CreatedTenant;
        /// One tenant
        GET "/v1/admin/tenants/{id}" Operator tenants::tenant() returns 200 Tenant;
        /// Changes the settings that are given
        PATCH "/v1/admin/tenants/{id}" Operator tenants::change_tenant(json<TenantChanges>) returns 200 Tenant;
        /// Deletes a tenant and its data
        DELETE "/v1/admin/tenants/{id}" Operator tenants::delete_tenant() returns 204 ();
        /// Replaces a tenant's admin secret
        POST "/v1/admin/tenants/{id}/secret" Operator tenants::rotate_secret() returns 201 TenantSecret;

        /// A page's record, read first if it is missing or old
        GET "/api/v1/sites" Index opensite::record(query<RecordQuery>) renders 200 Record;
        /// A page's record, read now
        POST "/api/v1/sites" Index opensite::read_now(json<RecordToRead>) renders 200 Record;
        /// A site's records, newest first
        GET "/api/v1/sites/{host}" Index opensite::records() [query<Paging>] renders 200 RecordList;
        /// A stored record
        GET "/api/v1/sites/{host}/{*path}" Index opensite::kept_record() renders 200 Record;
        /// Each app's card, with advice
        GET "/api/v1/cards" Index opensite::cards(query<RecordUrl>) returns 200 Cards;
        /// The records of several pages, each of which fails alone
        POST "/v1/records" KeyOrSignature opensite::record_batch(json<RecordBatch>) returns 200 RecordResults;
        /// A raster picture, fetched for the caller
        GET "/v1/picture" KeyOrSignature opensite::picture(query<PictureQuery>) renders 200 ();
    }
    others {
        // A resource may be called `reports`.
        GET  "/v1/sites/{domain}/reports"  KeyOrSignature  extract::resource;
        GET  "/v1/admin/metrics"           Operator        admin::metrics;
        POST "/mcp"                        KeyOrSignature  mcp::mcp;
        POST   "/v2/scrape"                    KeyOrSignature  firecrawl::scrape;
        POST   "/v2/map"                       KeyOrSignature  firecrawl::map;
        POST   "/v2/crawl"                     Key             firecrawl::crawl;
        GET    "/v2/crawl/active"              Key             firecrawl::active_crawls;
        GET    "/v2/crawl/{id}"                Key             firecrawl::status;
        DELETE "/v2/crawl/{id}"                Key             firecrawl::cancel;
        GET    "/v2/crawl/{id}/errors"         Key             firecrawl::errors;
        POST   "/v2/batch/scrape"              Key             firecrawl::batch;
        GET    "/v2/batch/scrape/{id}"         Key             firecrawl::status;
        DELETE "/v2/batch/scrape/{id}"         Key             firecrawl::cancel;
        GET    "/v2/batch/scrape/{id}/errors"  Key             firecrawl::errors;
        GET  "/robots.txt"                 Free            about::robots;
        GET  "/.well-known/opensite.json"  Open            about::descriptor;
        GET  "/openapi.json"               Listing         about::openapi;
        GET  "/c/style.css"                Free            pages::frame::stylesheet;
        GET  "/c/icon.svg"                 Free            pages::frame::icon;
    }
    pages {
        GET  "/"                       Open     pages::home::show;
        GET  "/bot"                    Free     pages::bot::show;
        GET  "/directory"              Listing  pages::directory::list;
        GET  "/directory/{id}"         Listing  pages::directory::package;
        GET  "/c/api"                  Listing  pages::reference::routes;
        GET  "/c/api/{name}"           Listing  pages::reference::entry;
        GET  "/c/sites"                Index    pages::links::recent;
        GET  "/c/sites/add"            Index    pages::links::add;
        POST "/c/sites/add"            Index    pages::links::read_now;
        GET  "/c/sites/{*address}"     Index    pages::links::by_address;
        GET  "/c/signin"               Free     pages::account::session::show;
        POST "/c/signin"               Free     pages::account::session::sign_in;
        POST "/c/signout"              Free     pages::account::session::sign_out;
        POST "/c/signup"               Signup   pages::account::session::sign_up;
        GET  "/c/try"                  Key      pages::account::trial::show;
        POST "/c/try"                  Key      pages::account::trial::read;
        GET  "/c/jobs"                 Key      pages::account::jobs::list;
        POST "/c/jobs"                 Key      pages::account::jobs::start;
        GET  "/c/jobs/{id}"            Key      pages::account::jobs::show;
        POST "/c/jobs/{id}/cancel"     Key      pages::account::jobs::cancel;
        POST "/c/jobs/{id}/delete"     Key      pages::account::jobs::delete;
        GET  "/c/jobs/{id}/results"    Key      jobs::download;
        GET  "/c/watches"              Key      pages::account::watches::list;
        POST "/c/watches"              Key      pages::account::watches::start;
        GET  "/c/watches/{id}"         Key      pages::account::watches::show;
        POST "/c/watches/{id}/check"   Key      pages::account::watches::check;
        POST "/c/watches/{id}/delete"  Key      pages::account::watches::delete;
        GET  "/c/keys"                 Key      pages::account::keys::list;
        POST "/c/keys"                 Key      pages::account::keys::create;
        POST "/c/keys/{id}/remove"     Key      pages::account::keys::remove;
        GET  "/c/usage"                Key      pages::account::usage::show;
    }
}
