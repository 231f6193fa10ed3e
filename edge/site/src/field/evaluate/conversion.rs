//! From a source's raw values, through its transforms, to its field's type.

use std::borrow::Cow;

use serde_json::Value;

use super::{Absence, Evaluator, Interruption, Item, Outcome, Scope, Values};
use crate::field::{Source, Step, Transform};
use crate::scalar::Scalar;
use crate::{ReadError, quoted};

impl Evaluator<'_> {
    /// Applies a step, and says why if nothing is left.
    pub(super) fn step(
        &mut self,
        source: &Source,
        step: &Step,
        values: &mut Values<'_>,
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
        let mut made = Vec::new();
        let mut first = None;
        for item in &given {
            let Item::Value(value) = item else { continue };
            if let (Transform::Json(_) | Transform::Property(_), Some(json)) =
                (&step.transform, value.as_str())
            {
                self.page.options.limits.check_json(json.as_bytes()).map_err(ReadError::from)?;
            }
            self.meter_step(step, value, &filled)?;
            let before = made.len().saturating_sub(1);
            let tidied = value
                .as_str()
                .filter(|_| step.transform.reads_text())
                .map(|text| Value::from(tidy(text, source)));
            step.transform.apply(tidied.as_ref().unwrap_or(value), &filled, &mut made);
            if !matches!(step.transform, Transform::Join(_)) {
                self.charge(&made[before..])?;
            }
            first.get_or_insert(value);
        }
        if made.is_empty() {
            let text = first.map(|value| {
                value.as_str().map_or_else(|| start_of(value), |text| tidy(text, source).into())
            });
            return lose(&format!("nothing found in {}", quoted(&text.unwrap_or_default())));
        }
        values.items = Values::of(made).items;
        Ok(None)
    }

    fn charge(&mut self, made: &[Value]) -> Result<(), ReadError> {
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
            Ok(Err(Absence {
                malformed: true,
                ..Absence::new(format!("{}: {} {why}", source.label, quoted(shown)))
            }))
        };
        let Some(text) = scalar.text_of(value) else {
            return malformed(&start_of(value), "is not a single value");
        };
        let text = tidy(&text, source);
        if text.trim().is_empty() {
            return Ok(Err(Absence::new(format!("{} is blank", source.label))));
        }
        if scalar.is_url() && !text.starts_with("https://") && !text.starts_with("http://") {
            self.find_base()?;
        }
        let base = self.base.as_ref().unwrap_or(&self.page.response.url);
        let text = if *scalar == Scalar::String { &text } else { text.trim() };
        scalar
            .read(text, &source.notation, base)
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
    if source.verbatim || !text.contains(char::is_whitespace) {
        return text.into();
    }
    let mut tidied = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        tidied.extend([if tidied.is_empty() { "" } else { " " }, word]);
    }
    tidied.into()
}
