use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use sitely_opensite::Sitemap;

fn entries(sitemap: &Sitemap) -> Vec<String> {
    let entries = sitemap.entries.iter();
    entries
        .map(|entry| {
            format!(
                "{} {}",
                entry.location,
                entry.changed_by.map(|time| time.to_string()).unwrap_or_default()
            )
        })
        .collect()
}

#[test]
fn entries_are_read_as_sites_write_them() {
    let xml = "\u{feff}\n<?xml version='1.0'?><s:urlset xmlns:s='x'>
        <s:url><s:loc>\r\n https://a.test/?a=1&amp;b=&#50; </s:loc><lastmod>2026-01-02T03:04+01:00</lastmod><image><loc>no.png</loc></image></s:url>
        <url><lastmod>2026-01-02</lastmod><loc><![CDATA[https://a.test/b]]></loc></url>
        <url><loc>https://a.test/?c=1&d=2</loc><lastmod>yesterday</lastmod></url><url/><url></url></s:urlset>";
    let sitemap = Sitemap::parse(xml.as_bytes());
    let expected = [
        "https://a.test/?a=1&b=2 2026-01-02T02:04:00Z",
        "https://a.test/b 2026-01-03T00:00:00Z",
        "https://a.test/?c=1&d=2 ",
    ];
    assert_eq!(
        (entries(&sitemap), sitemap.is_index, sitemap.problem),
        (expected.map(String::from).to_vec(), false, None)
    );
}

#[test]
fn feeds_and_text_files_are_sitemaps_too() {
    let rss = "<rss><channel><link>https://a.test/</link><image><link>https://a.test/logo</link></image>
        <item><link>https://a.test/1</link><pubDate>Fri, 02 Jan 2026 03:04:05 GMT</pubDate></item></channel></rss>";
    let atom =
        "<feed><link href='https://a.test/'/><entry><link rel='edit' href='https://a.test/edit'/>
        <link href='https://a.test/1'/><updated>2026-01-02T03:04:05Z</updated></entry></feed>";
    for feed in [rss, atom] {
        assert_eq!(
            entries(&Sitemap::parse(feed.as_bytes())),
            ["https://a.test/1 2026-01-02T03:04:05Z"]
        );
    }
    for start in ["\u{feff}", "\r\n\r\n", "\u{feff}\n "] {
        let text =
            Sitemap::parse(format!("{start}https://a.test/1\r\n\r\nhttps://a.test/2").as_bytes());
        assert_eq!(entries(&text), ["https://a.test/1 ", "https://a.test/2 "]);
    }
}

#[test]
fn what_comes_before_a_fault_or_a_limit_is_kept() {
    let entry = "<sitemap><loc>https://a.test/</loc></sitemap>";
    let mut bomb = GzEncoder::new(Vec::new(), Compression::fast());
    write!(bomb, "<sitemapindex>{entry}{}{entry}</sitemapindex>", " ".repeat(51 << 20)).unwrap();
    for (file, count, problem) in [
        (format!("<sitemapindex>{entry}<sitemap><loc>https://a.te").into_bytes(), 1, "cut off"),
        (
            format!("<sitemapindex>{}</sitemapindex>", entry.repeat(50_001)).into_bytes(),
            50_000,
            "50000 entries",
        ),
        (bomb.finish().unwrap(), 1, "50 MiB"),
        (b"<!doctype html><html><p>Not found".to_vec(), 0, "not a sitemap"),
    ] {
        let sitemap = Sitemap::parse(&file);
        assert!(
            sitemap.entries.len() == count && sitemap.problem.as_ref().unwrap().contains(problem),
            "{:?}",
            sitemap.problem
        );
    }
}

#[test]
fn a_text_file_has_one_url_to_a_line() {
    assert_eq!(
        entries(&Sitemap::parse(b"https://a.test/1\r\n\r\nhttps://a.test/2")),
        ["https://a.test/1 ", "https://a.test/2 "]
    );
}
