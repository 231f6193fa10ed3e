//! What changed between two versions of a package, and the bump that each change needs.

use serde_json::Value;

use super::Manifest;

/// A step between two versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bump {
    /// Nothing that a consumer can depend on has changed.
    Patch,
    /// Something was added.
    Minor,
    /// A consumer's program may break.
    Major,
}

/// One difference that consumers can see.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The least bump that allows it.
    pub needs: Bump,
    /// What it is.
    pub what: String,
}

impl Manifest {
    /// How this version differs from an earlier one.
    pub(crate) fn changes_since(&self, baseline: &Self) -> Vec<Change> {
        let mut changes = Changes(Vec::new());
        let (old, new) = (Value::from(baseline.rest.clone()), Value::from(self.rest.clone()));
        changes.compare_sets(
            "the hostname",
            &baseline.hostnames.clone().into(),
            &self.hostnames.clone().into(),
        );
        changes.compare_sets("the locale", &old["locales"]["values"], &new["locales"]["values"]);
        if !old["locales"].is_null() && old["locales"]["default"] != new["locales"]["default"] {
            changes.note(Bump::Major, "the default locale changed".to_owned());
        }
        changes.compare_tables(
            "the resource ",
            &old["resources"],
            &new["resources"],
            |changes, name, was, is| {
                let [old_page, new_page] = [(&old, was), (&new, is)].map(|(manifest, resource)| {
                    &manifest["pages"][resource["page"].as_str().unwrap_or_default()]
                });
                changes.compare_sets(
                    &format!("`{name}`'s URL pattern"),
                    &old_page["urls"],
                    &new_page["urls"],
                );
                for (param, schema) in entries(&old_page["params"]["properties"]) {
                    match &new_page["params"]["properties"][param]["pattern"] {
                        check if *check == schema["pattern"] => {}
                        check => changes.note(
                            if check.is_null() { Bump::Minor } else { Bump::Major },
                            format!("the check on `{name}`'s param `{param}` changed"),
                        ),
                    }
                }
                if was["schema"]["title"] != is["schema"]["title"] {
                    changes.note(Bump::Major, format!("the schema of `{name}` was renamed"));
                }
                changes.compare_schemas(name, &was["schema"], &is["schema"]);
            },
        );
        changes.0
    }

    /// What this version's number does not allow, one sentence each. Below 1.0.0 the rules are the same.
    pub fn semver_faults(&self, baseline: &Self) -> Vec<String> {
        let (old, new) = (&baseline.version, &self.version);
        if new < old {
            return vec![format!("the version {new} is lower than {old}")];
        }
        let made = match (new.major > old.major, new.minor > old.minor) {
            (true, _) => Bump::Major,
            (false, true) => Bump::Minor,
            (false, false) => Bump::Patch,
        };
        let fault = |Change { needs, what }| {
            let (step, next) = match needs {
                Bump::Major => ("major", format!("{}.0.0", old.major.saturating_add(1))),
                _ => ("minor", format!("{}.{}.0", old.major, old.minor.saturating_add(1))),
            };
            format!("{what}, which needs a {step} bump from {old}, to {next}")
        };
        self.changes_since(baseline)
            .into_iter()
            .filter(|change| change.needs > made)
            .map(fault)
            .collect()
    }
}

struct Changes(Vec<Change>);

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl Changes {
    fn note(&mut self, needs: Bump, what: String) {
        self.0.push(Change { needs, what });
    }

    fn compare_sets(&mut self, kind: &str, old: &Value, new: &Value) {
        for (these, those, needs, verb) in
            [(old, new, Bump::Major, "removed"), (new, old, Bump::Minor, "added")]
        {
            for item in items(these).iter().filter(|item| !items(those).contains(item)) {
                self.note(needs, format!("{kind} {item} was {verb}"));
            }
        }
    }

    /// `prefix` leads up to an entry's name in a message.
    fn compare_tables(
        &mut self,
        prefix: &str,
        old: &Value,
        new: &Value,
        mut compare: impl FnMut(&mut Self, &str, &Value, &Value),
    ) {
        for (name, was) in entries(old) {
            match new.get(name) {
                Some(is) => compare(self, name, was, is),
                None => self.note(Bump::Major, format!("{prefix}{name} was removed")),
            }
        }
        for (name, _) in entries(new).filter(|(name, _)| old.get(name).is_none()) {
            self.note(Bump::Minor, format!("{prefix}{name} was added"));
        }
    }

    fn compare_schemas(&mut self, path: &str, old: &Value, new: &Value) {
        match (old["type"].as_str(), new["type"].as_str()) {
            (Some("array"), Some("array")) => {
                self.compare_schemas(&format!("{path}[]"), &old["items"], &new["items"])
            }
            (Some("object"), Some("object")) => {
                self.compare_tables(
                    &format!("the field {path}."),
                    &old["properties"],
                    &new["properties"],
                    |changes, name, was, is| {
                        let [was_required, is_required] = [old, new]
                            .map(|schema| items(&schema["required"]).contains(&name.into()));
                        // One way pages start to fail, and the other a consumer finds nothing where it counted on a value.
                        if was_required != is_required {
                            changes.note(
                                Bump::Major,
                                format!(
                                    "the field {path}.{name} became {}",
                                    if is_required { "required" } else { "optional" }
                                ),
                            );
                        }
                        changes.compare_schemas(&format!("{path}.{name}"), was, is);
                    },
                );
            }
            _ => match (includes(old, new), includes(new, old)) {
                (true, true) => {}
                (false, true) => self.note(Bump::Minor, format!("the type of {path} was widened")),
                (true, false) => self.note(Bump::Major, format!("the type of {path} was narrowed")),
                (false, false) => self.note(Bump::Major, format!("the type of {path} changed")),
            },
        }
    }
}

/// Whether `wide` accepts every value that `narrow` does.
fn includes(wide: &Value, narrow: &Value) -> bool {
    let keeps = |key| wide[key].is_null() || wide[key] == narrow[key];
    let keeps_type = keeps("type") || wide["type"] == "number" && narrow["type"] == "integer";
    let keeps_values = wide["enum"].is_null()
        || !narrow["enum"].is_null()
            && items(&narrow["enum"]).iter().all(|value| items(&wide["enum"]).contains(value));
    keeps_type && keeps_values && keeps("format") && keeps("pattern")
}
