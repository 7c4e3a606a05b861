//! From a section's settings to a [`Variant`].

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use shakmaty::variant::Variant as Family;

use super::cast::Cast;
use super::reader::Reader;
use super::settings::{Problem, Settings};
use super::{checks, fairy, values};
use crate::pieces::{Kind, Kinds};
use crate::variant::{CHESS, Drops, Extinction, Goal, Region, Repetition, Value};
use crate::{Color, Variant, board};

/// The most rule sets that one process reads. Each is kept until the process ends: a kilobyte on the classic board, and
/// about ten more for each fairy piece that moves like no earlier one.
const MAX_KEPT: usize = 50_000;

fn promotions(reader: &Reader, cast: &Cast) -> [&'static [Kind]; 2] {
    let order: Vec<Kind> = match reader.is_fairy {
        true => cast.order.iter().rev().copied().filter(|&kind| kind != Kind::PAWN).collect(),
        false => vec![Kind::QUEEN, Kind::KNIGHT, Kind::ROOK, Kind::BISHOP, Kind::KING],
    };

    reader.sides("promotionPieceTypes").map(|letters| {
        let listed = cast.listed(letters);
        &*order.iter().copied().filter(|&kind| listed.contains(kind)).collect::<Vec<_>>().leak()
    })
}

/// Where pieces, and where pawns, may come from the pocket.
pub(super) fn drop_regions(reader: &Reader) -> [[Region; 2]; 2] {
    let shape = reader.shape;
    let squares = reader.squares("dropRegion");
    let zones = reader.squares("promotionRegion");
    let barred = |key: &str, squares: Region| if reader.is(key) { Region::EMPTY } else { squares };
    let pawn_squares = [Color::Black, Color::White].map(|color| {
        let first_rank = shape.region(|_, rank| rank == shape.relative_rank(color, 0));
        squares[color as usize]
            .without(barred("firstRankPawnDrops", first_rank))
            .without(barred("promotionZonePawnDrops", zones[color as usize]))
    });
    [squares, pawn_squares]
}

fn drops(reader: &Reader) -> Option<Drops> {
    let [squares, pawn_squares] = drop_regions(reader);
    reader.is("pieceDrops").then(|| Drops {
        from_captures: reader.is("capturesToHand"),
        stay_promoted: reader.is("dropLoop"),
        may_check: reader.is("dropChecks"),
        squares,
        pawn_squares,
    })
}

/// The kind with a letter. An orthodox piece that has left the game keeps its letter, and so has no pieces.
fn kind_or_absent(cast: &Cast, letter: char) -> Option<Kind> {
    let is_absent = |kind: &Kind| cast.pieces[kind.index()].letter == letter && !cast.kinds.contains(*kind);
    cast.kind(letter).or(Kind::ORTHODOX.into_iter().find(is_absent))
}

fn goal(reader: &Reader, cast: &Cast) -> Option<Goal> {
    let letters = reader.sides("flagPiece");
    let runners = letters.map(|letter| kind_or_absent(cast, values::letter(letter)?));
    let regions = reader.squares("flagRegion");
    let squares =
        [0, 1].map(|side| if letters[side] == "*" || runners[side].is_some() { regions[side] } else { Region::EMPTY });

    (squares != [Region::EMPTY; 2]).then(|| Goal {
        squares,
        runners,
        count: reader.number("flagPieceCount") as u8,
        has_reply: reader.is("flagMove"),
        kings_are_true: reader.letter("king").is_some(),
        must_be_safe: reader.is("flagPieceSafe"),
        blocked_wins: reader.is("flagPieceBlockedWin"),
    })
}

fn extinction(reader: &Reader, cast: &Cast) -> Option<Extinction> {
    // A pseudo-royal piece is never captured. On the classic board it is a king, whose explosion has a rule of its own.
    if reader.is("extinctionPseudoRoyal") && !(reader.is_fairy && reader.is("blastOnCapture")) {
        return None;
    }

    let letters = reader.text("extinctionPieceTypes");
    let kinds: Kinds = letters.chars().filter_map(|letter| kind_or_absent(cast, letter)).collect();
    Some(Extinction {
        value: reader.value("extinctionValue")?,
        kinds: kinds.iter().map(Some).chain(letters.contains('*').then_some(None)).collect::<Vec<_>>().leak(),
        count: reader.number("extinctionPieceCount") as u8,
        opponent_count: reader.number("extinctionOpponentPieceCount") as u8,
        may_be_answered: reader.is("extinctionClaim"),
    })
}

