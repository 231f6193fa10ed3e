//! Selectors for an element, the most lasting first: by names, by a label beside it, and at last by position.

use std::fmt::{self, Display};

use sitely_extract::Element;

use super::index::{Id, Page};

/// Further up, only an ancestor with a very good name anchors a selector.
const NEAR_ANCESTORS: u32 = 6;
const NAMES_PER_ELEMENT: usize = 4;
const LABEL: u32 = 3;
const MAX_LABEL_BYTES: usize = 40;
pub(crate) const POSITION: u32 = 14;

/// How a step stands to the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Within,
    Child,
    Next,
}

#[derive(Clone, Copy)]
struct Step<'p> {
    link: Link,
    name: &'p str,
    contains: Option<&'p str>,
    place: Option<usize>,
}

/// A selector that the page's index can match.
pub(crate) struct Path<'p> {
    pub(crate) cost: u32,
    steps: Vec<Step<'p>>,
}

impl<'p> Step<'p> {
    fn new(link: Link, name: &'p str) -> Self {
        Self { link, name, contains: None, place: None }
    }
}

impl Path<'_> {
    pub(crate) fn has_position(&self) -> bool {
        self.steps.iter().any(|step| step.place.is_some())
    }

    fn has_label(&self) -> bool {
        self.steps.iter().any(|step| step.contains.is_some())
    }
}

impl Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Step { link, name, contains, place }) in self.steps.iter().enumerate() {
            let link = match link {
                Link::Within => "",
                Link::Child => "> ",
                Link::Next => "+ ",
            };
            write!(f, "{}{link}{name}", if index > 0 { " " } else { "" })?;
            contains.map_or(Ok(()), |text| write!(f, ":contains('{text}')"))?;
            place.map_or(Ok(()), |place| write!(f, ":nth-of-type({place})"))?;
        }
        Ok(())
    }
}

impl<'t> Page<'t> {
    /// Selectors that match `element`, from `within` if that is given. They use only what the stream can answer as a
    /// tag opens.
    pub fn selectors_for(&self, element: Element<'t>, within: Option<Element<'t>>) -> Vec<String> {
        let id = |element| self.nodes.iter().position(|node| node.element == element);
        let paths = id(element).map(|own| self.paths(own, within.and_then(id))).unwrap_or_default();
        paths.iter().filter(|path| !path.has_label()).map(Path::to_string).collect()
    }

