//! The architecture's invariants, and the lists that have to be kept in step.
#![cfg(test)]

mod docs;
mod graph;
mod imports;
mod made_up;
mod rust;
mod typescript;

use std::fs;

use xtask::server::setting_names;
use xtask::shell::root;

const PLATFORM_SDKS: [&str; 6] = ["worker", "spin-sdk", "tokio", "rusqlite", "reqwest", "hyper"];

/// Each core crate, and the workspace's crates that it may use.
const LAYERS: [(&str, &[&str]); 11] = [
    ("edge/values", &[]),
    ("edge/extract", &[]),
    ("edge/prose", &["sitely-extract", "sitely-values"]),
    ("edge/site", &["sitely-extract", "sitely-prose", "sitely-values"]),
    ("edge/opensite", &["sitely-extract", "sitely-values"]),
    ("edge/crawl", &["sitely-extract", "sitely-prose", "sitely-site"]),
    ("edge/search", &["sitely-extract", "sitely-site", "sitely-values"]),
    ("edge/fetch", &["sitely-kv-adapters"]),
    ("edge/api", &["sitely-opensite", "sitely-site"]),
    (
        "edge/content",
        &[
            "sitely-api",
            "sitely-extract",
            "sitely-opensite",
            "sitely-prose",
            "sitely-site",
            "sitely-values",
        ],
    ),
    (
        "edge/service",
        &[
            "sitely-api",
            "sitely-content",
            "sitely-crawl",
            "sitely-fetch",
            "sitely-kv-adapters",
            "sitely-opensite",
            "sitely-site",
        ],
    ),
];

#[test]
fn the_core_names_no_platform_and_depends_downwards() {
    for (folder, allowed) in LAYERS {
        let manifest = fs::read_to_string(root().join(folder).join("Cargo.toml"));
        let manifest: toml::Table = manifest.expect(folder).parse().unwrap();
        for name in manifest["dependencies"].as_table().unwrap().keys().map(String::as_str) {
            assert!(
                !PLATFORM_SDKS.contains(&name),
                "{folder} depends on the platform crate {name}"
            );
            assert!(
                !name.starts_with("sitely") || allowed.contains(&name),
                "{folder} depends on {name}"
            );
        }
    }
}

#[test]
fn every_setting_is_in_the_spin_manifest_and_the_docs() {
    let mut names = setting_names().unwrap();
    names.sort();
    assert_eq!(
        names,
        sitely_service::Settings::NAMES,
        "spin.toml's [variables] differ from Settings::NAMES"
    );
    let [manifest, docs] = ["spin.toml", "docs/settings.md"]
        .map(|file| fs::read_to_string(root().join(file)).unwrap());
    for name in names {
        let variable = name.to_ascii_lowercase();
        assert!(
            manifest.contains(&format!("{variable} = \"{{{{ {variable} }}}}\"")),
            "spin.toml does not pass on {variable}"
        );
        assert!(docs.contains(&format!("`{name}`")), "docs/settings.md lacks {name}");
    }
}

/// A stale file is written again, so the next run passes.
#[test]
fn the_clients_types_are_those_of_the_api() {
    let path = root().join("client/src/schemas.ts");
    let expected = format!(
        "// Generated from the API's Rust types by `cargo test --workspace --test tidy`. Do not edit.\n{}",
        sitely_api::typescript::declarations(&sitely_service::openapi("", &[]))
    );
    if !fs::read_to_string(&path).is_ok_and(|found| found.lines().eq(expected.lines())) {
        fs::write(&path, expected).unwrap();
        panic!("client/src/schemas.ts was stale, and has been written again; commit it");
    }
}
