//! The keys of a rule file. A new key is a row of the table, and a line where the variant is built.

use std::collections::HashMap;
use std::sync::LazyLock;

use assay_common::text;

use super::section::LineError;
use crate::pieces::{CUSTOM_PIECES, NAMED, ORTHODOX_PIECES};

/// What a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A whole number from the first to the second.
    Number(u16, u16),
    /// A file's letter, or its number.
    File,
    /// The letter of a piece that has its moves by name; `-` takes it out of the game.
    Letter,
    /// A letter with moves in Betza's notation, as in `g:gQ`; or `-`. The king's moves may be left out.
    Piece,
    /// The letter of one piece; `*` for any, `-` for none.
    PieceLetter,
    /// Letters of pieces, as in `nbrq`; `*` for all together, `-` for none.
    PieceLetters,
    /// A letter for some letters, as in `n:g b:h`. A section adds to its parent's, and `n:-` takes one away.
    Pairs,
    /// A number for some letters, as in `q:1 r:2`. A section adds to its parent's.
    Amounts,
    /// A word for some letters, as in `g:grasshopper e:war_elephant`. A section adds to its parent's.
    Names,
    /// Squares, as in `d4 e4`, `*8` for a rank and `a*` for a file; `-` for none.
    Squares,
    Fen,
}

/// One key of a rule file.
#[derive(Debug)]
pub struct RuleKey {
    pub name: &'static str,
    pub kind: KeyKind,
    /// Its value in standard chess.
    pub default: &'static str,
    pub description: &'static str,
    /// Whether it is one of the many like it, for a piece's region or a late custom piece, that a form need not show.
    pub is_rare: bool,
    /// Whether the classic board can play some other values than the default.
    pub(super) is_classic: bool,
}

const SWITCH: KeyKind = KeyKind::Choice(&["true", "false"]);
const VALUE: KeyKind = KeyKind::Choice(&["win", "loss", "draw"]);
pub(super) const ANYWHERE: &str = "*1 *2 *3 *4 *5 *6 *7 *8 *9 *10";
/// The custom pieces that a form shows.
const COMMON_CUSTOM_PIECES: usize = 6;

macro_rules! keys {
    ($is_classic:literal; $($name:literal, $kind:expr, $default:expr, $description:literal;)*) => {{
        [$(RuleKey { name: $name, kind: $kind, default: $default, description: $description, is_rare: false, is_classic: $is_classic }),*]
    }};
}

