//! `[[check_response]]`.

use sitely_extract::{Plan, Query, Selector, Take};

use crate::check::{Condition, ResponseChecks};
use crate::entry::Entry;
use crate::{Rejection, ResponseFault, parse_duration, quoted};

const CONDITIONS: [&str; 4] = ["status", "header", "includes", "has"];

const FAULTS: [(&str, ResponseFault); 7] = [
    ("rate_limited", ResponseFault::RateLimited),
    ("blocked", ResponseFault::Blocked),
    ("captcha", ResponseFault::Captcha),
    ("transient", ResponseFault::Transient),
    ("not_found", ResponseFault::NotFound),
    ("permanent", ResponseFault::Permanent),
    ("bad_response", ResponseFault::BadResponse),
];

pub(super) fn response_checks(entry: Option<&Entry<'_>>) -> ResponseChecks {
    let mut queries = Vec::new();
    let checks = entry
        .iter()
        .flat_map(|entry| entry.items())
        .filter_map(|item| check(&item, &mut queries))
        .collect();
    ResponseChecks { checks, plan: Plan::new(queries) }
}

fn check(entry: &Entry<'_>, queries: &mut Vec<Query>) -> Option<(Vec<Condition>, Rejection)> {
    entry.table(&[&CONDITIONS, &["error", "reason", "retry_after"]])?;
    if !CONDITIONS.iter().any(|key| entry.has(key)) {
        entry.note(format_args!("a check needs a condition: {}", CONDITIONS.join(", ")));
    }
    let given = CONDITIONS.iter().filter_map(|&key| condition(key, &entry.get(key)?, queries));
    let (conditions, descriptions): (Vec<_>, Vec<_>) = given.unzip();
    let rejection = Rejection {
        retry_after: entry.get("retry_after").and_then(|wait| wait.parse(parse_duration)),
        reason: entry
            .get("reason")
            .and_then(|reason| reason.string())
            .unwrap_or(format!("the response {}", descriptions.join(" and "))),
        fault: entry.require("error", r#""blocked""#)?.choice(&FAULTS)?,
    };
    Some((conditions, rejection))
}

/// The condition, and how a message describes a response that meets it.
fn condition(
    key: &str,
    entry: &Entry<'_>,
    queries: &mut Vec<Query>,
) -> Option<(Condition, String)> {
    Some(match key {
        "status" => {
            let statuses = entry.each(|status| {
                let valid = status.value.as_u64().filter(|code| (100..=599).contains(code));
                valid
                    .map(|code| code as u16)
                    .or_else(|| status.expected("a status from 100 to 599"))
            })?;
            (Condition::Status(statuses), format!("has status {}", entry.value))
        }
        "header" => {
            let text = entry.str()?;
            let (name, includes) = text.split_once(':').unwrap_or((text, ""));
            let name = name
                .trim()
                .parse()
                .ok()
                .or_else(|| entry.expected(r#""name" or "name: part of the value""#))?;
            (
                Condition::Header { name, includes: includes.trim().to_owned() },
                format!("has the header {}", quoted(text)),
            )
        }
        "includes" => {
            (Condition::Includes(entry.string()?), format!("says {}", quoted(entry.str()?)))
        }
        _ => {
            queries.push(Query::first(entry.parse(Selector::parse)?, Take::Nothing));
            (Condition::Has(queries.len() - 1), format!("has `{}`", entry.str()?))
        }
    })
}
