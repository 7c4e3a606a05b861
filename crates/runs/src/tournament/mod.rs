//! Tournaments between any engines.

mod config;
mod engines;
mod evidence;
mod habits;
mod knockout;
mod outputs;
mod plan;
mod run;
mod schedule;
pub mod scoreboard;
mod standings;
mod summary;
mod swiss;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use assay_common::files;
use assay_harness::Stop;
use assay_harness::game::adjudication::{Adjudication, TablebaseRule};
use assay_harness::game::openings::Openings;
use assay_harness::game::openings::names::OpeningNames;
use assay_harness::game::scrutiny::{Rigour, Scrutiny};
use assay_harness::guard::MAX_WORKERS;
use assay_harness::plan::{Conditions, Style};
use assay_harness::players::log::Log;
use assay_harness::players::protocol::Offer;
use assay_harness::runner::{Affinity, Runner, Session, every_core, parse_cores};
use assay_rules::{Tablebases, Variant};
use assay_stats::Sprt;
pub use config::{System, TournamentConfig};
pub use habits::Peer;
use outputs::{Level, PgnOut};
pub use plan::{Commentator, End};
pub use run::ABOUT;
pub(crate) use run::{open, read};
use schedule::Schedule;
pub use standings::Standings;
pub use summary::{Duel, Summary};

use crate::settings::{Scalar, choose_variant};

const MAX_ENGINES: usize = 500;
pub const REPEAT_ADVICE: &str = "add `-openings format=random`, or a book with an opening for every pair of games";

/// A tournament whose settings and engines have been checked.
pub struct Tournament {
    pub config: TournamentConfig,
    pub conditions: Conditions,
    pub schedule: Schedule,
    pub sprt: Option<Sprt>,
    pub session: Session,
    /// What the engines said when they were checked.
    pub offers: HashMap<String, Offer>,
}

impl Tournament {
    /// Checks the settings, and starts each engine once to check that it can do what they ask.
    pub fn new(config: TournamentConfig) -> Result<Tournament> {
        let mut tournament = Tournament::unchecked(config)?;
        tournament.check_outputs()?;
        tournament.session = session(&tournament.config, &tournament.schedule)?;

        let mut listener = |_: assay_harness::plan::RunEvent| ();
        let mut runner = Runner::new(&tournament.conditions, &tournament.session, &mut listener);
        runner.check()?;
        tournament.offers = runner.into_offers();

        let Some(named) = tournament.with_own_names() else { return Ok(tournament) };
        drop(tournament);
        Tournament::new(named)
    }

    /// cutechess-cli calls an engine without `name=` what it calls itself. `None` if no engine is such a one.
    fn with_own_names(&self) -> Option<TournamentConfig> {
        let has_nameless = self.config.engine.iter().any(|engine| engine.name.is_none());
        if self.config.peer != Some(Peer::Cutechess) || !has_nameless {
            return None;
        }

        let mut config = self.config.clone();
        for (engine, spec) in config.engine.iter_mut().zip(&self.conditions.engines) {
            let own = self.offers.get(&spec.name).map(|offer| &offer.name).filter(|name| !name.is_empty());
            engine.name.get_or_insert_with(|| own.unwrap_or(&spec.name).clone());
        }
        Some(config)
    }

    /// The tournament of some settings, with no engine started and no file written.
    fn unchecked(mut config: TournamentConfig) -> Result<Tournament> {
        ensure!(
            (2..=MAX_ENGINES).contains(&config.engine.len()),
            "a tournament needs from 2 to {MAX_ENGINES} engines, each given with -engine"
        );
        ensure!(config.sprt.is_none() || config.engine.len() == 2, "-sprt needs exactly two engines");
        config.swap_games_and_rounds()?;
        let schedule = Schedule::new(&config)?;
        let sprt = config.sprt.as_ref().map(|sprt| sprt.test(config.dialect.unwrap_or_default())).transpose()?;

        let variant = choose_variant(config.variant.as_deref(), config.variant_file.as_deref())?;
        if variant.rule_file().is_some() {
            // Games are known again by the rules themselves, wherever their file is.
            config.variant = Some(variant.definition().into());
        }
        let outputs = outputs(&config);
        let inputs =
            config.openings.iter().flat_map(|openings| &openings.file).chain(&config.variant_file).chain(&config.eco);
        files::check_apart(&outputs, &Vec::from_iter(inputs.map(|path| path.as_path())))?;
        config.variant_file = None;

        let mut openings = Openings::load(config.openings.as_ref(), variant, config.seed()?.unwrap_or(0))?;
        if config.strict == Some(true) {
            openings.check_all_usable()?;
        }

        let style = style(&config, &mut openings)?;
        let mut conditions = Conditions::new("", engines::engines(&config, variant)?, openings);
        conditions.adjudication = adjudication(&config, variant)?;
        conditions.scrutiny = scrutiny(&config, style.nodes)?;
        conditions.style = style;
        if let Some(peer) = config.peer {
            peer.impose(&mut conditions);
        }

        Ok(Tournament { config, conditions, schedule, sprt, session: Session::default(), offers: HashMap::new() })
    }

