//! The installed packages, found by hostname and compiled on first use.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use crate::{Definition, Mistakes, Site};

/// An installed site package.
#[derive(Debug)]
pub struct Package {
    id: Cow<'static, str>,
    hostnames: Vec<Cow<'static, str>>,
    definition: &'static str,
    site: OnceLock<Result<Site, Mistakes>>,
}

impl Package {
    /// A package built into the program, as [compiled JSON](Definition::to_json). It costs nothing
    /// until a request needs it.
    pub fn embedded(
        id: &'static str,
        hostnames: &[&'static str],
        definition: &'static str,
    ) -> Self {
        let hostnames = hostnames.iter().map(|&hostname| hostname.into()).collect();
        Self { id: id.into(), hostnames, definition, site: OnceLock::new() }
    }

    /// The package's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether `site` has this package's id or one of its hostnames.
    pub fn clashes_with(&self, site: &Site) -> bool {
        self.id == site.id
            || site
                .hostnames()
                .iter()
                .any(|hostname| self.hostnames.iter().any(|own| own == hostname))
    }

    /// Whether anything has needed its [`site`](Self::site) yet.
    pub fn is_compiled(&self) -> bool {
        self.site.get().is_some()
    }

    /// The compiled site.
    ///
    /// # Errors
    /// The definition is broken.
    pub fn site(&self) -> Result<&Site, &Mistakes> {
        self.site.get_or_init(|| Definition::from_json(self.definition)?.compile()).as_ref()
    }
}

impl From<Site> for Package {
    fn from(site: Site) -> Self {
        let hostnames = site.hostnames().into_iter().map(Cow::from).collect();
        Self { id: site.id.clone().into(), hostnames, definition: "", site: Ok(site).into() }
    }
}

/// Two packages claim one hostname or id.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the packages `{first}` and `{second}` both claim {claim}")]
pub struct HostnameTaken {
    claim: String,
    first: String,
    second: String,
}

/// The names by which a package can claim a hostname, best first: itself, then each `*.` pattern.
pub fn claims_on(hostname: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let patterns = hostname.match_indices('.').map(|(dot, _)| format!("*{}", &hostname[dot..]));
    [Cow::from(hostname)].into_iter().chain(patterns.map(Cow::from))
}

/// The installed packages.
#[derive(Debug, Default)]
pub struct Registry {
    packages: Vec<Package>,
    by_hostname: HashMap<String, usize>,
    by_id: HashMap<String, usize>,
}

impl Registry {
    /// # Errors
    /// Two of the packages claim one hostname or id.
    pub fn new(packages: Vec<Package>) -> Result<Self, HostnameTaken> {
        let (mut by_hostname, mut by_id) = (HashMap::new(), HashMap::new());
        for (index, package) in packages.iter().enumerate() {
            let claim = |claims: &mut HashMap<String, usize>, name: &str| match claims
                .insert(name.to_owned(), index)
            {
                Some(first) if first != index => Err(HostnameTaken {
                    claim: name.to_owned(),
                    first: packages[first].id.to_string(),
                    second: package.id.to_string(),
                }),
                _ => Ok(()),
            };
            claim(&mut by_id, &package.id)?;
            package.hostnames.iter().try_for_each(|hostname| claim(&mut by_hostname, hostname))?;
        }
        Ok(Self { packages, by_hostname, by_id })
    }

    /// The package with the best [claim](claims_on) on a lower-case hostname.
    pub fn by_hostname(&self, hostname: &str) -> Option<&Package> {
        let index = claims_on(hostname).find_map(|claim| self.by_hostname.get(&*claim));
        index.map(|&index| &self.packages[index])
    }

    /// The package with this id.
    pub fn by_id(&self, id: &str) -> Option<&Package> {
        self.by_id.get(id).map(|&index| &self.packages[index])
    }

    /// Every package, in the order given.
    pub fn packages(&self) -> &[Package] {
        &self.packages
    }
}
