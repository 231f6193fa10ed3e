//! A package described for tools, and the built package that carries the description.

mod changes;

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::changes::{Bump, Change};
use crate::framework::supported_range;
use crate::{Definition, Mistakes, Site};

/// `dist/manifest.json`. It holds nothing but what follows from the definition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Manifest {
    /// The package's id.
    pub id: String,
    /// Its version.
    pub version: Version,
    /// The releases of sitely that can run it.
    pub framework: String,
    /// SHA-256 of the definition. A commit's id could not be committed with it.
    pub source: String,
    /// Every hostname that it claims.
    pub hostnames: Vec<String>,
    /// Its name, origins, locales, pages and resources.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Manifest {
    /// Whether this release can run the package.
    ///
    /// # Errors
    /// It is outside the package's range.
    pub(crate) fn check_framework(&self) -> Result<(), PackageError> {
        supported_range(&self.framework).map(drop).map_err(PackageError::Framework)
    }
}

impl Site {
    /// The package's manifest.
    pub fn manifest(&self) -> Manifest {
        let origins = self.origins.iter().map(|origin| {
            json!({"origin": origin.with_hostname(&origin.hostname), "templated": origin.has_locale() || origin.hostname.starts_with('*')})
        });
        let pages = self.pages.iter().map(|page| {
            let examples = page.fixtures.iter().filter(|fixture| !fixture.error_case);
            let examples = examples.filter_map(|fixture| Some(String::from(self.fixture_target(page, fixture).ok()?.url)));
            let page_json = json!({"urls": page.patterns(), "params": page.params_schema(), "paginated": page.is_paginated(), "examples": examples.collect::<Value>()});
            (page.key.clone(), page_json)
        });
        let resources = self.resources().map(|(page, resource)| {
            let resource_json = json!({"page": page.key, "derivedFrom": resource.derived_from, "ttl": resource.ttl, "schema": resource.schema()});
            (resource.name.clone(), resource_json)
        });
        let rest = [
            ("name", json!(self.name)),
            ("description", json!(self.description)),
            ("origins", origins.collect()),
            ("family", json!(self.family)),
            ("locales", json!(self.locales)),
            ("rateLimit", json!(self.rate_limit)),
            ("pages", pages.collect()),
            ("resources", resources.collect()),
        ];
        let secrets: BTreeSet<_> =
            self.pages.iter().flat_map(|page| &page.needs().secrets).collect();
        // Only where a package has them, so that the manifest of one that has none keeps its bytes.
        let declared = [
            ("identityBucket", json!(self.identity_bucket)),
            ("platform", json!(self.platform.then_some(true))),
            ("gateway", json!(self.gateway)),
            ("secrets", json!(Some(secrets).filter(|names| !names.is_empty()))),
        ];
        let rest =
            rest.into_iter().chain(declared.into_iter().filter(|(_, value)| !value.is_null()));
        Manifest {
            id: self.id.clone(),
            version: self.version.clone(),
            framework: self.framework.to_string(),
            source: format!("sha256:{}", hex::encode(self.digest)),
            hostnames: self.hostnames(),
            rest: rest.map(|(key, value)| (key.to_owned(), value)).collect(),
        }
    }
}

/// `dist/site.json`: a compiled definition, its manifest and the results of its checks.
#[derive(Debug)]
#[non_exhaustive]
pub struct BuiltPackage {
    /// The compiled site.
    pub site: Site,
    /// Whether each check passed, on its author's word.
    pub checks: BTreeMap<String, bool>,
}

/// Why a built package cannot be loaded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it means")]
pub enum PackageError {
    #[error("this is not a package's dist/site.json: {0}")]
    NotAPackage(String),
    #[error("{0}")]
    Framework(String),
    #[error("the package has mistakes:\n{0}")]
    Mistakes(#[from] Mistakes),
    #[error("the manifest's `{0}` is not that of the definition; run `sitely build` again")]
    StaleManifest(&'static str),
}

impl BuiltPackage {
    /// The text of `dist/site.json`. The same arguments always give the same bytes.
    pub fn write(
        definition: &Definition,
        manifest: &Manifest,
        checks: &BTreeMap<String, bool>,
    ) -> String {
        let mut package: Value = serde_json::from_str(&definition.to_json()).unwrap_or_default();
        (package["manifest"], package["checks"]) = (json!(manifest), json!(checks));
        format!("{package:#}\n")
    }

    /// Compiles what [`write`](Self::write) wrote, and holds it against its manifest.
    ///
    /// # Errors
    /// It is for another release, has mistakes, or is not what its manifest says.
    pub fn read(json: &str) -> Result<Self, PackageError> {
        Self::read_if(json, |_| Ok(()))
    }

    /// The same, within the [limits](Definition::check_limits) on an uploaded package.
    ///
    /// # Errors
    /// As for [`read`](Self::read), or it goes past one.
    pub fn read_untrusted(json: &str) -> Result<Self, PackageError> {
        Self::read_if(json, Definition::check_limits)
    }

    fn read_if(
        json: &str,
        check: fn(&Definition) -> Result<(), Mistakes>,
    ) -> Result<Self, PackageError> {
        #[derive(Deserialize)]
        struct Wrapping {
            manifest: Manifest,
            #[serde(default)]
            checks: BTreeMap<String, bool>,
        }
        let Wrapping { manifest, checks } = serde_json::from_str(json)
            .map_err(|error| PackageError::NotAPackage(format!("{error:.300}")))?;
        // First, since a later format would only look like mistakes.
        manifest.check_framework()?;
        let definition = Definition::from_json(json)?;
        check(&definition)?;
        let site = definition.compile()?;
        // The rest of a manifest may gain keys from release to release, and is never relied on.
        let own = site.manifest();
        let claims = [
            ("id", own.id == manifest.id),
            ("version", own.version == manifest.version),
            ("hostnames", own.hostnames == manifest.hostnames),
            ("source", own.source == manifest.source),
        ];
        match claims.into_iter().find(|(_, holds)| !holds) {
            Some((key, _)) => Err(PackageError::StaleManifest(key)),
            None => Ok(Self { site, checks }),
        }
    }
}
