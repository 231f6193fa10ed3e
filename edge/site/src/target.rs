//! From a URL, or a resource and its params, to the page to fetch.

use std::borrow::Cow;

use serde_json::{Map, Value};
use url::Url;

use crate::address::retain_query;
use crate::field::{Context, Input, TemplatePart};
use crate::next::Counter;
use crate::origin::Origin;
use crate::pattern::Pattern;
use crate::{Fixture, LocaleSource, Page, Params, Request, Site, parse_url, quoted};

const LOCALE: &str = "locale";

/// One page of one site, ready to fetch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Target<'s> {
    /// The site.
    pub site: &'s Site,
    /// The page whose pattern matched.
    pub page: &'s Page,
    /// The URL to fetch, which is also the one to cache under.
    pub url: Url,
    /// What the pattern bound.
    pub params: Params,
    /// The locale, for a site that has them.
    pub locale: Option<&'s str>,
}

/// Why a request names no page.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it means")]
pub enum TargetError {
    #[error("{host} is not one of the site's origins")]
    OtherOrigin { host: String },
    #[error("{path} matches none of the site's pages: {}", patterns.join(", "))]
    NoPage { path: String, patterns: Vec<String> },
    #[error("the site has no resource {name}; it has {}", known.join(", "))]
    UnknownResource { name: String, known: Vec<String> },
    #[error("the site has no locale {locale}; it has {}", if known.is_empty() { "none".to_owned() } else { known.join(", ") })]
    UnknownLocale { locale: String, known: Vec<String> },
    #[error("{0}")]
    InvalidParams(String),
}

impl Site {
    /// Finds the page for a [normalised](parse_url) URL. With a `locale`, it is that page in that locale.
    ///
    /// # Errors
    /// The URL is not the site's or matches no page, or the site has no such locale.
    pub fn target(&self, url: Url, locale: Option<&str>) -> Result<Target<'_>, TargetError> {
        let asked = locale.map(|locale| self.find_locale(locale)).transpose()?;
        let other_origin = || TargetError::OtherOrigin { host: url.authority().to_owned() };
        let (index, host_locale) = self.origin_of(&url).unzip();
        let (origin, host_locale) = (
            &self.origin_at(index, || Origin::of(&url)).ok_or_else(other_origin)?,
            host_locale.flatten(),
        );
        let host = self.host_on(origin, url.host_str().unwrap_or_default(), asked.or(host_locale));
        let mut url = origin.relocate(&url, &host).ok_or_else(other_origin)?;
        let (page, pattern, mut params) = self.best_match(index, &url)?;

