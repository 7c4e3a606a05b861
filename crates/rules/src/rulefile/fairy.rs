//! From a section's settings to the rules that only fairy variants have.

use super::cast::Cast;
use super::reader::{Reader, SIDES};
use super::values;
use crate::board::{Bitboard, Fairy, Large, Small, Square};
use crate::fairy::{
    Attackers, Captures, Castling, Connection, Counting, DropLimits, Endings, Gates, Movement, Pawns, Powers, Royalty,
    Rules, TieBreak, Turning,
};
use crate::pieces::{Kind, Kinds, PieceType, Stride, parse_betza};
use crate::variant::{Region, Value};
use crate::{Color, Role, Variant};

/// On a smaller board a lone knight or bishop might mate.
const ROOMY: u8 = 4;

/// What a piece gains on diagonal lines.
fn strides_along_lines(reader: &Reader, cast: &Cast, piece: &PieceType) -> Vec<Stride> {
    let betza = match (piece.name, piece.betza) {
        _ if !cast.kinds.contains(piece.kind) || reader.region("diagonalLines").is_empty() => "",
        ("wazir", _) | ("king", "W") => "F",
        ("soldier", _) => "fF",
        ("rook", _) => "B",
        ("janggiCannon", _) => "pB",
        _ => "",
    };
    parse_betza(betza).unwrap_or_default()
}

fn powers<F: Fairy>(reader: &Reader, cast: &Cast, variant: &Variant, pawns: &Pawns, piece: &PieceType) -> Powers {
    let shape = reader.shape;
    let movement = Movement {
        kind: piece.kind,
        strides: if cast.kinds.contains(piece.kind) { piece.strides() } else { Vec::new() },
        region: SIDES.map(|side| reader.mobility_region(side, piece.name)),
        river: if piece.name == "soldier" { reader.number("soldierPromotionRank") as u8 - 1 } else { 0 },
        along_lines: (strides_along_lines(reader, cast, piece), reader.region("diagonalLines")),
        shuns_own_kind: piece.name == "janggiCannon",
    };

    let given = |key: &str, kind: Kind| {
        let letter = cast.pieces[kind.index()].letter;
        values::pairs(reader.text(key)).find(|pair| pair.0 == letter && cast.kinds.contains(kind)).map(|pair| pair.1)
    };
    let form_of = |kind: Kind| cast.only(given("promotedPieceType", kind)?);

    let mut powers = Powers::new::<F>(movement, shape);
    powers.promotes_to = form_of(piece.kind);
    powers.limit = given("promotionLimit", piece.kind).and_then(|limit| limit.parse().ok()).filter(|&limit| limit > 0);

    let turns_back = reader.is("pieceDemotion") && cast.kinds.iter().any(|kind| form_of(kind) == Some(piece.kind));
    for color in Color::ALL {
        let side = color as usize;
        if reader.is("immobilityIllegal") {
            powers.stranded[side] = shape
                .region(|file, rank| powers.open_steps(shape, color, Square::<F>::at(file, rank), false).is_empty());
        }

        // A piece also turns when it leaves the zone, so any of its targets may be special.
        let changing: Bitboard<F> = match piece.kind {
            Kind::PAWN => variant.promotion_zone[side].on(),
            _ if powers.promotes_to.is_some() || turns_back => Bitboard::FULL,
            kind if pawns.promoting[side].contains(kind) => variant.promotion_zone[side].on(),
            _ => Bitboard::EMPTY,
        };
        powers.special_targets[side] = Region::of(changing | powers.stranded[side].on());
    }
    powers
}

fn pawns(reader: &Reader, cast: &Cast) -> Pawns {
    let listed = |key: &str| reader.sides(key).map(|letters| cast.listed(letters));
    Pawns {
        main: reader.sides("promotionPawnTypes").map(|letters| cast.only(letters)),
        promoting: listed("promotionPawnTypes"),
        en_passant: listed("enPassantTypes").map(|kinds| kinds.without(Kind::PAWN)),
        irreversible: listed("nMoveRuleTypes"),
        triple_steps: reader.squares("tripleStepRegion"),
        must_promote: reader.is("mandatoryPawnPromotion"),
        promote_in_place: reader.is("sittuyinPromotion"),
    }
}

