//! Experiments: which of an engine's options win games.

mod atlas;
mod config;
mod estimate;
mod plan;
mod run;
mod slurm;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_rules::pgn::tags;
use assay_rules::{Rng, Variant};
pub use atlas::{AtlasConfig, Purpose};
pub use config::{Catalogue, ExperimentConfig};
use config::{Design, Names, Search};
pub use estimate::Estimate;
use plan::Stage;
pub use run::{RunEvent, RunSummary};
pub use slurm::Submission;

use crate::clock::{self, Limits, TimeControl};
use crate::folder::{self, Folder};
use crate::openings::Openings;
use crate::record::{Assignment, Seat};
use crate::spec::{DEFAULT_STALL_SECONDS, DEFAULT_STARTUP_SECONDS, EngineSpec, Options};
use crate::store::MAX_GAMES;

/// A copy of the rules of a variant that is not built in, for other programs.
const RULES: &str = "variant.ini";

/// An option, and its value when off and when on.
struct Factor {
    name: String,
    option: String,
    levels: [String; 2],
}

/// An experiment whose settings have been checked.
pub struct Experiment {
    config: ExperimentConfig,
    variant: &'static Variant,
    seed: u64,
    factors: Vec<Factor>,
    engine: EngineSpec,
    /// Whether the engine is assay's, which breaks ties between moves by its `Seed` option.
    is_seeded: bool,
    openings: Openings,
    out: PathBuf,
    /// The tags that all games share.
    tags: Vec<(&'static str, String)>,
}

impl Experiment {
    /// The name of the resolved config in a run's folder.
    pub const CONFIG: &str = "experiment.toml";

    /// Checks a config. Nothing is written yet.
    pub fn new(config: ExperimentConfig, catalogue: &Catalogue) -> Result<Experiment> {
        let mut config = config.resolve(catalogue)?;
        let id = crate::settings::fingerprint(&config.plan_keys()?)?;
        let variant = Variant::find(config.variant.as_deref().unwrap_or_default())?;
        let seed = config.seed.unwrap_or_default().into();
        let out =
            config.out.clone().unwrap_or_else(|| Path::new("runs").join(format!("{}-{}", variant.name(), &id[..8])));
        config.id = Some(id);
        let features = if let Some(Names::Many(names)) = &config.features { names.clone() } else { Vec::new() };
        let switches = features.iter().map(|name| Factor {
            name: name.clone(),
            option: format!("Eval_{name}"),
            levels: ["false".into(), "true".into()],
        });

        let others = config.factors.iter().map(|factor| Factor {
            name: factor.name.clone().unwrap_or_default(),
            option: factor.option.clone(),
            levels: [&factor.off, &factor.on].map(|level| level.as_ref().map(ToString::to_string).unwrap_or_default()),
        });

        let factors: Vec<Factor> = switches.chain(others).collect();
        let (engine, shared_options) = engine_spec(&config, &features, &factors, catalogue)?;
        let described = factors.iter().filter(|factor| factor.levels != ["false", "true"]).map(|factor| {
            format!("{}: {} from {} to {}", factor.name, factor.option, factor.levels[0], factor.levels[1])
        });

        let names: Vec<&str> = factors.iter().map(|factor| factor.name.as_str()).collect();
        let tags = [
            (tags::FACTORS, names.join(",")),
            (tags::LEVELS, described.collect::<Vec<_>>().join("; ")),
            (tags::OPTIONS, shared_options),
        ];
        let experiment = Experiment {
            openings: Openings::load(config.openings.as_ref(), variant, seed)?,
            is_seeded: config.search.is_some() && !engine.options.iter().any(|option| option.0 == "Seed"),
            tags: tags.into_iter().filter(|tag| !tag.1.is_empty()).collect(),
            config,
            variant,
            seed,
            factors,
            engine,
            out,
        };

        let games = experiment.planned_games();
        ensure!(games > 0, "a round robin needs two agents, and so two features or factors");
        ensure!(games <= MAX_GAMES, "that is {games} games, and a run may have {MAX_GAMES}");
        Ok(experiment)
    }

    /// The experiment with its folder, under the same name, in another.
    pub fn under(self, parent: &Path) -> Experiment {
        Experiment { out: parent.join(self.out.file_name().unwrap_or_default()), ..self }
    }

    /// What it is played in.
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// The games of the screen or the round robin.
    pub fn planned_games(&self) -> u64 {
        self.first_stage().numbers.end - 1
    }

    /// Creates the run's folder before it starts, or checks that an existing one belongs to the same run.
    pub fn create_folder(&self) -> Result<()> {
        self.claim_folder().map(drop)
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.out
    }

    /// The file of its games.
    pub fn games_file(&self) -> PathBuf {
        self.out.join(folder::GAMES)
    }

    /// How many of the leaderboard's top agents the report counts features in.
    pub fn top_k(&self) -> usize {
        self.config.top_k.unwrap_or_default()
    }

    /// The margin, in Elo, that the screen goes on until.
    pub fn precision(&self) -> Option<f64> {
        self.config.precision
    }

