//! `assay compare`.

use std::path::PathBuf;

use anyhow::Result;
use assay_common::files::{self, Lock, Outputs};

use crate::output::say;

/// Set runs side by side, and mark the differences that are real
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay compare runs/atomic runs/chess --out runs/compared")]
pub(crate) struct Args {
    /// Run folders, or their results.json files
    #[arg(required = true, num_args = 2.., value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The folder for compare.html, compare.md, compare.json and the CSV files
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let summary = match &args.out {
        Some(folder) => {
            // Runs that cannot be compared leave no folder behind.
            assay_analysis::compare(&args.runs, None)?;
            let written = ["compare.json", "compare.html", "compare.md", "effects.csv", "differences.csv"]
                .map(|name| folder.join(name));
            let inputs = Vec::from_iter(args.runs.iter().map(PathBuf::as_path));
            files::check_apart(&written.each_ref().map(PathBuf::as_path), &inputs)?;
            let _lock = Lock::of_folder(folder)?;
            let outputs = Outputs::of_result(folder, "comparison");
            outputs.publish(&[], |draft| assay_analysis::compare(&args.runs, Some(draft)))?
        }
        None => assay_analysis::compare(&args.runs, None)?,
    };
    Ok(say(summary.trim_end())?)
}
