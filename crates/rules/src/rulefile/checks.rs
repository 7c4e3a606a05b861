//! Whether the rules of a section fit together.

use shakmaty::{Color, File, Role};

use super::reader::Reader;
use super::settings::{Problem, with_letters};
use super::{KeyKind, RULE_KEYS, values};
use crate::board::{AnyBoard, Bitboard};
use crate::fairy::{Counting, Rules};
use crate::pieces::{Kind, Kinds, ORTHODOX_PIECES};
use crate::{Position, Variant, board};

/// Fairy-Stockfish reads one digit.
const MAX_CHECKS: u8 = 9;

/// Checks that each of the user's lines names pieces and squares that the variant has.
pub(super) fn check_keys(reader: &Reader) -> Result<(), Problem> {
    for (&index, setting) in reader.settings.0.iter().filter(|(_, setting)| setting.line.is_some()) {
        let key = &RULE_KEYS[index];
        let is_known = |letter: char| reader.has_letter(letter) || Role::from_char(letter).is_some();
        let is_stray = |&letter: &char| {
            with_letters(key.kind, &setting.value, |own| (own != letter).then_some(own)) != setting.value
        };
        let stray =
            setting.value.chars().filter(|&letter| letter.is_ascii_lowercase() && !is_known(letter)).find(is_stray);
        if let Some(letter) = stray.filter(|_| key.name != "pieceSynonyms") {
            return Err((setting.line, format!("{} names '{letter}', which is no piece's letter", key.name)));
        }

        if key.kind == KeyKind::Squares
            && setting.value != "-"
            && values::squares(&setting.value, reader.shape).is_empty()
        {
            let size = format!("{}x{}", reader.shape.files, reader.shape.ranks);
            return Err((
                setting.line,
                format!("{} takes squares of the {size} board, not '{}'", key.name, setting.value),
            ));
        }
    }

    let nouns = Vec::from_iter(values::pairs(reader.text("pieceNames")).map(|pair| pair.1));
    let has_twins = nouns.iter().enumerate().any(|(at, noun)| nouns[..at].contains(noun));
    reader.refuse(has_twins, &["pieceNames"], "two pieces have one name")?;

    let seconds: Vec<char> =
        values::pairs(reader.text("pieceSynonyms")).filter_map(|pair| values::letter(pair.1)).collect();
    let is_shared =
        seconds.iter().enumerate().any(|(at, &second)| seconds[..at].contains(&second) || reader.has_letter(second));
    reader.refuse(is_shared, &["pieceSynonyms"], "a second letter is used twice")
}

pub(super) fn check_rules(reader: &Reader, variant: &Variant) -> Result<(), Problem> {
    let is_royal = reader.letter("king").is_some();
    let promotes_to_king = variant.promotions.iter().any(|kinds| kinds.contains(&Kind::KING));
    let extinction =
        ["extinctionValue", "extinctionPieceTypes", "extinctionPieceCount", "extinctionOpponentPieceCount"];
    let lists_pawns =
        reader.letter("pawn").is_some_and(|pawn| reader.sides("promotionPieceTypes").concat().contains(pawn));
    let kinds = variant.extinction.map(|rule| rule.kinds);
    let goal_is_too_small =
        variant.goal.is_some_and(|goal| goal.squares.iter().all(|squares| squares.0.count_ones() < goal.count.into()));
    let has_idle_runner = reader.sides("flagRegion") == ["-"; 2] && reader.sides("flagPiece") != ["*"; 2];
    let has_gate_rule = [reader.is("seirawanGating"), reader.is("cambodianMoves")];

    let rules: [(bool, &[&str], &str); 13] = [
        (
            is_royal && promotes_to_king,
            &["promotionPieceTypes"],
            "pawns cannot promote to a king that can be checked; make it a commoner",
        ),
        (lists_pawns, &["promotionPieceTypes"], "pawns cannot promote to pawns"),
        (kinds.is_some_and(<[_]>::is_empty), &extinction, "extinctionValue needs extinctionPieceTypes"),
        (
            kinds == Some(&[Some(Kind::KING)]) && is_royal && !variant.explosions,
            &extinction,
            "a king that can be checked is never captured, so it cannot die out; set king = - and commoner = k",
        ),
        (
            reader.is("capturesToHand") && !reader.is("pieceDrops"),
            &["capturesToHand", "pieceDrops"],
            "capturesToHand needs pieceDrops",
        ),
        (
            reader.is("checkCounting") && !variant.has_checks(),
            &["checkCounting", "checking", "king"],
            "checkCounting contradicts rules in which there are no checks",
        ),
        (variant.checks_to_win > MAX_CHECKS, &["startFen"], "at most 9 checks can be counted"),
        (
            !reader.is("checkCounting") && board::counts(variant.start).is_some(),
            &["startFen", "checkCounting"],
            "startFen counts checks, which needs checkCounting = true",
        ),
        (variant.repetition.times == 1, &["nFoldRule"], "with nFoldRule = 1 every position would end the game"),
        (goal_is_too_small, &["flagPieceCount", "flagRegion"], "the flag region has fewer squares than flagPieceCount"),
        (has_idle_runner, &["flagPiece", "flagRegion"], "flagPiece needs a flagRegion"),
        (
            has_gate_rule.into_iter().filter(|&is_on| is_on).count() != usize::from(reader.is("gating")),
            &["gating", "seirawanGating", "cambodianMoves"],
            "gating = true goes with one of seirawanGating and cambodianMoves",
        ),
        (
            variant.has_royal_kings()
                && ["blastImmuneTypes", "mutuallyImmuneTypes"].iter().any(|key| reader.text(key) != "-"),
            &["blastImmuneTypes", "mutuallyImmuneTypes"],
            "pieces cannot be immune where there are checks",
        ),
    ];
    rules.into_iter().try_for_each(|(is_so, keys, problem)| reader.refuse(is_so, keys, problem))?;

    variant.fairy.map_or(Ok(()), |rules| check_fairy_rules(reader, variant, rules))
}

