//! The rounds of a tuning: the search, and then the confirmation of what it found.

use anyhow::anyhow;
use assay_harness::plan::{
    Conditions, GameResult, Halt, PairTally, Pairs, Plan, Player, Reading, Rounds, RunEvent, Stage,
};
use assay_stats::Estimate;
use assay_stats::tuning::{Barrier, Climb, Coupling, Crashes, Profile, Search, Spsa, is_borne_out};

use super::Tuning;

/// The most places of the search that are kept for its path.
const PATH_POINTS: u64 = 100;
/// A search gives up when so many pairs have crashed since the last barrier, and they are most of its pairs.
const HOPELESS_CRASHES: u64 = 64;

pub struct TuningFindings {
    /// The best values by the search.
    pub found: Vec<f64>,
    pub profiles: Vec<Profile>,
    pub couplings: Vec<Coupling>,
    /// The best values after so many games.
    pub path: Vec<(u64, Vec<f64>)>,
    pub barriers: Vec<Barrier>,
    /// The search's pairs that a crash kept from being scored, and its games that were lost on time.
    pub crashed_pairs: u64,
    pub time_losses: u64,
    pub search_games: u64,
    /// The results of the found values against the start, without the pairs in which either crashed.
    pub confirmation: PairTally,
    /// The pairs of the confirmation in which the found values crashed, and the start did.
    pub final_crashes: [u64; 2],
    pub final_games: u64,
    pub is_start: bool,
}

impl TuningFindings {
    /// What the found values gain over the start; `None` without a confirmation.
    pub fn gain(&self) -> Option<Estimate> {
        self.confirmation.estimate()
    }

    /// Whether the found values are better advice than the start.
    pub fn is_recommended(&self) -> bool {
        let is_sound = self.final_crashes[0] <= 2 * self.final_crashes[1];
        !self.is_start && is_sound && (self.final_games == 0 || self.gain().is_some_and(is_borne_out))
    }
}

/// What the search has met on its way, beside strength.
struct Mishaps {
    crashes: Crashes,
    barriers: Vec<Barrier>,
    crashed_pairs: u64,
    time_losses: u64,
    /// Since the last barrier: the pairs, and those that crashed.
    recent: [u64; 2],
}

impl Mishaps {
    /// Notes a pair, and says whether it can be scored.
    fn note(&mut self, values: [Vec<f64>; 2], pair: &[GameResult; 2]) -> bool {
        let crashed = PairTally::crashed(pair);
        for (values, has_crashed) in values.into_iter().zip(crashed) {
            self.crashes.add(values, has_crashed);
        }

        let has_crash = crashed.contains(&true);
        self.time_losses += pair.iter().filter(|game| game.culprit.is_some() && !game.is_crash()).count() as u64;
        self.crashed_pairs += u64::from(has_crash);
        self.recent = [self.recent[0] + 1, self.recent[1] + u64::from(has_crash)];
        !has_crash
    }

    fn is_hopeless(&self) -> bool {
        let [pairs, crashed] = self.recent;
        crashed >= HOPELESS_CRASHES && 2 * crashed > pairs
    }
}

impl Tuning {
    fn player(&self, name: &str, values: &[f64]) -> Player {
        let options = self.parameters.iter().zip(values).map(|(parameter, &value)| parameter.setting(value)).collect();
        Player { name: name.into(), options, ..Player::of(&self.conditions.engines[0]) }
    }

