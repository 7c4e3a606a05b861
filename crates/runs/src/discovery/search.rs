//! The part of a discovery that comes before its games: play, tune, search, and play again with the better engine.
//!
//! Its games are in `data/`, and serve every later search too. Each budget of minutes has a folder in `searches/`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use assay_common::files;
use assay_engine::{Definitions, FeatureSet, Network, Selection, Weights};
use assay_harness::plan::{Listener, RunEvent};
use assay_harness::runner::{Session, every_core};
use assay_train::{Data, Import, Labels, Lessons, Search, SelfPlay, Start, SubsetFit, Tuning, wants_quiet};
use serde::{Deserialize, Serialize};

use super::Discovery;
use crate::features::Shown;

const FORMAT: u32 = 1;
const FILE: &str = "search.json";
pub(super) const FOLDERS: [&str; 2] = ["data", "searches"];
pub(super) const WEIGHTS: &str = "weights.toml";
pub(super) const BASELINE: &str = "baseline.toml";
pub(super) const FEATURES: &str = "features.toml";

/// The shares of the minutes for self-play, and at most for the search. Tuning takes the rest.
const SHARES: (f64, f64) = (0.65, 0.25);
/// Without a network, the engine that plays is improved so many times.
const ROUNDS: usize = 3;
/// Self-play is stored in slices of so many seconds.
const SLICE_SECONDS: f64 = 10.0;
const NODES: u64 = 250;
/// Each feature costs about 5 Elo in speed, which this share of the error wins back. Without a network most of the error is luck.
const LEAST_SHARE: f64 = 0.004;
/// Tuning goes over about so many positions, in at least two passes.
const TUNED_POSITIONS: u64 = 3_000_000;
const MOST_EPOCHS: u64 = 12;
/// The fit for the experiment's agents, and the choice of diagrams, take so many positions.
const FITTED_POSITIONS: u64 = 80_000;
const SHOWN_GAMES: usize = 200;

#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    pub(super) name: String,
    pub(super) explained: f64,
    pub(super) is_good: bool,
    /// A position in which White has more of it.
    pub(super) fen: Option<String>,
}

/// What a search has left.
#[derive(Serialize, Deserialize)]
pub(super) struct Searched {
    format: u32,
    pub(super) positions: u64,
    pub(super) definitions: String,
    /// In the order in which they were found.
    pub(super) kept: Vec<Kept>,
    pub(super) fit: SubsetFit,
}

impl Searched {
    pub(super) fn stored(folder: &Path) -> Result<Option<Searched>> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }

        let read = || {
            let searched: Searched = serde_json::from_str(&files::read_file(&path)?)?;
            ensure!(
                searched.format == FORMAT,
                "it has format {}, and this version reads format {FORMAT}",
                searched.format
            );
            Ok(Searched { fit: searched.fit.checked()?, ..searched })
        };
        read().map(Some).with_context(|| format!("cannot read {}", path.display()))
    }
}

pub(super) struct Searching<'a> {
    pub(super) run: &'a Discovery,
    pub(super) session: &'a Session,
    pub(super) listener: &'a mut Listener<'a>,
}

