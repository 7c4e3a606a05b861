//! Games between players of known strength, for the tests of plans.

use std::collections::HashMap;
use std::sync::Arc;

use assay_common::Rng;
use assay_harness::game::clock::Limits;
use assay_harness::plan::{GameResult, Halt, Player, Round, Rounds};
use assay_harness::players::spec::EngineSpec;
use assay_rules::{Color, Outcome};

pub(crate) fn player(elo: f64) -> Player {
    Player::of(&Arc::new(EngineSpec::new(&elo.to_string(), Default::default(), Vec::new(), Limits::default())))
}

/// Stands in for the runner. A player's name is its Elo.
pub(crate) struct Simulation {
    random: Rng,
    results: HashMap<u64, GameResult>,
}

impl Simulation {
    pub(crate) fn new(seed: u64) -> Simulation {
        Simulation { random: Rng::new(seed), results: HashMap::new() }
    }
}

impl Rounds for Simulation {
    fn play_watched(&mut self, round: &dyn Round, _: &mut dyn assay_harness::plan::Watcher) -> Result<(), Halt> {
        self.results.clear();
        for index in 0..round.numbers().count() {
            let [white, black] = round.pairing(index)?.players.map(|player| player.name.parse::<f64>().unwrap());
            let score = 1.0 / (1.0 + 10f64.powf((black - white) / 400.0));
            let draw = 2.0 * score * (1.0 - score);
            let outcome = match self.random.below(1 << 30) as f64 / f64::from(1 << 30) {
                luck if luck < score - draw / 2.0 => Outcome::Win(Color::White),
                luck if luck < score + draw / 2.0 => Outcome::Draw,
                _ => Outcome::Win(Color::Black),
            };
            let result = GameResult {
                outcome,
                ending: "".into(),
                culprit: None,
                moves_key: self.random.next_u64(),
                course: None,
            };
            self.results.insert(round.numbers().get(index), result);
        }
        Ok(())
    }

    fn result(&self, number: u64) -> Option<GameResult> {
        self.results.get(&number).cloned()
    }
}
