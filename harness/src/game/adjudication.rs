//! Ending a game before the rules do.

use assay_rules::{Game, Outcome, Tablebases};
use serde::{Deserialize, Serialize};

use super::thought::Score;
use super::verdict::{Cause, Verdict};

/// A mate counts as this many centipawns.
const MATE: i32 = 10_000_000;

fn one() -> u32 {
    1
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DrawRule {
    /// Full moves that must have been played, by the position's own move number.
    #[serde(default)]
    pub movenumber: u32,
    #[serde(default = "one")]
    pub movecount: u32,
    #[serde(default)]
    pub score: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResignRule {
    #[serde(default = "one")]
    pub movecount: u32,
    #[serde(default)]
    pub score: u32,
    #[serde(default)]
    pub twosided: bool,
}

#[derive(Default)]
pub struct Adjudication {
    pub draw: Option<DrawRule>,
    pub resign: Option<ResignRule>,
    /// Counted from the start position, opening moves included.
    pub max_plies: Option<usize>,
    /// The tables, and the most men to use them for.
    pub tablebases: Option<(Tablebases, usize)>,
}

/// How many moves in a row the engines' scores have met each rule.
#[derive(Default)]
pub(crate) struct Streaks {
    level: u32,
    losing: [u32; 2],
    winning: [u32; 2],
}

impl Adjudication {
    /// Judges the game after a move that its engine gave this score.
    pub(crate) fn judge(&self, game: &Game, score: Option<Score>, streaks: &mut Streaks) -> Option<Verdict> {
        let position = game.position();
        let tables = self.tablebases.as_ref().filter(|(_, men)| position.men_on_board() <= *men);
        let (outcome, cause) = if let Some(outcome) = tables.and_then(|(tables, _)| tables.outcome(position)) {
            (outcome, Cause::Tablebase)
        } else if let Some(outcome) = self.by_scores(game, score, streaks) {
            (outcome, Cause::Scores)
        } else if self.max_plies.is_some_and(|plies| game.moves().len() >= plies) {
            (Outcome::Draw, Cause::CutOff)
        } else {
            return None;
        };

        Some(Verdict { outcome, cause })
    }

    fn by_scores(&self, game: &Game, score: Option<Score>, streaks: &mut Streaks) -> Option<Outcome> {
        let position = game.position();
        let mover = !game.position().turn();
        let score = score.map(|score| match score {
            Score::Centipawns(value) => i64::from(value),
            Score::Mate(moves) => i64::from(if moves > 0 { MATE } else { -MATE }),
        });

        let extend = |streak: &mut u32, holds: bool| *streak = if holds { *streak + 1 } else { 0 };
        if let Some(rule) = self.resign.filter(|rule| rule.movecount > 0) {
            extend(&mut streaks.losing[mover as usize], score.is_some_and(|score| score <= -i64::from(rule.score)));
            extend(&mut streaks.winning[mover as usize], score.is_some_and(|score| score >= i64::from(rule.score)));
            let is_agreed = !rule.twosided || streaks.winning[!mover as usize] >= rule.movecount;
            if streaks.losing[mover as usize] >= rule.movecount && is_agreed {
                return Some(Outcome::Win(!mover));
            }
        }

        let rule = self.draw.filter(|rule| rule.movecount > 0)?;
        // A capture or pawn move starts the count again.
        streaks.level *= u32::from(position.halfmoves() > 0);
        extend(&mut streaks.level, score.is_some_and(|score| score.abs() <= i64::from(rule.score)));
        (position.fullmoves() > rule.movenumber && streaks.level / 2 >= rule.movecount).then_some(Outcome::Draw)
    }
}