/// Every key that assay reads, under the names that Fairy-Stockfish gives them. Stored rules list them in this order.
pub static RULE_KEYS: LazyLock<Vec<RuleKey>> = LazyLock::new(|| {
    use KeyKind::{
        Amounts, Choice, Fen, File, Letter, Names, Number, Pairs, Piece, PieceLetter, PieceLetters, Squares,
    };
    let classic = keys! { true;
        "startFen", Fen, crate::variant::CHESS.start, "The start position, with any pockets as [Nn] and checks to give as 3+3";
        "mustCapture", SWITCH, "false", "A side that can capture must";
        "blastOnCapture", SWITCH, "false", "Captures explode, as in atomic";
        "checking", SWITCH, "true", "Moves may give check";
        "checkCounting", SWITCH, "false", "A number of checks wins: the one in startFen, or else 1";
        "castling", SWITCH, "true", "Castling is allowed";
        "castlingKingPiece", PieceLetter, "-", "The piece that castles, where that is not the king";
        "doubleStep", SWITCH, "true", "Pawns may step twice";
        "doubleStepRegionWhite", Squares, "*2", "Where White's pawns may step twice from";
        "doubleStepRegionBlack", Squares, "*7", "Where Black's pawns may step twice from";
        "enPassantRegionWhite", Squares, ANYWHERE, "Where White may capture en passant";
        "enPassantRegionBlack", Squares, ANYWHERE, "Where Black may capture en passant";
        "promotionRegionWhite", Squares, "*8", "Where White's pawns promote";
        "promotionRegionBlack", Squares, "*1", "Where Black's pawns promote";
        "promotionPieceTypesWhite", PieceLetters, "nbrq", "What White's pawns promote to";
        "promotionPieceTypesBlack", PieceLetters, "nbrq", "What Black's pawns promote to";
        "pieceDrops", SWITCH, "false", "Pieces in a pocket may be dropped";
        "capturesToHand", SWITCH, "false", "Captured pieces go to the captor's pocket";
        "dropLoop", SWITCH, "false", "A promoted piece stays promoted when it is captured";
        "dropChecks", SWITCH, "true", "A drop may give check";
        "firstRankPawnDrops", SWITCH, "false", "Pawns may be dropped on their first rank";
        "promotionZonePawnDrops", SWITCH, "false", "Pawns may be dropped where they would promote";
        "dropRegionWhite", Squares, ANYWHERE, "Where White may drop";
        "dropRegionBlack", Squares, ANYWHERE, "Where Black may drop";
        "flagRegionWhite", Squares, "-", "The squares that White wins by reaching";
        "flagRegionBlack", Squares, "-", "The squares that Black wins by reaching";
        "flagPieceWhite", PieceLetter, "*", "The piece that White must bring there; * for any";
        "flagPieceBlack", PieceLetter, "*", "The piece that Black must bring there; * for any";
        "flagPieceCount", Number(1, 120), "1", "How many such pieces must stand there at once";
        "flagMove", SWITCH, "false", "The other side gets one more move after that";
        "extinctionValue", Choice(&["none", "win", "loss", "draw"]), "none", "The result for a side that runs out of a kind of piece";
        "extinctionPieceTypes", PieceLetters, "-", "Those kinds; * for all pieces together";
        "extinctionPieceCount", Number(0, 120), "0", "Having this many left counts as running out";
        "extinctionOpponentPieceCount", Number(0, 120), "0", "The other side must still have this many";
        "extinctionPseudoRoyal", SWITCH, "false", "The last pieces of those kinds must be kept out of check, as atomic's king is";
        "checkmateValue", VALUE, "loss", "The result for a side that is checkmated";
        "stalemateValue", VALUE, "draw", "The result for a side that is stalemated";
        "stalematePieceCount", SWITCH, "false", "That result goes to the side with fewer pieces";
        "nFoldRule", Number(0, 100), "3", "How often a position must stand to end the game; 0 for never";
        "nFoldValue", VALUE, "draw", "The result of that for the side to move";
        "nFoldValueAbsolute", SWITCH, "false", "That result is White's";
        "nMoveRule", Number(0, 10_000), "50", "Moves without a capture or pawn move that draw; 0 for no such rule";
        "king", Piece, "k", "A king that can be checked and mated: its letter, with any other moves as in k:N";
        "commoner", Letter, "-", "The letter of a king that is an ordinary piece";
        "queen", Letter, "q", "The queen's letter; - takes it out of the game";
        "rook", Letter, "r", "The rook's letter; - takes it out of the game";
        "bishop", Letter, "b", "The bishop's letter; - takes it out of the game";
        "knight", Letter, "n", "The knight's letter; - takes it out of the game";
        "pawn", Letter, "p", "The pawn's letter; - takes it out of the game";
        "maxRank", Number(1, 10), "8", "The ranks of the board";
        "maxFile", File, "8", "The files of the board";
        "pieceNames", Names, "-", "What reports call the pieces, as in g:grasshopper e:war_elephant";
    };
    let fairy = keys! { false;
        "pieceValueMg", Amounts, "-", "Values in the middlegame, as in a:2200, where a knight has 781 and a rook 1276";
        "pieceValueEg", Amounts, "-", "Values in the endgame, where a knight has 854 and a rook 1380";
        "pieceSynonyms", Pairs, "-", "Second letters, which SAN then uses, as in n:h";
        "chess960", SWITCH, "false", "Each game shuffles the pieces of the castling rank";
        "castlingKingsideFile", File, "g", "Where the king lands on the kingside";
        "castlingQueensideFile", File, "c", "Where the king lands on the queenside";
        "castlingRank", Number(1, 10), "1", "The rank of castling, from a side's own end";
        "castlingKingFile", File, "e", "Which of several kings castles";
        "castlingRookKingsideFile", File, "l", "From where inwards the kingside rook is looked for";
        "castlingRookQueensideFile", File, "a", "From where inwards the queenside rook is looked for";
        "castlingRookPiecesWhite", PieceLetters, "r", "The pieces that White's king castles with";
        "castlingRookPiecesBlack", PieceLetters, "r", "The pieces that Black's king castles with";
        "castlingDroppedPiece", SWITCH, "false", "A king and a rook that are dropped on their squares may castle";
        "oppositeCastling", SWITCH, "false", "The sides may not castle on the same wing";
        "tripleStepRegionWhite", Squares, "-", "Where White's pawns may step three times from";
        "tripleStepRegionBlack", Squares, "-", "Where Black's pawns may step three times from";
        "enPassantTypesWhite", PieceLetters, "p", "White's pieces that capture en passant";
        "enPassantTypesBlack", PieceLetters, "p", "Black's pieces that capture en passant";
        "promotionPawnTypesWhite", PieceLetters, "p", "White's pieces that promote as pawns do";
        "promotionPawnTypesBlack", PieceLetters, "p", "Black's pieces that promote as pawns do";
        "nMoveRuleTypesWhite", PieceLetters, "p", "White's pieces whose moves are progress, as a pawn's are";
        "nMoveRuleTypesBlack", PieceLetters, "p", "Black's pieces whose moves are progress, as a pawn's are";
        "mandatoryPawnPromotion", SWITCH, "true", "A pawn that can promote must";
        "promotionLimit", Amounts, "-", "The most pieces of a kind that promotion may bring a side to, as in q:1";
        "sittuyinPromotion", SWITCH, "false", "Promotion is a move of its own, as in sittuyin";
        "promotedPieceType", Pairs, "-", "The forms that pieces may turn into in the promotion region, as in n:g b:h";
        "mandatoryPiecePromotion", SWITCH, "false", "A piece that can turn must";
        "piecePromotionOnCapture", SWITCH, "false", "Pieces turn only when they capture";
        "pieceDemotion", SWITCH, "false", "Pieces also turn back";
        "immobilityIllegal", SWITCH, "false", "No piece may go where it could never move again";
        "soldierPromotionRank", Number(1, 10), "1", "The rank from which soldiers also go sideways";
        "mustDrop", SWITCH, "false", "A side that can drop must";
        "mustDropType", PieceLetter, "*", "The piece that this is about; * for any";
        "dropPromoted", SWITCH, "false", "A piece may be dropped in its promoted form";
        "dropNoDoubled", PieceLetter, "-", "A piece that may not be dropped on a file that has its like";
        "dropNoDoubledCount", Number(0, 10), "1", "How many of it a file may have";
        "dropOppositeColoredBishop", SWITCH, "false", "Bishops must come to stand on both colours";
        "sittuyinRookDrop", SWITCH, "false", "Rooks are dropped on the first rank alone";
        "enclosingDrop", Choice(&["none", "top"]), "none", "With top, a piece falls to the lowest free square of its file";
        "gating", SWITCH, "false", "A FEN says which pieces have not moved, for one of the next two rules";
        "seirawanGating", SWITCH, "false", "A piece of the pocket may enter behind one that first moves";
        "cambodianMoves", SWITCH, "false", "The king and the fers have a leap on their first move";
        "blastImmuneTypes", PieceLetters, "-", "Pieces that explosions spare";
        "mutuallyImmuneTypes", PieceLetters, "-", "Pieces that cannot take their own kind";
        "petrifyOnCaptureTypes", PieceLetters, "-", "Pieces that turn into a wall when they capture";
        "petrifyBlastPieces", SWITCH, "false", "The pieces around an explosion turn into walls";
        "dupleCheck", SWITCH, "false", "A side's pseudo-royal pieces may not all be attacked at once";
        "flyingGeneral", SWITCH, "false", "The kings may not face each other on an open line";
        "makpongRule", SWITCH, "false", "A king in check may move only to capture the checker";
        "extinctionClaim", SWITCH, "false", "A side that runs out gets one move to bring the other down too";
        "flagPieceSafe", SWITCH, "false", "A piece on the flag region counts only if it is not attacked";
        "flagPieceBlockedWin", SWITCH, "false", "One piece is enough if the rest of the flag region is taken";
        "connectN", Number(0, 12), "0", "So many pieces in a row end the game; 0 for no such rule";
        "connectValue", VALUE, "win", "The result of that for their side";
        "connectPieceTypes", PieceLetters, "*", "The pieces that count in a row";
        "connectHorizontal", SWITCH, "true", "Rows along ranks count";
        "connectVertical", SWITCH, "true", "Rows along files count";
        "connectDiagonal", SWITCH, "true", "Rows along diagonals count";
        "shogiPawnDropMateIllegal", SWITCH, "false", "Mating by the drop of a shogi pawn loses";
        "shatarMateRule", SWITCH, "false", "Mate counts only as in shatar";
        "perpetualCheckIllegal", SWITCH, "false", "A side that repeats a position by checking loses";
        "chasingRule", Choice(&["none", "axf"]), "none", "With axf, so does one that repeats it by chasing, as in xiangqi";
        "countingRule", Choice(&["none", "makruk", "cambodian", "asean"]), "none", "The count of moves by which the weaker side draws";
        "materialCounting", Choice(&["none", "unweighted", "janggi", "whitedrawodds", "blackdrawodds"]), "none", "Who wins a game that would be drawn";
        "passWhite", SWITCH, "false", "White may pass; two passes in a row end the game";
        "passBlack", SWITCH, "false", "Black may pass";
        "bikjangRule", SWITCH, "false", "If the kings face each other, the side to move must part them, or pass and end the game";
        "diagonalLines", Squares, "-", "Squares between which wazirs, soldiers, rooks and janggi's cannons also go diagonally";
    };

    let pieces =
        piece_keys().into_iter().filter(|piece| classic.iter().all(|key| key.name != piece.name)).collect::<Vec<_>>();
    classic.into_iter().chain(pieces).chain(fairy).chain(region_keys()).collect()
});

