//! A compiled site definition.

use regex::Regex;
use schemars::JsonSchema;
use serde_json::Value;
use url::Url;

use crate::check::ResponseChecks;
use crate::document::Questions;
use crate::field::{Field, Fields, Needs, RequestTemplate};
use crate::next::{Counter, Next};
use crate::origin::Origin;
use crate::pattern::Pattern;
use crate::{Locales, Params, ReadError, Rejection, Response, Ttl};

/// Everything known about how to read one site.
#[derive(Debug)]
#[non_exhaustive]
pub struct Site {
    /// The package's id.
    pub id: String,
    /// The site's name, for people.
    pub name: String,
    /// The package's version.
    pub version: semver::Version,
    /// What the package covers.
    pub description: Option<String>,
    /// Whether the origins are separate sites with the same markup.
    pub family: bool,
    /// Whether it is for software that many sites run, and so reads any host for a caller who names it.
    pub platform: bool,
    /// The locales, if the site has any.
    pub locales: Option<Locales>,
    /// How fast the site may be fetched, if the package says.
    pub rate_limit: Option<RateLimit>,
    /// The operator's gateway that its requests go through.
    pub gateway: Option<String>,
    /// What its author says of the site: `reputable`, `gray` or `hostile`.
    pub identity_bucket: Option<&'static str>,
    /// The pages, in the order they were declared.
    pub pages: Vec<Page>,
    /// A digest of the definition, which tells apart two that claim the same version.
    pub digest: [u8; 32],
    /// The releases of sitely that can run it.
    pub framework: semver::VersionReq,
    pub(crate) origins: Vec<Origin>,
    /// Other hostnames for the first origin.
    pub(crate) aliases: Vec<Origin>,
    pub(crate) checks: ResponseChecks,
}

/// How fast a site may be fetched.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    /// Requests under way at once.
    pub max_concurrent: u32,
    /// The sustained rate.
    pub requests_per_second: f64,
}

/// URL patterns, and the resources that their responses hold.
#[derive(Debug)]
#[non_exhaustive]
pub struct Page {
    /// The page's key in the definition.
    pub key: String,
    /// What the page yields.
    pub resources: Vec<Resource>,
    /// The saved responses that the package is tested on.
    pub fixtures: Vec<Fixture>,
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) param_checks: Vec<ParamCheck>,
    /// The index of the one origin that has this page, if not all do.
    pub(crate) origin: Option<usize>,
    pub(crate) ends_with: Option<String>,
    pub(crate) validate: Vec<Field>,
    pub(crate) request: RequestTemplate,
    pub(crate) max_follow_ups: usize,
    pub(crate) next: Option<Next>,
    pub(crate) total_pages: Option<Field>,
    pub(crate) total_items: Option<Field>,
    pub(crate) fields: Fields,
    pub(crate) questions: Questions,
}

#[derive(Debug)]
pub(crate) struct ParamCheck {
    pub(crate) name: String,
    /// Anchored at both ends.
    pub(crate) regex: Regex,
}

/// A typed thing that a page yields.
#[derive(Debug)]
#[non_exhaustive]
pub struct Resource {
    /// The resource's name within its site.
    pub name: String,
    /// The name of its schema, which resources of several sites can share.
    pub schema_name: String,
    /// The resource whose fetch it shares, if it has no URL of its own.
    pub derived_from: Option<String>,
    /// How long it stays fresh.
    pub ttl: Ttl,
    pub(crate) field: Field,
}

/// A saved response that a page declares.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fixture {
    /// The params of its URL, with `locale` among them where that is not the default.
    pub params: Params,
    /// Its hostname, where that is not the page's usual one.
    pub origin: Option<String>,
    /// Whether reading it must fail.
    pub error_case: bool,
}

impl Site {
    /// The hostname that stands for the site, or the id of a platform that has none.
    pub fn domain(&self) -> String {
        let locale = self.locales.as_ref().map(|locales| locales.default.as_str());
        self.origins
            .first()
            .map(|origin| origin.hostname_for(locale))
            .unwrap_or_else(|| self.id.clone())
    }

    /// Every origin as `scheme://host`, with `{locale}` expanded and `*.` kept.
    pub fn origins(&self) -> Vec<String> {
        let expand = |origin: &Origin| -> Vec<String> {
            origin
                .hostnames(self.locales.as_ref())
                .iter()
                .map(|hostname| origin.with_hostname(hostname))
                .collect()
        };
        self.origins.iter().flat_map(expand).collect()
    }

    /// Every hostname that the package claims, aliases included, with `*.` kept.
    pub fn hostnames(&self) -> Vec<String> {
        self.origins
            .iter()
            .chain(&self.aliases)
            .flat_map(|origin| origin.hostnames(self.locales.as_ref()))
            .collect()
    }

