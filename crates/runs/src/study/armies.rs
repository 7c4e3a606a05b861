//! Starting armies with some pieces removed or exchanged at random, so that the game is about even.

use assay_common::Rng;
use assay_harness::game::openings::is_calm;
use assay_rules::board::{Kind, PieceType};
use assay_rules::{Change, Color, Position, Role, Variant};

/// What a pawn is taken to be worth before any game.
const PAWN_ELO: f64 = 70.0;
/// Armies are drawn that are expected to be within so many Elo of even.
const WINDOW: f64 = 150.0;
const MOST_CHANGES: usize = 3;
const MOST_PAWNS: usize = 4;
/// One change in so many is an exchange.
const EXCHANGE_ODDS: usize = 3;
/// After so many draws, the window grows by its own width and armies need not be calm; after four times as many, the
/// usual start is played.
const PATIENCE: usize = 100;

/// The starts from which pieces are valued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Nearly whole armies.
    Middlegame,
    /// One or two pieces a side, and most of the pawns.
    Endgame,
    /// The usual armies, with more pieces in hand.
    Hand,
}

impl Phase {
    pub fn as_str(self) -> &'static str {
        match self {
            Phase::Middlegame => "middlegame",
            Phase::Endgame => "endgame",
            Phase::Hand => "in hand",
        }
    }
}

/// What each valued kind adds to a side, and what White is ahead by in the usual start, in Elo.
#[derive(Clone, Debug)]
pub(super) struct Worths {
    pub(super) kinds: Vec<f64>,
    pub(super) advantage: f64,
}

/// A change that either side could have: to which of its pieces of a kind, and into what.
#[derive(Clone, Copy)]
struct Pick {
    kind: Kind,
    nth: usize,
    becomes: Option<Kind>,
}

pub(super) struct Armies {
    start: Position,
    /// The kinds that are valued. The first is the unit: the commonest pawn, or else the cheapest piece.
    pub(super) kinds: Vec<Kind>,
    pub(super) phase: Phase,
}

/// Whether a side can do without it.
fn is_valued(variant: &Variant, piece: &PieceType) -> bool {
    piece.value > 0 || !(variant.has_royal_kings() || variant.has_vital_pieces())
}

/// How many a side has, on the board and in its pocket.
pub(super) fn count(position: &Position, color: Color, kind: Kind) -> usize {
    position.lineup(color).iter().filter(|post| post.kind == kind).count()
}

impl Armies {
    /// `None` if the start has no piece that could be taken away.
    pub(super) fn of(variant: &'static Variant) -> Option<Armies> {
        let start = Position::start(variant);
        let all = |piece: &PieceType| Color::ALL.map(|color| count(&start, color, piece.kind)).iter().sum::<usize>();
        let valued = variant.pieces().filter(|piece| is_valued(variant, piece));

        let present = valued.clone().filter(|piece| all(piece) > 0);
        let pawn =
            present.clone().filter(|piece| piece.like == Role::Pawn).min_by_key(|piece| std::cmp::Reverse(all(piece)));
        let unit = pawn.or(present.min_by_key(|piece| (piece.value == 0, piece.value)))?;

        // A kind that is not there can be brought in for another, unless it is a pawn or must keep to its squares.
        let can_enter = |piece: &PieceType| piece.like != Role::Pawn && !variant.confines(piece.kind);
        let others = valued.filter(|piece| piece.kind != unit.kind && (all(piece) > 0 || can_enter(piece)));
        Some(Armies {
            start,
            kinds: [unit].into_iter().chain(others).map(|piece| piece.kind).collect(),
            phase: Phase::Middlegame,
        })
    }

    /// The armies of the variant's other phase. With drops there is no endgame, and only pieces of the start are held.
    pub(super) fn later(&self) -> Armies {
        let phase = if self.variant().has_drops() { Phase::Hand } else { Phase::Endgame };
        let is_held = |kind: Kind| Color::ALL.into_iter().any(|color| count(&self.start, color, kind) > 0);
        let kinds = self.kinds.iter().copied().filter(|&kind| phase == Phase::Endgame || is_held(kind));
        Armies { start: self.start, kinds: kinds.collect(), phase }
    }

