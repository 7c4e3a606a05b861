//! `assay compare`.

use std::path::PathBuf;

use anyhow::Result;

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
    if let Some(folder) = &args.out {
        super::analyze::check_reports_apart(folder, &["compare.md", "compare.html", "compare.json"], &args.runs)?;
    }

    let _lock = args.out.as_deref().map(assay_files::Lock::of_folder).transpose()?;
    Ok(say(assay_analysis::compare(&args.runs, args.out.as_deref())?.trim_end())?)
}