    pub fn start(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.dimension.start).collect()
    }

    pub fn describe_barrier(&self, barrier: &Barrier) -> String {
        let side = if barrier.is_above { "above" } else { "below" };
        let [min, max] = barrier.ends;
        let name = &self.parameters[barrier.dimension].name;
        format!("{name} crashes the engine at {} and {side}, so it is kept from {min} to {max}", barrier.value)
    }

    fn new_search(&self) -> Box<dyn Search> {
        let seed = self.conditions.openings.seed();
        let round_pairs = self.config.round_games.map(|games| games.div_ceil(2));
        let dimensions = self.parameters.iter().map(|parameter| (parameter.dimension, parameter.step));
        match self.config.planned_games {
            Some(games) => Box::new(Spsa::new(&Vec::from_iter(dimensions), seed, games.div_ceil(2), round_pairs)),
            None => Box::new(Climb::new(&Vec::from_iter(dimensions.map(|both| both.0)), seed, round_pairs)),
        }
    }

    /// The values at the end of a path.
    fn readings(&self, path: &[(u64, Vec<f64>)]) -> Vec<Reading> {
        let Some((games, values)) = path.last() else { return Vec::new() };
        let named = self.parameters.iter().map(|parameter| parameter.name.clone()).zip(values);
        named.map(|(name, &value)| Reading { name, games: *games, value, bounds: None }).collect()
    }

    fn search(&self, rounds: &mut dyn Rounds) -> Result<TuningFindings, Halt> {
        let all_pairs = self.config.games.unwrap_or_default().div_ceil(2);
        let dimensions = Vec::from_iter(self.parameters.iter().map(|parameter| parameter.dimension));
        let crashes = Crashes::new(&dimensions);
        let mut mishaps = Mishaps { crashes, barriers: Vec::new(), crashed_pairs: 0, time_losses: 0, recent: [0; 2] };
        let mut search = self.new_search();
        let mut stage = Stage::first("search");
        let mut path = vec![(0, self.start())];
        rounds.offer(&|| self.readings(&path));

        while stage.pairs < all_pairs {
            let done = stage.pairs;
            rounds.tell(RunEvent::Standing {
                stage: stage.name(),
                line: String::new(),
                done: 2 * done,
                total: 2 * all_pairs,
            });
            let players = |place: u64| {
                let [first, second] = search.trial(place);
                [self.player("trial A", &first), self.player("trial B", &second)]
            };
            let count = search.round_pairs().min(all_pairs - done);
            let results =
                stage.play(rounds, &Pairs { engines: Vec::new(), count, players: &players, shows_options: true })?;

            let mut score = |(place, pair): &(u64, [GameResult; 2])| {
                (*place, mishaps.note(search.trial(*place), pair).then(|| PairTally::points(pair)))
            };
            let scored: Vec<_> = results.iter().map(&mut score).collect();
            search.learn(&scored);
            self.avoid_crashes(rounds, &mut *search, &mut mishaps)?;

            if stage.pairs * PATH_POINTS / all_pairs > done * PATH_POINTS / all_pairs {
                path.push((2 * stage.pairs, search.values()));
                rounds.offer(&|| self.readings(&path));
            }
        }

        Ok(TuningFindings {
            is_start: search.values() == self.start(),
            found: search.values(),
            profiles: search.profiles(),
            couplings: search.couplings(),
            barriers: mishaps.barriers,
            crashed_pairs: mishaps.crashed_pairs,
            time_losses: mishaps.time_losses,
            search_games: 2 * all_pairs,
            confirmation: PairTally::default(),
            final_crashes: [0; 2],
            final_games: 0,
            path,
        })
    }

    fn avoid_crashes(
        &self,
        rounds: &mut dyn Rounds,
        search: &mut dyn Search,
        mishaps: &mut Mishaps,
    ) -> Result<(), Halt> {
        while let Some(barrier) = mishaps.crashes.next_barrier() {
            search.narrow(barrier.dimension, barrier.ends);
            rounds.tell(RunEvent::Note(self.describe_barrier(&barrier)));
            mishaps.barriers.retain(|old| (old.dimension, old.is_above) != (barrier.dimension, barrier.is_above));
            mishaps.barriers.push(barrier);
            mishaps.recent = [0; 2];
        }

        let [pairs, crashed] = mishaps.recent;
        if mishaps.is_hopeless() {
            return Err(Halt::Failed(anyhow!(
                "the engine failed in {crashed} of {pairs} pairs of games, and no parameter's values explain it; \
                 the games' AssayFault and AssayReplay tags say how"
            )));
        }
        Ok(())
    }

    /// Plays the found values against the start. Other values, as after more games of search, get games of their own.
    fn confirm(&self, rounds: &mut dyn Rounds, findings: &mut TuningFindings) -> Result<(), Halt> {
        let count = self.config.final_games.unwrap_or_default().div_ceil(2);
        if findings.is_start || count == 0 {
            return Ok(());
        }

        let players = [self.player("found", &findings.found), self.player("start", &self.start())];
        let mut stage = Stage::later("confirmation", &format!("{:?}", players[0].options));
        let pairs = Pairs { engines: Vec::new(), count, players: &|_| players.clone(), shows_options: true };
        for (_, pair) in stage.play(rounds, &pairs)? {
            match PairTally::crashed(&pair) {
                [false, false] => _ = findings.confirmation.add(&pair),
                crashed => (0..2).for_each(|player| findings.final_crashes[player] += u64::from(crashed[player])),
            }
        }
        findings.final_games = 2 * count;
        Ok(())
    }
}

impl Plan for Tuning {
    type Findings = TuningFindings;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<TuningFindings, Halt> {
        let mut findings = self.search(rounds)?;
        self.confirm(rounds, &mut findings)?;
        Ok(findings)
    }
}
