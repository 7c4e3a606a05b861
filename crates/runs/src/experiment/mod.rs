//! Experiments: which of an engine's options and revisions win games.

mod atlas;
mod config;
mod engines;
mod estimate;
mod extension;
mod factors;
mod fitting;
mod plan;
mod report;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use assay_analysis::FeatureProbe;
use assay_harness::plan::{Conditions, Listener, MAX_GAMES};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::RunFolder;
use assay_harness::runner::Session;
use assay_pgn::tags;
use assay_rules::Variant;
use assay_train::SubsetFit;
pub use atlas::{AtlasConfig, Purpose};
pub use config::ExperimentConfig;
pub use estimate::Estimate;
use factors::Factors;

use crate::settings::{HasCommon, SettingError};
use crate::{About, Kind, Report, Site};

/// The stronger player searches so many doublings longer.
const CHECK_DOUBLINGS: i32 = 3;

/// An experiment whose settings have been checked.
pub struct Experiment {
    /// As it was asked for, and as it is played in its folder, where it may extend an earlier run.
    asked: ExperimentConfig,
    config: ExperimentConfig,
    folder: RunFolder,
    conditions: Conditions,
    /// The same engines with a longer search, which check the findings.
    stronger: Vec<Arc<EngineSpec>>,
    factors: Factors,
    /// Where weights are fitted, once that has been done.
    fit: OnceLock<SubsetFit>,
    /// Whether the engine is assay's, which breaks ties between moves by its `Seed` option.
    is_seeded: bool,
    /// The tags that all games share.
    tags: Vec<(&'static str, String)>,
    /// With it, the report has a fit on the games' positions.
    pub positions: Option<FeatureProbe>,
}

fn usual_name(config: &ExperimentConfig, variant: &Variant) -> String {
    format!("{}-{:.8}", variant.name(), config.id.as_deref().unwrap_or_default())
}

impl Experiment {
    /// The experiment with its folder, under the same name, in another.
    pub fn under(self, parent: &Path) -> Experiment {
        let named = self.asked.out.as_deref().and_then(Path::file_name).map(PathBuf::from);
        let path = parent.join(named.unwrap_or_else(|| usual_name(&self.asked, self.variant()).into()));
        // A fit that cannot be read is reported when it is next needed.
        let fit = fitting::stored(&path)
            .ok()
            .flatten()
            .filter(|_| self.asked.is_fitted())
            .map(OnceLock::from)
            .unwrap_or_default();
        match extension::place(&self.asked, path.clone()) {
            Ok((config, folder)) => Experiment { config, folder, fit, ..self },
            Err(_) => Experiment { folder: RunFolder { path, ..self.folder }, fit, ..self },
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
}

impl Kind for Experiment {
    type Config = ExperimentConfig;

    const ABOUT: About = About {
        noun: "experiment",
        settings: extension::CONFIG,
        verb: Some("run"),
        growing: &["games"],
        outputs: &[],
        marks: &[],
    };

    const SUBMITS_EACH_ROUND: bool = false;

    fn new(config: ExperimentConfig, site: Site, _: &mut Listener) -> Result<Experiment> {
        let has_usual_length = config.max_plies.is_none();
        let mut asked = extension::resolved(config)?;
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
        let builds = common.builds()?;
        let (engines, shared_options) = engines::engines(&asked, &factors, &builds, site.catalogue)?;
        let is_ours = !asked.names_an_engine() || !asked.feature_names().is_empty();
        let is_seeded = is_ours && !factors.sets("Seed") && engines[0].options.iter().all(|option| option.0 != "Seed");

        let mut conditions = Conditions::new("assay experiment", engines, common.load_openings()?);
        conditions.adjudication = common.adjudication();
        conditions.judge = common.judge_spec(&conditions.engines[0].limits, site.catalogue);
        conditions.builds = Some(builds);
        conditions.kept_engines = conditions.engines.len() + 1;
        let mut tags = vec![
            (tags::FACTORS, factors.names.join(",")),
            (tags::LEVELS, factors.describe_levels()),
            (tags::FIRST_LEVELS, factors.first_levels()),
            (tags::OPTIONS, shared_options),
        ];
        tags.retain(|tag| !tag.1.is_empty());

        let longer = |engine: &Arc<EngineSpec>| {
            let limits = engine.limits.doubled(CHECK_DOUBLINGS).unwrap_or(engine.limits.clone());
            Arc::new(EngineSpec { limits, ..engine.renamed(&format!("{} (stronger)", engine.name)) })
        };
        let stronger = conditions.engines.iter().map(longer).collect();
        let fit = if config.is_fitted() { fitting::stored(&folder.path)? } else { None };
        let fit = fit.map(OnceLock::from).unwrap_or_default();

        let experiment =
            Experiment { asked, config, folder, conditions, stronger, factors, fit, is_seeded, tags, positions: None };
        let problem = match experiment.planned_games() {
            0 => SettingError::invalid("features", "a round robin needs two agents, and so two features or factors"),
            1..=MAX_GAMES => return Ok(experiment),
            games => SettingError::invalid("games", format!("that is {games} games, and a run may have {MAX_GAMES}")),
        };
        Err(problem.into())
    }

    fn config(&self) -> &ExperimentConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        self.prepare_weights(session, listener)
    }

    fn write(&self, (): (), out: &Path) -> Result<Report> {
        self.write_report(out)
    }
}
