//! What the operator has let a tenant's requests do. The root tenant is the operator's own.

use sitely_fetch::{Failure, FailureKind, Gateway};
use sitely_site::{Page, Site};

use super::Context;

impl Context<'_> {
    /// The gateway that the site's requests go through.
    pub(crate) fn gateway_of(&self, site: &Site) -> Result<Option<&Gateway>, Failure> {
        site.gateway.as_ref().map(|name| self.gateway(name, "the package")).transpose()
    }

    /// `user` is what needs it, for the message.
    pub(crate) fn gateway(&self, name: &String, user: &str) -> Result<&Gateway, Failure> {
        if !self.tenant.is_root() && !self.tenant.settings.gateways.contains(name) {
            let message = format_args!(
                "{user} needs the gateway `{name:.100}`, which is not among this tenant's `gateways`"
            );
            return Err(Failure::new(FailureKind::NotGranted, message));
        }
        let message = format_args!(
            "{user} needs the gateway `{name:.100}`, which is not configured (GATEWAYS)"
        );
        self.settings.gateways.get(name).ok_or(Failure::new(FailureKind::GatewayFailed, message))
    }

    /// It is asked before the cache is, which other tenants may have filled.
    pub(crate) fn check_grants(&self, site: &Site, page: &Page) -> Result<(), Failure> {
        if page.needs().other_methods
            && !self.owner_of(site).is_root()
            && !self.tenant.settings.any_method
        {
            let message = "the package makes a request that is not a GET, and this tenant does not have `anyMethod`";
            return Err(Failure::new(FailureKind::NotGranted, message));
        }
        self.gateway_of(site).map(drop)
    }
}
