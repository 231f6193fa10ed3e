//! `cargo xtask dev`.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use xtask::build::Recipe;
use xtask::server::{Launch, client, free_port, setting_names};
use xtask::shell::{root, step, target_dir};
use xtask::{Host, fixtures};

/// A page that the shipped fixtures have too.
const EXAMPLE_URL: &str = "https://en.wikipedia.org/wiki/Lighthouse";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to run
    #[arg(long, value_enum, default_value = "worker")]
    host: Host,
    /// The port to listen on
    #[arg(long, value_name = "N", default_value_t = 8787)]
    port: u16,
    /// The folder for keys and caches [default: under target/dev]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Answer from the packages' fixtures, with no internet
    #[arg(long)]
    offline: bool,
    /// Serve the optimised Worker that a deploy builds, which takes minutes longer to compile
    #[arg(long)]
    release: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    // Offline state is kept apart, so that a fixture is never served as the real page.
    let default_state = || {
        target_dir().join("dev").join(format!(
            "{}{}",
            args.host.name(),
            if args.offline { "-offline" } else { "" }
        ))
    };
    ensure!(!args.release || args.host == Host::Worker, "--release is for --host worker");
    let port = Some(args.port).filter(|&port| port != 0);
    // Before the build, which can take minutes.
    free_port(port).context("choose another --port")?;
    let build = match args.host {
        Host::Worker if !args.release => Recipe::WORKER.dev_worker()?,
        host => xtask::build::for_host(host)?,
    };
    let mut launch =
        Launch::new(args.host, build, args.state.clone().unwrap_or_else(default_state));
    launch.port = port;
    let gateway = args.offline.then(|| fixtures::serve(&root().join("sites"))).transpose()?;
    for name in setting_names()? {
        let value = match (name.as_str(), &gateway) {
            ("SIGNUP", _) => std::env::var(&name).ok().or(Some("open".to_owned())),
            ("FETCH_VIA", Some(gateway)) => Some(gateway.clone()),
            _ => std::env::var(&name).ok(),
        };
        launch.settings.extend(value.map(|value| (name, value)));
    }

    // Spin's block has no exceptions, so it would cut off a local gateway or an allowed host too.
    if args.host == Host::Spin
        && !launch
            .settings
            .iter()
            .any(|(name, _)| name == "FETCH_VIA" || name == "FETCH_ALLOW_HOSTS")
    {
        launch.arguments = vec!["--runtime-config-file=spin-runtime.toml".to_owned()];
    }

    let mut server = step("Starting the server", || launch.start())?;
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || _ = interrupt.send(()))?;
    println!("\nsitely is running on {} ({}). Ctrl-C stops it.\n", server.url, args.host.name());
    match sign_up(&server.url) {
        Ok(key) => {
            println!("Your key: {key}\n\nTry:\n");
            println!(
                "  curl -H 'Authorization: Bearer {key}' '{}/v1/extract?url={EXAMPLE_URL}'\n",
                server.url
            );
        }
        Err(error) => eprintln!("No key was made: {error:#}"),
    }
    while interrupted.recv_timeout(Duration::from_millis(200)).is_err() {
        if !server.is_running() && interrupted.try_recv().is_err() {
            bail!("the server stopped");
        }
    }
    Ok(())
}

fn sign_up(server: &str) -> Result<String> {
    let request = client(Duration::from_secs(30)).post(format!("{server}/v1/auth/signup"));
    let request =
        request.header("x-admin-secret", std::env::var("ADMIN_SECRET").unwrap_or_default());
    let answer: Value = serde_json::from_reader(
        request.send(r#"{"email": "dev@localhost"}"#)?.into_body().into_reader(),
    )?;
    answer["apiKey"]
        .as_str()
        .map(str::to_owned)
        .with_context(|| answer["error"]["message"].to_string())
}
