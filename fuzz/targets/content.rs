//! Any bytes give content in every format, or an error.
#![no_main]

use sitely_api::ContentFormat::{Chunks, Entities, Html, Links, Markdown, Text};
use sitely_content::{Reader, Request};
use sitely_opensite::Visit;

libfuzzer_sys::fuzz_target!(|page: &[u8]| {
    let mut request = Request::default();
    request.options.formats = vec![Markdown, Text, Html, Links, Chunks, Entities];
    request.options.chunk_size = 100;
    let visit = Visit::new("https://example.com/a".parse().unwrap(), Default::default());
    let mut reader = Reader::new(visit, &request).unwrap();
    reader.write(page);
    _ = reader.finish();
});
