//! A campaign: solve the pool, breed challengers, screen them, confirm the best on fresh games, admit, prune, repeat.
//!
//! It keeps no state but its games. Each step follows from the seed and the results before it, so a campaign resumes
//! by running again from the start, and finding its games already played.

use anyhow::{Result, ensure};
use assay_common::Rng;
use assay_engine::breeding;
use assay_harness::plan::{Conditions, Halt, Listener, Plan, Rounds};
use assay_harness::record::CompletionMarker;
use assay_rules::Army;
use serde::Serialize;

use crate::campaign::matrix::{Matrix, Solved};
use crate::campaign::meetings::{Host, Meeting, Outcomes, Payoffs};
use crate::campaign::report;
use crate::campaign::side::{MAX_ARMIES, Side};
use crate::campaign::solution::{Round, Solution};
use crate::campaign::venue::Venue;

/// Armies of the mix meet each other and the pinned ones this many times as often as others, since they decide it.
const MIX_PAIRS_FACTOR: u64 = 4;
/// A leader of the screen gets this many times its games again, afresh.
const CONFIRM_FACTOR: u64 = 4;
/// One challenger in this many leads its screen.
const CHALLENGERS_PER_LEADER: usize = 5;

/// The settings of a campaign. Those that are serialised decide its games.
#[derive(Clone, Serialize)]
pub struct Campaign {
    /// The first pool.
    #[serde(skip)]
    pub armies: Vec<Side>,
    /// Opponents that challengers are also bred against. They stay in the pool.
    #[serde(skip)]
    pub pinned: Vec<Side>,
    /// More rounds extend a campaign.
    #[serde(skip)]
    pub rounds: u32,
    #[serde(skip)]
    pub seed: u64,
    pub payoffs: Payoffs,
    /// Of games, for each two armies of the pool.
    pub pairs: u64,
    pub challengers: usize,
    pub screen_pairs: u64,
    /// How far above one half a challenger must score against the mix.
    pub margin: f64,
    /// How far above the mix's own score, or one half, it must score against a pinned opponent.
    pub pinned_margin: f64,
    pub max_pool: usize,
}

/// Whom a challenger is bred to beat, as weights over the pool, and the score that admits it.
struct Target {
    weights: Vec<f64>,
    bar: f64,
}

struct Challenger<'a> {
    side: Side,
    target: &'a Target,
}

/// The opponent of one of `count` pairs, such that together they follow the weights as closely as they can.
fn opponent(weights: &[f64], index: u64, count: u64) -> usize {
    let mut left = (index as f64 + 0.5) / count as f64;
    let passes = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(passes).unwrap_or(weights.len() - 1)
}

struct Run<'a> {
    plan: &'a Campaign,
    host: &'a Host<'a>,
    matrix: Matrix,
    rounds: &'a mut dyn Rounds,
}

