//! Wrong usage, and the other errors that have exit codes of their own.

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

/// Parses a flag's `NAME=VALUE`.
pub(crate) fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("it has no `=`")
}
