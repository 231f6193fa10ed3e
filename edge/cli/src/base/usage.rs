//! The errors that have exit codes of their own.

/// Marks an error as the command line's fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(String);

pub(crate) fn usage(error: impl std::fmt::Display) -> anyhow::Error {
    Usage(error.to_string()).into()
}

/// The person has stopped a job. It says how to go on.
#[derive(Debug, thiserror::Error)]
#[error("stopped: {0}")]
pub(crate) struct Interrupted(pub(crate) String);
