//! The rules of a variant as data, and the questions that other crates may ask about them.
//!
//! Whatever is given for each side has Black's first.

mod built_in;
mod fairy_words;
mod nearest;
mod shape;
mod tradition;
mod words;
mod xboard;

use assay_common::text;
pub(crate) use built_in::CHESS;
use built_in::{RECOLOURED, RELATIVES, VARIANTS};
use shakmaty::variant::Variant as Family;
use shakmaty::{Bitboard, Color};
pub(crate) use shape::Region;
pub use shape::Shape;
pub use tradition::Tradition;

use crate::board::{self, Geometry, Kind, Kinds, PieceType};
use crate::{RuleError, RuleFile, fairy, rulefile};

/// What an ending means for the side that it happens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Win,
    Draw,
    Loss,
}

/// Pockets, and dropping pieces from them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drops {
    /// Captured pieces go to the captor's pocket.
    pub(crate) from_captures: bool,
    /// A promoted piece does not become a pawn again when it is captured.
    pub(crate) stay_promoted: bool,
    pub(crate) may_check: bool,
    pub(crate) squares: [Region; 2],
    pub(crate) pawn_squares: [Region; 2],
}

/// Squares that win the game when they are reached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Goal {
    pub(crate) squares: [Region; 2],
    /// The kind of piece that must get there; `None` for any.
    pub(crate) runners: [Option<Kind>; 2],
    /// How many must stand there at once.
    pub(crate) count: u8,
    /// The other side gets one more move.
    pub(crate) has_reply: bool,
    /// The kings are a rule file's `king` and not its `commoner`. Only such a king's reply can draw.
    pub(crate) kings_are_true: bool,
    /// A piece that is attacked there does not count yet.
    pub(crate) must_be_safe: bool,
    /// One piece is enough if the other squares are taken.
    pub(crate) blocked_wins: bool,
}

/// An ending by running out of pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extinction {
    pub(crate) value: Value,
    /// Each kind that counts by itself; `None` for all pieces together.
    pub(crate) kinds: &'static [Option<Kind>],
    /// It comes when a side has no more than `count` of a kind, and the other at least `opponent_count`.
    pub(crate) count: u8,
    pub(crate) opponent_count: u8,
    /// The side that runs out gets one move to bring the other down too, as in shatranj.
    pub(crate) may_be_answered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Repetition {
    /// How often a position must stand; 0 for no such rule.
    pub(crate) times: u8,
    /// For the side to move, or for White.
    pub(crate) value: Value,
    pub(crate) is_whites: bool,
}

/// The rules of one variant, as data.
pub struct Variant {
    pub(crate) name: &'static str,
    pub(crate) pgn_name: &'static str,
    pub(crate) xboard_name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) summary: &'static str,
    pub(crate) start: &'static str,
    pub(crate) shape: Shape,
    /// By kind. The orthodox kinds have their places even where they are not among `kinds`.
    pub(crate) pieces: &'static [PieceType],
    pub(crate) kinds: Kinds,
    /// What the classic board cannot play. With it, the variant is played in a fairy geometry.
    pub(crate) fairy: Option<&'static fairy::Rules>,
    /// Each game draws the order of the pieces on the first rank.
    pub(crate) shuffled: bool,
    /// Whether the king must be kept out of check.
    pub(crate) royal: [bool; 2],
    pub(crate) castling: bool,
    /// Where a FEN may have pawns.
    pub(crate) pawn_squares: [Region; 2],
    /// Where pawns may step twice from.
    pub(crate) double_steps: [Region; 2],
    /// The squares on which a side may capture en passant.
    pub(crate) en_passant: [Region; 2],
    pub(crate) promotion_zone: [Region; 2],
    pub(crate) promotions: [&'static [Kind]; 2],
    pub(crate) forced_captures: bool,
    pub(crate) explosions: bool,
    pub(crate) drops: Option<Drops>,
    pub(crate) checks_forbidden: bool,
    /// Checks that win the game; 0 where they aren't counted.
    pub(crate) checks_to_win: u8,
    pub(crate) goal: Option<Goal>,
    pub(crate) checkmate: Value,
    pub(crate) stalemate: Value,
    /// The value of stalemate goes to the side with fewer pieces, and equal numbers draw.
    pub(crate) stalemate_counts_pieces: bool,
    pub(crate) repetition: Repetition,
    pub(crate) extinction: Option<Extinction>,
    /// Plies without a capture, pawn move or drop that draw the game; 0 for no such rule.
    pub(crate) quiet_plies_to_draw: u16,
    /// What each side may spend on its army; 0 where there is no draft.
    pub(crate) draft_points: u8,
    /// Whose table of insufficient material applies, if any does.
    pub(crate) family: Option<Family>,
    /// For a variant from a rule file: its section, with nothing inherited and its lines joined by semicolons.
    pub(crate) rules: Option<&'static str>,
    /// Whether that file is our library, so that its name is enough to know it by.
    pub(crate) is_in_library: bool,
}

