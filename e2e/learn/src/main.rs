//! `cargo xtask learn`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use serde_json::json;
use sitely_content::learning::Model;
use sitely_learn::{FOLDS, LabelledPage, in_parallel, scores, train};

const WEIGHTS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../edge/content/src/model/weights.bin");

/// Trains the model on all the labelled pages, and writes its weights.
#[derive(Parser)]
struct Args {
    /// The folder of the labelled sets
    folder: PathBuf,
    /// Instead, train without this fifth of the sites, and print the scores on it
    #[arg(long, value_name = "FOLD", value_parser = clap::value_parser!(u8).range(..FOLDS as i64))]
    hold_out: Option<u8>,
    /// Instead, print the scores of the weights that are built in
    #[arg(long, conflicts_with = "hold_out")]
    score: bool,
    /// Write what was read of each scored page to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let is_scored = |page: &LabelledPage| args.score || args.hold_out == Some(page.fold() as u8);
    let (scored, others): (Vec<_>, Vec<_>) =
        LabelledPage::all_in(&args.folder)?.into_iter().partition(is_scored);
    let trained = (!args.score).then(|| train(&others));
    let model = trained.as_ref().unwrap_or(Model::trained());
    if scored.is_empty() {
        return Ok(fs::write(WEIGHTS, model.to_bytes())?);
    }
    let answers = in_parallel(&scored, |page| page.read(model));
    println!("{:#}", json!(scores(scored.iter().zip(&answers))));
    let lines = scored.iter().zip(&answers).map(|(page, answer)| {
        format!("{}\n", json!({"file": page.file, "fold": page.fold(), "data": answer}))
    });
    args.answers.map_or(Ok(()), |file| Ok(fs::write(file, lines.collect::<String>())?))
}
