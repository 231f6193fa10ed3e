//! `sitely publish`.

use std::fs;
use std::path::Path;
use std::process::Command;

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
    /// The commit that the package was built from [default: HEAD, if its folder has no changes]
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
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
        let commit = args.commit.clone().or_else(|| source_commit(&package.folder));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(commit.map(|id| ("commit", id)))
            .finish();
        let (path, built) = (
            format!("/v1/admin/packages/{}?{query}", site.id),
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

/// A commit that lacks some of what is published would be a wrong answer.
fn source_commit(folder: &Path) -> Option<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").arg("-C").arg(folder).args(arguments).output().ok()?;
        String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
    };
    git(&["ls-files", "--error-unmatch", "site.toml"])?;
    if !git(&["status", "--porcelain", "--", "."])?.is_empty() {
        eprintln!(
            "warning: {} has changes that are not committed, so no source commit is recorded",
            folder.display()
        );
        return None;
    }
    Some(git(&["rev-parse", "HEAD"])?.trim().to_owned())
}