/// The key of each kind of piece, in Fairy-Stockfish's order: the named ones, the custom ones and the king.
pub(super) static PIECE_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let custom = (1..=CUSTOM_PIECES).map(|number| &*format!("customPiece{number}").leak());
    NAMED.iter().map(|named| named.0).chain(custom).chain([ORTHODOX_PIECES[5].name]).collect()
});

fn piece_keys() -> Vec<RuleKey> {
    let key = |(place, &name): (usize, &&'static str)| {
        let (kind, description) = match NAMED.get(place) {
            Some((_, "")) => (KeyKind::Letter, "The letter of a piece that does not move"),
            Some((_, betza)) => (KeyKind::Letter, &*format!("The letter of a piece that moves as {betza}").leak()),
            None => (KeyKind::Piece, "A letter and its moves in Betza's notation, as in g:gQ"),
        };
        let is_rare = place >= NAMED.len() + COMMON_CUSTOM_PIECES;
        RuleKey { name, kind, default: "-", description, is_rare, is_classic: false }
    };
    PIECE_NAMES.iter().enumerate().map(key).collect()
}

/// The key that confines one side's pieces of one kind.
pub(super) fn region_key(side: &str, piece: &str) -> String {
    format!("mobilityRegion{side}{}{}", piece[..1].to_uppercase(), &piece[1..])
}

