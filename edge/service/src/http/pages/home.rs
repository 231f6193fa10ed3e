//! `/`, which leads to the index and to the API.

use maud::html;

use super::frame::{page, url_form};
use crate::http::request::Request;
use crate::http::response::Answer;

pub(in crate::http) async fn home(Request { cx, .. }: &Request<'_>) -> Answer {
    let base = cx.url("");
    Ok(page(
        cx,
        "Any URL, as data",
        html! {
            section.intro {
                h1 { "What does your link look like?" }
                p.lead { "See the card that X, Slack, iMessage, Discord, LinkedIn, WhatsApp, Facebook and Google draw for a page, why, and how to mend it." }
                (url_form(cx, "", false))
                p.fine { "Or look through " a href=(cx.link("/c/sites")) { "the pages read lately" } "." }
            }
            section #api {
                h2 { "The API" }
                p.fine { "Every route is in " a href=(cx.link("/openapi.json")) { "the OpenAPI document" } "." }
            div.tiles {
                    article.tile {
                        h3 { "A record of any page" }
                        p { "Its title, description, picture, author and dates, with the tag behind each." }
                        pre tabindex="0" { "curl '" (base) "/api/v1/sites?url=example.com'" }
                    }
                    article.tile {
                        h3 { "Its cards, with advice" }
                        p { "What each app will draw, as data. Fit for a check before you publish." }
                        pre tabindex="0" { "curl '" (base) "/api/v1/cards?url=example.com'" }
                    }
                    article.tile {
                        h3 { "Typed resources" }
                        p { "Validated JSON from the sites that have a package. It takes an API key." }
                        pre tabindex="0" { "curl -H \"Authorization: Bearer $KEY\" '" (base) "/v1/extract?url=en.wikipedia.org/wiki/Lighthouse'" }
                    }
                }
            }
        },
    ))
}
