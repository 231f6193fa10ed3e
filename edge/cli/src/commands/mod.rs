//! The subcommands. Each file has its arguments and what it prints.

pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod content;
pub(crate) mod crawl;
pub(crate) mod describe;
pub(crate) mod doctor;
pub(crate) mod explain;
pub(crate) mod extract;
pub(crate) mod init;
pub(crate) mod learn;
pub(crate) mod mcp;
pub(crate) mod publish;
pub(crate) mod read;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod select;
pub(crate) mod serve;
pub(crate) mod snapshot;
pub(crate) mod test;
