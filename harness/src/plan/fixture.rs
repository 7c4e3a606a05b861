//! A game to be played, and the game once it has been.

use std::sync::Arc;

use assay_rules::Game;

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
}

/// Where a game starts.
pub enum Opening {
    /// An index into the plan's openings.
    Book(u64),
    /// The engines are given its last position as their start, as those must be that know no draft.
    Drafted(Box<Game>),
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
    pub(crate) verdict: Verdict,
    /// The names that White's and Black's engines gave themselves.
    pub(crate) engine_names: [String; 2],
    pub(crate) postmortem: Option<Postmortem>,
    /// Its text, once it has been written.
    pub(crate) pgn: String,
}
