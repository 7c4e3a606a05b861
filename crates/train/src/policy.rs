//! Training the policy head on a finished value network: a softmax over the quiet moves, towards the one played.

use anyhow::Result;
use assay_engine::{Accumulators, Network, PolicyInputs};
use assay_rules::{MoveList, Stage};

use crate::adam::{Adam, annealed};
use crate::samples::{Data, Sample, Split};

const BATCH: usize = 1024;
const LEARNING_RATE: f32 = 0.01;
/// The head is small, and more positions than this teach it little.
const MAX_POSITIONS: u64 = 3_000_000;

type Row = [f32; PolicyInputs::COUNT];

/// Whether the head ranks the played move first, unless that move is not quiet. Its gradient is added to `slopes`.
fn learn(inputs: &PolicyInputs, sample: &Sample, rows: &[Row], slopes: &mut [Row]) -> Option<bool> {
    let position = &sample.position;
    let units = inputs.values();
    let mut moves = MoveList::new();
    position.candidates(Stage::Quiet, &mut moves);
    let played = moves.iter().position(|&m| m == sample.played)?;
    let logit = |&m| {
        let [to, from] = inputs.rows(position, m).map(|row| &rows[row]);
        let mut sums = [0.0f32; 8];

        for lane in (0..units.len()).step_by(8) {
            for i in 0..8 {
                sums[i] += (to[lane + i] + from[lane + i]) * units[lane + i];
            }
        }

        sums.iter().sum::<f32>()
    };
    let mut odds: Vec<f32> = moves.iter().map(logit).collect();
    let highest = odds.iter().copied().fold(f32::MIN, f32::max);
    let is_first = odds[played] == highest;
    for logit in odds.iter_mut() {
        *logit = (*logit - highest).exp();
    }
    let total: f32 = odds.iter().sum();

    for (index, (&m, odds)) in moves.iter().zip(odds).enumerate() {
        let error = odds / total - f32::from(index == played);
        for row in inputs.rows(position, m) {
            for (slope, unit) in slopes[row].iter_mut().zip(units) {
                *slope += error * unit;
            }
        }
    }

    Some(is_first)
}

/// The network with a policy head, and the share of the validation games' quiet moves that the head ranks first.
pub(crate) fn add_head(network: Network, data: &Data, seed: u64) -> Result<(Network, f32)> {
    let mut parameters = vec![0.0; Network::policy_parameters(network.inputs())];
    let mut gradient = parameters.clone();
    let mut adam = Adam::new(parameters.len());
    let mut accumulators = Accumulators::new(&network, 1);
    let mut pass = |batch: &[Sample], parameters: &[f32], gradient: &mut [f32]| {
        let ranked = batch.iter().filter_map(|sample| {
            let inputs = accumulators.policy_inputs(&network, &sample.position, 0, &[]);
            learn(&inputs, sample, parameters.as_chunks().0, gradient.as_chunks_mut().0)
        });

        ranked.fold([0u64; 2], |[first, all], is_first| [first + u64::from(is_first), all + 1])
    };
    let wanted = data.training_positions().min(MAX_POSITIONS);
    let mut seen = 0;
    data.batches(Split::Training, BATCH, seed, |batch| {
        if seen < wanted {
            pass(batch, &parameters, &mut gradient);
            seen += batch.len() as u64;
            adam.directions(&mut gradient);
            let rate = LEARNING_RATE * annealed(seen as f32 / wanted as f32);
            for (value, step) in parameters.iter_mut().zip(&mut gradient) {
                *value -= rate * std::mem::take(step);
            }
        }
    })?;

    let mut totals = [0; 2];
    data.batches(Split::Validation, BATCH, 0, |batch| {
        let counts = pass(batch, &parameters, &mut gradient);
        totals = [totals[0] + counts[0], totals[1] + counts[1]];
    })?;

    Ok((network.with_policy(&parameters), totals[0] as f32 / totals[1].max(1) as f32))
}
