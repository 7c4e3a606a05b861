//! Several patches in the same games, each with a sequential test of its own.

use assay_harness::plan::{GameResult, Halt, PairTally, Pairs, Player, Reading, Rounds, RunEvent, Stage};
use assay_stats::{Estimate, Observations, Scores, Sprt};

use super::design::Set;
use super::faults::Crashes;

/// A pair of games: the two sets that met, and their results.
type Meeting = ([Set; 2], [GameResult; 2]);

/// What the games have said about one patch.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// The results of the side that had it.
    pub(super) tally: PairTally,
    pub(super) passes: Option<bool>,
    pub(super) llr: f64,
    pub(super) bounds: [f64; 2],
    pub(super) elo: Option<Estimate>,
    /// Whether it left the screen over a crash.
    pub(super) is_accused: bool,
}

pub(super) struct Screen<'a> {
    pub(super) stage: Stage,
    pub(super) patches: Set,
    pub(super) names: &'a [String],
    pub(super) player: &'a dyn Fn(Set) -> Player,
    pub(super) test: Sprt,
    pub(super) most_pairs: u64,
}

/// The games of a screen, for a fit of all its patches at once. That takes each one's effect out of the others' noise.
struct Fit {
    patches: Set,
    games: Observations,
}

impl Fit {
    /// It starts with a won pair and a lost one for each patch, so that a few equal results do not pass for certain.
    fn new(patches: Set) -> Fit {
        let mut fit = Fit { patches, games: Observations::default() };
        for patch in patches.iter() {
            fit.add([Set::of(patch), Set::BASE], [0, 0]);
            fit.add([Set::of(patch), Set::BASE], [2, 2]);
        }
        fit
    }

    fn add(&mut self, [first, second]: [Set; 2], half_points: [u8; 2]) {
        let sign = |patch: usize| f32::from(first.has(patch)) - f32::from(second.has(patch));
        let row: Vec<f32> = self.patches.iter().map(sign).collect();
        let pair = self.games.games() as u64 / 2;
        for points in half_points {
            self.games.push(&row, points, pair);
        }
    }

    fn estimates(&self) -> impl Iterator<Item = (usize, Option<Estimate>)> {
        let regression = self.games.fit(self.patches.len(), self.patches.len());
        self.patches.iter().enumerate().map(move |(column, patch)| (patch, regression.worth(column)))
    }
}

