//! `/bot`, which the user agent names: who is reading a site, and how its owner can slow or stop that.

use maud::html;
use sitely_fetch::product_token;

use super::frame::{code, operator, titled};
use crate::http::request::Request;
use crate::http::response::Answer;

pub(in crate::http) async fn show(Request { cx, .. }: &Request<'_>) -> Answer {
    let agent = cx.user_agent();
    let agent = agent.to_str().unwrap_or_default();
    let rule = |line: &str| code(format_args!("User-agent: {}\n{line}", product_token(agent)));
    let content = html! { div.article {
        section #who {
            h2 { "Who is reading" }
            p { "This is a sitely deployment, run by " (operator(cx)) ". Its requests carry this user agent:" }
            (code(agent))
            p { "It fetches a page when one of its users asks for that page, or has set a crawl or a watch on it. It keeps the result, so that it need not ask again soon. It does not try to pass a challenge." }
        }
        section #slow {
            h2 { "To slow it down" }
            p {
                "It spaces its requests evenly, at " (cx.settings.fetch.default_rps) " a second unless a package for your site states another rate. "
                "It pauses when you answer 429, and leaves a failing site alone for a while. For one request in ten seconds, add this to your robots.txt:"
            }
            (rule("Crawl-delay: 10"))
        }
        section #stop {
            h2 { "To stop it" }
            p { "Add this to your robots.txt, which it reads again after a day:" }
            (rule("Disallow: /"))
        }
        section #index {
            h2 { "To stay out of its index" }
            p { "The index holds pages' titles, descriptions and tags, and none of their content. To have no record made of your site, publish this at " code { "/.well-known/opensite.json" } ":" }
            (code(r#"{"index": {"allow": false}}"#))
            p { "To have the records that it already holds deleted, write to " (operator(cx)) "." }
        }
    } };
    Ok(titled(
        cx,
        "For the owners of sites",
        html! { "You may have found this address in your server's log." },
        content,
    ))
}
