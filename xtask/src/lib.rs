//! Sets up toolchains, builds for each host, and runs what was built. `cargo xtask` and the
//! end-to-end tests share it.

pub mod build;
pub mod fixtures;
pub mod server;
pub mod shell;
pub mod toolchain;

/// A platform that the service runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Host {
    /// Cloudflare Workers, under `wrangler dev`.
    Worker,
    /// Spin, under `spin up`.
    Spin,
    /// `sitely serve`.
    Native,
}

impl Host {
    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::Spin => "spin",
            Self::Native => "native",
        }
    }
}
