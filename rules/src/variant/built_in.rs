//! The table of built-in variants. A new one is one more row of [`VARIANTS`].

use shakmaty::variant::Variant as Family;
use shakmaty::{Bitboard, Rank, Role};

use super::{Drops, Extinction, Goal, Repetition, Value, Variant};

const fn rank(rank: Rank) -> Bitboard {
    Bitboard::from_rank(rank)
}

const fn no_men_left(value: Value) -> Extinction {
    Extinction { value, kinds: &[None], count: 0, opponent_count: 0 }
}

const fn kings_goal(squares: Bitboard, has_reply: bool) -> Goal {
    Goal { squares: [squares; 2], runners: [Some(Role::King); 2], count: 1, has_reply, kings_are_true: true }
}

pub(crate) const CHESS: Variant = Variant {
    name: "chess",
    pgn_name: "standard",
    xboard_name: "normal",
    aliases: &["From Position", "classical"],
    summary: "Standard chess",
    start: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    shuffled: false,
    royal: [true, true],
    castling: true,
    pawn_squares: [Bitboard(!Bitboard::BACKRANKS.0); 2],
    double_steps: [rank(Rank::Seventh), rank(Rank::Second)],
    en_passant: [rank(Rank::Third), rank(Rank::Sixth)],
    promotion_zone: [rank(Rank::First), rank(Rank::Eighth)],
    promotions: [&[Role::Queen, Role::Knight, Role::Rook, Role::Bishop]; 2],
    forced_captures: false,
    explosions: false,
    drops: None,
    checks_forbidden: false,
    checks_to_win: 0,
    goal: None,
    checkmate: Value::Loss,
    stalemate: Value::Draw,
    stalemate_counts_men: false,
    repetition: Repetition { times: 3, value: Value::Draw, is_whites: false },
    extinction: None,
    quiet_plies_to_draw: 100,
    draft_points: 0,
    family: Some(Family::Chess),
    rules: None,
};

/// Standard chess under another name, for a row to override.
const fn named(name: &'static str, summary: &'static str, family: Family) -> Variant {
    Variant { name, pgn_name: name, xboard_name: name, aliases: &[], summary, family: Some(family), ..CHESS }
}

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
        explosions: true,
        ..named("atomic", "A capture blows up the pieces around it; blow up the king to win", Family::Atomic)
    },
    Variant {
        xboard_name: "giveaway",
        aliases: &["suicide"],
        start: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1",
        royal: [false, false],
        castling: false,
        promotions: [&[Role::Queen, Role::Knight, Role::Rook, Role::Bishop, Role::King]; 2],
        forced_captures: true,
        stalemate: Value::Win,
        extinction: Some(no_men_left(Value::Win)),
        ..named("antichess", "Captures are forced; lose all your men or your moves to win", Family::Antichess)
    },
    Variant {
        aliases: &["koth"],
        goal: Some(kings_goal(Bitboard::CENTER, false)),
        ..named("kingofthehill", "A king that reaches the centre wins", Family::KingOfTheHill)
    },
    Variant {
        aliases: &["Three-check"],
        checks_to_win: 3,
        ..named("3check", "The third check wins", Family::ThreeCheck)
    },
    Variant {
        start: "rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP w kq - 0 1",
        royal: [true, false],
        pawn_squares: [CHESS.pawn_squares[0], Bitboard(!rank(Rank::Eighth).0)],
        double_steps: [CHESS.double_steps[0], Bitboard(rank(Rank::First).0 | rank(Rank::Second).0)],
        extinction: Some(no_men_left(Value::Loss)),
        ..named("horde", "36 white pawns try to mate; Black must capture them all", Family::Horde)
    },
    Variant {
        aliases: &["zh"],
        drops: Some(Drops {
            from_captures: true,
            stay_promoted: false,
            may_check: true,
            squares: [Bitboard::FULL; 2],
            pawn_squares: CHESS.pawn_squares,
        }),
        quiet_plies_to_draw: 0,
        ..named("crazyhouse", "Captured men change sides and can be dropped", Family::Crazyhouse)
    },
    Variant {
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
