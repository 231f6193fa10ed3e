//! The little of CSS that says whether an element is seen. Only a page's own `<style>` is at hand, and of
//! that only the rules for one class or one id are certain.

use std::cell::LazyCell;
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;
use memchr::{memchr_iter, memchr2, memrchr2, memrchr3};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Display {
    Usual,
    Transparent,
    /// Its text has no colour, or that of its background.
    Inkless,
    /// Its font has no size.
    Sizeless,
    Hidden,
}

/// What a list of declarations does to an element.
pub(super) fn display_of(declarations: &str) -> Display {
    let (mut display, mut is_flat, mut is_clipped) = (Display::Usual, false, false);
    let (mut rest, mut colours) = (declarations, [None; 2]);
    while let Some((property, after)) = rest.split_once(':') {
        let value;
        (value, rest) = after.split_once(';').unwrap_or((after, ""));
        let property = property.rsplit(';').next().unwrap_or(property).trim_ascii();
        let value = value.split('!').next().unwrap_or(value).trim_ascii();
        let (is, says) = (
            |name: &str| property.eq_ignore_ascii_case(name),
            |word: &str| value.eq_ignore_ascii_case(word),
        );
        let number = || {
            value
                .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%')
                .parse::<f32>()
                .ok()
        };
        let is_zero = || number() == Some(0.0);
        if is("display") && says("none")
            || is("visibility") && (says("hidden") || says("collapse"))
            || (is("left") || is("top") || is("text-indent") || is("margin-left"))
                && number().is_some_and(|offset| offset <= -999.0)
            || is("clip") && (value.starts_with("rect(0") || value.starts_with("rect(1px"))
        {
            return Display::Hidden;
        }
        if is("opacity") && is_zero() {
            display = Display::Transparent;
        } else if is("font-size")
            && number().is_some_and(|size| size == 0.0 || size <= 1.0 && value.ends_with("px"))
        {
            display = Display::Sizeless;
        } else if is("color") && says("transparent") && !declarations.contains("background-clip") {
            display = Display::Inkless;
        }
        colours[0] = colours[0].or(is("color").then_some(value));
        colours[1] = colours[1].or((is("background") || is("background-color")).then_some(value));
        is_flat |= (is("height") || is("max-height") || is("width")) && is_zero();
        is_clipped |= is("overflow") && says("hidden");
    }
    if matches!(colours, [Some(ink), Some(paper)] if colour(ink) == colour(paper) && colour(ink).starts_with('#'))
    {
        display = Display::Inkless;
    }
    // A box without height may still have its padding, as those that hold a picture's ratio do.
    if is_flat && is_clipped && !declarations.contains("padding") {
        Display::Hidden
    } else {
        display
    }
}

/// One spelling for the usual ones.
fn colour(written: &str) -> String {
    match &*written.to_ascii_lowercase() {
        "white" => "#ffffff".to_owned(),
        "black" => "#000000".to_owned(),
        short if short.len() == 4 && short.starts_with('#') => {
            short.chars().flat_map(|c| [c, c]).skip(1).collect()
        }
        other => other.to_owned(),
    }
}

/// The selectors `.name` and `#name` that some rule hides, and that no other rule shows again.
#[derive(Default)]
pub(super) struct Hidden<'t> {
    classes: HashSet<&'t str>,
    ids: HashSet<&'t str>,
}

