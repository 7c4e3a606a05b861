//! The tests of a project: patch tests, tunings, and tournaments that have a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::files;
use assay_common::text::counted;
use assay_harness::record;
use assay_pgn as pgn;
use assay_render::{self as report, Cell, Document, Elo, Section};
use assay_stats::{Estimate, Z95};
use serde::{Deserialize, Serialize};

use super::{State, state};
use crate::patches::{Patch, PatchRow, PatchTest, TestConfig};
use crate::publish::elo_cells;
use crate::settings::{self, Config};
use crate::tournament::{self, Tournament};
use crate::tuning::Tuning;
use crate::{About, Kind, Site, project};

/// How many folders deep runs are looked for.
const DEPTH: usize = 3;

/// A revision in a test, the engine of a tuning, or the first player of a tournament.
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
    /// `patch test`, `tuning` or `tournament`.
    kind: &'static str,
    /// On each move, such as `8+0.08`.
    limit: String,
    /// Those that the engines were given, as `NAME=VALUE`.
    options: Vec<String>,
}

#[derive(Deserialize)]
struct StoredResults {
    patches: Vec<PatchRow>,
}

#[derive(Deserialize)]
struct StoredTuning {
    recommends: String,
    gain: Elo,
    games: u64,
}

/// The limit and the options in a run's settings.
fn conditions(settings: &toml::Table) -> (String, Vec<String>) {
    let plain = |value: &toml::Value| value.as_str().map_or(value.to_string(), String::from);
    let engines = match settings.get("engine") {
        Some(toml::Value::Array(engines)) => Vec::from_iter(engines.iter().filter_map(toml::Value::as_table)),
        other => Vec::from_iter(other.and_then(toml::Value::as_table)),
    };

    let mut limits = Vec::new();
    let mut options = Vec::new();
    for keys in [settings].into_iter().chain(settings.get("each").and_then(toml::Value::as_table)).chain(engines) {
        for (key, label) in [("tc", ""), ("st", "seconds "), ("nodes", "nodes "), ("depth", "depth ")] {
            limits.extend(keys.get(key).map(|value| format!("{label}{}", plain(value))));
        }
        for (name, value) in keys.get("options").and_then(toml::Value::as_table).into_iter().flatten() {
            options.push(format!("{name}={}", plain(value)));
        }
    }

    limits.dedup();
    options.sort();
    options.dedup();
    (limits.join(", "), options)
}

/// The date of a folder's first game, and the number of its games if `counts`.
fn scan(folder: &Path, counts: bool) -> Result<(String, u64)> {
    let mut date = None;
    let mut games = 0;
    let path = record::games_file(folder);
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
    let config = TestConfig::load(&folder.join(PatchTest::ABOUT.settings))?;
    let [elo0, elo1] = config.hypotheses().map(Some);
    let mut rows = Vec::new();
    if is_complete {
        rows = serde_json::from_reader::<_, StoredResults>(files::open(&folder.join("results.json"))?)?.patches;
    }

    let entry = |patch: &Patch| {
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

fn of_tuning(folder: &Path, settings: &toml::Table, is_complete: bool, model: Entry) -> Result<Entry> {
    let text = |value: Option<&toml::Value>| value.and_then(toml::Value::as_str).map(String::from);
    let program = text(settings.get("engine").and_then(|engine| engine.get("cmd")));
    let program = program.and_then(|path| Some(Path::new(&path).file_stem()?.to_string_lossy().into()));
    let entry = Entry {
        revision: text(settings.get("revision")).or(program).unwrap_or("assay".into()),
        commit: text(settings.get("commit")),
        base: "its start".into(),
        ..model
    };
    if !is_complete {
        return Ok(entry);
    }

    let StoredTuning { recommends, gain, games } = serde_json::from_reader(files::open(&folder.join("results.json"))?)?;
    Ok(Entry { verdict: if recommends == "found" { "tuned" } else { "no gain" }.into(), elo: gain, games, ..entry })
}

fn of_tournament(folder: &Path, model: Entry) -> Result<Entry> {
    let summary = Tournament::standing_in(folder)?;
    let duel = summary.duel.as_ref();
    let bounds = duel.and_then(|duel| duel.sprt);
    let verdict = match duel.and_then(|duel| duel.verdict) {
        _ if !summary.has_ended => model.verdict.clone(),
        Some(verdict) => verdict.into(),
        None => "complete".into(),
    };
    Ok(Entry {
        revision: summary.players[0].clone(),
        base: summary.players[1..].join(", "),
        elo0: bounds.map(|bounds| bounds[0]),
        elo1: bounds.map(|bounds| bounds[1]),
        elo: duel
            .and_then(|duel| duel.elo.zip(duel.elo_margin))
            .map(|(elo, margin)| Estimate::new(elo, margin / Z95))
            .into(),
        games: summary.games,
        verdict,
        ..model
    })
}

fn entries(folder: &Path, kind: About, site: Site) -> Result<Vec<Entry>> {
    let state = state(folder, site);
    let (date, games) = scan(folder, state != State::Complete)?;
    let here = std::env::current_dir()?.canonicalize()?;
    let settings = settings::load(&folder.join(kind.settings))?;
    let (limit, options) = conditions(&settings);
    let model = Entry {
        kind: kind.noun,
        limit,
        options,
        verdict: if state == State::Playing { "playing" } else { "stopped" }.into(),
        folder: folder.strip_prefix(here).unwrap_or(folder).display().to_string(),
        date,
        games,
        ..Entry::default()
    };

    match kind {
        PatchTest::ABOUT => of_test(folder, state == State::Complete, model),
        Tuning::ABOUT => Ok(vec![of_tuning(folder, &settings, state == State::Complete, model)?]),
        _ => Ok(vec![of_tournament(folder, model)?]),
    }
}

/// Tells the repository of a test or a tuning where that has been moved to. Any other folder is passed over.
pub fn follow_move(folder: &Path) {
    let Some(kind @ (PatchTest::ABOUT | Tuning::ABOUT)) = About::of(folder) else { return };
    let settings: toml::Table = settings::load(&folder.join(kind.settings)).unwrap_or_default();
    let repository = settings.get("repo").and_then(toml::Value::as_str).unwrap_or(".");
    let _ = project::remember(Path::new(repository), folder);
}

/// The tests in and under some folders, the oldest first. One that cannot be read is passed to `warn`.
pub fn history(places: &[PathBuf], site: Site, warn: &mut dyn FnMut(String)) -> Vec<Entry> {
    let below = places.iter().flat_map(|place| walkdir::WalkDir::new(place).max_depth(DEPTH)).flatten();
    let folders = below.filter(|entry| entry.file_type().is_dir()).filter_map(|entry| entry.path().canonicalize().ok());

    let mut runs = Vec::new();
    for folder in BTreeSet::from_iter(folders) {
        // A user's own config may have the name of a run's, but has no games beside it.
        let is_run = record::games_file(&folder).exists() || folder.join("slurm").exists();
        let Some(kind @ (PatchTest::ABOUT | Tuning::ABOUT | tournament::ABOUT)) = About::of(&folder).filter(|_| is_run)
        else {
            continue;
        };
        let begun = folder.join(kind.settings).metadata().and_then(|found| found.modified()).ok();
        match entries(&folder, kind, site) {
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
        cells.extend([Cell::count(entry.games), Cell::text(&entry.limit), Cell::text(entry.options.join(" "))]);
        cells
    };

    let columns =
        ["Date", "Revision", "Commit", "Base", "Bounds", "Verdict", "Elo", "95% interval", "Games", "Limit", "Options"];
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
