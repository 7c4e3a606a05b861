//! The keys of a rule file, and their values. A new key is a row of [`RULE_KEYS`] and a line where it is built in.

use assay_text as text;
use shakmaty::{Bitboard, File, Rank, Role, Square};

/// What a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A whole number from the first to the second.
    Number(u16, u16),
    /// Letters of men, as in `nbrq`; `*` for all together, `-` for none.
    Men,
    /// Squares, as in `d4 e4`, `*8` for a rank and `a*` for a file; `-` for none.
    Squares,
    Fen,
}

/// One key of a rule file.
#[derive(Debug)]
#[non_exhaustive]
pub struct RuleKey {
    pub name: &'static str,
    pub kind: KeyKind,
    /// Its value in standard chess.
    pub default: &'static str,
    pub description: &'static str,
}

const SWITCH: KeyKind = KeyKind::Choice(&["true", "false"]);
const VALUE: KeyKind = KeyKind::Choice(&["win", "loss", "draw"]);
const RUNNER: KeyKind = KeyKind::Choice(&["*", "k", "q", "r", "b", "n", "p"]);
const ANYWHERE: &str = "*1 *2 *3 *4 *5 *6 *7 *8";

macro_rules! keys {
    ($($name:literal, $kind:expr, $default:expr, $description:literal;)*) => {
        /// Every key that assay reads, under the names that Fairy-Stockfish gives them.
        pub static RULE_KEYS: &[RuleKey] = {
            use KeyKind::{Choice, Fen, Men, Number, Squares};
            &[$(RuleKey { name: $name, kind: $kind, default: $default, description: $description }),*]
        };
    };
}

keys! {
    "startFen", Fen, crate::variant::CHESS.start, "The start position, with any pockets as [Nn] and checks to give as 3+3";
    "mustCapture", SWITCH, "false", "A side that can capture must";
    "blastOnCapture", SWITCH, "false", "Captures explode, as in atomic";
    "checking", SWITCH, "true", "Moves may give check";
    "checkCounting", SWITCH, "false", "A number of checks wins: the one in startFen, or else 1";
    "castling", SWITCH, "true", "Castling is allowed";
    "castlingKingPiece", Choice(&["-", "k"]), "-", "k lets a commoner castle";
    "doubleStep", SWITCH, "true", "Pawns may step twice";
    "doubleStepRegionWhite", Squares, "*2", "Where White's pawns may step twice from";
    "doubleStepRegionBlack", Squares, "*7", "Where Black's pawns may step twice from";
    "enPassantRegionWhite", Squares, ANYWHERE, "Where White may capture en passant";
    "enPassantRegionBlack", Squares, ANYWHERE, "Where Black may capture en passant";
    "promotionRegionWhite", Squares, "*8", "Where White's pawns promote";
    "promotionRegionBlack", Squares, "*1", "Where Black's pawns promote";
    "promotionPieceTypesWhite", Men, "nbrq", "What White's pawns promote to";
    "promotionPieceTypesBlack", Men, "nbrq", "What Black's pawns promote to";
    "pieceDrops", SWITCH, "false", "Men in a pocket may be dropped";
    "capturesToHand", SWITCH, "false", "Captured men go to the captor's pocket";
    "dropLoop", SWITCH, "false", "A promoted man stays promoted when it is captured";
    "dropChecks", SWITCH, "true", "A drop may give check";
    "firstRankPawnDrops", SWITCH, "false", "Pawns may be dropped on their first rank";
    "promotionZonePawnDrops", SWITCH, "false", "Pawns may be dropped where they would promote";
    "dropRegionWhite", Squares, ANYWHERE, "Where White may drop";
    "dropRegionBlack", Squares, ANYWHERE, "Where Black may drop";
    "flagRegionWhite", Squares, "-", "The squares that White wins by reaching";
    "flagRegionBlack", Squares, "-", "The squares that Black wins by reaching";
    "flagPieceWhite", RUNNER, "*", "The man that White must bring there; * for any";
    "flagPieceBlack", RUNNER, "*", "The man that Black must bring there; * for any";
    "flagPieceCount", Number(1, 64), "1", "How many such men must stand there at once";
    "flagMove", SWITCH, "false", "The other side gets one more move after that";
    "extinctionValue", Choice(&["none", "win", "loss", "draw"]), "none", "The result for a side that runs out of a kind of man";
    "extinctionPieceTypes", Men, "-", "Those kinds; * for all men together";
    "extinctionPieceCount", Number(0, 64), "0", "Having this many left counts as running out";
    "extinctionOpponentPieceCount", Number(0, 64), "0", "The other side must still have this many";
    "extinctionPseudoRoyal", SWITCH, "false", "The one commoner must be kept out of check, as atomic's king is";
    "checkmateValue", VALUE, "loss", "The result for a side that is checkmated";
    "stalemateValue", VALUE, "draw", "The result for a side that is stalemated";
    "stalematePieceCount", SWITCH, "false", "That result goes to the side with fewer men";
    "nFoldRule", Number(0, 100), "3", "How often a position must stand to end the game; 0 for never";
    "nFoldValue", VALUE, "draw", "The result of that for the side to move";
    "nFoldValueAbsolute", SWITCH, "false", "That result is White's";
    "nMoveRule", Number(0, 10_000), "50", "Moves without a capture or pawn move that draw; 0 for no such rule";
    "king", Choice(&["k", "-"]), "k", "k for a king that can be checked and mated, - for none";
    "commoner", Choice(&["-", "k"]), "-", "k for a king that is an ordinary man; needs king = -";
    "queen", Choice(&["q", "-"]), "q", "- takes the queen out of the game";
    "rook", Choice(&["r", "-"]), "r", "- takes the rook out of the game";
    "bishop", Choice(&["b", "-"]), "b", "- takes the bishop out of the game";
    "knight", Choice(&["n", "-"]), "n", "- takes the knight out of the game";
    "pawn", Choice(&["p", "-"]), "p", "- takes the pawn out of the game";
    "maxRank", Choice(&["8"]), "8", "The board has eight ranks";
    "maxFile", Choice(&["8", "h"]), "8", "The board has eight files";
}