impl<'t> Hidden<'t> {
    pub(super) fn by(sheets: impl Iterator<Item = &'t str>) -> Self {
        static FINDERS: LazyLock<[Finder<'static>; 5]> =
            LazyLock::new(|| ["display", "visibility", "-999", "000px", "rect("].map(Finder::new));
        let (mut hidden, mut showing) = (Self::default(), Vec::new());
        for rule in sheets
            .flat_map(|sheet| FINDERS.iter().flat_map(move |finder| rules_with(finder, sheet)))
        {
            if ["block", "flex", "grid", "inline", "table", "visible", "contents"]
                .iter()
                .any(|own| rule.value.starts_with(own))
            {
                showing.push(rule);
                continue;
            }
            let mut names = rule
                .selectors
                .split(',')
                .map(str::trim_ascii)
                .filter(|own| is_single_name(own))
                .peekable();
            if !rule.is_conditional
                && names.peek().is_some()
                && display_of(rule.declarations) == Display::Hidden
            {
                names.for_each(|name| _ = hidden.set_for(name).insert(&name[1..]));
            }
        }
        if !hidden.classes.is_empty() || !hidden.ids.is_empty() {
            for rule in showing {
                // A rule may display a box, and hide it in another way.
                let shows = LazyCell::new(|| display_of(rule.declarations) != Display::Hidden);
                for name in subjects(rule.selectors) {
                    let set = hidden.set_for(name);
                    if set.contains(&name[1..]) && *shows {
                        set.remove(&name[1..]);
                    }
                }
            }
        }
        hidden
    }

    pub(super) fn has_class(&self, class: &str) -> bool {
        self.classes.contains(class)
    }

    pub(super) fn has_id(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    fn set_for(&mut self, name: &str) -> &mut HashSet<&'t str> {
        if name.starts_with('#') { &mut self.ids } else { &mut self.classes }
    }
}

struct Rule<'t> {
    selectors: &'t str,
    declarations: &'t str,
    /// What follows the word that it was found by.
    value: &'t str,
    /// Whether it is within another, such as `@media`.
    is_conditional: bool,
}

/// The rules whose declarations have a word. Most of a sheet is only searched, since it can be most of a page.
fn rules_with<'t>(word: &'t Finder<'_>, sheet: &'t str) -> impl Iterator<Item = Rule<'t>> {
    let (bytes, mut read, mut depth) = (sheet.as_bytes(), 0, 0_isize);
    std::iter::from_fn(move || {
        loop {
            let at = read + word.find(&bytes[read..])?;
            let (before, end) = (&bytes[read..at], at + memchr2(b'{', b'}', &bytes[at..])?);
            depth += memchr_iter(b'{', before).count() as isize
                - memchr_iter(b'}', before).count() as isize;
            let from = std::mem::replace(&mut read, end);
            let Some(open) = memrchr2(b'{', b'}', before)
                .map(|open| from + open)
                .filter(|open| bytes[*open] == b'{' && bytes[end] == b'}')
            else {
                continue;
            };
            // A comment or another rule stands before it.
            let start =
                memrchr3(b'/', b'{', b'}', &bytes[from..open]).map_or(from, |last| from + last + 1);
            let value = sheet[at + word.needle().len()..end].trim_start_matches([':', ' ']);
            return Some(Rule {
                selectors: &sheet[start..open],
                declarations: &sheet[open + 1..end],
                value,
                is_conditional: depth > 1,
            });
        }
    })
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn is_single_name(selector: &str) -> bool {
    selector.len() > 1
        && selector.starts_with(['.', '#'])
        && selector.bytes().skip(1).all(is_in_name)
}

/// The names that selectors end in: the `.b` and `#c` of `.a > p.b#c:hover`.
fn subjects(selectors: &str) -> impl Iterator<Item = &str> {
    let (mut name_end, mut is_subject) = (selectors.len(), true);
    selectors.bytes().enumerate().rev().filter(|(_, byte)| !is_in_name(*byte)).filter_map(
        move |(at, byte)| {
            let end = std::mem::replace(&mut name_end, at);
            match byte {
                b'.' | b'#' if is_subject => return selectors.get(at..end),
                b',' => is_subject = true,
                b' ' | b'>' | b'+' | b'~'
                    if end > at + 1 || selectors[end..].starts_with(['.', '#']) =>
                {
                    is_subject = false
                }
                _ => {}
            }
            None
        },
    )
}
