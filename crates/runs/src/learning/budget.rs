//! How a run's minutes are shared among its steps.

use super::gate;
use super::journal::{Finished, Lesson, Step};

/// The shares of the whole time for the self-play of each sort of step.
const VALUES_SHARE: f64 = 0.02;
const WEIGHTS_SHARE: f64 = 0.05;
const NETWORK_SHARE: f64 = 0.2;
/// A network that would get less than this is not begun.
const LEAST_SHARE: f64 = 0.05;
/// The most for a gate, and that of the last match.
const GATE_SHARE: f64 = 0.025;
const MEASUREMENT_SHARE: f64 = 0.04;

/// The clock of every match, and about the seconds that a pair of games takes with it.
pub(super) const TIME_CONTROL: &str = "0.1+0.001";
const PAIR_SECONDS: f64 = 0.6;
const LEAST_PAIRS: u64 = 16;

/// The nodes of a move in a run of one hour of one core. They grow with the root of the effort.
const NODES: f64 = 300.0;
/// A network learns more from many poor games than from a few good ones, if its labels look ahead.
const NETWORK_NODES: f64 = 70.0;
const LOOKAHEAD: f32 = 0.6;

pub(super) struct Budget {
    pub(super) seconds: f64,
    /// The games that are played at once in a match, and in self-play.
    pub(super) workers: usize,
    pub(super) players: usize,
    /// Whether the variant still needs values and weights.
    pub(super) lacks_weights: bool,
}

impl Budget {
    fn pairs(&self, share: f64) -> u64 {
        ((share * self.seconds * self.workers as f64 / PAIR_SECONDS) as u64).clamp(LEAST_PAIRS, gate::MAX_PAIRS)
    }

    pub(super) fn measurement_pairs(&self) -> u64 {
        self.pairs(MEASUREMENT_SHARE)
    }

    /// The step after these, if there is time for one. There is always time for a first network.
    pub(super) fn next_step(&self, finished: &[Finished], now: f64) -> Option<Step> {
        let (lesson, seconds) = match finished.last() {
            None if self.lacks_weights => (Lesson::Values, VALUES_SHARE * self.seconds),
            Some(last) if last.step.lesson == Lesson::Values => (Lesson::Weights, WEIGHTS_SHARE * self.seconds),
            Some(last) if last.step.lesson == Lesson::Network => (Lesson::Network, self.later_network(last, now)?),
            _ => (Lesson::Network, NETWORK_SHARE * self.seconds),
        };

        let core_hours = self.seconds * self.players as f64 / 3600.0;
        let usual_nodes = if lesson == Lesson::Network { NETWORK_NODES } else { NODES };
        let nodes = (usual_nodes * core_hours.sqrt().clamp(0.5, 20.0)) as u64;
        let gate_pairs = self.pairs(GATE_SHARE);
        Some(Step {
            number: finished.len() + 1,
            lesson,
            nodes,
            plays_until: now + seconds,
            gate_pairs,
            lookahead: Some(LOOKAHEAD),
        })
    }

    /// The seconds of self-play for one more network. The last one takes all that is left.
    fn later_network(&self, last: &Finished, now: f64) -> Option<f64> {
        // Training takes longer each time, since it reads all games so far.
        let training_and_gate = 1.3 * (last.ended - last.step.plays_until);
        let left = (1.0 - MEASUREMENT_SHARE) * self.seconds - now - training_and_gate;
        let usual = NETWORK_SHARE * self.seconds;
        let is_last = left < 1.5 * usual + training_and_gate;
        (left >= LEAST_SHARE * self.seconds).then_some(if is_last { left } else { usual })
    }
}

#[test]
fn the_steps_fill_the_time_and_more_time_adds_networks() {
    let mut finished = Vec::new();
    let mut now = 0.0;
    let mut lessons_after = |seconds: f64| {
        let budget = Budget { seconds, workers: 2, players: 2, lacks_weights: true };
        while let Some(step) = budget.next_step(&finished, now) {
            now = step.plays_until + 60.0;
            finished.push(Finished { step, positions: 0, gate: super::Gain([0; 5]), is_kept: true, ended: now });
        }

        assert!((0.9..=0.96).contains(&(now / seconds)), "{now} of {seconds}");
        finished.iter().map(|finished| finished.step.lesson).collect::<Vec<_>>()
    };

    let first = lessons_after(1800.0);
    assert_eq!(first[..4], [Lesson::Values, Lesson::Weights, Lesson::Network, Lesson::Network]);
    assert!(lessons_after(3600.0).len() > first.len());
}
