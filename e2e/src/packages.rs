//! Small packages, and the calls that install them.

use serde_json::Value;
use sitely_site::{BuiltPackage, Definition};

use crate::deployment::{Answer, Member};

/// A package for `<id>.test`, whose resource `item` has a name and these lines.
pub fn shop(id: &str, version: &str, more: &str) -> String {
    format!(
        r#"
        [site]
        id = "{id}"
        name = "Shop"
        version = "{version}"
        origins = ["{id}.test"]
        rate_limit = {{ max_concurrent = 4, requests_per_second = 20 }}
        [pages.item]
        url = "/p/:id"
        validate = "main"
        next = {{ css = "a", attr = "href" }}
        fixtures = [{{ params = {{ id = "fixture" }} }}]
        [resources.item]
        page = "item"
        ttl = "daily"
        fields.name = "h1"
        {more}"#
    )
}

/// The path to upload it to, and its `dist/site.json`.
pub fn built(toml: &str) -> (String, String) {
    let definition = Definition::from_toml(&[("site.toml", toml)]).unwrap();
    let site = definition.compile().unwrap();
    let checks = [("fixture-extraction".to_owned(), true)].into();
    (
        format!("/v1/admin/packages/{}", site.id),
        BuiltPackage::write(&definition, &site.manifest(), &checks),
    )
}

pub fn publish(owner: &Member<'_>, toml: &str) -> Answer {
    let (path, package) = built(toml);
    owner.admin("PUT", &path, &package)
}

#[track_caller]
pub fn install(owner: &Member<'_>, toml: &str) {
    let answer = publish(owner, toml);
    assert_eq!(answer.status, 201, "{answer:?}");
}

pub fn review(owner: &Member<'_>, version: &str, verdict: &Value) -> Answer {
    owner.admin("PATCH", &format!("/v1/admin/packages/{version}"), &verdict.to_string())
}
