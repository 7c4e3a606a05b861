//! Searching the language of features for what an evaluation gets wrong.
//!
//! A candidate counts the squares that are in up to three sets. Each step scores every pair against the error, extends the
//! best by a third set, fits the most promising net of all known terms, and keeps those that hold on held-out games.

mod atoms;
mod planes;
mod residual;
#[cfg(test)]
mod tests;

use anyhow::Result;
use assay_engine::{Definition, FeatureSet, Weights, phase};
use assay_rules::Variant;
use atoms::Atom;
use planes::{Part, Planes};
use rayon::prelude::*;
use residual::{Residual, Trial, z_score};

use crate::Lessons;
use crate::linear::Rows;

/// One game in so many is held out.
const HELD_OUT: usize = 3;
/// The planes of all positions take at most this much, and there are at most so many.
const MAX_BYTES: usize = 400 << 20;
const MAX_POSITIONS: usize = 200_000;
/// In each step: the pairs that are extended, the candidates of each size that are fitted, and the most that are kept.
const EXTENDED: usize = 40;
const FITTED: [usize; 3] = [8, 16, 20];
const KEPT: usize = 4;
const LEAST_STEPS: usize = 3;
/// Standard errors by which a feature must lower the held-out error, and by which each of its parts must.
const FEATURE_Z: f64 = 3.5;
const PART_Z: f64 = 2.0;
/// A part must also raise the gain by this factor.
const PART_GAIN: f64 = 1.25;
/// A candidate that correlates more than this with a known term only restates it.
const TWIN: f64 = 0.8;
const MAX_NAME_BYTES: usize = 56;

/// A plan for the search.
pub struct Search<'a> {
    pub lessons: &'a Lessons,
    /// The evaluation that is to be improved, and its built-in features.
    pub baseline: &'a Weights,
    pub features: FeatureSet,
    pub most: usize,
    /// The share of the error that a feature must explain, to be worth the time that it costs a search.
    pub least_share: f64,
}

/// A feature that the search has kept.
pub struct Found {
    pub definition: Definition,
    /// The share of the baseline's held-out error that it removes, after those before it.
    pub explained: f64,
    /// Whether more of it is better.
    pub is_good: bool,
}

struct Searcher {
    atoms: Vec<Atom>,
    planes: Planes,
    residual: Residual,
    /// Candidates that restate a known term or have failed, and are not tried again.
    refused: Vec<Vec<Part>>,
}

impl Search<'_> {
    /// How many positions a search in this variant should be given.
    pub fn positions_for(variant: &Variant) -> u64 {
        (MAX_BYTES / Planes::bytes_for(atoms::of(variant).len(), variant.shape().is_large())).min(MAX_POSITIONS) as u64
    }

    /// The features in the order in which they are found. After `is_over` it takes no more than its first few steps.
    pub fn run(&self, is_over: &dyn Fn() -> bool, tell: &mut dyn FnMut(&Found)) -> Result<Vec<Found>> {
        let mut searcher = self.searcher()?;
        let error = searcher.residual.held_out_error();
        let mut found: Vec<Found> = Vec::new();

        let mut barren_steps = 0;
        let mut steps = 0;
        while found.len() < self.most && barren_steps < 2 {
            let before = found.len();
            let mut candidates = searcher.candidates();
            while found.len() < self.most.min(before + KEPT)
                && let Some((parts, trial)) = searcher.best_of(&mut candidates, self.least_share * error)
            {
                let taken = Vec::from_iter(
                    found.iter().map(|found| &found.definition).chain(self.baseline.definitions().iter()),
                );
                let definition = searcher.definition(&parts, &trial, self.lessons.variant, &taken)?;
                found.push(Found {
                    definition,
                    explained: trial.held_out.iter().sum::<f64>() / error,
                    is_good: trial.weight > 0.0,
                });
                tell(&found[found.len() - 1]);
                searcher.residual.accept(trial);
            }

            barren_steps = if found.len() == before { barren_steps + 1 } else { 0 };
            steps += 1;
            if steps >= LEAST_STEPS && is_over() {
                break;
            }
        }
        Ok(found)
    }

    fn searcher(&self) -> Result<Searcher> {
        let games = self.lessons.games();
        let terms = self.baseline.coarse_terms(self.features);
        let rows = Rows::of(self.lessons, 0..games, self.baseline, self.features, &terms);
        let weights =
            terms.iter().flat_map(|term| term.parameter.map_or([100.0; 2], |place| self.baseline.parameters()[place]));

        let mut phases = Vec::new();
        self.lessons.each(0..games, |lesson| phases.push(phase(lesson.position)));
        let residual =
            Residual::new(&rows, &Vec::from_iter(weights.map(f64::from)), phases, (games - games / HELD_OUT) as u32);

        let atoms = atoms::of(self.lessons.variant);
        Ok(Searcher { planes: Planes::of(self.lessons, &atoms)?, atoms, residual, refused: Vec::new() })
    }
}

