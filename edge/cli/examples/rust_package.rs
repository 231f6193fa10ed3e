//! `sitely`, with one more package that is written in Rust.
//!
//! ```sh
//! echo '<article><h1>Tides</h1><p>High water comes twice a day.</article>' |
//!   cargo run --example rust_package -- extract blog.example.com/posts/tides --file -
//! cargo run --example rust_package -- serve
//! ```

use std::process::ExitCode;

use serde_json::Value;
use sitely_site::builder::{Check, Context, Field, FieldError, Page, Segment, Type};
use sitely_site::{Mistakes, define_segment, define_site};

/// Counted once, although two fields use it.
fn word_count(page: &Context<'_>) -> Result<Value, FieldError> {
    page.lazy("words", || {
        let words = page
            .select("article p")?
            .into_iter()
            .map(|paragraph| Ok(paragraph.text()?.split_whitespace().count()));
        Ok(words.sum::<Result<usize, FieldError>>()?.into())
    })
}

fn likes(page: &Context<'_>) -> Result<Value, FieldError> {
    Ok(page.fetch_json(&format!("/api/likes/{}", page.param("slug").unwrap_or_default()))?["count"]
        .clone())
}

fn posts() -> Segment {
    let minutes = Field::function(Type::Integer, |page| {
        Ok(word_count(page)?.as_u64().map(|words| words.div_ceil(200)))
    });
    let post = Field::object()
        .page("post")
        .ttl("daily")
        .field("title", "h1")
        .field("words", Field::function(Type::Integer, word_count))
        .field("minutes", minutes)
        .field("likes", Field::function(Type::Integer, likes).presence(0.9));
    define_segment()
        .page("post", Page::new("/posts/:slug").param("slug", "[a-z0-9-]+").validate("article"))
        .resource("post", post)
}

fn main() -> Result<ExitCode, Mistakes> {
    let site = define_site("blog", "A blog", "1.0.0")
        .origin("blog.example.com")
        .check_response(Check::error("rate_limited").includes("Slow down"))
        .use_segment(posts())
        .build()?;
    Ok(sitely::run_with(vec![site.into()]))
}
