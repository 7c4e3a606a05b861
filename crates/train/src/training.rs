//! Training a network, with a checkpoint after every epoch.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use assay_common::files::Output;
use assay_common::{Rng, files};
use assay_engine::{Network, THREAT_INPUTS, inputs_of};
use assay_render::Curve;
use rayon::prelude::*;

use crate::adam::{Adam, annealed};
use crate::samples::{Data, Split};
use crate::{Epoch, backprop, policy};

const BATCH: usize = 4096;
const WEIGHT_DECAY: f32 = 0.05;
const MAGIC: &[u8; 12] = b"ASSAYCKP\x01\0\0\0";

/// A plan for training.
#[derive(Clone, Debug)]
pub struct Training {
    pub hidden: usize,
    /// A network of any variant with the same inputs to start from, whose size replaces `hidden`.
    pub from: Option<PathBuf>,
    pub epochs: u32,
    /// The learning rate at the start.
    pub rate: f32,
    /// Whether to add the inputs of threats. A first network that has them keeps them anyway.
    pub threats: bool,
    /// Whether to add a policy head.
    pub policy: bool,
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
        bytes.extend(files::fingerprint(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8], plan: u64, count: usize) -> Result<State> {
        let whole =
            bytes.split_last_chunk().filter(|(body, checksum)| **checksum == files::fingerprint(body).to_le_bytes());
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

impl Training {
    /// The learning rate for a network that starts from nothing.
    pub const USUAL_RATE: f32 = 0.003;

    pub fn first_network(&self) -> Result<Option<Network>> {
        self.from.as_deref().map(Network::load).transpose().map_err(|error| anyhow!(error))
    }

    /// The settings that decide the value network, in words. Checkpoints know their plan by it, so it may never change.
    pub fn describe(&self, first: Option<&Network>) -> String {
        let start = first.map_or(format!("{} units", self.hidden), |network| {
            format!("from {:016x}", files::fingerprint(&network.to_bytes()))
        });
        let rate = if self.rate == Training::USUAL_RATE { String::new() } else { format!(", rate {}", self.rate) };
        let threats = if self.threats { ", threats" } else { "" };
        format!("{start}, {} epochs, seed {}{rate}{threats}", self.epochs, self.seed)
    }

    fn random_parameters(&self, inputs: usize) -> Result<Vec<f32>> {
        let count = Network::parameters(inputs, self.hidden).map_err(|error| anyhow!("--hidden: {error}"))?;
        let mut rng = Rng::new(self.seed);
        let mut parameters: Vec<f32> = (0..count).map(|_| 0.1 * (rng.unit() as f32 - 0.5)).collect();
        // Units start switched on, or they would learn nothing.
        parameters[inputs * self.hidden..][..self.hidden].fill(0.2);
        Ok(parameters)
    }

    /// Trains, or goes on from the checkpoint beside `out`. Each epoch writes the network, the checkpoint and a plot
    /// of both losses. `progress` hears of the positions done so far, and of each epoch. With a policy head, it gives
    /// the share of quiet moves that the head ranks first.
    pub fn run(&self, data: &Data, out: &Path, mut progress: impl FnMut(u64, Option<Epoch>)) -> Result<Option<f32>> {
        ensure!(self.rate > 0.0 && self.rate <= 1.0, "--rate must be above 0 and at most 1");
        let _lock = data.lock_output(out, &["checkpoint", "svg"], self.from.as_deref())?;
        let first = self.first_network()?;
        ensure!(
            first.as_ref().is_none_or(|network| network.fits(data.variant)),
            "the network of --from is for another board or other pieces than those of {}",
            data.variant.name()
        );

        let parameters = match &first {
            Some(network) if self.threats => network.parameters_with_threats(),
            Some(network) => network.to_parameters(),
            None => self.random_parameters(inputs_of(data.variant) + if self.threats { THREAT_INPUTS } else { 0 })?,
        };
        let [training, validation] = data.positions;
        let count = parameters.len();
        let plan = format!(
            "{}, {training} and {validation} positions, {}",
            self.describe(first.as_ref()),
            data.labels.describe()
        );
        let plan = files::fingerprint(plan.as_bytes());
        let [checkpoint, picture] = ["checkpoint", "svg"].map(|extension| out.with_added_extension(extension));
        let mut state = match std::fs::read(&checkpoint) {
            Ok(bytes) => State::from_bytes(&bytes, plan, count)
                .with_context(|| format!("cannot resume from {}", checkpoint.display()))?,
            Err(_) => State { parameters, adam: Adam::new(count), history: Vec::new() },
        };

        let network_file = Output::claim(out, "network", || checkpoint.is_file() && Network::load(out).is_ok())?;
        let plot_file = Output::claim(&picture, "plot of losses", || checkpoint.is_file())?;
        let mut gradients = vec![vec![0.0; count]; rayon::current_num_threads()];
        let positions = data.training_positions();
        let save = |state: &State| {
            files::write_file(&checkpoint, state.to_bytes(plan))?;
            plot_file.write(plot(&state.history))?;
            anyhow::Ok(())
        };

        save(&state)?;
        for number in state.history.len() as u32 + 1..=self.epochs {
            let mut seen = u64::from(number - 1) * positions;
            let mut losses = [0.0f64; 2];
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
                    self.rate * annealed(seen as f32 / positions as f32 / self.epochs as f32),
                );
                progress(seen, None);
            })?;

            data.batches(Split::Validation, BATCH, 0, |batch| {
                losses[1] += f64::from(backprop::learn(&state.parameters, batch, None))
            })?;

            let [training_loss, validation_loss] =
                [0, 1].map(|split| (losses[split] / data.positions[split] as f64) as f32);
            state.history.push(Epoch { number, training_loss, validation_loss });
            network_file.write(Network::quantise(data.variant, &state.parameters).to_bytes())?;
            save(&state)?;
            progress(seen, state.history.last().copied());
        }

        let (network, ranked_first) = match Network::quantise(data.variant, &state.parameters) {
            network if self.policy => {
                policy::add_head(network, data, self.seed).map(|(network, share)| (network, Some(share)))?
            }
            network => (network, None),
        };

        network_file.write(network.to_bytes())?;
        Ok(ranked_first)
    }
}

/// Both losses by epoch, as SVG. It is empty before the first.
fn plot(history: &[Epoch]) -> String {
    let curve = Curve {
        caption: "The loss by epoch: on the held-out games with dots, and on the training games without".into(),
        points: history.iter().map(|epoch| [epoch.number.into(), epoch.validation_loss.into(), 0.0]).collect(),
        other: history.iter().map(|epoch| [epoch.number.into(), epoch.training_loss.into()]).collect(),
        has_dots: true,
        ..Curve::default()
    };
    curve.draw().map(|figure| figure.standalone()).unwrap_or_default()
}

/// Takes one step against the threads' gradients, and clears them.
fn step(state: &mut State, gradients: &mut [Vec<f32>], rate: f32) {
    let Some((total, others)) = gradients.split_first_mut() else { return };
    for other in others {
        for (total, part) in total.iter_mut().zip(other) {
            *total += std::mem::take(part);
        }
    }
    state.adam.directions(total);
    for (value, direction) in state.parameters.iter_mut().zip(total) {
        *value = (*value - rate * (std::mem::take(direction) + WEIGHT_DECAY * *value))
            .clamp(-Network::MAX_WEIGHT, Network::MAX_WEIGHT);
    }
}
