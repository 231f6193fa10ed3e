//! The commands that fetch.

use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::origin::{Origin, Reply};
use xtask::Host;

use crate::Author;

const URL: &str = "https://example.com/articles/tide-tables";

#[test]
fn a_snapshot_saves_and_declares_a_page_with_its_follow_ups() {
    let author = Author::new();
    let page = author.read(&format!("{}.html", author.fixture("tide-tables")));
    author
        .origin
        .serve("https://example.com/robots.txt", Reply::html("User-agent: *\nDisallow: /"));
    author.origin.serve(
        "https://example.com/articles/caf%C3%A9",
        Reply::html(page).header("set-cookie", "session=s3cret").header("etag", "\"1\""),
    );
    author.origin.serve(
        "https://example.com/likes/caf%C3%A9",
        Reply::json("{\"n\": 3}").header("set-cookie", "session=s3cret"),
    );
    author.edit("site.toml", "tags =", "likes = { fetch = { url = '/likes/{slug:url}', format = 'json' }, json = '$.n', type = 'integer', presence = 0.5 }\ntags =");
    let before = author.read("site.toml").replace('\n', "\r\n");
    author.write("site.toml", &before);
    for _ in 0..2 {
        author
            .run(&["snapshot", " Example.com/articles/café?utm_source=x#top"])
            .expect(0, &["with 1 follow-ups"]);
        assert_eq!(
            author.read("site.toml"),
            before.replace("true },\r\n", "true },\r\n  { params = { slug = \"café\" } },\r\n")
        );
    }
    let fixture = author.fixture("articles/caf%C3%A9");
    assert!(
        author.read(&format!("{fixture}.expected.json")).contains("\"likes\": 3")
            && author.read(&format!("{fixture}.meta.json")).contains("etag")
    );
    let files = std::fs::read_dir(author.folder.join("fixtures/article")).unwrap();
    assert!(
        files
            .into_iter()
            .all(|file| !std::fs::read_to_string(file.unwrap().path()).unwrap().contains("s3cret"))
    );

    author.write("wall.html", "<h1>Log in</h1>");
    author.run(&["snapshot", URL, "--file", "wall.html"]).expect(1, &["left as it was"]);
    author.run(&["snapshot", "example.com/articles/missing"]).expect(1, &["404", "--error-case"]);
    author
        .run(&["snapshot", "example.com/articles/missing", "--error-case"])
        .expect(0, &["refused"]);
    author.run(&["snapshot", "example.org/articles/a"]).expect(2, &["`origins`"]);
    author.run(&["snapshot", "example.com/about"]).expect(2, &["/articles/:slug"]);
    let fetched = author.origin.visits("").len();
    author.run(&["test"]).expect(0, &[]);
    assert_eq!(
        (author.origin.visits("").len(), author.origin.visits("https://example.com/robots").len()),
        (fetched, 0)
    );
}

#[test]
fn a_live_check_tells_drift_from_new_text_and_from_an_outage() {
    let author = Author::new();
    author.edit("site.toml", "requests_per_second = 1", "requests_per_second = 20");
    let [full, sparse] = ["tide-tables", "short-note"]
        .map(|slug| author.read(&format!("{}.html", author.fixture(slug))));
    author.origin.serve("https://example.com/articles/short-note", Reply::html(sparse));
    for (reply, code, says) in [
        (Reply::html(full.replace("tide table", "chart").replace("6 min", "9 min")), 0, "ok"),
        (
            Reply::html(full.replace("reading-time", "duration")),
            1,
            "DRIFT   `article.minutes` is on no live page",
        ),
        (Reply::html(full.replace("class=\"tags\"", "")), 1, "DRIFT   `article.tags`"),
        (
            Reply::html(full.replace("2026-03-14T09:30:00Z", "March")),
            1,
            "`article.published` is malformed",
        ),
        (Reply::html(full.replace("class=\"post\"", "")), 1, "not the expected `article` page"),
        (Reply::status(503), 1, "which is not drift"),
    ] {
        author.origin.serve(URL, reply);
        author.run(&["check", "--live"]).expect(code, &[says]);
    }
    assert!(author.origin.visits("https://example.com/articles/members-only").is_empty());
}

