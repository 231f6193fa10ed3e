//! MCP over Streamable HTTP, without sessions: each POST is answered by itself, in plain JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::StatusCode;

use crate::base::ApiError;
use crate::http::cors;
use crate::http::request::Request;
use crate::http::response::{Answer, empty, json};
use crate::operations::mcp::{self, Headers};

pub(in crate::http) async fn mcp(request: &Request<'_>) -> Answer {
    if request.header("origin").is_some() && cors::allowed_origin(request).is_none() {
        let message = "the request's Origin is not among the allowed ones (CORS_ORIGINS)";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "origin_not_allowed", message));
    }
    let headers = Headers {
        version: request.header("mcp-protocol-version"),
        method: request.header("mcp-method"),
        name: request.header("mcp-name").and_then(unwrapped),
    };
    let reply = mcp::answer(request.cx, &request.bytes().await?, Some(&headers)).await;
    Ok(reply.map_or_else(|| empty(StatusCode::ACCEPTED), |reply| json(reply.status, &reply.json)))
}

/// A name that a header cannot hold comes as `=?base64?…?=`.
fn unwrapped(name: &str) -> Option<String> {
    match name.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(name.to_owned()),
    }
}
