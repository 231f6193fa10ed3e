//! Any document, written as HTML, comes back from its Markdown through pulldown-cmark.

use htmlize::escape_text;
use proptest::collection::vec;
use proptest::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::prose;

/// Some markup, and the outline that it has to come back as. Emphasis is not in an outline, since it may be dropped.
#[derive(Debug, Clone)]
struct Part {
    html: String,
    outline: String,
}

fn wrap(parts: &[Part], html: [&str; 2], outline: [&str; 2], between: &str) -> Part {
    let join = |own: fn(&Part) -> &str| parts.iter().map(own).collect::<Vec<_>>().join(between);
    Part {
        html: [html[0], &join(|part| &part.html), html[1]].concat(),
        outline: [outline[0], &join(|part| &part.outline), outline[1]].concat(),
    }
}

fn words() -> impl Strategy<Value = Part> {
    let word = r"([a-cé0-9]|[!-/:-@\[-`{-~]|&amp;|&#35;|<b>|1\.|---|```|\]\(|“){1,4}";
    vec(word, 1..3).prop_map(|words| Part {
        html: escape_text(words.join(" ")).into(),
        outline: words.join(" "),
    })
}

fn line() -> impl Strategy<Value = Part> {
    // Not `<u>` or `<span>`, since a space may be put between two such neighbours.
    let styled = (words(), "b|i|s").prop_map(|(own, name)| {
        wrap(&[own], [&format!("<{name}>"), &format!("</{name}>")], ["", ""], "")
    });
    let plain = prop_oneof![2 => words(), 1 => styled];
    let marked = prop_oneof![
        words()
            .prop_filter("a cell cannot hold it as code", |own| !own.outline.contains('\\'))
            .prop_map(|own| wrap(&[own], ["<code>", "</code>"], ["⟨code ", "⟩"], "")),
        (words(), r"[a-c()_*]{1,4}(\?a&lt;)?").prop_map(|(own, path)| {
            let open = format!("<a href='/{}'>", escape_text(&path));
            wrap(&[own], [&open, "</a>"], [&format!("⟨link https://site.test/{path} "), "⟩"], "")
        }),
    ];
    // Two links or two pieces of code in a row may be one.
    let pair = (plain, proptest::option::of(marked), " ?").prop_map(|(first, second, gap)| {
        wrap(&Vec::from_iter([first].into_iter().chain(second)), ["", ""], ["", ""], &gap)
    });
    (vec(pair, 1..4), " ?").prop_map(|(pairs, gap)| wrap(&pairs, ["", ""], ["", ""], &gap))
}

fn paragraph() -> impl Strategy<Value = Part> {
    vec(line(), 1..3).prop_map(|lines| {
        let all = wrap(&lines, ["<p>", "</p>"], ["", "¶"], "⏎");
        Part { html: all.html.replace('⏎', "<br>"), ..all }
    })
}

fn block() -> impl Strategy<Value = Part> {
    let code = (vec("( {0,4}|\t)[ -~]{0,6}[!-~]|```", 1..4), "rust|c\\+\\+|").prop_map(
        |(lines, language)| Part {
            html: format!(
                "<pre><code class=language-{language}>{}</code></pre>",
                escape_text(lines.join("\n"))
            ),
            outline: format!("⟨pre {language} {}\n⟩", lines.join("\n")),
        },
    );
    let row = || {
        vec(line().prop_map(|own| wrap(&[own], ["<th>", ""], ["", "¦"], "")), 2)
            .prop_map(|cells| wrap(&cells, ["<tr>", ""], ["⟨row ", "⟩"], ""))
    };
    let table = vec(row(), 2..4)
        .prop_map(|rows| wrap(&rows, ["<table>", "</table>"], ["⟨table ", "⟩"], ""));
    let nested =
        prop_oneof![3 => paragraph(), 1 => code, 1 => table].prop_recursive(3, 12, 3, |inner| {
            let item = vec(inner.clone(), 1..3)
                .prop_map(|blocks| wrap(&blocks, ["<li>", "</li>"], ["⟨item ", "⟩"], ""));
            prop_oneof![
                vec(inner, 1..3).prop_map(|blocks| wrap(
                    &blocks,
                    ["<blockquote>", "</blockquote>"],
                    ["⟨quote ", "⟩"],
                    ""
                )),
                (vec(item, 1..3), proptest::option::of(0..12_u64)).prop_map(|(items, start)| {
                    match start {
                        Some(first) => wrap(
                            &items,
                            [&format!("<ol start={first}>"), "</ol>"],
                            [&format!("⟨list {start:?} "), "⟩"],
                            "",
                        ),
                        None => wrap(&items, ["<ul>", "</ul>"], ["⟨list None ", "⟩"], ""),
                    }
                }),
            ]
        });
    let heading = (line(), 1..=6).prop_map(|(own, level)| {
        wrap(
            &[own],
            [&format!("<h{level}>"), &format!("</h{level}>")],
            [&format!("⟨h{level} "), "⟩"],
            "",
        )
    });
    prop_oneof![4 => nested, 1 => heading]
}

fn outline(markdown: &str) -> String {
    let mut out = String::new();
    // A tight list's items have no paragraphs of their own, so one ends wherever a block begins or ends.
    let mut is_in_paragraph = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        let (text, is_inline) = match event {
            Event::Text(text) => (text.to_string(), true),
            Event::Code(code) => (format!("⟨code {code}⟩"), true),
            Event::HardBreak => ("⏎".to_owned(), true),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => continue,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => continue,
            Event::Start(Tag::Link { dest_url, .. }) => (format!("⟨link {dest_url} "), true),
            Event::End(TagEnd::Link) => ("⟩".to_owned(), true),
            Event::End(end @ (TagEnd::TableCell | TagEnd::Heading(_) | TagEnd::CodeBlock)) => {
                is_in_paragraph = false;
                (if end == TagEnd::TableCell { "¦" } else { "⟩" }.to_owned(), false)
            }
            Event::Start(Tag::Paragraph | Tag::TableCell) | Event::End(TagEnd::Paragraph) => {
                (String::new(), false)
            }
            Event::Start(Tag::Heading { level, .. }) => (format!("⟨{level} "), false),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                (format!("⟨pre {language} "), false)
            }
            Event::Start(Tag::BlockQuote(_)) => ("⟨quote ".to_owned(), false),
            Event::Start(Tag::List(start)) => (format!("⟨list {start:?} "), false),
            Event::Start(Tag::Item) => ("⟨item ".to_owned(), false),
            Event::Start(Tag::Table(_)) => ("⟨table ".to_owned(), false),
            Event::Start(Tag::TableHead | Tag::TableRow) => ("⟨row ".to_owned(), false),
            Event::End(_) => ("⟩".to_owned(), false),
            other => (format!("{other:?}"), false),
        };
        out.extend([if is_in_paragraph && !is_inline { "¶" } else { "" }, &text]);
        is_in_paragraph = is_inline;
    }
    out
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_document_comes_back_from_its_markdown(blocks in vec(block(), 1..4)) {
        let document = wrap(&blocks, ["<!doctype html>", ""], ["", ""], "");
        let markdown = prose(&document.html).markdown();
        prop_assert_eq!(outline(&markdown), document.outline, "from\n{}", markdown);
    }

    #[test]
    fn its_html_reads_as_the_same_prose(blocks in vec(block(), 1..4)) {
        let first = prose(&wrap(&blocks, ["<!doctype html>", ""], ["", ""], "").html);
        prop_assert_eq!(prose(&first.html()).text(), first.text());
    }
}