#[test]
fn a_snapshot_sends_a_secret_and_saves_none() {
    let author = Author::new();
    let page = author.read(&format!("{}.html", author.fixture("tide-tables")));
    author.origin.serve_with(URL, move |visit| {
        let token = &visit.headers["x-key"];
        Reply::html(format!("<!-- {token} -->{page}")).header("x-echo", token)
    });
    author.origin.serve_with("https://example.com/api", |visit| Reply::json(&visit.body));
    author.edit("site.toml", "validate =", "request.headers.x-key = '{secret:key}'\nvalidate =");
    let field = |name: &str| {
        format!(
            "{name} = {{ fetch = {{ url = '/api', format = 'json', json = {{ n = '{name}', key = '{{secret:key}}' }} }}, json = '$.n', presence = 0.5 }}\n"
        )
    };
    author.edit("site.toml", "tags =", &format!("{}{}tags =", field("one"), field("two")));

    author.run(&["snapshot", URL]).expect(1, &["SITELY_SECRET_KEY"]);
    author
        .run_with(&["snapshot", URL], &[("SITELY_SECRET_KEY", "s3cret token")])
        .expect(0, &["with 2 follow-ups"]);
    let files = std::fs::read_dir(author.folder.join("fixtures/article")).unwrap();
    let saved: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(saved.contains("REDACTED") && !saved.contains("s3cret"));
    author.run(&["explain", URL]).expect(0, &[r#"article.one = "one""#, r#"article.two = "two""#]);
}

#[test]
fn publishing_records_the_commit_only_if_it_holds_the_package() {
    let (author, service) = (Author::new(), Deployment::start(Host::Native, &[]));
    let git = |arguments: &[&str]| {
        let mut git = std::process::Command::new("git");
        git.current_dir(&author.folder).args([
            "-c",
            "user.name=tests",
            "-c",
            "user.email=tests@example.com",
        ]);
        String::from_utf8(git.args(arguments).output().unwrap().stdout).unwrap()
    };
    let publish = || {
        author
            .run(&[
                "publish",
                "--to",
                service.url(),
                "--key",
                &service.key,
                "--admin-secret",
                ADMIN_SECRET,
            ])
            .expect(0, &[]);
        service.admin("GET", "/v1/admin/packages/shop", "").json["versions"][0]["sourceCommit"]
            .take()
    };
    for command in ["init", "add .", "commit --no-gpg-sign -m first"] {
        git(&command.split(' ').collect::<Vec<_>>());
    }
    let head = git(&["rev-parse", "HEAD"]).trim().to_owned();
    assert_eq!(publish(), head);
    assert!(!author.read("dist/site.json").contains(&head));

    author.edit("site.toml", "version = \"", "version = \"1");
    author.run(&["build"]).expect(0, &[]);
    assert!(publish().is_null());
}

#[test]
fn https_goes_through_the_proxy_that_the_environment_names() {
    let (author, proxy) = (Author::new(), Origin::start());
    let (gateway, address) =
        (author.origin.address.to_string(), format!("http://{}", proxy.address));
    let via = format!("https://{gateway}/?url={{url}}");
    author.run_with(
        &["read", URL],
        &[("FETCH_VIA", &via), ("HTTPS_PROXY", &address), ("NO_PROXY", "other.test")],
    );
    assert_eq!(proxy.visits(&gateway)[0].method, "CONNECT");
    author
        .run_with(
            &["read", "https://inside.localhost.internal/"],
            &[("FETCH_VIA", ""), ("HTTPS_PROXY", &address), ("NO_PROXY", "other.test")],
        )
        .expect(1, &["private"]);
    assert_eq!(proxy.visits("").len(), proxy.visits(&gateway).len());
}
