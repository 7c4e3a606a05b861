//! Weights that suit any subset of some features.
//!
//! All the features are fitted once, to self-play. Near that fit the loss is a quadratic, so the best weights of a subset follow
//! from one small linear system: the features that are left take over what they can of the others' work.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use assay_common::Rng;
use assay_engine::{Engine, FEATURES, FeatureSet, GameEnd, Limits, Network, Selection, Weights, play_out, raw_values};
use assay_rules::{Color, Game, Outcome, Position, Variant};
use serde::{Deserialize, Serialize};

use crate::lessons::in_parallel;
use crate::linear::{POSITIONS_PER_OBSERVATION, Prior, Rows, dot, solve};
use crate::samples::sigmoid;
use crate::self_play::Conditions;
use crate::{Labels, Lessons};

const FORMAT: u32 = 1;
const NODES: u64 = 200;
/// A direction is given if the weight is so many standard errors from zero, and has its sign in this share of subsets.
const CLEAR: (f64, f64) = (2.5, 0.85);
const DRAWN_SUBSETS: usize = 40;
/// A feature decides nearly every game if, of so many, it wins most and loses at most one for this many won.
const TRIAL_GAMES: u32 = 80;
const WINS_PER_LOSS: usize = 6;
const TRIAL_PLIES: usize = 200;

/// A plan for the fit.
pub struct Subsets<'a> {
    pub variant: &'static Variant,
    pub features: &'a Selection,
    pub games: u32,
    pub seed: u64,
    pub workers: usize,
    /// Whether to look for features that decide nearly every game. A fit to very few games never does.
    pub may_hold: bool,
}

/// What is stored of the fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubsetFit {
    format: u32,
    pub games: usize,
    pub positions: usize,
    /// 1 for each feature of which more is good, and −1 for each of which less is.
    pub directions: BTreeMap<String, i8>,
    /// The features that decide nearly every game.
    pub held: Vec<String>,
    /// Those that were the same for both sides in every position.
    pub unseen: Vec<String>,
    /// Each term's name and feature. The lists below have two places for each, and the matrix is row by row.
    terms: Vec<(String, String)>,
    weights: Vec<f64>,
    prior: Prior,
    information: Vec<f32>,
}

impl SubsetFit {
    /// The fit of some built-in features and all that the weights define, without directions or held features.
    pub fn of(lessons: &Lessons, start: &Weights, features: FeatureSet) -> Result<SubsetFit> {
        Ok(SubsetFit::with_rows(lessons, start, features)?.0)
    }

    fn with_rows(lessons: &Lessons, start: &Weights, features: FeatureSet) -> Result<(SubsetFit, Rows)> {
        let terms = start.coarse_terms(features);
        let rows = Rows::of(lessons, 0..lessons.games(), start, features, &terms);
        let prior = rows.prior(start, &terms);
        let weights = rows.fit(&prior)?;

        let fit = SubsetFit {
            format: FORMAT,
            games: lessons.games(),
            positions: rows.targets.len(),
            directions: BTreeMap::new(),
            held: Vec::new(),
            unseen: Vec::new(),
            terms: terms.into_iter().map(|term| (term.name, term.feature)).collect(),
            information: rows.derivatives(&weights).1.into_iter().map(|entry| entry as f32).collect(),
            weights,
            prior,
        };
        Ok((fit, rows))
    }

    pub fn from_json(json: &str) -> Result<SubsetFit> {
        serde_json::from_str::<SubsetFit>(json)?.checked()
    }

    /// One that has been read, if it is whole.
    pub fn checked(self) -> Result<SubsetFit> {
        ensure!(self.format == FORMAT, "it has format {}, and this version reads format {FORMAT}", self.format);
        let size = 2 * self.terms.len();
        let lengths = [self.weights.len(), self.prior.means.len(), self.prior.precisions.len()];
        ensure!(lengths == [size; 3] && self.information.len() == size * size, "it is damaged");
        Ok(self)
    }

    /// The weight of each column, for the features that pass a test; zero for the others.
    fn solved(&self, has: impl Fn(&str) -> bool) -> Result<Vec<f64>> {
        let size = self.weights.len();
        let columns = Vec::from_iter((0..size).filter(|column| has(&self.terms[column / 2].1)));
        let mut matrix = Vec::with_capacity(columns.len() * columns.len());
        let mut right = Vec::new();
        for &row in &columns {
            let information = &self.information[row * size..][..size];
            let pull = self.prior.precisions[row];
            let entry = |&column: &usize| f64::from(information[column]) + if column == row { pull } else { 0.0 };
            matrix.extend(columns.iter().map(entry));

            // What the missing features would have added, as far as this column can stand in for it.
            let missing = (0..size).filter(|column| columns.binary_search(column).is_err());
            right.push(missing.map(|column| f64::from(information[column]) * self.weights[column]).sum());
        }

        let mut weights = vec![0.0; size];
        for (column, change) in columns.into_iter().zip(solve(&mut matrix, &right)?) {
            weights[column] = self.weights[column] + change;
        }
        Ok(weights)
    }

