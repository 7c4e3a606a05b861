//! Who plays game number n. It follows from the config and the seed alone, so any worker or machine can play it.
//! Stored runs work their games out again to resume, so nothing that is drawn here may ever change.

use std::collections::HashSet;
use std::ops::Range;

use assay_common::Rng;
use assay_pgn::tags;

use super::factors::Factors;

/// The agents of a round robin: every non-empty subset if they fit; otherwise the full set, the singles, the pairs,
/// and then random larger subsets.
pub(super) fn round_robin_agents(factors: &Factors, max_agents: usize, seed: u64) -> Vec<u64> {
    let bits = factors.names.len();
    let all = (1u64 << bits) - 1;
    let has_levels = !factors.groups().is_empty();
    if all <= max_agents as u64 {
        // A first level is a value like any other, and not the lack of something.
        return (u64::from(!has_levels)..=all).filter(|&agent| factors.is_agent(agent)).collect();
    }

    let singles = (0..bits).map(|a| 1 << a);
    let pairs = (0..bits).flat_map(|a| (a + 1..bits).map(move |b| 1 << a | 1 << b));
    let mut rng = Rng::derive(&[seed, u64::from_le_bytes(*b"subsets.")]);
    let draws = std::iter::repeat_with(|| if has_levels { factors.draw(&mut rng) } else { rng.next_u64() & all });
    // With levels there may be fewer agents than are asked for.
    let larger = draws.take(1000 * max_agents).filter(|agent| agent.count_ones() > 2);

    let mut seen = HashSet::new();
    let candidates =
        [factors.all_at(usize::MAX)].into_iter().chain(has_levels.then_some(0)).chain(singles).chain(pairs);
    candidates.chain(larger).filter(|&agent| factors.is_agent(agent) && seen.insert(agent)).take(max_agents).collect()
}

#[derive(Clone)]
pub(super) enum Schedule {
    /// Two fresh random agents for each pair of games, from this game of the screen on.
    Random { first_game: u64, is_mirrored: bool },
    /// One random agent against itself without one of the held factors, which take turns.
    Apart,
    /// Every two of the agents play this many games.
    AllPlayAll { agents: Vec<u64>, games_each: u64 },
}

/// A run of consecutive game numbers.
#[derive(Clone)]
pub(super) struct Stage {
    pub(super) name: &'static str,
    pub(super) numbers: Range<u64>,
    pub(super) pairing: Schedule,
    /// What is added to a pair's place to give the index of a random opening, so that each stage's are fresh.
    pub(super) first_opening: u64,
}

/// One game of a stage.
pub(super) struct Meeting {
    /// White and Black.
    pub(super) agents: [u64; 2],
    /// The pair's place in the screen or the round robin.
    pub(super) pair: u64,
}

impl Stage {
    /// A part of the screen, as yet without games.
    pub(super) fn screen(first_number: u64, first_game: u64, is_mirrored: bool) -> Stage {
        let pairing = Schedule::Random { first_game, is_mirrored };
        Stage { name: tags::SCREEN, numbers: first_number..first_number, pairing, first_opening: 0 }
    }

    pub(super) fn all_play_all(name: &'static str, first: u64, agents: Vec<u64>, games_each: u64) -> Stage {
        let pairings = (agents.len() * agents.len().saturating_sub(1) / 2) as u64;
        let numbers = first..first + pairings * games_each;
        Stage { name, numbers, pairing: Schedule::AllPlayAll { agents, games_each }, first_opening: 0 }
    }

    pub(super) fn games(&self) -> u64 {
        self.numbers.end - self.numbers.start
    }

    /// A stage beside the screen. Its numbers and its openings start at `first`.
    pub(super) fn aside(name: &'static str, first: u64, games: u64, pairing: Schedule) -> Stage {
        Stage { name, numbers: first + 1..first + 1 + games, pairing, first_opening: first }
    }

    /// The game at a place in the stage. Every agent of a screen has the `held` factors.
    pub(super) fn meeting(&self, index: u64, factors: &Factors, held: u64, seed: u64) -> Meeting {
        let (mut agents, pair, swaps) = match self.pairing {
            Schedule::Random { first_game, is_mirrored } => {
                let game = first_game + index;
                let mut rng = Rng::derive(&[seed, u64::from_le_bytes(*b"screen.."), game / 2]);
                let agents = loop {
                    let a = factors.draw(&mut rng);
                    let b = if is_mirrored { factors.draw_opposite(a, &mut rng) } else { factors.draw(&mut rng) };
                    // An agent learns nothing from playing itself.
                    if a | held != b | held {
                        break [a | held, b | held];
                    }
                };
                (agents, game / 2, game % 2 == 1)
            }
            Schedule::Apart => {
                let pair = index / 2;
                let agent = factors.draw(&mut Rng::derive(&[seed, u64::from_le_bytes(*b"apart..."), pair])) | held;
                let bits = Vec::from_iter((0..u64::BITS).map(|bit| 1 << bit).filter(|bit| held & bit != 0));
                ([agent, agent ^ bits[pair as usize % bits.len()]], pair, index % 2 == 1)
            }
            Schedule::AllPlayAll { ref agents, games_each } => {
                let pairing = index / games_each;
                let game = index % games_each;
                let second = (8 * pairing + 1).isqrt().div_ceil(2);
                let first = pairing - second * (second - 1) / 2;
                // With an odd number of games, the spare White goes to either side in turn.
                let swaps = (game + games_each % 2 * (first + second)) % 2 == 1;
                ([agents[first as usize], agents[second as usize]], pairing * games_each.div_ceil(2) + game / 2, swaps)
            }
        };

        agents.rotate_left(usize::from(swaps));
        Meeting { agents, pair }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn switches(count: usize) -> Factors {
        Factors::new(&Vec::from_iter((0..count).map(|number| format!("f{number}"))), &[]).unwrap()
    }

    #[test]
    fn a_round_robin_plays_every_ordered_pair_once() {
        let factors = switches(3);
        let stage = Stage::all_play_all(tags::ROUND_ROBIN, 1, round_robin_agents(&factors, 64, 1), 2);
        let games: HashSet<_> = (0..stage.games()).map(|index| stage.meeting(index, &factors, 0, 1).agents).collect();
        assert_eq!((games.len(), stage.numbers.end), (42, 43));
        assert!(games.iter().all(|[white, black]| white != black));
    }

    #[test]
    fn sampled_agents_come_in_order_of_size() {
        let sizes: Vec<u32> = round_robin_agents(&switches(4), 13, 1).iter().map(|agent| agent.count_ones()).collect();
        assert_eq!(sizes, [4, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3]);
    }
}
