//! `sitely extract`: the service's own path, on stores that end with the command.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use sitely_fetch::Transport;

use crate::base::{block_on, print_json};
use crate::host::saved_page::SavedPage;
use crate::host::transport::HttpClient;
use crate::host::{local, packages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page's URL
    url: String,
    /// Read this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Also use the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR")]
    site: Vec<PathBuf>,
    /// Read it with this platform's package, such as shopify or feed, whatever its host
    #[arg(long, value_name = "ID")]
    package: Option<String>,
    /// Add each field's source, or the reason it is absent
    #[arg(long)]
    explain: bool,
}

pub(crate) fn run(args: &Args, own: Vec<sitely_site::Package>) -> Result<()> {
    let setting = |name: &str| match args.file {
        Some(_) => SavedPage::setting(&args.url, name),
        None => std::env::var(name).ok(),
    };
    let secret = if args.file.is_some() {
        |_: &str| Ok("not sent anywhere".to_owned())
    } else {
        local::secret
    };
    let service = packages::service(&args.site, own, setting)?.with_secrets(secret);
    let transport: Rc<dyn Transport> = match &args.file {
        Some(file) => Rc::new(SavedPage::read(file, None)?),
        None => Rc::new(HttpClient::new()?),
    };
    let host = local::host(transport)?;
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    let query = query
        .append_pair("url", &args.url)
        .append_pair("explain", &args.explain.to_string())
        .extend_pairs(args.package.iter().map(|id| ("package", id)))
        .finish();

    let response = block_on(async { Ok(service.extract(&host, &query).await) })?;
    local::report(&response, print_json)
}
