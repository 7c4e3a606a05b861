//! `assay errand`, which `assay submit --hosts` runs on each host.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use assay_harness::runner::{Chore, Errand};
use assay_runs::{About, Sitting};

use super::session;
use crate::catalogue;

fn places(text: &str) -> Result<Range<u64>> {
    let (first, end) = text.split_once('-').context("expected FIRST-END")?;
    Ok(first.parse()?..end.parse()?)
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Args {
    /// Get ready, as the host at this place in the list
    #[arg(long, value_name = "N")]
    host: Option<usize>,
    /// Play these places of the round, and print the games
    #[arg(long, value_name = "FIRST-END", value_parser = places)]
    games: Option<Range<u64>>,
}

pub(crate) fn run(Args { host, games }: Args) -> Result<()> {
    let chore = games.map_or(Chore::GetReady(host.unwrap_or_default()), Chore::Play);
    let errand = Arc::new(Errand::enter(chore, catalogue::yardstick()?)?);
    let folder = errand.folder();
    let kind = About::of(&folder).context("the run's settings have not arrived")?;

    let sitting = Sitting { errand: Some(errand.clone()), ..session::sitting()? };
    session::following(|site, _| kind.resume(&folder, 1, None, site)?.play(&sitting, &mut |_| ()))?;
    Ok(writeln!(std::io::stdout(), "{}", errand.answer()?)?)
}
