//! `sitely mcp`: MCP over standard input and output, one message to a line, on stores that end with the command.

use std::io::{BufRead, Read};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;

use crate::base::{block_on, print};
use crate::host::transport::HttpClient;
use crate::host::{local, packages};

const MAX_MESSAGE_BYTES: u64 = 1 << 20;
const MAX_CALLS_AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also use the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR")]
    site: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args, own: Vec<sitely_site::Package>) -> Result<()> {
    let service = packages::service(&args.site, own, |name| std::env::var(name).ok())?
        .with_secrets(local::secret);
    let host = local::host(Rc::new(HttpClient::new()?))?;
    let (sender, mut messages) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::iter::from_fn(read_line).try_for_each(|line| sender.blocking_send(line))
    });
    let answer = async |message: Vec<u8>| {
        service.mcp(&host, &message).await.map_or(Ok(()), |reply| print(&reply.to_string()))
    };
    let messages = stream::poll_fn(|context| messages.poll_recv(context));
    let messages = messages.filter(|line| std::future::ready(!line.trim_ascii().is_empty()));
    block_on(messages.map(Ok).try_for_each_concurrent(MAX_CALLS_AT_ONCE, answer))
}

/// A line that is too long is cut, and so is answered as one that is not JSON.
fn read_line() -> Option<Vec<u8>> {
    let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
    input
        .by_ref()
        .take(MAX_MESSAGE_BYTES)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|bytes| *bytes > 0)?;
    if !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    Some(line)
}