    /// The one of [`origins`](Self::origins) that `url` belongs to.
    pub fn origin_for(&self, url: &Url) -> Option<String> {
        let (index, locale) = self.origin_of(url)?;
        let (origin, default) =
            (&self.origins[index], self.locales.as_ref().map(|locales| locales.default.as_str()));
        Some(origin.with_hostname(&origin.hostname_for(locale.or(default))))
    }

    /// Whether `url` is on one of the site's hosts.
    pub fn covers(&self, url: &Url) -> bool {
        self.origin_of(url).is_some()
    }

    /// Whether its requests and their redirects may go to `url`. A platform's customers have hosts of their own.
    #[doc(hidden)]
    pub fn may_fetch(&self, url: &Url) -> bool {
        self.platform || self.covers(url)
    }

    /// Runs the site's checks on a response and the first [`CHECKED_BYTES`](crate::CHECKED_BYTES) of its body.
    ///
    /// # Errors
    /// The first check whose conditions all hold.
    pub fn check_response(&self, response: &Response, body: &[u8]) -> Result<(), Rejection> {
        self.checks.run(response, body)
    }

    /// Every resource, with the page that yields it.
    pub fn resources(&self) -> impl Iterator<Item = (&Page, &Resource)> {
        self.pages
            .iter()
            .flat_map(|page| page.resources.iter().map(move |resource| (page, resource)))
    }
}

impl Page {
    /// The URL patterns, as written.
    pub fn patterns(&self) -> Vec<String> {
        self.patterns.iter().map(Pattern::to_string).collect()
    }

    /// The params of each pattern.
    pub fn param_sets(&self) -> Vec<Vec<&str>> {
        self.patterns
            .iter()
            .map(|pattern| pattern.params().filter(|&name| name != "locale").collect())
            .collect()
    }

    /// A JSON Schema of the params. One is required if every pattern has it.
    pub fn params_schema(&self) -> Value {
        let mut properties = serde_json::Map::new();
        for name in self.patterns.iter().flat_map(Pattern::params).filter(|&name| name != "locale")
        {
            let mut schema = serde_json::json!({"type": "string"});
            if let Some(check) = self.param_checks.iter().find(|check| check.name == name) {
                schema["pattern"] = check.regex.as_str().into();
            }
            properties.insert(name.to_owned(), schema);
        }
        let in_every_pattern = |name: &&String| {
            self.patterns.iter().all(|pattern| pattern.params().any(|own| own == *name))
        };
        let required: Vec<_> = properties.keys().filter(in_every_pattern).cloned().collect();
        serde_json::json!({"type": "object", "properties": properties, "required": required})
    }

    /// The `Accept` header to fetch the page with.
    pub fn accept(&self) -> &'static str {
        self.questions.accept()
    }

    /// What is asked of the page's HTML.
    pub fn plan(&self) -> &sitely_extract::Plan {
        &self.questions.plan
    }

    /// Whether the page can have a next one.
    pub fn is_paginated(&self) -> bool {
        self.next.is_some()
    }

    /// Whether the next page's URL is counted, and so may well not exist.
    pub fn is_counted(&self) -> bool {
        self.counter().is_some()
    }

    pub(crate) fn counter(&self) -> Option<&Counter> {
        if let Some(Next::Count(counter)) = &self.next { Some(counter) } else { None }
    }

    /// What its requests need from the deployment.
    #[doc(hidden)]
    pub fn needs(&self) -> &Needs {
        &self.fields.needs
    }

    /// Whether the page's data can depend on other responses than its own.
    pub fn has_follow_ups(&self) -> bool {
        !self.fields.follow_ups.is_empty()
    }
}

impl Resource {
    /// Checks data against the resource's fields.
    ///
    /// # Errors
    /// It breaks the schema.
    pub fn validate(&self, data: &Value) -> Result<(), ReadError> {
        self.field
            .validate(data)
            .map_err(|path| ReadError::Validation { field: format!("{}{path}", self.name) })
    }

    /// The path and the declared presence of each optional field.
    pub fn optional_fields(&self) -> Vec<(String, f64)> {
        let mut found = Vec::new();
        self.field.collect_optional(&self.name, &mut found);
        found
    }

    /// The JSON Schema (2020-12) of the resource's data.
    pub fn schema(&self) -> Value {
        let mut schema = serde_json::Map::new();
        schema.insert("$schema".into(), "https://json-schema.org/draft/2020-12/schema".into());
        schema.insert("title".into(), self.schema_name.clone().into());
        schema.extend(self.field.schema());
        schema.into()
    }
}
