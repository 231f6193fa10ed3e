//! The packages that a request's tenant can use.

use sitely_site::{Package, Site, quoted};

use crate::answer::ApiError;
use crate::call::Call;
use crate::tenant::Tenant;

impl Call<'_> {
    pub(crate) fn sites(&self) -> Result<Vec<&Site>, ApiError> {
        self.service
            .registry
            .packages()
            .iter()
            .filter_map(|package| self.enabled(Some(package)).transpose())
            .collect()
    }

    pub(crate) fn site_at(&self, hostname: &str) -> Result<Option<&Site>, ApiError> {
        self.enabled(self.service.registry.by_hostname(hostname))
    }

    /// The site that a hostname or a package id names, and the hostname if it was one.
    pub(crate) fn find_site(
        &self,
        domain: &str,
    ) -> Result<Option<(&Site, Option<String>)>, ApiError> {
        let hostname = url::Host::parse(domain.trim().trim_end_matches('.'))
            .map(|host| host.to_string())
            .unwrap_or_default();
        Ok(match self.site_at(&hostname)? {
            Some(site) => Some((site, Some(hostname))),
            None => self.enabled(self.service.registry.by_id(&hostname))?.map(|site| (site, None)),
        })
    }

    pub(crate) fn named_site(&self, domain: &str) -> Result<&Site, ApiError> {
        let unknown = || {
            ApiError::not_found(
                "no_matching_site",
                format_args!("no installed package covers {}", quoted(domain)),
            )
        };
        Ok(self.find_site(domain)?.ok_or_else(unknown)?.0)
    }

    /// The tenant whose package it is. The operator's are the root's.
    pub(crate) fn owner_of(&self, _: &Site) -> &Tenant {
        &self.snapshot.root
    }

    fn enabled<'p>(&self, package: Option<&'p Package>) -> Result<Option<&'p Site>, ApiError> {
        let compiled = package.map(Package::site).transpose();
        let site = compiled.map_err(|mistakes| {
            ApiError::misconfigured(format_args!("a site package is broken: {mistakes}"))
        })?;
        Ok(site.filter(|site| self.tenant.enables(site)))
    }
}
