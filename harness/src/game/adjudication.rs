//! Ending a game before the rules do.

use assay_rules::{Game, Outcome, Position, Tablebases};
use serde::{Deserialize, Serialize};

use super::search_info::{Score, SearchInfo};
use super::verdict::{Cause, Verdict};

/// A mate counts as this many centipawns.
const MATE: i32 = 10_000_000;
/// A neutral judge looks at one position in so many, and at every one while a rule is on its way to being met. The
/// number is odd, so that it sees both sides to move.
const JUDGE_INTERVAL: usize = 7;

fn one() -> u32 {
    1
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DrawRule {
    /// Full moves that must have been played: by the position's own move number, unless [`Counting`] says otherwise.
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

/// Whose scores the rules of `draw` and `resign` go by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Judge {
    /// Those of assay's own engine, which sees only the moves. Nothing that a player prints can steer it.
    Neutral,
    Players,
}

/// The results that tablebases may settle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Settles {
    #[default]
    Both,
    WinLoss,
    Draw,
}

pub struct TablebaseRule {
    pub tables: Tablebases,
    pub most_pieces: usize,
    pub ignores_move_rule: bool,
    pub settles: Settles,
}

#[derive(Default)]
pub struct Adjudication {
    pub draw: Option<DrawRule>,
    pub resign: Option<ResignRule>,
    /// Counted from the start position, opening moves included, unless [`Counting`] says otherwise.
    pub max_plies: Option<usize>,
    pub tablebases: Option<TablebaseRule>,
    pub counting: Counting,
}

/// The points on which programs read these rules differently. The default is assay's reading.
#[derive(Clone, Copy, Default)]
pub struct Counting {
    /// Tablebases are asked before the first move, and then only after a capture or a pawn move.
    pub probes_at_zeroing: bool,
    /// A move without a depth is taken for a forced one, whose score means nothing.
    pub needs_depth: bool,
    pub skips_opening_plies: bool,
    /// For `twosided`, both scores need only be large, of whichever sign.
    pub resigns_by_size: bool,
    /// A `movecount` of 0 draws at once, and does not switch the rule off.
    pub draws_without_count: bool,
    /// `movenumber` counts from the FEN, and 0 switches the rule off.
    pub counts_moves_played: bool,
    /// A fallen flag loses even to a side that cannot win.
    pub flag_always_loses: bool,
}

/// How many moves in a row the engines' scores have met each rule.
#[derive(Default)]
pub struct Streaks {
    /// The plies after the opening.
    plies: usize,
    level: u32,
    /// Plies with a large score, for either side.
    lopsided: u32,
    losing: [u32; 2],
    winning: [u32; 2],
}

fn extend(streak: &mut u32, holds: bool) {
    *streak = if holds { *streak + 1 } else { 0 };
}

impl Adjudication {
    /// Judges the game before an engine has moved.
    pub fn judge_opening(&self, game: &Game) -> Option<Verdict> {
        if self.counting.probes_at_zeroing { self.by_tables(game.position()) } else { None }
    }

    /// Whether a neutral judge has to look at the game's last position.
    pub fn needs_score(&self, game: &Game, streaks: &Streaks) -> bool {
        let fullmoves = game.position().fullmoves();
        let may_draw = self.draw.is_some_and(|rule| fullmoves.saturating_add(rule.movecount) > rule.movenumber);
        let is_due = game.moves().len().is_multiple_of(JUDGE_INTERVAL) && (self.resign.is_some() || may_draw);
        is_due || streaks.lopsided > 0 || (may_draw && streaks.level > 0)
    }

    /// Judges the game after a move, by a score from the mover's side. `is_trusted` says that the mover's word for a mate is taken.
    pub fn judge(
        &self,
        game: &Game,
        search_info: &SearchInfo,
        is_trusted: bool,
        streaks: &mut Streaks,
    ) -> Option<Verdict> {
        streaks.plies += 1;
        if let Some(verdict) = self.by_tables(game.position()) {
            return Some(verdict);
        }

        let is_forced = self.counting.needs_depth && search_info.depth == 0;
        let score = match search_info.score {
            Some(Score::Centipawns(value)) if !is_forced => Some(i64::from(value)),
            Some(Score::Mate(moves)) if !is_forced => Some(i64::from(if moves > 0 { MATE } else { -MATE })),
            _ => None,
        };

        let mover = !game.position().turn();
        let plies = if self.counting.skips_opening_plies { streaks.plies } else { game.moves().len() };
        let (outcome, cause) = if self.is_resigned(game.position(), score, streaks) {
            (Outcome::Win(!mover), Cause::Scores)
        } else if self.is_drawn(game, score, streaks) {
            (Outcome::Draw, Cause::Scores)
        } else if is_trusted && score == Some(MATE.into()) {
            (Outcome::Win(mover), Cause::Trust)
        } else if self.max_plies.is_some_and(|most| plies >= most) {
            (Outcome::Draw, Cause::CutOff)
        } else {
            return None;
        };
        Some(Verdict { outcome, cause })
    }

    fn by_tables(&self, position: &Position) -> Option<Verdict> {
        let rule = self.tablebases.as_ref().filter(|rule| position.pieces_on_board() <= rule.most_pieces)?;
        if self.counting.probes_at_zeroing && position.halfmoves() > 0 {
            return None;
        }

        let outcome = match rule.ignores_move_rule {
            true => rule.tables.outcome_without_move_rule(position)?,
            false => rule.tables.outcome(position)?,
        };
        let left_alone = if outcome == Outcome::Draw { Settles::WinLoss } else { Settles::Draw };
        (rule.settles != left_alone).then_some(Verdict { outcome, cause: Cause::Tablebase })
    }

    /// Whether the side that has just moved gives up.
    fn is_resigned(&self, position: &Position, score: Option<i64>, streaks: &mut Streaks) -> bool {
        let Some(rule) = self.resign.filter(|rule| rule.movecount > 0) else { return false };
        let mover = !position.turn();
        let bar = i64::from(rule.score);
        extend(&mut streaks.losing[mover as usize], score.is_some_and(|score| score <= -bar));
        extend(&mut streaks.winning[mover as usize], score.is_some_and(|score| score >= bar));
        extend(&mut streaks.lopsided, score.is_some_and(|score| score.abs() >= bar));

        let is_losing = streaks.losing[mover as usize] >= rule.movecount;
        if self.counting.resigns_by_size {
            let is_due = if rule.twosided { streaks.lopsided / 2 >= rule.movecount } else { is_losing };
            return is_due && score.is_some_and(|score| score < 0);
        }
        is_losing && (!rule.twosided || streaks.winning[!mover as usize] >= rule.movecount)
    }

    fn is_drawn(&self, game: &Game, score: Option<i64>, streaks: &mut Streaks) -> bool {
        let Some(rule) = self.draw else { return false };
        let position = game.position();
        // A capture or pawn move starts the count again.
        streaks.level *= u32::from(position.halfmoves() > 0);
        extend(&mut streaks.level, score.is_some_and(|score| score.abs() <= i64::from(rule.score)));

        let is_late = if self.counting.counts_moves_played {
            rule.movenumber > 0 && game.moves().len() / 2 >= rule.movenumber as usize
        } else {
            (rule.movecount > 0 || self.counting.draws_without_count) && position.fullmoves() > rule.movenumber
        };
        is_late && streaks.level / 2 >= rule.movecount
    }
}
