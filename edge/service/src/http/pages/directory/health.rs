//! How a package fares on live pages: which field has broken, since when, on which origin, and how to repair it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use maud::{Markup, html};
use sitely_api::Suspicion;
use sitely_site::Site;

use crate::context::Context;
use crate::http::pages::frame::code;
use crate::http::pages::words::{ago, counted, date, prose, sentence};
use crate::readings::typed::drift::Tally;

pub(super) fn alert(
    cx: &Context<'_>,
    site: &Site,
    suspicion: &Suspicion,
    tallies: &[Tally],
) -> Markup {
    let origin = suspicion.origin.as_deref().unwrap_or_default();
    let tally = |field: &str| tallies.iter().find(|own| own.origin == origin && own.field == field);
    let is_optional = declared(site).contains_key(&suspicion.field);
    let good = tally(if is_optional { &suspicion.field } else { "" });
    let when = |time: Option<Timestamp>| {
        time.map_or(html! { "never, in the pages sampled" }, |time| ago(cx, time))
    };
    html! {
        div.alert role="alert" {
            p {
                strong { code { (suspicion.field) } " seems broken on " (suspicion.origin.clone().unwrap_or(site.domain())) }
                " since " time datetime=(suspicion.since) { (date(suspicion.since.0)) } ". " (prose(&sentence(&suspicion.message)))
            }
            @if let Some(now) = tally(&suspicion.field) {
                p.now {
                    "Now it fails on " (now.bad) " of " (counted((now.bad + good.map_or(0, |own| own.good)) as usize, "sampled page"))
                    ". Last failed: " (when(now.last_bad)) ". Last worked: " (when(good.and_then(|own| own.last_good))) "."
                }
            }
            p.step { "In the package's folder, this names the selectors that would mend it. Publishing a new version ends the alert." }
            (code("sitely check . --live --suggest"))
        }
    }
}

pub(super) fn chart(cx: &Context<'_>, site: &Site, tallies: &[Tally]) -> Markup {
    let (declared, standing) = (declared(site), cx.standing(site));
    html! {
        section #presence {
            h2 { "Live pages" small { "A bar is how often the sampled pages had a field, and a mark how often it is declared." } }
            @if tallies.is_empty() { p.empty { "No live page has been read with this version yet." } }
            @for (whole, fields) in tallies.chunk_by(|one, next| one.origin == next.origin).filter_map(<[_]>::split_first) {
                @let origin = Some(whole.origin.as_str()).filter(|origin| !origin.is_empty());
                @let is_suspected = |field: &str| standing.suspicions_of(origin).any(|own| own.field == field);
                div.origin {
                    h3 {
                        (origin.map_or(site.domain(), str::to_owned)) " " span.fine { (counted((whole.good + whole.bad) as usize, "page")) " sampled" }
                        @if whole.bad > 0 { " " span.badge.error { (whole.bad) " gave no data" } }
                    }
                    dl.panel.rows.wide {
                        (bar("pages that gave data", (whole.good, whole.bad), None, false))
                        @for suspected in [true, false] { @for own in fields.iter().filter(|own| is_suspected(&own.field) == suspected) {
                            @let rate = declared.get(&own.field).copied();
                            (bar(&own.field, (if rate.is_some() { own.good } else { whole.good }, own.bad), rate, suspected))
                        } }
                    }
                }
            }
        }
    }
}

fn declared(site: &Site) -> BTreeMap<String, f64> {
    site.resources().flat_map(|(_, resource)| resource.optional_fields()).collect()
}

/// `declared` is an optional field's rate.
fn bar(name: &str, (good, bad): (i64, i64), declared: Option<f64>, is_suspected: bool) -> Markup {
    let (observed, percent) =
        (good as f64 / (good + bad).max(1) as f64, |rate: f64| format!("{:.0}%", rate * 100.0));
    let is_low = declared.map_or(bad > 0, |declared| observed < declared / 2.0);
    html! {
        div.suspected[is_suspected] {
            dt { (name) @if is_suspected { " " span.badge.error { "suspected" } } }
            dd.chart {
                svg height="16" aria-hidden="true" {
                    rect.track y="4" width="100%" height="8" rx="4" {}
                    rect.observed.low[is_low] y="4" width=(percent(observed)) height="8" rx="4" {}
                    rect.declared x=(percent(declared.unwrap_or(1.0))) width="2" height="16" {}
                }
                small { (percent(observed)) " · " (declared.map_or(format!("{bad} failed"), |rate| format!("declared {}", percent(rate)))) }
            }
        }
    }
}
