//! Tuning: a search for the best values of an engine's numbers, and a match that says what they gained.

mod config;
mod listing;
mod parameters;
mod plan;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
pub use config::TuningConfig;
pub use listing::Listing;
pub use parameters::Parameter;
pub use plan::TuningFindings;

use crate::builds::{Builds, Content};
use crate::plan::{Conditions, Listener};
use crate::players::spec::EngineSpec;
use crate::record::{Manifest, RunFolder, USUAL_PARENT};
use crate::runner::{Runner, Session, SlurmJob, Stored};
use crate::settings;
use crate::settings::Catalogue;
use crate::stop::Stop;

const EVENT: &str = "assay optimize";
/// The keys that extend a tuning when they rise.
const GROWING: [&str; 2] = ["games", "final_games"];

/// A tuning whose settings and parameters have been checked.
pub struct Tuning {
    config: TuningConfig,
    parameters: Vec<Parameter>,
    folder: RunFolder,
    conditions: Conditions,
}

fn engine(config: &TuningConfig, builds: &Arc<Builds>, catalogue: &Catalogue) -> Result<EngineSpec> {
    let common = config.common();
    let (program, mut arguments) = catalogue.command.clone();
    arguments.push("--tunables".into());

    let spec = common.engine_spec(&(program, arguments))?;
    Ok(match config.revision.as_ref().zip(config.commit.clone()) {
        Some((name, commit)) => builds.player(&spec, &common, name, Content::Commit(commit)),
        None => spec,
    })
}

fn folder(config: &mut TuningConfig, variant: &str) -> Result<RunFolder> {
    let mut keys = settings::portable(&toml::Table::try_from(&*config)?);
    keys.retain(|key, _| !GROWING.contains(&key) && key != "planned_games");
    let id = settings::fingerprint(&keys)?;
    let usual = || PathBuf::from(USUAL_PARENT).join(format!("{variant}-optimize-{id:.8}"));
    let path = config.out.clone().unwrap_or_else(usual);
    config.id = Some(id);

    // SPSA's steps shrink towards the end that the run first had, however far it is extended.
    let earlier = settings::load::<TuningConfig>(&path.join(Tuning::CONFIG)).ok();
    if config.planned_games.is_some() {
        config.planned_games = earlier.and_then(|earlier| earlier.planned_games).or(config.planned_games);
    }

    let stored = config.clone().with_common(config.common().for_folder(&path));
    let manifest = Manifest {
        file: Tuning::CONFIG,
        noun: "tuning",
        settings: toml::Table::try_from(stored)?,
        decisive: settings::portable,
        growing: &GROWING,
        outputs: &Tuning::BEST_FILES,
    };
    Ok(RunFolder { path, manifest })
}

impl Tuning {
    /// The name of the resolved config in a tuning's folder.
    pub const CONFIG: &str = "optimize.toml";

    /// The recommended values: as flags, in the format that they came in, and as JSON.
    pub const BEST_FILES: [&str; 3] = ["best.flags", "best.txt", "best.json"];

    /// Checks a config. Unless it is a folder's, the engine is asked for its options. Nothing is written yet.
    pub fn new(config: TuningConfig, catalogue: &Catalogue, stop: &Stop, listener: &mut Listener) -> Result<Tuning> {
        let input = config.parameter_file.clone();
        let mut config = config.resolve(catalogue)?;
        let builds = Builds::of_config(&config.common())?;
        let engine = Arc::new(engine(&config, &builds, catalogue)?);
        let mut conditions = Conditions::of_config(EVENT, vec![engine.clone()], &config.common())?;
        conditions.judge = config.common().judge_spec(&engine.limits, catalogue);
        conditions.builds = Some(builds);

        let parameters = match config.stored_parameters()? {
            Some(parameters) => parameters,
            None => {
                let session = Session::of_config(&config.common(), stop);
                let mut listener = |event: crate::plan::RunEvent| listener(event);
                let mut runner = Runner::new(&conditions, &session, &mut listener);
                parameters::resolve(&config.parameters, runner.inspect(&engine)?, &engine.options)?
            }
        };
        config.parameters = parameters.iter().map(Parameter::stored).collect();

        let start = parameters.iter().map(|parameter| parameter.setting(parameter.dimension.start)).collect();
        conditions.engines = vec![Arc::new(EngineSpec { levels: vec![start], ..engine.renamed(&engine.name) })];
        conditions.bears_faults = true;
        let folder = folder(&mut config, conditions.variant.name())?;
        let outputs = Tuning::BEST_FILES.map(|name| folder.path.join(name));
        assay_files::check_apart(&outputs.each_ref().map(PathBuf::as_path), input.as_deref().as_slice())?;
        Ok(Tuning { config, parameters, folder, conditions })
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    pub fn engine_name(&self) -> &str {
        &self.conditions.engines[0].name
    }

    /// The format that the parameters came in.
    pub fn listing(&self) -> Listing {
        self.config.listing.unwrap_or_default()
    }

    pub fn is_spsa(&self) -> bool {
        self.config.method == Some(config::Method::Spsa)
    }
}

impl Stored for Tuning {
    fn job(&self) -> SlurmJob<'_> {
        SlurmJob { folder: &self.folder, verb: "optimize", by_rounds: true }
    }

    fn session(&self, stop: &Stop) -> Session {
        Session::of_config(&self.config.common(), stop)
    }

    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        Runner::new(&self.conditions, session, &mut |event| listener(event)).enter(&self.folder)?;
        self.claim_folder()?;

        // An engine that is in no repository is tuned all the same.
        let _ = super::patches::remember(self.config.repo.as_deref().unwrap_or(Path::new(".")), self.folder());
        Ok(())
    }
}
