//! A TypeScript package's import graph. Imports of types count, and so do re-exports, since they
//! load their module.

use crate::graph::{Graph, Import, Sources};

pub(crate) fn graph(sources: &Sources) -> Graph {
    let mut graph = Graph { files: sources.keys().cloned().collect(), ..Graph::default() };
    for (file, text) in sources {
        let is_comment =
            |line: &&str| ["//", "/*", "*"].iter().any(|start| line.starts_with(start));
        for line in text.lines().map(str::trim).filter(|line| !is_comment(line)) {
            for specifier in specifiers(line).filter(|specifier| specifier.starts_with('.')) {
                let to = resolve(file, specifier);
                assert!(sources.contains_key(&to), "{file}: there is no {specifier}");
                graph.imports.insert(Import {
                    from: file.clone(),
                    to,
                    item: format!("{specifier:?}"),
                });
            }
        }
    }
    graph
}

/// The formatter settles the quotes and the spaces.
fn specifiers(line: &str) -> impl Iterator<Item = &str> {
    let starts = ["from \"", "import \"", "import(\""].into_iter();
    starts.flat_map(|start| line.split(start).skip(1)).filter_map(|rest| rest.split('"').next())
}

fn resolve(file: &str, specifier: &str) -> String {
    let mut path: Vec<_> = file.split('/').collect();
    path.pop();
    for part in specifier.split('/') {
        match part {
            "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("/")
}
