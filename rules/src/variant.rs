//! The table of variants. A new variant is one more row of [`VARIANTS`].

use shakmaty::variant::Variant as Family;
use shakmaty::{Bitboard, Rank, Role};

use crate::text;

/// What an ending means for the side that it happens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Win,
    Draw,
    Loss,
}

/// The rules of one variant, as data.
#[derive(Debug)]
pub struct Variant {
    name: &'static str,
    pgn_name: &'static str,
    xboard_name: &'static str,
    aliases: &'static [&'static str],
    summary: &'static str,
    pub(crate) start: &'static str,
    /// Each game draws one of the 960 start positions.
    pub(crate) shuffled: bool,
    /// Whether Black's and White's king must be kept out of check.
    pub(crate) royal: [bool; 2],
    pub(crate) castling: bool,
    /// Pawns may stand on their first rank, and step twice from there without allowing en passant.
    pub(crate) first_rank_pawns: bool,
    pub(crate) promotions: &'static [Role],
    pub(crate) forced_captures: bool,
    pub(crate) explosions: bool,
    pub(crate) drops: bool,
    pub(crate) checks_forbidden: bool,
    /// Checks that win the game; 0 where they aren't counted.
    pub(crate) checks_to_win: u8,
    /// Squares on which a king wins.
    pub(crate) goal: Bitboard,
    /// Black may draw by reaching the goal directly after White.
    pub(crate) goal_reply: bool,
    pub(crate) stalemate: Value,
    /// What having no men left means.
    pub(crate) extinction: Option<Value>,
    /// Plies without a capture or pawn move that draw the game; 0 for no such rule.
    pub(crate) quiet_plies_to_draw: u16,
    /// Whose table of insufficient material applies.
    pub(crate) family: Family,
}

const CHESS: Variant = Variant {
    name: "chess",
    pgn_name: "standard",
    xboard_name: "normal",
    aliases: &["From Position", "classical"],
    summary: "Standard chess",
    start: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    shuffled: false,
    royal: [true, true],
    castling: true,
    first_rank_pawns: false,
    promotions: &[Role::Queen, Role::Knight, Role::Rook, Role::Bishop],
    forced_captures: false,
    explosions: false,
    drops: false,
    checks_forbidden: false,
    checks_to_win: 0,
    goal: Bitboard::EMPTY,
    goal_reply: false,
    stalemate: Value::Draw,
    extinction: None,
    quiet_plies_to_draw: 100,
    family: Family::Chess,
};

/// Standard chess under another name, for a row to override.
const fn named(name: &'static str, summary: &'static str, family: Family) -> Variant {
    Variant { name, pgn_name: name, xboard_name: name, aliases: &[], summary, family, ..CHESS }
}

static VARIANTS: [Variant; 9] = [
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
        promotions: &[Role::Queen, Role::Knight, Role::Rook, Role::Bishop, Role::King],
        forced_captures: true,
        stalemate: Value::Win,
        extinction: Some(Value::Win),
        ..named("antichess", "Captures are forced; lose all your men or your moves to win", Family::Antichess)
    },
    Variant {
        aliases: &["koth"],
        goal: Bitboard::CENTER,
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
        first_rank_pawns: true,
        extinction: Some(Value::Loss),
        ..named("horde", "36 white pawns try to mate; Black must capture them all", Family::Horde)
    },
    Variant {
        aliases: &["zh"],
        drops: true,
        quiet_plies_to_draw: 0,
        ..named("crazyhouse", "Captured men change sides and can be dropped", Family::Crazyhouse)
    },
    Variant {
        start: "8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w - - 0 1",
        castling: false,
        checks_forbidden: true,
        goal: Bitboard::from_rank(Rank::Eighth),
        goal_reply: true,
        ..named("racingkings", "No checks; the first king on the eighth rank wins", Family::RacingKings)
    },
];

/// A name that is no variant's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownVariant(String);

impl PartialEq for Variant {
    fn eq(&self, other: &Variant) -> bool {
        self.name == other.name
    }
}

impl Variant {
    /// Every built-in variant.
    pub fn all() -> &'static [Variant] {
        &VARIANTS
    }

    /// Standard chess.
    pub fn standard() -> &'static Variant {
        &VARIANTS[0]
    }

    /// Finds a variant by any of its spellings, ignoring case, spaces and hyphens.
    pub fn find(name: &str) -> Result<&'static Variant, UnknownVariant> {
        VARIANTS
            .iter()
            .find(|variant| variant.is_called(name))
            .ok_or_else(|| UnknownVariant(text::unknown("variant", name, VARIANTS.iter().map(|v| v.name))))
    }

    /// Whether `name` is one of this variant's spellings.
    pub fn is_called(&self, name: &str) -> bool {
        [self.name, self.pgn_name, self.xboard_name].iter().chain(self.aliases).any(|own| text::same_name(own, name))
    }

    /// The name in configs and reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The value of `UCI_Variant`. Chess960 is `chess`, with `UCI_Chess960` set.
    pub fn uci_name(&self) -> &'static str {
        if self.shuffled { CHESS.name } else { self.name }
    }

    /// The `Variant` tag, in the spelling that both CuteChess and python-chess read.
    pub fn pgn_name(&self) -> &'static str {
        self.pgn_name
    }

    /// The name in the XBoard protocol.
    pub fn xboard_name(&self) -> &'static str {
        self.xboard_name
    }

    /// The rules in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether each game draws its own start position.
    pub fn is_shuffled(&self) -> bool {
        self.shuffled
    }

    /// Whether play follows the rules of standard chess, so that its books and tablebases apply.
    pub fn is_orthodox(&self) -> bool {
        self.family == Family::Chess
    }

    /// Whether a side that can capture must.
    pub fn captures_are_forced(&self) -> bool {
        self.forced_captures
    }

    /// Whether captures explode.
    pub fn has_explosions(&self) -> bool {
        self.explosions
    }

    /// Whether captured men go to a pocket, to be dropped.
    pub fn has_drops(&self) -> bool {
        self.drops
    }

    /// Whether kings can be in check.
    pub fn has_checks(&self) -> bool {
        self.royal.contains(&true) && !self.checks_forbidden
    }

    /// How many checks win, where they are counted.
    pub fn checks_to_win(&self) -> Option<u8> {
        (self.checks_to_win > 0).then_some(self.checks_to_win)
    }

    /// The squares on which a king wins; empty in most variants.
    pub fn goal(&self) -> Bitboard {
        self.goal
    }

    /// Whether both kings race to the same rank.
    pub fn is_race(&self) -> bool {
        self.goal_reply
    }

    /// Whether the start position has pawns.
    pub fn has_pawns(&self) -> bool {
        self.start.contains('P')
    }

    /// Whether losing men is the aim, so that a capture gains nothing.
    pub fn men_are_a_burden(&self) -> bool {
        self.extinction == Some(Value::Win)
    }
}
