//! The options of an extract request.

use std::time::Duration;

use sitely_site::{Params, parse_duration, quoted};

use crate::answer::ApiError;

#[derive(Debug, Clone)]
pub(crate) struct Options {
    pub(crate) fresh: bool,
    pub(crate) max_age: Option<Duration>,
    pub(crate) accept_stale: bool,
    pub(crate) locale: Option<String>,
    /// Empty for all of them.
    pub(crate) resources: Vec<String>,
    pub(crate) explain: bool,
    pub(crate) paginate: bool,
    pub(crate) max_pages: Option<usize>,
    pub(crate) cursor: Option<String>,
}

impl Options {
    /// Also returns the parameters that are not options.
    pub(crate) fn from_query(query: &str) -> Result<(Self, Params), ApiError> {
        let mut params = Params::new();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match params.get_mut(name.as_ref()) {
                None => drop(params.insert(name.into(), value.into())),
                Some(earlier) if name == "resources" => earlier.extend([",", &value]),
                Some(earlier) if *earlier == value => {}
                Some(_) => return Err(invalid(format_args!("{} is given twice", quoted(&name)))),
            }
        }
        Ok((Self::take_from(&mut params)?, params))
    }

    pub(crate) fn take_from(params: &mut Params) -> Result<Self, ApiError> {
        let count = |text: String| {
            let count = text.trim().parse().ok().filter(|count| *count > 0);
            count.ok_or_else(|| {
                invalid(format_args!("`maxPages` is a whole number from 1, not {}", quoted(&text)))
            })
        };
        let max_pages = params.remove("maxPages").map(count).transpose()?;
        let mut flag = |name: &str, default: bool| match params
            .remove(name)
            .map(|text| text.trim().to_ascii_lowercase())
            .as_deref()
        {
            None => Ok(default),
            Some("true" | "1" | "") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(other) => {
                Err(invalid(format_args!("`{name}` is true or false, not {}", quoted(other))))
            }
        };
        let (fresh, accept_stale, explain) =
            (flag("fresh", false)?, flag("acceptStale", true)?, flag("explain", false)?);
        let paginate = flag("paginate", max_pages.is_some())?;
        let max_age = params.remove("maxAge").map(|text| parse_duration(&text)).transpose();
        let resources = params.remove("resources").unwrap_or_default();
        Ok(Self {
            fresh,
            max_age: max_age.map_err(|error| invalid(format_args!("`maxAge`: {error}")))?,
            accept_stale,
            locale: params.remove("locale"),
            resources: resources
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect(),
            explain,
            paginate,
            max_pages,
            cursor: params.remove("cursor").filter(|cursor| !cursor.is_empty()),
        })
    }
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_option", message)
}
