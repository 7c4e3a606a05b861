//! Planted truths: random games whose labels follow a known evaluation.

use assay_common::Rng;
use assay_engine::{Definition, Definitions, FeatureSet, Program, Selection, Weights, phase};
use assay_rules::{Outcome, Position, Variant};

use super::{Found, Search};
use crate::dataset::Record;
use crate::{Labels, Lessons};

/// Each position's score is `score`, with noise that its whole game shares and some of its own.
fn lessons(variant: &'static Variant, seed: u64, games: u32, score: impl Fn(&Position) -> f32) -> Lessons {
    let mut lessons = Lessons::new(variant, Labels::mixed(1.0));
    for number in 0..games {
        let mut rng = Rng::derive(&[seed, number.into()]);
        let start = Position::start(variant);
        let shared = rng.below(101) as f32 - 50.0;
        let mut position = start;
        let mut plies = Vec::new();
        while plies.len() < 50
            && let Some(&m) = rng.choose(&position.legal_moves())
        {
            let noise = position.turn().fold_wb(shared, -shared) + rng.below(101) as f32 - 50.0;
            plies.push((m, (score(&position) + noise) as i16));
            position = position.after(m);
        }
        lessons.records.push(Record { number, outcome: Outcome::Draw, start, plies });
    }
    lessons
}

fn evaluate(weights: &Weights, features: FeatureSet, position: &Position) -> f32 {
    let early = phase(position);
    let mut sum = 0.0;
    weights.terms(position, features, |parameter, value| {
        let [middlegame, endgame] = weights.parameters()[parameter];
        sum += value * (early * middlegame + (1.0 - early) * endgame);
    });
    sum
}

fn built_in(list: &str) -> FeatureSet {
    Selection::parse(list, &Definitions::default()).unwrap().built_in
}

fn search(lessons: &Lessons, baseline: &Weights, features: FeatureSet) -> Vec<Found> {
    Search { lessons, baseline, features, most: 3, least_share: 0.0 }.run(&|| false, &mut |_| ()).unwrap()
}

/// The correlation of a found feature's raw values with some others.
fn correlation(lessons: &Lessons, found: &Definition, truth: impl Fn(&Position) -> f32) -> f32 {
    let program = Program::of(lessons.variant, [found]).unwrap();
    let mut sums = [0.0; 3];
    lessons.each(0..100, |lesson| {
        let us = lesson.position.turn();
        let terms = program.terms(lesson.position)[0];
        let (a, b) = (terms[us as usize] - terms[!us as usize], truth(lesson.position));
        sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
    });
    sums[0] / (sums[1] * sums[2]).sqrt()
}

#[test]
fn a_planted_feature_is_found_first_and_without_idle_parts() {
    for (name, expression) in
        [("chess", "count(own.knight & attacks(own.pawn))"), ("xiangqi", "count(enemy & attacks(own.cannon))")]
    {
        let variant = Variant::find(name).unwrap();
        let (baseline, features) = (Weights::untuned(variant), built_in("material"));
        let mut planted = Definitions::default();
        planted.add(Definition::new("planted", expression).unwrap().described(String::new(), [-40.0; 2])).unwrap();
        let truth = baseline.clone().with_definitions(&planted).unwrap();

        let lessons = lessons(variant, 1, 300, |position| evaluate(&truth, features, position));
        let found = search(&lessons, &baseline, features);
        // The same feature can be said from the other side, with the other sign.
        let mirrored = expression.replace("own", "@").replace("enemy", "own").replace('@', "enemy");
        let first = (found[0].definition.expression(), found[0].is_good);
        assert!(first == (expression, false) || first == (&mirrored, true), "{first:?}");
    }
}

#[test]
fn a_feature_that_is_taken_out_of_the_baseline_comes_back() {
    let variant = Variant::standard();
    let weights = Weights::untuned(variant);
    let all = "material,mobility,center_control,capture_threats";
    let lessons = lessons(variant, 2, 400, |position| evaluate(&weights, built_in(all), position));

    let found = search(&lessons, &weights, built_in(&format!("{all},-mobility")));
    let mobility = |position: &Position| evaluate(&weights, built_in("mobility"), position);
    let likeness = Vec::from_iter(
        found.iter().map(|found| (found.definition.expression(), correlation(&lessons, &found.definition, mobility))),
    );
    assert!(likeness.iter().any(|found| found.1 > 0.8), "{likeness:?}");
}

#[test]
fn noise_yields_nothing() {
    let variant = Variant::find("gardner").unwrap();
    let mut weights = Weights::untuned(variant);
    weights.parameters_mut().fill([0.0; 2]);
    let claims = (0..20)
        .filter(|&seed| !search(&lessons(variant, seed, 150, |_| 0.0), &weights, built_in("material")).is_empty());
    assert!(claims.count() <= 1);
}
