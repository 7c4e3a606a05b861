//! The drafter: which army to aim for in Setup Chess, and which of its pieces to place next.

pub mod breeding;
mod pool;
mod tactics;

use std::sync::Arc;

use assay_common::Rng;
use assay_rules::{Army, Color, Move, Position, Role, price};
pub(crate) use pool::Pool;

/// Another army of the pool must promise this much more score than the one being followed, or the mix would lose its
/// surprise to noise in the matrix.
const SWITCHING_GAIN: f64 = 0.04;
/// The opponent's army counts as known once one of the pool is this likely, or it has this few points left.
const SURE_BELIEF: f64 = 0.6;
const FEW_POINTS: u8 = 15;
/// A changed plan must be judged this many centipawns better.
const CHANGING_GAIN: i32 = 8;

/// Nodes for the first look at a plan, and for the second, which only one that would be the best gets.
const JUDGING_NODES: [u64; 2] = [1000, 10_000];

/// Scores a position after the draft for the side to move, with about so many nodes, until its time is up.
pub(crate) type Judge<'a> = dyn FnMut(&Position, u64) -> Option<i32> + 'a;

pub(crate) struct Drafter {
    pub(crate) pool: Arc<Pool>,
    /// An army to draft as it is written, whatever the opponent builds.
    pub(crate) fixed: Option<Army>,
    /// The plan that searching has found, and the pieces that stood when it was last followed.
    refined: Option<(Army, Army)>,
}

impl Default for Drafter {
    fn default() -> Drafter {
        Drafter { pool: Pool::built_in(), fixed: None, refined: None }
    }
}

/// The army made to fit what a side has placed and may still spend.
fn fitted(army: &Army, position: &Position, color: Color, rng: &mut Rng) -> Army {
    let placed = Army::placed(position, color);
    breeding::fitted(army, &placed, placed.cost() + u32::from(position.points_left(color)), rng)
}

impl Drafter {
    pub(crate) fn forget(&mut self) {
        self.refined = None;
    }

    /// The next placement. Its choices follow from `seed` and what `judge` says.
    pub(crate) fn choose(&mut self, position: &Position, seed: u64, judge: &mut Judge) -> Option<Move> {
        let legal = position.legal_moves();
        if legal.len() <= 1 {
            return legal.first().copied();
        } else if let Some(win) = tactics::winning_move(position) {
            return Some(win);
        }

        // The same numbers on every turn, so that a plan does not waver.
        let mut rng = Rng::derive(&[seed, position.turn() as u64]);
        let (plan, rivals) = match &self.fixed {
            Some(army) => (fitted(army, position, position.turn(), &mut rng), Vec::new()),
            None => self.plan(position, &mut rng, judge),
        };

        let mut ranked = legal.to_vec();
        Rng::derive(&[seed, position.key()]).shuffle(&mut ranked);
        ranked.sort_by_cached_key(|&m| std::cmp::Reverse(urgency(position, m, &plan, &rivals)));
        let holds = |m: &&Move| {
            let next = position.after(**m);
            next.variant_ending().is_none() && (!next.is_drafting() || tactics::winning_move(&next).is_none())
        };

        let safe = ranked.iter().find(|&&m| tactics::is_safe(&position.after(m)));
        safe.or_else(|| ranked.iter().find(holds)).or(ranked.first()).copied()
    }

    /// The army to aim for, and the other good ones that are still within reach.
    fn plan(&mut self, position: &Position, rng: &mut Rng, judge: &mut Judge) -> (Army, Vec<Army>) {
        let us = position.turn();
        let pool = &self.pool;
        let ours = Army::placed(position, us);
        let theirs = Army::placed(position, !us);
        let drawn = pool.draw(rng);
        let beliefs = pool.beliefs(&theirs);
        let fewest_strays = pool.armies.iter().map(|army| army.lacks(&ours)).min();
        let mut reachable: Vec<(usize, f64)> = (0..pool.armies.len())
            .filter(|&index| Some(pool.armies[index].lacks(&ours)) == fewest_strays)
            .map(|index| (index, pool.value(index, &beliefs) + if index == drawn { SWITCHING_GAIN } else { 0.0 }))
            .collect();
        reachable.sort_by(|a, b| b.1.total_cmp(&a.1));
        let has_seen_a_piece = Army::placed(position, !us).pieces(!us).next().is_some();
        let target = reachable.iter().find(|army| army.0 == drawn && !has_seen_a_piece).unwrap_or(&reachable[0]).0;
        let rivals = reachable.iter().filter(|army| army.1 >= 0.5).map(|army| pool.armies[army.0]).collect();
        let mut plan = fitted(&pool.armies[target], position, us, rng);

        let likeliest = (0..beliefs.len()).max_by(|&a, &b| beliefs[a].total_cmp(&beliefs[b])).unwrap_or_default();
        let is_known = beliefs[likeliest] >= SURE_BELIEF && pool.armies[likeliest].lacks(&theirs) == 0;
        if is_known || position.points_left(!us) <= FEW_POINTS {
            let enemy = fitted(&pool.armies[likeliest], position, !us, rng);
            let earlier = self
                .refined
                .filter(|(_, placed)| ours.lacks(placed) == 0)
                .map(|(plan, _)| fitted(&plan, position, us, rng));
            plan = improved(
                position,
                [plan, earlier.unwrap_or(plan)],
                &pool.armies,
                &enemy,
                &mut Rng::derive(&[rng.next_u64(), position.key()]),
                judge,
            );
            self.refined = Some((plan, ours));
        }

        (plan, rivals)
    }
}

