//! A game to be played, and the game once it has been.

use std::sync::Arc;
use std::time::SystemTime;

use assay_rules::pgn::Notation;
use assay_rules::{Game, Rng};

use crate::game::openings::names::OpeningNames;
use crate::game::openings::walk::Aim;
use crate::game::peer::Peer;
use crate::game::scrutiny::Remark;
use crate::game::thought::Thought;
use crate::game::verdict::Verdict;
use crate::players::spec::{EngineSpec, Options};

/// One side of a game.
#[derive(Clone)]
pub struct Seat {
    pub engine: Arc<EngineSpec>,
    /// Its name in the PGN.
    pub name: String,
    /// Set for this game, on top of the engine's own options.
    pub options: Options,
    /// A seed by which its node limit varies from move to move.
    pub jitter: Option<u64>,
}

impl Seat {
    /// The engine as it is, under its own name.
    pub fn of(engine: &Arc<EngineSpec>) -> Seat {
        Seat { engine: engine.clone(), name: engine.name.clone(), options: Vec::new(), jitter: None }
    }

    /// The seat with a node limit that varies, so that its games on one opening differ.
    pub(crate) fn jittered(&self, rng: &mut Rng) -> Seat {
        Seat { jitter: Some(rng.next_u64()), ..self.clone() }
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
    pub(crate) from: Game,
    pub(crate) plies: usize,
    pub(crate) aim: Aim,
    pub(crate) judge: Seat,
    pub(crate) seed: u64,
    /// The game ends after its first move, whose score is all that is wanted.
    pub(crate) is_probe: bool,
}

impl Exploration {
    /// So many good moves after those of a game, which is then played out.
    pub(crate) fn good(from: Game, plies: usize, judge: &Seat, rng: &mut Rng) -> Exploration {
        Exploration { from, plies, aim: Aim::Good, judge: judge.clone(), seed: rng.next_u64(), is_probe: false }
    }
}

/// Everything that decides one game.
pub struct Fixture {
    /// White and Black.
    pub seats: [Seat; 2],
    pub opening: Opening,
    /// The value of the `Round` tag.
    pub round: u64,
    pub tags: Vec<(&'static str, String)>,
}

/// How games are written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Style {
    pub(crate) event: String,
    pub(crate) site: String,
    /// No comments on the moves.
    pub(crate) minimal: bool,
    /// Each move's time. Without it, games under depth or node limits are the same to the byte on every run.
    pub(crate) times: bool,
    pub(crate) nodes: bool,
    /// When the game began and ended.
    pub(crate) timestamps: bool,
    pub(crate) notation: Notation,
    pub(crate) opening_names: OpeningNames,
    /// The program whose forms of tags and comments are used.
    pub(crate) peer: Option<Peer>,
}

/// What is known about an engine that failed.
pub(crate) struct Postmortem {
    /// How its process ended, and the last lines of its standard error.
    pub(crate) last_words: String,
    /// A shell command that puts the same position to it.
    pub(crate) replay: Option<String>,
}

/// A finished game.
pub struct Played {
    pub(crate) number: u64,
    pub(crate) fixture: Fixture,
    pub(crate) game: Game,
    pub(crate) book_plies: usize,
    /// One for each move after the opening.
    pub(crate) thoughts: Vec<Thought>,
    pub(crate) remarks: Vec<Remark>,
    pub(crate) verdict: Verdict,
    pub(crate) began: SystemTime,
    /// The names that White's and Black's engines gave themselves.
    pub(crate) engine_names: [String; 2],
    pub(crate) postmortem: Option<Postmortem>,
    /// Its text, once it has been written.
    pub(crate) pgn: String,
}
