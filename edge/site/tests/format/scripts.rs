//! State in scripts.

use serde_json::{Value, json};

use crate::{assert_mentions, extract};

fn state(name: &str, page: &str) -> Result<Value, String> {
    extract(&format!("v = {{ state = '{name}', type = 'json' }}"), page)
        .map(|mut it| it["v"].take())
}

#[test]
fn a_variable_is_read_as_a_literal() {
    for (script, expected) in [
        (
            "window.S = {a: 1, 'b': [!0, void 0, -.5, 0x10, 1e3,], /* c */ c: `x`};go()",
            json!({"a": 1, "b": [true, null, -0.5, 16, 1000], "c": "x"}),
        ),
        (r#"var S=JSON.parse('{"a":"\u00e9\\n\ud83d\ude00"}')"#, json!({"a": "é\n😀"})),
        ("window['S'] = {at: new Date(1700000000000)}", json!({"at": 1_700_000_000_000_i64})),
        ("S = window.S || {}; if (S == 1) {} NOTS = {a: 0}; S = {a: 2}; S = {}", json!({"a": 2})),
        (
            "S = {a: 10 * 2, f: function() { return /[}]/.test('}') }, g() {}, h: x.y(1, 2), z: 1}",
            json!({"a": null, "f": null, "h": null, "z": 1}),
        ),
    ] {
        assert_eq!(
            state("window.S", &format!("<script>{script}</script>")),
            Ok(expected),
            "{script}"
        );
    }
    assert_mentions(state("S", "<script>T = 1</script>"), "there is no state `S`");
    assert_mentions(state("S", "<script>S = load()</script>"), "needs no running");
    let attribute =
        "v = { css = 'p', attr = 'x-data', literal = true, json = '$.n', type = 'integer' }";
    assert_eq!(extract(attribute, "<p x-data='{ n: 3 }'>"), Ok(json!({"v": 3})));
}

#[test]
fn next_data_is_found_by_its_id() {
    assert_eq!(
        state(
            "__NEXT_DATA__",
            r#"<script id=__NEXT_DATA__ type=application/json>{"props": 1}</script>"#
        ),
        Ok(json!({"props": 1}))
    );
}

#[test]
fn flight_rows_are_joined_and_their_references_followed() {
    let stream = "1:I[7,[],\"\"]\n:HL[\"/a.css\"]\n2:T5,é\nb:3:[\"$\",\"$L1\",null,{\"item\":{\"text\":\"$2\",\"price\":\"$$5\",\"at\":\"$D2026-01-02\",\"no\":\"$undefined\"}}]\n4:{\"same\":\"$3:props:item:price\"}\n";
    let (first, second) = stream.split_at(40);
    let page: String = [first, second]
        .map(|piece| format!("<script>self.__next_f.push([1,{}])</script>", json!(piece)))
        .concat();
    let item = json!({"text": "é\nb:", "price": "$5", "at": "2026-01-02", "no": null});
    assert_eq!(
        state("self.__next_f", &page),
        Ok(
            json!({"3": {"type": "$L1", "key": null, "props": {"item": item}}, "4": {"same": "$5"}})
        )
    );
}

#[test]
fn nuxt_2_has_its_arguments_put_in() {
    let page = r#"<script>window.__NUXT__=(function(a,b,c,d){b.tags=c;c[0]=a;b.self=b;return {data:[b],off:d}}("x",{},Array(1)));</script>"#;
    assert_eq!(
        state("__NUXT__", page),
        Ok(json!({"data": [{"tags": ["x"], "self": null}], "off": null}))
    );
}

#[test]
fn nuxt_3_has_its_indexes_followed() {
    let payload = r#"[["ShallowReactive",1],{"data":2,"at":5,"none":-1},["Ref",3],[4,4],"x",["Date","2026-01-02T00:00:00.000Z"]]"#;
    let page = format!(
        "<script type=application/json id=__NUXT_DATA__>{payload}</script><script>window.__NUXT__={{}}</script>"
    );
    assert_eq!(
        state("__NUXT__", &page),
        Ok(json!({"data": ["x", "x"], "at": "2026-01-02T00:00:00.000Z", "none": null}))
    );
}

#[test]
fn references_and_nesting_have_limits() {
    let doubling: Vec<_> = (1..40).map(|next| json!([next, next])).chain([json!("x")]).collect();
    assert_mentions(
        state("__NUXT__", &format!("<script id=__NUXT_DATA__>{}</script>", json!(doubling))),
        "limit of 400000",
    );
    assert_mentions(
        state("S", &format!("<script>S={}</script>", "[".repeat(100_000))),
        "limit of 100",
    );
}

#[test]
fn a_regex_that_takes_the_rest_gives_what_the_engine_would() {
    let text = "a=1\nb=é2\nb=3";
    for pattern in [
        "(?s)b=.*",
        "(?s)b=(.*)",
        r"(?s)=(\d\s+b.*)",
        "(?s)(b)=.*",
        "(?s)(a)=(.*)",
        "(?s)x|b=.*",
        "(?s)(?:x|b=.*)",
        "(?s)((b=.*))",
        r"(?s)b=\.*",
        r"(?s)b=\\.*",
        "(?s)^b.*",
        "(?s).*",
        "(?sU)b=.*",
        "b=(.*)",
    ] {
        let groups = regex::Regex::new(pattern).unwrap().captures(text);
        let expected = groups.and_then(|all| all.iter().skip(1).flatten().next().or(all.get(0)));
        let field =
            format!("it = {{ css = 'pre', regex = '{pattern}', verbatim = true, presence = 0.5 }}");
        let found = extract(&field, &format!("<pre>{text}</pre>")).unwrap();
        assert_eq!(found["it"].as_str(), expected.map(|own| own.as_str()), "{pattern}");
    }
}
