//! An expression in words, for a feature that does not say what it means.

use assay_common::text;
use assay_rules::Variant;
use assay_rules::board::Kind;

use super::program::{LIKE, pieces_named};
use super::syntax::{Map, Measure, Number, Pieces, Set, Side, Zone};

pub(super) struct Wording<'a>(pub(super) &'a Variant);

fn conjuncts(set: &Set) -> Vec<&Set> {
    match set {
        Set::And(both) => both.iter().flat_map(conjuncts).collect(),
        _ => vec![set],
    }
}

fn ordinal(rank: i8) -> String {
    match rank {
        -1 => "the last".into(),
        ..0 => format!("{} from the end", -rank),
        _ => rank.to_string(),
    }
}

fn letter(file: u8) -> char {
    char::from(b'a' + file)
}

impl Wording<'_> {
    pub(super) fn sentence(&self, number: &Number) -> String {
        let mut words = self.number(number);
        words[..1].make_ascii_uppercase();
        words
    }

    fn number(&self, number: &Number) -> String {
        match number {
            Number::Constant(constant) => constant.to_string(),
            Number::Fact(fact) => fact.phrase().into(),
            Number::Measure(Measure::Count, set) => self.things(set),
            Number::Measure(measure, set) => format!("{} {}", measure.phrase(), self.things(set)),
            Number::Distance([a, b]) => format!("the distance from {} to {}", self.things(a), self.things(b)),
            Number::Pocket(pieces) => format!("{} in hand", self.pieces(pieces)),
            Number::PocketValue(pieces) => format!("the value of {} in hand", self.pieces(pieces)),
            Number::Operation(operator, both) => {
                let [a, b] = both.each_ref().map(|part| match part {
                    Number::Operation(..) => format!("({})", self.number(part)),
                    _ => self.number(part),
                });
                format!("{a}, {} {b}", operator.phrase())
            }
        }
    }

    /// One such piece, without its side.
    fn noun(&self, pieces: &Pieces) -> String {
        let Some(name) = &pieces.name else { return "piece".into() };
        match pieces_named(self.0, name).as_deref() {
            Some([piece]) => piece.noun.to_owned(),
            _ => format!("{}-like piece", name.trim_start_matches(LIKE)),
        }
    }

    fn is_king(&self, pieces: &Pieces) -> bool {
        let named = pieces.name.as_ref().and_then(|name| pieces_named(self.0, name));
        matches!(named.as_deref(), Some([piece]) if piece.kind == Kind::KING)
    }

    fn pieces(&self, pieces: &Pieces) -> String {
        let noun = self.noun(pieces);
        match (pieces.side, self.is_king(pieces)) {
            (Side::Own, true) => format!("its {noun}"),
            (Side::Enemy, true) => format!("the enemy {noun}"),
            (side, false) => {
                let plural =
                    noun.strip_prefix("piece ").map_or(format!("{noun}s"), |letter| format!("pieces {letter}"));
                format!("{} {plural}", if side == Side::Own { "its" } else { "enemy" })
            }
        }
    }

    /// A set as a noun phrase: pieces or squares, and then what else holds of them.
    fn things(&self, set: &Set) -> String {
        let mut parts = conjuncts(set);
        let (subject, verb) =
            match parts.iter().position(|part| matches!(part, Set::Pieces(_))).map(|place| parts.remove(place)) {
                Some(Set::Pieces(pieces)) if self.is_king(pieces) => (self.pieces(pieces), "if it is"),
                Some(Set::Pieces(pieces)) => (self.pieces(pieces), "that are"),
                _ => ("squares".into(), "that are"),
            };

        let qualities = Vec::from_iter(parts.iter().map(|part| self.quality(part)));
        if qualities.is_empty() { subject } else { format!("{subject} {verb} {}", text::listed(&qualities)) }
    }

    /// A set as what can be said of a square.
    fn quality(&self, set: &Set) -> String {
        match set {
            Set::Pieces(pieces) => format!("held by {}", self.pieces(pieces)),
            Set::Zone(zone) => zone.phrase().into(),
            Set::Ranks([-1, -1], _) => "on its last rank".into(),
            Set::Ranks([first @ ..0, -1], _) => format!("on its last {} ranks", -first),
            Set::Ranks([first, last], _) if first == last => format!("on its rank {}", ordinal(*first)),
            Set::Ranks([first, last], _) => format!("on its ranks {} to {}", ordinal(*first), ordinal(*last)),
            Set::Files([first, last], _) if first == last => format!("on the {}-file", letter(*first)),
            Set::Files([first, last], _) => format!("on the files {} to {}", letter(*first), letter(*last)),
            Set::Squares(squares, _) => {
                let names = Vec::from_iter(squares.iter().map(|&(file, rank)| format!("{}{}", letter(file), rank + 1)));
                format!("on {}", names.join(" or "))
            }
            Set::Region(pieces) => format!("in the region of {}", self.pieces(pieces)),
            Set::Map(Map::Single, inner) => self.quality(inner),
            Set::Map(map, inner) => format!("{} {}", map.phrase(), self.things(inner)),
            Set::Near(inner, 1) if **inner == Set::Zone(Zone::Centre) => "in or next to the centre".into(),
            Set::Near(inner, 1) => format!("at or next to {}", self.things(inner)),
            Set::Near(inner, steps) => format!("within {steps} steps of {}", self.things(inner)),
            Set::Reach(pieces, inner) => {
                let owner = if pieces.side == Side::Own { "its" } else { "an enemy" };
                format!("placed for {owner} {} to attack {}", self.noun(pieces), self.things(inner))
            }
            Set::Between(both) => format!("between {} and {}", self.things(&both[0]), self.things(&both[1])),
            Set::And(both) => format!("both {} and {}", self.quality(&both[0]), self.quality(&both[1])),
            Set::Or(both) => format!("either {} or {}", self.quality(&both[0]), self.quality(&both[1])),
            Set::Not(inner) if **inner == Set::Zone(Zone::Empty) => "occupied".into(),
            Set::Not(inner) => format!("not {}", self.quality(inner)),
        }
    }
}
