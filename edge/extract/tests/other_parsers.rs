//! Properties of the parsers for scripts and XML.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use proptest::prelude::*;
use serde_json::{Value, json};
use sitely_extract::{Limits, Plan, Query, Script, Selector, Take, extract_xml, literal, state};

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    scalar.prop_recursive(4, 30, 4, |inner| {
        let object =
            prop::collection::vec((".{0,4}", inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), object]
    })
}

/// As devalue writes it. Returns its index.
fn flatten(value: &Value, flat: &mut Vec<Value>) -> usize {
    let index = flat.len();
    flat.push(value.clone());
    match value {
        Value::Array(items) => flat[index] = items.iter().map(|item| flatten(item, flat)).collect(),
        Value::Object(object) => {
            flat[index] = object.iter().map(|(key, member)| (key, flatten(member, flat))).collect()
        }
        _ => {}
    }
    index
}

fn read(name: &str, id: &str, text: &str) -> Option<Value> {
    state(name, &[Script { id, text }], Limits::default()).ok()?
}

proptest! {
    #[test]
    fn every_notation_gives_back_the_json_that_was_put_in(inner in any_json()) {
        let value = json!({"v": inner});
        prop_assert_eq!(literal(&format!("{value:#}"), Limits::default()), Ok(value.clone()));
        prop_assert_eq!(read("S", "", &format!("S=(function(a){{return {{v:a}}}}({inner}));")), Some(value.clone()));
        let mut flat = Vec::new();
        flatten(&value, &mut flat);
        prop_assert_eq!(read("__NUXT__", "__NUXT_DATA__", &json!(flat).to_string()), Some(value.clone()));
        prop_assume!(!value.to_string().contains("\"$"));
        let push = format!("self.__next_f.push([1,{}])", json!(format!("a:{value}\n")));
        prop_assert_eq!(read("__next_f", "", &push), Some(json!({"a": value})));
    }

    #[test]
    fn no_script_causes_a_panic(text in r#"([{}\[\]():,;='"`/\\*.\-!0é$ ]|a|\\u|function|return|JSON.parse\(|1:T2,){0,30}"#) {
        let push = format!("self.__next_f.push([1,{}])", json!(text));
        let read = [read("S", "", &format!("S={text}")), read("__next_f", "", &push), read("__NUXT__", "__NUXT_DATA__", &text)];
        prop_assert!(read.iter().flatten().all(|value| value.to_string().len() < 1000));
    }

    #[test]
    fn xml_gives_back_its_texts_and_is_refused_when_cut(texts in prop::collection::vec("\\PC{0,8}", 1..5), cut in any::<prop::sample::Index>()) {
        let escaped = |text: &String| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&#34;");
        let items: String = texts.iter().map(escaped).map(|text| format!(r#"<p:i a="{text}">{text}</p:i>"#)).collect();
        let document = format!(r#"<r xmlns:p="urn:n">{items}</r>"#);
        let plan = Plan::new([Take::Text, Take::Attribute("a".into())].map(|take| Query::all(Selector::parse(r"n\:i").unwrap(), take)).into());
        let extract = |bytes| extract_xml(&plan, bytes, None, &[("n".into(), "urn:n".into())], Limits::default());
        for matches in extract(document.as_bytes()).unwrap() {
            prop_assert_eq!(matches.found.into_iter().map(|found| found.value).collect::<Value>(), json!(texts));
        }
        prop_assert!(extract(&document.as_bytes()[..cut.index(document.len())]).is_err());
    }
}
