//! `sitely learn`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use sitely_search::LearnError;
use sitely_site::Definition;
use url::Url;

use crate::author::learn::{Order, learn};
use crate::author::recording::{Exchange, Recorder, Recording};
use crate::base::{name_and_value, print_json, saved, usage};
use crate::host::local;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The package's folder. If it has a package already, that is made to fit this page too
    folder: PathBuf,
    /// The page's URL
    url: String,
    /// A value that you see on the page: name=…, tags[]=… or rows[].title=…. Without any, it takes what the page offers
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value, allow_hyphen_values = true)]
    want: Vec<(String, String)>,
    /// The URL pattern of such pages, such as '/p/:id'. By default one is proposed
    #[arg(long)]
    pattern: Option<String>,
    /// The name of what the page holds, such as product. A new name adds another kind of page
    #[arg(long, value_name = "NAME")]
    resource: Option<String>,
    /// Take this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let url = local::typed_url(&args.url)?;
    let recording = match &args.file {
        Some(file) => Recording::of(Exchange::saved(&url, saved::read(file)?)),
        None => fetch(&url)?,
    };
    let tidy = |(name, value): &(String, String)| {
        (name.clone(), value.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let (folder, resource, pattern) =
        (&args.folder, args.resource.as_deref(), args.pattern.as_deref());
    let data = learn(&Order {
        folder,
        resource,
        pattern,
        wants: args.want.iter().map(tidy).collect(),
        recording,
    });
    let data = data.map_err(|error| {
        if let Some(LearnError::Name(_)) = error.downcast_ref() { usage(error) } else { error }
    })?;
    print_json(&data)?;
    eprintln!(
        "wrote {}. Check these values, and then learn from another page, which makes it surer.",
        folder.join("site.toml").display()
    );
    Ok(())
}

/// As a platform's page, which may redirect to another host.
fn fetch(url: &Url) -> Result<Recording> {
    let any_page = json!({
        "site": {"id": "learn", "name": "Learn", "version": "1.0.0", "platform": true},
        "pages": {"any": {"url": ["/", "/:path*"], "validate": "html"}},
        "resources": {"any": {"page": "any", "ttl": "daily", "const": "any"}},
    });
    let site = Definition::from_value(any_page).compile()?;
    let recording = Recorder::new(url, true)?.record(&site.target(url.clone(), None)?)?;
    let status = recording.page.response.status;
    ensure!(
        status.is_success(),
        "the site answered {status}; a page that you have saved can be given with --file"
    );
    Ok(recording)
}
