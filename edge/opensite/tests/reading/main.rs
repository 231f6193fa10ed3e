//! Records and cards, through the crate's public interface.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod cards;
mod json_ld;
mod media;
mod sitemaps;
mod supplements;
mod tags;
mod wrong_values;

use serde_json::Value;
use sitely_opensite::{RECORD_SCHEMA, Reader, Reading, Record, Visit};

const URL: &str = "https://site.test/dir/page";

fn visit(url: &str) -> Visit {
    Visit::new(url.parse().unwrap(), "2026-01-02T03:04:05Z".parse().unwrap())
}

/// Reads a body whole and in small chunks, which must agree.
fn read_as(visit: Visit, body: impl AsRef<[u8]>) -> Reading {
    let [whole, chunked] = [usize::MAX, 7 + body.as_ref().len() / 100].map(|size| {
        let mut reader = Reader::new(visit.clone());
        let _ = body.as_ref().chunks(size).try_for_each(|chunk| reader.write(chunk));
        reader.finish()
    });
    assert_eq!(whole.record, chunked.record);
    whole
}

fn read(body: impl AsRef<[u8]>) -> Value {
    json_of(&read_as(visit(URL), body).record)
}

/// Every record fits the schema and the size limit, and reads back as it was written.
fn json_of(record: &Record) -> Value {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:record", serde_json::from_str(RECORD_SCHEMA).unwrap()).unwrap();
    let schema = compiler.compile("urn:record", &mut schemas).unwrap();
    let json = serde_json::to_value(record).unwrap();
    schemas.validate(&json, schema).unwrap_or_else(|error| panic!("{error:#}"));
    assert!(json.to_string().len() <= 256_000);
    assert_eq!(serde_json::from_value::<Record>(json.clone()).unwrap(), *record);
    json
}

fn metas(pairs: &[(&str, &str)]) -> String {
    pairs
        .iter()
        .map(|(key, value)| format!(r#"<meta property="{key}" content="{value}">"#))
        .collect()
}

/// The start of a PNG, which is all that is measured.
fn png(width: u32, height: u32) -> Vec<u8> {
    [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice(), &width.to_be_bytes(), &height.to_be_bytes()]
        .concat()
}
