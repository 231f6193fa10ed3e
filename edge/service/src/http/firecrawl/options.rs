//! Firecrawl's options, as sitely's.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use sitely_api::ReadingKind;
use sitely_crawl::{Pattern, Scope};
use sitely_site::quoted;

use crate::base::ApiError;
use crate::base::input::{self, invalid_body};
use crate::context::Context;
use crate::jobs::{Crawl, Sitemaps};
use crate::readings::AnyReading;

const FORMATS: [&str; 3] = ["markdown", "html", "links"];

/// A request's options. Each is taken out as it is used, and whatever is left is refused.
pub(super) struct Options(Map<String, Value>);

/// Whether a value asks for what sitely does anyway. The Python client sends several of these without being told to.
fn is_usual(name: &str, value: &Value) -> bool {
    match name {
        "origin" | "integration" | "fastMode" => true,
        "removeBase64Images" | "blockAds" | "storeInCache" | "deduplicateSimilarURLs" => {
            *value == true
        }
        "proxy" => *value == "basic" || *value == "auto",
        "parsers" => *value == json!(["pdf"]) || *value == json!([{"type": "pdf"}]),
        "waitFor" | "delay" | "minAge" => *value == 0,
        "actions" | "headers" => *value == json!([]) || *value == json!({}),
        _ => {
            const OFF: &str = "mobile skipTlsVerification allowExternalLinks ignoreRobotsTxt zeroDataRetention lockdown redactPII checkPromptInjection";
            *value == false && OFF.split(' ').any(|own| own == name)
        }
    }
}

fn unsupported(what: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("unsupported_option", format_args!("sitely does not support {what}"))
}

impl Options {
    pub(super) fn parse(body: &[u8]) -> Result<Self, ApiError> {
        serde_json::from_slice(body).map(Self).map_err(invalid_body)
    }

    pub(super) fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, ApiError> {
        let value = self.0.shift_remove(name).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| {
            ApiError::invalid_option(format_args!("`{name}`: {:.200}", error.to_string()))
        })
    }

    pub(super) fn finish(self) -> Result<(), ApiError> {
        let others =
            self.0.iter().filter(|(name, value)| !value.is_null() && !is_usual(name, value));
        let names: Vec<_> = others.take(10).map(|(name, _)| quoted(name)).collect();
        if names.is_empty() {
            Ok(())
        } else {
            Err(unsupported(format_args!("this value of {}", names.join(", "))))
        }
    }

    pub(super) fn timeout(&mut self) -> Result<Option<Duration>, ApiError> {
        Ok(self.take("timeout")?.map(Duration::from_millis))
    }

    /// The options of a scrape.
    pub(super) fn reading(&mut self, cx: &Context<'_>) -> Result<AnyReading, ApiError> {
        let mut formats = Vec::new();
        for format in self.take::<Vec<Value>>("formats")?.unwrap_or_default() {
            let name = format.get("type").unwrap_or(&format).as_str().unwrap_or_default();
            let known = FORMATS.into_iter().find(|own| *own == name);
            formats.push(known.ok_or_else(|| {
                unsupported(format_args!(
                    "the format {}; it has markdown, html and links",
                    quoted(name)
                ))
            })?);
        }
        let mut selector = |name| {
            Ok::<_, ApiError>(self.take::<Vec<String>>(name)?.unwrap_or_default().join(", "))
        };
        let (include, exclude) = (selector("includeTags")?, selector("excludeTags")?);
        let scope = if self.take("onlyMainContent")? == Some(false) { "all" } else { "main" };
        let max_age =
            self.take::<u64>("maxAge")?.map(|millis| (millis / 1000).min(u32::MAX.into()));
        let options = json!({
            "formats": formats, "scope": scope, "include": include, "exclude": exclude,
            "fresh": max_age == Some(0), "maxAge": max_age.map(|seconds| format!("{seconds}s")), "acceptStale": false,
        });
        AnyReading::new(cx, ReadingKind::Content, options.as_object().cloned())
    }

    /// The same for a job, which does its own waiting. A page's time on the network is the deployment's setting.
    pub(super) fn reading_of_job(&mut self, cx: &Context<'_>) -> Result<AnyReading, ApiError> {
        let least = cx.settings.fetch.timeout;
        if self.timeout()?.is_some_and(|timeout| timeout < least) {
            return Err(unsupported(format_args!(
                "a `timeout` under {} ms in a job (FETCH_TIMEOUT_MS)",
                least.as_millis()
            )));
        }
        self.reading(cx)
    }

    pub(super) fn nested(&mut self, name: &str) -> Result<Self, ApiError> {
        Ok(Self(self.take(name)?.unwrap_or_default()))
    }

    /// Firecrawl stays below the start's own path. `subdomains` is that option's name on this route.
    pub(super) fn scope(&mut self, subdomains: &str) -> Result<(Scope, Sitemaps), ApiError> {
        let mut scope =
            Scope::around(input::url(&self.take::<String>("url")?.unwrap_or_default())?);
        if !scope.start.path().rsplit('/').next().is_some_and(|name| name.contains('.')) {
            scope.folder = scope.start.path().to_owned();
        }
        scope.has_subdomains = self.take(subdomains)?.unwrap_or_default();
        scope.ignores_queries = self.take("ignoreQueryParameters")?.unwrap_or_default();
        Ok((scope, self.take("sitemap")?.unwrap_or(Sitemaps::Include)))
    }

    pub(super) fn crawl(&mut self) -> Result<Crawl, ApiError> {
        let (mut scope, sitemaps) = self.scope("allowSubdomains")?;
        let is_of_whole_url = self.take("regexOnFullURL")?.unwrap_or_default();
        for (name, patterns) in
            [("includePaths", &mut scope.include), ("excludePaths", &mut scope.exclude)]
        {
            let regexes = self.take::<Vec<String>>(name)?.unwrap_or_default();
            patterns.extend(regexes.into_iter().map(|regex| Pattern { regex, is_of_whole_url }));
        }
        if self.take("crawlEntireDomain")? == Some(true) {
            scope.folder.clear();
        }
        Ok(Crawl { scope, depth: self.take("maxDiscoveryDepth")?, sitemaps })
    }
}
