//! The rounds of a study: first each variant's start and its games at each strength, then its pieces and openings, and
//! last the strongest play that the budget allows.

use anyhow::Result;
use assay_common::Rng;
use assay_harness::game::clock::Limits;
use assay_harness::game::search_info::Score;
use assay_harness::plan::{Batch, Conditions, Exploration, GameResult, Halt, Plan, Player, Rounds};
use assay_harness::record::Record;
use assay_rules::{Color, Game, Position, Variant};

use super::{Balance, Fairness, Figure, Level, OpeningTheory, PieceValues, Study, Subject, Trial, strengths};

/// A win that the engine sees from the start position.
pub struct ForcedWin {
    pub side: Color,
    pub moves: u32,
    /// In SAN.
    pub first_move: String,
}

impl ForcedWin {
    fn of(probe: &GameResult) -> Option<ForcedWin> {
        let (game, judgement) = probe.course.as_ref()?.probe.as_deref()?;
        let Some(Score::Mate(moves)) = judgement.score else { return None };
        let first_move = game.position().san(judgement.best).to_string();
        Some(ForcedWin { side: Color::from_white(moves > 0), moves: moves.unsigned_abs(), first_move })
    }
}

pub struct VariantFindings {
    pub variant: &'static Variant,
    pub label: String,
    pub is_parent: bool,
    /// The limits of the search for a forced win, in words.
    pub proof_strength: String,
    pub forced_win: Option<ForcedWin>,
    /// From the weakest.
    pub levels: Vec<Level>,
    pub values: Option<PieceValues>,
    pub balance: Option<Balance>,
    /// Of the strongest player.
    pub trial: Option<Trial>,
    pub openings: Option<OpeningTheory>,
}

impl VariantFindings {
    pub fn strongest(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// The strongest level that determines a figure, or else the strongest.
    pub fn strongest_for(&self, figure: &Figure) -> &Level {
        self.levels.iter().rfind(|level| (figure.measure)(level).is_ok()).unwrap_or(self.strongest())
    }

    /// A forced win settles it, whatever weaker games do.
    pub fn fairness(&self) -> Fairness {
        match &self.trial {
            _ if self.forced_win.is_some() => Fairness::Unfair,
            Some(Trial { objection: Some(_), .. }) => Fairness::Undecided,
            _ => self.strongest().fairness(),
        }
    }
}

impl Study {
    /// Good moves from a start, as the judge finds them.
    pub(super) fn good_opening(&self, start: Position, judge: &Player, rng: &mut Rng) -> Exploration {
        Exploration::good(Game::new(start), self.config.opening_plies.unwrap_or_default(), judge, rng)
    }

    fn opening(&self, subject: &Subject, index: u64, judge: &Player, rng: &mut Rng) -> Result<Exploration> {
        Ok(match &subject.openings {
            Some(openings) => Exploration::good(openings.get(index)?, 0, judge, rng),
            None => self.good_opening(Position::random_start(subject.variant, rng), judge, rng),
        })
    }

    /// One long search of the start.
    fn proof(&self, subject: &Subject) -> Batch<'_> {
        self.proof_from(subject, Position::start(subject.variant))
    }

    /// The forced win in another start, if the search finds one.
    pub(super) fn forced_win_from(
        &self,
        rounds: &mut dyn Rounds,
        subject: &Subject,
        start: Position,
    ) -> Result<Option<ForcedWin>, Halt> {
        Ok(ForcedWin::of(&self.proof_from(subject, start).about(start.fen()).play(rounds)?[0]))
    }

    fn proof_from(&self, subject: &Subject, start: Position) -> Batch<'_> {
        let player = Player::of(&self.player(subject, &strengths::for_proof(&self.engine.limits)));

