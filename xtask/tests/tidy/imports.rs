//! Within each crate and the client, imports run one way.

use std::fs;

use xtask::shell::root;

use crate::graph::{Graph, read_sources};
use crate::{rust, typescript};

/// Every entry of a source folder, top first. Each imports only those after it.
const LAYERS: [(&str, &[&str]); 4] = [
    (
        "edge/service/src",
        &[
            "lib.rs",
            "capture.rs",
            "http",
            "tasks",
            "operations",
            "watches",
            "jobs",
            "readings",
            "webhooks",
            "owners",
            "context",
            "state",
            "base",
        ],
    ),
    (
        "edge/extract/src",
        &[
            "lib.rs",
            "json_ld.rs",
            "script",
            "xml",
            "source",
            "flat",
            "extraction.rs",
            "browse.rs",
            "charset.rs",
            "stream",
            "tree",
            "query",
            "selector",
            "dom",
            "markup",
            "limits.rs",
        ],
    ),
    ("edge/cli/src", &["lib.rs", "commands", "author", "job", "host", "base"]),
    (
        "client/src",
        &[
            "index.ts",
            "client.ts",
            "jobs.ts",
            "watches.ts",
            "opensite.ts",
            "site.ts",
            "transport.ts",
            "errors.ts",
            "types.ts",
            "lenient.ts",
            "schemas.ts",
        ],
    ),
];

/// Folders whose files are one recursive thing, and so may import each other. None has subfolders.
const RECURSIVE_FOLDERS: [(&str, &str); 3] = [
    ("edge/extract/src/stream/structure", "HTML's insertion modes hand tokens to one another"),
    ("edge/site/src/compile/field", "a field's sources and templates name other fields"),
    ("edge/site/src/field/evaluate", "a field's value is made from the values of other fields"),
];

/// Each source folder, with the graph of its library, or else of its program or its TypeScript.
/// A program beside a library comes after it.
fn graphs() -> Vec<(String, Graph)> {
    let mut graphs = Vec::new();
    for folder in members().into_iter().map(|member| format!("{member}/src")) {
        let sources = read_sources(&root().join(&folder));
        for file in ["lib.rs", "main.rs"].into_iter().filter(|file| sources.contains_key(*file)) {
            graphs.push((folder.clone(), rust::graph(&sources, file)));
        }
    }
    let client = typescript::graph(&read_sources(&root().join("client/src")));
    graphs.push(("client/src".to_owned(), client));
    graphs
}

fn members() -> Vec<String> {
    let manifest: toml::Table =
        fs::read_to_string(root().join("Cargo.toml")).unwrap().parse().unwrap();
    let mut members = Vec::new();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        let member = member.as_str().unwrap();
        match member.strip_suffix('*') {
            None => members.push(member.to_owned()),
            Some(parent) => {
                let entries = fs::read_dir(root().join(parent)).unwrap().map(Result::unwrap);
                let crates = entries.filter(|entry| entry.path().join("Cargo.toml").is_file());
                members
                    .extend(crates.map(|entry| format!("{parent}{}", entry.file_name().display())));
            }
        }
    }
    members.sort();
    members
}

#[test]
fn no_folder_has_an_import_circle() {
    let (mut faults, mut needed) = (Vec::new(), Vec::new());
    for (source_folder, graph) in graphs() {
        for circle in graph.circles() {
            let folder = format!("{source_folder}/{}", circle.folder);
            let is_listed = RECURSIVE_FOLDERS.iter().any(|(listed, _)| *listed == folder);
            if is_listed && !graph.has_subfolders(&circle.folder) {
                needed.push(folder);
            } else {
                faults.push(format!("{folder}: {}", circle.description));
            }
        }
    }
    for (folder, reason) in RECURSIVE_FOLDERS {
        if !needed.iter().any(|needed| needed == folder) {
            faults
                .push(format!("{folder} is listed because {reason}, but is no leaf with a circle"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn layers_import_downwards() {
    let (graphs, mut faults) = (graphs(), Vec::new());
    for (folder, layers) in LAYERS {
        let (_, graph) = graphs.iter().find(|(own, _)| own == folder).unwrap();
        faults.extend(graph.layer_faults(layers).iter().map(|fault| format!("{folder}: {fault}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Pages, the API and background tasks can then share the same operations.
#[test]
fn http_handlers_hold_no_sql() {
    let sources = read_sources(&root().join("edge/service/src"));
    let handlers: Vec<_> = sources.iter().filter(|(file, _)| file.starts_with("http/")).collect();
    assert!(!handlers.is_empty(), "edge/service/src/http has no files");
    let mut faults = Vec::new();
    // Fault injection wraps the database itself.
    for (file, text) in handlers.into_iter().filter(|(file, _)| !file.ends_with("/faults.rs")) {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| names_the_database(line));
        faults.extend(lines.map(|(number, line)| format!("{file}:{number}: {}", line.trim())));
    }
    assert!(faults.is_empty(), "move these into state/:\n{}", faults.join("\n"));
}

fn names_the_database(line: &str) -> bool {
    line.contains("Statement") || line.contains(".database")
}
