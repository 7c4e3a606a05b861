//! Training a network, with a checkpoint after every epoch.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use assay_engine::{INPUTS, Network};
use assay_rules::{Rng, text};
use rayon::prelude::*;

use crate::adam::{Adam, annealed};
use crate::samples::{Data, Split};
use crate::{Epoch, backprop, plot};

const BATCH: usize = 4096;
const LEARNING_RATE: f32 = 0.003;
const WEIGHT_DECAY: f32 = 0.05;
const MAGIC: &[u8; 12] = b"ASSAYCKP\x01\0\0\0";

/// A plan for training.
#[derive(Clone, Debug)]
pub struct Training {
    pub hidden: usize,
    pub epochs: u32,
    pub seed: u64,
}

/// All that is needed to go on.
struct State {
    parameters: Vec<f32>,
    adam: Adam,
    history: Vec<Epoch>,
}

impl State {
    /// The magic and version, the plan's fingerprint, the steps, the parameters, both moments, each epoch's losses,
    /// and a checksum.
    fn to_bytes(&self, plan: u64) -> Vec<u8> {
        let losses = self.history.iter().flat_map(|epoch| [&epoch.training_loss, &epoch.validation_loss]);
        let mut bytes = [MAGIC, &plan.to_le_bytes()[..], &self.adam.steps.to_le_bytes()].concat();
        bytes.extend(
            self.parameters
                .iter()
                .chain(&self.adam.first)
                .chain(&self.adam.second)
                .chain(losses)
                .flat_map(|value| value.to_le_bytes()),
        );
        bytes.extend(text::fingerprint(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8], plan: u64, count: usize) -> Result<State> {
        let whole =
            bytes.split_last_chunk().filter(|(body, checksum)| **checksum == text::fingerprint(body).to_le_bytes());
        let body =
            whole.and_then(|(body, _)| body.strip_prefix(MAGIC)).context("it is damaged, or of another version")?;
        let (steps, values) = body
            .strip_prefix(&plan.to_le_bytes())
            .and_then(<[u8]>::split_first_chunk)
            .context("it belongs to other data or settings; choose another --out")?;
        let values: Vec<f32> = values.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        ensure!(values.len() >= 3 * count, "it is too short");
        let [parameters, first, second] = [0, 1, 2].map(|part| values[part * count..][..count].to_vec());
        let epoch = |(&[training_loss, validation_loss], number): (&[f32; 2], u32)| Epoch {
            number,
            training_loss,
            validation_loss,
        };
        let history = values[3 * count..].as_chunks().0.iter().zip(1..).map(epoch).collect();
        Ok(State { parameters, adam: Adam { first, second, steps: u32::from_le_bytes(*steps) }, history })
    }
}

fn beside(path: &Path, extension: &str) -> PathBuf {
    path.with_added_extension(extension)
}

impl Training {
    fn fresh(&self, count: usize) -> State {
        let mut rng = Rng::new(self.seed);
        let mut parameters: Vec<f32> = (0..count).map(|_| 0.1 * (rng.unit() as f32 - 0.5)).collect();
        // Units start switched on, or they would learn nothing.
        parameters[INPUTS * self.hidden..][..self.hidden].fill(0.2);
        State { parameters, adam: Adam::new(count), history: Vec::new() }
    }

    /// Trains, or goes on from the checkpoint beside `out`. Each epoch writes the network, the checkpoint and a plot
    /// of both losses. `progress` hears of the positions done so far, and of each epoch.
    pub fn run(&self, data: &Data, out: &Path, mut progress: impl FnMut(u64, Option<Epoch>)) -> Result<()> {
        let count = Network::parameters(self.hidden).map_err(|error| anyhow!("--hidden: {error}"))?;
        let plan = text::fingerprint(
            format!("{} {} {} {:?} {}", self.hidden, self.epochs, self.seed, data.positions, data.score_weight)
                .as_bytes(),
        );
        let checkpoint = beside(out, "checkpoint");
        let mut state = match std::fs::read(&checkpoint) {
            Ok(bytes) => State::from_bytes(&bytes, plan, count)
                .with_context(|| format!("cannot resume from {}", checkpoint.display()))?,
            Err(_) => self.fresh(count),
        };
        let (mut gradients, positions) =
            (vec![vec![0.0; count]; rayon::current_num_threads()], data.training_positions());
        let save = |state: &State| {
            text::write_file(&checkpoint, state.to_bytes(plan))?;
            text::write_file(&beside(out, "svg"), plot::losses(&state.history)?)?;
            anyhow::Ok(())
        };
        save(&state)?;
        for number in state.history.len() as u32 + 1..=self.epochs {
            let (mut seen, mut losses) = (u64::from(number - 1) * positions, [0.0f64; 2]);
            data.batches(Split::Training, BATCH, Rng::derive(&[self.seed, number.into()]).next_u64(), |batch| {
                let shares = batch.par_chunks(batch.len().div_ceil(gradients.len())).zip(&mut gradients);
                losses[0] += f64::from(
                    shares
                        .map(|(samples, gradient)| backprop::learn(&state.parameters, samples, Some(gradient)))
                        .sum::<f32>(),
                );
                seen += batch.len() as u64;
                step(
                    &mut state,
                    &mut gradients,
                    LEARNING_RATE * annealed(seen as f32 / positions as f32 / self.epochs as f32),
                );
                progress(seen, None);
            })?;
            data.batches(Split::Validation, BATCH, 0, |batch| {
                losses[1] += f64::from(backprop::learn(&state.parameters, batch, None))
            })?;
            let [training_loss, validation_loss] =
                [0, 1].map(|split| (losses[split] / data.positions[split] as f64) as f32);
            state.history.push(Epoch { number, training_loss, validation_loss });
            text::write_file(out, Network::quantise(data.variant, &state.parameters).to_bytes())?;
            save(&state)?;
            progress(seen, state.history.last().copied());
        }
        Ok(text::write_file(out, Network::quantise(data.variant, &state.parameters).to_bytes())?)
    }
}

/// Takes one step against the threads' gradients, and clears them.
fn step(state: &mut State, gradients: &mut [Vec<f32>], rate: f32) {
    let Some((total, others)) = gradients.split_first_mut() else { return };
    for other in others {
        total.iter_mut().zip(other).for_each(|(total, part)| *total += std::mem::take(part));
    }
    state.adam.directions(total);
    for (value, direction) in state.parameters.iter_mut().zip(total) {
        *value = (*value - rate * (std::mem::take(direction) + WEIGHT_DECAY * *value))
            .clamp(-Network::MAX_WEIGHT, Network::MAX_WEIGHT);
    }
}
