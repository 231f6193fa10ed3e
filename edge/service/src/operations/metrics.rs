//! The deployment's metrics, in Prometheus's text format.

use std::fmt::Display;

use futures_util::future::try_join3;
use sitely_kv_adapters::cache;

use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::metrics::{
    CACHE_HITS, FETCH_BUCKETS, FETCH_MS, LIVE_FETCHES, REQUESTS, fetch_bucket,
};

pub(crate) async fn exposition(cx: &Context<'_>) -> Result<String, ApiError> {
    let stored =
        sql!("SELECT (SELECT coalesce(sum(bytes), 0) FROM index_sizes), ran_at FROM schedule");
    let (totals, cache_bytes, stored) = try_join3(
        cx.deployment.metrics.totals(&cx.platform),
        cache::stored_bytes(&cx.platform),
        cx.query(stored),
    )
    .await?;
    let stored = |column| stored.first().map_or(Ok(0), |row| row.integer(column));
    let count = |series: &str| totals.values.get(series).copied().unwrap_or_default();
    let mut text = Text::default();

    text.family("requests_total", "counter", "Requests answered, by outcome.");
    for (series, count) in &totals.values {
        series
            .strip_prefix(REQUESTS)
            .inspect(|outcome| text.labelled("requests_total", "outcome", outcome, count));
    }
    text.single(
        "cache_hits_total",
        "counter",
        "Pages and records served from a cache.",
        count(CACHE_HITS),
    );
    text.single(
        "live_fetches_total",
        "counter",
        "Pages and records asked of their sites.",
        count(LIVE_FETCHES),
    );

    text.family(
        "fetch_seconds",
        "histogram",
        "Time from sending a request to a site until its body has been read.",
    );
    let mut fetches = 0;
    for bound in FETCH_BUCKETS {
        fetches += count(&fetch_bucket(bound));
        let label = if bound == u64::MAX { "+Inf".to_owned() } else { seconds(bound).to_string() };
        text.labelled("fetch_seconds_bucket", "le", label, fetches);
    }
    text.sample("fetch_seconds_sum", seconds(count(FETCH_MS)));
    text.sample("fetch_seconds_count", fetches);

    text.single(
        "open_breakers",
        "gauge",
        "Hosts whose breaker is open, for one tenant or for all.",
        totals.open_hosts,
    );
    text.family("stored_bytes", "gauge", "Bytes in the database that count against a budget.");
    text.labelled("stored_bytes", "store", "cache", cache_bytes);
    text.labelled("stored_bytes", "store", "index", stored(0)?);
    let help = "When the scheduled work last ran, or 0.";
    text.single("schedule_last_run_timestamp_seconds", "gauge", help, stored(1)? / 1000);
    Ok(text.0)
}

fn seconds(millis: u64) -> f64 {
    millis as f64 / 1000.0
}

/// Every name and label is the service's own, so none needs escaping.
#[derive(Default)]
struct Text(String);

impl Text {
    fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP sitely_{name} {help}\n# TYPE sitely_{name} {kind}\n");
    }

    fn sample(&mut self, name: &str, value: impl Display) {
        self.0 += &format!("sitely_{name} {value}\n");
    }

    fn labelled(&mut self, name: &str, label: &str, text: impl Display, value: impl Display) {
        self.sample(&format!("{name}{{{label}=\"{text}\"}}"), value);
    }

    fn single(&mut self, name: &str, kind: &str, help: &str, value: impl Display) {
        self.family(name, kind, help);
        self.sample(name, value);
    }
}
