//! The course of a patch test: screens, a second look at what failed, races between alternatives, and a confirmation.
//!
//! A screen measures each patch as an average over the others, which is the truth about it only as far as patches do
//! not interact. The steps after it are cheap while that holds, and test patches alone where it does not.

use assay_harness::plan::{Halt, Player, Rounds, Stage};
use assay_stats::{EloModel, Estimate, Sprt};

use super::design::Set;
use super::faults::{Crashes, loses_on_time};
use super::findings::{Duel, Flaw, PatchFindings, PatchOutcome, Verdict};
use super::screen::{Evidence, Screen};

/// A patch that passes a screen with others can still fail one test after it. That gets this share of `beta`, and
/// the screen gets the rest.
const LATER_SHARE: f64 = 0.2;
/// A second look asks whether a patch is better alone than in the screen by this many widths of the bounds, at these
/// error rates. So it costs about a twentieth of a test.
const SECOND_LOOK_WIDTHS: f64 = 4.0;
const SECOND_LOOK_RATES: [f64; 2] = [0.01, 0.1];
/// The p-value from which a set falls short of its parts. It is low since the parts were picked for looking good.
const SHORTFALL_P_VALUE: f64 = 0.002;
/// Hypotheses that are worked out from others stay within this, which is a limit for both models of Elo.
const WIDEST_HYPOTHESIS: f64 = 200.0;

pub(super) struct Method {
    pub(super) names: Vec<String>,
    /// For each patch, those that it cannot share a build with.
    pub(super) conflicts: Vec<Set>,
    /// The commits from the past of the base. They are measured, and are no candidates for a merge.
    pub(super) past: Set,
    pub(super) hypotheses: [f64; 2],
    pub(super) alpha: f64,
    pub(super) beta: f64,
    pub(super) model: EloModel,
    /// The limits at which a patch must pass, one after another.
    pub(super) stages: usize,
    pub(super) most_pairs: u64,
    pub(super) round_games: Option<u64>,
}

/// The player with some patches, in a stage.
pub(super) type Seating<'a> = &'a dyn Fn(Set, usize) -> Player;

impl Method {
    pub(super) fn play(&self, rounds: &mut dyn Rounds, player: Seating) -> Result<PatchFindings, Halt> {
        let patches = vec![PatchOutcome::default(); self.names.len()];
        let findings = PatchFindings { patches, ..PatchFindings::default() };
        let mut course = Course { method: self, rounds, player, stage: 0, findings, crashes: Crashes::default() };

        let mut passed = Set::from_iter(0..self.names.len());
        for stage in 0..self.stages {
            course.stage = stage;
            for heat in self.heats(passed) {
                course.screen(heat)?;
            }
            passed = course.passed();
        }

        let winners = course.race(passed.without(self.past))?;
        course.confirm(winners)?;
        course.blame_suspects();
        Ok(course.findings)
    }

    fn conflict(&self, a: usize, b: usize) -> bool {
        self.conflicts[a].has(b) || self.conflicts[b].has(a)
    }

    /// Parts patches into groups that can share builds.
    fn heats(&self, patches: Set) -> Vec<Set> {
        let mut heats: Vec<Set> = Vec::new();
        for patch in patches.iter() {
            match heats.iter_mut().find(|heat| !heat.iter().any(|other| self.conflict(patch, other))) {
                Some(heat) => *heat = heat.with(Set::of(patch)),
                None => heats.push(Set::of(patch)),
            }
        }
        heats
    }

    fn width(&self) -> f64 {
        self.hypotheses[1] - self.hypotheses[0]
    }

    /// A test of other hypotheses than the user's, or of the user's if those would be out of range.
    fn test(&self, hypotheses: [f64; 2], alpha: f64, beta: f64) -> Result<Sprt, Halt> {
        let is_in_range = hypotheses.iter().all(|elo| elo.abs() <= WIDEST_HYPOTHESIS);
        let hypotheses = if is_in_range { hypotheses } else { self.hypotheses };
        Ok(Sprt::new(hypotheses, alpha, beta, self.model).map_err(anyhow::Error::new)?)
    }

    /// The test after a screen, for the gain of so many patches.
    fn later_test(&self, patches: usize) -> Result<Sprt, Halt> {
        self.test(self.hypotheses.map(|elo| elo * patches as f64), self.alpha, LATER_SHARE * self.beta)
    }
}

