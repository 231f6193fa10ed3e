//! The definition format, through the crate's public interface.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod base_schemas;
mod builder;
mod counting;
mod fields;
mod follow_ups;
mod json;
mod mistakes;
mod own_values;
mod platforms;
mod reading;
mod requests;
mod scripts;
mod semver;
mod structures;
mod types;
mod urls;
mod xml;

use serde_json::Value;
use sitely_site::{
    Definition, Driver, Mistakes, PageData, ReadError, ReadOptions, Response, Site, parse_url,
};

const HEADER: &str =
    r#"site = { id = "test", name = "Test", version = "1.0.0", origins = ["site.test"] }"#;

fn compile(toml: &str) -> Result<Site, Mistakes> {
    Definition::from_json(&Definition::from_toml(&[("site.toml", toml)])?.to_json())?.compile()
}

/// A site whose one resource, `it`, has these fields. `page` adds to its page.
fn site_with(page: &str, fields: &str) -> Site {
    let toml = format!(
        "{HEADER}\n[pages.main]\nurl = '/dir/:id'\n{page}\n[resources.it]\npage = 'main'\nttl = 'short'\n[resources.it.fields]\n{fields}"
    );
    compile(&toml).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// Reads a body with both drivers, which must agree. What they give must fit the emitted schema.
fn read(site: &Site, body: &str) -> Result<PageData, ReadError> {
    let target = site.target(parse_url("site.test/dir/7?q=1").unwrap(), None).unwrap();
    let mut response = Response::ok(target.url.clone());
    response.headers.insert("x-total", "12".parse().unwrap());
    let [stream, tree] = [Driver::Stream, Driver::Tree].map(|driver| {
        let mut options = ReadOptions::default();
        (options.driver, options.fetched_at) = (driver, "2026-01-10T12:00:00Z".parse().ok());
        target.read(&response, options).run(body.as_bytes())
    });
    assert_eq!(
        stream.as_ref().map(|page| (&page.data, &page.fields)),
        tree.as_ref().map(|page| (&page.data, &page.fields))
    );
    if let Ok(page) = &stream {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.enable_format_assertions();
        compiler.add_resource("urn:it", target.page.resources[0].schema()).unwrap();
        let schema = compiler.compile("urn:it", &mut schemas).unwrap();
        schemas.validate(&page.data["it"], schema).unwrap_or_else(|error| panic!("{error:#}"));
    }
    stream
}

/// The resource that these fields give, or the error's message.
fn extract(fields: &str, html: &str) -> Result<Value, String> {
    let page =
        read(&site_with("validate = 'body'", fields), html).map_err(|error| error.to_string())?;
    Ok(page.data["it"].clone())
}

#[track_caller]
fn assert_mentions<T: std::fmt::Debug>(outcome: Result<T, impl ToString>, expected: &str) {
    let message = outcome.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(expected), "{message:?} does not mention {expected:?}");
}
