//! Lists, scopes and the way out of endless spaces.
#![cfg(test)]

mod lists;
mod scopes;
mod traps;

fn url(text: &str) -> url::Url {
    sitely_site::parse_url(text).unwrap()
}
