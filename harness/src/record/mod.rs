//! The record of a run: its games as PGN, locked, appended to, and read again to resume.

mod file;
mod folder;
mod hosts;
mod invocation;
mod marker;
mod pgn;
mod provenance;
mod results;

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::files;
use assay_pgn::tags;
pub use file::scan;
use file::{GameFile, Stored};
pub use folder::{Manifest, REPORT, RunFolder, games_file, is_playing, shard_files};
pub use hosts::{HostRow, HostTally};
pub use invocation::Invocation;
pub use marker::CompletionMarker;
pub use pgn::{Guest, Heading};
pub use provenance::Provenance;
pub use results::Results;

use crate::plan::GameResult;

/// This share's number, from 1, and the number of shares.
pub type Shard = (u32, u32);

/// `I/N`, with I from 1.
pub fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    parts
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 100_000)
        .ok_or("expected I/N with 1 <= I <= N <= 100000, such as 2/8")
}

/// Settings that are to take the place of a folder's, once nothing can refuse the run any more.
pub struct Revision {
    file: PathBuf,
    settings: toml::Table,
    /// The key by which they end the run sooner.
    pub lowered_key: Option<&'static str>,
}

/// The games that a plan has so far, and the file that takes its next ones. The default keeps no file.
#[derive(Default)]
pub struct Record {
    file: Option<GameFile>,
    /// The name of the plan in its games' tags.
    pub run: String,
    pub results: Results,
    pub provenance: Provenance,
    /// The seed of the stored games.
    pub seed: Option<u64>,
    /// Where the games are, and how to leave them behind, for messages.
    pub place: String,
    pub fresh_start: &'static str,
    pub revision: Option<Revision>,
    /// That of its folder, if it has one.
    pub settings_file: Option<PathBuf>,
}

impl Record {
    /// Notes a stored game, and says whether it is new.
    fn note(&mut self, game: &Stored) -> bool {
        if self.seed.is_none() {
            self.seed = game.raw.tag(tags::SEED).and_then(|seed| seed.parse().ok());
        }
        self.provenance.note(game.raw);

        let result = GameResult::of(game.raw, game.outcome);
        let is_new = self.results.insert(game.number, &result);
        if is_new {
            self.provenance.hosts.note(game.raw, &result);
        }
        is_new
    }

    /// Stores a game that was played elsewhere, and gives its result unless the record had it.
    pub(crate) fn adopt(&mut self, game: &Stored) -> Result<Option<GameResult>> {
        if self.results.has(game.number) {
            return Ok(None);
        }

        if let Some(file) = &mut self.file {
            file.append(&[game.text, b"\n\n"].concat())?;
        }
        self.note(game);
        Ok(self.results.get(game.number))
    }

    /// How many games it has.
    pub fn games(&self) -> u64 {
        self.results.games
    }

    /// How many have this ending, as the `AssayEnding` tag has it.
    pub fn games_ending(&self, ending: &str) -> u64 {
        let results = self.results.numbers().filter_map(|number| self.results.get(number));
        results.filter(|result| *result.ending == *ending).count() as u64
    }

    /// A record that keeps no file, for the first series of the settings with this `id`.
    pub fn unkept(id: &str) -> Record {
        Record { run: format!("{id}.1"), ..Record::default() }
    }

    /// Opens a PGN file that may hold anything, and takes from it the last series of the settings with this `id`. Each
    /// time that the same settings run to their end, the next run begins a new series.
    pub fn in_shared_file(path: &Path, id: &str, empties: bool) -> Result<Record> {
        let mut record = Record::default();
        let mut last = 1u32;
        let mut file = GameFile::open(path, |game| {
            let batch = game.run.strip_prefix(id).and_then(|rest| rest.strip_prefix('.')?.parse().ok());
            if let Some(batch) = batch.filter(|&batch| batch >= last && !empties) {
                if batch > last {
                    record = Record::default();
                    last = batch;
                }
                record.note(&game);
            }
            Ok(())
        })?;

        if empties {
            file.clear()?;
        }
        Ok(Record {
            file: Some(file),
            run: format!("{id}.{last}"),
            place: path.display().to_string(),
            fresh_start: "name another -pgnout file",
            ..record
        })
    }

    /// The record of the next series in the same file.
    pub fn next_batch(self) -> Record {
        let (id, batch) = self.run.rsplit_once('.').unwrap_or((&self.run, "0"));
        let run = format!("{id}.{}", batch.parse().unwrap_or(0u64) + 1);
        Record { run, results: Results::default(), provenance: Provenance::default(), seed: None, ..self }
    }

    pub fn append(&mut self, number: u64, pgn: &str, result: &GameResult) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.append(pgn.as_bytes())?;
        }
        self.results.insert(number, result);
        Ok(())
    }

    /// Stores the settings that have changed.
    pub fn revise(&mut self) -> Result<()> {
        if let Some(Revision { file, settings, .. }) = self.revision.take() {
            files::write_file(&file, toml::to_string(&settings)?)?;
        }
        Ok(())
    }

    /// Waits until the games are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), GameFile::sync)
    }
}
