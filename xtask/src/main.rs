//! `cargo xtask`: each task sets up whatever it needs.

mod tasks {
    pub(crate) mod bench;
    pub(crate) mod dev;
    pub(crate) mod schemas;
    pub(crate) mod test;
}

use std::process::ExitCode;

use clap::Parser;
use xtask::Host;
use xtask::build::{self, Recipe};
use xtask::shell::{command, run_to_stdout};

/// Sets up, builds, runs and checks sitely.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds and serves on loopback, with signup open. Settings come from the environment
    Dev(tasks::dev::Args),
    /// Runs every check
    Test,
    /// Measures the extractor inside workerd
    Bench(tasks::bench::Args),
    /// The long runs, which stay out of CI
    Soak {
        /// Only the runs whose names contain this, such as `native::`
        filter: Option<String>,
    },
    /// Generates the base schemas from schema.org's vocabulary
    Schemas,
    /// Builds for one host, and prints the result's path
    Build {
        #[arg(value_enum)]
        host: Host,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Dev(args) => tasks::dev::run(&args),
        Task::Test => tasks::test::run(),
        Task::Bench(args) => tasks::bench::run(&args),
        Task::Soak { filter } => run_to_stdout(
            command("cargo").args(["test", "--workspace", "--test", "soak", "--"]).args(filter),
        ),
        Task::Schemas => tasks::schemas::run(),
        Task::Build { host } => build_for(host).map(|path| println!("{}", path.display())),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn build_for(host: Host) -> anyhow::Result<std::path::PathBuf> {
    match host {
        Host::Worker => Recipe::WORKER.worker(),
        Host::Spin => Recipe::SPIN.spin(),
        Host::Native => build::native(&["--package", "sitely"]),
    }
}
