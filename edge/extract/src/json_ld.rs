//! A page's JSON-LD: parsed leniently, searched by type, with `@id` references followed.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Deserializer, Map, Value};

use crate::script::loose_json;
use crate::{LimitError, Limits, SourceTag};

type Object = Map<String, Value>;

/// References are followed this many deep, which also ends cycles.
const MAX_REFERENCE_DEPTH: usize = 4;
/// No more references are followed once a node has grown to this many values.
const MAX_EXPANDED_VALUES: usize = 50_000;

/// The JSON-LD blocks of one page.
#[derive(Debug, Clone, Default)]
pub struct JsonLd {
    blocks: Vec<Value>,
    /// No fewer than the blocks have.
    nodes: usize,
}

/// A node, with its references replaced by the nodes they name.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct JsonLdNode {
    /// The node.
    pub value: Value,
    /// Whether it keeps a reference that a later block could still resolve.
    pub dangling: bool,
}

impl JsonLd {
    /// Finds the scripts whose text [`push`](Self::push) takes.
    pub const SELECTOR: &str = r#"script[type^="application/ld+json" i]"#;

    /// Whether [`SELECTOR`](Self::SELECTOR) would find this script.
    pub fn is_in(script: SourceTag<'_>) -> bool {
        const TYPE: &str = "application/ld+json";
        let own = script.attribute("type").unwrap_or_default();
        own.get(..TYPE.len()).is_some_and(|start| start.eq_ignore_ascii_case(TYPE))
    }

    /// Adds the text of one script. Raw line breaks in strings, comments, trailing commas, CDATA wrappers, trailing
    /// text and a wholly entity-escaped block are put up with.
    ///
    /// # Errors
    /// The block is not JSON even so, or takes them all past the default limit of nodes. The other blocks are unaffected.
    pub fn push(&mut self, script: &str) -> Result<(), serde_json::Error> {
        // An entity may stand for a comma.
        let nodes = self.nodes + Limits::nodes_in(script.as_bytes()) + script.matches('&').count();
        if nodes > Limits::default().nodes {
            return Err(serde::de::Error::custom(LimitError::Nodes(Limits::default().nodes)));
        }
        let block =
            parse(script).or_else(|error| parse(&htmlize::unescape(script)).or(Err(error)))?;
        self.blocks.push(block);
        self.nodes = nodes;
        Ok(())
    }

    /// The nodes of any of `types`, block by block: a block's top-level and `@graph` nodes, then its
    /// nested ones.
    pub fn nodes_of<'j>(&'j self, types: &'j [String]) -> impl Iterator<Item = JsonLdNode> + 'j {
        let nodes = self.blocks.iter().flat_map(breadth_first);
        self.expanded(nodes.filter(|node| reference(node).is_none() && has_type(node, types)))
    }

    /// The top-level and `@graph` nodes, of any type.
    pub fn outer_nodes(&self) -> impl Iterator<Item = JsonLdNode> {
        let outer = self.blocks.iter().flat_map(one_or_many).flat_map(|top| {
            [top].into_iter().chain(top.get("@graph").into_iter().flat_map(one_or_many))
        });
        self.expanded(outer.filter_map(Value::as_object).filter(|node| node.contains_key("@type")))
    }

    /// The blocks, as they were written.
    pub fn into_blocks(self) -> Vec<Value> {
        self.blocks
    }

    fn expanded<'j>(
        &'j self,
        nodes: impl Iterator<Item = &'j Object>,
    ) -> impl Iterator<Item = JsonLdNode> {
        let mut by_id = HashMap::default();
        let all = self.blocks.iter().flat_map(breadth_first);
        for node in all.filter(|node| reference(node).is_none()) {
            if let Some(id) = node.get("@id").and_then(Value::as_str) {
                by_id.entry(id).or_insert(node);
            }
        }
        let mut expander = Expander { by_id, following: Vec::new(), values: 0, dangling: false };
        nodes.map(move |node| {
            expander.dangling = false;
            expander.following = node.get("@id").and_then(Value::as_str).into_iter().collect();
            JsonLdNode { value: expander.object(node), dangling: expander.dangling }
        })
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn parse(script: &str) -> Result<Value, serde_json::Error> {
    let unwrapped = match script.split_once("<![CDATA[") {
        Some((before, after)) if !before.contains('{') => after,
        _ => script,
    };
    let json = unwrapped.find(['{', '[']).map_or(unwrapped, |start| &unwrapped[start..]);
    let first_value = |json: &str| Value::deserialize(&mut Deserializer::from_str(json));
    // A comment before the block may hold a bracket.
    let loose = |json| {
        loose_json(json, Limits::default())
            .ok()
            .filter(|block| block.is_object() || block.is_array())
    };
    (first_value(json).or_else(|_| first_value(&json.replace(|c: char| c.is_ascii_control(), " "))))
        .or_else(|error| loose(unwrapped).or_else(|| loose(json)).ok_or(error))
}

fn breadth_first(block: &Value) -> Vec<&Object> {
    let mut queue = VecDeque::from([block]);
    let mut objects = Vec::new();
    while let Some(value) = queue.pop_front() {
        match value {
            // A list is no level of its own.
            Value::Array(items) => items.iter().rev().for_each(|item| queue.push_front(item)),
            Value::Object(object) => {
                objects.push(object);
                queue.extend(object.values());
            }
            _ => {}
        }
    }
    objects
}

/// The id that `object` points at, if it says nothing of its own.
fn reference(object: &Object) -> Option<&str> {
    let is_bare = object.keys().all(|key| key == "@id" || key == "@type");
    is_bare.then(|| object.get("@id")?.as_str())?
}

fn has_type(node: &Object, wanted: &[String]) -> bool {
    let declared = node.get("@type").map(one_or_many).unwrap_or_default();
    // `Recipe`, `schema:Recipe` and `https://schema.org/Recipe` are one type.
    let mut names = declared.iter().filter_map(|name| name.as_str()?.rsplit(['/', ':']).next());
    names.any(|name| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)))
}

struct Expander<'j> {
    by_id: HashMap<&'j str, &'j Object>,
    following: Vec<&'j str>,
    values: usize,
    dangling: bool,
}

impl<'j> Expander<'j> {
    /// Copying a map whole spares hashing its keys again.
    fn object(&mut self, object: &Object) -> Value {
        let mut copy = object.clone();
        copy.values_mut().for_each(|value| self.resolve(value));
        copy.into()
    }

    fn resolve(&mut self, value: &mut Value) {
        self.values += 1 + value.as_str().map_or(0, |text| text.len() / 64);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.resolve(item)),
            Value::Object(object) => match self.follow(object) {
                Some(target) => *value = target,
                None => object.values_mut().for_each(|value| self.resolve(value)),
            },
            _ => {}
        }
    }

    fn follow(&mut self, object: &Object) -> Option<Value> {
        let id = reference(object)?;
        let spent = self.following.len() > MAX_REFERENCE_DEPTH || self.values > MAX_EXPANDED_VALUES;
        if spent || self.following.contains(&id) {
            return None;
        }
        let target = self.by_id.get_key_value(id);
        self.dangling |= target.is_none();
        let (&id, &target) = target?;
        self.following.push(id);
        let expanded = self.object(target);
        self.following.pop();
        Some(expanded)
    }
}
