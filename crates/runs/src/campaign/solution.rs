//! What a campaign has found. Its fields are those of `pool.json`, which the engine's drafter reads.

use anyhow::Result;
use serde::Serialize;

use crate::campaign::matrix::{Matrix, Solved};
use crate::campaign::{Campaign, Payoffs};

const FORMAT: u32 = 1;

fn rounded(share: f64) -> f64 {
    (share * 1e4).round() / 1e4 + 0.0
}

#[derive(Clone, Serialize)]
pub(crate) struct Round {
    pub(crate) round: u32,
    pub(crate) challengers: usize,
    /// How many were given fresh games.
    pub(crate) confirmed: usize,
    pub(crate) admitted: Vec<String>,
    pub(crate) pruned: Vec<String>,
    /// The best score of an admitted army against the mix before it, in the games of the matrix.
    pub(crate) best_reply: Option<f64>,
    pub(crate) pool: usize,
    pub(crate) mix: usize,
}

#[derive(Serialize)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) army: String,
    #[serde(skip)]
    pub(crate) ranks: [String; 3],
    pub(crate) weight: f64,
    /// `null` for an army that holes have kept out of the solution.
    pub(crate) weight_interval: Option<[f64; 2]>,
    pub(crate) score_against_mix: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Solution {
    format: u32,
    pub(crate) engine: String,
    pub(crate) payoffs: Payoffs,
    /// The best first.
    pub(crate) armies: Vec<Member>,
    /// Each row's score against each column; `null` for a hole.
    pub(crate) scores: Vec<Vec<Option<f64>>>,
    pub(crate) games: Vec<Vec<u64>>,
    /// Pairs of games that are left out because an engine failed.
    pub(crate) failed_pairs: u64,
    pub(crate) holes: Vec<[String; 2]>,
    pub(crate) exploitability: f64,
    pub(crate) exploitability_interval: [f64; 2],
    pub(crate) rounds: Vec<Round>,
}

impl Solution {
    pub(crate) fn new(
        plan: &Campaign,
        engine: &str,
        matrix: &Matrix,
        solved: &Solved,
        rounds: &[Round],
    ) -> Result<Solution> {
        let (exploitability, doubt) = matrix.exploitability(solved, plan.seed)?;
        let merit = |army: usize| solved.weights[army] + matrix.against(army, &solved.weights).unwrap_or_default();
        let mut order: Vec<usize> = (0..matrix.sides.len()).collect();
        order.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let member = |&index: &usize| {
            let army = matrix.sides[index].army.unwrap_or_default();
            Member {
                name: matrix.sides[index].name.clone(),
                army: army.to_string(),
                ranks: army.ranks(),
                weight: rounded(solved.weights[index]),
                weight_interval: solved
                    .included
                    .iter()
                    .position(|&other| other == index)
                    .map(|place| doubt.weights[place].map(rounded)),
                score_against_mix: matrix.against(index, &solved.weights).map(rounded),
            }
        };

        let cells = order.iter().enumerate().flat_map(|(place, &a)| order[place + 1..].iter().map(move |&b| (a, b)));
        let holes = cells.clone().filter(|&(a, b)| matrix.score(a, b).is_none());
        Ok(Solution {
            format: FORMAT,
            engine: engine.into(),
            payoffs: plan.payoffs,
            armies: order.iter().map(member).collect(),
            scores: order.iter().map(|&a| order.iter().map(|&b| matrix.score(a, b).map(rounded)).collect()).collect(),
            games: order.iter().map(|&a| order.iter().map(|&b| 2 * matrix.cell(a, b).pairs()).collect()).collect(),
            failed_pairs: cells.map(|(a, b)| matrix.cell(a, b).failed).sum(),
            holes: holes.map(|(a, b)| [a, b].map(|army| matrix.sides[army].name.clone())).collect(),
            exploitability: rounded(exploitability),
            exploitability_interval: doubt.exploitability.map(rounded),
            rounds: rounds
                .iter()
                .map(|round| Round { best_reply: round.best_reply.map(rounded), ..round.clone() })
                .collect(),
        })
    }
}