fn castling(reader: &Reader, cast: &Cast) -> Castling {
    let file = |key: &str| values::file(reader.text(key)).unwrap_or_default();
    let king = values::letter(reader.text("castlingKingPiece")).or(reader.letter("king"));
    Castling {
        rank: reader.number("castlingRank") as u8 - 1,
        king: king.and_then(|letter| cast.kind(letter)),
        rooks: reader.sides("castlingRookPieces").map(|letters| cast.listed(letters)),
        king_file: file("castlingKingFile"),
        king_targets: ["castlingQueensideFile", "castlingKingsideFile"].map(file),
        rook_files: ["castlingRookQueensideFile", "castlingRookKingsideFile"].map(file),
        after_drops: reader.is("castlingDroppedPiece") && reader.is("castling"),
        is_opposite: reader.is("oppositeCastling"),
    }
}

fn drop_limits(reader: &Reader, cast: &Cast) -> DropLimits {
    DropLimits {
        regions: super::build::drop_regions(reader),
        forced: if reader.is("mustDrop") { cast.listed(reader.text("mustDropType")) } else { Kinds::NONE },
        promoted: reader.is("dropPromoted"),
        per_file: cast.only(reader.text("dropNoDoubled")).map(|kind| (kind, reader.number("dropNoDoubledCount") as u8)),
        opposite_bishops: reader.is("dropOppositeColoredBishop"),
        rooks_on_first_rank: reader.is("sittuyinRookDrop"),
        stacked: reader.text("enclosingDrop") == "top",
    }
}

fn endings(reader: &Reader, cast: &Cast, ends_as_chess: bool) -> Endings {
    let connection = (reader.number("connectN") > 0).then(|| Connection {
        length: reader.number("connectN") as u8,
        kinds: cast.listed(reader.text("connectPieceTypes")),
        lines: ["connectHorizontal", "connectVertical", "connectDiagonal"].map(|key| reader.is(key)),
        value: reader.value("connectValue").unwrap_or(Value::Win),
    });

    let tie_break = match reader.text("materialCounting") {
        "unweighted" => Some(TieBreak::MorePieces),
        "janggi" => Some(TieBreak::MorePoints),
        "whitedrawodds" => Some(TieBreak::Odds(Color::White)),
        "blackdrawodds" => Some(TieBreak::Odds(Color::Black)),
        _ => None,
    };

    let can_lose_otherwise = ["perpetualCheckIllegal", "extinctionPseudoRoyal"].into_iter().any(|key| reader.is(key));
    let king = &cast.pieces[Kind::KING.index()];
    let is_king_free = SIDES.into_iter().all(|side| reader.mobility_region(side, king.name) == reader.shape.whole());
    let is_hemmed = ["makpongRule", "flyingGeneral"].into_iter().any(|key| reader.is(key))
        || reader.text("promotedPieceType") != "-";
    Endings {
        need_mate: ends_as_chess && connection.is_none() && tie_break.is_none() && !can_lose_otherwise,
        need_more_than_a_minor: king.betza == "K"
            && is_king_free
            && !is_hemmed
            && reader.shape.files.min(reader.shape.ranks) >= ROOMY,
        connection,
        tie_break,
        counting: match reader.text("countingRule") {
            "makruk" => Some(Counting::Makruk),
            "cambodian" => Some(Counting::Cambodian),
            "asean" => Some(Counting::Asean),
            _ => None,
        },
        perpetual_check_loses: reader.is("perpetualCheckIllegal"),
        perpetual_chase_loses: reader.text("chasingRule") == "axf",
        pawn_drop_mate_loses: reader.is("shogiPawnDropMateIllegal"),
        shatar_mate: reader.is("shatarMateRule"),
        by_passing: ["passWhite", "passBlack", "bikjangRule"].into_iter().any(|key| reader.is(key)),
    }
}

