//! The simple selectors that match an element, and how likely each is to last.

/// Attributes that sites set for machines, and so rarely change for looks.
const HOOKS: [&str; 10] = [
    "itemprop",
    "data-testid",
    "data-test-id",
    "data-test",
    "data-qa",
    "property",
    "name",
    "rel",
    "itemtype",
    "role",
];
/// The first words of classes that say how something looks, and not what it is.
const LOOKS: &str = "align bg block bold border btn clearfix col color container d flex float font fs fw gap grid h hidden \
    inline items justify large left m mb md ml mr mt mx my no p pb pl position pr pt px py relative right rounded row sm small \
    text u w width wrapper";
/// Words of classes that come and go with an element's state or place.
const STATES: &str = "active current even first has is last odd open selected";
const MAX_CLASSES: usize = 12;

/// What it costs that a name comes from a site's build, and so lasts until the next one.
pub(crate) const GENERATED: u32 = 7;
/// What it costs that a name belongs to one page.
pub(crate) const PARTICULAR: u32 = 24;

pub(crate) struct Name {
    pub(crate) cost: u32,
    pub(crate) css: String,
}

/// Those of a name, in lower case, however they are joined.
pub(crate) fn words_in(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        last = c;
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// What it costs that a name looks made by a program.
pub(crate) fn volatility(name: &str) -> u32 {
    let cost = |part: &str| {
        let count = |test: fn(&u8) -> bool| part.bytes().filter(test).count();
        let digits = count(u8::is_ascii_digit);
        let capitals = part.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
        let is_mixed =
            part.trim_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit());
        if digits >= 3 && !is_mixed || part.len() > 40 {
            PARTICULAR
        } else if is_mixed
            || capitals >= 2 && part.len() <= 7 && count(u8::is_ascii_lowercase) > 0
            || matches!(part, "css" | "sc" | "jsx")
        {
            GENERATED
        } else {
            2 * u32::from(digits > 0)
        }
    };
    name.split(|c: char| !c.is_alphanumeric()).map(cost).max().unwrap_or_default()
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn class_cost(class: &str) -> u32 {
    let is_among = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    let is_look = class.split('-').next().is_some_and(|first| is_among(LOOKS, first));
    2 + volatility(class)
        + 4 * u32::from(is_look)
        + 6 * u32::from(class.split(['-', '_']).any(|word| is_among(STATES, word)))
}

/// The first is its tag.
pub(super) fn names_of(tag: &str, attributes: &[(String, String)]) -> Vec<Name> {
    let tag = if is_identifier(tag) { tag } else { "*" };
    let cost = match tag {
        "h1" | "title" => 2,
        "div" | "span" | "*" => 6,
        _ => 4,
    };
    let mut names = vec![Name { cost, css: tag.to_owned() }];
    let mut add = |cost, css| names.push(Name { cost, css });
    for (name, value) in attributes {
        let is_quotable =
            value.len() < 80 && !value.is_empty() && !value.contains(['\'', '"', '\\', '\n']);
        match name.as_str() {
            "id" if is_identifier(value) => add(1 + volatility(value), format!("#{value}")),
            "class" => {
                for class in
                    value.split_whitespace().filter(|class| is_identifier(class)).take(MAX_CLASSES)
                {
                    add(class_cost(class), format!("{tag}.{class}"));
                }
            }
            "href" if tag == "a" => {
                link_names(value).into_iter().for_each(|test| add(4, format!("a[href{test}]")))
            }
            "role" | "rel" if is_quotable => add(3, format!("{tag}[{name}='{value}']")),
            hook if HOOKS.contains(&hook) && is_quotable => {
                add(1 + volatility(value), format!("{tag}[{hook}='{value}']"))
            }
            other if other.starts_with("data-") && is_identifier(other) => {
                add(5 + volatility(other), format!("{tag}[{other}]"));
                if is_identifier(value) && value.len() < 40 {
                    add(6 + volatility(value), format!("{tag}[{other}='{value}']"));
                }
            }
            _ => {}
        }
    }
    names[1..].sort_by(|one, other| (one.cost, &one.css).cmp(&(other.cost, &other.css)));
    names.dedup_by(|one, other| one.css == other.css);
    names
}

/// What a link leads to says what it is: `/author/…` to an author.
fn link_names(href: &str) -> Vec<String> {
    let is_word = |text: &&str| {
        (3..16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let (path, query) = href.split_once('?').unwrap_or((href, ""));
    let segments: Vec<_> = path.split('/').collect();
    let folders = segments.iter().copied().take(segments.len() - 1).skip(1).filter(is_word);
    let mut tests: Vec<_> = folders.take(3).map(|folder| format!("*='/{folder}/'")).collect();
    let script = segments.last().copied().filter(is_word).filter(|_| !query.is_empty());
    tests.extend(script.map(|script| format!("*='{script}?'")));
    tests
}
