//! `/`, which leads to the index and to the API.

use maud::html;

use super::frame::{page, url_form};
use crate::answer::Answer;
use crate::call::Call;
use crate::routes::Input;

pub(crate) const TAGLINE: &str = "Turns a URL into structured data.";

pub(crate) async fn home(call: &Call<'_>, _: Input<'_>) -> Answer {
    let base = call.url("");
    Ok(page(
        call,
        "Any URL, as data",
        html! {
            section.intro {
                h1 { "What does your link look like?" }
                p.lead { "See the card that X, Slack, iMessage, Discord, LinkedIn, WhatsApp, Facebook and Google draw for a page, why, and how to mend it." }
                (url_form(call, "", false))
                p.fine { "Or look through " a href=(call.link("/c/sites")) { "the pages read lately" } "." }
            }
            section #api {
                h2 { "The API" }
                p.fine { "Every route is in " a href=(call.link("/openapi.json")) { "the OpenAPI document" } "." }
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
