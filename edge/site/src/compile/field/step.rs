//! A source's transforms.

use serde_json_path::JsonPath;

use super::FieldCompiler;
use super::document::index_in;
use super::spec::{STEP_KEYS, Spec};
use crate::compile::syntax::regex;
use crate::entry::{Entry, suggest};
use crate::field::{Capture, Input, Step, TemplatePart, Transform, as_label};
use crate::request::is_secret_name;

/// The JSONPath parser's time grows steeply with nested brackets.
const MAX_PATH_BRACKETS: usize = 12;

impl<'d> FieldCompiler<'_, 'd> {
    pub(super) fn steps(&mut self, spec: &Spec<'d>) -> Option<Vec<Step>> {
        let mut written: Vec<_> =
            STEP_KEYS.iter().filter_map(|&key| Some((key, spec.get(key)?))).collect();
        for step in spec
            .get("steps")
            .iter()
            .flat_map(Entry::items)
            .filter(|step| step.table(&[&STEP_KEYS]).is_some())
        {
            written.extend(STEP_KEYS.iter().filter_map(|&key| Some((key, step.get(key)?))));
        }
        let compile = |(key, entry): &(&str, Entry<'d>)| {
            let label = entry
                .value
                .as_str()
                .map_or_else(|| (*key).to_owned(), |argument| format!("{key} `{argument}`"));
            let transform = self.transform(key, entry)?;
            let passes = match &transform {
                Transform::Regex(_) => regex_passes(entry.value.as_str().unwrap_or_default()),
                Transform::Replace(regex, _) => regex_passes(regex.as_str()),
                Transform::Plain { .. } | Transform::Literal => 8,
                _ => 1,
            };
            Some(Step { transform, label, passes })
        };
        written.iter().map(compile).collect::<Vec<_>>().into_iter().collect()
    }

    fn transform(&mut self, key: &str, entry: &Entry<'d>) -> Option<Transform> {
        let filled =
            |text: &str| (!text.is_empty()).then(|| text.to_owned()).ok_or("expected some text");
        Some(match key {
            "json" => Transform::Json(entry.parse(json_path)?),
            "property" => Transform::Property(
                entry.parse(|path| path.split('.').map(filled).collect::<Result<_, _>>())?,
            ),
            "label" => Transform::Label(as_label(&entry.parse(filled)?)),
            "unwrap" | "literal" | "offers" if *entry.value != true => {
                return entry.expected("true");
            }
            "unwrap" => Transform::Unwrap,
            "literal" => Transform::Literal,
            "offers" => Transform::Offers,
            "plain" => {
                Transform::Plain { lines: entry.choice(&[("text", false), ("lines", true)])? }
            }
            "query_param" => Transform::QueryParam(entry.parse(filled)?),
            "regex" => Transform::Regex(Capture::new(entry.parse(regex)?)),
            "replace" => match entry.items().as_slice() {
                [pattern, replacement] => {
                    Transform::Replace(pattern.parse(regex)?, replacement.string()?)
                }
                _ => {
                    return entry.expected(r#"a regex and its replacement, such as ['\s*:$', ""]"#);
                }
            },
            "split" => Transform::Split(entry.parse(filled)?),
            "map" => Transform::Map(
                entry.value.as_object().cloned().or_else(|| entry.expected("a table"))?,
            ),
            "template" => Transform::Template(self.template(entry)?),
            _ => Transform::Join(entry.string()?),
        })
    }

    pub(super) fn template(&mut self, entry: &Entry<'d>) -> Option<Vec<TemplatePart>> {
        let parts = self.template_with_secrets(entry, entry.str()?)?;
        if parts.iter().any(|part| matches!(part, TemplatePart::Secret { .. })) {
            return entry.wrong(
                "a secret can only be sent: in a request's `headers`, `cookies`, `query` or body",
            );
        }
        Some(parts)
    }

    pub(super) fn template_with_secrets(
        &mut self,
        entry: &Entry<'d>,
        mut rest: &str,
    ) -> Option<Vec<TemplatePart>> {
        let mut parts = Vec::new();
        while let Some((literal, after)) = rest.split_once('{') {
            if let Some(after) = after.strip_prefix('{') {
                parts.push(TemplatePart::Literal(format!("{literal}{{")));
                rest = after;
                continue;
            }
            let (name, after) = after
                .split_once('}')
                .or_else(|| entry.wrong("a `{` is never closed; write a literal one as `{{`"))?;
            let (name, url_encoded) =
                name.strip_suffix(":url").map_or((name, false), |name| (name, true));
            let part = match name.strip_prefix("secret:") {
                Some(name) if is_secret_name(name) => {
                    index_in(&mut self.fields.needs.secrets, name.to_owned());
                    TemplatePart::Secret { name: name.to_owned(), url_encoded }
                }
                Some(_) => {
                    return entry
                        .wrong("a secret's name is up to 64 lower-case letters, digits and `_`");
                }
                None if name.is_empty() => TemplatePart::Placeholder { input: None, url_encoded },
                None => TemplatePart::Placeholder {
                    input: Some(self.placeholder(name, entry)?),
                    url_encoded,
                },
            };
            parts.extend([TemplatePart::Literal(literal.to_owned()), part]);
            rest = after;
        }
        parts.push(TemplatePart::Literal(rest.to_owned()));
        Some(parts)
    }

    /// An earlier field, else a named value, else a param.
    pub(super) fn placeholder(&mut self, name: &str, template: &Entry<'d>) -> Option<Input> {
        let params = self.params.clone();
        if self.scope.earlier_fields.contains(&name) {
            Some(Input::Field(name.to_owned()))
        } else if self.has_value(name) {
            self.named_value(name, template).map(Input::Value)
        } else if name == "locale"
            || params.as_ref().is_none_or(|params| params.iter().any(|param| param == name))
        {
            self.param(name, template)
        } else {
            let mut known = self.scope.earlier_fields.clone();
            known.extend(self.value_names());
            let known = known.into_iter().chain(params.iter().flatten().map(String::as_str));
            template.wrong(format_args!(
                "`{{{name}}}` is no earlier field, value or param; {}",
                suggest(name, known)
            ))
        }
    }
}

/// Matching keeps at most one state alive for each position in the pattern, with its counted repetitions written out.
fn regex_passes(pattern: &str) -> usize {
    let counts = pattern.split('{').skip(1).filter_map(|rest| {
        rest.split('}')
            .next()?
            .split(',')
            .filter_map(|count| count.trim().parse::<usize>().ok())
            .max()
    });
    (1 + pattern.len() / 4).saturating_mul(
        counts.fold(1usize, |product, count| product.saturating_mul(count.max(1))).min(1000),
    )
}

fn json_path(path: &str) -> Result<JsonPath, String> {
    if path.matches(['[', '(']).count() > MAX_PATH_BRACKETS {
        return Err(format!("a JSONPath has at most {MAX_PATH_BRACKETS} brackets"));
    }
    JsonPath::parse(path)
        .map_err(|error| format!("`{path}` is not a JSONPath such as $.items[*].name: {error}"))
}