impl Searcher {
    /// Whether some parts make a feature that can be read: a plain set or a condition alone, at most one condition, and no
    /// atom twice.
    fn is_sound(&self, parts: &[Part]) -> bool {
        let is_condition = |part: &&Part| self.atoms[part.atom].condition.is_some();
        parts.iter().any(|part| !part.is_negated && (!is_condition(&part) || parts.len() == 1))
            && parts.iter().filter(is_condition).count() <= 1
            && (parts.len() == 1 || parts.iter().all(|part| !self.atoms[part.atom].is_measure))
            && parts.windows(2).all(|pair| pair[0].atom != pair[1].atom)
    }

    /// Each stem with each further part, the most promising first.
    fn extensions(&self, stems: &[Vec<Part>], are_all: bool) -> Vec<Vec<Part>> {
        let (slopes, weights) = self.residual.slopes_and_weights();
        let signs = |(atom, row): (usize, &Atom)| {
            [false, true]
                .into_iter()
                .take(1 + usize::from(row.is_negatable))
                .map(move |is_negated| Part { atom, is_negated })
        };
        let atoms = self.atoms.iter().enumerate().filter(|(_, atom)| !atom.is_measure || stems == [Vec::new()]);
        let all_parts = Vec::from_iter(atoms.flat_map(signs));

        let extend = |stem: &Vec<Part>| {
            // Where every plain part is a stem, a pair of two plain ones would come twice.
            let is_new = |part: &&Part| !are_all || part.is_negated || stem.iter().all(|own| own < part);
            let parts = Vec::from_iter(all_parts.iter().filter(is_new).copied());
            let promises = self.planes.promises(&self.planes.meet(stem), &parts, &slopes, &weights);
            let joined = parts.into_iter().map(|part| {
                let mut parts = [stem.as_slice(), &[part]].concat();
                parts.sort();
                parts
            });
            Vec::from_iter(promises.into_iter().zip(joined))
        };

        let mut scored: Vec<(f64, Vec<Part>)> = stems.par_iter().flat_map_iter(extend).collect();
        scored.retain(|(_, parts)| self.is_sound(parts) && !self.refused.contains(parts));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        // Candidates that are equally promising are the same squares.
        scored.dedup_by(|a, b| a.0 == b.0);
        scored.into_iter().map(|scored| scored.1).collect()
    }

    fn candidates(&self) -> Vec<Vec<Part>> {
        let singles = self.extensions(&[Vec::new()], false);
        let sets = (0..self.atoms.len()).filter(|&atom| !self.atoms[atom].is_measure);
        let stems = Vec::from_iter(sets.map(|atom| vec![Part { atom, is_negated: false }]));
        let pairs = self.extensions(&stems, true);
        let triples = self.extensions(&pairs[..pairs.len().min(EXTENDED)], false);

        let sizes = [singles, pairs, triples].into_iter().zip(FITTED);
        sizes.flat_map(|(candidates, most)| candidates.into_iter().take(most)).collect()
    }

    fn trial(&self, parts: &[Part]) -> Trial {
        self.residual.trial(&self.planes.raw_values(parts))
    }

