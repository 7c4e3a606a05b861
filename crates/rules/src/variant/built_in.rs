//! The table of built-in variants. A new one is one more row of [`VARIANTS`].

use shakmaty::variant::Variant as Family;
use shakmaty::{Bitboard, Rank};

use super::{Drops, Extinction, Goal, Region, Repetition, Shape, Value, Variant};
use crate::pieces::{Kind, Kinds, ORTHODOX_PIECES};

const fn rank(rank: Rank) -> Region {
    Region::classic(Bitboard::from_rank(rank))
}

const fn all_but(squares: Region) -> Region {
    Region(Region::classic(Bitboard::FULL).0 & !squares.0)
}

const fn no_pieces_left(value: Value) -> Extinction {
    Extinction { value, kinds: &[None], count: 0, opponent_count: 0, may_be_answered: false }
}

const fn kings_goal(squares: Region, has_reply: bool) -> Goal {
    Goal {
        squares: [squares; 2],
        runners: [Some(Kind::KING); 2],
        count: 1,
        has_reply,
        kings_are_true: true,
        must_be_safe: false,
        blocked_wins: false,
    }
}

pub(crate) const CHESS: Variant = Variant {
    name: "chess",
    pgn_name: "standard",
    xboard_name: "normal",
    aliases: &["normal", "From Position", "classical"],
    summary: "Standard chess",
    start: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    shape: Shape::CLASSIC,
    pieces: &ORTHODOX_PIECES,
    kinds: Kinds::ORTHODOX,
    fairy: None,
    shuffled: false,
    royal: [true, true],
    castling: true,
    pawn_squares: [all_but(Region::classic(Bitboard::BACKRANKS)); 2],
    double_steps: [rank(Rank::Seventh), rank(Rank::Second)],
    en_passant: [rank(Rank::Third), rank(Rank::Sixth)],
    promotion_zone: [rank(Rank::First), rank(Rank::Eighth)],
    promotions: [&[Kind::QUEEN, Kind::KNIGHT, Kind::ROOK, Kind::BISHOP]; 2],
    forced_captures: false,
    explosions: false,
    drops: None,
    checks_forbidden: false,
    checks_to_win: 0,
    goal: None,
    checkmate: Value::Loss,
    stalemate: Value::Draw,
    stalemate_counts_pieces: false,
    repetition: Repetition { times: 3, value: Value::Draw, is_whites: false },
    extinction: None,
    quiet_plies_to_draw: 100,
    draft_points: 0,
    family: Some(Family::Chess),
    rules: None,
    is_in_library: false,
};

/// Standard chess under another name, for a row to override.
const fn named(name: &'static str, summary: &'static str, family: Family) -> Variant {
    Variant { name, pgn_name: name, xboard_name: name, aliases: &[], summary, family: Some(family), ..CHESS }
}

const ANTICHESS: Variant = Variant {
    // From a position without castling rights, it is the same game.
    xboard_name: "giveaway",
    aliases: &["anti"],
    start: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1",
    royal: [false, false],
    castling: false,
    promotions: [&[Kind::QUEEN, Kind::KNIGHT, Kind::ROOK, Kind::BISHOP, Kind::KING]; 2],
    forced_captures: true,
    stalemate: Value::Win,
    extinction: Some(no_pieces_left(Value::Win)),
    ..named("antichess", "Captures are forced; lose all your pieces or your moves to win", Family::Antichess)
};

const HORDE: Variant = Variant {
    start: "rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP w kq - 0 1",
    royal: [true, false],
    pawn_squares: [CHESS.pawn_squares[0], all_but(rank(Rank::Eighth))],
    double_steps: [CHESS.double_steps[0], Region(rank(Rank::First).0 | rank(Rank::Second).0)],
    extinction: Some(no_pieces_left(Value::Loss)),
    ..named("horde", "36 white pawns try to mate; Black must capture them all", Family::Horde)
};

pub(super) static VARIANTS: [Variant; 10] = [
    CHESS,
    Variant {
        pgn_name: "fischerandom",
        xboard_name: "fischerandom",
        aliases: &["Fischer Random", "frc", "960"],
        shuffled: true,
        ..named("chess960", "Chess from one of 960 start positions, with castling", Family::Chess)
    },
    Variant {
        aliases: &["atom"],
        explosions: true,
        ..named("atomic", "A capture blows up the pieces around it; blow up the king to win", Family::Atomic)
    },
    ANTICHESS,
    Variant {
        aliases: &["koth"],
        goal: Some(kings_goal(Region::classic(Bitboard::CENTER), false)),
        ..named("kingofthehill", "A king that reaches the centre wins", Family::KingOfTheHill)
    },
    Variant {
        aliases: &["Three-check"],
        checks_to_win: 3,
        ..named("3check", "The third check wins", Family::ThreeCheck)
    },
    HORDE,
    Variant {
        aliases: &["zh", "house"],
        drops: Some(Drops {
            from_captures: true,
            stay_promoted: false,
            may_check: true,
            squares: [all_but(Region::EMPTY); 2],
            pawn_squares: CHESS.pawn_squares,
        }),
        quiet_plies_to_draw: 0,
        ..named("crazyhouse", "Captured pieces change sides and can be dropped", Family::Crazyhouse)
    },
    Variant {
        aliases: &["racing", "race"],
        start: "8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w - - 0 1",
        castling: false,
        checks_forbidden: true,
        goal: Some(kings_goal(rank(Rank::Eighth), true)),
        ..named("racingkings", "No checks; the first king on the eighth rank wins", Family::RacingKings)
    },
    Variant {
        aliases: &["Setup Chess"],
        start: "8/8/8/8/8/8/8/8 w - - 39+39 0 1",
        castling: false,
        draft_points: 39,
        ..named("setup", "Each side buys and places an army of 39 points, and then they play chess", Family::Chess)
    },
];

/// Antichess under another name, for a row to override. No table of insufficient material is known to fit.
const fn like_antichess(name: &'static str, summary: &'static str) -> Variant {
    Variant { name, pgn_name: name, xboard_name: name, aliases: &[], summary, family: None, ..ANTICHESS }
}

/// Variants that differ in one rule from one of [`VARIANTS`], each with its name. What was learned for that serves them.
pub(super) static RELATIVES: [(Variant, &str); 2] = [
    (
        Variant { start: CHESS.start, castling: true, ..like_antichess("giveaway", "Antichess with castling") },
        "antichess",
    ),
    (
        Variant {
            stalemate_counts_pieces: true,
            ..like_antichess("suicide", "Antichess in which the side with fewer pieces wins a stalemate")
        },
        "antichess",
    ),
];

/// The rules of [`VARIANTS`] for a position in which the sides have changed colours, as some books have them.
pub(super) static RECOLOURED: [Variant; 1] = [Variant {
    royal: [false, true],
    pawn_squares: [all_but(rank(Rank::First)), CHESS.pawn_squares[1]],
    double_steps: [Region(rank(Rank::Eighth).0 | rank(Rank::Seventh).0), CHESS.double_steps[1]],
    ..HORDE
}];
