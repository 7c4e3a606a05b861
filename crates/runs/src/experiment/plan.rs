//! An experiment's rounds: a round robin, or a screen that goes on until it is precise enough and then a final.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use assay_common::Rng;
use assay_harness::plan::{
    Conditions, Halt, MAX_GAMES, Numbers, Opening, Pairing, Plan, Player, Round, Rounds, RunEvent,
};
use assay_harness::players::spec::EngineSpec;
use assay_pgn::tags;
use assay_rules::Color;
use assay_stats::{Encounter, FactorData, FactorModel};

use super::Experiment;
use super::config::{Design, Extent};
use super::stage::{Meeting, Schedule, Stage, round_robin_agents};

/// The random openings of a final start here, far from the screen's, so that they are fresh.
const FINAL_OPENINGS: u64 = 1 << 32;
/// The numbers and openings of the other stages start here, so that an extension of the screen moves none of them.
const APART_GAMES: u64 = 2 << 32;
const CHECK_GAMES: u64 = 3 << 32;
/// Unless the config says, each of them has this share of the screen's games, up to so many.
const ASIDE: (u64, u64) = (8, 500);
/// Fewer games than this for each factor tell nothing.
const LEAST_EACH: u64 = 10;

pub(super) struct StageRound<'a>(pub(super) &'a Experiment, pub(super) &'a Stage);

impl StageRound<'_> {
    fn meeting(&self, index: u64) -> Meeting {
        self.1.meeting(index, &self.0.factors, self.0.held(), self.0.seed())
    }
}

impl Round for StageRound<'_> {
    fn stage(&self) -> &str {
        self.1.name
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(self.1.numbers.clone())
    }

    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        if self.1.name == tags::CHECK { self.0.stronger.clone() } else { Vec::new() }
    }

    fn pair(&self, index: u64) -> u64 {
        self.meeting(index).pair
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let StageRound(experiment, stage) = *self;
        let Meeting { agents, pair } = self.meeting(index);
        let random_opening = stage.first_opening + pair;
        let first_number = if stage.name == tags::SCREEN { 1 } else { stage.numbers.start };
        // A file's openings go on where the last stage left off.
        let is_from_file = experiment.conditions.openings.count().is_some();
        let opening = if is_from_file { first_number / 2 + pair } else { random_opening };

        let digits = |agent: u64| {
            (0..experiment.factors.names.len()).map(|bit| if agent >> bit & 1 == 1 { '1' } else { '0' }).collect()
        };
        let mut tags = vec![
            (tags::STAGE, stage.name.into()),
            (tags::PAIR, (first_number + pair).to_string()),
            (tags::WHITE_FACTORS, digits(agents[0])),
            (tags::BLACK_FACTORS, digits(agents[1])),
        ];
        tags.extend(experiment.tags.iter().cloned());
        tags.extend(experiment.directions().map(|signs| (tags::DIRECTIONS, signs)));

        let engines = if stage.name == tags::CHECK { &experiment.stronger } else { &experiment.conditions.engines };
        let [white, black] = agents.map(|agent| experiment.player(engines, agent, random_opening));
        let players = [white?, black?];
        Ok(Pairing { players, opening: Opening::Book(opening), round: first_number + pair, tags })
    }
}

impl Plan for Experiment {
    type Findings = ();

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<(), Halt> {
        if let Some(openings) = self.conditions.openings.count().filter(|&count| 2 * count < self.planned_games()) {
            rounds.tell(RunEvent::Note(format!(
                "the file has only {openings} openings, so they will be played more than once"
            )));
        }

        let extents: Vec<Extent> = self.config.earlier.iter().copied().chain([self.config.extent()]).collect();
        match self.config.design {
            Some(Design::RoundRobin) => self.play_round_robin(&extents, rounds),
            _ => self.play_screen_and_final(&extents, rounds),
        }
    }
}

