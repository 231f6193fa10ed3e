//! From a response to its content.
#![cfg(test)]

mod facts;
mod files;
mod selection;

use serde_json::{Value, json};
use sitely_api::{ContentFormat, ContentOptions};
use sitely_content::{ContentError, Reader, Request};
use sitely_opensite::Visit;

const PROSE: [&str; 3] = [
    "The harbour was dredged last winter, and since then the ferries have been able to dock at any state of the tide. Fishermen say that the change has come too late for most of them.",
    "A second breakwater is planned for the spring. The council expects it to cost less than the first, because the stone can now be brought in by sea instead of by road.",
    "Not everyone is pleased. People who live along the quay have asked for a limit on night sailings, and a hearing on their request will be held in the town hall next month.",
];

/// A site's frame around its main part.
fn page(head: &str, main: &str) -> String {
    let links = |names: &str| {
        names.split(',').map(|name| format!("<li><a href='/{name}'>{name}</a>")).collect::<String>()
    };
    format!(
        "<!doctype html><html lang=en><head>{head}</head><body><header><nav><ul>{}</ul></nav></header>
        <div class=cookie-banner>We use cookies to improve your experience. <button>Accept all</button></div>
        <main>{main}</main>
        <aside class=sidebar><h3>Most read</h3><ul>{}</ul></aside>
        <footer><p>© 2026 The Quay. All rights reserved.<ul>{}</ul></footer>",
        links("Home,News,Shop,About"),
        links("Storm closes the pier,New bakery opens,Regatta results"),
        links("Privacy,Terms,Contact"),
    )
}

fn article(head: &str, byline: &str) -> String {
    let main =
        format!("<article><h1>Harbour reopens</h1>{byline}<p>{}</article>", PROSE.join("<p>"));
    page(&format!("<title>Harbour reopens | The Quay</title>{head}"), &main)
}

fn read_as(
    url: &str,
    content_type: &str,
    body: &[u8],
    change: impl FnOnce(&mut ContentOptions),
) -> Result<Value, ContentError> {
    let formats = vec![
        ContentFormat::Markdown,
        ContentFormat::Text,
        ContentFormat::Links,
        ContentFormat::Entities,
    ];
    let mut options = ContentOptions { formats, ..ContentOptions::default() };
    change(&mut options);
    let (request, mut visit) = (
        Request::new(options).unwrap(),
        Visit::new(url.parse().unwrap(), "2026-06-01T00:00:00Z".parse().unwrap()),
    );
    visit.headers.insert("content-type", content_type.parse().unwrap());
    let mut reader = Reader::new(visit, &request)?;
    body.chunks(1000).for_each(|chunk| reader.write(chunk));
    Ok(json!(reader.finish()?.content))
}

fn read_with(html: &str, change: impl FnOnce(&mut ContentOptions)) -> Value {
    read_as("https://quay.test/harbour", "text/html", html.as_bytes(), change).unwrap()
}

fn read(html: &str) -> Value {
    read_with(html, |_| {})
}
