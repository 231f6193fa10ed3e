//! The import checks, on small made-up trees.

use crate::graph::{Graph, Sources};
use crate::{rust, typescript};

fn sources(files: &[(&str, &str)]) -> Sources {
    files.iter().map(|&(file, text)| (file.to_owned(), text.to_owned())).collect()
}

fn graph(files: &[(&str, &str)]) -> Graph {
    rust::graph(&sources(files), "lib.rs")
}

fn circles(graph: &Graph) -> Vec<String> {
    let circles = graph.circles().into_iter();
    circles
        .map(|circle| format!("{}: {}", circle.folder, circle.description.lines().next().unwrap()))
        .collect()
}

/// `b.rs` imports `a.rs`, so there is a circle if `a` imports it back.
fn with_a(a: &str) -> Graph {
    graph(&[
        ("lib.rs", "mod a; mod b; pub use a::A; pub use b::{B as Renamed, b}; pub use b::*;"),
        ("a.rs", &format!("pub struct A; {a}")),
        ("b.rs", "use crate::A; pub struct B; pub fn b() {}"),
    ])
}

#[test]
fn a_circle_is_named_with_its_imports() {
    assert_eq!(
        with_a("use crate::Renamed;").circles()[0].description,
        "a.rs -> b.rs -> a.rs\n    a.rs uses B from b.rs\n    b.rs uses A from a.rs"
    );
}

#[test]
fn every_way_of_naming_an_item_is_an_import() {
    for a in [
        "use crate::{b::{B as _}};",
        "use super::B;",
        "use crate::b::{self as other}; fn f() { other::b() }",
        "use crate::b::*; fn f(_: Vec<B>) {}",
        "pub use crate::b::B; fn f(_: B) {}",
        "fn f() { use crate::b::B; }",
        "fn f() { crate::b() }",
        "fn f() { super::b::B::new() }",
        "fn f() { println!(\"{:?}\", [1, crate::b::b()]) }",
        "macro_rules! m { () => { $crate::Renamed } }",
        "#[command(value = crate::b::b())] struct S;",
        "impl crate::B {}",
        "mod inner { use super::super::b::B; }",
        "#[cfg(not(test))] use crate::B;",
    ] {
        assert_eq!(circles(&with_a(a)), [": a.rs -> b.rs -> a.rs"], "{a}");
    }
}

#[test]
fn reexports_tests_docs_and_other_crates_are_not_imports() {
    for a in [
        "pub use crate::b::B;",
        "#[cfg(test)] mod tests { use crate::b::B; }",
        "#[cfg(test)] mod in_a_file;",
        "/// See [`crate::b::B`].\nfn f() -> &'static str { \"crate::b::B\" }",
        "use other::b::B; use http; fn f(_: B, _: http::B) {}",
        "use super::*; fn f(x: Unknown) { m!(x.b) }",
    ] {
        assert!(circles(&with_a(a)).is_empty(), "{a}");
    }
}

#[test]
fn a_folder_is_one_entry_of_its_parent() {
    let graph = graph(&[
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "mod x; mod y; pub use self::y::Y;"),
        ("a/x.rs", "use crate::b::B;"),
        ("a/y.rs", "pub struct Y;"),
        ("b.rs", "use crate::a::Y; pub struct B;"),
    ]);
    assert_eq!(circles(&graph), [": a -> b.rs -> a"]);
    assert!(graph.has_subfolders("") && !graph.has_subfolders("a"));
}

#[test]
fn the_own_items_of_a_module_are_an_entry_of_its_folder() {
    for file in ["a/mod.rs", "a.rs"] {
        let graph = graph(&[
            ("lib.rs", "mod a;"),
            (file, "mod x; struct Own; fn f() { x::g() }"),
            ("a/x.rs", "use super::Own; pub fn g() {}"),
        ]);
        assert_eq!(circles(&graph), ["a: mod.rs -> x.rs -> mod.rs"], "{file}");
    }
}

#[test]
fn layers_are_complete_and_ordered() {
    let graph = with_a("");
    assert!(graph.layer_faults(&["lib.rs", "b.rs", "a.rs"]).is_empty());
    assert_eq!(
        graph.layer_faults(&["a.rs", "b.rs", "gone"]),
        [
            "lib.rs is in no layer",
            "the layer gone does not exist",
            "b.rs imports a.rs, which is above it\n    b.rs uses A from a.rs"
        ]
    );
}

#[test]
fn typescript_circles_are_found() {
    let with_c = |c| {
        circles(&typescript::graph(&sources(&[
            ("a.ts", "import type {\n  B,\n} from \"./x/b.ts\";\nimport \"node:fs\";"),
            ("x/b.ts", "export * from \"../c.ts\";"),
            ("c.ts", c),
        ])))
    };
    assert_eq!(with_c("await import(\"./a.ts\");"), [": a.ts -> x -> c.ts -> a.ts"]);
    assert!(with_c("// import \"./a.ts\";").is_empty());
}
