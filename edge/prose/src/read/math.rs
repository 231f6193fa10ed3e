//! Mathematics as TeX, from whichever notation a page has.

use sitely_extract::FlatNode;

use crate::view::{Role, View, one_line};

/// MathML that is nested deeper gives nothing.
const MAX_DEPTH: usize = 40;

/// Its TeX, and whether it is displayed on a line of its own.
pub(super) fn formula(element: FlatNode<'_>) -> Option<(String, bool)> {
    let all = || [element].into_iter().chain(element.descendants());
    let math = all().find(|node| node.name() == "math");
    let stated =
        all().find(|node| node.attribute("encoding").is_some_and(|own| own.contains("tex")));
    let written = match (stated, math) {
        (Some(annotation), _) => text_of(annotation),
        (_, Some(math)) => {
            math.attribute("alttext").map_or_else(|| from_math_ml(math, 0), String::from)
        }
        _ => element.attribute("alt").map_or_else(|| text_of(element), String::from),
    };
    let written = one_line(&written);
    let pairs = [
        (r"\(", r"\)"),
        (r"\[", r"\]"),
        ("$$", "$$"),
        ("$", "$"),
        (r"{\displaystyle ", "}"),
        (r"{\textstyle ", "}"),
    ];
    let bare =
        pairs.iter().find_map(|(open, close)| written.strip_prefix(open)?.strip_suffix(close));
    let says_block = |node: FlatNode<'_>| {
        node.attribute("display").is_some_and(|own| matches!(&*own, "block" | "true"))
            || node.attribute("type").is_some_and(|own| own.contains("mode=display"))
            || node.attribute("class").is_some_and(|own| own.contains("display"))
    };
    let is_displayed = [r"\[", "$$", r"\begin"].iter().any(|open| written.starts_with(open))
        || math.into_iter().chain([element]).any(says_block);
    let tex = harmless(bare.unwrap_or(&written));
    (!tex.is_empty()).then_some((tex, is_displayed))
}

/// The same formula, without what a reader of plain CommonMark would take for markup, and with its braces paired.
pub(super) fn harmless(tex: &str) -> String {
    let (mut safe, mut depth, mut chars) = (String::new(), 0_usize, tex.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('|') => safe.push_str(r"\Vert "),
                Some('<' | '`' | '$') | None => {}
                Some(escaped) => safe.extend([c, escaped]),
            },
            '<' => safe.push_str(r"\lt "),
            '`' => safe.push('\''),
            '$' => {}
            '}' if depth == 0 => {}
            '(' if safe.ends_with(']') => safe.push_str(" ("),
            _ => {
                depth = depth + usize::from(c == '{') - usize::from(c == '}');
                safe.push(c);
            }
        }
    }
    let safe = one_line(&(safe + &"}".repeat(depth)));
    safe.trim_end_matches(['\\', ' ']).to_owned()
}

fn text_of(element: FlatNode<'_>) -> String {
    element.descendants().map(FlatNode::text).collect()
}

fn from_math_ml(element: FlatNode<'_>, depth: usize) -> String {
    let children =
        element.children().filter(|child| child.name_index().is_some() && depth < MAX_DEPTH);
    let parts: Vec<_> = children.map(|child| from_math_ml(child, depth + 1)).collect();
    let token =
        || one_line(&text_of(element)).replace('{', r"\{").replace('}', r"\}").replace('%', r"\%");
    match (element.name(), &parts[..]) {
        ("mi" | "mn" | "mo", _) => token(),
        ("mtext" | "ms", _) => format!(r"\text{{{}}}", token()),
        ("mfrac", [over, under]) => format!(r"\frac{{{over}}}{{{under}}}"),
        ("msup", [base, up]) => format!("{}^{}", group(base), group(up)),
        ("msub" | "munder", [base, down]) => format!("{}_{}", group(base), group(down)),
        ("msubsup" | "munderover", [base, down, up]) => {
            format!("{}_{}^{}", group(base), group(down), group(up))
        }
        ("mover", [base, up]) => format!(r"\overset{{{up}}}{{{base}}}"),
        ("msqrt", _) => format!(r"\sqrt{{{}}}", parts.concat()),
        ("mroot", [base, degree]) => format!(r"\sqrt[{degree}]{{{base}}}"),
        ("mfenced", _) => format!("({})", parts.join(", ")),
        ("mtable", _) => format!(r"\begin{{matrix}} {} \end{{matrix}}", parts.join(r" \\ ")),
        ("mtr", _) => parts.join(" & "),
        ("annotation" | "annotation-xml" | "mphantom", _) => String::new(),
        _ => parts.concat(),
    }
}

fn group(tex: &str) -> String {
    if tex.chars().count() == 1 { tex.to_owned() } else { format!("{{{tex}}}") }
}

/// An exponent or an index, in the characters for that or else after `^` or `_`. Run on, 10<sup>3</sup> would
/// read as 103.
pub(super) fn raised(view: &View<'_>, element: FlatNode<'_>) -> Option<String> {
    let is_plain = |node: FlatNode<'_>| {
        matches!(view.role(node), Role::Text | Role::Inline | Role::Bold | Role::Italic)
    };
    let is_short = element.inside().len() <= 6 && element.descendants().all(is_plain);
    let text = is_short.then(|| text_of(element)).filter(|text| (1..=24).contains(&text.len()))?;
    let (forms, sign) = if view.role(element) == Role::Superscript {
        ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", '^')
    } else {
        ("₀₁₂₃₄₅₆₇₈₉₊₋₋", '_')
    };
    let raise = |c: char| forms.chars().nth("0123456789+-−".chars().position(|own| own == c)?);
    let is_term = !text.starts_with('.')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-−./=".contains(c))
        && !text.chars().all(char::is_alphabetic);
    // The others end an ordinal: 2e, 1o, 1a.
    let is_variable = text.len() == 1
        && text.starts_with(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'e' | 'o' | 'a'));
    (text.chars().map(raise).collect::<Option<String>>())
        .or_else(|| is_variable.then(|| format!("{sign}{text}")))
        .or_else(|| is_term.then(|| format!("{sign}({text})")))
}
