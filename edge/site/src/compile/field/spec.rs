//! A source as it is written.

use crate::entry::Entry;

/// A source has at most one of these.
const INPUT_KEYS: [&str; 12] = [
    "css",
    "each",
    "json_ld",
    "microdata",
    "state",
    "param",
    "header",
    "context",
    "const",
    "field",
    "value",
    "function",
];
pub(super) const ELEMENT_KEYS: [&str; 4] = ["attr", "take", "drop", "all"];

#[rustfmt::skip]
pub(super) const SOURCE_KEYS: [&str; 25] = [
    "css", "each", "json_ld", "microdata", "state", "param", "header", "context", "const", "field", "value", "function",
    "attr", "take", "drop", "all", "steps", "verbatim", "decimal", "format", "zone", "months", "relative", "currency", "main",
];

/// Written beside the source, they run in this order. `steps` runs after them, in its own.
#[rustfmt::skip]
pub(super) const STEP_KEYS: [&str; 14] = [
    "literal", "json", "property", "label", "offers", "unwrap", "plain", "query_param", "regex", "replace", "split", "map",
    "template", "join",
];

/// One source as written: a selector or a table. A ranked source inherits the keys that it does not
/// set from its field.
pub(super) struct Spec<'d> {
    pub(super) own: Entry<'d>,
    field: Option<Entry<'d>>,
}

impl<'d> Spec<'d> {
    pub(super) fn all_of(field: &Entry<'d>) -> Vec<Self> {
        let Some(ranked) =
            field.get("from").or_else(|| field.value.is_array().then(|| field.clone()))
        else {
            return vec![Self { own: field.clone(), field: None }];
        };
        if let Some(stray) = INPUT_KEYS.iter().find_map(|key| field.get(key)) {
            stray.note(
                "beside `from`, this belongs in one of its sources; use `list = true` for a list",
            );
        }
        let spec = |own: &Entry<'d>| {
            if own.value.is_object() {
                own.table(&[&SOURCE_KEYS, &STEP_KEYS]);
            }
            if let Some(each) = own.get("each") {
                each.note("in a ranked source write `css`, and give the field `list = true`");
            }
            Some(Self { own: own.clone(), field: Some(field.clone()) })
        };
        ranked.each(spec).unwrap_or_default()
    }

    pub(super) fn get(&self, key: &str) -> Option<Entry<'d>> {
        self.own.get(key).or_else(|| self.field.as_ref()?.get(key))
    }

    pub(super) fn flag(&self, key: &str) -> bool {
        self.own.flag(key)
            || self.field.as_ref().is_some_and(|field| !self.own.has(key) && field.flag(key))
    }

    /// The key that names the input, and its value.
    pub(super) fn input(&self) -> Option<(&'static str, Entry<'d>)> {
        if !self.own.value.is_object() {
            return Some(("css", self.own.clone()));
        }
        let mut given = INPUT_KEYS.iter().filter_map(|&key| Some((key, self.own.get(key)?)));
        let first = given.next()?;
        if let Some((key, second)) = given.next() {
            second.note(format_args!(
                "`{}` and `{key}` are two sources; rank them with `from = [{{…}}, {{…}}]`",
                first.0
            ));
        }
        Some(first)
    }

    fn reads_element(&self) -> bool {
        ["attr", "take", "steps"].iter().chain(&STEP_KEYS).any(|key| self.get(key).is_some())
    }

    pub(super) fn yields_elements(&self) -> bool {
        matches!(self.input(), Some(("css" | "each", _))) && !self.reads_element()
    }

    pub(super) fn yields_json(&self) -> bool {
        !self.yields_elements() && (self.input().is_some() || self.reads_element())
    }
}