struct Course<'a> {
    method: &'a Method,
    rounds: &'a mut dyn Rounds,
    player: Seating<'a>,
    stage: usize,
    findings: PatchFindings,
    crashes: Crashes,
}

impl Course<'_> {
    fn passed(&self) -> Set {
        (0..self.method.names.len()).filter(|&patch| self.findings.patches[patch].verdict == Verdict::Pass).collect()
    }

    fn screen(&mut self, heat: Set) -> Result<(), Halt> {
        let Method { names, hypotheses, alpha, beta, .. } = self.method;
        let stage = match self.stage {
            0 if heat.has(0) => Stage::first("test"),
            0 => Stage::later("test of alternatives", &format!("{heat:?}")),
            _ => Stage::later("second stage", &format!("{heat:?}")),
        };
        let is_average = heat.len() > 1;
        let share = if names.len() > 1 { 1.0 - LATER_SHARE } else { 1.0 };

        let screen = Screen {
            stage: stage.with_rounds_of(self.method.round_games),
            player: &|set| (self.player)(set, self.stage),
            test: self.method.test(*hypotheses, *alpha, share * beta)?,
            most_pairs: self.method.most_pairs,
            patches: heat,
            names,
        };
        let evidence = screen.play(self.rounds, &mut self.crashes)?;
        self.findings.games += evidence.iter().map(|found| found.tally.played()).max().unwrap_or(0);

        for (patch, Evidence { tally, passes, llr, bounds, elo, is_accused }) in evidence.into_iter().enumerate() {
            if heat.has(patch) {
                let verdict = passes.into();
                self.findings.patches[patch] = PatchOutcome {
                    verdict,
                    elo,
                    is_average,
                    llr,
                    bounds,
                    tally,
                    stage: self.stage,
                    ..PatchOutcome::default()
                };
                if is_accused && is_average {
                    self.test_alone("alone, after a crash", patch)?;
                } else if is_average && verdict == Verdict::Fail {
                    self.look_again(patch)?;
                }
                self.blame(patch);
            }
        }
        Ok(())
    }

    /// Fails a patch that has crashed by itself, or that loses on time.
    fn blame(&mut self, patch: usize) {
        let outcome = &mut self.findings.patches[patch];
        if self.crashes.culprits().has(patch) {
            outcome.flaw = Some(Flaw::Crashes);
        } else if loses_on_time(&outcome.tally) {
            outcome.flaw = Some(Flaw::LosesOnTime);
        }

        if outcome.flaw.is_some() {
            outcome.verdict = Verdict::Fail;
        }
    }

    /// Takes the pass from each patch that may be behind a crash which no patch has repeated alone.
    fn blame_suspects(&mut self) {
        self.findings.has_base_crashed = self.crashes.has(Set::BASE);
        for patch in 0..self.method.names.len() {
            self.blame(patch);
            let outcome = &mut self.findings.patches[patch];
            if self.crashes.suspects().has(patch) && outcome.verdict == Verdict::Pass {
                outcome.flaw = Some(Flaw::CrashesWithOthers);
                outcome.verdict = Verdict::Undecided;
            }
        }
    }

    fn duel(&mut self, purpose: &str, sets: [Set; 2], test: Sprt) -> Result<Duel, Halt> {
        let players = sets.map(|set| (self.player)(set, self.stage));
        let stage = Stage::later(purpose, &format!("{sets:?} {}", self.stage)).with_rounds_of(self.method.round_games);
        let (tally, passes) = stage.play_sprt(self.rounds, &players, &test, self.method.most_pairs)?;
        for (build, crashes) in sets.into_iter().zip(tally.crashes) {
            if crashes > 0 {
                self.crashes.note(build);
            }
        }

        let duel = Duel {
            purpose: purpose.into(),
            players: players.map(|player| player.name),
            hypotheses: test.hypotheses(),
            bounds: test.bounds(),
            llr: test.llr(&tally.scores()),
            verdict: passes.into(),
            tally,
        };
        self.findings.games += duel.tally.played();
        self.findings.duels.push(duel.clone());
        Ok(duel)
    }

    /// Tests a patch against the base, and takes that for its verdict.
    fn test_alone(&mut self, purpose: &str, patch: usize) -> Result<Duel, Halt> {
        let duel = self.duel(purpose, [Set::of(patch), Set::BASE], self.method.later_test(1)?)?;
        let outcome = &mut self.findings.patches[patch];
        outcome.verdict = duel.verdict;
        outcome.elo = duel.tally.estimate();
        outcome.is_average = false;
        outcome.llr = duel.llr;
        outcome.bounds = duel.bounds;
        outcome.tally = duel.tally.clone();
        Ok(duel)
    }

    /// A good patch fails a screen if it and another ruin each other. A few games alone would show that.
    fn look_again(&mut self, patch: usize) -> Result<(), Halt> {
        let [elo0, elo1] = self.method.hypotheses;
        let outcome = &self.findings.patches[patch];
        let screened = match self.method.model {
            EloModel::Normalised => outcome.tally.scores().normalised_elo(),
            _ => outcome.elo,
        };

        let lower = screened.map_or(elo0, Estimate::elo).clamp(-WIDEST_HYPOTHESIS.max(-elo0), elo0);
        let upper = (lower + SECOND_LOOK_WIDTHS * self.method.width()).min(WIDEST_HYPOTHESIS).max(elo1);
        let test = self.method.test([lower, upper], SECOND_LOOK_RATES[0], SECOND_LOOK_RATES[1])?;
        if self.duel("second look", [Set::of(patch), Set::BASE], test)?.verdict == Verdict::Pass {
            self.test_alone("alone", patch)?;
        }
        Ok(())
    }

    /// Lets alternatives that passed play each other, the strongest first. Gives patches that can be merged.
    fn race(&mut self, passed: Set) -> Result<Set, Halt> {
        let elo = |patch: usize| self.findings.patches[patch].elo.map_or(0.0, Estimate::elo);
        let mut order: Vec<usize> = passed.iter().collect();
        order.sort_by(|&a, &b| elo(b).total_cmp(&elo(a)));

        let half = self.method.width() / 2.0;
        let test = self.method.test([-half, half], self.method.alpha, self.method.alpha)?;
        let mut winners = Set::BASE;
        for challenger in order {
            let holders = Set::from_iter(winners.iter().filter(|&holder| self.method.conflict(challenger, holder)));
            if holders.is_empty() {
                winners = winners.with(Set::of(challenger));
                continue;
            }

            match self.duel("race", [Set::of(challenger), holders], test)?.verdict {
                Verdict::Pass => {
                    for holder in holders.iter() {
                        self.findings.patches[holder].beaten_by = Some(challenger);
                    }
                    winners = winners.without(holders).with(Set::of(challenger));
                }
                Verdict::Fail => self.findings.patches[challenger].beaten_by = holders.iter().next(),
                Verdict::Undecided => {}
            }
        }
        Ok(winners)
    }

    fn falls_short(&self, set: Set, together: &Duel) -> bool {
        let mut parts = set.iter().map(|patch| self.findings.patches[patch].elo);
        let excess =
            together.tally.estimate().and_then(|whole| parts.try_fold(whole, |rest, part| Some(rest.minus(part?))));
        together.verdict == Verdict::Fail
            || excess.is_some_and(|excess| excess.elo() < 0.0 && excess.p_value() < SHORTFALL_P_VALUE)
    }

    /// Plays the set that passed against the base, on fresh games.
    fn confirm(&mut self, set: Set) -> Result<(), Halt> {
        let patches: Vec<usize> = set.iter().collect();
        let duel = match patches[..] {
            [] => return Ok(()),
            [only] if !self.findings.patches[only].is_average => return Ok(()),
            [only] => self.test_alone("confirmation", only)?,
            _ => self.duel("confirmation", [set, Set::BASE], self.method.later_test(set.len())?)?,
        };

        self.findings.falls_short = set.len() > 1 && self.falls_short(set, &duel);
        self.findings.confirmation = Some((patches, duel));
        if self.findings.falls_short { self.find_interference(set) } else { Ok(()) }
    }

    /// Tests each patch of a set alone, and then those that pass on top of each other.
    fn find_interference(&mut self, set: Set) -> Result<(), Halt> {
        for patch in set.iter() {
            if self.findings.patches[patch].is_average {
                self.test_alone("alone", patch)?;
            }
        }

        let sound = Set::from_iter(set.iter().filter(|&patch| self.passed().has(patch)));
        if sound.len() < 2 {
            return Ok(());
        }
        for patch in sound.iter() {
            let others = sound.without(Set::of(patch));
            let duel = self.duel("on top of the others", [sound, others], self.method.later_test(1)?)?;
            self.findings.patches[patch].interferes = duel.verdict == Verdict::Fail;
        }
        Ok(())
    }
}
