//! Logistic regression of the feature weights.

use anyhow::Result;
use assay_engine::{Definitions, FeatureSet, SCORE_SCALE, Weights, phase};

use crate::Epoch;
use crate::adam::{Adam, annealed};
use crate::samples::{Data, Sample, Split, loss, sigmoid};

const BATCH: usize = 1024;
/// Centipawns a step, for a term whose values are about 1.
const LEARNING_RATE: f32 = 3.0;
/// The pull on the piece-square tables: a normal prior of this many centipawns.
const TABLE_PRIOR: f32 = 25.0;
/// Positions of one game share its result, so about this many of them are worth one observation.
const POSITIONS_PER_OBSERVATION: f32 = 10.0;

/// Where tuning begins.
#[derive(Clone, Debug)]
pub enum Start {
    /// From the untuned weights, with tables that are pulled towards zero.
    Untuned,
    /// From these weights, with tables that are pulled towards theirs.
    Near(Weights),
    /// From these, of which only the pieces' values are fitted.
    ValuesOf(Weights),
}

/// A plan for tuning.
#[derive(Clone, Debug)]
pub struct Tuning {
    pub features: FeatureSet,
    /// Further features, all of which are fitted.
    pub defined: Definitions,
    pub start: Start,
    pub epochs: u32,
    pub seed: u64,
}

/// What tuning found.
pub struct Tuned {
    pub weights: Weights,
    /// The validation loss of the weights at the start, and of these.
    pub losses: [f32; 2],
}

/// The evaluation as a linear model. Where the rules are the same on both wings its tables are too, which halves what
/// must be learned.
struct Model {
    weights: Weights,
    features: FeatureSet,
    /// The parameter that each one shares its value with.
    tied_to: Vec<usize>,
    /// For each kind of piece, the parameter of its value and those of its squares.
    tables: Vec<(usize, Vec<usize>)>,
}

impl Model {
    fn new(data: &Data, mut weights: Weights, features: FeatureSet) -> Model {
        let count = weights.parameters().len();
        for index in 0..count {
            if !weights.is_among(index, features) {
                weights.parameters_mut()[index] = [0.0; 2];
            }
        }

        let shape = data.variant.shape();
        let is_symmetric = data.variant.has_like_wings();
        let mut tied_to: Vec<usize> = (0..count).collect();
        let mut tables = Vec::new();
        for piece in data.variant.pieces() {
            let parameter = |(file, rank): (u8, u8)| weights.table_parameter(piece.kind, file, rank);
            for (file, rank) in shape.coordinates().filter(|_| is_symmetric) {
                tied_to[parameter((file, rank))] = parameter((file.min(shape.files - 1 - file), rank));
            }
            tables.push((Weights::piece_parameter(piece.kind), shape.coordinates().map(parameter).collect()));
        }

        Model { weights, features, tied_to, tables }
    }

    /// The summed loss of a batch. Its gradient is added to `gradient`.
    fn learn(&self, batch: &[Sample], gradient: &mut [[f32; 2]]) -> f32 {
        let parameters = self.weights.parameters();
        let mut terms = Vec::new();
        let mut total = 0.0;
        for sample in batch {
            terms.clear();
            self.weights
                .terms(&sample.position, self.features, |index, value| terms.push((self.tied_to[index], value)));
            let early = phase(&sample.position);
            let shares = [early / SCORE_SCALE, (1.0 - early) / SCORE_SCALE];
            let logit: f32 = terms
                .iter()
                .map(|&(index, value)| value * (parameters[index][0] * shares[0] + parameters[index][1] * shares[1]))
                .sum();
            total += loss(logit, sample.target);
            let error = sigmoid(logit) - sample.target;
            for &(index, value) in &terms {
                gradient[index] = [0, 1].map(|stage| gradient[index][stage] + error * value * shares[stage]);
            }
        }

        total
    }

    fn validation_loss(&self, data: &Data) -> Result<f32> {
        let mut total = 0.0;
        let mut unused = vec![[0.0; 2]; self.tied_to.len()];
        data.batches(Split::Validation, BATCH, 0, |batch| total += f64::from(self.learn(batch, &mut unused)))?;
        Ok((total / data.positions[Split::Validation as usize] as f64) as f32)
    }

