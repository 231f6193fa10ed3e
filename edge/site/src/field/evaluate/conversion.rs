//! From a source's raw values, through its transforms, to its field's type.

use std::borrow::Cow;

use serde_json::Value;
use sitely_extract::ScriptError;

use super::{Absence, Evaluator, Interruption, Item, Outcome, Scope, Values};
use crate::field::{Field, Input, Source, Step, Transform};
use crate::scalar::{Scalar, price_in};
use crate::{ReadError, quoted};

impl Evaluator<'_> {
    /// Applies a step, and says why if nothing is left.
    pub(super) fn step<'s>(
        &mut self,
        field: &Field,
        source: &Source,
        step: &Step,
        values: &mut Values<'s>,
        scope: Scope<'_>,
    ) -> Result<Option<Absence>, Interruption> {
        let given = std::mem::take(&mut values.items);
        let lose = |what: &str| {
            Ok(Some(Absence::new(format!("{}, then {}: {what}", source.label, step.label))))
        };
        let parts =
            if let Transform::Template(parts) = &step.transform { parts.as_slice() } else { &[] };
        let Some(filled) = self.placeholders(parts, scope)? else {
            return lose("a placeholder has no value");
        };
        let mut made: Vec<Cow<'s, Value>> = Vec::new();
        let (mut first, mut broken) = (None, None);
        for item in &given {
            let Item::Value(value) = item else { continue };
            first.get_or_insert(value);
            let parsed = match self.parsed(source, step, value, given.len())? {
                Ok(parsed) => parsed,
                Err(why) => {
                    broken.get_or_insert(why);
                    continue;
                }
            };
            self.meter_step(step, parsed.as_ref().unwrap_or(value), &filled)?;
            let before = made.len().saturating_sub(1);
            match (parsed, value) {
                (Some(parsed), _) if step.transform.finds_whole(&parsed) => {
                    made.push(Cow::Owned(parsed))
                }
                (None, Cow::Borrowed(value)) if let Some(parts) = step.transform.look_up(value) => {
                    made.extend(parts.into_iter().map(Cow::Borrowed))
                }
                (parsed, value) => {
                    let value = parsed.as_ref().unwrap_or(value);
                    let text = value.as_str().filter(|_| step.transform.reads_text());
                    let tidied = text.and_then(|text| match tidy(text, source) {
                        Cow::Borrowed(_) => None,
                        Cow::Owned(tidied) => Some(Value::from(tidied)),
                    });
                    step.transform.apply(tidied.as_ref().unwrap_or(value), &filled, &mut made);
                }
            }
            if !matches!(step.transform, Transform::Join(_)) {
                self.charge(&made[before..])?;
            }
        }
        // A list without what could not be read would pass for the whole.
        if let Some(why) =
            broken.filter(|_| made.is_empty() || field.is_list && !field.skip_incomplete)
        {
            return Ok(Some(Absence::malformed(format!(
                "{}, then {}: {why}",
                source.label, step.label
            ))));
        }
        if made.is_empty() {
            let text = first.map(|value| {
                value.as_str().map_or_else(|| start_of(value), |text| tidy(text, source).into())
            });
            return lose(&format!("nothing found in {}", quoted(&text.unwrap_or_default())));
        }
        values.items = made.into_iter().map(Item::Value).collect();
        Ok(None)
    }

    /// What a text holds, for a step that reads JSON. The error says how it is broken.
    fn parsed(
        &self,
        source: &Source,
        step: &Step,
        value: &Value,
        among: usize,
    ) -> Result<Result<Option<Value>, String>, ReadError> {
        let (limits, is_literal) =
            (self.page.options.limits, matches!(step.transform, Transform::Literal));
        let Some(text) = value
            .as_str()
            .filter(|text| (is_literal || step.transform.reads_json()) && !text.trim().is_empty())
        else {
            return Ok(Ok(None));
        };
        let why = if is_literal {
            match sitely_extract::literal(text, limits) {
                Ok(parsed) => return Ok(Ok(Some(parsed))),
                Err(ScriptError::Limit(limit)) => return Err(limit.into()),
                Err(ScriptError::Syntax(why)) => why,
            }
        } else {
            limits.check_json(text.as_bytes())?;
            match serde_json::from_str(text) {
                Ok(parsed) => return Ok(Ok(Some(parsed))),
                Err(error) => error.to_string(),
            }
        };
        // Within JSON, and among many scripts, a text that is none is only a text.
        let is_first = source.steps.first().is_some_and(|first| std::ptr::eq(first, step));
        let is_meant_as_json = match source.input {
            Input::Json if is_first && !is_literal => false,
            Input::Item { .. } if is_first && among == 1 => true,
            _ => is_literal || text.trim_start().starts_with(['{', '[']),
        };
        Ok(if is_meant_as_json {
            Err(format!("{} is broken: {why}", quoted(text.trim())))
        } else {
            Ok(None)
        })
    }

    pub(super) fn charge(&mut self, made: &[Cow<'_, Value>]) -> Result<(), ReadError> {
        self.made_bytes += made
            .iter()
            .map(|value| size_of::<Value>() + value.as_str().map_or(0, str::len))
            .sum::<usize>();
        let limit = self.page.options.limits.captured_bytes;
        if self.made_bytes > limit {
            Err(sitely_extract::LimitError::CapturedBytes(limit).into())
        } else {
            Ok(())
        }
    }

    pub(super) fn scalar(&mut self, scalar: &Scalar, source: &Source, value: &Value) -> Outcome {
        // A JSON number needs no notation, and must not be read by one.
        if matches!(scalar, Scalar::Json) && !value.is_string()
            || value.is_number() && scalar.accepts(value)
        {
            return Ok(Ok(value.clone()));
        }
        let malformed = |shown: &str, why: &str| {
            Ok(Err(Absence::malformed(format!("{}: {} {why}", source.label, quoted(shown)))))
        };
        if let Some(price) =
            (*scalar == Scalar::Money).then(|| price_in(value, &source.notation)).flatten()
        {
            return price
                .map_or_else(|why| malformed(&start_of(value), &why), |price| Ok(Ok(price)));
        }
        let Some(text) = scalar.text_of(value) else {
            return malformed(&start_of(value), "is not a single value");
        };
        let text = tidy(&text, source);
        if text.trim().is_empty() {
            return Ok(Err(Absence::new(format!("{} is blank", source.label))));
        }
        let is_absolute = text.starts_with("https://") || text.starts_with("http://");
        if scalar.is_url() && (!is_absolute || source.notation.is_srcset) {
            self.find_base()?;
        }
        let base = self.base.as_ref().unwrap_or(&self.page.response.url);
        let text = if *scalar == Scalar::String { &text } else { text.trim() };
        scalar
            .read(text, &source.notation, base, self.page.options.fetched_at)
            .map_or_else(|why| malformed(text, &why), |value| Ok(Ok(value)))
    }
}

/// Enough of a value's JSON for a message. A node can be very large.
fn start_of(value: &Value) -> String {
    let mut start = std::io::Cursor::new([0; 400]);
    _ = serde_json::to_writer(&mut start, value);
    String::from_utf8_lossy(&start.get_ref()[..start.position() as usize]).into_owned()
}

fn tidy<'t>(text: &'t str, source: &Source) -> Cow<'t, str> {
    if source.verbatim || is_tidy(text) {
        return text.into();
    }
    let mut tidied = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        tidied.push_str(word);
    }
    tidied.into()
}

/// Whether its only white space is single spaces between words, as is that of most texts.
fn is_tidy(text: &str) -> bool {
    let mut follows_space = true;
    let is_regular = |c: char| match std::mem::replace(&mut follows_space, c.is_whitespace()) {
        _ if !follows_space => true,
        followed_space => c == ' ' && !followed_space,
    };
    text.chars().all(is_regular) && !follows_space
}