impl Searching<'_> {
    fn seconds(&self) -> f64 {
        60.0 * self.run.config.minutes.unwrap_or_default()
    }

    fn check_not_stopped(&self) -> Result<()> {
        ensure!(!self.session.stop.is_requested(), "the search was stopped");
        Ok(())
    }

    pub(super) fn run(&mut self) -> Result<()> {
        let variant = self.run.variant();
        let folder = self.run.search_folder();
        let data_folder = self.run.folder.path.join(FOLDERS[0]);
        for folder in [&folder, &data_folder] {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }

        if let Some(files) = &self.run.config.pgn {
            let path = data_folder.join("archive.data");
            let min_rating = self.run.config.min_rating;
            let import =
                Import { variant, files: files.clone(), min_rating, shard: (1, 1), only_quiet: wants_quiet(variant) };
            (self.listener)(RunEvent::Step("Reading the archive".into()));
            import.run(&path, drop, |warning| (self.listener)(RunEvent::Note(warning)))?;
            return self.learn(&Data::open(&[path], Labels::mixed(0.0))?, None, 1.0);
        }

        let has_network = Network::built_in(variant).is_some();
        let rounds = if has_network { 1 } else { ROUNDS };
        let slices = ((SHARES.0 * self.seconds() / SLICE_SECONDS).round() as usize).max(rounds);
        let mut paths = Vec::new();
        let mut player = None;
        for round in 1..=rounds {
            while paths.len() < slices * round / rounds {
                (self.listener)(RunEvent::Step(format!("Self-play, part {} of {slices}", paths.len() + 1)));
                paths.push(self.play_slice(&data_folder, paths.len(), slices, player.as_deref())?);
            }

            player = (round < rounds).then(|| folder.join(format!("round-{round}.toml")));
            if !player.as_deref().is_some_and(Path::exists) {
                // Later rounds have more positions to search.
                let share = round as f64 / (rounds * (rounds + 1) / 2) as f64;
                self.learn(&Data::open(&paths, Labels::of_self_play(has_network))?, player.as_deref(), share)?;
            }
        }
        Ok(())
    }

    /// Plays a slice of games with these weights or else with the engine as it is, unless that has been done.
    fn play_slice(&self, folder: &Path, place: usize, slices: usize, weights: Option<&Path>) -> Result<PathBuf> {
        let path = folder.join(format!("{}.data", place + 1));
        if path.exists() {
            return Ok(path);
        }

        self.check_not_stopped()?;
        let variant = self.run.variant();
        let plan = SelfPlay {
            variant,
            games: SelfPlay::MAX_GAMES,
            nodes: NODES,
            seed: self.run.seed() << 20 | place as u64,
            options: Vec::from_iter(weights.map(|path| ("Weights".into(), path.to_string_lossy().into_owned()))),
            shard: (1, 1),
            only_quiet: wants_quiet(variant),
            workers: self.session.workers.unwrap_or_else(every_core),
            time: Some(Duration::from_secs_f64(SHARES.0 * self.seconds() / slices as f64)),
        };

        // A stop loses at most this slice.
        let draft = folder.join("draft");
        if draft.exists() {
            std::fs::remove_file(&draft)?;
        }
        plan.run(&draft, drop)?;
        std::fs::rename(&draft, &path)?;
        Ok(path)
    }

    fn tune(&self, data: &Data, features: FeatureSet, defined: &Definitions) -> Result<Weights> {
        self.check_not_stopped()?;
        let epochs = (TUNED_POSITIONS / data.training_positions()).clamp(2, MOST_EPOCHS) as u32;
        let tuning =
            Tuning { features, defined: defined.clone(), start: Start::Untuned, epochs, seed: self.run.seed() };
        Ok(tuning.run(data, drop)?.weights)
    }

    /// Tunes the baseline, searches for a share of the search's time, and tunes again. It leaves only weights in `interim`,
    /// or else all that a search leaves.
    fn learn(&mut self, data: &Data, interim: Option<&Path>, share: f64) -> Result<()> {
        let variant = self.run.variant();
        let Selection { built_in: features, defined: given } = self.run.config.baseline()?;
        (self.listener)(RunEvent::Step(format!(
            "Tuning the baseline on {} positions, and searching",
            data.training_positions()
        )));
        let baseline = self.tune(data, features, &given)?;

        let lessons = Lessons::sample(data, Search::positions_for(variant))?;
        let deadline = Instant::now() + Duration::from_secs_f64(share * SHARES.1 * self.seconds());
        let search = Search {
            lessons: &lessons,
            baseline: &baseline,
            features,
            most: self.run.config.max_features.unwrap_or_default(),
            least_share: if self.run.config.pgn.is_none() && Network::built_in(variant).is_some() {
                LEAST_SHARE
            } else {
                0.0
            },
        };
        let found = search.run(&|| Instant::now() > deadline || self.session.stop.is_requested(), &mut |found| {
            let direction = if found.is_good { "more" } else { "less" };
            let sentence = found.definition.sentence(variant);
            (self.listener)(RunEvent::Step(format!("Found, as yet unproven: {sentence}; {direction} is better")));
        })?;

        let mut all = given;
        let mut new = Definitions::default();
        for found in &found {
            all.add(found.definition.clone())?;
            new.add(found.definition.clone())?;
        }
        let weights = if found.is_empty() { baseline.clone() } else { self.tune(data, features, &all)? };
        self.check_not_stopped()?;
        if let Some(path) = interim {
            return Ok(files::write_file(path, weights.to_toml())?);
        }

        let mut positions = Vec::new();
        lessons.each(0..lessons.games().min(SHOWN_GAMES), |lesson| positions.push(*lesson.position));
        let shown = Shown::all(&Selection { built_in: FeatureSet::NONE, defined: new.clone() }, variant);
        let mut kept = Vec::new();
        for found in found {
            let name = found.definition.name();
            let example = shown.iter().find(|shown| shown.name == name).and_then(|shown| shown.example(&positions));
            kept.push(Kept {
                name: name.into(),
                explained: found.explained,
                is_good: found.is_good,
                fen: example.map(|position| position.fen()),
            });
        }

        let fit = SubsetFit::of(&Lessons::sample(data, FITTED_POSITIONS)?, &weights, features)?;
        let searched =
            Searched { format: FORMAT, positions: data.training_positions(), definitions: new.to_line(), kept, fit };
        let folder = self.run.search_folder();
        files::write_file(&folder.join(BASELINE), baseline.to_toml())?;
        files::write_file(&folder.join(WEIGHTS), weights.to_toml())?;
        Ok(files::write_file(&folder.join(FILE), serde_json::to_string(&searched)?)?)
    }
}
