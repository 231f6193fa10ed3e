//! The `sitely` program. Data goes to standard output, and everything else to standard error.
//! It exits with 0 on success, 1 on a failed result, 2 on wrong usage, and 130 for a job that was stopped.

mod author;
mod base;
mod commands;
mod host;
mod job;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use sitely_site::Package;

use crate::base::{Interrupted, Usage, print};
use crate::commands::{
    build, check, content, crawl, describe, doctor, explain, extract, init, learn, mcp, publish,
    read, replay, run, select, serve, snapshot, test,
};
use crate::host::folders::Folders;

/// Turns a URL into structured data.
#[derive(Parser)]
#[command(name = "sitely", version)]
enum Command {
    /// Runs the native server. Settings come from the environment
    Serve(serve::Args),
    /// Prints the envelope for a URL, from the live page or a saved one
    Extract(extract::Args),
    /// Prints the content of any URL, as Markdown
    Content(content::Args),
    /// Reads every URL of a list, at each host's rate
    Run(run::Args),
    /// Reads a site, by its links and its sitemaps
    Crawl(crawl::Args),
    /// Serves an agent's tools by MCP, over standard input and output
    Mcp(mcp::Args),
    /// Prints the OpenSite record of any URL
    Read(read::Args),
    /// Prints the card that each app draws for a URL, with advice. Exits with 1 on an error
    Cards(read::CardsArgs),
    /// Makes a site package from a page, and the values that you see on it
    Learn(learn::Args),
    /// Makes the folder NAME, with a working site package
    Init(init::Args),
    /// Saves a page as a fixture of the package, and declares it
    Snapshot(snapshot::Args),
    /// Shows each field's source and steps, and where a value was lost
    Explain(explain::Args),
    /// Writes the package's dist/
    Build(Folders),
    /// Runs the package's checks on its fixtures
    Test(test::Args),
    /// Fetches the fixtures' URLs again, and reports drift
    Check(check::Args),
    /// Runs the checks, and installs the package on a running service
    Publish(publish::Args),
    /// Checks a running deployment, and says what to mend
    Doctor(doctor::Args),
    /// Prints the OpenAPI document of the service
    Openapi(describe::OpenapiArgs),
    /// Prints each site's TypeScript types, for the client
    Types(describe::TypesArgs),
    /// Prints the JSON Schema of site.toml, for editors
    Schema,
    /// Prints a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Prints the text of each element that a selector matches, as a JSON array
    Select(select::Args),
    /// Serves saved pages by URL, as a target for FETCH_VIA
    Replay(replay::Args),
}

/// Runs the program, with these packages beside the bundled ones. They may be written in Rust.
pub fn run_with(own: Vec<Package>) -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(args) => serve::run(&args, own),
        Command::Extract(args) => extract::run(&args, own),
        Command::Content(args) => content::run(&args),
        Command::Run(args) => run::run(&args, own),
        Command::Crawl(args) => crawl::run(&args, own),
        Command::Mcp(args) => mcp::run(&args, own),
        Command::Read(args) => read::read(&args),
        Command::Cards(args) => read::cards(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Snapshot(args) => snapshot::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Build(folders) => build::run(&folders),
        Command::Test(args) => test::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Publish(args) => publish::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Openapi(args) => describe::openapi(&args, own),
        Command::Types(args) => describe::types(&args, own),
        Command::Schema => print(sitely_site::DEFINITION_SCHEMA.trim_end()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "sitely", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Command::Select(args) => select::run(&args),
        Command::Replay(args) => replay::run(&args),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.is::<Interrupted>() {
        eprintln!("{error}");
        return ExitCode::from(130);
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