fn region_keys() -> impl Iterator<Item = RuleKey> {
    PIECE_NAMES.iter().flat_map(|piece| ["White", "Black"].map(|side| region_key(side, piece))).map(|name| RuleKey {
        name: name.leak(),
        kind: KeyKind::Squares,
        default: "-",
        description: "The only squares that this side's pieces of this kind may go to",
        is_rare: true,
        is_classic: false,
    })
}

/// Keys that set White's and Black's key of that name at once.
const FOR_BOTH: [&str; 9] = [
    "pass",
    "enPassantRegion",
    "promotionPieceTypes",
    "flagRegion",
    "flagPiece",
    "castlingRookPieces",
    "enPassantTypes",
    "promotionPawnTypes",
    "nMoveRuleTypes",
];

/// Keys that stand for others, of which all but `pawnTypes` are older names that Fairy-Stockfish still reads.
const ALIASES: [(&str, &[&str]); 6] = [
    ("whiteFlag", &["flagRegionWhite"]),
    ("blackFlag", &["flagRegionBlack"]),
    ("whiteDropRegion", &["dropRegionWhite"]),
    ("blackDropRegion", &["dropRegionBlack"]),
    ("castlingRookPiece", &["castlingRookPieces"]),
    ("pawnTypes", &["promotionPawnTypes", "enPassantTypes", "nMoveRuleTypes"]),
];

