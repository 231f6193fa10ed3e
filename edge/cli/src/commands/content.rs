//! `sitely content`: any page's content, by the service's own path.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use http::HeaderValue;
use serde_json::Value;

use crate::base::{block_on, print, print_json};
use crate::host::saved_page::SavedPage;
use crate::host::{local, packages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page's URL. It may be on this machine
    url: String,
    /// Read this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The Content-Type that the saved page was served with. By default its name tells
    #[arg(long, value_name = "TYPE", requires = "file")]
    content_type: Option<HeaderValue>,
    /// Print the whole envelope
    #[arg(long)]
    json: bool,
    /// Any of markdown, text, html, links, chunks and entities, separated by commas
    #[arg(long, value_name = "LIST", default_value = "markdown")]
    formats: String,
    /// main, or all for the whole page
    #[arg(long, default_value = "main")]
    scope: String,
    /// Take what this CSS selector matches
    #[arg(long, value_name = "SELECTOR")]
    include: Option<String>,
    /// Leave out what this CSS selector matches
    #[arg(long, value_name = "SELECTOR")]
    exclude: Option<String>,
    /// Give only the values that the markup declares
    #[arg(long)]
    no_infer: bool,
    /// The most characters in a chunk
    #[arg(long, value_name = "N")]
    chunk_size: Option<String>,
    /// Read the page through this one of GATEWAYS
    #[arg(long, value_name = "GATEWAY", conflicts_with = "file")]
    via: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let url = local::typed_url(&args.url)?;
    let (service, host) = match &args.file {
        None => local::service(&url)?,
        Some(file) => {
            let page =
                SavedPage::read(file, args.content_type.clone().or_else(|| type_by_name(file)))?;
            let service =
                packages::service(&[], Vec::new(), |name| SavedPage::setting(url.as_str(), name))?;
            (service, local::host(Rc::new(page))?)
        }
    };
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.extend_pairs([("url", url.as_str()), ("formats", &args.formats), ("scope", &args.scope)]);
    query.append_pair("infer", &(!args.no_infer).to_string());
    for (name, value) in [
        ("include", &args.include),
        ("exclude", &args.exclude),
        ("chunkSize", &args.chunk_size),
        ("via", &args.via),
    ] {
        query.extend_pairs(value.iter().map(|value| (name, value)));
    }
    let query = query.finish();
    let response = block_on(async { Ok(service.content(&host, &query).await) })?;
    local::report(
        &response,
        |answer| if args.json { print_json(answer) } else { print_formats(answer) },
    )
}

fn print_formats(answer: &Value) -> Result<()> {
    let warnings = answer["warnings"].as_array().into_iter().flatten();
    warnings
        .filter_map(|warning| warning["message"].as_str())
        .for_each(|message| eprintln!("warning: {message}"));
    let formats = ["markdown", "text", "html", "links", "chunks", "entities"];
    formats.iter().filter_map(|name| answer["data"].get(name)).try_for_each(|value| match value {
        // A page's text must not drive the terminal.
        Value::String(text) => {
            print(&text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " "))
        }
        list => print_json(list),
    })
}

fn type_by_name(file: &Path) -> Option<HeaderValue> {
    Some(HeaderValue::from_static(match file.extension()?.to_ascii_lowercase().to_str()? {
        "md" | "markdown" => "text/markdown",
        "txt" => "text/plain",
        "pdf" => "application/pdf",
        _ => return None,
    }))
}
