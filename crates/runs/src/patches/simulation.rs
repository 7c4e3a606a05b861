//! The method against players of known strength.

use assay_common::Rng;
use assay_stats::EloModel;

use super::design::Set;
use super::findings::{PatchFindings, Verdict};
use super::method::Method;
use crate::simulation::{Simulation, player};

/// The upper bound. Games go with its inverse square, and the rates of error do not depend on it.
const GAIN: f64 = 20.0;

type Strength<'a> = &'a dyn Fn(Set) -> f64;

fn method(patches: usize) -> Method {
    Method {
        names: (0..patches).map(|patch| patch.to_string()).collect(),
        conflicts: vec![Set::BASE; patches],
        past: Set::BASE,
        hypotheses: [0.0, GAIN],
        alpha: 0.05,
        beta: 0.05,
        model: EloModel::Logistic,
        stages: 1,
        most_pairs: 1_000_000,
        round_games: None,
    }
}

fn simulate(method: &Method, strength: Strength, seed: u64) -> PatchFindings {
    method.play(&mut Simulation::new(seed), &|set: Set, _| player(strength(set))).unwrap()
}

/// Each patch lies on one of the bounds, where a wrong verdict is likeliest.
fn good_patches(patches: usize, seed: u64) -> Set {
    let mut random = Rng::derive(&[seed, 1]);
    (0..patches).filter(|_| random.below(2) == 1).collect()
}

fn count_in(set: Set, good: Set) -> f64 {
    set.iter().filter(|&patch| good.has(patch)).count() as f64
}

/// The shares of useless patches that pass, and of good ones that fail.
fn error_rates(patches: usize, synergy: f64) -> [f64; 2] {
    let mut wrong = [0.0; 2];
    let mut all = [0.0; 2];
    for seed in 0..4000 / patches as u64 {
        let good = good_patches(patches, seed);
        // Neighbours interact, one way or the other, and each one's average effect stays on its bound.
        let sign = |set: Set, patch: usize| f64::from(set.has(patch)) - 0.5;
        let joint = |set: Set, first: usize| {
            sign(set, first) * sign(set, first + 1) * if first.is_multiple_of(4) { 1.0 } else { -1.0 }
        };
        let interaction = |set: Set| (0..patches - 1).step_by(2).map(|first| joint(set, first)).sum::<f64>();
        let strength = |set: Set| GAIN * count_in(set, good) + synergy * interaction(set);

        let findings = simulate(&method(patches), &strength, seed);
        for (patch, outcome) in findings.patches.iter().enumerate() {
            // With interactions a patch has a second truth, its worth alone. A verdict is wrong if it fits neither.
            let alone = strength(Set::of(patch)) - strength(Set::BASE);
            let is_good = good.has(patch);
            let is_clear = if is_good { alone >= GAIN - 1e-9 } else { alone <= 1e-9 };
            if is_clear {
                all[usize::from(is_good)] += 1.0;
                wrong[usize::from(is_good)] += f64::from((outcome.verdict == Verdict::Pass) != is_good);
            }
        }
    }
    [wrong[0] / all[0], wrong[1] / all[1]]
}

#[test]
fn wrong_verdicts_stay_within_the_stated_rates() {
    for (patches, synergy) in [(1, 0.0), (4, 0.0), (8, 0.0), (4, GAIN), (8, GAIN)] {
        let rates = error_rates(patches, synergy);
        println!("{patches} patches, synergy {synergy}: {rates:.4?}");
        assert!(rates.iter().all(|&rate| rate <= 0.05), "{patches} patches, synergy {synergy}: {rates:?}");
    }
}

#[test]
fn six_patches_at_once_take_at_most_half_the_games() {
    // Bounds this narrow make the smallest round as little of a test as it is in real use.
    let gain = 8.0;
    let narrow = |patches: usize| Method { hypotheses: [0.0, gain], ..method(patches) };
    let mut together = 0;
    let mut apart = 0;
    for seed in 0..100 {
        let good = good_patches(6, seed);
        together += simulate(&narrow(6), &|set| gain * count_in(set, good), seed).games;
        for patch in 0..6 {
            let strength = |set: Set| gain * f64::from(good.has(patch) && !set.is_empty());
            apart += simulate(&narrow(1), &strength, 1000 + 6 * seed + patch as u64).games;
        }
    }

    println!("{together} games together, {apart} apart");
    assert!(2 * together <= apart, "{together} games together, {apart} apart");
}

#[test]
fn two_patches_that_ruin_each_other_pass_alone_and_are_named() {
    let ruin = |set: Set| if set.has(0) && set.has(2) { -200.0 } else { 0.0 };
    let strength = |set: Set| 50.0 * count_in(set, Set::from_iter(0..3)) + ruin(set);
    let is_right = |seed: &u64| {
        let findings = simulate(&method(4), &strength, *seed);
        let found: Vec<_> = findings.patches.iter().map(|patch| (patch.verdict, patch.interferes)).collect();
        !findings.is_pass()
            && found == [(Verdict::Pass, true), (Verdict::Pass, false), (Verdict::Pass, true), (Verdict::Fail, false)]
    };
    let right = (0..100).filter(is_right).count();
    assert!(right >= 90, "{right} of 100");
}

#[test]
fn the_stronger_of_two_alternatives_wins_their_race() {
    let method = Method { conflicts: vec![Set::of(1), Set::of(0), Set::BASE], ..method(3) };
    let strength = |set: Set| {
        assert!(!(set.has(0) && set.has(1)), "alternatives share a build");
        set.iter().map(|patch| [50.0, 90.0, 50.0][patch]).sum()
    };
    for seed in 0..20 {
        let findings = simulate(&method, &strength, seed);
        assert_eq!(findings.patches[0].beaten_by, Some(1));
        assert_eq!(findings.confirmation.unwrap().0, [1, 2]);
    }
}