    /// The value of the engine's option `FeatureWeights` for the features that pass a test.
    pub fn option_for(&self, has: impl Fn(&str) -> bool) -> Result<String> {
        let weights = self.solved(&has)?;
        let terms = self.terms.iter().zip(weights.chunks(2)).filter(|((_, feature), _)| has(feature));
        let held = |weight: f64| weight.clamp(-10_000.0, 10_000.0);
        let entries = terms.map(|((name, _), pair)| format!("{name}={:.2}/{:.2}", held(pair[0]), held(pair[1])));
        Ok(Vec::from_iter(entries).join(","))
    }

    /// Which way a feature counts, if that is clear. `sizes` says how much of each column there is in the games.
    fn direction(&self, feature: &str, sizes: &[f64], slopes: &[Vec<f64>], rng: &mut Rng) -> Result<Option<i8>> {
        let size = sizes.len();
        let contrast = Vec::from_iter(
            (0..size).map(|column| if self.terms[column / 2].1 == feature { sizes[column] } else { 0.0 }),
        );
        let inner = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let estimate = inner(&contrast, &self.weights);

        // The sandwich estimate, with each game as a cluster.
        let mut information = Vec::from_iter(self.information.iter().copied().map(f64::from));
        for (diagonal, precision) in information.iter_mut().step_by(size + 1).zip(&self.prior.precisions) {
            *diagonal += precision;
        }
        let influence = solve(&mut information, &contrast)?;
        let variance: f64 = slopes.iter().map(|slope| inner(slope, &influence).powi(2)).sum();
        if estimate.abs() <= CLEAR.0 * variance.sqrt() {
            return Ok(None);
        }

        let mut agreeing = 0;
        for _ in 0..DRAWN_SUBSETS {
            let drawn = self.draw(rng);
            let weights = self.solved(|other| other == feature || drawn.iter().any(|name| name == other))?;
            agreeing += usize::from(inner(&contrast, &weights) * estimate > 0.0);
        }
        Ok((agreeing as f64 >= CLEAR.1 * DRAWN_SUBSETS as f64).then_some(estimate.signum() as i8))
    }

    fn features(&self) -> Vec<&str> {
        let mut features = Vec::from_iter(self.terms.iter().map(|term| term.1.as_str()));
        features.dedup();
        features
    }

    /// The held features, and each other one half of the time.
    fn draw(&self, rng: &mut Rng) -> Vec<String> {
        let features = self.features().into_iter().map(String::from);
        features.filter(|feature| rng.below(2) == 0 || self.held.contains(feature)).collect()
    }

    /// How much worse the positions are judged without a feature.
    fn loss_without(&self, feature: &str) -> Result<f64> {
        let gaps = Vec::from_iter(self.solved(|other| other != feature)?.iter().zip(&self.weights).map(|(a, b)| a - b));
        Ok(self.information.chunks(gaps.len()).zip(&gaps).map(|(row, gap)| gap * f64::from(dot(row, &gaps))).sum())
    }
}

