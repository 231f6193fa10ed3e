//! What each format version kept in Durable Objects still counts. The service's own tests open the rest of its state.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sitely_e2e::deployment::Deployment;
use xtask::Host;
use xtask::shell::root;

/// In the service's place, it stores each body as the cell of the object that the path names.
const WRITER: &str = r#"
export class GateCell {
  constructor(state) { this.storage = state.storage; }
  async fetch(request) { await this.storage.put("cell", await request.text()); return new Response(); }
}
export default { fetch: (request, env) => env.GATE.getByName(new URL(request.url).pathname.slice(1)).fetch(request) };
"#;

pub fn durable_objects_of_format_1_open_whole() {
    let mut service = Deployment::start(Host::Worker, &[]);
    // From its first use on, a key's counts are collected.
    service.get("/v1/auth/keys").ok();
    let writer = service.state().join("writer.js");
    fs::write(&writer, WRITER).unwrap();
    let build = std::mem::replace(&mut service.launch.build, writer);
    service.restart(&[]);
    let cells = fs::read_to_string(root().join("edge/service/tests/released/1/cells.json"));
    let cells: Value = serde_json::from_str(&cells.unwrap()).unwrap();
    for (name, cell) in cells.as_object().unwrap() {
        let name = name.replace("<key hash>", &hex::encode(Sha256::digest(&service.key)));
        service.send("PUT", &format!("/{name}"), &[], &cell.to_string()).ok();
    }

    service.launch.build = build;
    service.restart(&[]);
    let host = service.admin("GET", "/v1/admin/hosts/kept.lab.test", "");
    assert_eq!(host.ok()["breaker"], "open");
    assert_eq!(host.ok()["records"]["pausedUntil"], "2999-01-01T00:00:00Z");
    service.extract("kept.lab.test/p/1", "").assert_failure("error", "circuit_open", "failing");
    assert_eq!(
        service.get("/v1/usage?from=2998-12-31&to=2998-12-31").ok()["totals"],
        json!({"requests": 10, "cacheHits": 7, "liveFetches": 3, "errors": 0})
    );
}
