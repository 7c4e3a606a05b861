//! Tournaments between any engines.

mod config;
mod flags;
mod report;
mod run;
mod schedule;
mod standings;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use assay_rules::{Position, Tablebases, Variant};
use assay_stats::Sprt;
use config::Level;
pub use config::TournamentConfig;
use schedule::Schedule;

use crate::adjudication::Adjudication;
use crate::cores;
use crate::log::Log;
use crate::pool::{Arena, MAX_WORKERS};
use crate::record::Style;
use crate::settings::Scalar;
use crate::spec::{DEFAULT_STALL_SECONDS, DEFAULT_STARTUP_SECONDS, EngineSpec};

const MAX_ENGINES: usize = 500;

/// A tournament whose settings and engines have been checked.
pub struct Tournament {
    config: TournamentConfig,
    variant: &'static Variant,
    schedule: Schedule,
    sprt: Option<Sprt>,
    arena: Arena,
}

fn open_for_writing(path: &Path, append: Option<bool>) -> Result<File> {
    let open = || {
        if append == Some(false) {
            File::create(path)?;
        }
        File::options().append(true).create(true).open(path)
    };
    open().with_context(|| format!("cannot write {}", path.display()))
}

impl Tournament {
    /// Checks the settings, and starts each engine once to check that it can do what they ask.
    pub fn new(mut config: TournamentConfig) -> Result<Tournament> {
        ensure!(
            (2..=MAX_ENGINES).contains(&config.engine.len()),
            "a tournament needs from 2 to {MAX_ENGINES} engines, each given with -engine"
        );
        ensure!(config.sprt.is_none() || config.engine.len() == 2, "-sprt needs exactly two engines");
        let variant = crate::choose_variant(config.variant.as_deref(), config.variant_file.take().as_deref())?;
        let schedule = Schedule::new(&config)?;

        // Games are known again by the rules themselves, wherever their file is.
        config.variant = variant.rule_file().map(|_| variant.definition().into()).or(config.variant);
        let workers = config.concurrency.unwrap_or(1);
        ensure!((1..=MAX_WORKERS).contains(&workers), "-concurrency must be from 1 to {MAX_WORKERS}");
        let log = config.log.as_ref().map(|log| {
            let has_traffic = log.engine == Some(true) || log.level == Some(Level::Trace);
            anyhow::Ok(Log::new(open_for_writing(&log.file, log.append)?, has_traffic).into())
        });

        let arena = Arena {
            engines: engines(&config)?,
            adjudication: adjudication(&config, variant)?,
            style: Style {
                event: config.event.clone().unwrap_or("assay tournament".into()),
                site: config.site.clone().unwrap_or("?".into()),
                minimal: config.pgnout.as_ref().is_some_and(|out| out.min == Some(true)),
                nodes: config.pgnout.as_ref().is_some_and(|out| out.nodes == Some(true)),
                times: true,
                ..Style::default()
            },
            workers: workers.min(schedule.total() as usize),
            cores: match &config.use_affinity {
                None | Some(Scalar::Bool(false)) => Vec::new(),
                Some(Scalar::Bool(true)) => cores::usable(),
                Some(list) => cores::parse(&list.to_string()).context("-use-affinity")?,
            },
            wait: Duration::from_millis(config.wait.unwrap_or(0).into()),
            log: log.transpose()?,
            ..Arena::default()
        };

        let sprt = config.sprt.as_ref().map(|sprt| sprt.test(config.dialect.unwrap_or_default())).transpose()?;
        arena.inspect(&Position::start(variant), &[Vec::new()])?;
        Ok(Tournament { config, variant, schedule, sprt, arena })
    }
}

/// The engines, under names that differ: a second `x` becomes `x (2)`.
fn engines(config: &TournamentConfig) -> Result<Vec<EngineSpec>> {
    let time =
        |ms: Option<u32>, usual: f64| ms.map_or(Duration::from_secs_f64(usual), |ms| Duration::from_millis(ms.into()));
    let startup = time(config.startup_ms, DEFAULT_STARTUP_SECONDS);
    let stall = time(config.ping_ms, DEFAULT_STALL_SECONDS);
    let mut engines: Vec<EngineSpec> = Vec::new();

    for engine in &config.engine {
        let spec = engine.spec(&config.each, startup, stall)?;
        let mut names = [spec.name.clone()].into_iter().chain((2..).map(|copy| format!("{} ({copy})", spec.name)));
        let name = names.find(|name| engines.iter().all(|other| other.name != *name)).unwrap_or_default();
        engines.push(EngineSpec { name, ..spec });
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
