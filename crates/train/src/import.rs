//! Data from PGN archives.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::files;
use assay_pgn::{self as pgn, RawGame};
use assay_rules::Variant;

use crate::Totals;
use crate::dataset::{MAX_PLIES, Record, SKIP, UNSCORED, Writer, is_quiet};

/// Opening plies that are left out: they repeat from game to game and say little about the result.
const BOOK_PLIES: usize = 8;

/// A plan to take positions from games. They are labelled with the game's result.
#[derive(Clone, Debug)]
pub struct Import {
    pub variant: &'static Variant,
    pub files: Vec<PathBuf>,
    /// Both players must be rated at least this.
    pub min_rating: Option<u32>,
    /// This share's number, from 1, and the number of shares.
    pub shard: (u32, u32),
    pub only_quiet: bool,
}

impl Import {
    /// Adds the games that the file lacks. `progress` hears of each, and `warn` of each that cannot be read.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(Totals), mut warn: impl FnMut(String)) -> Result<Totals> {
        let inputs =
            self.files.iter().map(|file| pgn::open(file).with_context(|| format!("cannot read {}", file.display())));
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
        let names = files::fingerprint(format!("{:?}", self.files).as_bytes());
        let recipe = format!(
            "PGN files {names:x}, shard {:?}, rating {:?}, only quiet {}",
            self.shard, self.min_rating, self.only_quiet
        );
        let mut totals = Totals::default();
        let mut last = None;
        let mut writer = Writer::open(path, self.variant, &recipe, |record| {
            totals.add(&record);
            last = Some(record);
        })?;
        let first_new = last.as_ref().map_or(0, |record| record.number + 1);

        let mut numbers = 0u32..;
        for (file, input) in self.files.iter().zip(inputs) {
            let add = |raw: &RawGame, _: &[u8], line: u64| {
                let number = numbers.next().unwrap_or(u32::MAX);
                // The files may have grown, but the last game that was taken must still stand in its place.
                if let Some(last) = last.as_ref().filter(|last| last.number == number) {
                    let is_same =
                        self.record(raw, number).ok().flatten().is_some_and(|now| now.encode() == last.encode());
                    anyhow::ensure!(
                        is_same,
                        "{} has changed since {} was begun; choose another --out",
                        file.display(),
                        path.display()
                    );
                }
                if number < first_new || number % self.shard.1 != self.shard.0 - 1 {
                    return anyhow::Ok(true);
                }

                match self.record(raw, number) {
                    Ok(None) => {}
                    Ok(Some(record)) => {
                        writer.append(&record)?;
                        totals.add(&record);
                        progress(totals);
                    }
                    Err(error) => warn(format!("{}:{line}: {error}", file.display())),
                }
                Ok(true)
            };

            pgn::each_game(input, add).with_context(|| format!("cannot import {}", file.display()))?;
        }
        ensure!(totals.games > 0, "no finished {} game passed the filters", self.variant.name());
        Ok(totals)
    }

    fn record(&self, raw: &RawGame, number: u32) -> Result<Option<Record>> {
        if let Some(problem) = raw.problem() {
            anyhow::bail!(problem);
        }
        let is_strong = |tag| raw.tag(tag).and_then(|rating| rating.parse().ok()) >= self.min_rating;
        let is_wanted = self.variant.is_called(&raw.variant_name().unwrap_or("chess".into()))
            && is_strong("WhiteElo")
            && is_strong("BlackElo");
        let Some(outcome) = raw.result()?.filter(|_| is_wanted) else { return Ok(None) };
        let game = raw.replay(self.variant, MAX_PLIES)?;
        let label = |(ply, (position, m))| {
            (m, if ply < BOOK_PLIES || (self.only_quiet && !is_quiet(&position, m)) { SKIP } else { UNSCORED })
        };

        let plies = game.steps().take(game.first_null_move().unwrap_or(MAX_PLIES)).enumerate().map(label).collect();
        Ok(Some(Record { number, outcome, start: *game.start(), plies }))
    }
}