fn check_fairy_rules(reader: &Reader, variant: &Variant, rules: &Rules) -> Result<(), Problem> {
    let is_royal = reader.letter("king").is_some();
    let is_king_plain = !is_royal || rules.powers[Kind::KING.index()].has_plain_captures();
    reader.refuse(!is_king_plain, &["king"], "a king that hops, is lame or rides by leaps is not supported")?;

    // SAN could not tell the two moves apart.
    let has_two_ways = |side: usize| {
        let pawns = rules.pawns.promoting[side].iter().chain([Kind::PAWN]);
        pawns.filter_map(|kind| variant.promoted_form(kind)).any(|form| variant.promotions[side].contains(&form))
    };
    let keys = ["promotedPieceType", "promotionPieceTypes"];
    reader.refuse((0..2).any(has_two_ways), &keys, "a pawn's promoted form cannot also be in promotionPieceTypes")?;

    let comes_back =
        |kind: Kind| variant.promoted_form(kind).and_then(|form| variant.promoted_form(form)) == Some(kind);
    let has_circle = rules.turning.demotes && variant.pieces().any(|piece| comes_back(piece.kind));
    let keys = ["promotedPieceType", "pieceDemotion"];
    reader.refuse(has_circle, &keys, "with pieceDemotion, a promoted form cannot promote to what it was")?;

    let makes_kings = is_royal && variant.pieces().any(|piece| variant.promoted_form(piece.kind) == Some(Kind::KING));
    reader.refuse(makes_kings, &["promotedPieceType"], "no piece can turn into a king that can be checked")?;

    // The other counts begin only once the pawns are gone.
    let counts_with_pawns = rules.endings.counting == Some(Counting::Cambodian) && reader.is("doubleStep");
    let may_be_passed = counts_with_pawns || rules.powers.iter().any(|powers| powers.first_steps.is_some());
    let has_en_passant = variant.en_passant.iter().any(|region| !region.is_empty());
    reader.refuse(
        rules.endings.counting.is_some() && may_be_passed && has_en_passant,
        &["countingRule", "enPassantRegion"],
        "a FEN has one field for the count and for en passant; set enPassantRegion = -",
    )?;

    let is_kings = |kinds: Kinds| is_royal && kinds.contains(Kind::KING);
    let turns_king = is_royal && rules.powers[Kind::KING.index()].promotes_to.is_some();
    let is_kept =
        !turns_king && !is_kings(rules.captures.petrified) && !rules.pawns.promoting.into_iter().any(is_kings);
    let keys = ["promotedPieceType", "petrifyOnCaptureTypes", "promotionPawnTypes", "king"];
    reader.refuse(!is_kept, &keys, "a king that can be checked cannot become anything else; make it a commoner")
}

pub(super) fn check_start(reader: &Reader, variant: &'static Variant, kinds: Kinds) -> Result<(), Problem> {
    let start = match Position::from_fen(variant, variant.start) {
        Ok(start) => start,
        Err(error) => return reader.refuse(true, &["startFen", "maxFile", "maxRank"], &error.to_string()),
    };

    for piece in ORTHODOX_PIECES.iter().filter(|piece| !kinds.contains(piece.kind)) {
        let is_used = Color::ALL.into_iter().any(|color| start.count(color, piece.kind) > 0);
        reader.refuse(
            is_used,
            &["startFen", piece.name],
            &format!("the start position has a {}, and the variant has none", piece.name),
        )?;
    }

    let is_ambiguous = start.classic().is_some_and(|board| {
        Color::ALL.into_iter().any(|color| {
            let has_rights = board.castling_rooks().intersects(Bitboard::rank(color.backrank() as u8));
            let is_off = board.pieces(color, Kind::KING).is_disjoint(Bitboard::file(File::E as u8));
            has_rights && !variant.royal[color as usize] && is_off
        })
    });
    reader.refuse(is_ambiguous, &["startFen"], "a commoner can castle only from the e-file")?;

    let has_ambiguous_gate = |color: Color| match start.board() {
        AnyBoard::Classic(_) => false,
        AnyBoard::Small(board) => board.has_ambiguous_gate(color),
        AnyBoard::Large(board) => board.has_ambiguous_gate(color),
    };
    reader.refuse(
        Color::ALL.into_iter().any(has_ambiguous_gate),
        &["castlingRookPieces", "startFen", "gating"],
        "a piece of castlingRookPieces has a gate and may not castle, which a FEN cannot always tell apart",
    )?;

    let ending = start.ending().map(|(outcome, ending)| format!("{} by {}", outcome.as_str(), ending.as_str()));
    let keys = ["startFen", "flagRegion", "flagPiece", "extinctionPieceTypes", "extinctionPieceCount", "connectN"];
    reader.refuse(
        ending.is_some(),
        &keys,
        &format!("the start position is already over: {}", ending.unwrap_or_default()),
    )
}
