//! JavaScript literals, and the few calls with which serialisers and minifiers write them.

use foldhash::HashMap;
use serde_json::Value;

use super::error::ScriptError;
use super::graph::{MAX_DEPTH, Term, expand};
use super::lexer::Lexer;
use crate::{LimitError, Limits};

type Parsed<T = Term> = Result<T, ScriptError>;

/// The JavaScript literal that `text` starts with. A part that only running it could give is null.
#[doc(hidden)]
pub fn literal(text: &str, limits: Limits) -> Result<Value, ScriptError> {
    Parser::new(text, limits).skipping_code().whole_value()
}

/// JSON as templates write it: with comments, trailing commas or single quotes, and nothing to run.
pub(crate) fn loose_json(text: &str, limits: Limits) -> Result<Value, ScriptError> {
    Parser::new(text, limits).first_value()
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    limits: Limits,
    skips_code: bool,
    /// The parameters of the function that wraps the value, by their slots.
    parameters: HashMap<&'t str, usize>,
    slots: Vec<Term>,
    nodes: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, limits: Limits) -> Self {
        let (parameters, slots, nodes, depth) = Default::default();
        Self { lexer: Lexer::new(text), limits, skips_code: false, parameters, slots, nodes, depth }
    }

    /// Has a member that is code read as null. Otherwise it is an error.
    fn skipping_code(self) -> Self {
        Self { skips_code: true, ..self }
    }

    /// Whatever follows the value is left unread.
    fn first_value(mut self) -> Parsed<Value> {
        let Some(root) = self.value()? else { return self.lexer.expected("a value") };
        self.written_out(root)
    }

    /// The value must not be the start of a longer expression.
    fn whole_value(mut self) -> Parsed<Value> {
        match (self.value()?, self.lexer.peek()) {
            (Some(root), next) if next.is_none_or(|c| !"+-*/%?&|.[]<>=".contains(c)) => {
                self.written_out(root)
            }
            _ => self.lexer.expected("a value that needs no running"),
        }
    }

    fn written_out(self, root: Term) -> Parsed<Value> {
        Ok(if self.slots.is_empty() {
            root.into_value()
        } else {
            expand(&root, &self.slots, self.limits)?
        })
    }

    /// `None` if it is code, of which a first part may have been read.
    fn value(&mut self) -> Parsed<Option<Term>> {
        (self.nodes, self.depth) = (self.nodes + 1, self.depth + 1);
        if self.nodes > self.limits.nodes {
            return Err(LimitError::Nodes(self.limits.nodes).into());
        } else if self.depth > MAX_DEPTH {
            return Err(LimitError::Depth(MAX_DEPTH).into());
        }
        let value = match self.lexer.peek() {
            None | Some(',' | ';' | ')' | ']' | '}') => return self.lexer.expected("a value"),
            Some('"' | '\'' | '`') => self.lexer.string()?.map(|text| Term::Scalar(text.into())),
            Some('0'..='9' | '.') if !self.lexer.rest.starts_with("...") => {
                self.lexer.number("")?.map(Term::Scalar)
            }
            Some('-')
                if self.lexer.rest[1..].starts_with(|c: char| c.is_ascii_digit() || c == '.') =>
            {
                self.lexer.eat("-");
                self.lexer.number("-")?.map(Term::Scalar)
            }
            _ if self.lexer.eat("{") => Some(self.object()?),
            _ if self.lexer.eat("[") => Some(Term::List(self.items("]")?)),
            _ if self.depth == 1 && self.lexer.eat("(") => self.in_brackets()?,
            _ => self.word()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    /// A value within an object, a list or a call.
    fn member(&mut self) -> Parsed {
        match (self.value()?, self.lexer.peek()) {
            (Some(term), Some(',' | ';' | ')' | ']' | '}')) => Ok(term),
            // A string or a number straight after another is a missing comma, or an unescaped quote.
            (value, Some(next))
                if self.skips_code && (value.is_none() || "+-*/%?&|.([<>=!".contains(next)) =>
            {
                self.lexer.skip_code().map(|()| Term::NULL)
            }
            _ => self.lexer.expected("`,` or a closing bracket"),
        }
    }

    fn items(&mut self, end: &str) -> Parsed<Vec<Term>> {
        let mut items = Vec::new();
        while !self.lexer.eat(end) {
            let is_hole = self.lexer.peek() == Some(',') && items.len() < self.limits.nodes;
            items.push(if is_hole { Term::NULL } else { self.member()? });
            self.nodes += usize::from(is_hole);
            if !self.lexer.eat(",") {
                return self.lexer.require(end).map(|()| items);
            }
        }
        Ok(items)
    }

    fn object(&mut self) -> Parsed {
        let mut members = Vec::new();
        while !self.lexer.eat("}") {
            let key = self.key()?;
            if self.skips_code && matches!(self.lexer.peek(), Some('(' | ',' | '}')) {
                // A method, or the shorthand for a variable.
                self.lexer.skip_code()?;
            } else {
                self.lexer.require(":")?;
                members.push((key, self.member()?));
            }
            if !self.lexer.eat(",") {
                self.lexer.require("}")?;
                break;
            }
        }
        Ok(Term::Object(members))
    }

    fn key(&mut self) -> Parsed<String> {
        match self.lexer.peek() {
            Some('"' | '\'') => Ok(self.lexer.string()?.unwrap_or_default()),
            _ => self.lexer.name().map(str::to_owned),
        }
    }

    fn word(&mut self) -> Parsed<Option<Term>> {
        let constants = [("true", true), ("!0", true), ("false", false), ("!1", false)];
        if let Some((_, value)) = constants.into_iter().find(|(word, _)| self.lexer.eat(word)) {
            return Ok(Some(Term::Scalar(value.into())));
        }
        let nothing = ["null", "undefined", "void 0", "NaN", "Infinity", "-Infinity"];
        if nothing.iter().any(|word| self.lexer.eat(word)) {
            return Ok(Some(Term::NULL));
        }
        let calls = [
            "JSON.parse(",
            "Object.create(",
            "Array(",
            "new Date(",
            "new Set(",
            "new Map(",
            "Object.freeze(",
        ];
        let Some(call) = calls.into_iter().find(|call| self.lexer.eat(call)) else {
            return Ok(self
                .lexer
                .name()
                .ok()
                .and_then(|name| self.parameters.get(name).copied())
                .map(Term::slot));
        };
        Ok(match (call, self.items(")")?.into_iter().next()) {
            ("JSON.parse(", Some(Term::Scalar(Value::String(json)))) => {
                let mut inner = Parser {
                    nodes: self.nodes,
                    depth: self.depth,
                    ..Parser::new(&json, self.limits)
                };
                let term = inner.value()?;
                self.nodes = inner.nodes;
                term
            }
            ("JSON.parse(", _) => None,
            ("Object.create(", _) => Some(Term::Object(Vec::new())),
            ("Array(", _) => Some(Term::List(Vec::new())),
            (_, argument) => argument,
        })
    }

    /// `(value)`, or Nuxt 2's `(function(a, b) { a.x = b; return {…} }(arguments))`.
    fn in_brackets(&mut self) -> Parsed<Option<Term>> {
        if !self.lexer.eat("function") {
            return Ok(self.value()?.filter(|_| self.lexer.eat(")")));
        }
        self.lexer.require("(")?;
        while !self.lexer.eat(")") {
            let slot = self.parameters.len();
            self.parameters.insert(self.lexer.name()?, slot);
            self.lexer.eat(",");
            if slot > self.limits.nodes {
                return Err(LimitError::Nodes(self.limits.nodes).into());
            }
        }
        self.lexer.require("{")?;
        let mut assignments = Vec::new();
        while !self.lexer.eat("return") {
            assignments.push(self.assignment()?);
        }
        let root = self.member()?;
        self.lexer.eat(";");
        self.lexer.require("}")?;
        self.lexer.eat(")");
        self.lexer.require("(")?;
        self.parameters.clear();
        self.slots = self.items(")")?;
        self.lexer.eat(")");
        for (slot, key, term) in assignments {
            match (self.slots.get_mut(slot), key.parse::<usize>()) {
                (Some(Term::Object(members)), _) => members.push((key, term)),
                (Some(Term::List(items)), Ok(index)) if index < items.len() => items[index] = term,
                (Some(Term::List(items)), Ok(_)) => items.push(term),
                _ => {
                    return Err(ScriptError::Syntax(
                        "it assigns to what is not an object".to_owned(),
                    ));
                }
            }
        }
        Ok(Some(root))
    }

    /// `a.key = value;` or `a[0] = value;`, where `a` is a parameter.
    fn assignment(&mut self) -> Parsed<(usize, String, Term)> {
        let Some(&slot) = self.parameters.get(self.lexer.name()?) else {
            return self.lexer.expected("a parameter or `return`");
        };
        let end = if self.lexer.eat("[") { "]" } else { self.lexer.require(".").map(|()| "")? };
        let key = self.key()?;
        self.lexer.require(end)?;
        self.lexer.require("=")?;
        let term = self.member()?;
        self.lexer.require(";").map(|()| (slot, key, term))
    }
}
