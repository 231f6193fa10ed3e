//! Values that refer to one another, and their expansion into JSON.

use serde_json::Value;

use crate::limits::Budget;
use crate::{LimitError, Limits};

/// As serde_json's, so that the result can be stored and read again.
pub(super) const MAX_DEPTH: usize = 100;

#[derive(Debug, Clone)]
pub(super) enum Term {
    /// Neither a list nor an object.
    Scalar(Value),
    List(Vec<Term>),
    Object(Vec<(String, Term)>),
    /// One of the graph's slots, and the keys to follow within it.
    Reference(usize, Vec<String>),
}

impl Term {
    pub(super) const NULL: Self = Self::Scalar(Value::Null);

    pub(super) fn slot(index: usize) -> Self {
        Self::Reference(index, Vec::new())
    }

    /// For a term with no slots to refer to. It is no larger than its text, so nothing is counted or copied.
    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => items.into_iter().map(Self::into_value).collect(),
            Self::Object(members) => {
                members.into_iter().map(|(key, member)| (key, member.into_value())).collect()
            }
            Self::Reference(..) => Value::Null,
        }
    }

    fn member(&self, key: &str) -> Option<&Self> {
        match self {
            Self::List(items) => items.get(key.parse::<usize>().ok()?),
            Self::Object(members) => {
                members.iter().rfind(|(own, _)| own == key).map(|(_, term)| term)
            }
            Self::Scalar(_) | Self::Reference(..) => None,
        }
    }

    fn length(&self) -> usize {
        if let Self::Object(members) = self { members.len() } else { 1 }
    }
}

/// A few references can stand for a great deal, so all that is written out is counted.
pub(super) fn expand(root: &Term, slots: &[Term], limits: Limits) -> Result<Value, LimitError> {
    Expansion { slots, open: Vec::new(), nodes: 0, limits, budget: Budget::new(limits) }.value(root)
}

struct Expansion<'g> {
    slots: &'g [Term],
    /// What is being written out, outermost first.
    open: Vec<&'g Term>,
    nodes: usize,
    limits: Limits,
    budget: Budget,
}

impl<'g> Expansion<'g> {
    /// A value within itself is null there.
    fn value(&mut self, term: &'g Term) -> Result<Value, LimitError> {
        self.nodes += 1;
        if self.nodes > self.limits.nodes {
            return Err(LimitError::Nodes(self.limits.nodes));
        }
        let target = self.follow(term, 0);
        self.budget.check()?;
        let Some(term) =
            target.filter(|term| !self.open.iter().any(|open| std::ptr::eq(*open, *term)))
        else {
            return Ok(Value::Null);
        };
        if self.open.len() == MAX_DEPTH {
            return Err(LimitError::Depth(MAX_DEPTH));
        }
        self.open.push(term);
        let value = match term {
            Term::Scalar(value) => {
                self.budget.capture(value.as_str().map_or(0, str::len)).map(|()| value.clone())
            }
            Term::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Term::Object(members) => (members.iter())
                .map(|(key, member)| {
                    self.budget.capture(key.len())?;
                    Ok((key.clone(), self.value(member)?))
                })
                .collect(),
            Term::Reference(..) => Ok(Value::Null),
        };
        self.open.pop();
        value
    }

    fn follow(&self, term: &'g Term, hops: usize) -> Option<&'g Term> {
        let Term::Reference(slot, keys) = term else { return Some(term) };
        let step = |term: &'g Term| {
            self.follow(
                Some(term).filter(|term| hops < MAX_DEPTH && self.budget.step(term.length()))?,
                hops + 1,
            )
        };
        keys.iter().try_fold(step(self.slots.get(*slot)?)?, |term, key| step(term.member(key)?))
    }
}
