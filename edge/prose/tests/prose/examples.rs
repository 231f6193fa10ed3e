//! How each kind of markup is written.

use crate::{assert_markdown, prose};

#[test]
fn emphasis_keeps_its_spaces_outside() {
    assert_markdown(&[
        ("a<b> bold </b>and <em>more <code>x</code></em>.", "a **bold** and *more `x`*."),
        (
            "<b>Note:</b> it costs $5 &amp; snake_case 2 * 3",
            r"**Note:** it costs $5 & snake_case 2 \* 3",
        ),
        ("<span>Price:</span><span>$5</span> <span>w</span><span>ord</span>", "Price: $5 word"),
        ("10<sup>-3</sup> m of H<sub>2</sub>O, 1<sup>st</sup>", "10⁻³ m of H₂O, 1st"),
        (
            "10<sup>1.5</sup>, 2<sup>n</sup>, 10<sup><b>3</b></sup>, x<sub>i</sub>",
            "10^(1.5), 2^n, 10³, x_i",
        ),
        ("one<br>two<br> <br>three", "one  \ntwo\n\nthree"),
        ("<h2><a href=#title><b>Title</b></a> <a href=#title>¶</a></h2>", "## Title"),
    ]);
}

#[test]
fn lists_nest_however_they_are_written() {
    assert_markdown(&[
        ("<ol start=9><li>a<ul><li>b</ul><li>c</ol>", "9. a\n   - b\n10. c"),
        ("<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"),
        (
            "<ol><li>a<li>b</li><p>note</p><li>c<li value=7>d</ol>",
            "1. a\n2. b\n\nnote\n\n3. c\n\n7) d",
        ),
        ("<ul><li><h3>Card</h3>text</ul>", "### Card\n\ntext"),
        ("<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"),
    ]);
}

#[test]
fn code_has_its_language_and_no_line_numbers() {
    assert_markdown(&[
        (
            "<div class=highlight-python><div><pre>\nif a:\n    b &lt; 1\n</pre>",
            "```python\nif a:\n    b < 1\n```",
        ),
        (
            "<pre data-lang=JS><button>Copy</button><div>a</div><div>  b</div></pre>",
            "```js\na\n  b\n```",
        ),
        (
            "<table><tr><td class=gutter><pre>1\n2</pre><td><pre>a\nb</pre></table>",
            "```\na\nb\n```",
        ),
    ]);
}

#[test]
fn a_table_of_data_is_a_table_and_one_for_layout_is_not() {
    assert_markdown(&[
        (
            "<table><caption>Tides</caption><tr><th>Port<th>High<th>Low<tr><td rowspan=2>A|B<td>1<td>2<tr><td colspan=2><p>3<p>4</table>",
            "Tides\n\n| Port | High | Low |\n| --- | --- | --- |\n| A\\|B | 1 | 2 |\n|  | 3 4 |  |",
        ),
        (
            "<table><tr><th>Size<td>2<tr><th>Age<td>3</table>",
            "|  |  |\n| --- | --- |\n| Size | 2 |\n| Age | 3 |",
        ),
        (
            "<table><tr><td>Menu<td><h1>Title</h1>Text<tr><td>End</table>",
            "Menu\n\n# Title\n\nText\n\nEnd",
        ),
    ]);
}

#[test]
fn footnotes_move_to_the_end() {
    assert_markdown(&[(
        "<p>Claim<sup><a href=#fn>[7]</a></sup>, again<sup><a href=#fn>[7]</a></sup>.<ol><li id=fn>A <i>source</i>. <a href=#back>↩</a></ol><p>End",
        "Claim[^1], again[^1].\n\nEnd\n\n[^1]: A *source*.",
    )]);
}

#[test]
fn mathematics_is_tex() {
    assert_markdown(&[
        (
            "$1 and <span class=katex><span><math><semantics><mi>x</mi><annotation encoding=application/x-tex>x_1 &lt; 2</annotation></semantics></math></span><span aria-hidden=true>x1</span></span>",
            r"\$1 and $x_1 \lt 2$",
        ),
        (
            "<math display=block><mfrac><msup><mi>a</mi><mn>10</mn></msup><msqrt><mi>b</mi></msqrt></mfrac></math>",
            r"$$\frac{a^{10}}{\sqrt{b}}$$",
        ),
        (r"<p><script type='math/tex; mode=display'>\sum_i i</script>", r"$$\sum_i i$$"),
        (
            r"<span class='math inline'>\(a*b\)</span> <img class=latex src=f.png alt='c^2'>",
            "$a*b$ $c^2$",
        ),
        (r"<span class=math-container>$\frac{a}{|b|}$</span>", r"$\frac{a}{|b|}$"),
        (
            r"<script src=/MathJax.js></script><p>So \(x^2\) is <code>\(y\)</code> \[z\]",
            "So $x^2$ is `\\(y\\)`\n\n$$z$$",
        ),
        (
            "<script>inlineMath: [['$', '$']]</script><script src=mathjax.js></script>Let $a_1$ be",
            "Let $a_1$ be",
        ),
        (r"No typesetter: \(x\)", r"No typesetter: \\(x\\)"),
    ]);
}

#[test]
fn a_picture_is_at_its_real_address() {
    for image in [
        "<img src=real.jpg alt=A>",
        "<img src='data:image/gif;base64,R0' data-src=real.jpg alt=A width=1>",
        "<img src=/img/placeholder.png data-srcset='small.jpg 300w, real.jpg 900w' alt=A>",
        "<img src=real.jpg alt=A style='color:transparent' data-lazy=true>",
        "<picture><source srcset=real.jpg><img alt=A></picture>",
        "<img src=blank.gif alt=A><noscript><img alt=A src=\"real.jpg\"></noscript>",
    ] {
        assert_markdown(&[(image, "![A](https://site.test/dir/real.jpg)")]);
    }
    assert_markdown(&[("<img src=/google-pixel.jpg>", "![](https://site.test/google-pixel.jpg)")]);
    assert_markdown(&[("<img src=/t.gif width=1 height=1><a href=' javascript:x'>Go</a>", "Go")]);
}

#[test]
fn misnested_markup_loses_no_text() {
    let html = "<a href=/logo><div>Logo <a href=/x>link</a> after</div><table>stray<tr><td><b><p>bold</b></table><svg/><p>end<p cut";
    assert_eq!(prose(html).text(), "Logo link after\n\nstray\n\nbold\n\nend");
    assert!(!prose(html).markdown().contains("/logo"));
}

#[test]
fn chunks_are_cut_at_headings_and_to_their_size() {
    let (sentences, lines) = ("Water boils. ".repeat(40), "let a = 1;\n".repeat(30));
    let mut prose =
        prose(&format!("Lead<h2>Make</h2><h3>Boil</h3>{sentences}<h2>Code</h2><pre>{lines}</pre>"));
    prose.title = Some("Tea".to_owned());
    let chunks = prose.chunks(200);
    let mut paths: Vec<_> = chunks.iter().map(|chunk| chunk.headings.join("/")).collect();
    paths.dedup();
    assert_eq!(paths, ["Tea", "Tea/Make/Boil", "Tea/Code"]);
    assert!(chunks[1].markdown.starts_with("## Make\n\n### Boil\n\nWater boils."));
    assert!(chunks.iter().all(|chunk| chunk.markdown.chars().count() <= 200
        && chunk.markdown.matches("```").count() % 2 == 0));
    let all: String = chunks.iter().map(|chunk| chunk.markdown.as_str()).collect();
    assert_eq!((all.matches("Water boils.").count(), all.matches("let a = 1;").count()), (40, 30));
}
