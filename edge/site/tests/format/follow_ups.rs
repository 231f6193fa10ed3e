use serde_json::json;
use sitely_site::{PageData, Progress, ReadError, ReadOptions, Response, parse_url};

use crate::{assert_mentions, read, site_with};

/// Reads a page whose every follow-up answers with its own path. Also gives the paths asked for.
fn follow(fields: &str, html: &str) -> Result<(PageData, Vec<String>), ReadError> {
    let site = site_with("validate = 'body'", fields);
    let target = site.target(parse_url("site.test/dir/7").unwrap(), None).unwrap();
    let mut reading = target.read(&Response::ok(target.url.clone()), ReadOptions::default());
    assert!(reading.write(html.as_bytes()).is_continue());
    let (mut ended, mut asked) = (reading.end()?, Vec::new());
    loop {
        let follow_up = match ended.progress()? {
            Progress::Data(page) => return Ok((page, asked)),
            Progress::Fetch(follow_up) => follow_up,
        };
        let path = follow_up.url.path().to_owned();
        let mut reader =
            follow_up.read(&Response::ok(follow_up.url.clone()), ReadOptions::default());
        reader.write(format!("<h1>{path}").as_bytes())?;
        ended.supply(follow_up, Ok(reader.finish()?));
        asked.push(path);
    }
}

const LINKS: &str = "links = { each = 'a', fields = { to = { attr = 'href' }, heading = { fetch = '{to}', css = 'h1' } } }";

#[test]
fn each_item_reads_its_own_follow_up_and_a_url_is_fetched_once() {
    let (page, asked) =
        follow(LINKS, "<h1>Page</h1><a href=/a></a><a href=b></a><a href=/a></a>").unwrap();
    let links = page.data["it"]["links"].as_array().unwrap();
    let headings: Vec<_> = links.iter().map(|link| &link["heading"]).collect();
    assert_eq!(json!(headings), json!(["/a", "/dir/b", "/a"]));
    assert_eq!(asked, ["/a", "/dir/b"]);
}

#[test]
fn a_page_has_at_most_twenty() {
    let links = |count| (0..count).map(|id| format!("<a href=/{id}></a>")).collect::<String>();
    assert_eq!(follow(LINKS, &links(20)).unwrap().1.len(), 20);
    assert_mentions(follow(LINKS, &links(21)), "20");
}

#[test]
fn one_that_is_not_made_fails_its_field() {
    assert_mentions(read(&site_with("validate = 'body'", LINKS), "<a href=/a></a>"), "not made");
}
