//! What the shipped packages read from saved real pages.

use serde_json::Value;
use sitely_e2e::corpus::{self, Page};
use sitely_site::{Driver, ReadError, ReadOptions, Registry, Response, Site, parse_url};

/// Model-labelled values for each page, by JSON pointer. Null stands for a value that the page does not have, and a
/// pointer that ends in `/#` for a list's length.
const LABELS: &str = include_str!("package-labels.jsonl");

/// Both drivers have to agree, and the data has to fit its schemas.
fn read(site: &Site, page: &Page) -> Result<Value, ReadError> {
    let target = site.target(parse_url(&page.url).unwrap(), None).unwrap();
    let (response, bytes) = (Response::ok(target.url.clone()), page.bytes());
    let [stream, tree] = [Driver::Stream, Driver::Tree].map(|driver| {
        let mut options = ReadOptions::default();
        options.driver = driver;
        target.read(&response, options).run(&bytes).map(|read| (read.data, read.fields, read.next))
    });
    assert!(stream == tree, "the drivers differ on {}", page.file);
    let (data, ..) = stream?;
    for resource in &target.page.resources {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:resource", resource.schema()).unwrap();
        let schema = compiler.compile("urn:resource", &mut schemas).unwrap();
        schemas
            .validate(&data[&resource.name], schema)
            .unwrap_or_else(|error| panic!("{}: {error:#}", page.file));
    }
    Ok(data.into())
}

pub fn agree_and_fit_their_schemas() {
    let registry = Registry::new(sitely_bundled::packages()).unwrap();
    let mut extracted = 0;
    for page in corpus::pages("sites", "") {
        let Some(package) = registry.by_hostname(parse_url(&page.url).unwrap().host_str().unwrap())
        else {
            continue;
        };
        match read(package.site().unwrap(), &page) {
            Ok(_) => extracted += 1,
            Err(error) => assert!(page.file.contains("/old-"), "{}: {error}", page.file),
        }
    }
    assert!(extracted >= 20, "only {extracted} pages were extracted");
}

pub fn give_the_right_values() {
    let registry = Registry::new(sitely_bundled::packages()).unwrap();
    let labels: Vec<Value> =
        LABELS.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for page in corpus::pages("more", "").iter().filter(|page| !page.file.starts_with("state/")) {
        let folder = page.file.split('/').next().unwrap();
        let package = registry.by_id(if folder == "feeds" { "feed" } else { folder }).unwrap();
        let data = read(package.site().unwrap(), page)
            .unwrap_or_else(|error| panic!("{}: {error}", page.file));
        for (pointer, right) in
            labels.iter().find(|label| label["file"] == page.file).unwrap()["values"]
                .as_object()
                .unwrap()
        {
            let got = match pointer.strip_suffix("/#") {
                Some(list) => data.pointer(list).and_then(Value::as_array).map(Vec::len).into(),
                None => data.pointer(pointer).cloned().unwrap_or_default(),
            };
            assert!(
                got == *right || right.is_number() && got.as_f64() == right.as_f64(),
                "{}: {pointer} is {got}, not {right}",
                page.file
            );
        }
    }
}

/// Each is compiled when a request first needs it.
pub fn cost_nothing_until_they_are_used() {
    let registry = Registry::new(sitely_bundled::packages()).unwrap();
    registry.by_hostname("www.imdb.com").unwrap().site().unwrap();
    let compiled: Vec<_> =
        registry.packages().iter().filter(|own| own.is_compiled()).map(|own| own.id()).collect();
    assert_eq!(compiled, ["imdb"]);
}