    /// A candidate without the parts that do not earn their place on the held-out games.
    fn pruned(&self, parts: Vec<Part>, trial: Trial) -> (Vec<Part>, Trial) {
        let without = |place: usize| [&parts[..place], &parts[place + 1..]].concat();
        let shorter: Vec<Vec<Part>> = (0..parts.len()).map(without).filter(|rest| self.is_sound(rest)).collect();
        let shorter: Vec<(Vec<Part>, Trial)> =
            shorter.into_par_iter().map(|rest| (rest.clone(), self.trial(&rest))).collect();

        let is_as_good = |(_, rest): &(Vec<Part>, Trial)| {
            let leads = trial.held_out.iter().zip(&rest.held_out).map(|(whole, rest)| whole - rest);
            trial.gain < PART_GAIN * rest.gain || z_score(leads) < PART_Z
        };
        match shorter.into_iter().filter(is_as_good).max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) {
            Some((rest, trial)) => self.pruned(rest, trial),
            None => (parts, trial),
        }
    }

    /// Takes out the candidate that explains most, among those that are new, hold on the held-out games, and remove so
    /// much of the error there.
    fn best_of(&mut self, candidates: &mut Vec<Vec<Part>>, least_error: f64) -> Option<(Vec<Part>, Trial)> {
        let mut ranked: Vec<(f64, Vec<Part>)> =
            candidates.par_drain(..).map(|parts| (self.trial(&parts).gain, parts)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));

        // What is far behind the best waits for the next step, which may have better.
        let least = ranked.last()?.0 / 4.0;
        ranked.retain(|ranked| ranked.0 >= least);
        while let Some((_, whole)) = ranked.pop() {
            let (parts, trial) = self.pruned(whole.clone(), self.trial(&whole));
            self.refused.push(whole);
            let pays = trial.held_out.iter().sum::<f64>() >= least_error;
            if pays && z_score(trial.held_out.iter().copied()) >= FEATURE_Z && self.residual.likeness(&trial) <= TWIN {
                candidates.extend(ranked.into_iter().map(|ranked| ranked.1));
                return Some((parts, trial));
            }
        }
        None
    }

    fn definition(
        &self,
        parts: &[Part],
        trial: &Trial,
        variant: &Variant,
        taken: &[&Definition],
    ) -> Result<Definition> {
        let mut parts = Vec::from_iter(parts.iter().map(|part| (&self.atoms[part.atom], part.is_negated)));
        let is_pieces =
            |atom: &Atom| atom.expression.split('.').next().is_some_and(|side| ["own", "enemy"].contains(&side));
        parts.sort_by_key(|&(atom, is_negated)| (atom.condition.is_some(), is_negated, !is_pieces(atom)));

        let mut name = parts[0].0.name.clone();
        for (atom, is_negated) in &parts[1..] {
            name += &format!("_{}_{}", if *is_negated { "not" } else { "and" }, atom.name);
        }
        name.truncate(MAX_NAME_BYTES);
        let stem = name.trim_end_matches('_');
        let is_free = |name: &String| {
            let built_in = assay_engine::FEATURES.iter().map(|feature| feature.name());
            built_in
                .chain(taken.iter().map(|other| other.name()))
                .all(|other| !assay_common::text::same_name(other, name))
        };
        let name = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}_{number}"))).find(is_free);
        let name = name.unwrap_or_default();

        let condition = parts.pop_if(|part| part.0.condition.is_some()).map(|part| part.0);
        let sets =
            parts.iter().map(|(atom, is_negated)| format!("{}{}", if *is_negated { "~" } else { "" }, atom.expression));
        let count = match parts[..] {
            [(atom, _)] if atom.is_measure => atom.expression.clone(),
            _ => format!("count({})", Vec::from_iter(sets).join(" & ")),
        };
        let said = || Definition::new(&name, &count).map(|definition| definition.sentence(variant));
        let (expression, sentence, squares) =
            match condition.and_then(|atom| Some((&atom.expression, atom.condition.as_ref()?))) {
                None => (count.clone(), said()?, 1),
                // The search took it for all the squares.
                Some((factor, words)) if parts.is_empty() => {
                    (factor.clone(), format!("Whether {words}"), variant.shape().coordinates().count())
                }
                Some((factor, words)) => (format!("{factor} * {count}"), format!("{}, if {words}", said()?), 1),
            };

        let weight = (10.0 * (squares as f32 * trial.weight).clamp(-1000.0, 1000.0)).round() / 10.0;
        Ok(Definition::new(&name, &expression)?.described(sentence, [weight; 2]))
    }
}
