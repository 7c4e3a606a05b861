//! The matrices of the rating fit, stored by pairing. Their rows are the players, and then White's advantage.

use std::collections::VecDeque;

use nalgebra::DMatrix;

use crate::Encounter;

/// Who met whom.
pub(crate) struct Pairings {
    pub(crate) players: usize,
    /// Each once, with the lower number first.
    pub(crate) ends: Vec<[u32; 2]>,
    /// Each encounter's place among them.
    of_encounter: Vec<u32>,
}

impl Pairings {
    pub(crate) fn new(players: usize, encounters: &[Encounter]) -> Pairings {
        let key = |(game, index): (&Encounter, u32)| ([game.white.min(game.black), game.white.max(game.black)], index);
        let mut keyed: Vec<([u32; 2], u32)> = encounters.iter().zip(0..).map(key).collect();
        keyed.sort_unstable_by_key(|([low, high], _)| u64::from(*low) << 32 | u64::from(*high));

        let mut pairings = Pairings { players, ends: Vec::new(), of_encounter: vec![0; encounters.len()] };
        for (ends, index) in keyed {
            if pairings.ends.last() != Some(&ends) {
                pairings.ends.push(ends);
            }
            pairings.of_encounter[index as usize] = pairings.ends.len() as u32 - 1;
        }
        pairings
    }

    /// The players in an order in which opponents stand near each other: breadth first, from a far end of each group.
    pub(crate) fn order(&self) -> Vec<u32> {
        let mut opponents = vec![Vec::new(); self.players];
        for &[a, b] in &self.ends {
            opponents[a as usize].push(b);
            opponents[b as usize].push(a);
        }

        let search = |roots: &mut dyn Iterator<Item = u32>| {
            let mut is_seen = vec![false; self.players];
            let mut order = Vec::with_capacity(self.players);
            for root in roots {
                let mut queue =
                    VecDeque::from_iter((!std::mem::replace(&mut is_seen[root as usize], true)).then_some(root));
                while let Some(player) = queue.pop_front() {
                    order.push(player);
                    let unseen = |next: &&u32| !std::mem::replace(&mut is_seen[**next as usize], true);
                    queue.extend(opponents[player as usize].iter().filter(unseen));
                }
            }
            order
        };
        let first = search(&mut (0..self.players as u32));
        search(&mut first.into_iter().rev())
    }
}

/// A symmetric matrix: a weighted graph's Laplacian, with more on the diagonal and a border for White's advantage.
pub(crate) struct Sparse<'a> {
    pub(crate) pairings: &'a Pairings,
    /// By pairing.
    pub(crate) weights: Vec<f64>,
    /// What stands on the diagonal besides the weights.
    pub(crate) own: Vec<f64>,
    /// Each player's entry with the advantage.
    border: Vec<f64>,
}

impl<'a> Sparse<'a> {
    /// Sums `own` and each encounter's gap × gap, gap × advantage and advantage × advantage.
    pub(crate) fn gather(
        pairings: &'a Pairings,
        encounters: &[Encounter],
        own: Vec<f64>,
        mut products: impl FnMut(&Encounter) -> [f64; 3],
    ) -> Sparse<'a> {
        let players = pairings.players;
        let mut matrix = Sparse { pairings, weights: vec![0.0; pairings.ends.len()], own, border: vec![0.0; players] };
        for (game, &pairing) in encounters.iter().zip(&pairings.of_encounter) {
            let [gap, cross, advantage] = products(game).map(|product| product * f64::from(game.count));
            matrix.weights[pairing as usize] += gap;
            matrix.border[game.white as usize] += cross;
            matrix.border[game.black as usize] -= cross;
            matrix.own[players] += advantage;
        }
        matrix
    }

    pub(crate) fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = self.own.clone();
        for (ends, weight) in self.pairings.ends.iter().zip(&self.weights) {
            for &player in ends.iter() {
                diagonal[player as usize] += weight;
            }
        }
        diagonal
    }

    /// The product with several vectors at once.
    pub(crate) fn times<const LANES: usize>(&self, vectors: &[[f64; LANES]]) -> Vec<[f64; LANES]> {
        let mut product: Vec<_> =
            vectors.iter().zip(&self.own).map(|(row, own)| row.map(|value| value * own)).collect();
        for (&[a, b], weight) in self.pairings.ends.iter().zip(&self.weights) {
            let [first, second] = [&vectors[a as usize], &vectors[b as usize]];
            let flow: [f64; LANES] = std::array::from_fn(|lane| weight * (first[lane] - second[lane]));
            add(&mut product[a as usize], &flow, 1.0);
            add(&mut product[b as usize], &flow, -1.0);
        }

        let last = self.border.len();
        for (player, &cross) in self.border.iter().enumerate() {
            add(&mut product[player], &vectors[last], cross);
            add(&mut product[last], &vectors[player], cross);
        }
        product
    }

    /// The matrix with its rows and columns summed into `size` classes. Those of no class are left out.
    pub(crate) fn dense(&self, size: usize, class: impl Fn(usize) -> Option<usize>) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(size, size);
        let mut put = |a: usize, b: usize, value: f64| {
            if let Some(place) = class(a).zip(class(b)) {
                matrix[place] += value;
            }
        };

        for (index, &own) in self.own.iter().enumerate() {
            put(index, index, own);
        }
        for (ends, &weight) in self.pairings.ends.iter().zip(&self.weights) {
            let [a, b] = ends.map(|player| player as usize);
            if class(a) != class(b) {
                for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                    put(row, column, sign * weight);
                }
            }
        }
        for (player, &cross) in self.border.iter().enumerate() {
            put(player, self.border.len(), cross);
            put(self.border.len(), player, cross);
        }
        matrix
    }
}

#[inline]
pub(crate) fn add<const LANES: usize>(sum: &mut [f64; LANES], more: &[f64; LANES], factor: f64) {
    for (sum, more) in sum.iter_mut().zip(more) {
        *sum += factor * more;
    }
}
