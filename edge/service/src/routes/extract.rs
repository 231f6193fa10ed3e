//! `GET /v1/extract` and `GET /v1/sites/:domain/:resource`.

use http::{HeaderName, Response, StatusCode, header};
use sitely_site::quoted;

use super::Input;
use crate::answer::{Answer, ApiError, empty, json, set_header};
use crate::call::Call;
use crate::extract::{self, Address, Envelope, ExtractRequest, Options};

pub(super) async fn get(call: &Call<'_>, input: Input<'_>) -> Answer {
    answer(call, request_in(call, &input)?).await
}

pub(crate) async fn by_query(call: &Call<'_>, query: &str) -> Answer {
    answer(call, request_by_url(query)?).await
}

pub(super) async fn read_ahead(call: &Call<'_>, input: &Input<'_>) {
    if let Ok(request) = request_in(call, input) {
        extract::read_ahead(call, &request).await;
    }
}

fn request_in(call: &Call<'_>, input: &Input<'_>) -> Result<ExtractRequest, ApiError> {
    match input.params.get("domain") {
        Some(_) => request_by_resource(call, input),
        None => request_by_url(input.query),
    }
}

fn request_by_url(query: &str) -> Result<ExtractRequest, ApiError> {
    let (options, mut params) = Options::from_query(query)?;
    let url = params.remove("url");
    if let Some(unknown) = params.keys().next() {
        let message = format_args!(
            "there is no option {}; if it is part of `url`, percent-encode `url`",
            quoted(unknown)
        );
        return Err(ApiError::bad_request("invalid_option", message));
    }
    let url = url.ok_or(ApiError::bad_request("invalid_url", "the `url` parameter is missing"))?;
    Ok(ExtractRequest { address: Address::Url(url), options, patient: false })
}

fn request_by_resource(call: &Call<'_>, input: &Input<'_>) -> Result<ExtractRequest, ApiError> {
    let (options, params) = Options::from_query(input.query)?;
    let version = call.header("x-sitely-site-version").map(str::to_owned);
    // `reports` has a path of its own, since a POST there is a drift report.
    let address = Address::Resource {
        site: input.param("domain").into(),
        resource: input
            .params
            .get("resource")
            .map_or("reports".into(), |_| input.param("resource"))
            .into(),
        params,
        version,
    };
    Ok(ExtractRequest { address, options, patient: false })
}

async fn answer(call: &Call<'_>, request: ExtractRequest) -> Answer {
    Ok(respond(call, &extract::extract(call, &request).await?))
}

pub(super) fn respond(call: &Call<'_>, envelope: &Envelope<'_>) -> Response<String> {
    envelope.log(call);
    envelope.count(call);
    let etag = envelope.etag();
    let mut response = if etag.as_deref().is_some_and(|etag| caller_has(call, etag)) {
        empty(StatusCode::NOT_MODIFIED)
    } else {
        json(envelope.http_status(), envelope)
    };
    describe(&mut response, envelope, etag);
    response
}

fn caller_has(call: &Call<'_>, etag: &str) -> bool {
    let opaque = |etag: &str| etag.trim().trim_start_matches("W/").to_owned();
    call.header("if-none-match")
        .is_some_and(|list| list.split(',').any(|own| opaque(own) == opaque(etag)))
}

fn describe(response: &mut Response<String>, envelope: &Envelope<'_>, etag: Option<String>) {
    if let Some(etag) = etag {
        set_header(response, header::ETAG, etag);
        set_header(response, header::CACHE_CONTROL, "private, no-cache");
    }
    if let Some(seconds) = envelope.retry_after_seconds() {
        set_header(response, header::RETRY_AFTER, seconds);
    }
    if let Some(site) = envelope.site() {
        set_header(response, HeaderName::from_static("x-sitely-site-version"), &site.version);
    }
}
