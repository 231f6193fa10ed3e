//! schemathesis, on every operation of the OpenAPI document. Each fetch goes to the suite's origin.

use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::origin::Reply;
use sitely_site::folder::{find_packages, fixture_path, load};
use xtask::Host;
use xtask::shell::{command, root, run};
use xtask::toolchain::python_program;

const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance";

/// These two have no envelope, so they report what a site did with a 502.
const CONFIG: &str = r#"
    [[operations]]
    include-path = ["/v1/map", "/v1/picture"]
    checks.not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "502"]
"#;

pub fn schemathesis() {
    let program = python_program("xtask/pins/schemathesis.txt", "schemathesis").unwrap();
    let service = Deployment::start(
        Host::Native,
        &[("FETCH_DEFAULT_RPS", "1000"), ("FETCH_MAX_RPS", "1000")],
    );
    // The document's examples are the fixtures' params, so some answers hold typed data.
    for folder in find_packages(&root().join("sites")).unwrap() {
        let (_, site) = load(&folder).unwrap();
        for (page, fixture) in site
            .pages
            .iter()
            .flat_map(|page| page.fixtures.iter().map(move |fixture| (page, fixture)))
        {
            let body = std::fs::read(fixture_path(&folder, page, fixture)).unwrap();
            service
                .origin
                .serve(site.fixture_target(page, fixture).unwrap().url.as_str(), Reply::html(body));
        }
    }
    let headers = [
        format!("--header=Authorization: Bearer {}", service.key),
        format!("--header=X-Admin-Secret: {ADMIN_SECRET}"),
    ];
    std::fs::write(service.state().join("schemathesis.toml"), CONFIG).unwrap();
    let mut fuzz = command(program);
    fuzz.current_dir(service.state())
        .args(["run", &format!("{}/openapi.json", service.url()), "--checks", CHECKS])
        .args(headers);
    // Given its own key's id it would remove that key, and have nothing left to test but 401.
    run(fuzz.args([
        "--max-examples=25",
        "--workers=1",
        "--seed=1",
        "--request-timeout=40",
        "--exclude-operation-id=listKeys",
        "--suppress-health-check=all",
    ]))
    .unwrap();
    assert!(
        service.log().contains("\"outcome\":\"success\"")
            && !service.log().contains("\"status\":500")
    );
}
