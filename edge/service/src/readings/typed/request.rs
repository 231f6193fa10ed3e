//! A request for typed data, from a query or from a batch's entry.

use serde_json::Value;
use sitely_api::ExtractOptions;
use sitely_site::{Params, quoted};

use crate::base::{ApiError, input};
use crate::readings::options::{
    as_text, invalid_entry, object, params_in, params_of, take_flag, take_list, take_max_age,
};

pub(crate) struct ExtractRequest {
    pub(super) address: Address,
    pub(crate) options: ExtractOptions,
    pub(super) is_in_batch: bool,
}

pub(super) enum Address {
    /// With the platform's package that it names, if any.
    Url {
        url: String,
        package: Option<String>,
    },
    Resource {
        site: String,
        resource: String,
        params: Params,
        version: Option<String>,
    },
}

impl ExtractRequest {
    pub(crate) fn by_url(query: &str) -> Result<Self, ApiError> {
        let (options, mut params) = options_in(query)?;
        let address = Address::Url {
            url: params.remove("url").unwrap_or_default(),
            package: take_package(&mut params),
        };
        match params.keys().next() {
            Some(unknown) => Err(input::unknown_option(unknown, true)),
            None => Ok(Self { address, options, is_in_batch: false }),
        }
    }

    /// The query holds the options and the params of the resource's URL pattern.
    pub(crate) fn by_resource(
        site: String,
        resource: String,
        version: Option<String>,
        query: &str,
    ) -> Result<Self, ApiError> {
        let (options, params) = options_in(query)?;
        let address = Address::Resource { site, resource, params, version };
        Ok(Self { address, options, is_in_batch: false })
    }

    /// For an entry that is in no batch.
    pub(crate) fn alone(self) -> Self {
        Self { is_in_batch: false, ..self }
    }

    pub(crate) fn from_entry(entry: Value) -> Result<Self, ApiError> {
        let mut entry = object("an entry", Some(entry))?;
        let params = as_text(object("`params`", entry.remove("params"))?)?;
        let mut rest = params_of(entry)?;
        let options = take_options(&mut rest)?;
        let address = match (rest.remove("url"), rest.remove("site"), rest.remove("resource")) {
            (Some(url), None, None) if params.is_empty() => {
                Address::Url { url, package: take_package(&mut rest) }
            }
            (None, Some(site), Some(resource)) => {
                Address::Resource { site, resource, params, version: rest.remove("version") }
            }
            _ => {
                let message = "an entry has either `url`, or `site` and `resource` with `params`";
                return Err(invalid_entry(message));
            }
        };
        match rest.keys().next() {
            Some(unknown) => Err(input::unknown_option(unknown, false)),
            None => Ok(Self { address, options, is_in_batch: true }),
        }
    }
}

fn take_package(params: &mut Params) -> Option<String> {
    params.remove("package").filter(|id| !id.trim().is_empty())
}

/// Also returns the parameters that are not options.
fn options_in(query: &str) -> Result<(ExtractOptions, Params), ApiError> {
    let mut params = params_in(query, "resources")?;
    Ok((take_options(&mut params)?, params))
}

fn take_options(params: &mut Params) -> Result<ExtractOptions, ApiError> {
    let count = |text: String| {
        let count = text.trim().parse().ok().filter(|count| *count > 0);
        count.ok_or_else(|| {
            ApiError::invalid_option(format_args!(
                "`maxPages` is a whole number from 1, not {}",
                quoted(&text)
            ))
        })
    };
    let max_pages = params.remove("maxPages").map(count).transpose()?;
    let mut flag = |name, default| take_flag(params, name, default);
    let (fresh, accept_stale, explain) =
        (flag("fresh", false)?, flag("acceptStale", true)?, flag("explain", false)?);
    let paginate = flag("paginate", max_pages.is_some())?;
    Ok(ExtractOptions {
        fresh,
        max_age: take_max_age(params)?,
        accept_stale,
        locale: params.remove("locale"),
        resources: take_list(params, "resources"),
        explain,
        paginate,
        max_pages,
        cursor: params.remove("cursor").filter(|cursor| !cursor.is_empty()),
    })
}