impl Screen<'_> {
    /// A screen of several lasts as long as its slowest test, so their bounds close in.
    fn test_for(&self, scores: &Scores) -> Sprt {
        if self.patches.len() > 1 { self.test.triangular(scores) } else { self.test }
    }

    fn tell_standing(&self, rounds: &mut dyn Rounds, open: Set, evidence: &[Evidence]) {
        let scores: Vec<(usize, Scores)> = open.iter().map(|patch| (patch, evidence[patch].tally.scores())).collect();
        let brief = |(patch, scores): &(usize, Scores)| {
            let elo = scores.elo().unwrap_or(0.0);
            format!("{} {:.1} ({elo:+.0})", self.names[*patch], self.test.llr(scores))
        };
        let line = match &scores[..] {
            [(_, only)] => self.test_for(only).standing(only),
            several => format!("LLR (Elo): {}", several.iter().map(brief).collect::<Vec<_>>().join(", ")),
        };

        let done = 2 * self.stage.pairs;
        let to_go = scores.iter().map(|(_, scores)| self.test_for(scores).games_to_go(scores)).max().unwrap_or(0);
        let total = done.saturating_add(to_go).min(2 * self.most_pairs);
        rounds.tell(RunEvent::Standing { stage: self.stage.name(), line, done, total });
    }

    fn offer_readings(&self, rounds: &mut dyn Rounds, open: Set, evidence: &[Evidence]) {
        let reading = |patch: usize| {
            let subject = format!("{}, {}", self.names[patch], self.stage.name());
            let scores = evidence[patch].tally.scores();
            Reading::llr(&subject, 2 * self.stage.pairs, self.test.llr(&scores), self.test_for(&scores).bounds())
        };
        rounds.offer(&|| open.iter().map(reading).collect());
    }

    /// Plays every row of the design equally often. A row's pairs follow each other, so that its engines keep running.
    fn play_round(&mut self, rounds: &mut dyn Rounds, open: Set) -> Result<Vec<Meeting>, Halt> {
        let design = open.design();
        let players: Vec<[Player; 2]> = design.iter().map(|sets| sets.map(self.player)).collect();
        let done = self.stage.pairs;
        let mut pairs_a_row = self.stage.next_round().div_ceil(design.len() as u64);
        // Only a round of one row keeps its games when a higher limit lets it go on.
        if design.len() == 1 {
            pairs_a_row = pairs_a_row.min(self.most_pairs - done);
        }

        let row_of = |place: u64| ((place - done) / pairs_a_row) as usize;
        let pairs = Pairs {
            engines: players.iter().flatten().map(|player| player.engine.clone()).collect(),
            count: pairs_a_row * design.len() as u64,
            players: &|place| players[row_of(place)].clone(),
            shows_options: false,
        };
        let results = self.stage.play(rounds, &pairs)?;
        Ok(results.into_iter().map(|(place, pair)| (design[row_of(place)], pair)).collect())
    }

    /// Plays until each patch is decided. One that is leaves the design. Gives the evidence by place.
    ///
    /// A patch that may be behind a crash leaves it too, without a verdict.
    pub(super) fn play(mut self, rounds: &mut dyn Rounds, crashes: &mut Crashes) -> Result<Vec<Evidence>, Halt> {
        let patches = self.patches;
        let mut evidence = vec![Evidence::default(); self.names.len()];
        let mut fit = Fit::new(patches);
        let mut open = patches;
        self.offer_readings(rounds, open, &evidence);

        while !open.is_empty() && self.stage.pairs < self.most_pairs {
            self.tell_standing(rounds, open, &evidence);
            for (sets, pair) in self.play_round(rounds, open)? {
                let reversed = [pair[1].clone(), pair[0].clone()];
                for (build, has_crashed) in sets.into_iter().zip(PairTally::crashed(&pair)) {
                    if has_crashed {
                        crashes.note(build);
                    }
                }

                let mut is_new = false;
                for patch in open.iter() {
                    is_new |= evidence[patch].tally.add(if sets[0].has(patch) { &pair } else { &reversed });
                }
                if is_new {
                    fit.add(sets, PairTally::points(&pair));
                }
            }

            self.offer_readings(rounds, open, &evidence);
            let accused = crashes.culprits().with(crashes.suspects());
            for patch in open.iter() {
                let Evidence { tally, passes, llr, bounds, is_accused, .. } = &mut evidence[patch];
                *llr = self.test.llr(&tally.scores());
                *bounds = self.test_for(&tally.scores()).bounds();
                if accused.has(patch) {
                    *is_accused = true;
                    open = open.without(Set::of(patch));
                    continue;
                }

                *passes = self.test_for(&tally.scores()).verdict(&tally.scores());
                if passes.is_some() || tally.is_stale() {
                    open = open.without(Set::of(patch));
                }
                if let (Some(passes), 2..) = (passes, patches.len()) {
                    let bound = if *passes { "upper" } else { "lower" };
                    let games = tally.played();
                    let step = format!("{} reaches the {bound} bound after {games} games", self.names[patch]);
                    rounds.tell(RunEvent::Step(step));
                }
            }
        }

        if patches.len() == 1 {
            for patch in patches.iter() {
                evidence[patch].elo = evidence[patch].tally.estimate();
            }
        } else {
            for (patch, elo) in fit.estimates() {
                evidence[patch].elo = elo;
            }
        }
        Ok(evidence)
    }
}
