//! `sitely doctor`: checks a running deployment, and says what to mend.

use anyhow::{Result, ensure};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use sitely_api::{Check, Checkup};

use crate::base::{block_on, print};
use crate::host::remote::Remote;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The deployment
    #[arg(long, value_name = "URL")]
    to: String,
    /// An API key of the root tenant. Without one, a key is made for the check and then removed
    #[arg(long, env = "SITELY_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The operator's admin secret
    #[arg(long, env = "ADMIN_SECRET", hide_env_values = true)]
    admin_secret: String,
    /// A page for the deployment to fetch
    #[arg(long, value_name = "URL", default_value = "https://example.com/")]
    fetch: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewKey {
    api_key: String,
    key_id: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut service = Remote::new(&args.to, args.key.as_deref(), Some(&args.admin_secret))?;
    let checks = block_on(async {
        let Checkup { version, public_url, mut checks } =
            check_inside(&mut service, &args.fetch).await?;
        if let Some(public_url) = public_url {
            checks.push(check_outside(&public_url, &version).await);
        }
        Ok(checks)
    })?;
    for Check { name, ok, message, fix } in &checks {
        // The text is the deployment's, and some of it a site's.
        let plain = |text: &str| text.replace(char::is_control, " ");
        print(&format!(
            "{:6} {}: {}",
            if *ok { "ok" } else { "FAILED" },
            plain(name),
            plain(message)
        ))?;
        fix.iter().try_for_each(|fix| print(&format!("{:6} {}", "", plain(fix))))?;
    }
    let failed = checks.iter().filter(|check| !check.ok).count();
    ensure!(failed == 0, "{failed} of {} checks failed", checks.len());
    Ok(())
}

async fn check_inside(service: &mut Remote, page: &str) -> Result<Checkup> {
    let body = |value: serde_json::Value| value.to_string().into_bytes();
    let mut made = None;
    if service.key.is_none() {
        let signup = body(json!({"email": "doctor@localhost", "name": "sitely doctor"}));
        let key: NewKey =
            explained(service, service.call(Method::POST, "/v1/auth/signup", signup).await).await?;
        (service.key, made) = (Some(key.api_key), Some(key.key_id));
    }
    let checkup = service.call(Method::POST, "/v1/admin/doctor", body(json!({"url": page}))).await;
    if let Some(id) = made {
        service.send(Method::DELETE, &format!("/v1/auth/keys/{id}"), Vec::new()).await?;
    }
    explained(service, checkup).await
}

/// Adds what the health route knows to a failure that left no way to ask the deployment more.
async fn explained<T>(service: &Remote, result: Result<T>) -> Result<T> {
    let Err(error) = result else { return result };
    let (_, health) = service.send(Method::GET, "/healthz", Vec::new()).await?;
    let advice = match (health["failing"].as_array(), health["error"]["kind"].as_str()) {
        (Some(stores), _) => format!("These stores fail: {}. The deployment's log has the cause.", json!(stores)),
        (_, Some("storage_unavailable")) => {
            "It cannot open its database. Check the DB binding on Workers, or --state-dir on Spin. Its log has the cause.".to_owned()
        }
        _ => return Err(error),
    };
    Err(anyhow::anyhow!("{error:#}\n{advice}"))
}

/// No secret goes to this address, since it may be wrong.
async fn check_outside(public_url: &str, version: &str) -> Check {
    let health = async {
        Remote::new(public_url, None, None)?.send(Method::GET, "/healthz", Vec::new()).await
    };
    let (ok, message) = match health.await {
        Ok((_, health)) if health["version"] == version => {
            (true, format!("sitely answers at {public_url}"))
        }
        Ok((status, _)) => {
            (false, format!("{public_url} answered {status}, and is not sitely {version}"))
        }
        Err(error) => (false, format!("{error:#}")),
    };
    let fix = "Set PUBLIC_URL to the address at which others reach this deployment.";
    Check { name: "public address".to_owned(), ok, message, fix: (!ok).then(|| fix.to_owned()) }
}
