//! The policy head: a score for each quiet move, read from the first block of the side to move's hidden units.

use assay_rules::board::{Board, Geometry};
use assay_rules::{Move, Position, with_board};
use wide::{i16x8, i32x4};

use super::inputs::{Layout, View, kind_places};
use super::{Block, LANES, Network, ONE, OUTPUT_ONE};

/// What the head reads: clipped hidden units, of which the last is always on and so gives each row a bias.
#[derive(Clone, Copy)]
pub struct PolicyInputs(Block, View);

impl PolicyInputs {
    /// How many there are.
    pub const COUNT: usize = LANES;

    #[inline]
    pub(super) fn new<G: Geometry>(position: &Board<G>, sums: &Block) -> PolicyInputs {
        let mut units = sums.0.map(|sum| sum.clamp(0, ONE));
        units[LANES - 1] = ONE;
        PolicyInputs(Block(units), View::of(position, position.turn()))
    }

    /// The inputs, from 0 to 1.
    pub fn values(&self) -> [f32; LANES] {
        self.0.0.map(|unit| f32::from(unit) / f32::from(ONE))
    }

    /// The two rows whose weights add up to a move's. A dropped piece leaves the square that it arrives on.
    pub fn rows(&self, position: &Position, m: Move) -> [usize; 2] {
        with_board!(position, |board| self.rows_on(board, m))
    }

    #[inline]
    fn rows_on<G: Geometry>(&self, position: &Board<G>, m: Move) -> [usize; 2] {
        let squares = G::Numbered::SQUARES;
        let piece = squares * position.mover(m).index();
        let from = if m.is_drop() { m.target::<G>() } else { m.origin() };
        [piece + self.1.square::<G>(m.target()), squares * kind_places(position) + piece + self.1.square(from)]
    }
}

impl Network {
    /// One unit of log-odds in [`Network::policy_score`].
    pub(crate) const POLICY_ONE: i32 = ONE as i32 * OUTPUT_ONE as i32;

    /// The parameters of a head for so many inputs: a row of [`PolicyInputs::COUNT`] weights for each kind of piece arriving
    /// on each square, and then one for it leaving each.
    pub fn policy_parameters(inputs: usize) -> usize {
        Layout::of(inputs).map_or(0, |layout| 2 * layout.kinds * layout.squares * LANES)
    }

    /// The network with a trained policy head.
    pub fn with_policy(self, parameters: &[f32]) -> Network {
        let round = |row: &[f32; LANES]| Block(row.map(|value| (value * f32::from(OUTPUT_ONE)).round() as i16));
        Network { policy: parameters.as_chunks().0.iter().map(round).collect(), ..self }
    }

    pub(crate) fn has_policy(&self) -> bool {
        !self.policy.is_empty()
    }

    /// How likely a quiet move is to be the best, as log-odds against the others.
    #[inline]
    pub(crate) fn policy_score<G: Geometry>(&self, inputs: &PolicyInputs, position: &Board<G>, m: Move) -> i32 {
        let [to, from] = inputs.rows_on(position, m).map(|row| &self.policy[row].0);
        let part = |block: &[i16; LANES], part: usize| i16x8::new(block.as_chunks().0[part]);
        let products = (0..LANES / 8).map(|index| (part(to, index) + part(from, index)).dot(part(&inputs.0.0, index)));
        products.fold(i32x4::ZERO, |sum, product| sum + product).reduce_add()
    }
}
