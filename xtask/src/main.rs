//! `cargo xtask`: each task sets up whatever it needs.

mod tasks {
    pub(crate) mod dev;
    pub(crate) mod providers;
    pub(crate) mod release;
    pub(crate) mod schemas;
    pub(crate) mod test;
}

use std::process::ExitCode;

use clap::Parser;
use xtask::Host;
use xtask::build;
use xtask::shell::{command, run_to_stdout};

/// Sets up, builds, runs and checks sitely.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds and serves on loopback, with signup open. Settings come from the environment
    Dev(tasks::dev::Args),
    /// Runs every check
    Test,
    /// Measures the product beside its peers
    Bench {
        /// Print only the ratios, as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// The long runs, which stay out of CI
    Soak {
        /// Only the runs whose names contain this, such as `native::`
        filter: Option<String>,
    },
    /// Builds an archive of the program, the Worker and the Spin component, and prints its path
    Release,
    /// Generates the base schemas from schema.org's vocabulary
    Schemas,
    /// Generates the table of oEmbed providers from the public list
    Providers,
    /// Trains the model that chooses a page's main content. `-- --help` has its options
    Learn {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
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
        Task::Bench { json } => run_outside_ci("bench", json.then_some("--json")),
        Task::Soak { filter } => run_outside_ci("soak", filter.as_deref()),
        Task::Release => tasks::release::archive(),
        Task::Schemas => tasks::schemas::run(),
        Task::Providers => tasks::providers::run(),
        Task::Learn { arguments } => run_to_stdout(
            command("cargo")
                .args(["run", "--release", "--package", "sitely-learn", "--"])
                .args(arguments),
        ),
        Task::Build { host } => build::for_host(host).map(|path| println!("{}", path.display())),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run_outside_ci(target: &str, argument: Option<&str>) -> anyhow::Result<()> {
    run_to_stdout(
        command("cargo").args(["test", "--workspace", "--test", target, "--"]).args(argument),
    )
}
