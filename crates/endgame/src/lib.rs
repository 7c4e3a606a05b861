//! Endings of any variant, solved exactly by retrograde analysis.
//!
//! Moves are only ever made forwards, by the variant's own rules. Taking one back merely says which positions to look at
//! again, so it may err on the side of too many.

mod index;
mod material;
mod solver;
mod value;

use assay_rules::{Position, Variant, with_board};
pub use material::Material;
use serde::Serialize;
use solver::{AnySolver, Solver};
pub use value::Value;

/// Why an ending is not solved.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EndgameError {
    #[error("the endings of {variant} are out of reach: {reason}")]
    OutOfReach { variant: &'static str, reason: &'static str },
    #[error("'{0}' is not two armies with a v between them, such as KBNvK")]
    Syntax(String),
    #[error("{variant} has no piece {letter}; its pieces are {known}")]
    UnknownPiece { variant: &'static str, letter: char, known: String },
    #[error("in {variant}, the {army} army needs exactly one {king}")]
    Kings { variant: &'static str, army: &'static str, king: &'static str },
    #[error("{0} has too many positions. Three pieces fit on any board, and four on up to 80 squares")]
    TooLarge(String),
    #[error("{0} has no legal position in which the game goes on")]
    NoPosition(String),
}

/// An ending with the first army to move. Shares are of the legal positions.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub material: String,
    pub positions: u64,
    pub won: f64,
    pub drawn: f64,
    pub lost: f64,
    /// The moves of the slowest win against the best defence; `None` if nothing is won.
    pub longest: Option<u16>,
    /// A position that takes so long.
    pub longest_fen: Option<String>,
}

/// The endings of one variant that have been solved so far.
pub struct Endgames(Box<dyn AnySolver>);

impl Endgames {
    pub fn new(variant: &'static Variant) -> Result<Endgames, EndgameError> {
        if let Some(reason) = variant.needs_history() {
            return Err(EndgameError::OutOfReach { variant: variant.name(), reason });
        }
        Ok(Endgames(with_board!(Position::start(variant), |start| Box::new(Solver::new(start)))))
    }

    /// Solves an ending on every core, after all those that it can turn into.
    pub fn solve(&mut self, material: &Material) -> Result<Summary, EndgameError> {
        self.0.solve(material)
    }

    /// What a position is worth to the side to move, if its ending has been solved.
    pub fn value(&self, position: &Position) -> Option<Value> {
        self.0.value(position)
    }
}
