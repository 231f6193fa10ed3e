//! A group for another crawler changes nothing. The first line is a path, and the rest a robots.txt.
#![no_main]

use sitely_fetch::RobotsRules;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((path, text)) = input.split_once('\n') else { return };
    let Ok(url) = format!("https://site.test/{path}").parse() else { return };
    let allows = |text: &str| RobotsRules::new(text, "sitely").allows(&url);
    assert_eq!(allows(text), allows(&format!("User-agent: other\nDisallow: /\n{text}")));
});