    /// Cheapest first. Each matches the element, and maybe others before it.
    pub(crate) fn paths(&self, id: Id, scope: Option<Id>) -> Vec<Path<'_>> {
        let (mut paths, own) = (Vec::new(), self.names(id));
        let mut add = |cost, steps: &[_]| paths.push(Path { cost, steps: steps.to_vec() });
        let placed = |id: Id| Step {
            place: Some(self.nodes[id].place),
            ..Step::new(Link::Child, &self.nodes[id].names[0].css)
        };
        own.iter().for_each(|(cost, name)| add(*cost, &[Step::new(Link::Within, name)]));
        let (mut positions, mut parent) = (vec![placed(id)], None);
        for (distance, ancestor) in
            (0..).zip(self.ancestors(id).take_while(|own| Some(*own) != scope))
        {
            for (anchor_cost, name) in self.names(ancestor) {
                let anchor = Step::new(Link::Within, name);
                for (own_cost, own) in
                    own.iter().filter(|_| distance < NEAR_ANCESTORS || anchor_cost <= 2)
                {
                    // A plain tag is as good as its anchor.
                    let cost = anchor_cost + own_cost
                        - u32::from(anchor_cost <= 2 && *own_cost > 3) * 2
                        + distance.min(6) / 2;
                    add(cost, &[anchor, Step::new(Link::Within, own)]);
                    match parent {
                        None => add(cost + 1, &[anchor, Step::new(Link::Child, own)]),
                        Some(parent) => add(
                            cost + 2,
                            &[anchor, Step::new(Link::Within, parent), Step::new(Link::Child, own)],
                        ),
                    }
                }
                if distance < 2 * NEAR_ANCESTORS {
                    add(
                        anchor_cost + POSITION + 3 * distance,
                        &[&[anchor], &positions[..]].concat(),
                    );
                }
            }
            parent = parent.or(self.names(ancestor).iter().min().map(|(_, name)| *name));
            positions.insert(0, placed(ancestor));
        }
        if scope.is_some() {
            add(POSITION + 3 * positions.len() as u32, &positions);
        }
        paths.extend(self.labelled_paths(id, scope));
        paths.sort_by_cached_key(|path| (path.cost, path.to_string().len()));
        paths
    }

    /// By a short text that stands before it, or beside it in its parent.
    fn labelled_paths(&self, id: Id, scope: Option<Id>) -> Vec<Path<'_>> {
        let (mut paths, own) = (Vec::new(), self.names(id));
        for (distance, holder) in (0..3).zip(self.lineage(id).take_while(|own| Some(*own) != scope))
        {
            let node = &self.nodes[holder];
            let beside = node.text().split_once(self.nodes[id].text()).filter(|_| distance > 0);
            let beside = beside.and_then(|(before, after)| {
                label(before).or(label(after).filter(|_| before.is_empty()))
            });
            let before = node
                .previous
                .and_then(|previous| Some((previous, label(self.nodes[previous].text())?)));
            for (bearer, text) in before.into_iter().chain(beside.map(|text| (holder, text))) {
                let is_plainly_label = text.ends_with(':')
                    || matches!(self.nodes[bearer].tag(), "th" | "dt" | "label");
                for (name_cost, name) in self.names(bearer) {
                    let cost =
                        LABEL + distance + name_cost.min(6) / 2 + 3 * u32::from(!is_plainly_label);
                    let mut steps =
                        vec![Step { contains: Some(text), ..Step::new(Link::Within, name) }];
                    steps.extend(
                        (bearer != holder).then(|| Step::new(Link::Next, &node.names[0].css)),
                    );
                    if distance == 0 {
                        paths.push(Path { cost, steps });
                        continue;
                    }
                    for (own_cost, own) in &own {
                        let steps = [&steps[..], &[Step::new(Link::Within, own)]].concat();
                        paths.push(Path { cost: cost + own_cost / 3, steps });
                    }
                }
            }
        }
        paths
    }

    fn names(&self, id: Id) -> Vec<(u32, &str)> {
        self.nodes[id]
            .names
            .iter()
            .take(1 + NAMES_PER_ELEMENT)
            .map(|name| (name.cost, name.css.as_str()))
            .collect()
    }

    /// In document order.
    pub(crate) fn matches<'m>(
        &'m self,
        path: &'m Path<'_>,
        scope: Option<Id>,
    ) -> impl Iterator<Item = Id> + 'm {
        let named = path
            .steps
            .last()
            .and_then(|last| self.by_name.get(last.name))
            .map_or(&[][..], Vec::as_slice);
        let span = self.span(scope);
        let inside = named[named.partition_point(|id| *id < span.start)..]
            .iter()
            .copied()
            .take_while(move |id| *id < span.end);
        inside.filter(move |id| Some(*id) != scope && self.is_match(*id, &path.steps, scope))
    }

    fn is_match(&self, id: Id, steps: &[Step<'_>], scope: Option<Id>) -> bool {
        let (node, Some((step, earlier))) = (&self.nodes[id], steps.split_last()) else {
            return true;
        };
        let follows = |other: Id| Some(other) != scope && self.is_match(other, earlier, scope);
        node.has_name(step.name)
            && step.place.is_none_or(|place| place == node.place)
            && step
                .contains
                .is_none_or(|text| node.text.as_ref().is_none_or(|own| own.contains(text)))
            && match step.link {
                link if earlier.is_empty() => link == Link::Within || node.parent == scope,
                Link::Within => {
                    self.ancestors(id).take_while(|own| Some(*own) != scope).any(follows)
                }
                Link::Child => node.parent.is_some_and(follows),
                Link::Next => node.previous.is_some_and(follows),
            }
    }
}

/// A text with a number in it is a value, and not the name of one.
fn label(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| {
        (2..=MAX_LABEL_BYTES).contains(&text.len())
            && text.starts_with(char::is_alphabetic)
            && !text.contains(|c: char| c.is_numeric() || "'\"\\".contains(c))
    })
}
