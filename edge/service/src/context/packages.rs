//! The packages that a request's tenant can use: its own, then those that the operator has installed, then
//! the built-in ones.

use sitely_fetch::{Lane, Pace};
use sitely_site::{Package, RateLimit, ReadOptions, Site, quoted};
use url::Url;

use super::Context;
use crate::base::ApiError;
use crate::state::Standing;
use crate::state::tenant::Tenant;
use crate::state::uploaded::{self, UploadedPackage};

/// About a second of CPU.
const MAX_UPLOADED_WORK: usize = 200_000_000;

/// A package that may not be compiled yet.
#[derive(Clone, Copy)]
enum Found<'f> {
    Uploaded(&'f UploadedPackage),
    BuiltIn(&'f Package),
}

pub(crate) fn pace_of(limit: Option<RateLimit>) -> Option<Pace> {
    limit.map(|limit| Pace {
        requests_per_second: limit.requests_per_second,
        max_concurrent: limit.max_concurrent as usize,
    })
}

impl Context<'_> {
    pub(crate) async fn sites(&self) -> Result<Vec<&Site>, ApiError> {
        let built_in = self.deployment.registry.packages().iter().map(Found::BuiltIn);
        let owners = [&self.snapshot.root]
            .into_iter()
            .chain(Some(&self.tenant).filter(|tenant| !tenant.is_root()));
        let uploaded: Vec<_> =
            owners.flat_map(|owner| self.snapshot.uploaded.all(&owner.id)).collect();
        uploaded::compile(&self.platform, &uploaded).await?;
        let mut sites = Vec::new();
        for found in built_in.chain(uploaded.into_iter().map(Found::Uploaded)) {
            let site = self.compiled(found).await?;
            // Of two with one id, only the nearer is listed.
            if self.by_id(&site.id).is_some_and(|nearest| nearest.is(found)) && self.may_use(site) {
                sites.push(site);
            }
        }
        Ok(sites)
    }

    pub(crate) async fn site_at(&self, hostname: &str) -> Result<Option<&Site>, ApiError> {
        let own =
            self.snapshot.uploaded.by_hostname(&self.tenant.id, hostname).map(Found::Uploaded);
        let bound = self.tenant.bindings.get(hostname).and_then(|id| self.by_id(id));
        self.usable(own.or(bound).or_else(|| self.operators_at(hostname))).await
    }

    /// The platform's package that a request names, or else the package at its host.
    pub(crate) async fn site_for(
        &self,
        hostname: &str,
        package: Option<&str>,
    ) -> Result<Option<&Site>, ApiError> {
        match package {
            Some(id) => self.platform_named(id).await.map(Some),
            None => self.site_at(hostname).await,
        }
    }

    pub(crate) async fn platform_named(&self, id: &str) -> Result<&Site, ApiError> {
        match self.usable(self.by_id(&id.trim().to_ascii_lowercase())).await? {
            Some(site) if site.platform => Ok(site),
            Some(site) => Err(ApiError::invalid_option(format_args!(
                "the package `{}` reads only its own origins; only a platform's can be named",
                site.id
            ))),
            None => Err(ApiError::not_found(
                "no_matching_site",
                format_args!(
                    "there is no package {}; GET /v1/sites lists those that there are",
                    quoted(id)
                ),
            )),
        }
    }

    /// The site that a hostname or a package id names, and the hostname if it was one.
    pub(crate) async fn find_site(
        &self,
        domain: &str,
    ) -> Result<Option<(&Site, Option<String>)>, ApiError> {
        let name = url::Host::parse(domain.trim().trim_end_matches('.'))
            .map(|host| host.to_string())
            .unwrap_or_default();
        Ok(match self.site_at(&name).await? {
            Some(site) => Some((site, Some(name))),
            None => self.usable(self.by_id(&name)).await?.map(|site| (site, None)),
        })
    }

    pub(crate) async fn named_site(&self, domain: &str) -> Result<&Site, ApiError> {
        Ok(self.find_site(domain).await?.ok_or_else(|| no_package(domain))?.0)
    }

    /// The version of the tenant's package that is in use, even if it has been removed.
    pub(crate) async fn in_use(&self, id: &str) -> Result<Option<&Site>, ApiError> {
        let Some(found) = self.by_id(id) else { return Ok(None) };
        Ok(Some(self.compiled(found).await?)
            .filter(|site| !self.owner_of(site).is_root() || self.tenant.enables(site)))
    }

    /// The tenant whose package it is. The operator's are the root's.
    pub(crate) fn owner_of(&self, site: &Site) -> &Tenant {
        if self.snapshot.uploaded.holding(&self.tenant.id, site).is_some() {
            &self.tenant
        } else {
            &self.snapshot.root
        }
    }

    pub(crate) fn is_uploaded(&self, site: &Site) -> bool {
        self.snapshot.uploaded.holding(&self.owner_of(site).id, site).is_some()
    }

    pub(crate) fn standing(&self, site: &Site) -> Standing<'_> {
        self.snapshot.uploaded.standing(&self.owner_of(site).id, site)
    }

    pub(crate) fn read_options(&self, site: &Site) -> ReadOptions {
        let mut options = self.settings.read;
        options.max_work = self.is_uploaded(site).then_some(MAX_UPLOADED_WORK);
        options.fetched_at = Some(self.now());
        options
    }

    /// A lane of callers that the operator does not answer for. It can only be slower than the host. Where the
    /// operator has a package for the host, half of its pace is left to that.
    pub(crate) fn lane(&self, name: &str, url: &Url, wanted: Option<Pace>) -> Lane {
        let limit =
            self.operators_at(url.host_str().unwrap_or_default()).map(|found| match found {
                Found::Uploaded(package) => package.summary.rate_limit,
                Found::BuiltIn(package) => package.site().ok().and_then(|site| site.rate_limit),
            });
        let (host_pace, settings) = (pace_of(limit.flatten()), &self.settings.fetch);
        let whole = host_pace
            .unwrap_or(Pace { requests_per_second: settings.default_rps, max_concurrent: 2 });
        let (share, wanted) = (if limit.is_some() { 2 } else { 1 }, wanted.unwrap_or(whole));
        let pace = Pace {
            requests_per_second: wanted
                .requests_per_second
                .min(whole.requests_per_second.min(settings.max_rps) / share as f64),
            max_concurrent: wanted.max_concurrent.min(whole.max_concurrent / share).max(1),
        };
        Lane { name: name.to_owned(), host_pace, pace: Some(pace) }
    }

    fn operators_at(&self, hostname: &str) -> Option<Found<'_>> {
        let (uploaded, root) = (&self.snapshot.uploaded, &self.snapshot.root.id);
        let built_in = || {
            self.deployment
                .registry
                .by_hostname(hostname)
                .filter(|package| uploaded.by_id(root, package.id()).is_none())
        };
        uploaded
            .by_hostname(root, hostname)
            .map(Found::Uploaded)
            .or_else(|| built_in().map(Found::BuiltIn))
    }

    fn by_id(&self, id: &str) -> Option<Found<'_>> {
        let uploaded = [&self.tenant, &self.snapshot.root]
            .into_iter()
            .find_map(|owner| self.snapshot.uploaded.by_id(&owner.id, id));
        uploaded
            .map(Found::Uploaded)
            .or_else(|| self.deployment.registry.by_id(id).map(Found::BuiltIn))
    }

    async fn usable<'f>(&self, found: Option<Found<'f>>) -> Result<Option<&'f Site>, ApiError> {
        let Some(found) = found else { return Ok(None) };
        Ok(Some(self.compiled(found).await?).filter(|site| self.may_use(site)))
    }

    fn may_use(&self, site: &Site) -> bool {
        !self.standing(site).review.removed
            && (!self.owner_of(site).is_root() || self.tenant.enables(site))
    }

    async fn compiled<'f>(&self, found: Found<'f>) -> Result<&'f Site, ApiError> {
        let site = match found {
            Found::BuiltIn(package) => package.site().map_err(ToString::to_string),
            Found::Uploaded(package) => {
                uploaded::compile(&self.platform, &[package]).await?;
                package.site()
            }
        };
        site.map_err(|why| ApiError::misconfigured(format_args!("a site package is broken: {why}")))
    }
}

impl Found<'_> {
    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Uploaded(one), Self::Uploaded(other)) => std::ptr::eq(one, other),
            (Self::BuiltIn(one), Self::BuiltIn(other)) => std::ptr::eq(one, other),
            _ => false,
        }
    }
}

pub(crate) fn no_package(domain: &str) -> ApiError {
    ApiError::not_found(
        "no_matching_site",
        format_args!("no installed package covers {}", quoted(domain)),
    )
}
