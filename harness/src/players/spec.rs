//! How to start and drive one engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use assay_common::text;
use assay_rules::{PolyglotBook, Variant};
use serde::{Deserialize, Serialize};

use super::identity::{Identity, IdentitySlot};
use super::installation::Installation;
use crate::game::clock::Limits;
use crate::stop::Stop;

pub const DEFAULT_STARTUP: Duration = Duration::from_secs(10);
pub const DEFAULT_STALL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Uci,
    Usi,
    Ucci,
    Xboard,
}

/// Engine options by name, in the order in which they are set.
pub type Options = Vec<(String, String)>;

pub fn is_threads(option: &str) -> bool {
    option.eq_ignore_ascii_case("Threads") || option.eq_ignore_ascii_case("cores")
}

/// The absolute path of a program in the working folder, or else of the one that the shell would run.
pub fn find_program(command: &Path) -> Result<PathBuf> {
    match command.is_file() {
        true => Ok(std::path::absolute(command)?),
        false => which::which(command).ok().context("there is no such program"),
    }
}

/// A program that has to be made before it can play.
pub trait Source: Send + Sync {
    /// Makes it, unless that has been done, and says where it is. `note` hears of work that takes a while.
    fn provide(&self, stop: &Stop, note: &mut dyn FnMut(String)) -> Result<Installation>;

    /// Puts what another computer needs to make it into a folder.
    fn export(&self, folder: &Path) -> Result<()>;
}

/// A Polyglot book that a player moves from without asking its engine.
#[derive(Clone)]
pub struct OwnBook {
    pub path: String,
    pub book: Arc<PolyglotBook>,
    /// It is used until a game has so many plies.
    pub plies: usize,
}

/// What only a tournament's flags can ask of the way in which an engine is driven.
#[derive(Clone, Default)]
pub struct Quirks {
    /// Lines that it is sent before any other.
    pub init: Vec<String>,
    /// It is sent UCI's `debug on`.
    pub debug: bool,
    /// Its mate scores and its claims end a game.
    pub is_trusted: bool,
    /// An option that it lacks or would not take is left out, and is no error.
    pub skips_bad_options: bool,
    /// Its clock starts with one increment on it.
    pub is_prepaid: bool,
    /// All that it says in a search is kept until the next.
    pub is_overheard: bool,
    /// The time for getting ready for a game, and for a move that no clock limits, where not the usual one.
    pub new_game: Option<Duration>,
    pub untimed_move: Option<Duration>,
    pub book: Option<OwnBook>,
}

/// A player: a program, its options and its limits. The players of one run have different names.
#[derive(Clone)]
pub struct EngineSpec {
    pub name: String,
    pub command: PathBuf,
    /// If there is one, it takes the place of `command`.
    pub source: Option<Arc<dyn Source>>,
    pub args: Vec<String>,
    pub dir: Option<PathBuf>,
    /// Where its standard error goes. Without one, only its last lines before a fault are kept.
    pub stderr: Option<PathBuf>,
    pub protocol: Protocol,
    pub options: Options,
    /// Sets of options that games will add to its own. They are checked before the first game.
    pub levels: Vec<Options>,
    pub limits: Limits,
    /// What it plays, in a plan of several variants.
    pub variant: Option<&'static Variant>,
    /// How far it may overstep its time.
    pub margin: Duration,
    /// A new process for each game.
    pub restart: bool,
    pub ponder: bool,
    /// Its scores are from White's side.
    pub white_pov: bool,
    /// How long it may take to introduce itself.
    pub startup: Duration,
    /// How long it may take over anything else that no clock limits.
    pub stall: Duration,
    pub quirks: Quirks,
    /// What the runner found its program and files to be.
    pub identity: IdentitySlot,
    /// Its crashes and illegal moves are findings of the plan, and no reason to stop the run.
    pub is_on_trial: bool,
}

impl EngineSpec {
    /// A UCI engine with the usual time-outs. `command` is the program and its arguments.
    pub fn new(name: &str, command: (PathBuf, Vec<String>), options: Options, limits: Limits) -> EngineSpec {
        EngineSpec {
            name: text::one_line(name.trim()),
            command: command.0,
            source: None,
            args: command.1,
            dir: None,
            stderr: None,
            protocol: Protocol::Uci,
            options,
            levels: Vec::new(),
            limits,
            variant: None,
            margin: Duration::ZERO,
            restart: false,
            ponder: false,
            white_pov: false,
            startup: DEFAULT_STARTUP,
            stall: DEFAULT_STALL,
            quirks: Quirks::default(),
            identity: IdentitySlot::default(),
            is_on_trial: false,
        }
    }

    /// The same player, which may overstep its time by this much.
    pub fn with_margin(self, margin: Duration) -> EngineSpec {
        EngineSpec { margin, ..self }
    }

    /// Another player with the same settings.
    pub fn renamed(&self, name: &str) -> EngineSpec {
        EngineSpec { name: text::one_line(name), identity: IdentitySlot::default(), ..self.clone() }
    }

    /// Every option that it is ever given.
    fn all_options(&self) -> impl Iterator<Item = &(String, String)> {
        self.options.iter().chain(self.levels.iter().flatten())
    }

    /// The most threads that its options ask for.
    pub fn threads(&self) -> usize {
        let counts = self.all_options().filter(|option| is_threads(&option.0));
        counts.filter_map(|option| option.1.parse().ok()).fold(1, usize::max)
    }

    /// A program is looked for in its own folder first, then in the working one, and then as the shell would.
    fn locate(&self) -> Result<PathBuf> {
        if let Some(dir) = &self.dir {
            ensure!(dir.is_dir(), "there is no folder {}", dir.display());
        }

        let own = self.dir.as_ref().map(|dir| dir.join(&self.command)).filter(|path| path.is_file());
        find_program(own.as_ref().unwrap_or(&self.command))
    }

    /// Finds or builds its program, and hashes all that decides its play. The work is done once for each build.
    pub fn identify(&self, stop: &Stop, note: &mut dyn FnMut(String)) -> Result<Arc<Identity>> {
        let built = self.source.as_ref().map(|source| source.provide(stop, note)).transpose()?;
        if let Some(known) = self.identity.get()
            && built.as_ref().is_none_or(|built| built.program == known.program())
        {
            return Ok(known);
        }

        let arguments = self.args.iter().zip(1..).map(|(word, place)| (format!("argument {place}"), word.as_str()));
        let options = self.all_options().map(|(name, value)| (name.clone(), value.as_str()));
        let init = self.quirks.init.iter().map(|line| ("initstr".to_owned(), line.as_str()));
        let book = self.quirks.book.iter().map(|book| ("book".to_owned(), book.path.as_str()));
        let settings = Vec::from_iter(arguments.chain(options).chain(init).chain(book));

        let dir = self.dir.as_deref();
        let identity = match built {
            Some(built) => {
                let located = settings.iter().filter_map(|&(_, value)| Some((value.into(), built.locate(value, dir)?)));
                Identity::of(built.program.clone(), Some(built.folder(dir)), located.collect(), &settings)?
            }
            None => {
                let program = self.locate();
                let program = program.with_context(|| format!("cannot start the engine {}", self.command.display()))?;
                Identity::of(program, self.dir.clone(), Default::default(), &settings)?
            }
        };
        Ok(self.identity.set(identity))
    }
}
