//! A package's badges, and what they mean.

use maud::{Markup, html};
use sitely_site::Site;

use crate::http::pages::frame::badge;
use crate::state::Standing;

const MEANINGS: [(&str, &str); 8] = [
    ("unverified", "It passes its own tests. Nobody here has checked it against the live site."),
    ("verified", "A reviewer has checked it against the live site."),
    (
        "drift_suspected",
        "Live pages suggest that the site has changed, and that a field no longer reads.",
    ),
    ("removed", "It has been withdrawn, and reads nothing."),
    ("platform", "It reads any site that runs this software, when a request names the package."),
    ("reputable", "The site's terms are clear, and do not object to being read by programs."),
    (
        "gray",
        "It is hard to tell whether the site's terms allow it. Read them before you rely on it.",
    ),
    (
        "hostile",
        "The site's terms forbid being read by programs. Nothing here evades its blocks, so expect failures.",
    ),
];

pub(super) fn of(standing: Standing<'_>, site: &Site) -> Markup {
    html! { p.facts { (badge(standing.status(&site.origins()))) (badge(standing.identity_bucket(site))) @if site.platform { (badge("platform")) } } }
}

pub(super) fn legend() -> Markup {
    html! {
        details.panel #badges {
            summary { "What the badges mean" }
            dl.rows { @for (name, meaning) in MEANINGS { div { dt { (badge(name)) } dd { (meaning) } } } }
        }
    }
}
