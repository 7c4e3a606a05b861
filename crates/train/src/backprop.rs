//! The network in floating point: its loss and its gradient. The parameters are laid out as `Network::quantise` reads them.

use arrayvec::ArrayVec;
use assay_engine::{MAX_ACTIVE_INPUTS, Network, each_input};

use crate::samples::{Sample, loss, sigmoid};

/// Hidden units that are worked on together, in vector registers.
const LANES: usize = 64;

/// The summed loss of some samples. With a `gradient`, theirs is added to it.
pub(crate) fn learn(parameters: &[f32], samples: &[Sample], gradient: Option<&mut [f32]>) -> f32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(parameters: &[f32], samples: &[Sample], gradient: Option<&mut [f32]>) -> f32 {
            pass(parameters, samples, gradient)
        }
        // SAFETY: the processor has the instructions that the function is compiled for.
        return unsafe { with_avx2(parameters, samples, gradient) };
    }

    pass(parameters, samples, gradient)
}

#[inline(always)]
fn pass(parameters: &[f32], samples: &[Sample], mut gradient: Option<&mut [f32]>) -> f32 {
    let weights = parameters.as_chunks::<LANES>().0;
    let output_bias = parameters[parameters.len() - 1];
    let Some(first) = samples.first() else { return 0.0 };
    let inputs = Network::inputs_among(first.position.variant(), parameters.len());
    let blocks = weights.len() / (inputs + 3);
    let mut activations = vec![[0.0; LANES]; 2 * blocks];
    let mut total = 0.0;

    for Sample { position, target, .. } in samples {
        let mut rows = [ArrayVec::<usize, MAX_ACTIVE_INPUTS>::new(), ArrayVec::new()];
        for rows in rows.iter_mut() {
            rows.push(inputs * blocks);
        }
        each_input(position, inputs, |viewer, input| rows[usize::from(viewer != position.turn())].push(input * blocks));

        let mut outputs = [0.0; LANES];
        for (index, active) in activations.iter_mut().enumerate() {
            let mut sums = [0.0f32; LANES];
            for row in &rows[index / blocks] {
                let row = &weights[row + index % blocks];
                for lane in 0..LANES {
                    sums[lane] += row[lane];
                }
            }
            let output_weights = &weights[(inputs + 1) * blocks + index];
            for lane in 0..LANES {
                active[lane] = sums[lane].clamp(0.0, 1.0);
                outputs[lane] += active[lane] * active[lane] * output_weights[lane];
            }
        }

        let eighths = outputs
            .as_chunks::<8>()
            .0
            .iter()
            .fold([0.0; 8], |sums, part| std::array::from_fn(|lane| sums[lane] + part[lane]));
        let logit = output_bias + eighths.iter().sum::<f32>();
        total += loss(logit, *target);

        let Some(gradient) = &mut gradient else { continue };
        let error = sigmoid(logit) - target;
        let (slopes, bias_slope) = gradient.as_chunks_mut::<LANES>();
        bias_slope[0] += error;

        for (index, active) in activations.iter().enumerate() {
            let output = (inputs + 1) * blocks + index;
            let mut back = [0.0; LANES];
            let output_weights = &weights[output];
            let output_slopes = &mut slopes[output];
            for lane in 0..LANES {
                output_slopes[lane] += error * active[lane] * active[lane];
                back[lane] = 2.0 * error * output_weights[lane] * if active[lane] < 1.0 { active[lane] } else { 0.0 };
            }
            for row in &rows[index / blocks] {
                let row = &mut slopes[row + index % blocks];
                for lane in 0..LANES {
                    row[lane] += back[lane];
                }
            }
        }
    }

    total
}

#[cfg(test)]
mod tests {
    use assay_common::Rng;
    use assay_engine::{SCORE_SCALE, THREAT_INPUTS, inputs_of};
    use assay_rules::{Game, Variant};

    use super::*;

    /// Each seed without the inputs of threats, and every other one with them too.
    fn cases(seeds: u64) -> impl Iterator<Item = (u64, usize)> {
        let with_threats = (1..seeds).step_by(2).map(|seed| (seed, THREAT_INPUTS));
        (0..seeds).map(|seed| (seed, 0)).chain(with_threats)
    }

    fn case((seed, threat_inputs): (u64, usize)) -> (Vec<f32>, [Sample; 1]) {
        let mut rng = Rng::new(seed);
        let position = *Game::random_opening(rng.choose(Variant::all()).unwrap(), 30, &mut rng).position();
        let inputs = inputs_of(position.variant()) + threat_inputs;
        (
            (0..Network::parameters(inputs, 128).unwrap()).map(|_| 0.3 * (rng.unit() as f32 - 0.45)).collect(),
            [Sample { position, played: assay_rules::Move::NONE, target: 1.0 }],
        )
    }

    #[test]
    fn gradients_match_finite_differences() {
        for (seed, threat_inputs) in cases(5) {
            let (mut parameters, sample) = case((seed, threat_inputs));
            let least_steep = if threat_inputs == 0 { 200 } else { 150 };
            let mut gradient = vec![0.0; parameters.len()];
            learn(&parameters, &sample, Some(&mut gradient));
            let steep: Vec<usize> = (0..gradient.len()).filter(|&index| gradient[index].abs() > 0.02).collect();
            let mut misses = 0;
            for &index in steep.iter().step_by(20).chain(steep.iter().rev().take(20)).chain(&[0, 777]) {
                let mut at = |step: f32| {
                    let kept = std::mem::replace(&mut parameters[index], 0.0);
                    parameters[index] = kept + step;
                    let loss = learn(&parameters, &sample, None);
                    parameters[index] = kept;
                    loss
                };
                misses += usize::from(((at(1e-3) - at(-1e-3)) / 2e-3 - gradient[index]).abs() > 1e-3);
            }
            // A unit that stands within the step of its clip has no derivative to match.
            assert!(steep.len() > least_steep && misses <= 2, "{misses} of {}", steep.len());
        }
    }

    #[test]
    fn the_engine_computes_what_was_trained() {
        for (mut parameters, sample) in cases(20).map(case) {
            // With weights that quantising leaves as they are, only the last rounding can differ.
            let outputs = parameters.len() - 1 - 2 * 128..parameters.len() - 1;
            for (index, value) in parameters.iter_mut().enumerate() {
                let steps = if outputs.contains(&index) { 64.0 } else { 255.0 };
                *value = (*value * steps).round() / steps;
            }
            let logit = -learn(&parameters, &sample, None).exp_m1().ln();
            let played = Network::quantise(Variant::standard(), &parameters).evaluate_plainly(&sample[0].position);
            assert!((played as f32 - logit * SCORE_SCALE).abs() < 1.5, "{played} and {}", logit * SCORE_SCALE);
        }
    }
}
