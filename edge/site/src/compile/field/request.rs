//! A page's `request`, and a field's `fetch`.

use http::{HeaderName, Method};
use serde_json::Value;

use super::FieldCompiler;
use crate::entry::Entry;
use crate::field::{RequestTemplate, TemplatePart};
use crate::request::{Body, Contents, Json};

pub(super) const REQUEST_KEYS: [&str; 9] =
    ["url", "method", "headers", "cookies", "query", "form", "json", "graphql", "body"];
const BODY_KEYS: [&str; 4] = ["form", "json", "graphql", "body"];
/// They say who sitely is, or are the transport's own.
const RESERVED_HEADERS: [&str; 20] = [
    "host",
    "user-agent",
    "from",
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "via",
    "forwarded",
    "x-real-ip",
    "x-client-ip",
    "x-cluster-client-ip",
    "true-client-ip",
    "fastly-client-ip",
    "range",
];
const RESERVED_PREFIXES: [&str; 7] =
    ["if-", "proxy-", "x-forwarded-", "cf-", "x-http-method", "x-method-", "x-original-"];
const MAX_PAIRS: usize = 50;

type Template = Vec<TemplatePart>;

impl<'d> FieldCompiler<'_, 'd> {
    /// `entry` is a table, whose keys have been checked.
    pub(super) fn request(&mut self, entry: &Entry<'d>) -> Option<RequestTemplate> {
        let url = entry.get("url").map(|url| self.template(&url));
        let mut bodies = BODY_KEYS.iter().filter_map(|&key| Some((key, entry.get(key)?)));
        let body = bodies.next().map(|(key, body)| self.body(key, &body));
        if let Some((_, second)) = bodies.next() {
            second.note("a request has one of `form`, `json`, `graphql` and `body`");
        }
        let methods = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let method = match entry.get("method") {
            Some(method) => {
                method.choice(&methods.each_ref().map(|own| (own.as_str(), own.clone())))
            }
            None => Some(if body.is_some() { Method::POST } else { Method::GET }),
        };
        if method == Some(Method::GET) && body.is_some() {
            entry.note("a GET has no body; put its values in `query`");
        }
        let headers = self.pairs(entry.get("headers"), header_name);
        let cookies = self.pairs(entry.get("cookies"), |name| {
            let is_token = name.parse::<HeaderName>().is_ok();
            is_token
                .then(|| name.to_owned())
                .ok_or("a cookie's name has no spaces or separators".to_owned())
        });
        let query = self.pairs(entry.get("query"), |name| Ok(name.to_owned()));
        let (url, body) = (
            url.map_or(Some(None), |url| url.map(Some))?,
            body.map_or(Some(None), |body| body.map(Some))?,
        );
        let contents =
            Contents { method: method?, headers: headers?, cookies: cookies?, query: query?, body };
        self.fields.needs.other_methods |= contents.method != Method::GET;
        Some(RequestTemplate { url, contents })
    }

    fn pairs<K>(
        &mut self,
        table: Option<Entry<'d>>,
        key: fn(&str) -> Result<K, String>,
    ) -> Option<Vec<(K, Template)>> {
        let Some(table) = table else { return Some(Vec::new()) };
        let entries = table.entries()?;
        if entries.len() > MAX_PAIRS {
            return table
                .wrong(format_args!("this has more than the limit of {MAX_PAIRS} entries"));
        }
        let pair = |(name, value): (&str, Entry<'d>)| {
            let key = key(name).map_or_else(|why| value.wrong(why), Some);
            let template = match value.value {
                Value::Number(_) | Value::Bool(_) => {
                    Some(vec![TemplatePart::Literal(value.value.to_string())])
                }
                _ => self.template_with_secrets(&value, value.str()?),
            };
            key.zip(template)
        };
        entries.into_iter().map(pair).collect::<Vec<_>>().into_iter().collect()
    }

    fn body(&mut self, key: &str, entry: &Entry<'d>) -> Option<Body<Template>> {
        Some(match key {
            "form" => Body::Form(self.pairs(Some(entry.clone()), |name| Ok(name.to_owned()))?),
            "json" => Body::Json(self.json(entry)?),
            // The query is no template, since it is full of braces. Values go in its variables.
            "graphql" => {
                entry.table(&[&["query", "variables", "operation_name"]])?;
                let query = entry.require("query", r#""{ viewer { name } }""#)?.string()?;
                let mut members = vec![("query".to_owned(), Json::Fixed(query.into()))];
                for (key, name) in [("variables", "variables"), ("operation_name", "operationName")]
                {
                    if let Some(member) = entry.get(key) {
                        members.push((name.to_owned(), self.json(&member)?));
                    }
                }
                Body::Json(Json::Object(members))
            }
            _ => Body::Text(self.template_with_secrets(entry, entry.str()?)?),
        })
    }

    fn json(&mut self, entry: &Entry<'d>) -> Option<Json<Template>> {
        Some(match entry.value {
            Value::String(text) => {
                match text.strip_suffix(":number}").and_then(|start| start.strip_prefix('{')) {
                    Some(name) if !name.contains([':', '{']) => {
                        Json::Number(vec![TemplatePart::Placeholder {
                            input: Some(self.placeholder(name, entry)?),
                            url_encoded: false,
                        }])
                    }
                    _ => Json::String(self.template_with_secrets(entry, text)?),
                }
            }
            Value::Array(_) => {
                Json::List(entry.items().iter().map(|item| self.json(item)).collect::<Option<_>>()?)
            }
            Value::Object(_) => {
                let members = entry
                    .entries()?
                    .into_iter()
                    .map(|(key, member)| Some((key.to_owned(), self.json(&member)?)));
                Json::Object(members.collect::<Option<_>>()?)
            }
            fixed => Json::Fixed(fixed.clone()),
        })
    }
}

fn header_name(name: &str) -> Result<HeaderName, String> {
    let name: HeaderName = name.parse().map_err(|_| "this is not a header's name")?;
    match name.as_str() {
        "cookie" => Err("set cookies with `cookies`".to_owned()),
        own if RESERVED_HEADERS.contains(&own)
            || RESERVED_PREFIXES.iter().any(|start| own.starts_with(start)) =>
        {
            Err(format!("a package cannot set `{own}`"))
        }
        _ => Ok(name),
    }
}
