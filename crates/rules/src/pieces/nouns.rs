//! What players call the pieces. A rule file's keys, such as `bers`, are only a program's names for ways of moving.

use super::PieceType;
use crate::variant::Tradition;

/// Stands for any letter.
const ANY: char = '*';

/// A piece's key, or the moves of a custom one; its letter; and its noun.
type Row = (&'static str, char, &'static str);

const SHOGI: &[Row] = &[
    ("shogiPawn", 'c', "chick"),
    ("gold", 'h', "hen"),
    ("commoner", 'l', "lion"),
    ("wazir", 'g', "giraffe"),
    ("fers", 'e', "elephant"),
    ("shogiPawn", 's', "swallow"),
    ("FsfW", 'f', "falcon"),
    ("FvW", ANY, "crane"),
    ("fRrbBlbF", ANY, "left quail"),
    ("fRlbBrbF", ANY, "right quail"),
    ("bFfD", ANY, "pheasant"),
    ("fAbD", ANY, "goose"),
    ("KbRfBbF2", ANY, "eagle"),
    ("fRffN", ANY, "yari knight"),
    ("fFfR", ANY, "yari bishop"),
    ("frlR", ANY, "yari rook"),
    ("WfFbR", ANY, "yari gold"),
    ("fKbR", ANY, "yari silver"),
    ("FsfW", ANY, "drunk elephant"),
    ("vR", ANY, "lance"),
    ("fNsW", ANY, "knight"),
    ("shogiPawn", ANY, "pawn"),
    ("shogiKnight", ANY, "knight"),
    ("bers", ANY, "dragon"),
    ("dragonHorse", ANY, "horse"),
];

const XIANGQI: &[Row] = &[
    ("king", ANY, "general"),
    ("rook", ANY, "chariot"),
    ("fers", ANY, "advisor"),
    ("wazir", ANY, "advisor"),
    ("janggiCannon", ANY, "cannon"),
    ("janggiElephant", ANY, "elephant"),
];

const MAKRUK: &[Row] = &[("fers", 'f', "general"), ("fers", ANY, "met"), ("silver", ANY, "khon")];

const ANYWHERE: &[Row] = &[
    ("fers", ANY, "ferz"),
    ("fersAlfil", ANY, "elephant"),
    ("aiwok", ANY, "ai-wok"),
    ("bers", 'g', "general"),
    ("bers", 'j', "berse"),
    ("bers", ANY, "dragon"),
    ("archbishop", 'h', "hawk"),
    ("archbishop", 'w', "warlord"),
    ("archbishop", 'd', "dragon"),
    ("archbishop", 'j', "janus"),
    ("chancellor", 'e', "elephant"),
    ("centaur", 'h', "kheshig"),
    ("silver", 'y', "yurt"),
    ("knibis", 'a', "archer"),
    ("kniroo", 'l', "lancer"),
    ("knibis", 'n', "knight"),
    ("kniroo", 'n', "knight"),
    ("biskni", 'b', "bishop"),
    ("rookni", 'r', "rook"),
    ("commoner", 'k', "king"),
    ("commoner", 'a', "advisor"),
    ("breakthrough", ANY, "pawn"),
    ("clobber", ANY, "stone"),
    ("mfFcfeWimfnA", ANY, "pawn"),
    ("fsmWfceFifmnD", ANY, "pawn"),
    ("fbmWfceFifmnD", ANY, "pawn"),
    ("mflFcflW", ANY, "pawn"),
    ("fmFfcWimA", ANY, "hoplite"),
    ("FAsmW", ANY, "lieutenant"),
    ("WD", 'c', "captain"),
    ("mQcN", 'e', "eagle"),
    ("mQcB", 'c', "cardinal"),
    ("mQcR", 't', "tower"),
    ("mQcK", 'd', "duke"),
    ("NN", ANY, "nightrider"),
    ("gQ", ANY, "grasshopper"),
    ("BnN", 'b', "dragon bishop"),
    ("NW", 'n', "knight"),
    ("CF", ANY, "wizard"),
    ("FDH", 'l', "lion"),
    ("DAW", ANY, "champion"),
    ("fKifmnD", 's', "sergeant"),
    ("NNQ", 'e', "elephant"),
    ("mfF", 'h', "hound"),
    ("mF", 'f', "fox"),
    ("C", ANY, "camel"),
    ("Z", ANY, "zebra"),
    ("D", ANY, "dabbaba"),
];

impl PieceType {
    pub(crate) fn is_custom(&self) -> bool {
        self.name.starts_with("customPiece")
    }

    /// Its key in words: `dragon horse`, or `piece G` for a custom one.
    pub(crate) fn key_in_words(&self) -> String {
        if self.is_custom() {
            return format!("piece {}", self.letter.to_ascii_uppercase());
        }

        let spaced = |c: char| c.is_ascii_uppercase().then_some(' ').into_iter().chain([c.to_ascii_lowercase()]);
        self.name.chars().flat_map(spaced).collect()
    }

    /// What the players of such games call it, if that is not its key.
    pub(crate) fn usual_noun(&self, tradition: Tradition) -> Option<&'static str> {
        let own = match tradition {
            Tradition::Shogi => SHOGI,
            Tradition::Xiangqi | Tradition::Janggi => XIANGQI,
            Tradition::Makruk => MAKRUK,
            Tradition::Chess => &[],
        };

        let key = if self.is_custom() { self.betza } else { self.name };
        let row = own.iter().chain(ANYWHERE).find(|row| row.0 == key && [ANY, self.letter].contains(&row.1))?;
        Some(row.2)
    }
}

#[test]
fn the_library_has_the_players_names_each_once_and_a_rule_file_its_own() {
    use crate::Variant;

    let nouns = |name: &str| Vec::from_iter(Variant::find(name).unwrap().pieces().map(|piece| piece.noun));
    for name in Variant::names() {
        let nouns = nouns(name);
        for (place, noun) in nouns.iter().enumerate() {
            assert!(
                !["fers", "bers", "piece "].iter().any(|key| noun.starts_with(key)) || *noun == "berse",
                "{name}: {noun}"
            );
            assert!(!nouns[..place].contains(noun), "{name}: {noun}");
        }
    }

    assert_eq!(nouns("xiangqi"), ["chariot", "general", "advisor", "cannon", "soldier", "horse", "elephant"]);
    assert_eq!(nouns("makruk"), ["pawn", "knight", "rook", "king", "met", "khon"]);
    assert_eq!(
        nouns("[own:chess]; customPiece1 = d:NF; pieceNames = d:War_Dog q:vizier")[4..],
        ["vizier", "king", "war dog"]
    );
    assert_eq!(nouns("[own:chess]; pieceNames = b:fool")[2], "fool");
    assert!(!Variant::find("[own:chess]; pieceNames = b:fool").unwrap().is_fairy());
    assert_eq!(nouns("[own:chess]; customPiece1 = d:C; customPiece2 = e:C")[6..], ["camel", "piece E"]);
}
