//! `assay variants guide`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_runs::USUAL_RUNS;
use assay_runs::guide::{Guide, USUAL_MINUTES};

use super::session;
use crate::output::say;
use crate::values;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assay variants guide atomic\n  assay variants guide my.ini --minutes 10")]
pub(super) struct Args {
    #[command(flatten)]
    rules: values::NamedRules,
    /// About how long it takes on two cores
    #[arg(long, value_name = "N", default_value_t = USUAL_MINUTES)]
    minutes: f64,
    /// The folder for guide.html and its runs [default: runs/VARIANT-guide]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Games at once [default: every core]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let out = args.out.unwrap_or_else(|| Path::new(USUAL_RUNS).join(format!("{}-guide", variant.name())));
    let guide = Guide { variant, minutes: args.minutes, seed: args.seed, out, workers: args.workers };

    let page = session::following(|site, listener| guide.make(site, listener))?.ok_or(session::RESUMES)?;
    Ok(say(format_args!("The guide: {}", page.display()))?)
}
