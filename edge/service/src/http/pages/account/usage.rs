//! A consumer's last thirty days, as a chart and as a table.

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};
use sitely_api::{Days, KeyUsage, Usage};

use crate::http::pages::frame::titled;
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::operations::usage::by_day;

const COLUMNS: [&str; 4] = ["Requests", "From the cache", "Live fetches", "Errors"];

/// In the order of [`COLUMNS`].
type Counts = [i64; 4];

pub(in crate::http) async fn show(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let Usage { from, to, usage, .. } =
        by_day(cx, Some(&request.caller()?.consumer_id(cx).await?), Days { from: None, to: None })
            .await?;
    let days = from
        .parse::<Date>()
        .unwrap_or_default()
        .series(1.day())
        .map(|day| day.to_string())
        .take_while(|day| *day <= to);
    let days: Vec<_> =
        days.map(|day| (sum(usage.iter().filter(|own| own.day == day)), day)).collect();
    let content = html! {
        dl.totals #totals { @for (name, count) in COLUMNS.iter().zip(sum(usage.iter())) { div.panel { dt { (name) } dd { (count) } } } }
        section { h2 { "Requests by day" } (chart(&days)) }
        @if !usage.is_empty() {
            section { h2 { "By day and key" } div.panel.table tabindex="0" role="region" aria-label="Usage by day and key" { table {
                thead { tr { @for name in ["Day"].iter().chain(&COLUMNS).chain(&["Key"]) { th scope="col" { (name) } } } }
                tbody { @for own in usage.iter().rev() { tr { td { (own.day) } @for count in sum([own].into_iter()) { td { (count) } } td { code { (own.key_id) } } } } }
            } } }
        }
    };
    Ok(titled(
        cx,
        "Usage",
        html! { "All your keys, from " (from) " to " (to) " in UTC. Looking at these pages does not count." },
        content,
    ))
}

fn sum<'u>(rows: impl Iterator<Item = &'u KeyUsage>) -> Counts {
    rows.fold([0; 4], |[requests, hits, fetches, errors], KeyUsage { counts, .. }| {
        [
            requests + counts.requests,
            hits + counts.cache_hits,
            fetches + counts.live_fetches,
            errors + counts.errors,
        ]
    })
}

/// A day is 10 wide, and the busiest 100 high.
fn chart(days: &[(Counts, String)]) -> Markup {
    let most = days.iter().map(|([requests, ..], _)| *requests).max().unwrap_or_default();
    let height = |count: i64| count.max(0) as f64 * 100.0 / most.max(1) as f64;
    html! {
        figure.panel.bars {
            figcaption.facts.fine { span.key.hits { "From the cache" } span.key.others { "Others" } span.key.errors { "Errors" } span { "The busiest day had " (most) "." } }
            svg viewBox={ "0 0 " (days.len() * 10) " 100" } preserveAspectRatio="none" role="img" aria-label="Requests by day. The table below has the figures." {
                @for (index, ([requests, hits, _, errors], day)) in days.iter().enumerate().filter(|(_, ([requests, ..], _))| *requests > 0) {
                    g {
                        title { (day) ": " (requests) }
                        // Each is drawn over the one before.
                        @for (class, count) in [("errors", *requests), ("others", requests - errors), ("hits", *hits)] {
                            rect.(class) x=(index * 10 + 1) width="8" y=(100.0 - height(count)) height=(height(count)) {}
                        }
                    }
                }
            }
            p.axis.fine { @for (_, day) in days.first().into_iter().chain(days.last()) { span { (day) } } }
        }
    }
}
