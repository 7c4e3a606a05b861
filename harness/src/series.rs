//! Games that a caller plans batch by batch, each known by a key, from positions that it has drafted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_rules::pgn::tags;
use assay_rules::{Ending, Game, Outcome, Position, Rng};
use serde::{Deserialize, Serialize};

use crate::adjudication::{Adjudication, DrawRule, ResignRule};
use crate::clock::{self, Limits};
use crate::folder::{self, Folder};
use crate::pool::{Arena, Listener, Stop};
use crate::record::{Assignment, Played, Seat, Style};
use crate::spec::{DEFAULT_STALL_SECONDS, DEFAULT_STARTUP_SECONDS, EngineSpec};
use crate::store::GameFile;
use crate::{RunEvent, settings};

const FORMAT: u32 = 1;
const SETTINGS: &str = "campaign.toml";
/// Counted from the end of the draft.
const MAX_PLIES: usize = 300;
const RESIGN: ResignRule = ResignRule { movecount: 3, score: 900, twosided: true };
const DRAW: DrawRule = DrawRule { movenumber: 40, movecount: 8, score: 10 };

/// A UCI engine and its limit.
#[derive(Clone, Debug)]
pub struct Contender {
    pub command: (PathBuf, Vec<String>),
    pub options: Vec<(String, String)>,
    /// For each move, before the jitter.
    pub nodes: u64,
}

/// What a series is played with, and where it is kept.
#[derive(Clone)]
pub struct Venue {
    pub contenders: Vec<Contender>,
    pub out: PathBuf,
    /// This share's number, from 1, and the number of shares.
    pub shard: Option<(u32, u32)>,
    pub workers: usize,
    pub stop: Stop,
}

/// One game, with its draft made. Each pair has White's first.
pub struct Bout {
    pub names: [String; 2],
    /// Indices into the contenders.
    pub engines: [usize; 2],
    /// The engines take over from its last position.
    pub draft: Game,
}

/// What became of a game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BoutResult {
    Played(Outcome),
    DecidedInDraft(Outcome),
    /// An engine crashed or broke the rules, which says nothing about the armies.
    Fault,
}

