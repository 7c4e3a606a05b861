//! Tuning: a search for the best values of an engine's numbers, and a match that says what they gained.

mod config;
mod listing;
mod parameters;
mod plan;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use assay_common::files;
use assay_harness::builds::{Builds, Content, Repository};
use assay_harness::plan::{Conditions, Listener};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::RunFolder;
use assay_harness::runner::{Runner, Session};
pub use config::TuningConfig;
pub use listing::Listing;
pub use parameters::Parameter;
pub use plan::TuningFindings;

use crate::settings::{Catalogue, Config, HasCommon};
use crate::{About, Kind, Report, Site, settings};

const EVENT: &str = "assay optimize";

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
        Some((name, commit)) => builds.player(&common.built_engine()?, name, Content::Commit(commit)),
        None => spec,
    })
}

/// The options of an engine that can be tuned, each with its default. Without a program it is our own.
pub fn tunable_options(program: Option<&Path>, catalogue: &Catalogue) -> Result<Vec<(String, String)>> {
    let keys = serde_json::json!({ "engine": program.map_or(serde_json::json!({}), |cmd| serde_json::json!({ "cmd": cmd })), "tune": ["*"] });
    let config = TuningConfig::default().overridden(&keys)?.resolve(catalogue)?;
    let engine = Arc::new(engine(&config, &config.common().builds()?, catalogue)?);
    let conditions = config.common().conditions(EVENT, vec![engine.clone()])?;

    let (session, mut listener) = (Session::default(), |_: assay_harness::plan::RunEvent| ());
    let mut runner = Runner::new(&conditions, &session, &mut listener);
    let offer = runner.inspect(&engine)?;
    let numbers = parameters::ParameterConfig::named("*".into()).matches(offer, &engine.options);
    Ok(numbers
        .into_iter()
        .map(|(name, _)| (name.clone(), offer.defaults.get(name).cloned().unwrap_or_default()))
        .collect())
}

/// SPSA's steps shrink towards the end that the run first had, however far it is extended. So that is no part of its name.
fn decisive(settings: &toml::Table) -> toml::Table {
    let mut keys = settings::portable(settings);
    keys.remove("planned_games");
    keys
}

/// The tunings of a repository's engine are kept with its tests.
fn usual_home(config: &TuningConfig, site: Site) -> PathBuf {
    let is_own = config.revision.is_none() && config.engine.as_ref().is_none_or(|engine| engine.cmd.is_none());
    if is_own || config.out.is_some() || site.runs != Path::new(crate::USUAL_RUNS) {
        return site.runs.into();
    }
    let repository = Repository::open(config.repo.as_deref().unwrap_or(Path::new(".")));
    repository.map_or(site.runs.into(), |repository| repository.runs_folder())
}

fn folder(config: &mut TuningConfig, stem: &Path) -> Result<RunFolder> {
    let folder = Tuning::ABOUT.folder(config, stem, decisive)?;
    if let Ok(earlier) = settings::load::<TuningConfig>(&folder.settings_file()) {
        config.planned_games = config.planned_games.and(earlier.planned_games).or(config.planned_games);
    }
    Tuning::ABOUT.folder(config, stem, decisive)
}

impl Tuning {
    /// The recommended values: as flags, in the format that they came in, and as JSON.
    pub const BEST_FILES: [&str; 3] = ["best.flags", "best.txt", "best.json"];

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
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

impl Kind for Tuning {
    type Config = TuningConfig;

    const ABOUT: About = About {
        noun: "tuning",
        settings: "optimize.toml",
        verb: Some("optimize"),
        growing: &["games", "final_games"],
        outputs: &Tuning::BEST_FILES,
        marks: &["parameters", "parameter_file", "tune"],
    };

    fn new(config: TuningConfig, site: Site, listener: &mut Listener) -> Result<Tuning> {
        let input = config.parameter_file.clone();
        let mut config = config.resolve(site.catalogue)?;
        let builds = config.common().builds()?;
        let engine = Arc::new(engine(&config, &builds, site.catalogue)?);
        let mut conditions = config.common().conditions(EVENT, vec![engine.clone()])?;
        conditions.judge = config.common().judge_spec(&engine.limits, site.catalogue);
        conditions.builds = Some(builds);

        let parameters = match config.stored_parameters()? {
            Some(parameters) => parameters,
            None => {
                let session = config.common().session(site.stop);
                let mut listener = |event: assay_harness::plan::RunEvent| listener(event);
                let mut runner = Runner::new(&conditions, &session, &mut listener);
                parameters::resolve(&config.parameters, runner.inspect(&engine)?, &engine.options)?
            }
        };
        config.parameters = parameters.iter().map(Parameter::stored).collect();

        let start = parameters.iter().map(|parameter| parameter.setting(parameter.dimension.start)).collect();
        conditions.engines = vec![Arc::new(EngineSpec { levels: vec![start], ..engine.renamed(&engine.name) })];
        conditions.bears_faults = true;
        let stem = usual_home(&config, site).join(format!("{}-optimize", conditions.variant.name()));
        let folder = folder(&mut config, &stem)?;
        let outputs = Tuning::BEST_FILES.map(|name| folder.path.join(name));
        files::check_apart(&outputs.each_ref().map(PathBuf::as_path), input.as_deref().as_slice())?;
        Ok(Tuning { config, parameters, folder, conditions })
    }

    fn config(&self) -> &TuningConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn write(&self, findings: Self::Findings, out: &Path) -> Result<Report> {
        report::write(self, findings, out)
    }

    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        Runner::new(&self.conditions, session, &mut |event| listener(event)).enter(&self.folder)?;
        self.folder.claim(self.conditions.variant)?;

        // An engine that is in no repository is tuned all the same.
        if session.errand.is_none() {
            let _ = crate::project::remember(self.config.repo.as_deref().unwrap_or(Path::new(".")), &self.folder.path);
        }
        Ok(())
    }
}
