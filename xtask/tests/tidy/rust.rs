//! A crate's import graph. Every path is followed, through any re-exports, to the file that defines
//! its item. A method call names no path, so it is not seen.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, ItemUse, UseTree, Visibility};

use crate::graph::{Graph, Import, Sources};

type Path = Vec<String>;

#[derive(Default)]
struct Module {
    file: String,
    items: BTreeSet<String>,
    /// What each `use` names, by the name that it gives it.
    aliases: Vec<(String, Path)>,
    globs: Vec<Path>,
    /// The paths in its code and its private `use`s. A re-export is here only if the code names it.
    mentions: BTreeSet<Path>,
}

/// `root` is `lib.rs` or `main.rs`.
pub(crate) fn graph(sources: &Sources, root: &str) -> Graph {
    let mut reader = Reader { sources, modules: BTreeMap::new(), current: Path::new() };
    reader.read_file(root);
    let (modules, mut graph) = (Modules(reader.modules), Graph::default());
    for (path, module) in &modules.0 {
        graph.files.insert(module.file.clone());
        for mention in &module.mentions {
            if let Some(Target::Item { module: home, name }) =
                modules.resolve(path, mention, false, &mut Vec::new())
            {
                let (from, to) = (module.file.clone(), modules.0[&home].file.clone());
                graph.imports.extend((from != to).then_some(Import { from, to, item: name }));
            }
        }
    }
    graph
}

struct Reader<'s> {
    sources: &'s Sources,
    modules: BTreeMap<Path, Module>,
    current: Path,
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.current.clone()).or_default()
    }

    fn read_file(&mut self, file: &str) {
        let parsed = syn::parse_file(&self.sources[file]);
        let parsed = parsed.unwrap_or_else(|error| panic!("{file}: {error}"));
        self.module().file = file.to_owned();
        self.read_items(&parsed.items);
    }

    fn read_items(&mut self, items: &[Item]) {
        for item in items {
            let (attributes, name) = attributes_and_name(item);
            if !attributes.iter().any(is_cfg_test) {
                self.module().items.extend(name.map(ToString::to_string));
                self.visit_item(item);
            }
        }
    }

    fn read_use(&mut self, mut path: Path, tree: &UseTree, is_reexport: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.read_use(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                let trees = group.items.iter();
                return trees.for_each(|tree| self.read_use(path.clone(), tree, is_reexport));
            }
            UseTree::Glob(_) => return self.module().globs.push(path),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        let module = self.module();
        module.aliases.extend(alias.or(path.last().cloned()).map(|alias| (alias, path.clone())));
        module.mentions.extend((!is_reexport).then_some(path));
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let outer_file = self.module().file.clone();
        self.current.push(item.ident.to_string());
        if let Some((_, items)) = &item.content {
            self.module().file = outer_file;
            self.read_items(items);
        } else {
            let stem = self.current.join("/");
            let files = [format!("{stem}.rs"), format!("{stem}/mod.rs")];
            let file = files.iter().find(|file| self.sources.contains_key(*file));
            self.read_file(file.unwrap_or_else(|| panic!("{outer_file}: no file for {stem}")));
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.read_use(Path::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            let names = path.segments.iter().map(|segment| segment.ident.to_string());
            self.module().mentions.insert(names.collect());
        }
        visit::visit_path(self, path);
    }

    /// In a macro or an attribute, any run of names joined by `::` is taken for a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let (mut paths, mut punctuation) = (Vec::<Path>::new(), String::new());
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(name) => match (punctuation.as_str(), paths.last_mut()) {
                    ("::", Some(path)) => path.push(name.to_string()),
                    (".", _) => {}
                    _ => paths.push(vec![name.to_string()]),
                },
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Literal(_) => {}
            }
            punctuation.clear();
        }
        self.module().mentions.extend(paths);
    }
}

fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, None),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
}

enum Target {
    Module(Path),
    Item { module: Path, name: String },
}

struct Modules(BTreeMap<Path, Module>);

/// The lookups under way. Globs, and a `use` of a crate under its own name, would repeat them.
type Pending = Vec<(Path, String)>;

impl Modules {
    /// `None` for what is not this crate's. `is_prefix` says that more of a path follows.
    fn resolve(
        &self,
        from: &Path,
        path: &[String],
        is_prefix: bool,
        pending: &mut Pending,
    ) -> Option<Target> {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()?),
                "self" => {}
                _ => match self.look_up(
                    &module,
                    name,
                    is_prefix || index + 1 < path.len(),
                    pending,
                )? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(
        &self,
        path: &Path,
        name: &String,
        is_prefix: bool,
        pending: &mut Pending,
    ) -> Option<Target> {
        let (module, child) = (&self.0[path], [&path[..], std::slice::from_ref(name)].concat());
        let child = self.0.contains_key(&child).then_some(Target::Module(child));
        // A module and a function may share a name. Only the module can have a path after it.
        if is_prefix && child.is_some() {
            return child;
        }
        let lookup = (path.clone(), name.clone());
        if pending.contains(&lookup) {
            return None;
        }
        pending.push(lookup);
        let own = module
            .items
            .get(name)
            .map(|name| Target::Item { module: path.clone(), name: name.clone() });
        let mut aliases = module.aliases.iter().filter(|(alias, _)| alias == name);
        let found = own
            .or_else(|| aliases.find_map(|(_, to)| self.resolve(path, to, is_prefix, pending)))
            .or(child)
            .or_else(|| {
                module.globs.iter().find_map(|glob| {
                    match self.resolve(path, glob, true, pending)? {
                        Target::Module(inner) => self.look_up(&inner, name, is_prefix, pending),
                        Target::Item { .. } => None,
                    }
                })
            });
        pending.pop();
        found
    }
}
