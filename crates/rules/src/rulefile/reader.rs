//! A variant's settings as typed values, and as the one line that stored files keep.

use super::keys::{self, ANYWHERE, PIECE_NAMES};
use super::settings::{Problem, Settings, with_letters};
use super::{KeyKind, RULE_KEYS, values};
use crate::pieces::ORTHODOX_PIECES;
use crate::variant::{Region, Shape, Value};

pub(super) const SIDES: [&str; 2] = ["Black", "White"];
const EIGHT_RANKS: &str = "*1 *2 *3 *4 *5 *6 *7 *8";

pub(super) struct Reader<'a> {
    pub(super) settings: &'a Settings,
    /// What standard chess becomes when it is given this variant's pieces, and nothing else.
    baseline: Settings,
    pub(super) shape: Shape,
    pub(super) is_fairy: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(settings: &'a Settings) -> Result<Reader<'a>, Problem> {
        let mut pieces = settings.clone();
        pieces.0.retain(|&index, setting| setting.value != RULE_KEYS[index].default);
        let mut baseline = Settings::default();
        baseline.set_pieces(&pieces)?;

        let files = values::file(settings.text("maxFile")).map_or(8, |last| last + 1);
        let shape = Shape::fairy(files, settings.text("maxRank").parse().unwrap_or(8));
        let reader = Reader { settings, baseline, shape, is_fairy: true };
        Ok(if reader.is_classic() { Reader { shape: Shape::CLASSIC, is_fairy: false, ..reader } } else { reader })
    }

    pub(super) fn text(&self, key: &str) -> &'a str {
        self.settings.text(key)
    }

    pub(super) fn is(&self, key: &str) -> bool {
        self.text(key) == "true"
    }

    pub(super) fn number(&self, key: &str) -> u16 {
        self.text(key).parse().unwrap_or_default()
    }

    pub(super) fn value(&self, key: &str) -> Option<Value> {
        let values = [("win", Value::Win), ("draw", Value::Draw), ("loss", Value::Loss)];
        values.into_iter().find(|row| row.0 == self.text(key)).map(|row| row.1)
    }

    /// Black's and White's value.
    pub(super) fn sides(&self, key: &str) -> [&'a str; 2] {
        SIDES.map(|side| self.text(&format!("{key}{side}")))
    }

    pub(super) fn squares(&self, key: &str) -> [Region; 2] {
        self.sides(key).map(|value| values::squares(value, self.shape))
    }

    /// The squares of a key that is the same for both sides.
    pub(super) fn region(&self, key: &str) -> Region {
        values::squares(self.text(key), self.shape)
    }

    /// The letter of a kind of piece, if the variant has it.
    pub(super) fn letter(&self, piece: &str) -> Option<char> {
        values::letter(self.text(piece))
    }

    pub(super) fn has_letter(&self, letter: char) -> bool {
        PIECE_NAMES.iter().any(|piece| self.letter(piece) == Some(letter))
    }

    /// The pieces of the start position, on the board and in the pockets.
    pub(super) fn start_pieces(&self) -> &'a str {
        self.text("startFen").split(' ').next().unwrap_or_default()
    }

    /// Fails with `problem` if it is so, at the last line that set one of `keys` or its key for a side.
    pub(super) fn refuse(&self, is_so: bool, keys: &[&str], problem: &str) -> Result<(), Problem> {
        if !is_so {
            return Ok(());
        }

        let is_meant =
            |index: usize| keys.contains(&RULE_KEYS[index].name.trim_end_matches("White").trim_end_matches("Black"));
        let line =
            self.settings.0.iter().filter(|(index, _)| is_meant(**index)).filter_map(|(_, setting)| setting.line).max();
        Err((line, problem.into()))
    }

    /// Whether the classic board can play it.
    fn is_classic(&self) -> bool {
        let has_usual_board = (self.shape.files, self.shape.ranks) == (8, 8);
        let is_usual = |piece: &str, letter: char| self.text(piece) == "-" || self.text(piece) == letter.to_string();
        let has_usual_pieces = ORTHODOX_PIECES.iter().all(|orthodox| is_usual(orthodox.name, orthodox.letter))
            && is_usual("commoner", 'k');
        let has_classic_keys = self.changed().all(|(index, _)| RULE_KEYS[index].is_classic);

        let pieces = self.start_pieces();
        let pocket = pieces.split_once('[').map_or("", |parts| parts.1);
        let is_count = |field: &str| field.bytes().all(|byte| byte.is_ascii_digit());
        let lacks_fields = self.text("startFen").split(' ').skip(2).take(2).any(is_count);
        let is_royal = self.letter("king").is_some() || self.is("extinctionPseudoRoyal");
        let has_fairy_start = pieces.contains(['*', '+']) || lacks_fields || (is_royal && pocket.contains(['k', 'K']));

        // One commoner a side, whose loss alone loses, is a king by another name.
        let extinction =
            ["extinctionValue", "extinctionPieceTypes", "extinctionPieceCount", "extinctionOpponentPieceCount"];
        let is_atomics = extinction.map(|key| self.text(key)) == ["loss", "k", "0", "0"]
            && self.letter("commoner").is_some()
            && ['k', 'K'].into_iter().all(|king| pieces.matches(king).count() <= 1)
            && !self.sides("promotionPieceTypes").concat().contains(['k', '*']);

        has_usual_board
            && has_usual_pieces
            && has_classic_keys
            && !has_fairy_start
            && ["-", "k"].contains(&self.text("castlingKingPiece"))
            && (is_atomics || !self.is("extinctionPseudoRoyal"))
    }

    /// Each key that a section which inherits from chess has to set, with its value.
    fn changed(&self) -> impl Iterator<Item = (usize, String)> {
        let keys = self.settings.0.keys().chain(self.baseline.0.keys());
        keys.copied().collect::<std::collections::BTreeSet<_>>().into_iter().filter_map(|index| {
            let key = &RULE_KEYS[index];
            // Fairy-Stockfish stops reading a list at a letter that is no piece's.
            let tidy = |value: &str| match self.is_fairy && key.name != "pieceSynonyms" {
                true => with_letters(key.kind, value, |letter| self.has_letter(letter).then_some(letter)),
                false => value.into(),
            };

            let value = tidy(self.settings.at(index));
            let usual = if matches!(key.kind, KeyKind::Letter | KeyKind::Piece) {
                key.default.into()
            } else {
                tidy(self.baseline.at(index))
            };
            let is_everywhere = usual == ANYWHERE && value == EIGHT_RANKS && self.shape.ranks <= 8;
            (value != usual && !is_everywhere).then_some((index, value))
        })
    }

    /// The section with every setting that is not standard chess's, on one line.
    pub(super) fn definition(&self, name: &str) -> String {
        self.changed().fold(format!("[{name}:chess]"), |line, (index, value)| {
            format!("{line}; {} = {value}", RULE_KEYS[index].name)
        })
    }

    /// Where one side's pieces of a kind may go.
    pub(super) fn mobility_region(&self, side: &str, piece: &str) -> Region {
        match self.text(&keys::region_key(side, piece)) {
            "-" => self.shape.whole(),
            squares => values::squares(squares, self.shape),
        }
    }
}