impl Run<'_> {
    fn is_pinned(&self, army: usize) -> bool {
        self.plan.pinned.iter().any(|pin| pin.key == self.matrix.sides[army].key)
    }

    /// Fills the matrix and solves it, with more games for the armies of the mix until that stops changing.
    fn settle(&mut self, round: u32) -> Result<Solved, Halt> {
        let pairs = self.plan.pairs;
        let mut decides = vec![false; self.matrix.sides.len()];
        loop {
            let wanted = |a: usize, b: usize| if decides[a] && decides[b] { MIX_PAIRS_FACTOR * pairs } else { pairs };
            self.matrix.fill(self.host, self.rounds, &format!("round {round} matrix"), wanted)?;

            let solved = self.matrix.solve()?;
            let now: Vec<bool> = (0..decides.len())
                .map(|army| decides[army] || solved.weights[army] > 0.0 || self.is_pinned(army))
                .collect();
            if std::mem::replace(&mut decides, now) == decides {
                return Ok(solved);
            }
        }
    }

    fn targets(&self, solved: &Solved) -> Vec<Target> {
        let pinned = solved.included.iter().filter(|&&army| self.is_pinned(army)).map(|&pin| Target {
            weights: (0..solved.weights.len()).map(|army| f64::from(army == pin)).collect(),
            bar: self.matrix.against(pin, &solved.weights).map_or(0.5, |score| (1.0 - score).max(0.5))
                + self.plan.pinned_margin,
        });
        [Target { weights: solved.weights.clone(), bar: 0.5 + self.plan.margin }].into_iter().chain(pinned).collect()
    }

    /// Half are bred against the mix, and the others against each pinned opponent in turn.
    fn breed<'t>(&self, round: u32, targets: &'t [Target]) -> Vec<Challenger<'t>> {
        let mut rng = Rng::derive(&[self.plan.seed, round.into()]);
        let sides = &self.matrix.sides;
        let mut bred: Vec<Challenger> = Vec::new();
        while bred.len() < self.plan.challengers {
            let target = &targets[if bred.len().is_multiple_of(2) || targets.len() == 1 {
                0
            } else {
                1 + bred.len() / 2 % (targets.len() - 1)
            }];

            // Of four armies that are drawn, the one that does best against the target is a parent.
            let mut parent = || {
                let merit =
                    |&army: &usize| (1e6 * self.matrix.against(army, &target.weights).unwrap_or_default()) as u64;
                [(); 4]
                    .map(|()| rng.below(sides.len()))
                    .into_iter()
                    .max_by_key(merit)
                    .and_then(|army| sides[army].army)
                    .unwrap_or_default()
            };

            let mother = parent();
            let father = parent();
            let mut army = if rng.below(4) == 0 { breeding::crossed(&mother, &father, &mut rng) } else { mother };
            for _ in 0..=rng.below(3) {
                army = breeding::mutated(&army, &Army::default(), Army::POINTS.into(), &mut rng);
            }

            let side = Side::of_army(&format!("round-{round}-{}", bred.len() + 1), army);
            if sides.iter().chain(bred.iter().map(|other| &other.side)).all(|other| other.key != side.key) {
                bred.push(Challenger { side, target });
            }
        }

        bred
    }

    /// The challengers that clear their bars, the furthest above first.
    fn trial<'t>(
        &mut self,
        stage: &str,
        challengers: Vec<Challenger<'t>>,
        pairs: u64,
    ) -> Result<Vec<Challenger<'t>>, Halt> {
        let sides = &self.matrix.sides;
        let meetings = challengers.iter().flat_map(|challenger| {
            (0..pairs).map(move |index| Meeting {
                a: &challenger.side,
                b: &sides[opponent(&challenger.target.weights, index, pairs)],
                index,
            })
        });

        let tallies = self.host.play(self.rounds, stage, stage, &meetings.collect::<Vec<_>>())?;

        let excess = |(challenger, tallies): (Challenger<'t>, &[Outcomes])| {
            // A score with an opponent missing would be one against another mix.
            let (score, _) = Some(Outcomes::sum(tallies)).filter(|tally| tally.failed == 0)?.scores().rate()?;
            (score >= challenger.target.bar).then_some((score - challenger.target.bar, challenger))
        };

        let mut cleared: Vec<_> =
            challengers.into_iter().zip(tallies.chunks(pairs as usize)).filter_map(excess).collect();
        cleared.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(cleared.into_iter().map(|entry| entry.1).collect())
    }

    /// Drops the weakest armies that are neither in the mix nor pinned, until the pool is small enough.
    fn prune(&mut self, solved: &Solved) -> Vec<String> {
        let mut idle: Vec<usize> =
            (0..solved.weights.len()).filter(|&army| solved.weights[army] == 0.0 && !self.is_pinned(army)).collect();
        let score = |army: usize| self.matrix.against(army, &solved.weights).unwrap_or(1.0);
        idle.sort_by(|&a, &b| score(a).total_cmp(&score(b)));
        idle.truncate(solved.weights.len().saturating_sub(self.plan.max_pool));
        idle.sort_unstable();
        idle.into_iter().rev().map(|army| self.matrix.sides.remove(army).name).collect()
    }

    fn round(&mut self, number: u32, before: &Solved) -> Result<(Round, Solved), Halt> {
        let plan = self.plan;
        let targets = self.targets(before);
        let challengers = self.breed(number, &targets);
        let mut leaders = self.trial(&format!("round {number} screen"), challengers, plan.screen_pairs)?;

        leaders.truncate(plan.challengers.div_ceil(CHALLENGERS_PER_LEADER));
        let confirmed = leaders.len();
        let pairs = CONFIRM_FACTOR * plan.screen_pairs;
        let admitted = self.trial(&format!("round {number} confirmation"), leaders, pairs)?;

        self.matrix.sides.extend(admitted.iter().map(|challenger| challenger.side.clone()));
        let solved = self.settle(number)?;
        let newcomers = before.weights.len()..solved.weights.len();
        let best_reply = newcomers.filter_map(|army| self.matrix.against(army, &before.weights)).reduce(f64::max);
        let pruned = self.prune(&solved);
        let solved = self.matrix.solve()?;
        let admitted = admitted.into_iter().map(|challenger| challenger.side.name).collect();
        let mix = solved.weights.iter().filter(|&&weight| weight > 0.0).count();
        let challengers = plan.challengers;
        let pool = self.matrix.sides.len();
        Ok((Round { round: number, challengers, confirmed, admitted, pruned, best_reply, pool, mix }, solved))
    }
}

