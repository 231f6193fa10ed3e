//! The `sitely` program, with only the bundled packages.

fn main() -> std::process::ExitCode {
    sitely::run_with(Vec::new())
}