impl std::fmt::Debug for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.definition())
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Variant) -> bool {
        self.name == other.name && self.rules == other.rules
    }
}

impl Variant {
    /// The built-in variants, without those that differ from one of them in a single rule.
    pub fn all() -> &'static [Variant] {
        &VARIANTS
    }

    /// The built-in variants that have weights of their own or of their kin. [`Variant::names`] has the library's too.
    pub fn built_in() -> impl Iterator<Item = &'static Variant> + Clone {
        VARIANTS.iter().chain(RELATIVES.iter().map(|relative| &relative.0))
    }

    /// The name of every variant that needs no rule file: the built-in ones, and then the library's.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Variant::built_in().map(Variant::name).chain(rulefile::library_names())
    }

    /// The variant among [`Variant::all`] that this one differs from in a single rule, or else itself.
    pub fn kin(&self) -> &Variant {
        let name = RELATIVES.iter().find(|relative| relative.0 == *self).map(|relative| relative.1);
        VARIANTS.iter().find(|variant| Some(variant.name) == name).unwrap_or(self)
    }

    /// The rules for a board on which these sides have kings, Black first.
    pub(crate) fn for_kings(&'static self, has_king: [bool; 2]) -> &'static Variant {
        if self.royal[0] == self.royal[1] {
            return self;
        }
        VARIANTS.iter().chain(&RECOLOURED).find(|&rules| rules == self && rules.royal == has_king).unwrap_or(self)
    }

    /// The built-in variant that a `Variant` tag names. Other programs add to a name that the start is shuffled.
    pub fn of_tag(tag: &str) -> Option<&'static Variant> {
        let called = |name: &str| {
            let built_in = Variant::built_in().find(|variant| variant.is_called(name));
            built_in.or_else(|| rulefile::from_library(name)?.ok())
        };
        called(tag).or_else(|| {
            let tag = tag.trim().to_lowercase();
            // On the chess servers, these are chess from other positions.
            let is_wild =
                matches!(tag.strip_prefix("wild/"), Some("0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "8a"));
            let name = if tag == "wild/fr" {
                "chess960"
            } else {
                tag.trim_end_matches("960").trim_end().trim_end_matches("chess")
            };
            if is_wild { Some(Variant::standard()) } else { called(name) }
        })
    }

    /// Standard chess.
    pub fn standard() -> &'static Variant {
        &VARIANTS[0]
    }

    /// Finds a built-in variant or one of the library by any of its spellings, ignoring case, spaces and hyphens; or any variant by its
    /// [`Variant::definition`].
    pub fn find(name: &str) -> Result<&'static Variant, RuleError> {
        if name.starts_with('[') {
            return RuleFile::parse("the stored rules", &name.replace("; ", "\n")).and_then(|file| file.variant(None));
        }

        let built_in = Variant::built_in().find(|variant| variant.is_called(name));
        let found = built_in.map(Ok).or_else(|| rulefile::from_library(name));
        found.unwrap_or_else(|| Err(RuleError::Whole(text::unknown("variant", name, Variant::names()))))
    }

    /// Whether `name` is one of this variant's spellings.
    pub fn is_called(&self, name: &str) -> bool {
        [self.name, self.pgn_name].iter().chain(self.aliases).any(|own| text::same_name(own, name))
    }

    /// The name in configs and reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line that stored files know it by: its name, or all of its rules if it comes from a rule file.
    pub fn definition(&self) -> &'static str {
        if self.is_in_library { self.name } else { self.rules.unwrap_or(self.name) }
    }

    /// A rule file with this variant alone, unless it is built in or in the library.
    pub fn rule_file(&self) -> Option<String> {
        if self.is_in_library { None } else { self.rules_for_others() }
    }

    /// A rule file for a program that does not know the variant by its name. The built-in ones have none.
    pub fn rules_for_others(&self) -> Option<String> {
        self.rules.map(|rules| rules.replace("; ", "\n") + "\n")
    }

    /// The value of `UCI_Variant`. Chess960 is `chess`, with `UCI_Chess960` set.
    pub fn uci_name(&self) -> &'static str {
        if self.shuffled && self.rules.is_none() { CHESS.name } else { self.name }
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
        self.family == Some(Family::Chess) && self.rules.is_none() && !self.has_draft()
    }

    /// Whether it has another board than that of 64 squares, other pieces than the orthodox ones, or a rule that goes with
    /// those.
    pub fn is_fairy(&self) -> bool {
        self.fairy.is_some()
    }

    /// The size of its board.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Its kinds of pieces.
    pub fn pieces(&self) -> impl Iterator<Item = &'static PieceType> + Clone + use<> {
        let pieces = self.pieces;
        self.kinds.iter().map(move |kind| &pieces[kind.index()])
    }

    pub fn piece(&self, kind: Kind) -> &'static PieceType {
        &self.pieces[kind.index()]
    }

    /// Whether a kind of piece is kept to a part of the board.
    pub fn confines(&self, kind: Kind) -> bool {
        self.fairy.is_some_and(|rules| rules.powers[kind.index()].region != [self.shape.whole(); 2])
    }

    /// One more than the index of its last kind of piece.
    pub fn kind_places(&self) -> usize {
        self.pieces.len()
    }

    /// What a side's pawns may promote to.
    #[inline]
    pub fn promotions(&self, color: Color) -> &'static [Kind] {
        self.promotions[color as usize]
    }

    /// Where a side's pieces promote.
    #[inline]
    pub fn promotion_zone<G: Geometry>(&self, color: Color) -> board::Bitboard<G> {
        self.promotion_zone[color as usize].on()
    }

    /// Where a side's pawns may step twice from.
    #[inline]
    pub fn double_step_zone<G: Geometry>(&self, color: Color) -> board::Bitboard<G> {
        self.double_steps[color as usize].on()
    }

    /// The form that a kind of piece takes when it turns over, as in shogi.
    pub fn promoted_form(&self, kind: Kind) -> Option<Kind> {
        self.fairy?.powers[kind.index()].promotes_to
    }

    /// Whether pieces move and promote alike to the left and to the right. The classic board is taken to be so.
    #[inline]
    pub fn has_like_wings(&self) -> bool {
        self.fairy.is_none_or(|rules| rules.has_like_wings)
    }

    /// Whether a repetition can be lost by chasing a piece.
    pub fn forbids_chasing(&self) -> bool {
        self.fairy.is_some_and(|rules| rules.endings.perpetual_chase_loses)
    }

    /// Whether the sides first buy and place their pieces.
    pub fn has_draft(&self) -> bool {
        self.draft_points > 0
    }

    /// Whether a side that can capture must.
    pub fn captures_are_forced(&self) -> bool {
        self.forced_captures
    }

    /// Whether captures explode.
    pub fn has_explosions(&self) -> bool {
        self.explosions
    }

    /// Whether there are pockets of pieces to be dropped.
    pub fn has_drops(&self) -> bool {
        self.drops.is_some()
    }

    /// Whether captured pieces come back by drops, so that material never runs out.
    #[inline]
    pub fn captures_go_to_hand(&self) -> bool {
        self.drops.as_ref().is_some_and(|drops| drops.from_captures)
    }

    /// Whether pieces wait off the board, to be dropped or to enter at a gate.
    #[inline]
    pub fn has_pockets(&self) -> bool {
        self.has_drops() || self.fairy.is_some_and(|rules| rules.gates == Some(fairy::Gates::Seirawan))
    }

    /// Whether some king must be kept out of check.
    #[inline]
    pub fn has_royal_kings(&self) -> bool {
        self.royal[0] | self.royal[1] || self.fairy.is_some_and(|rules| rules.royalty.has_pseudo())
    }

    /// Whether kings can be in check.
    #[inline]
    pub fn has_checks(&self) -> bool {
        self.has_royal_kings() && !self.checks_forbidden
    }

    /// How many checks win, where they are counted.
    pub fn checks_to_win(&self) -> Option<u8> {
        (self.checks_to_win > 0).then_some(self.checks_to_win)
    }

    /// Whether a game can be won by reaching some squares.
    pub fn has_goal(&self) -> bool {
        self.goal.is_some()
    }

    /// The squares on which a piece of this kind wins; empty in most variants.
    #[inline]
    pub fn goal_of<G: Geometry>(&self, color: Color, kind: Kind) -> board::Bitboard<G> {
        let goal = self.goal.as_ref().filter(|goal| goal.runners[color as usize].is_none_or(|runner| runner == kind));
        goal.map_or(board::Bitboard::EMPTY, |goal| goal.squares[color as usize].on())
    }

    /// The squares that a side must reach, as [bits](Shape::bits).
    pub fn goal_bits(&self, color: Color) -> u128 {
        self.goal.as_ref().map_or(0, |goal| goal.squares[color as usize].0)
    }

    /// Where a side's pieces promote.
    pub fn promotion_bits(&self, color: Color) -> u128 {
        self.promotion_zone[color as usize].0
    }

    /// Where a side's pieces of a kind may go.
    pub fn region_bits(&self, color: Color, kind: Kind) -> u128 {
        self.fairy.map_or(self.shape.whole(), |rules| rules.powers[kind.index()].region[color as usize]).0
    }

    /// Whether both kings race to the eighth rank of the classic board.
    #[inline]
    pub fn is_race(&self) -> bool {
        let last_rank = [Region::classic(Bitboard::from_rank(shakmaty::Rank::Eighth)); 2];
        self.goal.as_ref().is_some_and(|goal| goal.squares == last_rank && goal.runners == [Some(Kind::KING); 2])
            && !self.is_fairy()
    }

    /// Whether enough pieces in a row win.
    pub fn is_won_by_rows(&self) -> bool {
        self.fairy.and_then(|rules| rules.endings.connection.as_ref()).is_some_and(|rule| rule.value == Value::Win)
    }

    /// Whether mate is the only way to win, and once no piece is in hand a bare king can be driven anywhere and mated as in chess.
    pub fn is_won_by_mate_alone(&self) -> bool {
        let is_plain = |rules: &fairy::Rules| {
            let endings = &rules.endings;
            !rules.royalty.has_pseudo()
                && !rules.royalty.makpong
                && endings.connection.is_none()
                && endings.tie_break.is_none()
        };
        self.royal == [true; 2]
            && (self.checkmate, self.stalemate) == (Value::Loss, Value::Draw)
            && !(self.forced_captures || self.explosions || self.checks_forbidden || self.captures_go_to_hand())
            && self.checks_to_win == 0
            && self.goal.is_none()
            && self.extinction.is_none()
            && self.piece(Kind::KING).betza == "K"
            && self.pieces().all(|piece| !self.confines(piece.kind))
            && self.fairy.is_none_or(is_plain)
    }

    /// Whether games have pawns.
    pub fn has_pawns(&self) -> bool {
        match self.fairy {
            Some(rules) => !rules.alike[Kind::PAWN.index()].is_empty(),
            None => self.has_draft() || self.start.contains(['P', 'p']),
        }
    }

    /// Whether losing pieces, or the king, is the aim, so that a capture gains nothing.
    pub fn pieces_are_a_burden(&self) -> bool {
        self.checkmate == Value::Win || self.extinction.is_some_and(|extinction| extinction.value == Value::Win)
    }

    /// Whether a side can lose by running out of one kind of piece, so that pieces have no steady value.
    pub fn has_vital_pieces(&self) -> bool {
        self.extinction.is_some_and(|extinction| extinction.value == Value::Loss && extinction.kinds != [None])
    }

    /// How often a position must stand to end the game; 0 if that never does.
    #[inline]
    pub fn repetitions(&self) -> usize {
        self.repetition.times.into()
    }
}
