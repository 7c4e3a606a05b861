//! Whether a book's positions can arise from a variant's start. A study on others would be about another game.

use anyhow::{Result, bail, ensure};
use assay_harness::game::openings::Openings;
use assay_rules::board::Kind;
use assay_rules::{Color, Position, Role, Variant};

/// A book whose positions shift the balance of material by so many centipawns on average is from another start.
const MOST_MEAN_SHIFT: i64 = 250;

/// The kinds of the pieces that some sides have, on the board and in hand.
fn pieces(position: &Position, sides: &[Color]) -> Vec<Kind> {
    sides.iter().flat_map(|&side| position.lineup(side)).map(|post| post.kind).collect()
}

/// Whether captures and promotions can turn one army into another.
fn can_become(variant: &Variant, start: &[Kind], now: &[Kind]) -> bool {
    let mut gained = 0;
    let mut promoted = 0;
    for piece in variant.pieces() {
        let [before, after] = [start, now].map(|army| army.iter().filter(|&&kind| kind == piece.kind).count());
        gained += after.saturating_sub(before);
        if piece.like == Role::Pawn || variant.promoted_form(piece.kind).is_some() || variant.is_fairy() {
            promoted += before.saturating_sub(after);
        }
    }
    gained <= promoted
}

/// White's lead in material, in centipawns.
fn lead(position: &Position) -> i64 {
    let worth = |side| {
        pieces(position, &[side]).iter().map(|&kind| i64::from(position.variant().piece(kind).value)).sum::<i64>()
    };
    worth(Color::White) - worth(Color::Black)
}

pub(super) fn check(variant: &'static Variant, openings: &Openings) -> Result<()> {
    let Some((path, _)) = openings.file().filter(|_| !variant.has_draft()) else { return Ok(()) };
    let problem = format!("the positions in {} cannot arise from the start of {}", path.display(), variant.name());
    let start = Position::start(variant);
    // With drops, a piece may change sides.
    let armies: &[&[Color]] = if variant.has_drops() { &[&Color::ALL] } else { &[&[Color::White], &[Color::Black]] };

    let mut shift = 0;
    let mut count = 0;
    for position in openings.starts() {
        let position = position?;
        if !armies.iter().all(|sides| can_become(variant, &pieces(&start, sides), &pieces(&position, sides))) {
            bail!("{problem}: {} has a piece that the start lacks; leave the book out", position.fen());
        }
        shift += lead(&position) - lead(&start);
        count += 1;
    }

    ensure!(
        shift.abs() <= MOST_MEAN_SHIFT * count,
        "{problem} in sound play: on average they shift the material by {:.1} pawns; leave the book out",
        shift.abs() as f64 / count as f64 / 100.0
    );
    Ok(())
}
