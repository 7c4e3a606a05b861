//! Tournaments between any engines.

mod commentary;
mod config;
mod flags;
mod plan;
mod report;
mod run;
mod schedule;
mod standings;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use assay_rules::{Tablebases, Variant};
use assay_stats::Sprt;
use config::Level;
pub use config::TournamentConfig;
pub use report::MatchSummary;
use schedule::Schedule;

use crate::game::adjudication::Adjudication;
use crate::game::openings::Openings;
use crate::guard::MAX_WORKERS;
use crate::plan::{Conditions, Style};
use crate::players::log::Log;
use crate::players::protocol::Offer;
use crate::players::spec::{DEFAULT_STALL, DEFAULT_STARTUP, EngineSpec};
use crate::runner::{Affinity, Runner, Session, parse_cores};
use crate::settings::{Scalar, choose_variant};
use crate::stop::Stop;

const MAX_ENGINES: usize = 500;
const REPEAT_ADVICE: &str = "add `-openings format=random`, or a book with an opening for every pair of games";

/// A tournament whose settings and engines have been checked.
pub struct Tournament {
    config: TournamentConfig,
    conditions: Conditions,
    schedule: Schedule,
    sprt: Option<Sprt>,
    session: Session,
    /// What the engines said when they were checked.
    offers: HashMap<String, Offer>,
}

impl Tournament {
    /// Checks the settings, and starts each engine once to check that it can do what they ask.
    pub fn new(config: TournamentConfig) -> Result<Tournament> {
        let mut tournament = Tournament::unchecked(config)?;
        tournament.check_outputs()?;
        tournament.session = session(&tournament.config, &tournament.schedule)?;

        let mut listener = |_: crate::plan::RunEvent| ();
        let mut runner = Runner::new(&tournament.conditions, &tournament.session, &mut listener);
        runner.check()?;
        tournament.offers = runner.into_offers();
        Ok(tournament)
    }

    /// The tournament of some settings, with no engine started and no file written.
    fn unchecked(mut config: TournamentConfig) -> Result<Tournament> {
        ensure!(
            (2..=MAX_ENGINES).contains(&config.engine.len()),
            "a tournament needs from 2 to {MAX_ENGINES} engines, each given with -engine"
        );
        ensure!(config.sprt.is_none() || config.engine.len() == 2, "-sprt needs exactly two engines");
        config.swap_games_and_rounds();
        let schedule = Schedule::new(&config)?;
        let sprt = config.sprt.as_ref().map(|sprt| sprt.test(config.dialect.unwrap_or_default())).transpose()?;

        let variant = choose_variant(config.variant.as_deref(), config.variant_file.as_deref())?;
        if variant.rule_file().is_some() {
            // Games are known again by the rules themselves, wherever their file is.
            config.variant = Some(variant.definition().into());
        }
        let outputs = outputs(&config);
        let inputs = config.openings.iter().flat_map(|openings| &openings.file).chain(&config.variant_file);
        assay_files::check_apart(&outputs, &Vec::from_iter(inputs.map(|path| path.as_path())))?;
        config.variant_file = None;

        let openings = Openings::load(config.openings.as_ref(), variant, config.seed()?.unwrap_or(0))?;
        if config.strict == Some(true) {
            openings.check_all_usable()?;
        }
        let mut conditions = Conditions::new("", engines(&config)?, openings);
        conditions.adjudication = adjudication(&config, variant)?;
        conditions.style = Style {
            event: config.event.clone().unwrap_or("assay tournament".into()),
            site: config.site.clone().unwrap_or("?".into()),
            minimal: config.pgnout.as_ref().is_some_and(|out| out.min == Some(true)),
            nodes: config.out.is_some() || config.pgnout.as_ref().is_some_and(|out| out.nodes == Some(true)),
            times: true,
        };
        Ok(Tournament { config, conditions, schedule, sprt, session: Session::default(), offers: HashMap::new() })
    }

