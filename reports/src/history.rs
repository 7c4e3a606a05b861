//! The tests of a project: patch tests, and tournaments that have a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_analysis::report::{self, Cell, Document, Elo, Section};
use assay_harness::lab::{self, PatchTest, TestConfig, Verdict};
use assay_harness::{Catalogue, Tournament};
use assay_rules::pgn;
use assay_stats::{Estimate, Z95};
use assay_text::counted;
use serde::{Deserialize, Serialize};

use crate::patches::PatchRow;
use crate::report::elo_cells;
use crate::{Kind, State, state};

/// How many folders deep runs are looked for.
const DEPTH: usize = 3;

/// A revision in a test, or the first player of a tournament.
#[derive(Clone, Default, Serialize)]
pub struct Entry {
    /// Of its first game.
    date: String,
    revision: String,
    commit: Option<String>,
    base: String,
    elo0: Option<f64>,
    elo1: Option<f64>,
    /// Or how the run stands, if it has none.
    verdict: String,
    #[serde(flatten)]
    elo: Elo,
    games: u64,
    folder: String,
}

#[derive(Deserialize)]
struct StoredResults {
    patches: Vec<PatchRow>,
}

/// The date of a folder's first game, and the number of its games if `counts`.
fn scan(folder: &Path, counts: bool) -> Result<(String, u64)> {
    let mut date = None;
    let mut games = 0;
    let path = lab::games_file(folder);
    if path.exists() {
        pgn::each_game(pgn::open(&path)?, |game: &pgn::RawGame, _: &[u8], _: u64| {
            date.get_or_insert_with(|| game.tag("Date").unwrap_or_default().replace('.', "-"));
            games += 1;
            anyhow::Ok(counts)
        })?;
    }
    Ok((date.unwrap_or_default(), games))
}

fn of_test(folder: &Path, is_complete: bool, model: Entry) -> Result<Vec<Entry>> {
    let config = TestConfig::load(&folder.join(PatchTest::CONFIG))?;
    let [elo0, elo1] = config.hypotheses().map(Some);
    let mut rows = Vec::new();
    if is_complete {
        rows = serde_json::from_reader::<_, StoredResults>(assay_files::open(&folder.join("results.json"))?)?.patches;
    }

    let entry = |patch: &lab::Patch| {
        let base = config.base()[0].into();
        let entry = Entry {
            revision: patch.name.clone(),
            commit: Some(patch.commit.clone()),
            base,
            elo0,
            elo1,
            ..model.clone()
        };
        match rows.iter().find(|row| row.name == patch.name) {
            Some(row) => Entry { verdict: row.verdict.to_string(), elo: row.elo, games: row.games, ..entry },
            None => entry,
        }
    };
    Ok(config.patches().iter().map(entry).collect())
}

fn of_tournament(folder: &Path, model: Entry) -> Result<Entry> {
    let (summary, has_ended) = Tournament::standing_in(folder)?;
    let verdict = match summary.bounds {
        _ if !has_ended => model.verdict.clone(),
        Some(_) => Verdict::from(summary.verdict).to_string(),
        None => "complete".into(),
    };
    Ok(Entry {
        revision: summary.players[0].clone(),
        base: summary.players[1..].join(", "),
        elo0: summary.bounds.map(|bounds| bounds[0]),
        elo1: summary.bounds.map(|bounds| bounds[1]),
        elo: summary.elo.map(|(elo, margin)| Estimate::new(elo, margin / Z95)).into(),
        games: summary.games,
        verdict,
        ..model
    })
}

fn entries(folder: &Path, kind: Kind, catalogue: &Catalogue) -> Result<Vec<Entry>> {
    let state = state(folder, catalogue);
    let (date, games) = scan(folder, state != State::Complete)?;
    let here = std::env::current_dir()?.canonicalize()?;
    let model = Entry {
        verdict: if state == State::Playing { "playing" } else { "stopped" }.into(),
        folder: folder.strip_prefix(here).unwrap_or(folder).display().to_string(),
        date,
        games,
        ..Entry::default()
    };

    match kind {
        Kind::PatchTest => of_test(folder, state == State::Complete, model),
        _ => Ok(vec![of_tournament(folder, model)?]),
    }
}

/// The tests in and under some folders, the oldest first. One that cannot be read is passed to `warn`.
pub fn history(places: &[PathBuf], catalogue: &Catalogue, warn: &mut dyn FnMut(String)) -> Vec<Entry> {
    let below = places.iter().flat_map(|place| walkdir::WalkDir::new(place).max_depth(DEPTH)).flatten();
    let folders = below.filter(|entry| entry.file_type().is_dir()).filter_map(|entry| entry.path().canonicalize().ok());

    let mut runs = Vec::new();
    for folder in BTreeSet::from_iter(folders) {
        // A user's own config may have the name of a run's, but has no games beside it.
        let is_run = lab::games_file(&folder).exists() || folder.join("slurm").exists();
        let Some((kind @ (Kind::PatchTest | Kind::Tournament), file)) = Kind::of(&folder).filter(|_| is_run) else {
            continue;
        };
        let begun = folder.join(file).metadata().and_then(|found| found.modified()).ok();
        match entries(&folder, kind, catalogue) {
            Ok(entries) => runs.push((begun, entries)),
            Err(error) => warn(format!("{} is left out: {error:#}", folder.display())),
        }
    }

    runs.sort_by_key(|(begun, entries)| {
        (entries.first().filter(|first| !first.date.is_empty()).map_or("9".into(), |first| first.date.clone()), *begun)
    });
    runs.into_iter().flat_map(|run| run.1).collect()
}

pub fn history_table(entries: &[Entry]) -> String {
    let row = |entry: &Entry| {
        let commit = format!("{:.8}", entry.commit.as_deref().unwrap_or_default());
        let bounds = entry.elo0.zip(entry.elo1).map(|(elo0, elo1)| format!("[{elo0}, {elo1}]")).unwrap_or_default();
        let mut cells =
            Vec::from([&entry.date, &entry.revision, &commit, &entry.base, &bounds, &entry.verdict].map(Cell::text));
        cells.extend(elo_cells(entry.elo));
        cells.push(Cell::count(entry.games));
        cells
    };

    let columns = ["Date", "Revision", "Commit", "Base", "Bounds", "Verdict", "Elo", "95% interval", "Games"];
    report::terminal(&Document {
        title: "History".into(),
        subtitle: counted(entries.len() as u64, "test"),
        sections: vec![Section::new(
            "The oldest first; --json has their folders",
            "",
            &columns,
            entries,
            usize::MAX,
            row,
        )],
        ..Document::default()
    })
}
