//! The course of a bisection: matches that narrow the suspects down, and then a test of the likeliest against its parent.

use assay_harness::plan::{Halt, PairTally, Player, Rounds, RunEvent, Stage};
use assay_stats::{EloModel, Sprt};

use super::belief::{Belief, Matches};

/// A commit is put to the test once it is the culprit with this chance.
const SUSPICION: f64 = 0.8;
/// So many tests share the rate of error. A loss that outlasts them is not one commit's.
const TRIALS: usize = 3;
/// A test looks for this share of the expected loss, up to so many Elo, and misses that at this rate.
const TRIED_SHARE: f64 = 0.75;
const MOST_TRIED: f64 = 150.0;
const MISS_RATE: f64 = 0.1;
/// The pairs of a round. Each round may need two builds.
const ROUND_PAIRS: [u64; 2] = [32, 2000];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// The commit at this place lost to the one before it.
    Culprit(usize),
    NoLoss,
    /// The last commit seems weaker than the first, and no suspect lost by itself.
    Spread,
    /// The games ran out, or only repeat.
    Undecided,
}

pub struct BisectionFindings {
    pub finding: Finding,
    pub(super) matches: Matches,
    /// Each suspect's place, and its results against the commit before it.
    pub(super) trials: Vec<(usize, PairTally)>,
    pub(super) belief: Belief,
}

impl BisectionFindings {
    pub(super) fn games(&self) -> u64 {
        self.matches.values().map(PairTally::played).sum()
    }
}

pub(super) struct Method {
    pub(super) commits: usize,
    pub(super) least_loss: f64,
    pub(super) alpha: f64,
    pub(super) most_games: u64,
    pub(super) round_games: Option<u64>,
}

impl Method {
    /// Plays the likeliest culprit against the commit before it, on fresh games.
    fn try_suspect(
        &self,
        rounds: &mut dyn Rounds,
        player: &dyn Fn(usize) -> Player,
        found: &mut BisectionFindings,
    ) -> Result<Option<Finding>, Halt> {
        let suspect = found.belief.suspect();
        let loss = (TRIED_SHARE * found.belief.loss(suspect)).max(self.least_loss).min(MOST_TRIED).ceil();
        let test = Sprt::new([0.0, loss], self.alpha / TRIALS as f64, MISS_RATE, EloModel::Logistic)
            .map_err(anyhow::Error::new)?;

        let stage =
            Stage::later("confirmation", &format!("{} {suspect}", found.trials.len())).with_rounds_of(self.round_games);
        let most_pairs = (self.most_games - found.games()).div_ceil(2);
        let (tally, has_lost) = stage.play_sprt(rounds, &[player(suspect - 1), player(suspect)], &test, most_pairs)?;
        let tally = tally.reversed();
        found.matches.entry([suspect - 1, suspect]).or_default().merge(&tally);
        found.trials.push((suspect, tally));

        Ok(match has_lost {
            Some(true) => Some(Finding::Culprit(suspect)),
            Some(false) => (found.trials.len() == TRIALS).then_some(Finding::Spread),
            None => Some(Finding::Undecided),
        })
    }

    /// Plays the match that tells most.
    fn search(
        &self,
        rounds: &mut dyn Rounds,
        player: &dyn Fn(usize) -> Player,
        stage: &mut Stage,
        found: &mut BisectionFindings,
    ) -> Result<Option<Finding>, Halt> {
        let suspect = found.belief.suspect();
        let line =
            format!("{} is the likeliest, at {:.0}%", player(suspect).name, 100.0 * found.belief.chance(suspect));
        rounds.tell(RunEvent::Standing { stage: stage.name(), line, done: 2 * stage.pairs, total: 0 });

        let ([first, last], pairs) = found.belief.best_match();
        let pairs = pairs.clamp(ROUND_PAIRS[0], ROUND_PAIRS[1]).max(self.round_games.unwrap_or(0).div_ceil(2));
        let tally = found.matches.entry([first, last]).or_default();
        stage.play_match(rounds, &[player(last), player(first)], pairs, tally)?;
        Ok(tally.is_stale().then_some(Finding::Undecided))
    }

    pub(super) fn play(
        &self,
        rounds: &mut dyn Rounds,
        player: &dyn Fn(usize) -> Player,
    ) -> Result<BisectionFindings, Halt> {
        let belief = |matches: &Matches| Belief::new(self.commits, self.least_loss, matches);
        let mut found = BisectionFindings {
            finding: Finding::Undecided,
            belief: belief(&Matches::new()),
            matches: Matches::new(),
            trials: Vec::new(),
        };
        let mut stage = Stage::first("search");

        loop {
            let finding = if found.belief.no_loss >= 1.0 - self.alpha {
                Some(Finding::NoLoss)
            } else if found.games() >= self.most_games {
                Some(Finding::Undecided)
            } else if found.games() > 0 && found.belief.chance(found.belief.suspect()) >= SUSPICION {
                self.try_suspect(rounds, player, &mut found)?
            } else {
                self.search(rounds, player, &mut stage, &mut found)?
            };

            found.belief = belief(&found.matches);
            if let Some(finding) = finding {
                return Ok(BisectionFindings { finding, ..found });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::{Simulation, player};

    fn bisect(least_loss: f64, strength: impl Fn(usize) -> f64, seed: u64) -> BisectionFindings {
        let method = Method { commits: 65, least_loss, alpha: 0.05, most_games: u64::MAX, round_games: None };
        method.play(&mut Simulation::new(seed), &|commit| player(strength(commit))).unwrap()
    }

    #[test]
    fn a_loss_of_20_elo_among_64_commits_is_found_in_the_games_of_six_tests() {
        const SEEDS: u64 = 200;
        let sprt = Sprt::new([0.0, 5.0], 0.05, 0.05, EloModel::Logistic).unwrap();
        let (mut right, mut games, mut one_test) = (0, 0, 0);
        for seed in 0..SEEDS {
            let culprit = 1 + seed as usize * 7 % 64;
            let found = bisect(5.0, |commit| if commit >= culprit { -20.0 } else { 0.0 }, seed);
            right += u64::from(found.finding == Finding::Culprit(culprit));
            games += found.games();

            // The default test of that very commit, which is over sooner than one of a commit that lost nothing.
            let players = [player(-20.0), player(0.0)];
            one_test += Stage::first("")
                .play_sprt(&mut Simulation::new(seed), &players, &sprt, u64::MAX / 4)
                .unwrap()
                .0
                .played();
        }

        println!("{right} of {SEEDS} right, in {} games; one test takes {}", games / SEEDS, one_test / SEEDS);
        assert!(20 * right >= 19 * SEEDS && games <= 6 * one_test, "{right} right, {games} games against {one_test}");
    }

    #[test]
    fn no_commit_is_blamed_that_lost_nothing() {
        let blamed = |strength: fn(usize) -> f64, seed| match bisect(20.0, strength, seed).finding {
            Finding::Culprit(commit) => strength(commit) >= strength(commit - 1),
            _ => false,
        };
        let rise_and_fall = |commit: usize| [0.0, 60.0, -40.0, -10.0][commit / 20];
        assert!((0..100).filter(|&seed| blamed(|_| 0.0, seed) || blamed(rise_and_fall, seed)).count() <= 5);
        assert!((0..40).filter(|&seed| bisect(20.0, |_| 0.0, seed).finding == Finding::NoLoss).count() >= 38);
    }
}
