//! Who plays game number n. It follows from the config and the seed alone, so any worker or machine can play it.

use std::ops::Range;

use assay_rules::Rng;
use assay_rules::pgn::tags;

/// Opening indices of the final start here, far from the screen's, so that its openings are fresh.
const FINAL_PAIRS: u64 = 1 << 32;

/// The agents of a round robin: every non-empty subset if they fit; otherwise the full set, the singles, the pairs,
/// and then random larger subsets.
pub(super) fn round_robin_agents(factors: usize, max_agents: usize, seed: u64) -> Vec<u64> {
    let full = (1u64 << factors) - 1;
    if full <= max_agents as u64 {
        return (1..=full).collect();
    }

    let pairs = (0..factors).flat_map(|a| (a + 1..factors).map(move |b| 1 << a | 1 << b));
    let mut rng = Rng::derive(&[seed, u64::from_le_bytes(*b"subsets.")]);
    let larger = std::iter::repeat_with(|| rng.next_u64() & full).filter(|levels| levels.count_ones() > 2);
    let mut seen = std::collections::HashSet::new();
    [full]
        .into_iter()
        .chain((0..factors).map(|a| 1 << a))
        .chain(pairs)
        .chain(larger)
        .filter(|&levels| seen.insert(levels))
        .take(max_agents)
        .collect()
}

#[derive(Clone)]
enum Pairing {
    /// Two fresh random subsets of this many factors for each pair of games.
    Random(usize),
    /// Every two of the agents play this many games.
    AllPlayAll(Vec<u64>, u64),
}

/// A run of consecutive game numbers.
#[derive(Clone)]
pub(super) struct Stage {
    pub(super) name: &'static str,
    pub(super) numbers: Range<u64>,
    pairing: Pairing,
    seed: u64,
}

/// One game of a stage.
pub(super) struct Fixture {
    /// White's and Black's factor levels.
    pub(super) levels: [u64; 2],
    /// The pair's index in its stage.
    pub(super) pair: u64,
    /// The index of its opening among the run's.
    pub(super) opening: u64,
}

impl Stage {
    pub(super) fn screen(factors: usize, games: u64, seed: u64) -> Stage {
        Stage { name: tags::SCREEN, numbers: 1..games + 1, pairing: Pairing::Random(factors), seed }
    }

    pub(super) fn all_play_all(name: &'static str, first: u64, agents: Vec<u64>, games_each: u64) -> Stage {
        let pairings = (agents.len() * agents.len().saturating_sub(1) / 2) as u64;
        Stage {
            name,
            numbers: first..first + pairings * games_each,
            pairing: Pairing::AllPlayAll(agents, games_each),
            seed: 0,
        }
    }

    /// How many agents a round robin has; none in a screen, which draws new ones for each pair.
    pub(super) fn agents(&self) -> usize {
        if let Pairing::AllPlayAll(agents, _) = &self.pairing { agents.len() } else { 0 }
    }

    pub(super) fn fixture(&self, number: u64) -> Fixture {
        let index = number - self.numbers.start;
        let ([a, b], pair, swaps) = match &self.pairing {
            Pairing::Random(factors) => {
                let mut rng = Rng::derive(&[self.seed, u64::from_le_bytes(*b"screen.."), index / 2]);
                // An agent learns nothing from playing itself.
                let draws = std::iter::repeat_with(|| [(); 2].map(|()| rng.next_u64() >> (64 - factors)));
                ({ draws }.find(|[a, b]| a != b).unwrap_or_default(), index / 2, index % 2 == 1)
            }
            Pairing::AllPlayAll(agents, games_each) => {
                let pairing = index / games_each;
                let game = index % games_each;
                let second = (8 * pairing + 1).isqrt().div_ceil(2);
                let first = pairing - second * (second - 1) / 2;
                // With an odd number of games, the spare White goes to either side in turn.
                let swaps = (game + games_each % 2 * (first + second)) % 2 == 1;
                ([agents[first as usize], agents[second as usize]], pairing * games_each.div_ceil(2) + game / 2, swaps)
            }
        };

        Fixture {
            levels: if swaps { [b, a] } else { [a, b] },
            pair,
            opening: pair + if self.name == tags::FINAL { FINAL_PAIRS } else { 0 },
        }
    }

    /// The numbers of one shard. The two games of a pair stay together.
    pub(super) fn share(&self, (index, count): (u32, u32)) -> impl Iterator<Item = u64> + Clone + Send + '_ {
        self.numbers
            .clone()
            .filter(move |&number| count == 1 || self.fixture(number).pair % u64::from(count) == u64::from(index - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_robin_plays_every_ordered_pair_once() {
        let stage = Stage::all_play_all(tags::ROUND_ROBIN, 1, round_robin_agents(3, 64, 1), 2);
        let games: std::collections::HashSet<_> =
            stage.numbers.clone().map(|number| stage.fixture(number).levels).collect();
        assert_eq!((games.len(), stage.numbers.end), (42, 43));
        assert!(games.iter().all(|[white, black]| white != black));
    }

    #[test]
    fn sampled_agents_come_in_order_of_size() {
        let sizes: Vec<u32> = round_robin_agents(4, 13, 1).iter().map(|levels| levels.count_ones()).collect();
        assert_eq!(sizes, [4, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3]);
    }
}
