//! Answers a plan's queries as elements open and close.
//!
//! A candidate is tried as soon as it opens. If the answer needs more of the page, the matcher
//! records a region: everything up to the end of the smallest open element that can supply it. Then
//! it tries again, and lets the region go.

use std::cmp::Reverse;
use std::collections::VecDeque;

use selectors::context::{QuirksMode, SelectorCaches};

use super::active::ActiveQueries;
use super::attributes::Attributes;
use super::builder::{Builder, Element, Leaf};
use super::halt::{Halt, ReplayReason, Step};
use super::names::{Name, Names};
use super::outline::{Outline, Shortfall};
use crate::dom::node::Node;
use crate::limits::Budget;
use crate::query::evaluate::Evaluator;
use crate::{Limits, Match, Matches, Plan};

pub(super) struct Matcher<'p> {
    plan: &'p Plan,
    pub(super) outline: Outline,
    quirks: QuirksMode,
    budget: Budget,
    caches: SelectorCaches,
    active: ActiveQueries<'p>,
    /// The depth of the open element whose end will end the region being recorded.
    region: Option<usize>,
    /// Queries and the elements that may answer them, in document order.
    candidates: VecDeque<(usize, u32)>,
    found: Vec<(usize, Match)>,
    /// How many of `found` no later markup can move or displace.
    confirmed: usize,
}

enum Verdict {
    Match(Match),
    NoMatch,
    /// Not known until the open element at this depth ends.
    Awaits(usize),
}

impl<'p> Matcher<'p> {
    pub(super) fn new(plan: &'p Plan, limits: Limits) -> Self {
        Self {
            plan,
            outline: Outline::new(plan.reads_siblings, limits.nodes),
            quirks: QuirksMode::Quirks,
            budget: Budget::new(limits),
            caches: SelectorCaches::default(),
            active: ActiveQueries::new(plan),
            region: None,
            candidates: VecDeque::new(),
            found: Vec::new(),
            confirmed: 0,
        }
    }

    pub(super) fn publish(&mut self, matches: &mut [Matches]) {
        for (query, found) in self.found.drain(..std::mem::take(&mut self.confirmed)) {
            matches[query].found.push(found);
            matches[query].settled = self.plan.queries[query].first_only;
        }
    }

    /// Queues the element that has just opened for the queries that it may answer.
    fn consider(&mut self, name: Name, index: u32) {
        let interest = self.active.interest_in(name, &self.outline.names);
        if !interest.reads_attributes() {
            return;
        }
        let fingerprint = self.outline.node(index).fingerprint();
        let depth = self.outline.depth() - 1;
        for query in interest.queries(fingerprint, self.outline.ancestry(depth)) {
            if self.candidates.back() != Some(&(query, index)) {
                self.budget.step(1);
                self.candidates.push_back((query, index));
            }
        }
        if let Some(looks_back) = interest.witness(fingerprint) {
            let until = depth.saturating_sub(usize::from(looks_back));
            self.region = Some(self.region.map_or(until, |region| region.min(until)));
        }
    }

    /// Decides candidates in order, up to the first that needs more of the page.
    fn resolve(&mut self) -> Step {
        while let Some(&(query, index)) = self.candidates.front() {
            match if self.active.contains(query) {
                self.judge(query, index)?
            } else {
                Verdict::NoMatch
            } {
                Verdict::Awaits(depth) => {
                    self.region = Some(depth);
                    break;
                }
                Verdict::Match(found) => {
                    self.found.push((query, found));
                    if self.plan.queries[query].first_only {
                        self.active.remove(query);
                    }
                }
                Verdict::NoMatch => {}
            }
            self.candidates.pop_front();
        }
        Ok(())
    }

    fn judge(&mut self, query: usize, index: u32) -> Result<Verdict, Halt> {
        let query = &self.plan.queries[query];
        let element = self.outline.node(index);
        let mut evaluator =
            Evaluator { budget: &self.budget, caches: &mut self.caches, quirks: self.quirks };

        let matched = evaluator.matches(&query.selector, element, None);
        let mut shortfall = self.outline.take_shortfall();
        let mut caches_misled = shortfall.is_some();
        let mut found = None;
        if matched && shortfall.is_none() {
            if !query.reads_content() || element.require_content().is_some() {
                found = Some(evaluator.capture(query, element)?);
            }
            shortfall = self.outline.take_shortfall();
            caches_misled = found.is_some() && shortfall.is_some();
        }
        self.budget.check()?;
        if caches_misled {
            self.caches = SelectorCaches::default();
        }
        match shortfall {
            None => Ok(found.map_or(Verdict::NoMatch, Verdict::Match)),
            Some(Shortfall::Awaits(Reverse(depth))) => Ok(Verdict::Awaits(depth)),
            Some(Shortfall::Lost) => Err(ReplayReason::OutOfReach.into()),
        }
    }
}

impl Builder for Matcher<'_> {
    const IS_EXACT: bool = true;

    fn source(&self) -> &str {
        &self.outline.source
    }

    fn names(&self) -> &Names {
        &self.outline.names
    }

    fn names_mut(&mut self) -> &mut Names {
        &mut self.outline.names
    }

    fn quirks(&self) -> QuirksMode {
        self.quirks
    }

    fn set_quirks(&mut self, quirks: QuirksMode) {
        self.quirks = quirks;
    }

    fn reads_comments(&self) -> bool {
        self.plan.reads_comments
    }

    fn is_recording(&self) -> bool {
        self.region.is_some()
    }

    fn reads_attributes_of(&mut self, name: Name) -> bool {
        self.is_recording() || self.active.interest_in(name, &self.outline.names).reads_attributes()
    }

    fn open(&mut self, element: Element) -> Step {
        let name = element.name;
        let index = self.outline.open(element)?;
        self.consider(name, index);
        if !self.is_recording() && !self.candidates.is_empty() {
            self.resolve()?;
        }
        if !self.is_recording() {
            self.outline.skip_content(index);
        }
        Ok(())
    }

    fn add(&mut self, leaf: Leaf) -> Step {
        if self.is_recording() {
            self.outline.add(leaf)?;
        }
        Ok(())
    }

    fn close(&mut self) -> Step {
        let Some(index) = self.outline.close() else { return Ok(()) };
        if self.region == Some(self.outline.depth()) {
            self.region = None;
            self.resolve()?;
        }
        if !self.is_recording() {
            self.outline.release(index);
        }
        Ok(())
    }

    fn confirm(&mut self) {
        self.confirmed = self.found.len();
    }

    fn merge_into_first(&mut self, name: Name, attributes: Option<&Attributes>) -> Step {
        let depth = usize::from(name == Name::BODY);
        let first = self.outline.open_element(depth);
        // Its markup or its microdata may be taken, with any attribute.
        let is_recorded = self.region.is_some_and(|region| region <= depth);
        let mut added = attributes.iter().flat_map(|all| all.iter(&self.outline.source));
        let matters = added.any(|(name, _)| {
            (is_recorded || self.plan.names_attribute(name))
                && first.is_none_or(|first| first.attribute(name).is_none())
        });
        if matters { Err(ReplayReason::LateAttributes.into()) } else { Ok(()) }
    }
}
