//! A discovery's games: the new weights against the baseline, and an experiment on the new features.

use std::sync::Arc;

use anyhow::{Context, Result};
use assay_common::Rng;
use assay_harness::game::clock::Limits;
use assay_harness::plan::{Conditions, Halt, PairTally, Pairs, Plan, Player, Rounds, Stage};
use assay_harness::players::spec::EngineSpec;
use assay_pgn::tags;
use assay_rules::Color;
use assay_stats::{Encounter, FactorData, FactorModel};

use super::Discovery;
use super::search::{BASELINE, Searched, WEIGHTS};

/// The experiment's limit, as in `assay run`.
pub(crate) const EFFECT_NODES: u64 = 400;

/// What the games show. There are none if nothing was found.
#[derive(Default)]
pub struct Proof {
    pub(super) tally: PairTally,
    pub(super) model: Option<FactorModel>,
    pub(super) effect_games: u64,
}

impl Plan for Discovery {
    type Findings = Proof;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<Proof, Halt> {
        let searched = self.searched.get().ok_or(Halt::Unfinished)?;
        let mut proof = Proof::default();
        if searched.kept.is_empty() {
            return Ok(proof);
        }

        let players = self.players[..2].iter().map(Player::of).collect::<Vec<_>>();
        let pairs = self.config.games.unwrap_or_default().div_ceil(2);
        Stage::later("match", &self.budget()).play_match(
            rounds,
            &[players[0].clone(), players[1].clone()],
            pairs,
            &mut proof.tally,
        )?;

        let pairs = self.config.effect_games.unwrap_or_default().div_ceil(2);
        if pairs > 0 {
            proof.model = Some(self.play_experiment(searched, pairs, rounds)?);
            proof.effect_games = 2 * pairs;
        }
        Ok(proof)
    }
}

impl Discovery {
    /// The engine with the new weights, with the baseline, and as the experiment's agents.
    pub(super) fn players(&self, engine: &EngineSpec) -> Result<Vec<Arc<EngineSpec>>> {
        let folder = std::path::absolute(self.search_folder())?;
        let with = |name: &str, file: &str, limits: &Limits| {
            let mut spec = engine.renamed(&format!("{name}, {}", self.budget()));
            spec.options.push(("Weights".into(), folder.join(file).to_string_lossy().into_owned()));
            Arc::new(EngineSpec { limits: limits.clone(), ..spec })
        };

        let short = Limits::new(None, Some(EFFECT_NODES), None)?;
        Ok(vec![
            with("discovered", WEIGHTS, &engine.limits),
            with("baseline", BASELINE, &engine.limits),
            with("agents", WEIGHTS, &short),
        ])
    }

    /// The two subsets of the features that meet in a pair. They differ.
    fn subsets(&self, features: usize, pair: u64) -> [u64; 2] {
        let mut rng = Rng::derive(&[self.seed(), u64::from_le_bytes(*b"discover"), pair]);
        loop {
            let subsets = [(); 2].map(|()| rng.next_u64() >> (64 - features));
            if subsets[0] != subsets[1] {
                return subsets;
            }
        }
    }

    /// The baseline with some of the new features, and with weights that suit those.
    fn agent(&self, searched: &Searched, subset: u64) -> Result<Player> {
        let place_of = |name: &str| searched.kept.iter().position(|kept| kept.name == name);
        let has = |name: &str| place_of(name).is_none_or(|place| subset >> place & 1 == 1);
        let names = searched.kept.iter().map(|kept| kept.name.as_str());

        let mut options = Vec::from_iter(names.clone().map(|name| (format!("Eval_{name}"), has(name).to_string())));
        options.push(("FeatureWeights".into(), searched.fit.option_for(has)?));
        Ok(Player { name: tags::agent_name(names.filter(|name| has(name))), options, ..Player::of(&self.players[2]) })
    }

    fn play_experiment(&self, searched: &Searched, count: u64, rounds: &mut dyn Rounds) -> Result<FactorModel, Halt> {
        let factors = searched.kept.len();
        // A fit that can be solved with every feature can be with any subset.
        let full = self.agent(searched, u64::MAX).context("the agents have no weights")?;
        let players = |pair| {
            self.subsets(factors, pair).map(|subset| self.agent(searched, subset).unwrap_or_else(|_| full.clone()))
        };
        let pairs = Pairs { engines: vec![self.players[2].clone()], count, players: &players, shows_options: false };

        let mut levels = Vec::new();
        let mut encounters = Vec::new();
        for (pair, results) in Stage::later("effects", &self.budget()).play(rounds, &pairs)? {
            let [first, second] = results.map(|result| result.outcome.half_points(Color::White));
            let white = levels.len() as u32;
            encounters.push(Encounter { white, black: white + 1, first, second: Some(second), count: 1 });
            levels.extend(self.subsets(factors, pair));
        }

        let data = FactorData { factors, levels: &levels, encounters: &encounters };
        Ok(data.fit(data.supported_order(2)))
    }
}
