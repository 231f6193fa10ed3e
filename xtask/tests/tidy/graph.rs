//! Which file imports which, and the rules that hold between a folder's entries.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

/// Source text by path, relative to a source folder and with `/` between its parts.
pub(crate) type Sources = BTreeMap<String, String>;

pub(crate) fn read_sources(folder: &Path) -> Sources {
    let mut sources = Sources::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        if path.is_dir() {
            let within = read_sources(&path).into_iter();
            sources.extend(within.map(|(file, text)| (format!("{name}/{file}"), text)));
        } else if name.ends_with(".rs") || name.ends_with(".ts") {
            sources.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    sources
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub(crate) from: String,
    /// The file that defines `item`.
    pub(crate) to: String,
    pub(crate) item: String,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) files: BTreeSet<String>,
    pub(crate) imports: BTreeSet<Import>,
}

/// Entries of one folder that import each other.
pub(crate) struct Circle {
    /// Empty for the source folder itself.
    pub(crate) folder: String,
    /// The entries in order, and then the imports behind each step.
    pub(crate) description: String,
}

/// The imports between one folder's entries, by importer and then by imported.
type Edges<'g> = BTreeMap<&'g str, BTreeMap<&'g str, Vec<&'g Import>>>;

impl Graph {
    /// The shortest circle through each entry that is in one.
    pub(crate) fn circles(&self) -> Vec<Circle> {
        let mut circles = Vec::new();
        for (folder, edges) in self.edges_by_folder() {
            let mut reported = BTreeSet::new();
            for &start in edges.keys() {
                if !reported.contains(start)
                    && let Some(path) = shortest_circle(&edges, start)
                {
                    let steps = path.windows(2).map(|step| listed(&edges[step[0]][step[1]]));
                    let description = path.join(" -> ") + &steps.collect::<String>();
                    circles.push(Circle { folder: folder.clone(), description });
                    reported.extend(path);
                }
            }
        }
        circles
    }

    pub(crate) fn has_subfolders(&self, folder: &str) -> bool {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.iter().filter_map(|file| file.strip_prefix(&prefix)).any(|own| own.contains('/'))
    }

    /// `layers` are all the source folder's entries, top first. Each may import only later ones.
    pub(crate) fn layer_faults(&self, layers: &[&str]) -> Vec<String> {
        let entries: BTreeSet<_> = self.files.iter().map(|file| parts(file)[0]).collect();
        let rank = |entry: &str| layers.iter().position(|layer| *layer == entry);
        let unlisted = entries.iter().filter(|entry| rank(entry).is_none());
        let mut faults: Vec<_> = unlisted.map(|entry| format!("{entry} is in no layer")).collect();
        let absent = layers.iter().filter(|layer| !entries.contains(*layer));
        faults.extend(absent.map(|layer| format!("the layer {layer} does not exist")));
        for (from, imported) in self.edges_by_folder().remove("").unwrap_or_default() {
            for (to, imports) in imported {
                if rank(from).zip(rank(to)).is_some_and(|(from, to)| to < from) {
                    faults.push(format!(
                        "{from} imports {to}, which is above it{}",
                        listed(&imports)
                    ));
                }
            }
        }
        faults
    }

    /// An import counts in the innermost folder that holds both of its files.
    fn edges_by_folder(&self) -> BTreeMap<String, Edges<'_>> {
        let mut folders = BTreeMap::<_, Edges<'_>>::new();
        for import in &self.imports {
            let (from, to) = (self.place_of(&import.from), self.place_of(&import.to));
            if let Some(depth) = from.iter().zip(&to).position(|(from, to)| from != to) {
                let edges = folders.entry(from[..depth].join("/")).or_default();
                edges.entry(from[depth]).or_default().entry(to[depth]).or_default().push(import);
            }
        }
        folders
    }

    /// A `name.rs` beside a folder `name` is that folder's `mod.rs`.
    fn place_of<'g>(&self, file: &'g str) -> Vec<&'g str> {
        let is_folder = |stem: &&str| {
            self.files
                .iter()
                .any(|own| own.strip_prefix(stem).is_some_and(|rest| rest.starts_with('/')))
        };
        match file.strip_suffix(".rs").filter(is_folder) {
            Some(folder) => [parts(folder), vec!["mod.rs"]].concat(),
            None => parts(file),
        }
    }
}

fn parts(path: &str) -> Vec<&str> {
    path.split('/').collect()
}

fn listed(imports: &[&Import]) -> String {
    let line = |Import { from, to, item }: &&Import| format!("\n    {from} uses {item} from {to}");
    imports.iter().map(line).collect()
}

/// The path begins and ends with `start`.
fn shortest_circle<'g>(edges: &Edges<'g>, start: &'g str) -> Option<Vec<&'g str>> {
    let (mut paths, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(path) = paths.pop_front() {
        for &next in edges.get(path.last()?).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&path[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            paths.extend(seen.insert(next).then_some(longer));
        }
    }
    None
}
