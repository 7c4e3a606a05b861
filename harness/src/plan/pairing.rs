//! A game to be played, and the game once it has been.

use std::sync::Arc;
use std::time::SystemTime;

use assay_common::Rng;
use assay_pgn::Notation;
use assay_rules::Game;

use crate::game::openings::names::OpeningNames;
use crate::game::openings::walk::Aim;
use crate::game::scrutiny::Remark;
use crate::game::search_info::SearchInfo;
use crate::game::verdict::Verdict;
use crate::players::spec::{EngineSpec, Options};

/// One side of a game.
#[derive(Clone)]
pub struct Player {
    pub engine: Arc<EngineSpec>,
    /// Its name in the PGN.
    pub name: String,
    /// Set for this game, on top of the engine's own options.
    pub options: Options,
    /// A seed by which its node limit varies from move to move.
    pub jitter: Option<u64>,
}

impl Player {
    /// The engine as it is, under its own name.
    pub fn of(engine: &Arc<EngineSpec>) -> Player {
        Player { engine: engine.clone(), name: engine.name.clone(), options: Vec::new(), jitter: None }
    }

    /// The player with a node limit that varies, so that its games on one opening differ.
    pub fn jittered(&self, rng: &mut Rng) -> Player {
        Player { jitter: Some(rng.next_u64()), ..self.clone() }
    }
}

/// Where a game starts.
pub enum Opening {
    /// An index into the plan's openings.
    Book(u64),
    /// The engines are given its last position as their start, as those must be that know no draft.
    Drafted(Box<Game>),
    /// An engine finds it just before the game, whose result then has its [`Course`](super::Course).
    Explored(Box<Exploration>),
}

/// How an engine is to find an opening.
pub struct Exploration {
    pub from: Game,
    pub plies: usize,
    pub aim: Aim,
    pub judge: Player,
    pub seed: u64,
    /// The game ends after its first move, whose score is all that is wanted.
    pub is_probe: bool,
}

impl Exploration {
    /// So many good moves after those of a game, which is then played out.
    pub fn good(from: Game, plies: usize, judge: &Player, rng: &mut Rng) -> Exploration {
        Exploration { from, plies, aim: Aim::Good, judge: judge.clone(), seed: rng.next_u64(), is_probe: false }
    }
}

/// Everything that decides one game.
pub struct Pairing {
    /// White and Black.
    pub players: [Player; 2],
    pub opening: Opening,
    /// The value of the `Round` tag.
    pub round: u64,
    pub tags: Vec<(&'static str, String)>,
}

/// How games are written.
#[derive(Clone, Debug, Default)]
pub struct Style {
    pub event: String,
    pub site: String,
    /// No comments on the moves.
    pub minimal: bool,
    /// Each move's time. Without it, games under depth or node limits are the same to the byte on every run.
    pub times: bool,
    pub nodes: bool,
    /// When the game began and ended.
    pub timestamps: bool,
    pub notation: Notation,
    pub opening_names: OpeningNames,
    /// Standard chess gets no `Variant` tag.
    pub omits_standard_variant: bool,
    /// The `Variant` of Chess960, if that is not the usual one.
    pub chess960_name: Option<&'static str>,
    /// A game that is `minimal` or has no moves gets no comment on its ending either.
    pub omits_bare_ending: bool,
    /// A stall has the `Termination` of a crash.
    pub stall_is_abandoned: bool,
    /// Moments have milliseconds, and the times of moves only two digits that count.
    pub has_short_times: bool,
    /// How an ending is put into words, if not by [`Verdict::describe`].
    pub wording: Option<fn(&Verdict) -> String>,
    /// A fault is not announced apart from the game's result.
    pub is_silent_on_faults: bool,
}

impl Style {
    pub fn describe(&self, verdict: &Verdict) -> String {
        self.wording.map_or_else(|| verdict.describe(), |wording| wording(verdict))
    }
}

/// What is known about an engine that failed.
pub struct Postmortem {
    /// How its process ended, and the last lines of its standard error.
    pub last_words: String,
    /// A shell command that puts the same position to it.
    pub replay: Option<String>,
}

/// A finished game.
pub struct Played {
    pub number: u64,
    pub pairing: Pairing,
    pub game: Game,
    pub book_plies: usize,
    /// One for each move after the opening.
    pub search_infos: Vec<SearchInfo>,
    pub remarks: Vec<Remark>,
    pub verdict: Verdict,
    pub began: SystemTime,
    /// The names that White's and Black's engines gave themselves.
    pub engine_names: [String; 2],
    pub postmortem: Option<Postmortem>,
    /// Its text, once it has been written.
    pub pgn: String,
}
