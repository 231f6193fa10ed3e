//! Whatever a script gives can be stored as JSON and read again.
#![no_main]

use serde_json::{Value, json};
use sitely_extract::{Limits, Script, state};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut limits = Limits::default();
    (limits.nodes, limits.steps) = (5000, 100_000);
    let (assignment, push) = (format!("S={text}"), format!("self.__next_f.push([1,{}])", json!(text)));
    for (name, id, text) in [("S", "", &*assignment), ("__next_f", "", &push), ("__NUXT__", "__NUXT_DATA__", text)] {
        if let Ok(Some(value)) = state(name, &[Script { id, text }], limits) {
            assert_eq!(serde_json::from_str::<Value>(&value.to_string()).unwrap(), value);
        }
    }
});
