//! `sitely publish`.

use std::fs;

use anyhow::Result;
use reqwest::Method;
use serde::Deserialize;

use super::test;
use crate::author::{Package, dist};
use crate::base::{block_on, pretty, write};
use crate::host::folders::Folders;
use crate::host::remote::Remote;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The service, with /t/<tenant> if the package is a tenant's
    #[arg(long, value_name = "URL")]
    to: String,
    /// An API key of that tenant
    #[arg(long, env = "SITELY_KEY", hide_env_values = true)]
    key: String,
    /// Its admin secret, or the operator's
    #[arg(long, env = "ADMIN_SECRET", hide_env_values = true)]
    admin_secret: String,
    #[command(flatten)]
    folders: Folders,
}

#[derive(Deserialize)]
struct Installed {
    active: bool,
    status: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let service = Remote::new(&args.to, Some(&args.key), Some(&args.admin_secret))?;
    Package::each(&args.folders, |package| {
        let (site, outcomes) = (&package.site, test::outcomes(package, &[]));
        test::verdict(package, &outcomes, false)
            .inspect_err(|_| eprintln!("{}", test::report(package, &outcomes)))?;
        let (path, built) = (
            format!("/v1/admin/packages/{}", site.id),
            fs::read(package.folder.join("dist/site.json"))?,
        );
        let installed: Installed = block_on(service.call(Method::PUT, &path, built))?;
        write(&package.folder.join(dist::BASELINE), pretty(&site.manifest()))?;
        let state = if installed.active && installed.status != "removed" {
            "is in use"
        } else {
            "was installed before, and is not the one in use"
        };
        eprintln!(
            "{} {} {state} at {}; commit {}",
            site.id,
            site.version,
            service.url,
            dist::BASELINE
        );
        Ok(())
    })
}
