//! Serves the packages' fixtures as a `FETCH_VIA` gateway, for `cargo xtask dev --offline`.
//!
//! `sitely replay` does this and more, but takes minutes to compile.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, thread};

use anyhow::{Context, Result};
use percent_encoding::percent_decode;
use serde_json::Value;

/// These describe the original's framing. The saved body is whole and unpacked.
const FRAMING: [&str; 4] =
    ["connection", "content-encoding", "content-length", "transfer-encoding"];

/// Each fixture's meta data and body, by its percent-decoded URL.
type Fixtures = HashMap<Vec<u8>, (Value, PathBuf)>;

/// Serves the fixtures under `folder` until the process ends, and returns the value for `FETCH_VIA`.
///
/// # Errors
/// A fixture's meta file cannot be read, or no port is free.
pub fn serve(folder: &Path) -> Result<String> {
    let mut fixtures = Fixtures::new();
    find(folder, &mut fixtures)?;
    let (fixtures, listener) = (Arc::new(fixtures), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
    let via = format!("http://{}/?url={{url}}", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let fixtures = Arc::clone(&fixtures);
            // The service hangs up once it has what it needs, so a failed write is no news.
            thread::spawn(move || _ = answer(&stream, &fixtures));
        }
    });
    Ok(via)
}

fn find(folder: &Path, fixtures: &mut Fixtures) -> Result<()> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            find(&path, fixtures)?;
        } else if let Some(stem) = path.to_string_lossy().strip_suffix(".meta.json") {
            let meta: Value = serde_json::from_slice(&fs::read(&path)?)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let url =
                meta["url"].as_str().with_context(|| format!("{stem}.meta.json has no url"))?;
            let json = PathBuf::from(format!("{stem}.json"));
            let body = if json.exists() { json } else { format!("{stem}.html").into() };
            fixtures.insert(decode(url.as_bytes()), (meta, body));
        }
    }
    Ok(())
}

fn answer(mut stream: &TcpStream, fixtures: &Fixtures) -> Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let url = request.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/?url="));
    // Decoded once as a parameter, and again so that `Crohn's` finds `Crohn%27s`.
    let (head, body) = match url.and_then(|url| fixtures.get(&decode(&decode(url.as_bytes())))) {
        Some((meta, file)) => match fs::read(file) {
            Ok(body) => (head(meta), body),
            Err(error) => (status_line(500), format!("{}: {error}\n", file.display()).into()),
        },
        None => (status_line(404), b"no fixture has this URL\n".to_vec()),
    };
    let head = format!("{head}content-length: {}\r\nconnection: close\r\n\r\n", body.len());
    Ok(stream.write_all(&[head.into_bytes(), body].concat())?)
}

fn head(meta: &Value) -> String {
    let mut head = status_line(meta["status"].as_u64().unwrap_or(200));
    let Some(headers) = meta["headers"].as_object().filter(|headers| !headers.is_empty()) else {
        return head + "content-type: text/html\r\n";
    };
    for (name, value) in headers {
        if !FRAMING.iter().any(|framing| name.eq_ignore_ascii_case(framing)) {
            head += &format!("{name}: {}\r\n", value.as_str().unwrap_or_default());
        }
    }
    head
}

fn status_line(status: u64) -> String {
    format!("HTTP/1.1 {status} Fixture\r\n")
}

fn decode(text: &[u8]) -> Vec<u8> {
    percent_decode(text).collect()
}
