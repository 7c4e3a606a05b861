//! Whether the effects hold for a stronger player.

use assay_stats::{Encounter, discoveries};

use super::Roster;
use crate::model::{Check, Elo, Report};

pub(super) fn add(roster: &Roster, games: &[Encounter], report: &mut Report) {
    if games.is_empty() || report.marginals.is_empty() {
        return;
    }

    let effects = roster.effects(games);
    let of = |feature: &String| effects[roster.factors.iter().position(|name| name == feature)?];
    let stronger = Vec::from_iter(report.marginals.iter().map(|row| of(&row.feature)));
    let changes = report.marginals.iter().zip(&stronger);
    let changes = Vec::from_iter(changes.map(|(row, &stronger)| Some(stronger?.minus(row.finding.elo.estimate()?))));

    for ((row, stronger), has_changed) in report.marginals.iter_mut().zip(stronger).zip(discoveries(&changes)) {
        let Elo { elo, elo_low, elo_high } = stronger.into();
        [row.check_elo, row.check_elo_low, row.check_elo_high] = [elo, elo_low, elo_high];
        let (Some(weaker), Some(low), Some(high)) = (row.finding.elo.elo, elo_low, elo_high) else { continue };

        let (agrees, turns) = if weaker > 0.0 { (low > 0.0, high < 0.0) } else { (high < 0.0, low > 0.0) };
        row.check = Some(match row.finding.significant {
            true if agrees => Check::Holds,
            true if turns => Check::Depends,
            _ if has_changed => Check::Depends,
            _ => Check::Open,
        });
        row.finding.significant &= row.check != Some(Check::Depends);
    }
}