        let Some(locales) = &self.locales else {
            return Ok(Target { site: self, page, url, params, locale: None });
        };
        let named = match locales.source {
            LocaleSource::Host => host_locale.map(String::from),
            LocaleSource::Path => params.remove(LOCALE),
            LocaleSource::Query => url
                .query_pairs()
                .find(|(name, _)| *name == locales.query_param)
                .map(|(_, value)| value.into()),
        };
        let locale = match (asked, &named) {
            (Some(asked), _) => asked,
            (None, Some(named)) => self.find_locale(named)?,
            (None, None) => &locales.default,
        };
        match locales.source {
            _ if named.as_deref().unwrap_or(&locales.default) == locale => {}
            LocaleSource::Host => {}
            LocaleSource::Path => {
                let localised = pattern.build(url.clone(), &with_locale(&params, Some(locale)));
                url.set_path(localised.path());
            }
            LocaleSource::Query => {
                retain_query(&mut url, |name| name != locales.query_param);
                url.query_pairs_mut().append_pair(&locales.query_param, locale);
            }
        }
        Ok(Target { site: self, page, url, params, locale: Some(locale) })
    }

    /// Builds the URL of a resource. `domain` picks among the site's hosts.
    ///
    /// # Errors
    /// The site has no such resource or locale, or the params do not fit its page's patterns.
    pub fn target_for(
        &self,
        domain: Option<&str>,
        resource: &str,
        params: &Params,
        locale: Option<&str>,
    ) -> Result<Target<'_>, TargetError> {
        let (page, _) =
            self.resources().find(|(_, own)| own.name == resource).ok_or_else(|| {
                let known = self.resources().map(|(_, resource)| resource.name.clone()).collect();
                TargetError::UnknownResource { name: quoted(resource), known }
            })?;
        self.build_target(page, domain, params, locale)
    }

    /// The target that one of `page`'s fixtures stands for.
    ///
    /// # Errors
    /// As for [`target_for`](Self::target_for). A site only compiles if its own fixtures fit.
    pub fn fixture_target<'s>(
        &'s self,
        page: &'s Page,
        fixture: &Fixture,
    ) -> Result<Target<'s>, TargetError> {
        let mut params = fixture.params.clone();
        let locale = params.remove(LOCALE);
        self.build_target(page, fixture.origin.as_deref(), &params, locale.as_deref())
    }

    /// The index of the origin that `url` belongs to, and the locale that its host names.
    pub(crate) fn origin_of(&self, url: &Url) -> Option<(usize, Option<&str>)> {
        self.origin_named(url.host_str()?)
            .filter(|&(index, _)| self.origins[index].has_port_of(url))
    }

    /// Its own origin with this index, or for a platform the `other` one.
    fn origin_at(
        &self,
        index: Option<usize>,
        other: impl FnOnce() -> Option<Origin>,
    ) -> Option<Cow<'_, Origin>> {
        match index {
            Some(index) => self.origins.get(index).map(Cow::Borrowed),
            None => self.platform.then(other).flatten().map(Cow::Owned),
        }
    }

    fn origin_named(&self, host: &str) -> Option<(usize, Option<&str>)> {
        let mut origins =
            self.aliases.iter().map(|alias| (0, alias)).chain(self.origins.iter().enumerate());
        origins.find_map(|(index, origin)| {
            Some((index, origin.match_host(host, self.locales.as_ref())?))
        })
    }

    fn host_on(&self, origin: &Origin, given: &str, locale: Option<&str>) -> String {
        if origin.hostname.starts_with('*') {
            return given.to_owned();
        }
        origin
            .hostname_for(locale.or(self.locales.as_ref().map(|locales| locales.default.as_str())))
    }

    fn find_locale(&self, locale: &str) -> Result<&str, TargetError> {
        self.locales.as_ref().and_then(|locales| locales.find(locale)).ok_or_else(|| {
            let known = self.locales.iter().flat_map(|locales| locales.values.clone()).collect();
            TargetError::UnknownLocale { locale: quoted(locale), known }
        })
    }

    fn best_match(
        &self,
        origin: Option<usize>,
        url: &Url,
    ) -> Result<(&Page, &Pattern, Params), TargetError> {
        let pages =
            self.pages.iter().filter(|page| page.origin.is_none_or(|only| Some(only) == origin));
        let patterns =
            pages.flat_map(|page| page.patterns.iter().map(move |pattern| (page, pattern)));
        let matches = patterns.clone().filter_map(|(page, pattern)| {
            let params =
                pattern.match_url(url).filter(|params| page.check_params(params).is_ok())?;
            Some((page, pattern, params))
        });
        // Reversed, so that of equals the first declared wins.
        matches.rev().max_by_key(|(_, pattern, _)| pattern.specificity()).ok_or_else(|| {
            TargetError::NoPage {
                path: quoted(&url[url::Position::BeforePath..]),
                patterns: patterns.map(|(_, pattern)| pattern.to_string()).collect(),
            }
        })
    }

    fn build_target<'s>(
        &'s self,
        page: &'s Page,
        domain: Option<&str>,
        params: &Params,
        locale: Option<&str>,
    ) -> Result<Target<'s>, TargetError> {
        let other_origin =
            || TargetError::OtherOrigin { host: quoted(domain.unwrap_or(&self.domain())) };
        let (named, host_locale) =
            domain.map_or(Some((0, None)), |domain| self.origin_named(domain)).unzip();
        let origin = self.origin_at(named.map(|named| page.origin.unwrap_or(named)), || {
            Origin::parse(domain?).ok()
        });
        let (origin, host_locale) = (&origin.ok_or_else(other_origin)?, host_locale.flatten());
        let locale = locale.map(|locale| self.find_locale(locale)).transpose()?.or(host_locale);
        let root = origin
            .root(&self.host_on(origin, domain.unwrap_or_default(), locale))
            .ok_or_else(other_origin)?;

        let pattern = page.pattern_taking(params)?;
        page.check_params(params)?;
        let default_locale = self.locales.as_ref().map(|locales| locales.default.as_str());
        let built = pattern.build(root, &with_locale(params, locale.or(default_locale)));
        let url = parse_url(built.as_str())
            .map_err(|error| TargetError::InvalidParams(error.to_string()))?;
        // A value such as `..` or an empty one builds the URL of something else.
        match self.target(url, locale) {
            Ok(target) if target.page.key == page.key && target.params == *params => Ok(target),
            _ => Err(TargetError::InvalidParams(format!(
                "the params lead away from {pattern}, to {}",
                quoted(built.as_str())
            ))),
        }
    }
}

