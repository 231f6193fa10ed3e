//! From what a request names to a package's page and its resources.

use sitely_fetch::{Failure, FailureKind};
use sitely_site::{Resource, Site, Target, TargetError, quoted};

use super::request::{Address, ExtractRequest};
use crate::base::{ApiError, input};
use crate::context::Context;

/// The outer error is the request's. The inner one goes in an envelope.
pub(super) async fn resolve<'c>(
    cx: &'c Context<'_>,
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
        Address::Url { url, package } => {
            let url = input::url(url)?;
            let Some(site) =
                cx.site_for(url.host_str().unwrap_or_default(), package.as_deref()).await?
            else {
                return no_site(url.authority());
            };
            site.target(url, locale)
        }
        Address::Resource { site: domain, resource, params, version } => {
            let Some((site, hostname)) = cx.find_site(domain).await? else {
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
            Err(ApiError::conflict("version_mismatch", message))
        }
        None => Err(ApiError::bad_request(
            "invalid_version",
            format_args!("{} is not a version such as 1.2.0", quoted(expected)),
        )),
    }
}

/// The resource that the route names and those that `resources` does, or else all of the page's.
pub(super) fn wanted_resources<'c>(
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
