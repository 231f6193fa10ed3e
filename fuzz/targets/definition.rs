//! A `site.toml` that compiles does so from its JSON too, and its pages can be read.
#![no_main]

use sitely_site::{Definition, ReadOptions, Response};

const PAGE: &[u8] = b"<main><h1 id=1>Title 2024-01-02</h1><a href=/b>1,5</a></main></html>";

libfuzzer_sys::fuzz_target!(|toml: &str| {
    let Ok(definition) = Definition::from_toml(&[("site.toml", toml)]) else { return };
    let _ = definition.check_limits();
    let Ok(site) = definition.compile() else { return };
    let stored = Definition::from_json(&definition.to_json()).unwrap().compile().unwrap();
    assert!(stored.digest == site.digest && stored.manifest() == site.manifest());
    let mut options = ReadOptions::default();
    (options.lenient, options.max_work) = (true, Some(1_000_000));
    for page in &site.pages {
        for target in
            page.fixtures.iter().filter_map(|fixture| site.fixture_target(page, fixture).ok())
        {
            let _ = target.read(&Response::ok(target.url.clone()), options).run(PAGE);
        }
    }
});
