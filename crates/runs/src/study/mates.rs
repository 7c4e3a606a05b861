//! Which pieces, and which pairs of the others, win against a bare king.

use assay_common::text::{listed, with_article};
use assay_endgame::{Endgames, Material, Summary};
use assay_rules::board::Kind;
use assay_rules::{Color, Position, Role, Variant};

const MOST_PAIRS: usize = 10;
/// Pieces that win this share of the positions win, and those below the other only where the king is already caught.
const WINS: f64 = 0.9;
const OFTEN_WINS: f64 = 0.25;

pub struct Mate {
    /// As in `a bishop and a knight`.
    pub pieces: String,
    pub summary: Summary,
}

#[derive(Default)]
pub struct Mates {
    pub solved: Vec<Mate>,
    /// Why some or all were not solved.
    pub lack: Option<String>,
}

impl Mates {
    /// Solves the endings of White's king and up to so many pieces against Black's king.
    pub(crate) fn of(variant: &'static Variant, most_pieces: usize) -> Mates {
        let start = Position::start(variant);
        let mut mates = Mates::default();
        if most_pieces == 0 || Color::ALL.into_iter().any(|color| start.count(color, Kind::KING) == 0) {
            return mates;
        }

        let mut endgames = match Endgames::new(variant) {
            Ok(endgames) => endgames,
            Err(error) => return Mates { lack: Some(error.to_string()), ..mates },
        };

        let is_whites = |kind: Kind| start.count(Color::White, kind) > 0 || start.count(Color::Black, kind) == 0;
        let mut solve = |kinds: &[Kind]| {
            let kings = Color::ALL.map(|color| (color, Kind::KING));
            let material = Material::new(kings.into_iter().chain(kinds.iter().map(|&kind| (Color::White, kind))))?;
            let summary = endgames.solve(&material).map_err(|error| mates.lack = Some(error.to_string())).ok()?;
            let nouns = Vec::from_iter(kinds.iter().map(|&kind| with_article(variant.piece(kind).noun)));
            let won = summary.won;
            mates.solved.push(Mate { pieces: listed(&nouns), summary });
            Some(won)
        };

        let mut weak = Vec::new();
        for piece in variant.pieces().filter(|piece| piece.kind != Kind::KING && is_whites(piece.kind)) {
            if solve(&[piece.kind]).is_some_and(|won| won < OFTEN_WINS) && piece.like != Role::Pawn {
                weak.push(piece);
            }
        }

        weak.sort_by_key(|piece| -piece.value);
        let pairs = weak
            .iter()
            .enumerate()
            .flat_map(|(place, second)| weak[..=place].iter().map(|first| [first.kind, second.kind]));
        for pair in pairs.take(if most_pieces > 1 { MOST_PAIRS } else { 0 }) {
            solve(&pair);
        }
        mates
    }

    /// What they come to, a sentence each.
    pub fn in_words(&self) -> Vec<String> {
        let group = |shares: std::ops::Range<f64>| {
            let members = self.solved.iter().filter(|mate| shares.contains(&mate.summary.won));
            let told = members.map(|mate| match mate.summary.won {
                won if (OFTEN_WINS..WINS).contains(&won) => format!("{} ({:.0}%)", mate.pieces, 100.0 * won),
                _ => mate.pieces.clone(),
            });
            Vec::from_iter(told).join("; ")
        };

        let groups = [
            ("These beat a bare king from nearly every position", group(WINS..2.0)),
            ("These beat a bare king from many positions", group(OFTEN_WINS..WINS)),
            ("These seldom or never beat a bare king", group(0.0..OFTEN_WINS)),
        ];
        groups
            .into_iter()
            .filter(|group| !group.1.is_empty())
            .map(|(opening, members)| format!("{opening}: {members}."))
            .collect()
    }
}