/// A campaign in its arena.
struct CampaignPlan<'a> {
    settings: &'a Campaign,
    first_pool: Vec<Side>,
    host: Host<'a>,
    /// Hears of the solution after each round, and gives its summary.
    solved: &'a dyn Fn(&Solution) -> Result<String>,
}

impl Plan for CampaignPlan<'_> {
    type Findings = String;

    fn conditions(&self) -> &Conditions {
        &self.host.arena.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<String, Halt> {
        let mut run = Run { plan: self.settings, host: &self.host, matrix: Matrix::default(), rounds };
        run.matrix.sides = self.first_pool.clone();
        let mut solved = run.settle(0)?;
        let mut history = Vec::new();

        loop {
            let engine = self.host.arena.described.concat();
            let summary = (self.solved)(&Solution::new(self.settings, &engine, &run.matrix, &solved, &history)?)?;
            if history.len() >= self.settings.rounds as usize {
                return Ok(summary);
            }

            let (round, next) = run.round(history.len() as u32 + 1, &solved)?;
            history.push(round);
            solved = next;
        }
    }
}

impl Campaign {
    fn first_pool(&self) -> Result<Vec<Side>> {
        let mut sides = self.armies.clone();
        sides.extend(self.pinned.iter().filter(|pin| self.armies.iter().all(|side| side.key != pin.key)).cloned());
        ensure!(sides.iter().all(|side| side.army.is_some()), "a pool holds armies, and not drafters");
        ensure!((2..=MAX_ARMIES).contains(&sides.len()), "a pool needs from 2 to {MAX_ARMIES} different armies");
        Ok(sides)
    }

    /// Plays what the folder lacks. Once the campaign is whole, it gives its summary; the pool and the reports are
    /// written after every round, except by a shard.
    pub fn run(&self, venue: &Venue, listener: &mut Listener) -> Result<Option<String>> {
        #[derive(Serialize)]
        struct Keys<'a> {
            #[serde(flatten)]
            settings: &'a Campaign,
            armies: Vec<String>,
            pinned: Vec<String>,
        }

        let first_pool = self.first_pool()?;
        let written =
            |sides: &[Side]| sides.iter().filter_map(|side| Some(format!("{}: {}", side.name, side.army?))).collect();
        let keys = Keys { settings: self, armies: written(&first_pool), pinned: written(&self.pinned) };
        let arena = venue.arena("campaign", &keys, self.seed, listener)?;

        let is_shard = venue.session.shard.is_some();
        let plan = CampaignPlan {
            settings: self,
            first_pool,
            host: Host { arena: &arena, payoffs: self.payoffs, draft_nodes: 0, seed: self.seed },
            solved: &|solution| report::write(solution, &arena.folder.path, is_shard),
        };
        let summary = venue.play(&plan, &arena, listener)?;
        if summary.is_some() && !is_shard {
            CompletionMarker::write(&arena.folder.path, Some(super::ABOUT.settings), "Setup Chess campaign".into())?;
        }
        Ok(summary)
    }
}

#[test]
fn opponents_follow_the_mix() {
    let drawn: Vec<usize> = (0..8).map(|index| opponent(&[0.25, 0.0, 0.625, 0.125], index, 8)).collect();
    assert_eq!(drawn, [0, 0, 2, 2, 2, 2, 2, 3]);
}