    /// The root mean square of each term, and how often it occurs, in the validation games.
    fn survey(&self, data: &Data) -> Result<Vec<(f32, f32)>> {
        let mut sums = vec![(0.0f64, 0.0f64); self.tied_to.len()];
        data.batches(Split::Validation, BATCH, 0, |batch| {
            for sample in batch {
                self.weights.terms(&sample.position, self.features, |index, value| {
                    sums[index] = (sums[index].0 + f64::from(value * value), sums[index].1 + 1.0);
                });
            }
        })?;
        Ok(sums.into_iter().map(|(squares, count)| ((squares / count.max(1.0)).sqrt() as f32, count as f32)).collect())
    }

    /// Copies tied values, and moves each table's mean into its piece's value, which changes no evaluation.
    fn finish(mut self, survey: &[(f32, f32)]) -> Weights {
        let has_material = self.features.has_material();
        let parameters = self.weights.parameters_mut();
        for index in 0..parameters.len() {
            parameters[index] = parameters[self.tied_to[index]];
        }
        for &(piece, ref table) in &self.tables {
            let seen: f32 = table.iter().map(|&index| survey[index].1).sum();
            for stage in (0..2).filter(|_| seen > 0.0 && has_material) {
                let mean = table.iter().map(|&index| parameters[index][stage] * survey[index].1).sum::<f32>() / seen;
                for &index in table.iter() {
                    parameters[index][stage] -= mean;
                }
                parameters[piece][stage] += mean;
            }
        }

        self.weights
    }
}

impl Tuning {
    /// Fits the weights. `progress` hears of each epoch.
    pub fn run(&self, data: &Data, mut progress: impl FnMut(Epoch)) -> Result<Tuned> {
        let first = match &self.start {
            Start::Untuned => Weights::untuned(data.variant),
            Start::Near(weights) | Start::ValuesOf(weights) => weights.clone(),
        };
        let first = first.with_definitions(&self.defined)?;
        let mut anchors = vec![[0.0; 2]; first.parameters().len()];
        if let Start::Near(_) = self.start {
            anchors.copy_from_slice(first.parameters());
        }

        let is_fitted = |index: &usize| !matches!(self.start, Start::ValuesOf(_)) || first.is_a_value(*index);
        let fitted: Vec<usize> = (0..first.parameters().len()).filter(is_fitted).collect();
        let mut model = Model::new(data, first, self.features.offered_in(data.variant).without_redundant());
        let survey = model.survey(data)?;
        let untuned_loss = model.validation_loss(data)?;
        let mut adam = Adam::new(2 * survey.len());
        let mut gradient = vec![[0.0; 2]; survey.len()];
        let positions = data.training_positions() as f32;
        let pull = POSITIONS_PER_OBSERVATION / (TABLE_PRIOR * TABLE_PRIOR * positions);
        let mut seen = 0u64;
        let mut validation_loss = untuned_loss;

        for number in 1..=self.epochs {
            let mut total = 0.0;
            data.batches(Split::Training, BATCH, self.seed.wrapping_add(number.into()), |batch| {
                gradient.fill([0.0; 2]);
                total += f64::from(model.learn(batch, &mut gradient));
                let parameters = model.weights.parameters_mut();
                for &index in model.tables.iter().flat_map(|table| &table.1) {
                    for stage in 0..2 {
                        gradient[index][stage] +=
                            pull * batch.len() as f32 * (parameters[index][stage] - anchors[index][stage]);
                    }
                }
                adam.directions(gradient.as_flattened_mut());
                seen += batch.len() as u64;
                let rate = LEARNING_RATE * annealed(seen as f32 / positions / self.epochs as f32);
                for &index in &fitted {
                    let spread = survey[index].0.max(1.0);
                    parameters[index] =
                        [0, 1].map(|stage| parameters[index][stage] - rate * gradient[index][stage] / spread);
                }
            })?;

            validation_loss = model.validation_loss(data)?;
            progress(Epoch { number, training_loss: total as f32 / positions, validation_loss });
        }

        Ok(Tuned { weights: model.finish(&survey), losses: [untuned_loss, validation_loss] })
    }
}