impl Subsets<'_> {
    /// Plays and fits; `None` if it was stopped. A variant without a network plays its second half of the games with the
    /// weights of the first.
    pub fn fit(&self, is_stopped: &(dyn Fn() -> bool + Sync)) -> Result<Option<SubsetFit>> {
        let has_network = Network::built_in(self.variant).is_some();
        let mut lessons = Lessons::new(self.variant, Labels::of_self_play(has_network));
        let mut options = Vec::new();
        if !has_network {
            lessons.play(&options, (self.games / 2, NODES, self.seed), self.workers, is_stopped)?;
            let usual = Selection {
                built_in: FeatureSet::ALL.offered_in(self.variant).without_redundant(),
                ..self.features.clone()
            };
            options = self.options(&usual, self.fitted(&lessons, &usual)?.0.option_for(|_| true)?);
        }
        lessons.play(&options, (self.games - lessons.games() as u32, NODES, self.seed), self.workers, is_stopped)?;

        let (mut fit, rows) = self.fitted(&lessons, self.features)?;
        let may_hold = self.may_hold && self.games >= TRIAL_GAMES / 2;
        while may_hold && fit.features().len() > fit.held.len() + 2 && !is_stopped() {
            let Some(feature) = self.decider(&fit, is_stopped)? else { break };
            fit.held.push(feature);
        }

        let mut sizes = vec![0.0; rows.columns];
        let mut slopes = vec![vec![0.0; rows.columns]; lessons.games()];
        for ((row, target), &game) in rows.each().zip(&rows.targets).zip(&rows.games) {
            let error = f64::from(sigmoid(dot(row, &fit.weights)) - target) / POSITIONS_PER_OBSERVATION;
            for (column, &value) in row.iter().enumerate() {
                sizes[column] += f64::from(value.abs());
                slopes[game as usize][column] += error * f64::from(value);
            }
        }

        let mut rng = Rng::new(self.seed);
        for feature in self.features.names() {
            if sizes.chunks(2).zip(&fit.terms).all(|(sizes, term)| term.1 != feature || sizes == [0.0; 2]) {
                fit.unseen.push(feature);
            } else if let Some(direction) = fit.direction(&feature, &sizes, &slopes, &mut rng)? {
                fit.directions.insert(feature, direction);
            }
        }
        Ok(Some(fit).filter(|_| !is_stopped()))
    }

    fn fitted(&self, lessons: &Lessons, features: &Selection) -> Result<(SubsetFit, Rows)> {
        let start = Weights::built_in(self.variant).with_definitions(&features.defined)?;
        SubsetFit::with_rows(lessons, &start, features.built_in)
    }

    fn options(&self, features: &Selection, weights: String) -> Vec<(String, String)> {
        let file = if features.defined.is_empty() { String::new() } else { features.defined.to_line() };
        let options = [("FeatureFile", file), ("Features", features.names().join(",")), ("FeatureWeights", weights)];
        options.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// The feature that is missed most, if games between random subsets with it and without it show that it decides them.
    fn decider(&self, fit: &SubsetFit, is_stopped: &(dyn Fn() -> bool + Sync)) -> Result<Option<String>> {
        let mut most = (0.0, "");
        for feature in fit.features().into_iter().filter(|feature| fit.held.iter().all(|held| held != feature)) {
            let loss = fit.loss_without(feature)?;
            if loss >= most.0 {
                most = (loss, feature);
            }
        }

        let play = |(): &mut (), number: u32| self.trial(fit, most.1, number);
        let results = in_parallel(vec![(); self.workers], 0..TRIAL_GAMES, is_stopped, play)?;
        let results: Vec<u32> = results.into_iter().collect::<Result<_>>()?;
        let [losses, wins] = [0, 2].map(|points| results.iter().filter(|&&result| result == points).count());
        Ok((2 * wins > results.len() && wins >= WINS_PER_LOSS * losses).then(|| most.1.into()))
    }

    /// The half points of a random subset with a feature against the same without it.
    fn trial(&self, fit: &SubsetFit, feature: &str, number: u32) -> Result<u32> {
        let mut rng = Rng::derive(&[self.seed, u64::from_le_bytes(*b"deciding"), (number / 2).into()]);
        let drawn = fit.draw(&mut rng);
        let start = *Game::random_opening(self.variant, 6, &mut rng).position();
        let owner = Color::from_white(number.is_multiple_of(2));

        let conditions = Conditions { variant: self.variant, nodes: NODES, seed: 0, only_quiet: true };
        let mut engines: Vec<Engine> = Vec::new();
        for color in [Color::Black, Color::White] {
            let has =
                |name: &str| if name == feature { color == owner } else { drawn.iter().any(|other| other == name) };
            let mut options = self.options(&self.features.clone().only(has), fit.option_for(has)?);
            options.push(("UseNN".into(), "false".into()));
            let mut engine = conditions.engine(&options)?;
            engine.set_game(Game::new(start));
            engines.push(engine);
        }

        let cut_off = |game: &Game, _, _| match game.moves().len() {
            ..TRIAL_PLIES => ControlFlow::Continue(()),
            _ => ControlFlow::Break(Outcome::Draw),
        };
        let (GameEnd::Rules(outcome, _) | GameEnd::Judged(outcome)) =
            play_out(&mut engines, || Limits::about_nodes(NODES), cut_off);
        Ok(outcome.half_points(owner).into())
    }
}

/// The features that say nothing in random games of a variant, each with the reason. Runs store the answer.
pub fn idle_features(variant: &'static Variant, features: FeatureSet) -> Vec<(&'static str, String)> {
    const GAMES: u64 = 100;
    const PLIES: usize = 120;
    const TWIN: f64 = 0.999;

    let mut columns = vec![Vec::new(); FEATURES.len()];
    for seed in 0..GAMES {
        let mut rng = Rng::new(seed);
        let mut position = Position::random_start(variant, &mut rng);
        for _ in 0..PLIES {
            let Some(&m) = rng.choose(&position.legal_moves()) else { break };
            position = position.after(m);
            raw_values(&position, features, |index, raw| columns[index].push(f64::from(raw)));
        }
    }

    let inner = |a: usize, b: usize| columns[a].iter().zip(&columns[b]).map(|(a, b)| a * b).sum::<f64>();
    let mut idle = Vec::new();
    for index in features.indices() {
        let mut earlier = features.indices().take_while(|&other| other < index);
        let is_twin =
            |&other: &usize| inner(index, other).abs() > TWIN * (inner(index, index) * inner(other, other)).sqrt();
        if inner(index, index) == 0.0 {
            idle.push((FEATURES[index].name(), "it is always zero".into()));
        } else if let Some(twin) = earlier.find(is_twin) {
            idle.push((FEATURES[index].name(), format!("it mirrors {}", FEATURES[twin].name())));
        }
    }
    idle
}