    /// Fails if an output would damage a file, or is an engine or one of its files.
    fn check_outputs(&self) -> Result<()> {
        let outputs = outputs(&self.config);
        for engine in &self.conditions.engines {
            let identity =
                engine.identify(&Stop::default(), &mut drop).with_context(|| format!("engine {}", engine.name))?;
            files::check_apart(&outputs, &Vec::from_iter(identity.files()))?;
        }
        Ok(outputs.into_iter().try_for_each(files::check_appendable)?)
    }
}

/// The files that the flags ask to be written.
fn outputs(config: &TournamentConfig) -> Vec<&Path> {
    let files = [
        config.pgnout.as_ref().map(|out| &out.file),
        config.epdout.as_ref().map(|out| &out.file),
        config.log.as_ref().map(|log| &log.file),
        config.state.as_ref(),
    ];
    files.into_iter().flatten().map(|path| path.as_path()).collect()
}

fn session(config: &TournamentConfig, schedule: &Schedule) -> Result<Session> {
    let workers = match config.concurrency.unwrap_or(1) {
        spared @ ..=0 => every_core().saturating_sub(spared.unsigned_abs() as usize).max(1),
        games => games as usize,
    };
    ensure!(workers <= MAX_WORKERS, "-concurrency must be at most {MAX_WORKERS}");

    let affinity = match &config.use_affinity {
        None | Some(Scalar::Bool(false)) => Affinity::Off,
        Some(Scalar::Bool(true)) => Affinity::On,
        Some(list) => Affinity::Cores(parse_cores(&list.to_string()).context("-use-affinity")?),
    };
    let prints_traffic = match &config.debug {
        None => false,
        Some(Scalar::Bool(is_on)) => *is_on,
        Some(Scalar::Text(word)) if word == "all" => true,
        Some(_) => bail!("-debug takes 'all', or nothing"),
    };
    let log = config.log.as_ref();
    ensure!(log.is_none_or(|log| log.compress != Some(true)), "-log compress=true is not supported");
    let files_traffic = log.is_some_and(|log| log.engine == Some(true) || log.level == Some(Level::Trace));
    let file = log.map(|log| files::open_to_append(&log.file, log.append == Some(false))).transpose()?;

    Ok(Session {
        workers: Some(workers.min(schedule.total() as usize)),
        shard: config.shard()?,
        accepts_changes: config.accept_changes == Some(true),
        affinity,
        wait: Duration::from_millis(config.wait.unwrap_or(0).into()),
        log: (file.is_some() || prints_traffic).then(|| Arc::new(Log::new(file, files_traffic, prints_traffic))),
        ..Session::default()
    })
}

/// What is to be read from all that the engines say. `has_nodes` says that comments have the nodes anyway.
fn scrutiny(config: &TournamentConfig, has_nodes: bool) -> Result<Scrutiny> {
    let rigour = if config.check_mate_pvs == Some(true) {
        Rigour::Mates
    } else if config.peer == Some(Peer::Fastchess) || config.test_env == Some(true) {
        Rigour::Sound
    } else {
        Rigour::Legal
    };

    let Some(pgnout) = &config.pgnout else { return Ok(Scrutiny { rigour, ..Scrutiny::default() }) };
    Ok(Scrutiny { fields: pgnout.fields(has_nodes), patterns: pgnout.patterns()?, rigour })
}

fn style(config: &TournamentConfig, openings: &mut Openings) -> Result<Style> {
    // The programs that call a peer cannot be given another flag.
    let eco = config.eco.clone().or_else(|| std::env::var_os("ASSAY_ECO").map(PathBuf::from));
    let opening_names = match eco.filter(|_| config.eco.is_some() || openings.variant().is_orthodox()) {
        Some(path) => OpeningNames::read(&path, openings.variant())
            .with_context(|| format!("cannot take the names of openings from {}", path.display()))?,
        None => openings.take_names(),
    };

    let usual_event = match config.peer {
        None => "assay tournament",
        Some(Peer::Fastchess) => "Fastchess Tournament",
        Some(Peer::Cutechess) => "?",
    };
    let pgnout = config.pgnout.as_ref();
    let minimal = pgnout.is_some_and(|out| out.min == Some(true));
    Ok(Style {
        event: config.event.clone().unwrap_or(usual_event.into()),
        site: config.site.clone().unwrap_or("?".into()),
        minimal,
        nodes: config.out.is_some() || (config.peer.is_none() && pgnout.is_some_and(|out| out.nodes == Some(true))),
        times: true,
        timestamps: !minimal,
        notation: pgnout.map(PgnOut::notation).unwrap_or_default(),
        opening_names: if minimal { OpeningNames::default() } else { opening_names },
        ..Style::default()
    })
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
        tablebases: tables.map(|tables| TablebaseRule {
            tables,
            most_pieces: config.tbpieces.filter(|&pieces| pieces > 0).unwrap_or(usize::MAX),
            ignores_move_rule: config.tbignore50 == Some(true),
            settles: config.tbadjudicate.unwrap_or_default(),
        }),
        ..Adjudication::default()
    })
}