    pub(super) fn variant(&self) -> &'static Variant {
        self.start.variant()
    }

    /// The values that follow from the rules, in units.
    pub(super) fn values_by_rules(&self) -> Vec<f64> {
        const KING: i32 = 300;
        let value =
            |kind: Kind| f64::from(Some(self.variant().piece(kind).value).filter(|&value| value > 0).unwrap_or(KING));
        self.kinds.iter().map(|&kind| value(kind) / value(self.kinds[0])).collect()
    }

    /// A guess from the rules alone.
    pub(super) fn first_guess(&self) -> Worths {
        let pawn = if self.variant().pieces_are_a_burden() { 0.0 } else { PAWN_ELO };
        Worths { kinds: self.values_by_rules().iter().map(|value| (pawn * value).round()).collect(), advantage: 0.0 }
    }

    /// For each valued kind, by how many more White is ahead than in the usual start.
    pub(super) fn surplus(&self, position: &Position) -> Vec<f64> {
        let lead =
            |position, kind| count(position, Color::White, kind) as f64 - count(position, Color::Black, kind) as f64;
        self.kinds.iter().map(|&kind| lead(position, kind) - lead(&self.start, kind)).collect()
    }

    /// The kinds, other than the unit, of which a side starts with two.
    pub(super) fn pairs(&self) -> Vec<Kind> {
        let has_two = |kind: &Kind| Color::ALL.into_iter().any(|color| count(&self.start, color, *kind) == 2);
        self.kinds[1..].iter().copied().filter(has_two).collect()
    }

    /// Whether both sides have the same pieces, so that they can trade their changes.
    pub(super) fn are_alike(&self) -> bool {
        self.kinds.iter().all(|&kind| count(&self.start, Color::White, kind) == count(&self.start, Color::Black, kind))
    }

    /// The kinds that may take a piece's place: its own side's pieces, and those that neither side has.
    pub(super) fn replacements(&self, color: Color, kind: Kind) -> Vec<Kind> {
        let variant = self.variant();
        let is_free = |kind: Kind| variant.piece(kind).like != Role::Pawn && !variant.confines(kind);
        let is_own = |kind: Kind| count(&self.start, color, kind) > 0 || count(&self.start, !color, kind) == 0;
        let fits = |other: &Kind| *other != kind && is_free(kind) && is_free(*other) && is_own(*other);
        self.kinds.iter().copied().filter(fits).collect()
    }

    /// What a change does for its side.
    pub(super) fn gain(&self, worths: &Worths, kind: Kind, becomes: Option<Kind>) -> f64 {
        let worth = |kind| self.kinds.iter().position(|&own| own == kind).map_or(0.0, |place| worths.kinds[place]);
        becomes.map_or(0.0, worth) - worth(kind)
    }

    /// A side's pieces of some kinds, as removals, in random order.
    fn shuffled(&self, color: Color, kinds: &[Kind], rng: &mut Rng) -> Vec<Pick> {
        let pieces =
            |&kind: &Kind| (0..count(&self.start, color, kind)).map(move |nth| Pick { kind, nth, becomes: None });
        let mut picks = Vec::from_iter(kinds.iter().flat_map(pieces));
        rng.shuffle(&mut picks);
        picks
    }

    /// Changes to a side's pieces. With a `focus`, the first takes a piece of that kind out or brings one in.
    fn pick_pieces(&self, color: Color, focus: Option<Kind>, rng: &mut Rng) -> Vec<Pick> {
        let mut picks = self.shuffled(color, &self.kinds[1..], rng);
        if let Some(place) = picks.iter().position(|pick| Some(pick.kind) == focus) {
            picks.swap(0, place);
        }

        let least = usize::from(focus.is_some());
        picks.truncate(least + rng.below(MOST_CHANGES + 1 - least));

        for (place, pick) in picks.iter_mut().enumerate() {
            let replacements = self.replacements(color, pick.kind);
            if place == 0 && focus.is_some_and(|focus| replacements.contains(&focus)) {
                pick.becomes = focus;
            } else if rng.below(EXCHANGE_ODDS) == 0 {
                pick.becomes = rng.choose(&replacements).copied();
            }
        }
        picks
    }

    /// Changes that leave a side one or two pieces, among them one of the kind `focus`.
    fn thin_out(&self, color: Color, focus: Option<Kind>, rng: &mut Rng) -> Vec<Pick> {
        let mut picks = self.shuffled(color, &self.kinds[1..], rng);
        let can_be_focus =
            |pick: &Pick| focus.is_some_and(|focus| self.replacements(color, pick.kind).contains(&focus));
        let kept = picks.iter().position(|pick| Some(pick.kind) == focus).or(picks.iter().position(can_be_focus));
        let kept = kept.map(|place| picks.swap_remove(place));

        let others = rng.below(2) + usize::from(kept.is_none());
        picks.truncate(picks.len().saturating_sub(others));
        picks.extend(kept.filter(|pick| Some(pick.kind) != focus).map(|pick| Pick { becomes: focus, ..pick }));
        picks
    }

    /// A start with up to two more pieces and some pawns in each side's hand, and its mirror.
    fn fill_hands(
        &self,
        start: &Position,
        worths: &Worths,
        focus: Option<Kind>,
        window: f64,
        rng: &mut Rng,
    ) -> Option<[Position; 2]> {
        let mut held = Vec::from_iter(focus.map(|kind| (Color::White, kind)));
        for color in Color::ALL {
            let count = rng.below(if color == Color::White { 2 } else { 3 });
            held.extend((0..count).filter_map(|_| Some((color, *rng.choose(&self.kinds[1..])?))));
        }

        let lead: f64 =
            held.iter().map(|&(color, kind)| color.fold_wb(-1.0, 1.0) * self.gain(worths, kind, None)).sum();
        let evens_it = |pawns: &i32| (lead + f64::from(*pawns) * worths.kinds[0]).abs() <= window;
        let pawns = *rng.choose(&Vec::from_iter((-(MOST_PAWNS as i32)..=MOST_PAWNS as i32).filter(evens_it)))?;
        held.extend(std::iter::repeat_n((Color::from_white(pawns > 0), self.kinds[0]), pawns.unsigned_abs() as usize));

        let mirror = Vec::from_iter(held.iter().map(|&(color, kind)| (!color, kind)));
        Some([start.with_in_hand(&held)?, start.with_in_hand(&mirror)?])
    }

    /// Changes for White and for Black that leave the game within a window of even.
    fn pick(&self, worths: &Worths, focus: Option<Kind>, window: f64, rng: &mut Rng) -> Option<[Vec<Pick>; 2]> {
        let focused = Color::from_white(rng.below(2) == 0);
        let pick_for = if self.phase == Phase::Endgame { Armies::thin_out } else { Armies::pick_pieces };
        let mut picks = Color::ALL.map(|color| pick_for(self, color, focus.filter(|_| color == focused), rng));
        let [white, black] = picks
            .each_ref()
            .map(|picks| picks.iter().map(|pick| self.gain(worths, pick.kind, pick.becomes)).sum::<f64>());
        // Like armies trade sides, which cancels the first move.
        let lead = white - black + if self.are_alike() { 0.0 } else { worths.advantage };

        let mut pawns = Color::ALL.map(|color| self.shuffled(color, &self.kinds[..1], rng));
        let traded = if self.phase == Phase::Endgame { pawns[0].len().min(pawns[1].len()) / 4 } else { 0 };
        for (picks, pawns) in picks.iter_mut().zip(&mut pawns) {
            picks.extend(pawns.drain(..traded));
        }

        let [fewest, most] = pawns.each_ref().map(|pawns| pawns.len().div_ceil(2).min(MOST_PAWNS) as i32);
        let evens_it = |surplus: &i32| (lead + f64::from(*surplus) * worths.kinds[0]).abs() <= window;
        let surplus = *rng.choose(&Vec::from_iter((-fewest..=most).filter(evens_it)))?;

        let loser = usize::from(surplus > 0);
        picks[loser].extend(&pawns[loser][..surplus.unsigned_abs() as usize]);
        Some(picks)
    }

    fn changed(start: &Position, picks: [&[Pick]; 2]) -> Option<Position> {
        let mut changes = Vec::new();
        for (color, picks) in Color::ALL.into_iter().zip(picks) {
            let lineup = start.lineup(color);
            for pick in picks {
                let post = *lineup.iter().filter(|post| post.kind == pick.kind).nth(pick.nth)?;
                changes.push(Change { post, becomes: pick.becomes });
            }
        }
        start.changed(&changes)
    }

    fn try_to_draw(
        &self,
        start: &Position,
        worths: &Worths,
        focus: Option<Kind>,
        window: f64,
        rng: &mut Rng,
    ) -> Option<[Position; 2]> {
        if self.phase == Phase::Hand {
            return self.fill_hands(start, worths, focus, window, rng);
        }

        let [white, black] = self.pick(worths, focus, window, rng)?;
        let first = Armies::changed(start, [&white, &black])?;
        Some([first, if self.are_alike() { Armies::changed(start, [&black, &white])? } else { first }])
    }

    /// A start with unequal armies, and its mirror if the armies are alike. The pieces take turns at being changed.
    fn draw(&self, worths: &Worths, turn: u64, rng: &mut Rng) -> [Position; 2] {
        let pieces = &self.kinds[1..];
        let focus = pieces.get(turn as usize % pieces.len().max(1)).copied();

        for attempt in 0..4 * PATIENCE {
            let start = Position::random_start(self.variant(), rng);
            let window = WINDOW * (1 + attempt / PATIENCE) as f64;
            let focus = focus.filter(|_| attempt < 2 * PATIENCE);
            let Some(both) = self.try_to_draw(&start, worths, focus, window, rng) else { continue };

            // A piece that the change leaves hanging would be measured in place of the change.
            let is_quiet = attempt >= PATIENCE || !is_calm(&start) || both.iter().all(is_calm);
            if is_quiet && self.surplus(&both[0]).iter().any(|&surplus| surplus != 0.0) {
                return both;
            }
        }
        [self.start; 2]
    }

    /// The starts of a pair of games. Like armies trade their changes; unlike ones get new ones.
    pub(super) fn draw_pair(&self, worths: &Worths, pair: u64, rng: &mut Rng) -> [Position; 2] {
        let [first, mirror] = self.draw(worths, pair, rng);
        [first, if self.are_alike() { mirror } else { self.draw(worths, pair, rng)[0] }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chess_armies_are_mirrored_calm_and_about_even() {
        let armies = Armies::of(Variant::standard()).unwrap();
        let worths = armies.first_guess();
        for pair in 0..200 {
            let starts = armies.draw_pair(&worths, pair, &mut Rng::new(pair));
            let [first, second] = starts.each_ref().map(|start| armies.surplus(start));
            let lead: f64 = first.iter().zip(&worths.kinds).map(|(surplus, worth)| surplus * worth).sum();

            assert!(first.iter().zip(&second).all(|(a, b)| *a == -b), "{starts:?}");
            assert!(lead.abs() <= WINDOW && starts.iter().all(is_calm), "{starts:?}");
        }
    }

    #[test]
    fn every_kind_varies_in_unusual_variants() {
        for name in ["horde", "racingkings", "antichess", "capablanca", "seirawan", "spartan", "xiangqi", "minishogi"] {
            let first = Armies::of(Variant::find(name).unwrap()).unwrap();
            let armies = if let "capablanca" | "minishogi" = name { first.later() } else { first };
            let draw = |pair| armies.surplus(&armies.draw_pair(&armies.first_guess(), pair, &mut Rng::new(pair))[0]);
            let rows = Vec::from_iter((0..60).map(draw));
            for (place, kind) in armies.kinds.iter().enumerate() {
                assert!(rows.iter().any(|row| row[place] != 0.0), "{name}: {}", armies.variant().piece(*kind).name);
            }
        }
    }
}
