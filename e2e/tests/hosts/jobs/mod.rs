//! Jobs, crawls, watches and their webhooks. What takes hours is in the service's own tests, and scale in the soak run.

mod command;
mod crawls;
mod firecrawl;
mod lists;
mod owners;
mod pace;
mod watches;

use serde_json::Value;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::content::BODY;

/// These share a deployment of their own, since a job would hold up the others' maintenance calls.
pub const SETTINGS: &[(&str, &str)] =
    &[("FETCH_DEFAULT_RPS", "20"), ("WATCH_MIN_INTERVAL_MS", "2000")];

pub const TESTS: crate::Shared = named![
    lists::each_entry_has_one_result,
    lists::a_file_becomes_a_spreadsheet,
    lists::a_job_is_cancelled_and_then_deleted,
    lists::bad_requests_name_their_cause,
    owners::jobs_are_their_consumers_and_within_quotas,
    owners::what_a_key_reads_is_not_listed_without_one,
    crawls::a_crawl_reads_exactly_the_real_pages,
    crawls::limits_and_patterns_bound_a_crawl,
    crawls::a_packages_pages_are_kept,
    crawls::a_map_lists_a_sites_urls,
    watches::a_price_changes_once_under_changing_markup,
    watches::content_has_passages_and_outages_are_no_change,
    watches::the_schedule_checks_and_failed_webhooks_show,
    firecrawl::what_is_not_done_is_refused_by_name,
    command::a_job_runs_on_a_deployment,
];
pub const ALONE: crate::Separate = named![pace::five_hosts_run_at_their_rates];
pub use self::command::WITHOUT_A_SERVER;

/// A page with a text of its own, which links to these.
pub fn article(title: &str, links: &[&str]) -> Reply {
    let links: String =
        links.iter().map(|link| format!("<li><a href='{link}'>More</a></li> ")).collect();
    Reply::html(format!(
        "<!doctype html><title>{title}</title><nav><ul>{links}</ul></nav><main><h1>{title}</h1><p>{BODY}</main>"
    ))
}

/// One text of each value.
fn texts<'v>(values: &'v [Value], pointer: &str) -> Vec<&'v str> {
    values
        .iter()
        .map(|value| value.pointer(pointer).and_then(Value::as_str).unwrap_or("-"))
        .collect()
}