        Batch::new(format!("{}, the start", subject.label), &[&player.clone()], 0..1, move |_| {
            let opening = Exploration::good(Game::new(start), 0, &player, &mut Rng::new(0));
            Ok(([player.clone(), player.clone()], Exploration { is_probe: true, ..opening }))
        })
    }

    /// The engine against itself.
    pub(super) fn self_play<'a>(&'a self, subject: &'a Subject, limits: &Limits, games: u64) -> Batch<'a> {
        let name = format!("{}, {limits}", subject.label);
        let player = Player::of(&self.player(subject, limits));

        Batch::new(name.clone(), &[&player.clone()], 0..games, move |place| {
            let mut rng = self.rng(&name, place);
            let opening = self.opening(subject, place, &player, &mut rng)?;
            Ok(([player.jittered(&mut rng), player.jittered(&mut rng)], opening))
        })
    }

    /// For each variant at each of the first strengths.
    pub(super) fn games(&self) -> u64 {
        self.config.games.unwrap_or_default()
    }

    /// The pairs of a match against half the search.
    pub(super) fn doubling_pairs(&self) -> u64 {
        if self.config.doubling == Some(true) { self.config.games.unwrap_or_default().div_ceil(4) } else { 0 }
    }

    fn against_half<'a>(&'a self, subject: &'a Subject, limits: &Limits) -> Option<Batch<'a>> {
        let half = limits.doubled(-1).filter(|_| self.doubling_pairs() > 0)?;
        let name = format!("{}, {limits} against {half}", subject.label);
        let players = [limits, &half].map(|limits| Player::of(&self.player(subject, limits)));
        let judge = players[1].clone();

        Some(Batch::between(name.clone(), players, self.doubling_pairs(), move |pair| {
            let mut rng = self.rng(&name, pair);
            Ok((self.opening(subject, pair, &judge, &mut rng)?, rng))
        }))
    }

    /// A variant's games that depend on no results.
    fn fixed_batch<'a>(&'a self, subject: &'a Subject) -> Vec<Batch<'a>> {
        let level = |limits| {
            [self.self_play(subject, limits, self.games())].into_iter().chain(self.against_half(subject, limits))
        };
        [self.proof(subject)].into_iter().chain(self.strengths.iter().flat_map(level)).collect()
    }

    fn level(&self, rounds: &dyn Rounds, subject: &Subject, limits: &Limits) -> Result<Level, Halt> {
        let mut level = Level::new(limits.to_string(), self.self_play(subject, limits, self.games()).results(rounds)?);
        level.against_half = self.against_half(subject, limits).map(|batch| batch.tally(rounds)).transpose()?;
        Ok(level)
    }

    /// Each variant's label with its games so far at each strength, where it has any.
    pub fn levels_so_far(&self, record: &Record) -> Vec<(&str, Level)> {
        let mut levels = Vec::new();
        for subject in &self.subjects {
            for limits in &self.strengths {
                let results =
                    self.self_play(subject, limits, self.games()).results_so_far(|number| record.results.get(number));
                levels.push((subject.label.as_str(), Level::new(limits.to_string(), results)));
            }
        }

        levels.retain(|(_, level)| level.games() > 0);
        levels
    }

    /// Reads a variant's fixed games, and plays those that follow from them.
    fn look_into(&self, rounds: &mut dyn Rounds, subject: &Subject) -> Result<VariantFindings, Halt> {
        let levels = self.strengths.iter().map(|limits| self.level(rounds, subject, limits));
        let mut findings = VariantFindings {
            variant: subject.variant,
            label: subject.label.clone(),
            is_parent: subject.is_parent,
            proof_strength: strengths::for_proof(&self.engine.limits).to_string(),
            forced_win: ForcedWin::of(&self.proof(subject).results(rounds)?[0]),
            levels: levels.collect::<Result<_, _>>()?,
            values: None,
            balance: None,
            trial: None,
            openings: None,
        };

        if !subject.is_parent {
            findings.values = self.value_pieces(rounds, subject)?;
            findings.openings = self.study_openings(rounds, subject)?;
        }
        if !subject.is_parent && self.config.balance == Some(true) {
            findings.balance = Some(self.balance(rounds, subject, &findings)?);
        }
        Ok(findings)
    }
}

impl Plan for Study {
    type Findings = Vec<VariantFindings>;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<Vec<VariantFindings>, Halt> {
        let fixed = Vec::from_iter(self.subjects.iter().flat_map(|subject| self.fixed_batch(subject)));
        Batch::play_together(rounds, "each strength", &fixed)?;
        let mut all =
            self.subjects.iter().map(|subject| self.look_into(rounds, subject)).collect::<Result<Vec<_>, _>>()?;
        if self.config.minutes.is_some() {
            self.strengthen(rounds, &mut all)?;
        }
        Ok(all)
    }
}
