//! Experiments: which of an engine's options and revisions win games.

mod atlas;
mod config;
mod engines;
mod estimate;
mod extension;
mod factors;
mod plan;
mod stage;

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_rules::Variant;
use assay_rules::pgn::tags;
pub use atlas::{AtlasConfig, Purpose};
pub use config::ExperimentConfig;
pub use estimate::Estimate;
use factors::Factors;

use crate::builds::Builds;
use crate::plan::{Conditions, MAX_GAMES, RunEvent};
use crate::record::{RunFolder, games_file};
use crate::runner::{self, Runner, Session, SlurmJob, Stored, Submission};
use crate::settings::{Catalogue, SettingError};
use crate::stop::Stop;

/// How a run ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct RunSummary {
    /// Whether every game of the run, or of the shard, has been played.
    pub is_complete: bool,
    /// The games that this call played.
    pub played: u64,
}

/// An experiment whose settings have been checked.
pub struct Experiment {
    /// As it was asked for, and as it is played in its folder, where it may extend an earlier run.
    asked: ExperimentConfig,
    config: ExperimentConfig,
    folder: RunFolder,
    conditions: Conditions,
    factors: Factors,
    /// Whether the engine is assay's, which breaks ties between moves by its `Seed` option.
    is_seeded: bool,
    /// The tags that all games share.
    tags: Vec<(&'static str, String)>,
}

// The released types could cross `catch_unwind`. What they share inside is only ever set once, so that still holds.
impl std::panic::UnwindSafe for Experiment {}
impl std::panic::RefUnwindSafe for Experiment {}

fn usual_name(config: &ExperimentConfig, variant: &Variant) -> String {
    format!("{}-{:.8}", variant.name(), config.id.as_deref().unwrap_or_default())
}

impl Experiment {
    /// The name of the resolved config in a run's folder.
    pub const CONFIG: &str = extension::CONFIG;

    /// Checks a config. Nothing is written yet.
    pub fn new(config: ExperimentConfig, catalogue: &Catalogue) -> Result<Experiment> {
        let has_usual_length = config.max_plies.is_none();
        let mut asked = config.resolve(catalogue)?;
        if has_usual_length && asked.out.is_none() {
            asked = extension::as_stored_earlier(asked)?;
        }
        asked.id = Some(asked.fresh_id()?);
        let common = asked.common();
        let variant = common.rules()?;

        let usual_folder = || extension::usual_folder(&asked, variant.name(), &usual_name(&asked, variant));
        let (config, folder) = extension::place(&asked, asked.out.clone().unwrap_or_else(usual_folder))?;

        let factors = Factors::new(config.feature_names(), &config.factors);
        let factors = factors.map_err(|error| SettingError::invalid("features", error))?;
        let builds = Builds::of_config(&common)?;
        let (engines, shared_options) = engines::engines(&asked, &factors, &builds, catalogue)?;
        let is_ours = !asked.names_an_engine() || !asked.feature_names().is_empty();
        let is_seeded = is_ours && !factors.sets("Seed") && engines[0].options.iter().all(|option| option.0 != "Seed");

        let mut conditions = Conditions::new("assay experiment", engines, common.load_openings()?);
        conditions.adjudication = common.adjudication();
        conditions.judge = common.judge_spec(&conditions.engines[0].limits, catalogue);
        conditions.builds = Some(builds);
        conditions.kept_engines = conditions.engines.len() + 1;
        let mut tags = vec![
            (tags::FACTORS, factors.names.join(",")),
            (tags::LEVELS, factors.describe_levels()),
            (tags::FIRST_LEVELS, factors.first_levels()),
            (tags::OPTIONS, shared_options),
        ];
        tags.retain(|tag| !tag.1.is_empty());

        let experiment = Experiment { asked, config, folder, conditions, factors, is_seeded, tags };
        let problem = match experiment.planned_games() {
            0 => SettingError::invalid("features", "a round robin needs two agents, and so two features or factors"),
            1..=MAX_GAMES => return Ok(experiment),
            games => SettingError::invalid("games", format!("that is {games} games, and a run may have {MAX_GAMES}")),
        };
        Err(problem.into())
    }

    /// The experiment with its folder, under the same name, in another.
    pub fn under(self, parent: &Path) -> Experiment {
        let named = self.asked.out.as_deref().and_then(Path::file_name).map(PathBuf::from);
        let path = parent.join(named.unwrap_or_else(|| usual_name(&self.asked, self.variant()).into()));
        match extension::place(&self.asked, path.clone()) {
            Ok((config, folder)) => Experiment { config, folder, ..self },
            Err(_) => Experiment { folder: RunFolder { path, ..self.folder }, ..self },
        }
    }

    /// What it is played in.
    pub fn variant(&self) -> &'static Variant {
        self.conditions.variant
    }

    fn seed(&self) -> u64 {
        self.conditions.openings.seed()
    }

    /// The games of the screen or the round robin.
    pub fn planned_games(&self) -> u64 {
        self.first_stage().games()
    }

    /// Creates the run's folder before it starts, or checks that an existing one belongs to the same run.
    pub fn create_folder(&self) -> Result<()> {
        self.claim_folder()
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    /// The file of its games.
    pub fn games_file(&self) -> PathBuf {
        games_file(self.folder())
    }

    /// How many of the leaderboard's top agents the report counts features in.
    pub fn top_k(&self) -> usize {
        self.config.top_k.unwrap_or_default()
    }

    /// The margin, in Elo, that the screen goes on until.
    pub fn precision(&self) -> Option<f64> {
        self.config.precision
    }

    /// Plays the games that the folder lacks. A shard, numbered from 1, plays only its share of the first round that
    /// lacks any.
    pub fn run(
        &self,
        shard: Option<(u32, u32)>,
        stop: &Stop,
        report: &mut (dyn FnMut(RunEvent) + Send),
    ) -> Result<RunSummary> {
        let session = Session { shard, ..self.session(stop) };
        let ran = Runner::new(&self.conditions, &session, report).run_in(self, &self.folder)?;
        let is_complete = ran.findings.is_some() || (shard.is_some() && !stop.is_requested());
        Ok(RunSummary { is_complete, played: ran.played })
    }

    /// Submits the shards that lack games and the closing job, and says what was done, a line each.
    pub fn submit(&self, submission: &Submission) -> Result<Vec<String>> {
        runner::submit(self, &self.job(), &self.session(&Stop::default()), submission, &mut |_| ())
    }
}

impl Stored for Experiment {
    fn job(&self) -> SlurmJob<'_> {
        SlurmJob { folder: &self.folder, verb: "run", by_rounds: false }
    }

    fn session(&self, stop: &Stop) -> Session {
        Session::of_config(&self.config.common(), stop)
    }
}
