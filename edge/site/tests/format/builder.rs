use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use sitely_site::builder::{Check, Context, Field, FieldError, Page, SiteBuilder, Type};
use sitely_site::{Definition, ReadOptions, Response, define_segment, define_site, parse_url};

use crate::{assert_mentions, compile, read};

fn site(resource: Field) -> SiteBuilder {
    let segment = define_segment().page("main", Page::new("/dir/:id").validate("body"));
    define_site("test", "Test", "1.0.0")
        .origin("site.test")
        .use_segment(segment)
        .resource("it", resource.page("main").ttl("short"))
}

#[test]
fn it_makes_the_same_definition_as_toml() {
    let toml = r#"
        site = { id = "test", name = "Test", version = "1.0.0", origins = ["site.test"] }
        pages.main = { url = ["/dir/:id"], validate = ["body"] }
        resources.it = { extends = "Person", fields = { title = "h1", n = { from = ["b", { param = "id" }], type = "integer" } }, page = "main", ttl = "short" }
        check_response = [{ error = "blocked", status = 418 }]
    "#;
    let number = Field::first_of([Field::css("b"), Field::param("id")]).of_type(Type::Integer);
    let built = site(Field::object().extends("Person").field("title", "h1").field("n", number))
        .check_response(Check::error("blocked").status(418));
    assert_eq!(
        built.definition().to_json(),
        Definition::from_toml(&[("site.toml", toml)]).unwrap().to_json()
    );
}

#[test]
fn mistakes_are_reported_together() {
    let mistakes = site(Field::object().field("a", "p >").field("b", "p").field("b", "q"))
        .build()
        .unwrap_err()
        .to_string();
    assert!(
        mistakes.contains("fields.b: this is declared twice")
            && mistakes.contains("not a valid selector"),
        "{mistakes}"
    );
    let carried = site(Field::function(Type::Integer, |_| Ok(1))).definition().to_json();
    assert_mentions(
        Definition::from_json(&carried).unwrap().compile(),
        "only a package written in Rust",
    );
    assert_mentions(compile("[resources.it]\nfunction = 0"), "only a package written in Rust");
}

#[test]
fn a_function_reads_the_page_and_fails_alone() {
    let resource = Field::object()
        .field("title", "h1")
        .field(
            "links",
            Field::function(Type::Url, |page| {
                page.first("ul")?
                    .select("> li a")?
                    .iter()
                    .map(|link| link.attr("href"))
                    .collect::<Result<Vec<_>, _>>()
            })
            .list(true),
        )
        .field(
            "mixed",
            Field::function(Type::String, |page| {
                Ok(format!(
                    "{} {:?} {}",
                    page.json_ld("Thing")?[0]["name"],
                    page.param("id"),
                    page.field("title").unwrap()
                ))
            }),
        )
        .field(
            "lost",
            Field::function(Type::String, |page| page.first("video")?.text()).presence(0.5),
        )
        .field(
            "wrong",
            Field::function(Type::Integer, |page| Ok(page.first("h1")?.text()?.parse::<u8>()?))
                .presence(0.5),
        );
    let html = r#"<script type=application/ld+json>{"@type": "Thing", "name": "N"}</script><h1> T </h1><ul><li><a href=a></a><li><a href=/b></a></ul>"#;
    let page = read(&site(resource).build().unwrap(), html).unwrap();
    assert_eq!(
        page.data["it"],
        json!({"title": "T", "links": ["https://site.test/dir/a", "https://site.test/b"], "mixed": "\"N\" Some(\"7\") \"T\""})
    );
    let reasons: Vec<_> = page
        .fields
        .iter()
        .filter_map(|(_, report)| Some((report.reason.as_deref()?, report.malformed)))
        .collect();
    assert_eq!(reasons, [("`video` matched nothing", 0), ("invalid digit found in string", 1)]);
}

#[test]
fn a_lazy_value_is_made_once_across_follow_ups() {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    fn costly(page: &Context<'_>) -> Result<Value, FieldError> {
        page.lazy("costly", || {
            Err(FieldError::Missing(format!("attempt {}", MADE.fetch_add(1, Ordering::Relaxed))))
        })
    }
    let resource = Field::object()
        .field("a", Field::function(Type::String, costly).presence(0.5))
        .field(
            "bio",
            Field::function(Type::String, |page| {
                page.lazy("bio", || Ok(page.fetch("/about")?.root().first("p")?.text()?.into()))
            }),
        )
        .field(
            "likes",
            Field::function(Type::Integer, |page| Ok(page.fetch_json("/likes")?["n"].clone())),
        )
        .field(
            "outside",
            Field::function(Type::Json, |page| page.fetch_json("https://other.test/").cloned())
                .presence(0.5),
        )
        .field("b", Field::function(Type::String, costly).presence(0.5));
    let (site, mut asked) = (site(resource).build().unwrap(), Vec::new());
    let target = site.target(parse_url("site.test/dir/7").unwrap(), None).unwrap();
    let page = target.read(&Response::ok(target.url.clone()), ReadOptions::default()).run_with(
        [&b"<p>Page"[..]],
        |follow_up| {
            asked.push(follow_up.url.path().to_owned());
            let mut reader =
                follow_up.read(&Response::ok(follow_up.url.clone()), ReadOptions::default());
            reader
                .write(if follow_up.accept().contains("json") { br#"{"n": 3}"# } else { b"<p>Bio" })
                .unwrap();
            Ok(reader.finish().unwrap())
        },
    );
    assert_eq!(page.unwrap().data["it"], json!({"bio": "Bio", "likes": 3}));
    assert_eq!(
        (asked, MADE.load(Ordering::Relaxed)),
        (vec!["/about".to_owned(), "/likes".to_owned()], 1)
    );
}