/// Whether each side has a king that must be kept out of check, or can come by one.
fn royal(reader: &Reader) -> [bool; 2] {
    let is_commoner_royal = !reader.is_fairy && reader.is("extinctionPseudoRoyal");
    let Some(king) = reader.letter("king").or(is_commoner_royal.then_some('k')) else { return [false; 2] };
    let pieces = if reader.is_fairy {
        reader.start_pieces()
    } else {
        reader.start_pieces().split('[').next().unwrap_or_default()
    };
    let is_promoted_to = values::pairs(reader.text("promotedPieceType")).any(|pair| pair.1.starts_with(king));
    [king, king.to_ascii_uppercase()].map(|letter| is_promoted_to || pieces.contains(letter))
}

fn build(
    reader: &Reader,
    cast: &Cast,
    name: &'static str,
    rules: &'static str,
    summary: Option<&'static str>,
) -> Variant {
    let start = reader.text("startFen");
    let value = |key| reader.value(key).unwrap_or(Value::Draw);
    let checks = board::counts(start).map_or(1, |[black, white]| black.max(white).max(1));
    let mut variant = Variant {
        name,
        pgn_name: name,
        xboard_name: name,
        aliases: &[],
        summary: summary.unwrap_or("A variant from a rule file"),
        start: start.to_owned().leak(),
        shape: reader.shape,
        shuffled: reader.is("chess960"),
        royal: royal(reader),
        castling: reader.is("castling") && (reader.letter("king").is_some() || reader.text("castlingKingPiece") != "-"),
        pawn_squares: [reader.shape.whole(); 2],
        double_steps: if reader.is("doubleStep") { reader.squares("doubleStepRegion") } else { [Region::EMPTY; 2] },
        en_passant: reader.squares("enPassantRegion"),
        promotion_zone: reader.squares("promotionRegion"),
        promotions: promotions(reader, cast),
        forced_captures: reader.is("mustCapture"),
        explosions: reader.is("blastOnCapture"),
        drops: drops(reader),
        checks_forbidden: !reader.is("checking"),
        checks_to_win: if reader.is("checkCounting") { checks } else { 0 },
        goal: goal(reader, cast),
        checkmate: value("checkmateValue"),
        stalemate: value("stalemateValue"),
        stalemate_counts_pieces: reader.is("stalematePieceCount"),
        repetition: Repetition {
            times: reader.number("nFoldRule") as u8,
            value: value("nFoldValue"),
            is_whites: reader.is("nFoldValueAbsolute"),
        },
        extinction: extinction(reader, cast),
        quiet_plies_to_draw: 2 * reader.number("nMoveRule"),
        family: None,
        rules: Some(rules),
        is_in_library: summary.is_some(),
        ..CHESS
    };

    // Too little material to mate is a draw only where mate is the one way to win.
    let v = &variant;
    let ends_as_chess =
        (v.royal, v.explosions, v.drops, v.checks_to_win, v.goal, v.extinction, v.stalemate, v.repetition.value)
            == (CHESS.royal, false, None, 0, None, None, Value::Draw, Value::Draw);
    variant.pieces = cast.pieces.clone().leak();
    if reader.is_fairy {
        variant.kinds = cast.kinds;
        variant.fairy = Some(Box::leak(fairy::rules(reader, cast, &variant, ends_as_chess).into()));
    } else if ends_as_chess {
        variant.family = Some(Family::Chess);
    }
    variant
}

/// The variant of some settings; only one of the library has a summary. Equal rules give the same variant, so reading
/// them again costs no memory.
pub(super) fn variant(
    name: &str,
    settings: &Settings,
    summary: Option<&'static str>,
) -> Result<&'static Variant, Problem> {
    type Built = BTreeMap<(&'static str, bool), (&'static Variant, Kinds)>;
    static KEPT: Mutex<Built> = Mutex::new(BTreeMap::new());
    let reader = Reader::new(settings)?;
    checks::check_keys(&reader)?;

    let rules = reader.definition(name);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let known = (&*kept as &BTreeMap<(&str, bool), _>).get(&(rules.as_str(), summary.is_some())).copied();
    let (variant, kinds) = match known {
        Some(known) => known,
        None if kept.len() >= MAX_KEPT => return Err((None, format!("one process can read {MAX_KEPT} rule sets"))),
        None => {
            let cast = Cast::read(&reader)?;
            let rules = &*rules.leak();
            let variant = &*Box::leak(build(&reader, &cast, name.to_owned().leak(), rules, summary).into());
            *kept.entry((rules, summary.is_some())).or_insert((variant, cast.kinds))
        }
    };

    drop(kept);
    checks::check_rules(&reader, variant)?;
    checks::check_start(&reader, variant, kinds)?;
    Ok(variant)
}
