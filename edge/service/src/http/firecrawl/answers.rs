//! sitely's answers, in Firecrawl's shapes.

use http::{Response, StatusCode};
use serde_json::{Map, Value, json};
use sitely_api::ErrorBody;

use crate::base::ApiError;
use crate::http::body::Body;
use crate::http::response::{as_error, json};

pub(in crate::http) fn error(error: &ApiError) -> Response<Body> {
    let ErrorBody { kind, message, .. } = &error.body;
    let mut response =
        as_error(json(200, &json!({"success": false, "error": message, "code": kind})), error);
    *response.status_mut() = match &**kind {
        "blocked" | "captcha" | "forbidden_by_robots" | "forbidden_by_signal" => {
            StatusCode::FORBIDDEN
        }
        "not_found" => StatusCode::NOT_FOUND,
        "timeout" => StatusCode::REQUEST_TIMEOUT,
        "quota_exceeded" => StatusCode::TOO_MANY_REQUESTS,
        // The clients would send it twice more.
        _ if error.status == StatusCode::BAD_GATEWAY => StatusCode::INTERNAL_SERVER_ERROR,
        _ => error.status,
    };
    response
}

/// From an envelope that has content, and the URL that it was asked for under.
pub(super) fn document(envelope: &Value, asked: &Value) -> Value {
    let data = &envelope["data"];
    let links = data["links"]
        .as_array()
        .map(|links| links.iter().map(|link| &link["url"]).collect::<Vec<_>>());
    let metadata = json!({
        "sourceURL": asked,
        "url": envelope["url"],
        "statusCode": 200,
        "title": data["title"],
        "description": data["description"],
        "language": data["language"],
        "publishedTime": data["publishedAt"],
        "cacheState": if envelope["cached"] == true { "hit" } else { "miss" },
        "cachedAt": envelope["cachedAt"],
    });
    without_nulls(json!({
        "markdown": data["markdown"],
        "html": data["html"],
        "links": links,
        "warning": envelope["warnings"][0]["message"],
        "metadata": without_nulls(metadata),
    }))
}

fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|members: &mut Map<_, _>| members.retain(|_, value| !value.is_null()));
    object
}
