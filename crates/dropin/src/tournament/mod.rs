//! The command line and the output of fastchess and cutechess-cli, which `assay tournament` has too.

mod commentary;
mod cutechess;
mod engines_file;
mod fastchess;
mod flags;
mod report;
mod state;

use std::io::{BufRead, Write};

use anyhow::{Context, Result, ensure};
use assay_common::text;
use assay_harness::plan::Listener;
use assay_runs::Sitting;
use assay_runs::tournament::{End, Peer, Tournament, TournamentConfig};
use commentary::Commentary;
pub use engines_file::configured_engines;
pub use flags::read_flags;

pub const HELP: &str = include_str!("help.txt");

/// What a link says to `--version`: the version that it follows, which the peer's callers look for, and its own.
pub fn version(peer: Option<Peer>) -> String {
    let own = concat!("assay ", env!("CARGO_PKG_VERSION"));
    match peer {
        None => own.into(),
        Some(Peer::Fastchess) => format!("fastchess alpha 1.8.2 ({own})"),
        Some(Peer::Cutechess) => format!("cutechess-cli 1.5.1 ({own})"),
    }
}

/// Plays a tournament, and prints it to `out`. Gives it back unless it was stopped.
pub fn play(
    config: TournamentConfig,
    sitting: &Sitting,
    out: &mut (dyn Write + Send),
    listener: &mut Listener,
) -> Result<Option<Tournament>> {
    let columns = cutechess::columns(config.resultformat.as_deref().unwrap_or("default"))?;
    let (tournament, record) = Tournament::new(config)?.open(sitting)?;
    let printer = Printer { tournament: &tournament, columns };
    let end = tournament.play_on(record, Some(&mut Commentary::new(&printer, out)), listener)?;

    let is_over = matches!(end, Some(End::AllPlayed | End::Verdict(_)));
    ensure!(is_over || tournament.config.peer != Some(Peer::Fastchess), "the tournament was stopped before its end");
    let is_done = end.is_some() || (tournament.is_shard() && !sitting.stop.is_requested());
    Ok(is_done.then_some(tournament))
}

/// A figure as C prints it: a score of everything is `inf`.
fn figure(value: f64, decimals: usize) -> String {
    if value.is_nan() { "nan".into() } else { format!("{:.decimals$}", value + 0.0) }
}

/// A tournament, with what puts it into a peer's words.
pub(crate) struct Printer<'a> {
    tournament: &'a Tournament,
    /// Those of `-resultformat`.
    columns: Vec<cutechess::Column>,
}

impl std::ops::Deref for Printer<'_> {
    type Target = Tournament;

    fn deref(&self) -> &Tournament {
        self.tournament
    }
}

impl Printer<'_> {
    fn checksum(&self) -> Result<Option<crc32fast::Hasher>> {
        let is_wanted = self.config.crc32.as_ref().is_some_and(|checksums| checksums.pgn);
        let Some(path) = self.pgn_file().filter(|path| is_wanted && path.is_file()) else { return Ok(None) };

        let mut checksum = crc32fast::Hasher::new();
        let mut file = std::io::BufReader::new(std::fs::File::open(path)?);
        while let bytes @ [_, ..] = file.fill_buf().with_context(|| format!("cannot read {}", path.display()))? {
            checksum.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(Some(checksum))
    }

    /// The peers' warnings about options that an engine would not take. They play on without those.
    fn option_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for engine in &self.conditions.engines {
            let Some(offer) = self.offers.get(&engine.name) else { continue };
            let mark = if self.config.peer == Some(Peer::Fastchess) { ';' } else { ':' };
            for (name, value) in engine.options.iter().filter(|(name, value)| offer.check(name, value).is_err()) {
                warnings.push(text::one_line(&match offer.option(name) {
                    None => format!("{} doesn't have option {name}", engine.name),
                    Some(_) => format!("Invalid value for option {name}{mark} {value}"),
                }));
            }
        }
        warnings
    }
}
