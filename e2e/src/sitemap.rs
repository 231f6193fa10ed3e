//! Sitemaps for the origin to serve, and a walk of them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::deployment::Deployment;

/// A `urlset` of `url`s, or a `sitemapindex` of `sitemap`s.
pub fn xml(root: &str, entry: &str, locations: impl IntoIterator<Item = String>) -> String {
    let entries = locations
        .into_iter()
        .map(|url| format!("<{entry}><loc>{}</loc></{entry}>\n", url.replace('&', "&amp;")));
    format!(
        "<?xml version='1.0'?><{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{}</{root}>",
        entries.collect::<String>()
    )
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

/// Asks for slices until there is no more to do or `limit` are done, and returns what each did.
pub fn walk(service: &Deployment, limit: usize) -> Vec<Value> {
    let mut slices: Vec<Value> = Vec::new();
    while slices.len() < limit && slices.last().is_none_or(|slice| slice["more"] == true) {
        slices.push(service.admin("POST", "/v1/admin/maintenance", "").ok()["walk"].clone());
    }
    slices
}