impl BoutResult {
    fn new(outcome: Outcome, ending: &str) -> BoutResult {
        if tags::is_fault(ending) {
            BoutResult::Fault
        } else if [Ending::SetupMate, Ending::Lockout].map(Ending::as_str).contains(&ending) {
            BoutResult::DecidedInDraft(outcome)
        } else {
            BoutResult::Played(outcome)
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Settings {
    format: u32,
    id: String,
    /// The names that the engines gave themselves.
    engines: Vec<String>,
    plan: toml::Table,
}

/// A folder of games that are played in pairs. Pair `p` has the games `2p` and `2p + 1`.
pub struct Series {
    arena: Arena,
    venue: Venue,
    seed: u64,
    start: Position,
    engines: Vec<String>,
    /// Whether the engines at hand have been seen to be the folder's.
    are_engines_checked: bool,
    log: Log,
}

struct Log {
    file: GameFile,
    results: HashMap<u64, BoutResult>,
}

struct Batch<'a> {
    log: &'a mut Log,
    progress: (&'a str, u64, u64),
    report: &'a mut (dyn FnMut(RunEvent) + Send),
}

impl Listener for Batch<'_> {
    fn finished(&mut self, played: &Played, pgn: &str) -> Result<bool> {
        self.log.file.append(pgn.as_bytes())?;
        self.log
            .results
            .insert(played.assignment.number, BoutResult::new(played.verdict.outcome, played.verdict.ending()));
        self.progress.1 += 1;
        let (stage, done, total) = self.progress;
        (self.report)(RunEvent::Progress { stage, done, total });
        Ok(true)
    }
}

fn arena(venue: &Venue, seed: u64) -> Result<Arena> {
    let spec = |contender: &Contender| {
        let (command, args) = contender.command.clone();
        anyhow::Ok(EngineSpec {
            name: command.file_stem().unwrap_or_default().to_string_lossy().into(),
            command,
            args,
            options: contender.options.clone(),
            limits: Limits { nodes: Some(contender.nodes), ..Limits::default() },
            startup: clock::seconds(DEFAULT_STARTUP_SECONDS)?,
            stall: clock::seconds(DEFAULT_STALL_SECONDS)?,
            ..EngineSpec::default()
        })
    };

    Ok(Arena {
        engines: venue.contenders.iter().map(spec).collect::<Result<_>>()?,
        adjudication: Adjudication {
            draw: Some(DRAW),
            resign: Some(RESIGN),
            max_plies: Some(MAX_PLIES),
            tablebases: None,
        },
        style: Style { event: "assay setup".into(), site: "?".into(), seed, ..Style::default() },
        workers: venue.workers,
        cores: crate::cores::usable(),
        stop: venue.stop.clone(),
        bears_faults: true,
        ..Arena::default()
    })
}

impl Series {
    /// Creates the folder, or reopens one of the same `plan`, seed, engine options and limits. Without a folder of its
    /// own in `venue`, it gets one under `runs` that starts with `kind`. `start` is a position like those to be played.
    pub fn open(mut venue: Venue, kind: &str, seed: u64, plan: &impl Serialize, start: Position) -> Result<Series> {
        let mut plan = toml::Table::try_from(plan)?;
        let limits = venue.contenders.iter().map(|contender| {
            contender
                .options
                .iter()
                .fold(format!("{} nodes", contender.nodes), |text, (name, value)| format!("{text}, {name}={value}"))
        });

        plan.extend([("seed".into(), seed.to_string().into()), ("limits".into(), limits.collect::<Vec<_>>().into())]);
        let mut arena = arena(&venue, seed)?;
        // A finished folder is read without its engines.
        let is_new = !venue.out.join(SETTINGS).exists() || venue.out == Path::new("");
        let engines = if is_new { arena.inspect(&start, &[Vec::new()])? } else { Vec::new() };
        let id = settings::fingerprint(
            &plan.clone().into_iter().chain([("engines".into(), engines.clone().into())]).collect(),
        )?;
        if venue.out == Path::new("") {
            venue.out = Path::new("runs").join(format!("setup-{kind}-{}", &id[..8]));
        }

        let ours = Settings { format: FORMAT, id, engines, plan };
        let stored: Settings = settings::load(&folder::claim(&venue.out, SETTINGS, &toml::to_string(&ours)?)?)?;
        ensure!(stored.format == FORMAT, "{} was written by a later version of assay", venue.out.display());
        folder::check_plan(&venue.out, "campaign", &stored.plan, &ours.plan)?;
        let folder = Folder { path: venue.out.clone(), id: stored.id };
        let mut results = HashMap::new();
        let file = folder.open(venue.shard, &mut |game| {
            let result = BoutResult::new(game.outcome, &game.raw.tag(tags::ENDING).unwrap_or_default());
            results.insert(game.number, result).is_none()
        })?;

        arena.style.run = folder.id;
        let are_engines_checked = stored.engines == ours.engines;
        Ok(Series {
            arena,
            venue,
            seed,
            start,
            engines: stored.engines,
            are_engines_checked,
            log: Log { file, results },
        })
    }

    /// Where the games are kept.
    pub fn folder(&self) -> &Path {
        &self.venue.out
    }

    /// Each engine's own name, with its limit.
    pub fn conditions(&self) -> Vec<String> {
        self.engines
            .iter()
            .zip(&self.venue.contenders)
            .map(|(name, contender)| format!("{name} at {} nodes", contender.nodes))
            .collect()
    }

    /// The results of a pair's two games, if both have been played.
    pub fn pair(&self, pair: u64) -> Option<[BoutResult; 2]> {
        Some([*self.log.results.get(&(2 * pair))?, *self.log.results.get(&(2 * pair + 1))?])
    }

    /// Plays the games of these pairs that the folder lacks and that are this shard's, and says whether all are now
    /// there. `bout` gets the place of a pair in the list, and whether the game is its second.
    pub fn play(
        &mut self,
        stage: &str,
        pairs: &[u64],
        bout: impl Fn(usize, bool) -> Result<Bout> + Sync,
        report: &mut (dyn FnMut(RunEvent) + Send),
    ) -> Result<bool> {
        let (index, count) = self.venue.shard.unwrap_or((1, 1));
        let number = |game: u64| 2 * pairs[game as usize / 2] + game % 2;
        let share = (0..2 * pairs.len() as u64).filter(|game| game / 2 % u64::from(count) == u64::from(index - 1));
        let total = share.clone().count() as u64;
        let missing = Vec::from_iter(share.filter(|&game| !self.log.results.contains_key(&number(game))));
        if !missing.is_empty() {
            self.check_engines()?;
            let assign = |game: u64| {
                let Bout { names, engines, draft } = bout(game as usize / 2, game % 2 == 1)?;
                let number = number(game);
                let pair = number / 2;
                let seats = [0, 1].map(|side| Seat {
                    engine: engines[side],
                    name: names[side].clone(),
                    options: Vec::new(),
                    jitter: Some(Rng::derive(&[self.seed, number, side as u64]).next_u64()),
                });
                let tags = vec![(tags::STAGE, stage.into()), (tags::PAIR, pair.to_string())];
                Ok(Assignment { number, round: game / 2 + 1, seats, opening: draft, hides_opening: true, tags })
            };

            let done = total - missing.len() as u64;
            report(RunEvent::Progress { stage, done, total });
            self.arena.play(
                missing.into_iter(),
                assign,
                &mut Batch { log: &mut self.log, progress: (stage, done, total), report },
            )?;
            self.log.file.sync()?;
        }

        Ok(pairs.iter().all(|&pair| self.pair(pair).is_some()))
    }

    fn check_engines(&mut self) -> Result<()> {
        if !self.are_engines_checked {
            let found = self.arena.inspect(&self.start, &[Vec::new()]).context("cannot go on")?;
            ensure!(
                found == self.engines,
                "{} was played by {}, and games of {} cannot be mixed with those; choose another --out",
                self.venue.out.display(),
                self.engines.join(" and "),
                found.join(" and ")
            );
            self.are_engines_checked = true;
        }

        Ok(())
    }
}
