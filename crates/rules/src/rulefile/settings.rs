//! The values of a variant's keys, and how a section changes those of its parent.
//!
//! Keys name pieces by letter, and mean their kinds. So when a kind gets another letter, the inherited keys follow it; and
//! when a kind takes over the letter of another, that one leaves the game and the inherited keys.

use std::collections::BTreeMap;

use super::keys::{self, PIECE_NAMES};
use super::values::{self, join_pairs, or_dash};
use super::{KeyKind, RULE_KEYS};
use crate::pieces::ORTHODOX_PIECES;

/// What is wrong, with the line to blame if the user's file has one.
pub(super) type Problem = (Option<usize>, String);

/// A key's value, and the line of the user's file that gave it.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) value: String,
    pub(super) line: Option<usize>,
}

/// By index in [`RULE_KEYS`]. A key that is missing has its value in standard chess.
#[derive(Clone, Default)]
pub(super) struct Settings(pub(super) BTreeMap<usize, Setting>);

/// A value with each letter of a piece replaced, or left out.
pub(super) fn with_letters(kind: KeyKind, value: &str, replace: impl Fn(char) -> Option<char>) -> String {
    let replace = |c: char| if c.is_ascii_lowercase() { replace(c) } else { Some(c) };
    match kind {
        KeyKind::PieceLetter | KeyKind::PieceLetters => or_dash(value.chars().filter_map(replace).collect()),
        KeyKind::Pairs | KeyKind::Amounts => {
            let pair = |word: &str| word.chars().map(replace).collect::<Option<String>>();
            or_dash(value.split(' ').filter_map(pair).collect::<Vec<_>>().join(" "))
        }
        KeyKind::Names => join_pairs(values::pairs(value).filter_map(|(letter, name)| Some((replace(letter)?, name)))),
        _ => value.into(),
    }
}

impl Settings {
    pub(super) fn at(&self, index: usize) -> &str {
        self.0.get(&index).map_or(RULE_KEYS[index].default, |setting| &setting.value)
    }

    pub(super) fn text(&self, key: &str) -> &str {
        self.at(keys::index(key))
    }

    pub(super) fn line(&self, key: &str) -> Option<usize> {
        self.0.get(&keys::index(key))?.line
    }

    /// Sets a value, and keeps the line that is to blame for the key.
    pub(super) fn rewrite(&mut self, index: usize, value: String) {
        if self.at(index) != value {
            let line = self.0.get(&index).and_then(|setting| setting.line);
            self.0.insert(index, Setting { value, line });
        }
    }

    /// Replaces or leaves out a letter in the keys whose names pass a test.
    fn replace_letter(&mut self, old: char, new: Option<char>, is_meant: impl Fn(&str) -> bool) {
        let name_pieces = |kind: KeyKind| {
            matches!(
                kind,
                KeyKind::PieceLetter | KeyKind::PieceLetters | KeyKind::Pairs | KeyKind::Amounts | KeyKind::Names
            )
        };
        for (index, key) in RULE_KEYS.iter().enumerate().filter(|(_, key)| name_pieces(key.kind) && is_meant(key.name))
        {
            let replace = |letter| if letter == old { new } else { Some(letter) };
            // A second letter belongs to its piece's first, and is no piece's own.
            let value = match key.name {
                "pieceSynonyms" => join_pairs(
                    values::pairs(self.at(index)).filter_map(|(piece, second)| Some((replace(piece)?, second))),
                ),
                _ => with_letters(key.kind, self.at(index), replace),
            };
            self.rewrite(index, value);
        }
    }

    /// Gives a kind of piece its letter and moves, or takes it out of the game.
    fn set_piece(&mut self, name: &str, setting: &Setting) {
        let old = values::letter(self.text(name));
        if let Some(new) = values::letter(&setting.value).filter(|&new| Some(new) != old) {
            let holder = PIECE_NAMES.iter().find(|other| values::letter(self.text(other)) == Some(new));
            if let Some(holder) = holder {
                self.0.insert(keys::index(holder), Setting { value: "-".into(), line: setting.line });
            }

            // The keys of an orthodox piece wait for its return, and those of a king pass to a commoner.
            let is_heir = ORTHODOX_PIECES.iter().any(|piece| piece.name == name && piece.letter == new)
                || (name, new) == ("commoner", 'k');
            let inherits = is_heir && holder.is_none_or(|holder| ["king", "commoner"].contains(holder));
            self.replace_letter(new, None, |key| !inherits || (new != 'k' && key.starts_with("promotionPieceTypes")));
            if let Some(old) = old {
                self.replace_letter(old, Some(new), |_| true);
            }

            let synonyms = keys::index("pieceSynonyms");
            let kept = values::pairs(self.at(synonyms)).filter(|pair| values::letter(pair.1) != Some(new));
            self.rewrite(synonyms, join_pairs(kept));
        }

        if let Some((letter, betza)) = setting.value.split_once(':')
            && betza.contains('e')
            && name != "king"
        {
            for index in ["enPassantTypesWhite", "enPassantTypesBlack"].map(keys::index) {
                self.rewrite(index, self.at(index).replace(['-', ' '], "").replace(letter, "") + letter);
            }
        }

        self.0.insert(keys::index(name), setting.clone());
    }

    /// Takes over the pieces of a section.
    pub(super) fn set_pieces(&mut self, section: &Settings) -> Result<(), Problem> {
        let mut taken: BTreeMap<char, &str> = BTreeMap::new();
        for name in PIECE_NAMES.iter() {
            let Some(setting) = section.0.get(&keys::index(name)) else { continue };
            if let Some(letter) = values::letter(&setting.value)
                && let Some(other) = taken.insert(letter, name)
            {
                let line = setting.line.max(section.line(other));
                return Err((line, format!("the letter {letter} is used twice, for {other} and for {name}")));
            }
            self.set_piece(name, setting);
        }
        Ok(())
    }

    /// Takes over the other keys of a section.
    pub(super) fn set_rules(&mut self, section: &Settings) {
        for (&index, setting) in &section.0 {
            let value = match RULE_KEYS[index].kind {
                KeyKind::Letter | KeyKind::Piece => continue,
                KeyKind::Pairs | KeyKind::Amounts | KeyKind::Names if setting.value != "-" => {
                    let all: BTreeMap<char, &str> =
                        values::pairs(self.at(index)).chain(values::pairs(&setting.value)).collect();
                    join_pairs(all.into_iter().filter(|pair| pair.1 != "-"))
                }
                _ => setting.value.clone(),
            };
            self.0.insert(index, Setting { value, line: setting.line });
        }
    }
}
