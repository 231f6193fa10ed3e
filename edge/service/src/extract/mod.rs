//! From a request for typed data to its envelope.

mod cache;
mod cursor;
mod envelope;
mod freshness;
mod live;
mod options;
mod walk;

use http::StatusCode;
use sitely_fetch::{Failure, FailureKind};
use sitely_site::{Params, Resource, Site, Target, TargetError, parse_url, quoted};

pub(crate) use self::cache::{ReadAhead, entry as cache_entry};
pub(crate) use self::envelope::Envelope;
pub(crate) use self::live::{Failed, extract as extract_live, request_headers};
pub(crate) use self::options::Options;
use crate::answer::ApiError;
use crate::call::Call;
use crate::drift;

pub(crate) struct ExtractRequest {
    pub(crate) address: Address,
    pub(crate) options: Options,
    /// Whether it waits for a busy host until the deadline, as a batch's entries and a walk do.
    pub(crate) patient: bool,
}

/// A request, resolved: what all the pages of its walk share.
struct Job<'j> {
    call: &'j Call<'j>,
    options: &'j Options,
    wanted: Vec<&'j Resource>,
    max_pages: usize,
    patient: bool,
}

pub(crate) enum Address {
    Url(String),
    Resource { site: String, resource: String, params: Params, version: Option<String> },
}

pub(crate) async fn extract<'c>(
    call: &'c Call<'_>,
    request: &ExtractRequest,
) -> Result<Envelope<'c>, ApiError> {
    let target = match resolve(call, request).await? {
        Ok(target) => target,
        Err(failure) => return Ok(Envelope::unmatched(failure, call.now())),
    };
    let (options, limit) = (&request.options, call.settings.max_walk_pages);
    let max_pages = if options.paginate { options.max_pages.unwrap_or(limit) } else { 1 };
    if max_pages > limit {
        return Err(ApiError::bad_request(
            "invalid_option",
            format_args!("`maxPages` is over the limit of {limit} (WALK_MAX_PAGES)"),
        ));
    }
    let wanted = wanted_resources(&target, request)?;
    let job =
        Job { call, options, wanted, max_pages, patient: request.patient || options.paginate };
    let mut envelope = match job.walk(&target).await {
        Ok(walk) => Envelope::holding(&target, walk, options),
        Err(unserved) => Envelope::failed(&target, unserved, call.now()),
    };
    let standing = call.standing(target.site);
    if !standing.suspicions.is_empty() {
        envelope.warn_of(standing.suspicions_of(drift::origin_of(&target).as_deref()));
    }
    Ok(envelope)
}

/// Reads the request's row in the hot layer. Whatever is wrong with the request, [`extract`] will say.
pub(crate) async fn read_ahead(call: &Call<'_>, request: &ExtractRequest) {
    if request.options.cursor.is_none()
        && let Ok(Ok(target)) = resolve(call, request).await
    {
        call.read_ahead.start(cache::entry(call, &target)).await;
    }
}

async fn resolve<'c>(
    call: &'c Call<'_>,
    request: &ExtractRequest,
) -> Result<Result<Target<'c>, Failure>, ApiError> {
    let no_site = |host: &str| {
        let message = format_args!(
            "no installed package covers {}; GET /v1/sites lists those that are",
            quoted(host)
        );
        Ok(Err(Failure::new(FailureKind::NoMatchingSite, message)))
    };
    let locale = request.options.locale.as_deref();
    let target = match &request.address {
        Address::Url(url) => {
            let url =
                parse_url(url).map_err(|error| ApiError::bad_request("invalid_url", error))?;
            let Some(site) = call.site_at(url.host_str().unwrap_or_default()).await? else {
                return no_site(url.authority());
            };
            site.target(url, locale)
        }
        Address::Resource { site: domain, resource, params, version } => {
            let Some((site, hostname)) = call.find_site(domain).await? else {
                return no_site(domain);
            };
            version.as_deref().map_or(Ok(()), |version| check_version(site, version))?;
            site.target_for(hostname.as_deref(), resource, params, locale)
        }
    };
    match target {
        Ok(target) => Ok(Ok(target)),
        Err(error @ TargetError::OtherOrigin { .. }) => {
            Ok(Err(Failure::new(FailureKind::NoMatchingSite, error)))
        }
        Err(error @ TargetError::NoPage { .. }) => {
            Ok(Err(Failure::new(FailureKind::NoMatchingPage, error)))
        }
        Err(error) => Err(error.into()),
    }
}

fn check_version(site: &Site, expected: &str) -> Result<(), ApiError> {
    let major = expected
        .trim_start_matches(['v', '^', '~'])
        .split('.')
        .next()
        .and_then(|major| major.parse::<u64>().ok());
    match major {
        Some(major) if major == site.version.major => Ok(()),
        Some(major) => {
            let message = format_args!(
                "major version {major} was asked for, and {} {} is installed",
                site.id, site.version
            );
            Err(ApiError::new(StatusCode::CONFLICT, "version_mismatch", message))
        }
        None => Err(ApiError::bad_request(
            "invalid_version",
            format_args!("{} is not a version such as 1.2.0", quoted(expected)),
        )),
    }
}

/// The resource that the route names and those that `resources` does, or else all of the page's.
fn wanted_resources<'c>(
    target: &Target<'c>,
    request: &ExtractRequest,
) -> Result<Vec<&'c Resource>, ApiError> {
    let all = &target.page.resources;
    let mut names = request.options.resources.clone();
    if let Some(unknown) =
        names.iter().find(|name| !all.iter().any(|resource| resource.name == **name))
    {
        let known: Vec<_> = all.iter().map(|resource| resource.name.as_str()).collect();
        let message = format_args!(
            "this page has no resource {}; it has {}",
            quoted(unknown),
            known.join(", ")
        );
        return Err(ApiError::bad_request("unknown_resource", message));
    }
    if let Address::Resource { resource, .. } = &request.address {
        names.push(resource.clone());
    }
    Ok(all.iter().filter(|resource| names.is_empty() || names.contains(&resource.name)).collect())
}
