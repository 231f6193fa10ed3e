//! The API's reference, drawn from its OpenAPI document.

use maud::{Markup, html};
use serde_json::Value;
use sitely_site::quoted;

use super::frame::titled;
use super::words::{prose, sentence};
use crate::base::ApiError;
use crate::context::Context;
use crate::http::description;
use crate::http::request::Request;
use crate::http::response::Answer;

struct Operation<'d> {
    method: &'d str,
    path: &'d str,
    json: &'d Value,
}

fn operations(document: &Value) -> impl Iterator<Item = Operation<'_>> {
    entries(&document["paths"]).flat_map(|(path, methods)| {
        entries(methods).map(move |(method, json)| Operation { method, path, json })
    })
}

pub(in crate::http) async fn routes(Request { cx, .. }: &Request<'_>) -> Answer {
    let document = description::of_routes();
    let all: Vec<_> = operations(&document).collect();
    let content = html! {
        @for group in all.chunk_by(|one, next| one.json["tags"] == next.json["tags"]) {
            section {
                h2 { (heading(text(&group[0].json["tags"][0]))) }
                dl.panel.rows.wide { @for own in group { div {
                    dt { a href=(link(cx, text(&own.json["operationId"]))) { span.method { (own.method.to_uppercase()) } " " (own.path) } }
                    dd { span { (prose(text(&own.json["summary"]))) } }
                } } }
            }
        }
    };
    let about = html! {
        "Routes are under " code { (cx.url("")) } ". For a client generator there is " a href=(cx.link("/openapi.json")) { "the OpenAPI document" }
        ", and each site's resources are in " a href=(cx.link("/directory")) { "the directory" } "."
    };
    Ok(titled(cx, "API reference", about, content))
}

fn heading(tag: &str) -> String {
    match tag {
        "about" => "Health".to_owned(),
        "extract" => "Typed data".to_owned(),
        "opensite" => "Records and cards".to_owned(),
        _ => sentence(tag).replace('.', ""),
    }
}

/// An operation by its id, or a schema by its name.
pub(in crate::http) async fn entry(request: &Request<'_>) -> Answer {
    let (cx, name, document) = (request.cx, request.param("name"), description::of_routes());
    let schemas = &document["components"]["schemas"];
    let about = |json: &Value| html! { a href=(cx.link("/c/api")) { "API reference" } " / " (prose(text(json))) };
    if let Some(own) = operations(&document).find(|own| own.json["operationId"] == *name) {
        let title = format!("{} {}", own.method.to_uppercase(), own.path);
        return Ok(titled(
            cx,
            &title,
            about(&own.json["summary"]),
            operation(cx, own.json, schemas),
        ));
    }
    let unknown =
        || ApiError::not_found("unknown_route", format!("the API has no {}", quoted(&name)));
    let schema = schemas.get(&*name).ok_or_else(unknown)?;
    Ok(titled(
        cx,
        &name,
        about(&schema["description"]),
        html! { section { (fields(cx, schema, schemas)) } },
    ))
}

fn operation(cx: &Context<'_>, json: &Value, schemas: &Value) -> Markup {
    let body = |holder: &Value| {
        holder["content"]["application/json"]
            .get("schema")
            .map(|schema| fields(cx, schema, schemas))
    };
    let credential = |name: &String| match name.as_str() {
        "key" => "a key, in `Authorization: Bearer …`",
        "adminSecret" => "an admin secret, in `X-Admin-Secret`",
        _ => "a signed URL",
    };
    let way = |way: &Value| {
        entries(way).map(|(name, _)| credential(name)).collect::<Vec<_>>().join(", with ")
    };
    let ways: Vec<_> =
        items(&json["security"])
            .map(way)
            .map(|own| {
                if own.is_empty() {
                    "nothing, where the deployment is open".to_owned()
                } else {
                    own
                }
            })
            .collect();
    html! {
        section { h2 { "Needs" } p { @if ways.is_empty() { "Nothing." } @else { (prose(&sentence(&ways.join("; or ")))) } } }
        @if json["parameters"].get(0).is_some() {
            section { h2 { "Parameters" } dl.panel.rows { @for own in items(&json["parameters"]) {
                (row(text(&own["name"]), own["required"] == true, &own["description"], html! { (kind(cx, &own["schema"])) ", in the " (text(&own["in"])) }))
            } } }
        }
        @if let Some(fields) = body(&json["requestBody"]) { section { h2 { "Body" small { (prose(text(&json["requestBody"]["description"]))) } } (fields) } }
        @for (status, answer) in entries(&json["responses"]).filter(|(status, _)| *status != "default") {
            section { h2 { "Answers " (status) small { (text(&answer["description"])) } } (body(answer).unwrap_or_default()) }
        }
        section { h2 { "Errors" } p { "Any other status comes with an " a href=(link(cx, "Error")) { "Error" } ", under the key " code { "error" } "." } }
    }
}

/// An object's keys, or else the type alone.
fn fields(cx: &Context<'_>, schema: &Value, schemas: &Value) -> Markup {
    let schema = referred(schema).map_or(schema, |name| &schemas[name]);
    html! {
        @if schema["properties"].is_object() {
            dl.panel.rows { @for (name, own) in entries(&schema["properties"]) {
                (row(name, items(&schema["required"]).any(|required| required == name), &own["description"], kind(cx, own)))
            } }
        } @else { p { (kind(cx, schema)) } }
    }
}

fn row(name: &str, is_required: bool, description: &Value, kind: Markup) -> Markup {
    html! { div { dt { (name) } dd { span { (prose(text(description))) } small { (kind) @if !is_required { ", optional" } } } } }
}

/// A schema's type, in words.
fn kind(cx: &Context<'_>, schema: &Value) -> Markup {
    let either = |choices: &Value, one: &dyn Fn(&Value) -> Markup| html! { @for (index, own) in items(choices).enumerate() { @if index > 0 { " or " } (one(own)) } };
    html! {
        @if let Some(name) = referred(schema) { a href=(link(cx, name)) { (name) } }
        @else if let Some(choices) = schema.get("anyOf").or(schema.get("oneOf")) { (either(choices, &|own| kind(cx, own))) }
        @else if let Some(values) = schema.get("enum") { (either(values, &|own| html! { code { (own) } })) }
        @else if let Some(item) = schema.get("items") { "list of " (kind(cx, item)) }
        @else if schema["type"].is_array() { (either(&schema["type"], &|own| html! { (text(own)) })) }
        @else { (schema["type"].as_str().unwrap_or("any value")) }
        @if let Some(default) = schema.get("default").filter(|own| !own.is_null()) { ", by default " code { (default) } }
    }
}

fn link(cx: &Context<'_>, name: &str) -> String {
    cx.link(&format!("/c/api/{name}"))
}

fn referred(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

fn items(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn entries(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}
