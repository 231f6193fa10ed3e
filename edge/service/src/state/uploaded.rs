//! The uploaded packages that are in use, as a snapshot holds them. A definition is read from the database and
//! compiled when a request first needs it, and then outlives the snapshot.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sitely_api::{IdentityBucket, Suspicion};
use sitely_kv_adapters::{Database, Platform, StoreError};
use sitely_site::{Definition, RateLimit, Site, claims_on};

use super::review::declared_bucket;
use super::{Review, Standing};
use crate::base::sql;

/// A definition has less than 2 MB, and an isolate 128.
const LOADED_AT_ONCE: usize = 12;

/// What is known of an uploaded version without compiling it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    pub(crate) digest: String,
    pub(crate) hostnames: Vec<String>,
    pub(crate) origins: Vec<String>,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) passes_checks: bool,
    /// The one that its author declares.
    #[serde(default)]
    pub(crate) identity_bucket: Option<IdentityBucket>,
}

impl Summary {
    pub(crate) fn of(site: &Site, passes_checks: bool) -> Self {
        Self {
            digest: hex::encode(site.digest),
            hostnames: site.hostnames(),
            origins: site.origins(),
            rate_limit: site.rate_limit,
            passes_checks,
            identity_bucket: declared_bucket(site),
        }
    }
}

pub(crate) struct UploadedPackage {
    /// The tenant's id, the package's id and its version.
    key: [String; 3],
    pub(crate) summary: Summary,
    site: OnceLock<Result<Site, String>>,
}

impl UploadedPackage {
    pub(crate) fn site(&self) -> Result<&Site, String> {
        self.site.get().ok_or("it is no longer in the database")?.as_ref().map_err(String::clone)
    }
}

#[derive(Default)]
struct OfTenant {
    by_id: BTreeMap<String, Arc<UploadedPackage>>,
    by_hostname: HashMap<String, Arc<UploadedPackage>>,
    /// By id, the version that was reviewed, and how.
    reviews: HashMap<String, Vec<(String, Review)>>,
    /// By the definition's digest.
    suspicions: HashMap<String, Vec<Suspicion>>,
}

/// By tenant.
#[derive(Default)]
pub(crate) struct UploadedPackages(HashMap<String, OfTenant>);

impl UploadedPackages {
    pub(crate) async fn load(
        database: &dyn Database,
        earlier: Option<&Self>,
    ) -> Result<Self, StoreError> {
        let mut all = Self::default();
        let packages = sql!(
            "SELECT tenant_id, id, version, review, summary FROM packages WHERE active OR summary IS NULL",
        );
        for row in database.query(packages).await? {
            let key = [row.text(0)?, row.text(1)?, row.text(2)?].map(str::to_owned);
            let own = all.0.entry(key[0].clone()).or_default();
            own.reviews.entry(key[1].clone()).or_default().push((key[2].clone(), row.json(3)?));
            if row.text(4).is_ok() {
                let compiled = earlier
                    .and_then(|earlier| earlier.0.get(&key[0])?.by_id.get(&key[1]))
                    .filter(|package| package.key == key)
                    .cloned();
                let summary = row.json(4)?;
                let package = compiled.unwrap_or_else(|| {
                    Arc::new(UploadedPackage { key, summary, site: OnceLock::new() })
                });
                for hostname in &package.summary.hostnames {
                    own.by_hostname.insert(hostname.clone(), Arc::clone(&package));
                }
                own.by_id.insert(package.key[1].clone(), package);
            }
        }
        let suspicions = "SELECT tenant_id, digest, suspicion FROM drift_suspicions ORDER BY rowid";
        for row in database.query(sql!(suspicions)).await? {
            let own = all.0.entry(row.text(0)?.to_owned()).or_default();
            own.suspicions.entry(row.text(1)?.to_owned()).or_default().push(row.json(2)?);
        }
        Ok(all)
    }

    pub(crate) fn all(&self, tenant: &str) -> impl Iterator<Item = &UploadedPackage> {
        self.0.get(tenant).into_iter().flat_map(|own| own.by_id.values().map(Arc::as_ref))
    }

    pub(crate) fn by_id(&self, tenant: &str, id: &str) -> Option<&UploadedPackage> {
        self.0.get(tenant)?.by_id.get(id).map(Arc::as_ref)
    }

    pub(crate) fn by_hostname(&self, tenant: &str, hostname: &str) -> Option<&UploadedPackage> {
        let by_hostname = &self.0.get(tenant)?.by_hostname;
        claims_on(hostname).find_map(|claim| by_hostname.get(&*claim)).map(Arc::as_ref)
    }

    /// The tenant's package that compiled to this very site.
    pub(crate) fn holding(&self, tenant: &str, site: &Site) -> Option<&UploadedPackage> {
        self.by_id(tenant, &site.id).filter(|package| {
            package
                .site
                .get()
                .is_some_and(|compiled| compiled.as_ref().is_ok_and(|own| std::ptr::eq(own, site)))
        })
    }

    /// The id of another of the tenant's packages that has one of these hostnames.
    pub(crate) fn rival(&self, tenant: &str, id: &str, hostnames: &[String]) -> Option<&str> {
        let by_hostname = &self.0.get(tenant)?.by_hostname;
        hostnames
            .iter()
            .filter_map(|hostname| Some(by_hostname.get(hostname)?.key[1].as_str()))
            .find(|other| *other != id)
    }

    pub(crate) fn standing(&self, tenant: &str, site: &Site) -> Standing<'_> {
        static UNREVIEWED: LazyLock<Review> = LazyLock::new(Review::default);
        let Some(own) = self.0.get(tenant) else {
            return Standing { review: &UNREVIEWED, suspicions: &[] };
        };
        let review = own.reviews.get(&site.id).and_then(|reviews| {
            reviews.iter().find(|(version, _)| *version == site.version.to_string())
        });
        Standing {
            review: review.map_or(&UNREVIEWED, |(_, review)| review),
            suspicions: self.suspicions(tenant, &hex::encode(site.digest)),
        }
    }

    pub(crate) fn suspicions(&self, tenant: &str, digest: &str) -> &[Suspicion] {
        self.0.get(tenant).and_then(|own| own.suspicions.get(digest)).map_or(&[], Vec::as_slice)
    }
}

/// Compiles those that are not yet.
pub(crate) async fn compile(
    platform: &Platform,
    wanted: &[&UploadedPackage],
) -> Result<(), StoreError> {
    let missing: Vec<_> = wanted.iter().filter(|package| package.site.get().is_none()).collect();
    for missing in missing.chunks(LOADED_AT_ONCE) {
        let read = sql!(
            "SELECT wanted.key, body FROM json_each(?1) AS wanted
             JOIN packages ON tenant_id = value ->> 0 AND packages.id = value ->> 1 AND version = value ->> 2",
        );
        let keys: Vec<_> = missing.iter().map(|package| &package.key).collect();
        for row in platform.database.query(read.bind(json!(keys).to_string())).await? {
            let compiled =
                Definition::from_json(row.text(1)?).and_then(|definition| definition.compile());
            if let Some(package) = missing.get(row.integer(0)? as usize) {
                package.site.get_or_init(|| compiled.map_err(|mistakes| mistakes.to_string()));
            }
        }
    }
    Ok(())
}