    fn claim_folder(&self) -> Result<Folder> {
        let file = folder::claim(&self.out, Experiment::CONFIG, &toml::to_string(&self.config.for_folder())?)?;
        let stored: ExperimentConfig = crate::settings::load(&file)?;
        folder::check_plan(&self.out, "experiment", &stored.plan_keys()?, &self.config.plan_keys()?)?;
        self.variant.rule_file().map(|rules| assay_files::write_file(&self.out.join(RULES), rules)).transpose()?;
        Ok(Folder { path: self.out.clone(), id: stored.id.with_context(|| format!("{} has no id", file.display()))? })
    }

    /// The stage that needs no results to be planned, and so can be shared among machines.
    fn first_stage(&self) -> Stage {
        let games = self.config.games.unwrap_or_default();
        match self.config.design {
            Some(Design::RoundRobin) => {
                let agents =
                    plan::round_robin_agents(self.factors.len(), self.config.max_agents.unwrap_or_default(), self.seed);
                Stage::all_play_all(tags::ROUND_ROBIN, 1, agents, games)
            }
            _ => Stage::screen(self.factors.len(), games, self.seed),
        }
    }

    fn options(&self, levels: u64) -> Options {
        let setting = |(index, factor): (usize, &Factor)| {
            (factor.option.clone(), factor.levels[(levels >> index & 1) as usize].clone())
        };
        self.factors.iter().enumerate().map(setting).collect()
    }

    fn assign(&self, stage: &Stage, number: u64) -> Result<Assignment> {
        let fixture = stage.fixture(number);
        let is_on = |levels: u64| (0..self.factors.len()).map(move |index| levels >> index & 1 == 1);
        let seat = |levels: u64| {
            let name = tags::agent_name(
                self.factors.iter().zip(is_on(levels)).filter(|(_, on)| *on).map(|(factor, _)| factor.name.as_str()),
            );
            let seed = self.is_seeded.then(|| {
                ("Seed".into(), (Rng::derive(&[self.seed, fixture.opening, levels]).next_u64() >> 33).to_string())
            });

            Seat { engine: 0, name, options: seed.into_iter().chain(self.options(levels)).collect(), jitter: None }
        };
        let [white, black] = fixture.levels.map(|levels| is_on(levels).map(|on| if on { '1' } else { '0' }).collect());
        let pair = stage.numbers.start + fixture.pair;
        let own_tags = [
            (tags::STAGE, stage.name.into()),
            (tags::PAIR, pair.to_string()),
            (tags::WHITE_FACTORS, white),
            (tags::BLACK_FACTORS, black),
        ];

        // A file's openings go on where the screen left off; random ones are fresh at any other index.
        let opening =
            if self.openings.count().is_some() { stage.numbers.start / 2 + fixture.pair } else { fixture.opening };
        let tags = own_tags.into_iter().chain(self.tags.iter().cloned()).collect();
        Ok(Assignment {
            number,
            round: pair,
            seats: fixture.levels.map(seat),
            opening: self.openings.get(opening)?,
            hides_opening: false,
            tags,
        })
    }
}

/// The engine with the options that all agents share, and those options in a few words.
fn engine_spec(
    config: &ExperimentConfig,
    features: &[String],
    factors: &[Factor],
    catalogue: &Catalogue,
) -> Result<(EngineSpec, String)> {
    let engine = config.engine.clone().unwrap_or_default();
    let mut options = Options::from_iter(config.weights.iter().map(|weights| ("Weights".into(), weights.clone())));
    options.extend(engine.options.iter().map(|(name, value)| (name.clone(), value.to_string())));
    let mut words: Vec<String> = options.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let is_plain = config.search == Some(Search::Plain);
    let mut implied = catalogue.agent_options(Some(features).filter(|features| !features.is_empty()), is_plain);
    if is_plain {
        words.insert(0, "plain search".into());
    }

    implied.retain(|implied| !options.iter().any(|option| option.0.eq_ignore_ascii_case(&implied.0)));
    implied.append(&mut options);
    implied.retain(|option| !factors.iter().any(|factor| factor.option.eq_ignore_ascii_case(&option.0)));
    let tc = config
        .tc
        .as_ref()
        .map(|tc| TimeControl::parse(&tc.to_string())?.context("an experiment needs a finite tc"))
        .transpose()?;
    let name = engine
        .cmd
        .as_ref()
        .and_then(|command| command.file_stem())
        .map_or("assay".into(), |name| name.to_string_lossy().into());
    let (command, args) = engine.cmd.map_or_else(|| catalogue.command.clone(), |command| (command, engine.args));
    let spec = EngineSpec {
        name,
        command,
        args,
        dir: engine.dir,
        protocol: engine.proto.unwrap_or_default(),
        options: implied,
        limits: Limits { tc, move_time: None, depth: config.depth, nodes: config.nodes },
        startup: clock::seconds(config.startup_seconds.unwrap_or(DEFAULT_STARTUP_SECONDS))
            .context("startup_seconds")?,
        stall: clock::seconds(config.stall_seconds.unwrap_or(DEFAULT_STALL_SECONDS)).context("stall_seconds")?,
        ..EngineSpec::default()
    };

    Ok((spec, words.join(", ")))
}
