//! A pool of armies, the games between them, and the equilibrium of what has been measured.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use assay_common::Rng;
use assay_harness::plan::{Halt, Rounds};
use assay_stats::{Doubt, Equilibrium};

use crate::campaign::meetings::{Host, Meeting, Outcomes};
use crate::campaign::side::Side;

/// The pool's matrix is solved this many times over, with its errors drawn afresh, or less often if it is huge.
const DOUBT_DRAWS: std::ops::RangeInclusive<usize> = 40..=400;

#[derive(Default)]
pub(crate) struct Matrix {
    pub(crate) sides: Vec<Side>,
    /// By the keys of two sides, the lesser first and from its side.
    cells: HashMap<(u64, u64), Outcomes>,
}

/// The equilibrium of the armies that have no hole between them.
pub(crate) struct Solved {
    /// Their places in the pool.
    pub(crate) included: Vec<usize>,
    equilibrium: Equilibrium,
    /// For each army of the pool.
    pub(crate) weights: Vec<f64>,
}

impl Matrix {
    /// The games of one army against another.
    pub(crate) fn cell(&self, a: usize, b: usize) -> Outcomes {
        let a = self.sides[a].key;
        let b = self.sides[b].key;
        let tally = self.cells.get(&(a.min(b), a.max(b))).cloned().unwrap_or_default();
        if a < b { tally } else { tally.reversed() }
    }

    /// `None` for a hole. An army draws with itself.
    pub(crate) fn score(&self, a: usize, b: usize) -> Option<f64> {
        if a == b { Some(0.5) } else { self.cell(a, b).scores().rate().map(|rate| rate.0) }
    }

    /// An army's score against a mix, unless it has a hole against a part of it.
    pub(crate) fn against(&self, army: usize, weights: &[f64]) -> Option<f64> {
        weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| **weight > 0.0)
            .map(|(other, weight)| Some(weight * self.score(army, other)?))
            .sum()
    }

    /// Plays on until each two armies have met as often as `wanted` says.
    pub(crate) fn fill(
        &mut self,
        host: &Host,
        rounds: &mut dyn Rounds,
        stage: &str,
        wanted: impl Fn(usize, usize) -> u64,
    ) -> Result<(), Halt> {
        let sides = &self.sides;
        let mut meetings = Vec::new();

        for (a, b) in (0..sides.len())
            .flat_map(|a| (0..sides.len()).map(move |b| (a, b)))
            .filter(|&(a, b)| sides[a].key < sides[b].key)
        {
            let cell = self.cell(a, b);
            meetings.extend((cell.pairs() + cell.failed..wanted(a, b)).map(|index| Meeting {
                a: &sides[a],
                b: &sides[b],
                index,
            }));
        }

        for (meeting, outcomes) in meetings.iter().zip(host.play(rounds, stage, "matrix", &meetings)?) {
            self.cells.entry((meeting.a.key, meeting.b.key)).or_default().add(&outcomes);
        }
        Ok(())
    }

    fn among(&self, armies: &[usize], value: impl Fn(usize, usize) -> Option<f64>) -> Vec<Vec<f64>> {
        armies.iter().map(|&a| armies.iter().map(|&b| value(a, b).unwrap_or_default()).collect()).collect()
    }

    /// A hole is never filled in: armies are set aside, the one with most holes first, until there is none.
    pub(crate) fn solve(&self) -> Result<Solved> {
        let mut included: Vec<usize> = (0..self.sides.len()).collect();
        let holes =
            |army: usize, among: &[usize]| among.iter().filter(|&&other| self.score(army, other).is_none()).count();
        while let Some((1.., place)) =
            included.iter().enumerate().map(|(place, &army)| (holes(army, &included), place)).max()
        {
            included.remove(place);
        }

        ensure!(included.len() > 1, "the engine failed in every pair of games, so there is nothing to solve");
        let equilibrium = Equilibrium::of(&self.among(&included, |a, b| self.score(a, b)))?;
        let mut weights = vec![0.0; self.sides.len()];
        for (&army, &weight) in included.iter().zip(&equilibrium.mix) {
            weights[army] = weight;
        }
        Ok(Solved { included, equilibrium, weights })
    }

    /// What the best army of the pool gains over one half against the mix, and how unsure that and the mix are.
    pub(crate) fn exploitability(&self, solved: &Solved, seed: u64) -> Result<(f64, Doubt)> {
        let scores = self.among(&solved.included, |a, b| self.score(a, b));
        let errors = self.among(&solved.included, |a, b| self.cell(a, b).scores().rate().map(|rate| rate.1));
        let draws = (1_000_000 / scores.len().pow(2)).clamp(*DOUBT_DRAWS.start(), *DOUBT_DRAWS.end());
        let mut rng = Rng::new(seed);
        let doubt = solved.equilibrium.doubt(&scores, &errors, draws, || rng.unit())?;
        Ok(((0.5 - solved.equilibrium.worst_case(&scores)).max(0.0), doubt))
    }
}
