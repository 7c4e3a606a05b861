//! A variant's parent, and heirs that change a key or two.

use super::cast::UNITS_PER_CENTIPAWN;
use super::section::MAX_NAME_BYTES;
use super::{LIBRARY, RuleError, RuleFile};
use crate::Variant;
use crate::board::Kind;

impl RuleFile {
    /// The variant that a section inherits from, if that can be played. Any other name is asked of the library.
    pub fn parent_of(&self, variant: &'static Variant) -> Option<&'static Variant> {
        let Some(section) = self.section(variant.name()) else { return variant.parent() };
        let name = section.parent.as_deref()?;
        if name == section.name { Variant::find(name).ok() } else { self.variant(Some(name)).ok() }
    }
}

impl Variant {
    /// The variant that it is a change of. That is chess where nothing nearer is known.
    pub fn parent(&'static self) -> Option<&'static Variant> {
        let parent = match LIBRARY.section(self.name) {
            Some(section) if self.is_in_library => Variant::find(section.parent.as_deref()?).ok()?,
            _ if self.kin() != self => self.kin(),
            _ => Variant::standard(),
        };
        (parent != self).then_some(parent)
    }

    /// A variant with these rules but for some more lines of a section, and with a suffix to its name.
    pub fn heir(&self, suffix: &str, lines: &str) -> Result<&'static Variant, RuleError> {
        let stem = &self.name[..self.name.len().min(MAX_NAME_BYTES - suffix.len() - 1)];
        let name = format!("{stem}-{suffix}");
        let parent = if self.shuffled && self.rules.is_none() { "fischerandom" } else { self.name };

        let source = format!("{}[{name}:{parent}]\n{lines}", self.rule_file().unwrap_or_default());
        RuleFile::parse(&name, &source)?.variant(Some(&name))
    }

    /// The lines of a section that give pieces these centipawns in the middlegame and the endgame.
    pub fn value_lines(&self, values: &[(Kind, [f64; 2])]) -> String {
        let [middlegame, endgame] = [0, 1].map(|stage| {
            let entry = |&(kind, centipawns): &(Kind, [f64; 2])| {
                // Fairy-Stockfish takes 0 for no value.
                format!("{}:{:.0}", self.piece(kind).letter, (centipawns[stage] * UNITS_PER_CENTIPAWN).max(1.0))
            };
            Vec::from_iter(values.iter().map(entry)).join(" ")
        });
        format!("pieceValueMg = {middlegame}\npieceValueEg = {endgame}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Position;

    #[test]
    fn parents() {
        let file = RuleFile::parse("test", "[a:atomic]\n[b:a]\n[shatranj:shatranj]\n").unwrap();
        let parent = |name| file.parent_of(file.variant(Some(name)).unwrap()).map(Variant::definition);
        assert_eq!(parent("b"), Some(file.variant(Some("a")).unwrap().definition()));
        for (name, expected) in
            [("a", "atomic"), ("shatranj", "shatranj"), ("gothic", "capablanca"), ("horde", "chess")]
        {
            assert_eq!(parent(name), Some(expected));
        }
        assert_eq!(parent("chess"), None);
    }

    #[test]
    fn an_heir_with_values_has_them_and_the_same_moves() {
        let variants = Variant::names().map(|name| Variant::find(name).unwrap());
        for variant in variants.filter(|variant| !variant.has_draft()) {
            let kind = variant.pieces().max_by_key(|piece| piece.value).unwrap().kind;
            let heir = variant.heir("values", &variant.value_lines(&[(kind, [777.0; 2])]));
            let heir = heir.unwrap_or_else(|error| panic!("{variant:?}: {error}"));

            let told = heir.pieces().find(|piece| piece.letter == variant.piece(kind).letter).unwrap();
            assert_eq!(told.stated_values, [Some(777); 2], "{variant:?}");
            assert_eq!(Position::start(heir).perft(2), Position::start(variant).perft(2), "{variant:?}");
        }
    }
}
