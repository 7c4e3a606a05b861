//! The model's figures as the cells of a table.

use assay_render::Cell;

use crate::model::{Finding, Worth};

/// A worth in pawns, with its 95% interval.
pub(crate) fn in_pawns(worth: &Worth, decimals: usize) -> Cell {
    Cell::number(worth.pawns, |pawns| {
        let [low, high] = [worth.pawns_low, worth.pawns_high].map(|end| end.unwrap_or(pawns));
        format!("{pawns:.decimals$} ({low:.decimals$} to {high:.decimals$})")
    })
}

/// The estimate, its interval and its mark.
pub(crate) fn finding(finding: Finding) -> [Cell; 3] {
    let mark = Cell::number(Some(u8::from(finding.significant).into()), |_| {
        if finding.significant { "yes" } else { "" }.into()
    });
    [Cell::elo(finding.elo), Cell::interval(finding.elo), mark]
}
