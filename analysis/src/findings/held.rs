//! The factors that decide nearly every game. A screen holds them on, and games of their own measure them.

use assay_stats::Encounter;

use super::Roster;
use crate::model::{Finding, Marginal, Report};

/// The factors in which the two sides of some game differ.
fn varied(roster: &Roster, games: &[Encounter]) -> u64 {
    let levels = |player: u32| roster.levels[player as usize].unwrap_or(0);
    games.iter().fold(0, |varied, game| varied | (levels(game.white) ^ levels(game.black)))
}

/// A bit for each of them.
pub(super) fn factors(roster: &Roster, screen: &[Encounter], apart: &[Encounter]) -> u64 {
    varied(roster, apart) & !varied(roster, screen)
}

/// `roster` has these factors alone.
pub(super) fn add(roster: &Roster, apart: &[Encounter], report: &mut Report) {
    if roster.factors.is_empty() {
        return;
    }

    let rows = roster.factors.iter().zip(Finding::family(&roster.effects(apart)));
    let rows =
        rows.map(|(name, finding)| Marginal { feature: name.clone(), finding, held: true, ..Marginal::default() });
    report.marginals.splice(0..0, rows);
}
