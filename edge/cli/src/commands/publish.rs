//! `sitely publish`.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::test;
use crate::author::{Package, dist};
use crate::base::{block_on, pretty, write};
use crate::host::folders::Folders;
use crate::host::local;
use crate::host::transport::HttpClient;

const TIME: Duration = Duration::from_secs(60);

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

pub(crate) fn run(args: &Args) -> Result<()> {
    let service = local::typed_url(&args.to)?;
    let service = service.as_str().trim_end_matches('/');
    Package::each(&args.folders, |package| {
        let (site, outcomes) = (&package.site, test::outcomes(package, &[]));
        test::verdict(package, &outcomes, false)
            .inspect_err(|_| eprintln!("{}", test::report(package, &outcomes)))?;
        let (status, answer) = block_on(async {
            let request = HttpClient::new()?
                .open
                .put(format!("{service}/v1/admin/packages/{}", site.id))
                .timeout(TIME);
            let request = request
                .bearer_auth(args.key.trim())
                .header("x-admin-secret", args.admin_secret.trim())
                .header("content-type", "application/json");
            let response = request
                .body(fs::read(package.folder.join("dist/site.json"))?)
                .send()
                .await
                .with_context(|| format!("cannot reach {service}"))?;
            Ok((
                response.status(),
                serde_json::from_slice::<Value>(&response.bytes().await?).unwrap_or_default(),
            ))
        })?;
        if !status.is_success() || answer["id"] != site.id {
            bail!(
                "{service} answered {status}: {}",
                answer["error"]["message"].as_str().unwrap_or("it does not look like sitely")
            );
        }
        write(&package.folder.join(dist::BASELINE), pretty(&site.manifest()))?;
        let state = if answer["active"] == true && answer["status"] != "removed" {
            "is in use"
        } else {
            "was installed before, and is not the one in use"
        };
        eprintln!("{} {} {state} at {service}; commit {}", site.id, site.version, dist::BASELINE);
        Ok(())
    })
}
