//! A version's status: what a person has recorded of it, and what its live pages suggest.

use serde::{Deserialize, Serialize};
use sitely_api::{IdentityBucket, PackageStatus as Status, Suspicion};
use sitely_site::Site;

/// As the database holds it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Review {
    pub(crate) verified_origins: Vec<String>,
    pub(crate) identity_bucket: Option<IdentityBucket>,
    pub(crate) removed: bool,
    pub(crate) reason: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Standing<'s> {
    pub(crate) review: &'s Review,
    pub(crate) suspicions: &'s [Suspicion],
}

impl<'s> Standing<'s> {
    /// A family is suspected if one origin is, and verified if all are.
    pub(crate) fn status(self, origins: &[String]) -> Status {
        if self.review.removed {
            Status::Removed
        } else if self
            .suspicions
            .iter()
            .any(|suspicion| suspicion.origin.as_ref().is_none_or(|own| origins.contains(own)))
        {
            Status::DriftSuspected
        } else if !origins.is_empty()
            && origins.iter().all(|origin| self.review.verified_origins.contains(origin))
        {
            Status::Verified
        } else {
            Status::Unverified
        }
    }

    /// A reviewer's word goes before the author's.
    pub(crate) fn identity_bucket(self, site: &Site) -> Option<IdentityBucket> {
        self.review.identity_bucket.or_else(|| declared_bucket(site))
    }

    pub(crate) fn of_each_origin(self, site: &Site) -> Vec<(String, Status)> {
        site.origins().into_iter().map(|origin| (origin.clone(), self.status(&[origin]))).collect()
    }

    /// `origin` is `None` outside a family.
    pub(crate) fn suspicions_of(self, origin: Option<&str>) -> impl Iterator<Item = &'s Suspicion> {
        self.suspicions.iter().filter(move |suspicion| suspicion.origin.as_deref() == origin)
    }
}

pub(super) fn declared_bucket(site: &Site) -> Option<IdentityBucket> {
    serde_json::from_value(site.identity_bucket?.into()).ok()
}
