//! The work of a definition that is not trusted. Nested lists, paths and transforms each multiply
//! what they are given, so they are charged before they run.

use serde_json::Value;
use sitely_extract::LimitError;

use super::{Evaluator, Item, Values};
use crate::ReadError;
use crate::field::{Step, TemplatePart, Transform};
use crate::scalar::Scalar;

/// About its size in memory.
fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(object) => {
                object.iter().map(|(key, value)| key.len() + weight(value)).sum()
            }
            _ => 0,
        }
}

/// The most that a filled-in template can weigh, with every byte escaped.
pub(super) fn template_weight(parts: &[TemplatePart], given: usize, filled: &[String]) -> usize {
    let longest = filled.iter().map(String::len).fold(given, usize::max);
    let part = |part: &TemplatePart| {
        if let TemplatePart::Literal(text) = part { text.len() } else { 3 * longest }
    };
    parts.iter().map(part).fold(0, usize::saturating_add)
}

impl Evaluator<'_> {
    /// `amount` is worked out only where there is a limit.
    pub(super) fn meter(&mut self, amount: impl FnOnce() -> usize) -> Result<(), ReadError> {
        let Some(limit) = self.page.options.max_work else { return Ok(()) };
        self.memo.work = self.memo.work.saturating_add(amount());
        if self.memo.work > limit { Err(ReadError::TooMuchWork(limit)) } else { Ok(()) }
    }

    /// What it is about to hold in memory.
    pub(super) fn meter_bytes(&mut self, amount: impl FnOnce() -> usize) -> Result<(), ReadError> {
        if self.page.options.max_work.is_none() {
            return Ok(());
        }
        let (amount, limit) = (amount(), self.page.options.limits.captured_bytes);
        self.made_bytes = self.made_bytes.saturating_add(amount);
        if self.made_bytes > limit {
            Err(LimitError::CapturedBytes(limit).into())
        } else {
            self.meter(|| amount)
        }
    }

    pub(super) fn meter_input(&mut self, values: &Values<'_>) -> Result<(), ReadError> {
        let item = |item: &Item<'_>| if let Item::Value(value) = item { weight(value) } else { 1 };
        self.meter(|| values.items.iter().map(item).sum::<usize>() + size_of::<Values<'_>>())
    }

    pub(super) fn meter_result(&mut self, value: &Value) -> Result<(), ReadError> {
        self.meter_bytes(|| weight(value))
    }

    pub(super) fn meter_step(
        &mut self,
        step: &Step,
        value: &Value,
        filled: &[String],
    ) -> Result<(), ReadError> {
        self.meter(|| weight(value).saturating_mul(step.passes))?;
        self.meter_bytes(|| {
            let text = Scalar::String.text_of(value).unwrap_or_default();
            match &step.transform {
                Transform::Json(path) => path.query(value).into_iter().map(weight).sum(),
                Transform::Replace(regex, with) => {
                    (regex.find_iter(&text).count().saturating_mul(with.len()))
                        .saturating_add(text.len().saturating_mul(with.matches('$').count()))
                }
                Transform::Split(separator) => {
                    text.matches(separator.as_str()).count() * size_of::<Value>()
                }
                Transform::Plain { .. } => {
                    text.len() + text.matches(['\n', '<']).count() * size_of::<Value>()
                }
                Transform::Template(parts) => template_weight(parts, text.len(), filled),
                Transform::Map(table) => table.get(text.as_ref()).map_or(0, weight),
                Transform::Join(separator) => separator.len() + text.len(),
                Transform::Offers => 3 * weight(value),
                _ => 0,
            }
        })
    }
}