impl Target<'_> {
    /// The request that fetches it. The error says why there can be none.
    #[doc(hidden)]
    pub fn request(&self) -> Result<Request, String> {
        let text = |part: &TemplatePart| match part {
            TemplatePart::Placeholder { input: Some(Input::Param(name)), .. } => {
                let counted = self
                    .page
                    .counter()
                    .filter(|counter| counter.param == *name)
                    .and_then(|counter| self.count(counter));
                let value =
                    self.params.get(name).cloned().or(counted.map(|count| count.to_string()));
                Some(value.ok_or_else(|| format!("the page's request needs the param `{name}`")))
            }
            TemplatePart::Placeholder { input: Some(Input::Context(Context::Locale)), .. } => {
                Some(Ok(self.locale.unwrap_or_default().to_owned()))
            }
            _ => None,
        };
        let (reference, contents) =
            self.page.request.fill(&mut |template| template.iter().filter_map(text).collect())?;
        let url = match reference {
            None => Some(self.url.clone()),
            Some(reference) => {
                self.url.join(&reference).ok().and_then(|url| parse_url(url.as_str()).ok())
            }
        };
        let url = url
            .filter(|url| self.site.may_fetch(url))
            .ok_or("the page's request is outside the package's origins")?;
        Ok(Request::new(url, self.page.accept(), contents))
    }

    fn count(&self, counter: &Counter) -> Option<u64> {
        let in_query = self
            .url
            .query_pairs()
            .find(|(name, _)| *name == counter.param)
            .map(|(_, value)| value.into_owned());
        self.params
            .get(&counter.param)
            .or(in_query.as_ref())
            .map_or(Some(counter.start), |count| count.parse().ok())
    }

    /// The URL after this one, unless its `data` has no items or it is the last of `total_pages`.
    pub(crate) fn counted(
        &self,
        counter: &Counter,
        data: &Map<String, Value>,
        total_pages: Option<u64>,
    ) -> Option<Url> {
        let items = data
            .values()
            .filter_map(Value::as_array)
            .map(Vec::len)
            .max()
            .filter(|items| *items > 0)?;
        let count = self.count(counter)?.checked_add(counter.step.unwrap_or(items as u64))?;
        let pages_before =
            count.saturating_sub(counter.start).checked_div(counter.step.unwrap_or_default());
        if pages_before.zip(total_pages).is_some_and(|(before, total)| before >= total) {
            return None;
        }
        let mut params = self.params.clone();
        params.insert(counter.param.clone(), count.to_string());
        let mut url =
            match self.site.build_target(self.page, self.url.host_str(), &params, self.locale) {
                Ok(next) => self.url.join(&next.url[url::Position::BeforePath..]).ok()?,
                Err(_) if self.page.param_sets().concat().contains(&counter.param.as_str()) => {
                    return None;
                }
                Err(_) => {
                    let mut url = self.url.clone();
                    retain_query(&mut url, |name| name != counter.param);
                    url.query_pairs_mut().append_pair(&counter.param, &count.to_string());
                    url
                }
            };
        // A filter that no pattern names holds for the next page too.
        let has = |url: &Url, name: &str| {
            name == counter.param || url.query_pairs().any(|(own, _)| own == name)
        };
        let others: Vec<_> = self.url.query_pairs().filter(|(name, _)| !has(&url, name)).collect();
        if !others.is_empty() {
            url.query_pairs_mut().extend_pairs(others);
        }
        parse_url(url.as_str()).ok()
    }
}

impl Page {
    fn pattern_taking(&self, params: &Params) -> Result<&Pattern, TargetError> {
        let own = |pattern| Pattern::params(pattern).filter(|&name| name != LOCALE);
        let fits = |pattern: &&Pattern| {
            let names: Vec<_> = pattern.params().filter(|&name| name != LOCALE).collect();
            names.len() == params.len() && names.iter().all(|&name| params.contains_key(name))
        };
        self.patterns.iter().find(fits).ok_or_else(|| {
            let known = |name: &&String| self.patterns.iter().flat_map(own).any(|own| own == *name);
            let missing =
                self.patterns.iter().flat_map(own).find(|&name| !params.contains_key(name));
            let fault = match (params.keys().find(|name| !known(name)), missing) {
                (Some(unknown), _) => format!("there is no param {}", quoted(unknown)),
                (None, Some(missing)) => format!("the param `{missing}` is missing"),
                (None, None) => "these params cannot be given together".to_owned(),
            };
            TargetError::InvalidParams(format!(
                "{fault}; the page's URL is {}",
                self.patterns().join(" or ")
            ))
        })
    }

    fn check_params(&self, params: &Params) -> Result<(), TargetError> {
        for check in &self.param_checks {
            if let Some(value) =
                params.get(&check.name).filter(|value| !check.regex.is_match(value))
            {
                let (name, value, regex) = (&check.name, quoted(value), &check.regex);
                return Err(TargetError::InvalidParams(format!(
                    "the param `{name}` is {value}, which does not match {regex}"
                )));
            }
        }
        Ok(())
    }
}

fn with_locale(params: &Params, locale: Option<&str>) -> Params {
    params
        .clone()
        .into_iter()
        .chain(locale.map(|locale| (LOCALE.to_owned(), locale.to_owned())))
        .collect()
}