impl Experiment {
    fn player(&self, engines: &[Arc<EngineSpec>], agent: u64, opening: u64) -> Result<Player> {
        let on = self.factors.names.iter().enumerate().filter(|(bit, _)| agent >> bit & 1 == 1);
        let name = tags::agent_name(on.map(|(_, name)| name.as_str()));

        let mut options = Vec::new();
        if self.is_seeded {
            let seed = Rng::derive(&[self.seed(), opening, agent]).next_u64() >> 33;
            options.push(("Seed".into(), seed.to_string()));
        }
        options.extend(self.factors.options(agent));
        options.extend(self.weights_of(agent)?.map(|weights| ("FeatureWeights".into(), weights)));
        Ok(Player { engine: engines[self.factors.build_of(agent)].clone(), name, options, jitter: None })
    }

    /// The screen or the round robin, of a run that has not been extended.
    pub(super) fn first_stage(&self) -> Stage {
        let games = self.config.extent().games;
        if self.config.design == Some(Design::RoundRobin) {
            let agents = round_robin_agents(&self.factors, self.config.max_agents.unwrap_or_default(), self.seed());
            return Stage::all_play_all(tags::ROUND_ROBIN, 1, agents, games);
        }
        Stage { numbers: 1..games + 1, ..Stage::screen(1, 0, self.config.design == Some(Design::Mirror)) }
    }

    /// Each extension is one more round robin, of the games that it adds.
    fn play_round_robin(&self, extents: &[Extent], rounds: &mut dyn Rounds) -> Result<(), Halt> {
        let agents = round_robin_agents(&self.factors, self.config.max_agents.unwrap_or_default(), self.seed());
        let mut first = 1;
        let mut games_each = 0;
        for extent in extents {
            let stage =
                Stage::all_play_all(tags::ROUND_ROBIN, first, agents.clone(), extent.games.saturating_sub(games_each));
            rounds.play(&StageRound(self, &Stage { first_opening: first - 1, ..stage.clone() }))?;
            first = stage.numbers.end;
            games_each = games_each.max(extent.games);
        }
        Ok(())
    }

    /// Each extension adds to the screen, and has a final of its own. A final that was overtaken keeps its numbers and
    /// whatever games it got.
    fn play_screen_and_final(&self, extents: &[Extent], rounds: &mut dyn Rounds) -> Result<(), Halt> {
        let mut screen: Vec<Stage> = Vec::new();
        let mut last: Option<(Stage, Extent)> = None;
        for &extent in extents {
            let first_number = last.as_ref().map_or(1, |(stage, _)| stage.numbers.end);
            let before = screen.iter().map(Stage::games).sum();
            screen.push(Stage::screen(first_number, before, self.config.design == Some(Design::Mirror)));
            let model = self.play_screen(&mut screen, extent, rounds)?;

            let added = &screen[screen.len() - 1];
            if added.games() == 0 && last.as_ref().is_some_and(|(_, last)| last.final_games >= extent.final_games) {
                continue;
            }
            let games_each = extent.final_games.unwrap_or_default();
            let stage = Stage::all_play_all(tags::FINAL, added.numbers.end, self.finalists(&model), games_each);
            last = Some((Stage { first_opening: FINAL_OPENINGS + first_number - 1, ..stage }, extent));
        }

        if let Some((stage, _)) = last {
            rounds.play(&StageRound(self, &stage))?;
        }
        for stage in self.stages_aside(screen.iter().map(Stage::games).sum()) {
            rounds.play(&StageRound(self, &stage))?;
        }
        Ok(())
    }

    /// What follows a screen of so many games and its final: the held factors' games, and the stronger player's.
    pub(super) fn stages_aside(&self, screened: u64) -> Vec<Stage> {
        let usual = (screened / ASIDE.0).min(ASIDE.1) / 2 * 2;
        let tells = usual >= LEAST_EACH * self.free_bits().len() as u64;
        let held = u64::from(self.held().count_ones());
        let checked = self.config.check_games.unwrap_or(if self.config.is_fitted() && tells { usual } else { 0 });
        let mirrored = Schedule::Random { first_game: CHECK_GAMES, is_mirrored: true };

        let mut stages = vec![
            Stage::aside(tags::APART, APART_GAMES, held * usual.max(LEAST_EACH), Schedule::Apart),
            Stage::aside(tags::CHECK, CHECK_GAMES, checked, mirrored),
        ];
        stages.retain(|stage| stage.games() > 0);
        stages
    }