    /// Fails if an output would damage a file, or is an engine or one of its files.
    fn check_outputs(&self) -> Result<()> {
        let outputs = outputs(&self.config);
        for engine in &self.conditions.engines {
            let identity =
                engine.identify(&Stop::default(), &mut drop).with_context(|| format!("engine {}", engine.name))?;
            assay_files::check_apart(&outputs, &Vec::from_iter(identity.files()))?;
        }
        Ok(outputs.into_iter().try_for_each(assay_files::check_appendable)?)
    }
}

/// The files that the flags ask to be written.
fn outputs(config: &TournamentConfig) -> Vec<&Path> {
    let files = [
        config.pgnout.as_ref().map(|out| &out.file),
        config.epdout.as_ref().map(|out| &out.file),
        config.log.as_ref().map(|log| &log.file),
    ];
    files.into_iter().flatten().map(|path| path.as_path()).collect()
}

fn session(config: &TournamentConfig, schedule: &Schedule) -> Result<Session> {
    let workers = config.concurrency.unwrap_or(1);
    ensure!((1..=MAX_WORKERS).contains(&workers), "-concurrency must be from 1 to {MAX_WORKERS}");

    let affinity = match &config.use_affinity {
        None | Some(Scalar::Bool(false)) => Affinity::Off,
        Some(Scalar::Bool(true)) => Affinity::On,
        Some(list) => Affinity::Cores(parse_cores(&list.to_string()).context("-use-affinity")?),
    };
    let log = config.log.as_ref().map(|log| {
        let has_traffic = log.engine == Some(true) || log.level == Some(Level::Trace);
        anyhow::Ok(Arc::new(Log::new(assay_files::open_to_append(&log.file, log.append == Some(false))?, has_traffic)))
    });

    Ok(Session {
        workers: Some(workers.min(schedule.total() as usize)),
        shard: config.shard()?,
        accepts_changes: config.accept_changes == Some(true),
        affinity,
        wait: Duration::from_millis(config.wait.unwrap_or(0).into()),
        log: log.transpose()?,
        ..Session::default()
    })
}

/// The engines, under names that differ: a second `x` becomes `x (2)`.
fn engines(config: &TournamentConfig) -> Result<Vec<Arc<EngineSpec>>> {
    let milliseconds = |count: u32| Duration::from_millis(count.into());
    let startup = config.startup_ms.map_or(DEFAULT_STARTUP, milliseconds);
    let stall = config.ping_ms.map_or(DEFAULT_STALL, milliseconds);

    let mut engines: Vec<Arc<EngineSpec>> = Vec::new();
    for engine in &config.engine {
        let spec = match config.each_wins {
            Some(true) => config.each.spec(engine, startup, stall)?,
            _ => engine.spec(&config.each, startup, stall)?,
        };
        let mut names = [spec.name.clone()].into_iter().chain((2..).map(|copy| format!("{} ({copy})", spec.name)));
        let name = names.find(|name| engines.iter().all(|other| other.name != *name)).unwrap_or_default();
        engines.push(Arc::new(spec.renamed(&name)));
    }
    Ok(engines)
}

fn adjudication(config: &TournamentConfig, variant: &Variant) -> Result<Adjudication> {
    let mut problems = Vec::new();
    // CuteChess separates folders with semicolons on every system.
    let tables = config
        .tb
        .as_deref()
        .map(|path| Tablebases::open(&path.replace(';', if cfg!(windows) { ";" } else { ":" }), &mut problems));
    if let Some(problem) = problems.first() {
        bail!("-tb: {problem}");
    }

    ensure!(tables.is_none() || variant.is_orthodox(), "-tb: there are no tables for {}", variant.name());
    Ok(Adjudication {
        draw: config.draw,
        resign: config.resign,
        max_plies: config.maxmoves.filter(|&moves| moves > 0).map(|moves| 2 * moves as usize),
        tablebases: tables.map(|tables| (tables, config.tbpieces.filter(|&men| men > 0).unwrap_or(usize::MAX))),
    })
}
