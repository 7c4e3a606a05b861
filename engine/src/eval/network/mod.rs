//! The value network: one hidden layer, seen from both sides, with a squared clipped ReLU.

mod accumulator;
mod changes;
mod file;
mod inputs;
mod policy;
mod threats;
mod transfer;

pub use accumulator::Accumulators;
use assay_rules::{Position, Variant};
use inputs::Layout;
pub use inputs::{MAX_ACTIVE_INPUTS, each_input, inputs_of};
pub use policy::PolicyInputs;
pub use threats::THREAT_INPUTS;

use crate::FileError;
use crate::eval::{MAX_EVAL, SCORE_SCALE};

/// An activation of 1.
const ONE: i16 = 255;
/// An output weight of 1.
const OUTPUT_ONE: i16 = 64;
/// Hidden units that are worked on together.
const LANES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
struct Block([i16; LANES]);

/// A quantised network.
#[derive(Clone, PartialEq)]
pub struct Network {
    /// The `UCI_Variant` that it was trained for.
    variant: String,
    /// Of one side's view.
    inputs: usize,
    layout: Layout,
    /// In each row.
    blocks: usize,
    /// A row for each input, one of biases, and the output weights of the side to move and of the other.
    rows: Vec<Block>,
    output_bias: i16,
    /// Empty if there is no policy head.
    policy: Vec<Block>,
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a network of {} units for {}", self.hidden(), self.variant)
    }
}

impl Network {
    /// The largest weight. With it, an activation times an output weight still fits in sixteen bits.
    pub const MAX_WEIGHT: f32 = 1.98;
    const MAX_HIDDEN: usize = 1024;
    /// The rows after those of the inputs.
    const OTHER_ROWS: usize = 3;

    /// How many parameters a network with so many inputs and hidden units has, or why there is none.
    pub fn parameters(inputs: usize, hidden: usize) -> Result<usize, FileError> {
        let is_possible = (1..=Network::MAX_HIDDEN).contains(&hidden) && hidden.is_multiple_of(LANES);
        is_possible.then_some((inputs + Network::OTHER_ROWS) * hidden + 1).ok_or_else(|| {
            FileError::Content(format!("the hidden size must be a multiple of {LANES}, up to {}", Network::MAX_HIDDEN))
        })
    }

    /// The inputs of a network for a variant that has so many parameters. With threats and without, its numbers of rows
    /// have no common factor, and the larger exceeds any hidden size.
    pub fn inputs_among(variant: &Variant, parameters: usize) -> usize {
        let with_threats = inputs_of(variant) + THREAT_INPUTS;
        let has_threats = (parameters - 1).is_multiple_of(with_threats + Network::OTHER_ROWS);
        if has_threats { with_threats } else { inputs_of(variant) }
    }

    /// Rounds trained parameters: the inputs' rows, the biases, the two rows of output weights, and the output's bias.
    pub fn quantise(variant: &Variant, parameters: &[f32]) -> Network {
        let inputs = Network::inputs_among(variant, parameters.len());
        let hidden = parameters.len() / (inputs + Network::OTHER_ROWS);
        let outputs = (inputs + 1) * hidden..parameters.len() - 1;
        let scale = |index: usize| f32::from(if outputs.contains(&index) { OUTPUT_ONE } else { ONE });
        let mut values =
            Vec::from_iter(parameters.iter().zip(0..).map(|(value, index)| (value * scale(index)).round() as i16));

        for input in (0..inputs).filter(|&input| inputs::is_off_the_board(variant, input)) {
            values[input * hidden..][..hidden].fill(0);
        }
        Network::from_values(variant.uci_name(), Layout::of(inputs).expect("every variant has a layout"), &values)
    }

    fn from_values(variant: &str, layout: Layout, values: &[i16]) -> Network {
        let inputs = layout.inputs();
        let rows: Vec<Block> = values.as_chunks().0.iter().copied().map(Block).collect();
        Network {
            variant: variant.into(),
            inputs,
            layout,
            blocks: rows.len() / (inputs + Network::OTHER_ROWS),
            rows,
            output_bias: values[values.len() - 1],
            policy: Vec::new(),
        }
    }

    /// The value network's parameters, as [`Network::quantise`] takes them.
    pub fn to_parameters(&self) -> Vec<f32> {
        let scale = |block: usize| f32::from(if block / self.blocks > self.inputs { OUTPUT_ONE } else { ONE });
        let rows =
            self.rows.iter().zip(0..).flat_map(|(block, index)| block.0.map(|value| f32::from(value) / scale(index)));
        rows.chain([f32::from(self.output_bias) / f32::from(ONE)]).collect()
    }

    /// Whether it was trained for a variant of this name, with as many kinds of pieces.
    pub fn is_for(&self, variant: &Variant) -> bool {
        self.variant == variant.uci_name() && self.fits(variant)
    }

    /// Whether it has the inputs of a variant's board and pieces.
    pub fn fits(&self, variant: &Variant) -> bool {
        self.layout.board_inputs() == inputs_of(variant)
    }

    /// The inputs of one side's view.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub(crate) fn variant(&self) -> &str {
        &self.variant
    }

    /// Its hidden units for each side.
    pub fn hidden(&self) -> usize {
        self.blocks * LANES
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[Block] {
        &self.rows[row * self.blocks..][..self.blocks]
    }

    /// Centipawns, from the sum of the squared activations times their weights.
    #[inline(always)]
    fn centipawns(&self, sum: i32) -> i32 {
        let one = i64::from(ONE);
        let output_one = i64::from(OUTPUT_ONE);
        let logit = i64::from(sum) / one + i64::from(self.output_bias) * output_one;
        ((logit * SCORE_SCALE as i64 / (one * output_one)) as i32).clamp(-MAX_EVAL, MAX_EVAL)
    }

    /// Centipawns for the side to move, from scratch and a unit at a time. The search's code must equal it bit for bit.
    pub fn evaluate_plainly(&self, position: &Position) -> i32 {
        let mut sum = 0i32;
        let weight = |row: usize, unit: usize| self.row(row)[unit / LANES].0[unit % LANES];
        for (side, color) in [position.turn(), !position.turn()].into_iter().enumerate() {
            let mut rows = vec![self.inputs];
            each_input(position, self.inputs, |viewer, input| {
                if viewer == color {
                    rows.push(input);
                }
            });
            for unit in 0..self.hidden() {
                let active = rows.iter().fold(0i16, |total, &row| total.wrapping_add(weight(row, unit))).clamp(0, ONE);
                sum = sum.wrapping_add(
                    i32::from(active.wrapping_mul(weight(self.inputs + 1 + side, unit))) * i32::from(active),
                );
            }
        }

        self.centipawns(sum)
    }
}
