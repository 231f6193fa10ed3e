//! Pages saved to disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;

use crate::base::usage;

const MAX_BYTES: u64 = 256 << 20;

/// Reads a saved body. `-` is standard input, and a `.gz` file is unpacked.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let context = || format!("cannot read {}", path.display());
    let open = || File::open(path).map_err(usage).with_context(context);
    let reader: Box<dyn Read> = match path.extension() {
        _ if path == "-" => Box::new(std::io::stdin()),
        Some(extension) if extension == "gz" => Box::new(MultiGzDecoder::new(open()?)),
        _ => Box::new(open()?),
    };
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(context)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{} is larger than the limit of {MAX_BYTES} bytes",
        path.display()
    );
    Ok(bytes)
}