/// Keys that set White's and Black's key of that name at once.
const FOR_BOTH: [&str; 4] = ["enPassantRegion", "promotionPieceTypes", "flagRegion", "flagPiece"];
/// Older names that Fairy-Stockfish still reads.
const RENAMED: [(&str, &str); 4] = [
    ("whiteFlag", "flagRegionWhite"),
    ("blackFlag", "flagRegionBlack"),
    ("whiteDropRegion", "dropRegionWhite"),
    ("blackDropRegion", "dropRegionBlack"),
];
/// An older key: pawns promote from this rank on.
const PROMOTION_RANK: &str = "promotionRank";

/// The index in [`RULE_KEYS`] of a key that is there.
pub(super) fn index(name: &str) -> usize {
    RULE_KEYS.iter().position(|key| key.name == name).expect("the builder asks only for keys of the table")
}

pub(super) fn squares(value: &str) -> Option<Bitboard> {
    value.split_whitespace().filter(|&word| word != "-").try_fold(Bitboard::EMPTY, |all, word| {
        Some(
            all | match *word.as_bytes() {
                [b'*', rank] => Rank::from_char(rank.into())?.into(),
                [file, b'*'] => File::from_char(file.into())?.into(),
                _ => Bitboard::from(Square::from_ascii(word.as_bytes()).ok()?),
            },
        )
    })
}

impl RuleKey {
    /// The value as it is stored, or why it is none.
    fn tidy(&self, value: &str) -> Result<String, String> {
        let spaced = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let small = spaced.to_lowercase();
        let is_man = |letter| letter == '*' || Role::from_char(letter).is_some();
        let (is_valid, wanted) = match self.kind {
            KeyKind::Fen if !spaced.contains(';') && spaced.len() < 300 => return Ok(spaced),
            KeyKind::Fen => (false, "a FEN".into()),
            KeyKind::Choice(words) => (words.contains(&small.as_str()), words.join(" or ")),
            KeyKind::Number(low, high) => (
                small.parse().is_ok_and(|number| (low..=high).contains(&number)),
                format!("a number from {low} to {high}"),
            ),
            KeyKind::Men => (
                small == "-" || (small.len() < 20 && small.replace(' ', "").chars().all(is_man)),
                "letters from kqrbnp, * or -".into(),
            ),
            KeyKind::Squares => (
                small.len() < 300 && squares(&small).is_some(),
                "squares of the 8x8 board, such as d4 e4, *8 or a*".into(),
            ),
        };

        match is_valid && !small.is_empty() {
            true => Ok(small),
            false => Err(format!("{} takes {wanted}, not '{}'", self.name, text::excerpt(value))),
        }
    }
}

/// What one line sets: indices in [`RULE_KEYS`] with their values; and whether it gives way to a line that names one
/// of those keys itself.
pub(super) fn read(name: &str, value: &str) -> Result<(Vec<(usize, String)>, bool), String> {
    let set = |name: &str, value: &str| Ok((index(name), RULE_KEYS[index(name)].tidy(value)?));
    let is = |known: &str| known.eq_ignore_ascii_case(name);
    let settings: Result<Vec<_>, String> = if let Some(key) = RULE_KEYS.iter().find(|key| is(key.name)) {
        return Ok((vec![set(key.name, value)?], false));
    } else if let Some(both) = FOR_BOTH.into_iter().find(|both| is(both)) {
        ["White", "Black"]
            .into_iter()
            .map(|side| set(&format!("{both}{side}"), value).map_err(|error: String| error.replacen(side, "", 1)))
            .collect()
    } else if let Some((_, new)) = RENAMED.into_iter().find(|(old, _)| is(old)) {
        set(new, value).map(|setting| vec![setting])
    } else if is(PROMOTION_RANK) {
        let first: u8 = value
            .parse()
            .ok()
            .filter(|rank| (1..=8).contains(rank))
            .ok_or(format!("{PROMOTION_RANK} takes a number from 1 to 8"))?;
        let ranks = |ranks: std::ops::RangeInclusive<u8>| ranks.map(|rank| format!("*{rank} ")).collect::<String>();
        [("promotionRegionWhite", first..=8), ("promotionRegionBlack", 1..=9 - first)]
            .into_iter()
            .map(|(name, span)| set(name, &ranks(span)))
            .collect()
    } else {
        let known = RULE_KEYS.iter().map(|key| key.name).chain(FOR_BOTH);
        let hint = text::nearest(name, known).map_or(String::new(), |known| format!("; did you mean '{known}'?"));
        Err(format!("the key '{}' is not supported{hint}", text::excerpt(name)))
    };

    Ok((settings?, true))
}