/// The best answer to an army that climbing from some plans finds, among those that keep the pieces already placed. The
/// climb also tries leaps to `others`, since small steps seldom reach an army with few enough pieces to move first.
fn improved(
    position: &Position,
    starts: [Army; 2],
    others: &[Army],
    enemy: &Army,
    rng: &mut Rng,
    judge: &mut Judge,
) -> Army {
    /// The search ends after this many plans in a row that it has seen before.
    const REPEATS: usize = 200;

    /// Or after this many that it could not use. Only the judge keeps the time, and those never reach it.
    const UNJUDGED: usize = 1000;
    let us = position.turn();
    let placed = Army::placed(position, position.turn());
    let to_place =
        |army: &Army, color| army.pieces(color).count() - Army::placed(position, color).pieces(color).count();
    let start_of = |army: &Army| {
        // The side that runs out of pieces first also moves first.
        let mover = if to_place(army, us) > to_place(enemy, !us) { !us } else { us };
        Army::stamp(position.variant(), us.fold_wb([army, enemy], [enemy, army]), mover)
    };

    let mut score = |start: Position, bar: i32| {
        let mut look = |nodes| judge(&start, nodes).map(|score| if start.turn() == us { score } else { -score });
        let first = look(JUDGING_NODES[0])?;
        if first > bar { Some(first.min(look(JUDGING_NODES[1])?)) } else { Some(first) }
    };

    let budget = placed.cost() + u32::from(position.points_left(us));
    let mut seen = std::collections::HashSet::new();
    let mut best = (starts[0], i32::MIN);
    let mut starts = starts.into_iter();
    let mut repeats = 0;
    let mut unjudged = 0;

    while repeats < REPEATS && unjudged < UNJUDGED {
        let army = starts.next().unwrap_or_else(|| {
            let leap = rng
                .choose(others)
                .filter(|_| rng.below(3) == 0)
                .map(|army| breeding::fitted(army, &placed, budget, rng));
            let once = breeding::mutated(&leap.unwrap_or(best.0), &placed, budget, rng);
            if rng.below(3) == 0 { breeding::mutated(&once, &placed, budget, rng) } else { once }
        });

        repeats = if seen.insert(army) { 0 } else { repeats + 1 };
        let bar = best.1.saturating_add(CHANGING_GAIN);
        let start = (repeats == 0 && (seen.len() == 1 || is_sheltered(&army))).then(|| start_of(&army)).flatten();
        unjudged = if start.is_some() { 0 } else { unjudged + 1 };

        match start.map(|start| score(start, bar)) {
            Some(None) => break,
            Some(Some(value)) if value > bar => best = (army, value),
            _ => {}
        }
    }

    best.0
}

/// Whether the army's own pieces shut every line to its king, so that it can be drafted without a point held back.
fn is_sheltered(army: &Army) -> bool {
    let squares: assay_rules::Bitboard = army.pieces(Color::White).map(|piece| piece.1).collect();
    let mut kings = army.pieces(Color::White).filter(|piece| piece.0 == Role::King);
    kings.all(|(_, king)| {
        assay_rules::attacks::attacks(king, Color::White.queen(), squares)
            .into_iter()
            .all(|square| square.rank() < assay_rules::Rank::Sixth)
    })
}

/// How soon a placement should come. Pieces of the plan come before all others: the king's shelter, the king, those that
/// keep other armies in reach, and last the dear and the forward ones, which give away most. A piece
/// that would shut our last line to a square where the enemy king could hide waits until that king stands.
fn urgency(position: &Position, m: Move, plan: &Army, rivals: &[Army]) -> i32 {
    let us = position.turn();
    let Some(piece) = m.placement() else { return i32::MIN };
    let cost = i32::from(price(piece.0));
    let rank = us.relative_rank(piece.1.rank()) as i32;
    if !plan.pieces(us).any(|planned| planned == piece) {
        return -1000 + 20 * i32::from(plan.pieces(us).any(|planned| planned.1 == piece.1)) - 2 * cost - rank;
    } else if let Some(turn) = plan.turn_of(us, piece.1) {
        return -i32::from(turn);
    }

    let mut kings = plan.pieces(us).filter(|planned| planned.0 == Role::King);
    let shelters = kings.any(|(_, king)| tactics::open_lines(position, us, king).any(|line| line.contains(piece.1)));
    let shared =
        rivals.iter().filter(|army| army.pieces(us).any(|other| other == piece)).count() * 100 / rivals.len().max(1);
    let gives_cover = tactics::is_homeless(position, !us) && !tactics::is_homeless(&position.after(m), !us);
    shared as i32 - 200 * i32::from(gives_cover) + 40 * i32::from(shelters) + 20 * i32::from(piece.0 == Role::King)
        - 8 * rank
        - cost
}