/// Whether only a line through a side's own king can make a candidate illegal, and a pawn can always take a free step.
fn is_plain(rules: &Rules, variant: &Variant) -> bool {
    let pawn = &rules.powers[Kind::PAWN.index()];
    let is_free = |side: usize| {
        pawn.region[side] == variant.shape.whole()
            && pawn.stranded[side].without(variant.promotion_zone[side]).is_empty()
    };

    let royalty = &rules.royalty;
    rules.powers.iter().all(Powers::has_plain_captures)
        && (0..2).all(is_free)
        && !(rules.pawns.promote_in_place || royalty.flying_general || royalty.makpong || rules.drops.opposite_bishops)
        && !royalty.has_pseudo()
        && !rules.endings.by_passing
        && rules.diagonal_lines.is_empty()
        && [rules.drops.forced, rules.captures.truce, rules.captures.petrified].into_iter().all(Kinds::is_empty)
}

fn has_like_wings(powers: &[Powers], variant: &Variant) -> bool {
    let shape = variant.shape;
    let is_even =
        |region: Region| shape.region(|file, rank| shape.holds(region, shape.files - 1 - file, rank)) == region;
    let regions = powers.iter().flat_map(|powers| powers.region);
    powers.iter().all(Powers::has_like_wings) && regions.chain(variant.promotion_zone).all(is_even)
}

pub(super) fn rules(reader: &Reader, cast: &Cast, variant: &Variant, ends_as_chess: bool) -> Rules {
    let listed = |key: &str| cast.listed(reader.text(key));
    let those = |is_one: &dyn Fn(&PieceType) -> bool| {
        variant.pieces().filter(|piece| is_one(piece)).map(|piece| piece.kind).collect::<Kinds>()
    };
    let pawns = pawns(reader, cast);
    let met = reader.letter("fers").and_then(|letter| cast.kind(letter));
    let powers_of = if reader.shape.is_large() { powers::<Large> } else { powers::<Small> };
    let powers: Vec<Powers> = cast.pieces.iter().map(|piece| powers_of(reader, cast, variant, &pawns, piece)).collect();

    let mut rules = Rules {
        attackers: Attackers::new(&powers),
        has_like_wings: has_like_wings(&powers, variant),
        powers,
        alike: Role::ALL.map(|role| those(&|piece| piece.like == role)),
        sliders: [0, 1].map(|lines| those(&|piece| piece.slides[lines])),
        pocket_order: cast.order.iter().rev().copied().collect(),
        is_plain: false,
        pawns,
        turning: Turning {
            needs_capture: reader.is("piecePromotionOnCapture"),
            is_mandatory: reader.is("mandatoryPiecePromotion"),
            demotes: reader.is("pieceDemotion"),
        },
        castling: castling(reader, cast),
        drops: drop_limits(reader, cast),
        gates: reader
            .is("gating")
            .then(|| if reader.is("seirawanGating") { Gates::Seirawan } else { Gates::Cambodian(met) }),
        captures: Captures {
            blast_proof: listed("blastImmuneTypes"),
            truce: listed("mutuallyImmuneTypes"),
            petrified: listed("petrifyOnCaptureTypes"),
            blast_petrifies: reader.is("petrifyBlastPieces"),
        },
        royalty: Royalty {
            pseudo: if reader.is("extinctionPseudoRoyal") {
                cast.listed(&reader.text("extinctionPieceTypes").replace('*', ""))
            } else {
                Kinds::NONE
            },
            counts_all: reader.is("extinctionPseudoRoyal") && reader.text("extinctionPieceTypes").contains('*'),
            most: usize::from(reader.number("extinctionPieceCount")) + 1,
            duple_check: reader.is("dupleCheck"),
            flying_general: reader.is("flyingGeneral"),
            bikjang: reader.is("bikjangRule"),
            makpong: reader.is("makpongRule"),
        },
        passes: ["passBlack", "passWhite"].map(|key| reader.is(key)),
        diagonal_lines: reader.region("diagonalLines"),
        endings: endings(reader, cast, ends_as_chess),
    };

    rules.is_plain = is_plain(&rules, variant);
    rules
}
