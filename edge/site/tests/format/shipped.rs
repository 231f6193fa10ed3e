//! Every package under `sites/` gives what its fixtures expect.

use std::fs;
use std::path::Path;

use serde_json::Value;
use sitely_site::folder::{find_packages, fixture_path, read_definition};
use sitely_site::{Driver, ReadOptions, Response};

#[test]
fn fixtures_give_their_expected_data_with_both_drivers() {
    let mut checked = 0;
    for folder in find_packages(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../sites")).unwrap()
    {
        let site = read_definition(&folder).unwrap().compile().unwrap();
        for (page, fixture) in site
            .pages
            .iter()
            .flat_map(|page| page.fixtures.iter().map(move |fixture| (page, fixture)))
        {
            let (path, target) =
                (fixture_path(&folder, page, fixture), site.fixture_target(page, fixture).unwrap());
            let json = |extension| {
                serde_json::from_slice::<Value>(&fs::read(path.with_extension(extension)).unwrap())
                    .unwrap()
            };
            assert_eq!(json("meta.json")["url"], target.url.as_str());
            let (response, body) = (Response::ok(target.url.clone()), fs::read(&path).unwrap());
            for driver in [Driver::Stream, Driver::Tree] {
                let mut options = ReadOptions::default();
                options.driver = driver;
                let data =
                    target.read(&response, options).run(&body).map(|page| Value::from(page.data));
                assert_eq!(
                    data.ok(),
                    (!fixture.error_case).then(|| json("expected.json")),
                    "{}",
                    path.display()
                );
            }
            checked += 1;
        }
    }
    assert!(checked >= 12, "only {checked} fixtures were found");
}