/// Keys that only tell a GUI what to draw.
const FOR_GUIS: [&str; 3] = ["variantTemplate", "pieceToCharTable", "pocketSize"];

/// Fairy-Stockfish's rules that we lack, each with the value that switches it off.
const LACKING: [(&str, &str); 21] = [
    ("twoBoards", "false"),
    ("wallingRule", "none"),
    ("wallingRegion", ""),
    ("wallingRegionWhite", ""),
    ("wallingRegionBlack", ""),
    ("wallOrMove", "false"),
    ("moveRepetitionIllegal", "false"),
    ("passOnStalemate", "false"),
    ("passOnStalemateWhite", "false"),
    ("passOnStalemateBlack", "false"),
    ("flipEnclosedPieces", "none"),
    ("enclosingDropStart", "-"),
    ("dropOnTop", "false"),
    ("adjudicateFullBoard", "false"),
    ("castlingWins", "-"),
    ("connectNxN", "0"),
    ("collinearN", "0"),
    ("connectRegion1White", "-"),
    ("connectRegion1Black", "-"),
    ("connectRegion2White", "-"),
    ("connectRegion2Black", "-"),
];

fn find(name: &str) -> Option<usize> {
    static INDICES: LazyLock<HashMap<String, usize>> =
        LazyLock::new(|| RULE_KEYS.iter().map(|key| key.name.to_ascii_lowercase()).zip(0..).collect());
    INDICES.get(&name.to_ascii_lowercase()).copied()
}

/// The index in [`RULE_KEYS`] of a key that is there.
pub(super) fn index(name: &str) -> usize {
    find(name).expect("the builder asks only for keys of the table")
}

/// How directly a line names the keys that it sets. The more direct one of a section wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Directness {
    Alias,
    BothSides,
    Own,
}

/// The keys that a line sets.
pub(super) fn meant_by(name: &str, value: &str) -> Result<(Vec<usize>, Directness), LineError> {
    let is = |known: &str| known.eq_ignore_ascii_case(name);
    let sides = |name: &str| match find(name) {
        Some(own) => vec![own],
        None => vec![index(&format!("{name}White")), index(&format!("{name}Black"))],
    };

    if let Some(own) = find(name) {
        Ok((vec![own], Directness::Own))
    } else if FOR_BOTH.into_iter().any(is) {
        Ok((sides(name), Directness::BothSides))
    } else if let Some((_, names)) = ALIASES.into_iter().find(|alias| is(alias.0)) {
        Ok((names.iter().flat_map(|name| sides(name)).collect(), Directness::Alias))
    } else if FOR_GUIS.into_iter().any(is)
        || LACKING.into_iter().any(|(rule, off)| is(rule) && value.eq_ignore_ascii_case(off))
    {
        Ok((Vec::new(), Directness::Own))
    } else if let Some((rule, _)) = LACKING.into_iter().find(|rule| is(rule.0)) {
        Err(LineError::Lacking(rule))
    } else {
        let known = RULE_KEYS.iter().map(|key| key.name).chain(FOR_BOTH).chain(ALIASES.map(|alias| alias.0));
        let hint = text::nearest(name, known).map_or(String::new(), |known| format!("; did you mean '{known}'?"));
        Err(LineError::UnknownKey { key: text::excerpt(name), hint })
    }
}
