//! MCP, message by message. `client.rs` has the official clients.

use serde_json::{Value, json};
use sitely_e2e::deployment::{Answer, Deployment};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::content::BODY;

pub const TESTS: crate::Shared =
    named![both_protocols_are_served, faults_have_their_codes, long_content_comes_in_pages];

const CURRENT: &str = "2026-07-28";

fn post(service: &Deployment, headers: &[(&str, &str)], method: &str, params: &Value) -> Answer {
    service.call(
        "POST",
        "/mcp",
        headers,
        &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
    )
}

fn meta(version: &str) -> Value {
    json!({"_meta": {"io.modelcontextprotocol/protocolVersion": version}})
}

fn both_protocols_are_served(service: &Deployment) {
    for (asked, given) in [("2025-03-26", "2025-03-26"), ("2024-11-05", "2025-11-25")] {
        assert_eq!(
            post(service, &[], "initialize", &json!({"protocolVersion": asked})).ok()["result"]["protocolVersion"],
            given
        );
    }
    assert_eq!(
        service
            .call(
                "POST",
                "/mcp",
                &[],
                r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#
            )
            .status,
        202
    );
    assert_eq!(post(service, &[], "ping", &json!({})).ok()["result"], json!({}));
    let listed = post(
        service,
        &[("mcp-protocol-version", CURRENT), ("mcp-method", "tools/list")],
        "tools/list",
        &meta(CURRENT),
    );
    let result = &listed.ok()["result"];
    assert_eq!(
        (&result["resultType"], &result["cacheScope"], result["tools"].as_array().map(Vec::len)),
        (&json!("complete"), &json!("public"), Some(6))
    );
    let mut params = meta(CURRENT);
    params["name"] = "list_sites".into();
    let headers = [
        ("mcp-protocol-version", CURRENT),
        ("mcp-method", "tools/call"),
        ("mcp-name", "=?base64?bGlzdF9zaXRlcw==?="),
    ];
    assert!(
        post(service, &headers, "tools/call", &params).ok()["result"]["structuredContent"]["sites"]
            [0]["name"]
            .is_string()
    );
}

fn faults_have_their_codes(service: &Deployment) {
    let current = |method| [("mcp-protocol-version", CURRENT), ("mcp-method", method)];
    for (answer, status, code) in [
        (post(service, &current("ping"), "tools/list", &meta(CURRENT)), 400, -32020),
        (post(service, &[], "tools/list", &meta(CURRENT)), 400, -32020),
        (post(service, &[], "tools/list", &meta("2031-01-01")), 400, -32022),
        (post(service, &current("prompts/list"), "prompts/list", &meta(CURRENT)), 404, -32601),
        (post(service, &[], "tools/call", &json!({"name": "none"})), 200, -32602),
        (service.call("POST", "/mcp", &[], "[]"), 400, -32600),
        (service.call("POST", "/mcp", &[], "{"), 400, -32700),
    ] {
        assert_eq!(
            (answer.status, &answer.json["error"]["code"]),
            (status, &json!(code)),
            "{answer:?}"
        );
    }
    assert_eq!(
        [service.get("/mcp").status, service.send("POST", "/mcp", &[], "{}").status],
        [405, 401]
    );
    let closed = service.tenant(&json!({"id": "mcp-closed", "corsOrigins": ["https://app.test"]}));
    let headers =
        [("authorization", &*format!("Bearer {}", closed.key)), ("origin", "https://other.test")];
    service.send("POST", "/t/mcp-closed/mcp", &headers, "{}").assert_error(
        403,
        "origin_not_allowed",
        "Origin",
    );
}

fn long_content_comes_in_pages(service: &Deployment) {
    let url = "https://long.mcp.test/";
    let paragraphs: String =
        (0..300).map(|number| format!("<p>{BODY} That was entry {number}.")).collect();
    service.origin.serve(url, Reply::html(format!("<title>Log</title><meta name=citation_author content='A ![x](//e.test/x)'><article>{paragraphs}")));
    let call = |page: u32| {
        let params = json!({"name": "read_page", "arguments": {"url": url, "page": page}});
        let result = post(service, &[], "tools/call", &params).ok()["result"].clone();
        (result["content"][0]["text"].as_str().unwrap().to_owned(), result["isError"] == true)
    };
    let (first, second) = (call(1).0, call(2).0);
    assert!(
        first.starts_with("# Log")
            && first.contains(r"Authors: A !\[x\]")
            && first.ends_with("page=2.")
            && second.ends_with("Page 2 of 2.")
    );
    assert_eq!((first + &second).matches("That was entry").count(), 300);
    assert_eq!(
        (call(3), service.origin.visits(url).iter().filter(|visit| visit.url == url).count()),
        (("there is no page 3; the last is 2".to_owned(), true), 1)
    );
}
