//! What pieces and features go with winning, in games that have no factors.

use crate::Options;
use crate::model::{Finding, Report, Worth, rounded};
use crate::read::{MAX_POSITION_GAMES, Tally, columns};

/// Fewer games than this would give only noise.
const MIN_GAMES: usize = 100;

pub(super) fn add(tally: &Tally, options: &Options, report: &mut Report) {
    let (Some(probe), games) = (options.positions.as_ref(), tally.observations.games()) else { return };
    let Some(variant) = tally.rules.filter(|_| games >= MIN_GAMES) else {
        report.warnings.push(format!(
            "The fit on positions needs {MIN_GAMES} games with known rules that get past the opening, and has {games}."
        ));
        return;
    };

    let columns = columns(variant, probe);
    // A piece's worth includes the mobility and threats that it brings, so pieces are fitted without the features.
    let without_features = columns.iter().filter(|column| column.0 != "feature").count();
    let (pieces, all) = rayon::join(
        || tally.observations.fit(columns.len(), without_features),
        || tally.observations.fit(columns.len(), columns.len()),
    );
    let fit = |column: usize| if column < without_features { &pieces } else { &all };
    let findings = Finding::family(&Vec::from_iter((0..columns.len()).map(|column| fit(column).worth(column))));
    let pawn = columns.iter().position(|column| column.1 == "pawn");

    for (column, ((kind, term), finding)) in columns.into_iter().zip(findings).enumerate() {
        let ratio = pawn.and_then(|pawn| fit(column).ratio(column, pawn));
        let [pawns, pawns_low, pawns_high] = [0, 1, 2].map(|part| ratio.map(|ratio| rounded(ratio[part])));
        report.positions.push(Worth { kind, term, pawns, finding, pawns_low, pawns_high });
    }

    let capped = if games >= MAX_POSITION_GAMES { "the first " } else { "" };
    report.notes.push(format!("The fit on positions uses up to four quiet positions from each of {capped}{games} games, with intervals clustered by game pair."));
    let unknown: Vec<_> =
        report.positions.iter().filter(|row| row.finding.elo.elo.is_none()).map(|row| &row.term).collect();
    if !unknown.is_empty() {
        report.warnings.push(format!(
            "The fit on positions has no figure for what never varies by itself in these games: {}.",
            super::some_of(unknown)
        ));
    }
}
