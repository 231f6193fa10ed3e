//! The uploaded packages that are in use, as a snapshot holds them. A definition is read from the database and
//! compiled when a request first needs it, and then outlives the snapshot.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sitely_kv_adapters::{Database, Platform, Row, Statement, StoreError};
use sitely_site::{Definition, RateLimit, Site, claims_on};

use super::{Review, Standing};
use crate::drift::Suspicion;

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
}

impl Summary {
    pub(crate) fn of(site: &Site, passes_checks: bool) -> Self {
        Self {
            digest: hex::encode(site.digest),
            hostnames: site.hostnames(),
            origins: site.origins(),
            rate_limit: site.rate_limit,
            passes_checks,
        }
    }
}

pub(super) struct Shelved {
    /// The tenant's id, the package's id and its version.
    key: [String; 3],
    pub(super) summary: Summary,
    site: OnceLock<Result<Site, String>>,
}

impl Shelved {
    pub(super) fn site(&self) -> Result<&Site, String> {
        self.site.get().ok_or("it is no longer in the database")?.as_ref().map_err(String::clone)
    }
}

#[derive(Default)]
struct Shelf {
    by_id: BTreeMap<String, Arc<Shelved>>,
    by_hostname: HashMap<String, Arc<Shelved>>,
    /// By id, the version that was reviewed, and how.
    reviews: HashMap<String, Vec<(String, Review)>>,
    /// By the definition's digest.
    suspicions: HashMap<String, Vec<Suspicion>>,
}

/// By tenant.
#[derive(Default)]
pub(crate) struct Shelves(HashMap<String, Shelf>);

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T, StoreError> {
    serde_json::from_str(row.text(column)?).map_err(StoreError::database)
}

impl Shelves {
    pub(crate) async fn load(
        database: &dyn Database,
        earlier: Option<&Self>,
    ) -> Result<Self, StoreError> {
        let mut shelves = Self::default();
        let packages = Statement::new(
            "SELECT tenant_id, id, version, review, summary FROM packages WHERE active OR summary IS NULL",
        );
        for row in database.query(packages).await? {
            let key = [row.text(0)?, row.text(1)?, row.text(2)?].map(str::to_owned);
            let shelf = shelves.0.entry(key[0].clone()).or_default();
            shelf
                .reviews
                .entry(key[1].clone())
                .or_default()
                .push((key[2].clone(), parsed(&row, 3)?));
            if row.text(4).is_ok() {
                let compiled = earlier
                    .and_then(|earlier| earlier.0.get(&key[0])?.by_id.get(&key[1]))
                    .filter(|shelved| shelved.key == key)
                    .cloned();
                let summary = parsed(&row, 4)?;
                let shelved = compiled
                    .unwrap_or_else(|| Arc::new(Shelved { key, summary, site: OnceLock::new() }));
                shelf.by_hostname.extend(
                    shelved
                        .summary
                        .hostnames
                        .iter()
                        .map(|hostname| (hostname.clone(), Arc::clone(&shelved))),
                );
                shelf.by_id.insert(shelved.key[1].clone(), shelved);
            }
        }
        for row in database
            .query(Statement::new(
                "SELECT tenant_id, digest, suspicion FROM drift_suspicions ORDER BY rowid",
            ))
            .await?
        {
            let shelf = shelves.0.entry(row.text(0)?.to_owned()).or_default();
            shelf.suspicions.entry(row.text(1)?.to_owned()).or_default().push(parsed(&row, 2)?);
        }
        Ok(shelves)
    }

    pub(super) fn all(&self, tenant: &str) -> impl Iterator<Item = &Shelved> {
        self.0.get(tenant).into_iter().flat_map(|shelf| shelf.by_id.values().map(Arc::as_ref))
    }

    pub(super) fn by_id(&self, tenant: &str, id: &str) -> Option<&Shelved> {
        self.0.get(tenant)?.by_id.get(id).map(Arc::as_ref)
    }

    pub(super) fn by_hostname(&self, tenant: &str, hostname: &str) -> Option<&Shelved> {
        let by_hostname = &self.0.get(tenant)?.by_hostname;
        claims_on(hostname).find_map(|claim| by_hostname.get(&*claim)).map(Arc::as_ref)
    }

    /// The tenant's package that compiled to this very site.
    pub(super) fn holding(&self, tenant: &str, site: &Site) -> Option<&Shelved> {
        self.by_id(tenant, &site.id).filter(|shelved| {
            shelved
                .site
                .get()
                .is_some_and(|own| own.as_ref().is_ok_and(|own| std::ptr::eq(own, site)))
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

    pub(super) fn standing(&self, tenant: &str, site: &Site) -> Standing<'_> {
        static UNREVIEWED: LazyLock<Review> = LazyLock::new(Review::default);
        let Some(shelf) = self.0.get(tenant) else {
            return Standing { review: &UNREVIEWED, suspicions: &[] };
        };
        let review = shelf.reviews.get(&site.id).and_then(|reviews| {
            reviews.iter().find(|(version, _)| *version == site.version.to_string())
        });
        Standing {
            review: review.map_or(&UNREVIEWED, |(_, review)| review),
            suspicions: self.suspicions(tenant, &hex::encode(site.digest)),
        }
    }

    pub(crate) fn suspicions(&self, tenant: &str, digest: &str) -> &[Suspicion] {
        self.0.get(tenant).and_then(|shelf| shelf.suspicions.get(digest)).map_or(&[], Vec::as_slice)
    }
}

/// Compiles those that are not yet.
pub(super) async fn load(platform: &Platform, wanted: &[&Shelved]) -> Result<(), StoreError> {
    let missing: Vec<_> = wanted.iter().filter(|shelved| shelved.site.get().is_none()).collect();
    for missing in missing.chunks(LOADED_AT_ONCE) {
        let read = Statement::new(
            "SELECT wanted.key, body FROM json_each(?1) AS wanted
             JOIN packages ON tenant_id = value ->> 0 AND packages.id = value ->> 1 AND version = value ->> 2",
        );
        let keys: Vec<_> = missing.iter().map(|shelved| &shelved.key).collect();
        for row in platform.database.query(read.bind(json!(keys).to_string())).await? {
            let compiled =
                Definition::from_json(row.text(1)?).and_then(|definition| definition.compile());
            if let Some(shelved) = missing.get(row.integer(0)? as usize) {
                shelved.site.get_or_init(|| compiled.map_err(|mistakes| mistakes.to_string()));
            }
        }
    }
    Ok(())
}
