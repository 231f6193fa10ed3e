//! Runs a build on its real host, on loopback.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use crate::Host;
use crate::shell::{command, output, root};
use crate::toolchain::{Toolchain, has_spin};

/// Spin compiles a component before it listens.
const START_LIMIT: Duration = Duration::from_secs(300);
const STOP_LIMIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

/// How to start a server.
#[derive(Debug, Clone)]
pub struct Launch {
    /// Where it runs.
    pub host: Host,
    /// The entry module, the component or the program.
    pub build: PathBuf,
    /// Its port, or any free one.
    pub port: Option<u16>,
    /// The folder for its stores.
    pub state: PathBuf,
    /// Its settings, by their upper-case names.
    pub settings: Vec<(String, String)>,
    /// More arguments for the host's command.
    pub arguments: Vec<String>,
    /// A file for its output, in place of standard error.
    pub log: Option<PathBuf>,
}

impl Launch {
    /// A launch with no settings, on any port.
    pub fn new(host: Host, build: PathBuf, state: PathBuf) -> Self {
        Self {
            host,
            build,
            port: None,
            state,
            settings: Vec::new(),
            arguments: Vec::new(),
            log: None,
        }
    }

    /// Starts the server, and waits until it answers.
    ///
    /// # Errors
    /// The port is taken, or the host does not come up.
    pub fn start(&self) -> Result<Server> {
        self.spawn()?.ready(self.log.as_deref())
    }

    /// Starts the server, and does not wait.
    ///
    /// # Errors
    /// The port is taken, or the host's command cannot be run.
    pub fn spawn(&self) -> Result<Server> {
        fs::create_dir_all(&self.state)?;
        let (state, port) = (self.state.canonicalize()?, free_port(self.port)?);
        let mut command = match self.host {
            Host::Worker => self.wrangler(&state, port)?,
            Host::Spin => self.spin(&state, port)?,
            Host::Native => {
                let mut serve = command(&self.build);
                serve
                    .args(["serve", "--port", &port.to_string(), "--state"])
                    .arg(&state)
                    .envs(self.settings.clone());
                serve
            }
        };
        Server::spawn(command.args(&self.arguments), port, self.log.as_deref())
    }

    /// `wrangler.toml` as it is, but for its build step.
    fn wrangler(&self, state: &Path, port: u16) -> Result<Command> {
        let mut config = manifest("wrangler.toml")?;
        config.remove("build");
        config.insert("main".into(), self.build.display().to_string().into());
        let path = state.join("wrangler.toml");
        fs::write(&path, config.to_string())?;
        let mut dev = Toolchain::default().with_node()?.wrangler()?;
        dev.args([
            "dev",
            "--ip",
            "127.0.0.1",
            "--port",
            &port.to_string(),
            "--inspector-port",
            "0",
        ]);
        dev.args(["--show-interactive-dev-session=false", "--config"])
            .arg(path)
            .arg("--persist-to")
            .arg(state);
        dev.args(self.settings.iter().map(|(name, value)| format!("--var={name}:{value}")))
            .env("WRANGLER_REGISTRY_PATH", state.join("registry"));
        Ok(dev)
    }

    /// `spin.toml` as it is, but for its source.
    fn spin(&self, state: &Path, port: u16) -> Result<Command> {
        ensure!(has_spin(), "Spin 4 is not on PATH; see https://spinframework.dev/install");
        let mut config = manifest("spin.toml")?;
        let source =
            config.get_mut("component").and_then(|all| all.get_mut("sitely")?.get_mut("source"));
        *source.context("spin.toml has no component `sitely`")? =
            Value::from(self.build.display().to_string());
        let path = state.join("spin.toml");
        fs::write(&path, config.to_string())?;
        let mut up = command("spin");
        up.args(["up", "--listen", &format!("127.0.0.1:{port}"), "--from"])
            .arg(path)
            .arg("--state-dir")
            .arg(state);
        up.envs(self.settings.iter().map(|(name, value)| (format!("SPIN_VARIABLE_{name}"), value)));
        Ok(up)
    }
}

/// The name of every setting, as `spin.toml` has to list them.
///
/// # Errors
/// The manifest cannot be read.
pub fn setting_names() -> Result<Vec<String>> {
    let variables =
        manifest("spin.toml")?.remove("variables").context("spin.toml has no [variables]")?;
    Ok(variables
        .as_table()
        .into_iter()
        .flat_map(Table::keys)
        .filter(|name| *name != "private_networks_blocked")
        .map(|name| name.to_ascii_uppercase())
        .collect())
}

/// `wanted` if it is free, or any free port.
///
/// # Errors
/// It is taken.
pub fn free_port(wanted: Option<u16>) -> Result<u16> {
    let port = wanted.unwrap_or(0);
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?
        .local_addr()?
        .port())
}

/// An HTTP client for loopback, to which no status is an error.
pub fn client(timeout: Duration) -> ureq::Agent {
    let config =
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    config.max_idle_connections(0).timeout_global(Some(timeout)).build().into()
}

fn manifest(name: &str) -> Result<Table> {
    fs::read_to_string(root().join(name))?.parse().with_context(|| format!("cannot read {name}"))
}

/// A running server. Dropping it stops the server.
#[derive(Debug)]
pub struct Server {
    child: Child,
    /// `http://127.0.0.1:<port>`.
    pub url: String,
}

impl Server {
    /// Starts a command that will listen on `port`, and waits until it answers HTTP.
    ///
    /// # Errors
    /// It ends first, or takes too long.
    pub fn start(command: &mut Command, port: u16, log: Option<&Path>) -> Result<Self> {
        Self::spawn(command, port, log)?.ready(log)
    }

    fn spawn(command: &mut Command, port: u16, log: Option<&Path>) -> Result<Self> {
        match log.map(|path| File::options().create(true).append(true).open(path)).transpose()? {
            Some(file) => command.stdout(file.try_clone()?).stderr(file),
            None => command.stdout(std::io::stderr()),
        };
        let child = command
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Self { child, url: format!("http://127.0.0.1:{port}") })
    }

    fn ready(mut self, log: Option<&Path>) -> Result<Self> {
        let started = Instant::now();
        while client(START_LIMIT).get(format!("{}/healthz", self.url)).call().is_err() {
            if !self.is_running() || started.elapsed() > START_LIMIT {
                bail!(
                    "the server did not come up\n{}",
                    log.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
                );
            }
            sleep(POLL);
        }
        Ok(self)
    }

    /// The ids of its process and of all that descend from it.
    pub fn processes(&self) -> Vec<String> {
        let (mut all, mut next) = (vec![self.child.id().to_string()], 0);
        while let Some(parent) = all.get(next) {
            let children = output(command("pgrep").args(["-P", parent])).unwrap_or_default();
            all.extend(children.lines().map(str::to_owned));
            next += 1;
        }
        all
    }

    /// Whether the process is still there.
    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Server {
    /// Asks first, so that wrangler and Spin stop their own children.
    fn drop(&mut self) {
        if self.is_running()
            && output(command("sh").args(["-c", &format!("kill {}", self.child.id())])).is_some()
        {
            let asked = Instant::now();
            while self.is_running() && asked.elapsed() < STOP_LIMIT {
                sleep(POLL);
            }
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