    /// Lengthens the last part of the screen until the whole has an extent's games and precision.
    fn play_screen(&self, screen: &mut [Stage], extent: Extent, rounds: &mut dyn Rounds) -> Result<FactorModel, Halt> {
        let before: u64 = screen.iter().map(Stage::games).sum();
        let last = screen.len() - 1;
        let mut games = extent.games.max(before);
        loop {
            screen[last].numbers.end = screen[last].numbers.start + games - before;
            if before > 0 {
                rounds.tell(RunEvent::Standing {
                    stage: tags::SCREEN,
                    line: String::new(),
                    done: before,
                    total: games,
                });
            }
            rounds.play(&StageRound(self, &screen[last]))?;

            let model = self.fit(screen, rounds, 2);
            let Some(wanted) = extent.precision.filter(|_| games < MAX_GAMES) else { return Ok(model) };
            let needed = model.widest_effect().map_or(u64::MAX, |widest| widest.games_for_margin(games, wanted));
            if needed <= games {
                return Ok(model);
            }

            // An estimate from few games tends to be too high, so a long way is gone in two steps. These steps decide
            // where the final's numbers start, and so are part of the stored format.
            let percent = if needed > 2 * games { 80 } else { 101 };
            games = (needed.min(5 * games) * percent / 100).next_multiple_of(100).min(MAX_GAMES);
        }
    }

    /// The agents of a screen's pairs, and how often each two met with each result. A game without one is left out.
    /// An agent is given by its [free bits](Experiment::free_bits) alone.
    pub(super) fn encounters(&self, screen: &[Stage], rounds: &dyn Rounds) -> (Vec<u64>, Vec<Encounter>) {
        let mut players = HashMap::new();
        let mut agents = Vec::new();
        let mut counts = BTreeMap::new();
        let free = self.free_bits();
        let white_points = |number: u64| rounds.result(number).map(|result| result.outcome.half_points(Color::White));
        let mut games = screen.iter().flat_map(|stage| (0..stage.games()).map(move |index| (stage, index)));

        while let Some((stage, index)) = games.next() {
            let second = games.next().and_then(|(stage, index)| white_points(stage.numbers.start + index));
            let Some(first) = white_points(stage.numbers.start + index) else { continue };
            let [white, black] = StageRound(self, stage).meeting(index).agents.map(|agent| {
                *players.entry(agent).or_insert_with(|| {
                    agents.push(free.iter().enumerate().map(|(place, bit)| (agent >> bit & 1) << place).sum());
                    agents.len() as u32 - 1
                })
            });
            *counts.entry((white, black, first, second)).or_insert(0) += 1;
        }

        let encounter = |((white, black, first, second), count)| Encounter { white, black, first, second, count };
        (agents, counts.into_iter().map(encounter).collect())
    }

    /// The model of a screen, with terms of up to `order` factors as far as its design and its games allow.
    fn fit(&self, screen: &[Stage], rounds: &dyn Rounds, order: usize) -> FactorModel {
        let (agents, encounters) = self.encounters(screen, rounds);
        let data = FactorData { factors: self.free_bits().len(), levels: &agents, encounters: &encounters };
        let is_mirrored = matches!(screen[0].pairing, Schedule::Random { is_mirrored: true, .. });
        data.fit_levels(if is_mirrored { 1 } else { data.supported_order(order) }, &self.factors.groups())
    }

    /// The model's favourites, the full set and the best single factor.
    fn finalists(&self, model: &FactorModel) -> Vec<u64> {
        let free = self.free_bits();
        let whole = |packed: u64| {
            free.iter().enumerate().fold(self.held(), |agent, (place, bit)| agent | (packed >> place & 1) << bit)
        };
        let best_single = (0..free.len()).map(|place| 1 << place).max_by_key(|&single| model.rank(single)).map(whole);
        let mut agents =
            Vec::from_iter(model.best_subsets(self.config.finalists.unwrap_or_default()).into_iter().map(whole));
        for agent in [self.factors.all_at(usize::MAX)].into_iter().chain(best_single) {
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        agents
    }
}
