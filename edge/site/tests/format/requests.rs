//! What a request carries, and how many follow-ups a page makes.

use serde_json::{Value, json};
use sitely_site::{Filled, FollowUp, PageData, ReadError, ReadOptions, Response, Site, parse_url};

use crate::{HEADER, assert_mentions, compile, site_with};

fn filled(request: &str, id: &str) -> Result<(String, Filled), String> {
    let site = site_with(&format!("validate = 'a'\nrequest = {request}"), "a = 'a'");
    let request =
        site.target(parse_url(&format!("site.test/dir/{id}")).unwrap(), None).unwrap().request()?;
    Ok((request.url.to_string(), request.fill(&|name| Some(format!("<{name}>")))?))
}

#[test]
fn a_param_stays_text_wherever_it_goes() {
    let request = "{ url = '/api', headers.x-id = '{id}', cookies = { id = '{id}', n = 1 }, query = { id = '{id}', key = '{secret:key}' }, form.id = '{id}' }";
    let (url, form) = filled(request, "a%3B%22%26%7Bsecret:key%7D").unwrap();
    assert_eq!(url, "https://site.test/api?id=a%3B%22%26%7Bsecret%3Akey%7D");
    assert_eq!(
        (form.method.as_str(), form.body.as_deref()),
        ("POST", Some("id=a%3B%22%26%7Bsecret%3Akey%7D"))
    );
    assert_eq!(
        (&form.headers["x-id"], &form.headers["cookie"]),
        (&"a;\"&{secret:key}".parse().unwrap(), &"id=a%3B%22&{secret:key}; n=1".parse().unwrap())
    );
    assert_eq!(form.query, [("key".to_owned(), "<key>".to_owned())]);
    assert!(filled("{ headers.x-id = '{id}' }", "a%0D%0Ab").err().unwrap().contains("one line"));
}

#[test]
fn a_graphql_query_is_no_template_and_its_variables_are() {
    let request = "{ graphql = { query = '{ p(id: $id) { name } }', variables = { id = '{id:number}', tags = ['#{id}', true] } } }";
    let body: Value = serde_json::from_str(&filled(request, "7").unwrap().1.body.unwrap()).unwrap();
    assert_eq!(
        body,
        json!({"query": "{ p(id: $id) { name } }", "variables": {"id": 7, "tags": ["#7", true]}})
    );
    assert!(filled(request, "x").err().unwrap().contains("is not a number"));
    assert!(
        filled("{ url = '//{id}/' }", "elsewhere.test")
            .err()
            .unwrap()
            .contains("outside the package's origins")
    );
}

#[test]
fn what_a_package_may_not_send_is_a_mistake() {
    for (request, field, cause) in [
        ("headers.Host = 'x'", "'a'", "cannot set `host`"),
        ("headers.User-Agent = 'x'", "'a'", "cannot set `user-agent`"),
        ("method = 'GET', json = {}", "'a'", "a GET has no body"),
        ("method = 'CONNECT'", "'a'", "unknown value"),
        ("url = '/{secret:key}'", "'a'", "a secret can only be sent"),
        ("", "{ template = '{secret:key}' }", "a secret can only be sent"),
        ("", "{ fetch = '/{secret:key}', css = 'a' }", "a secret can only be sent"),
    ] {
        let toml = format!(
            "{HEADER}\npages.p = {{ url = '/', validate = 'a', request = {{ {request} }} }}\nresources.r = {{ page = 'p', ttl = 'short', fields.a = {field} }}"
        );
        assert_mentions(compile(&toml), cause);
    }
}

fn list_of_24(site: &Site, options: ReadOptions) -> Result<PageData, ReadError> {
    let target = site.target(parse_url("site.test/dir/7").unwrap(), None).unwrap();
    let page: String = (0..24).map(|id| format!("<li>{id}")).collect();
    let echo = |follow_up: &FollowUp<'_>| {
        let mut reader = follow_up.read(&Response::ok(follow_up.url.clone()), options);
        reader.write(follow_up.request.fill(&|_| None)?.body.unwrap().as_bytes()).unwrap();
        Ok(reader.finish().unwrap())
    };
    target.read(&Response::ok(target.url.clone()), options).run_with([page.as_bytes()], echo)
}

#[test]
fn optional_follow_ups_past_the_limit_are_left_out() {
    let fields = |presence: &str| {
        format!(
            "v = {{ each = 'li', fields = {{ id = {{ take = 'text' }}, echo = {{ fetch = {{ url = '/api', json.id = '{{id}}', format = 'json' }}, json = '$.id'{presence} }} }} }}"
        )
    };
    let mut low = ReadOptions::default();
    low.max_follow_ups = 22;
    for (limit, options, made) in [
        ("", ReadOptions::default(), 20),
        ("max_follow_ups = 30", ReadOptions::default(), 24),
        ("max_follow_ups = 30", low, 22),
    ] {
        let page = list_of_24(
            &site_with(&format!("validate = 'li'\n{limit}"), &fields(", presence = 0.9")),
            options,
        )
        .unwrap();
        let items = page.data["it"]["v"].as_array().unwrap();
        assert_eq!(
            (items.len(), items.iter().filter(|item| item["echo"] == item["id"]).count()),
            (24, made)
        );
        assert_eq!(page.left_out, if made < 24 { vec!["it.v[].echo"] } else { vec![] });
    }
    assert_eq!(
        list_of_24(&site_with("validate = 'li'", &fields("")), low),
        Err(ReadError::TooManyFollowUps)
    );
}
