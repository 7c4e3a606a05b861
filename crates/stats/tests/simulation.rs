//! The statistics against known values, and against simulated worlds whose truth is known.

use assay_stats::{EloModel, Encounter, Estimate, FactorData, RatingOptions, Ratings, Scores, Sprt, discoveries};
use fastrand::Rng;
use rayon::prelude::*;

const ADVANTAGE: f64 = 30.0;

/// White's half points in a game with a mean of the logistic score, and many draws. `luck` decides it.
fn play(gap: f64, luck: f64) -> u8 {
    let expected = 1.0 / (1.0 + 10f64.powf(-(gap + ADVANTAGE) / 400.0));
    let draws = 0.7 * expected.min(1.0 - expected);
    u8::from(luck < expected + draws / 2.0) + u8::from(luck < expected - draws / 2.0)
}

/// In half of the pairs the opening favours the same colour in both games, as real openings do.
fn encounter(rng: &mut Rng, white: usize, black: usize, gap: f64, paired: bool) -> Encounter {
    let luck = rng.f64();
    let second = paired.then(|| play(-gap, if rng.bool() { luck } else { rng.f64() }));
    Encounter { white: white as u32, black: black as u32, first: play(gap, luck), second, count: 1 }
}

#[derive(Default)]
struct Coverage(u32, u32);

impl Coverage {
    fn note(&mut self, estimate: Estimate, truth: f64) {
        *self = Coverage(self.0 + u32::from((estimate.elo() - truth).abs() <= estimate.margin()), self.1 + 1);
    }

    fn assert_honest(&self, what: &str) {
        let rate = f64::from(self.0) / f64::from(self.1);
        assert!((0.93..=0.97).contains(&rate), "{what}: {rate} of {}", self.1);
    }
}

fn world(rng: &mut Rng, factors: usize, truth: &[(u64, f64)], games: usize, paired: bool) -> Vec<Encounter> {
    let code = |term: u64, levels: usize| {
        (0..factors).filter(|f| term >> f & 1 == 1).map(|f| (levels >> f & 1) as f64 - 0.5).product::<f64>()
    };

    let strengths: Vec<f64> =
        (0..1 << factors).map(|levels| truth.iter().map(|&(term, elo)| elo * code(term, levels)).sum()).collect();
    let one = |_| {
        let a = rng.usize(..1 << factors);
        let b = rng.usize(..1 << factors);
        encounter(rng, a, b, strengths[a] - strengths[b], paired)
    };

    (0..if paired { games / 2 } else { games }).map(one).collect()
}

#[test]
fn planted_effects_are_recovered_and_covered() {
    let mut rng = Rng::with_seed(1);
    let levels = Vec::from_iter(0..256);
    let truth = [(1, 200.0), (2, -120.0), (4, 60.0), (8, 25.0), (0b11, 90.0), (0b10100, -80.0)];
    for paired in [true, false] {
        let mut effects = Coverage::default();
        let mut synergies = Coverage::default();
        let mut found = 0;

        for _ in 0..150 {
            let encounters = world(&mut rng, 8, &truth, 4000, paired);
            let model = FactorData { factors: 8, levels: &levels, encounters: &encounters }.fit(2);
            let true_value = |factors| truth.iter().find(|term| term.0 == factors).map_or(0.0, |term| term.1);
            for term in model.terms(1) {
                effects.note(term.estimate.unwrap(), true_value(term.factors));
            }
            effects.note(model.advantage().unwrap(), ADVANTAGE);
            for term in model.terms(2) {
                synergies.note(term.estimate.unwrap(), true_value(term.factors));
            }
            let marks = discoveries(&model.terms(2).map(|term| term.estimate).collect::<Vec<_>>());
            found +=
                model.terms(2).zip(marks).filter(|(term, marked)| *marked && true_value(term.factors) != 0.0).count();
            assert_eq!(model.best_subsets(1)[0] & 0b11, 0b01);
        }

        effects.assert_honest("effects");
        synergies.assert_honest("synergies");
        assert!(found >= 290, "{found} of 300 planted synergies were marked");
    }
}

#[test]
fn without_synergy_few_runs_mark_any() {
    let mut rng = Rng::with_seed(2);
    let levels = Vec::from_iter(0..4096);
    let marks_any = |_: &u32| {
        let encounters = world(&mut rng, 12, &[(1, 200.0), (2, -150.0), (4, 50.0)], 3000, true);
        let model = FactorData { factors: 12, levels: &levels, encounters: &encounters }.fit(2);
        discoveries(&model.terms(2).map(|term| term.estimate).collect::<Vec<_>>()).contains(&true)
    };
    assert!((0..150).filter(marks_any).count() <= 15);
}

#[test]
fn three_way_terms_and_held_out_fit() {
    let mut rng = Rng::with_seed(3);
    let levels = Vec::from_iter(0..64);
    let encounters = world(&mut rng, 6, &[(1, 100.0), (0b11, 200.0), (0b111, 400.0)], 20_000, true);
    let data = FactorData { factors: 6, levels: &levels, encounters: &encounters };
    let triple = data.fit(3).terms(3).find(|term| term.factors == 0b111).unwrap().estimate.unwrap();
    assert!((triple.elo() - 400.0).abs() < 1.5 * triple.margin());
    let fits = [1, 2, 3].map(|order| data.held_out_fit(order).unwrap());
    assert!(0.0 < fits[0] && fits[0] < fits[1] && fits[1] < fits[2], "{fits:?}");
}

#[test]
fn factors_that_always_go_together_are_not_guessed() {
    let mut rng = Rng::with_seed(4);
    let encounters = world(&mut rng, 2, &[(1, 100.0)], 400, true);
    let model = FactorData { factors: 3, levels: &[0b000, 0b001, 0b110, 0b111], encounters: &encounters }.fit(1);
    assert_eq!(model.terms(1).map(|term| term.estimate.is_some()).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn rating_intervals_cover() {
    let mut rng = Rng::with_seed(5);
    for (players, games_each, worlds) in [(2, 200, 2000), (8, 300, 300), (3000, 150, 1)] {
        for paired in [true, false] {
            let mut coverage = Coverage::default();
            for _ in 0..worlds {
                let truth: Vec<f64> = (0..players).map(|_| 400.0 * rng.f64()).collect();
                let one = |_| {
                    let a = rng.usize(..players);
                    let b = (a + rng.usize(1..players)) % players;
                    encounter(&mut rng, a, b, truth[a] - truth[b], paired)
                };
                let encounters: Vec<_> = (0..players * games_each / if paired { 4 } else { 2 }).map(one).collect();
                let ratings = Ratings::fit(players, &encounters, &RatingOptions::default());
                let mean = truth.iter().sum::<f64>() / players as f64;
                for (player, truth) in truth.iter().enumerate() {
                    coverage.note(ratings.rating(player), truth - mean);
                }
                assert_eq!(ratings.is_approximate(), players > 1000);
            }
            coverage.assert_honest(&format!("{players} players, paired {paired}"));
        }
    }
}

/// The share of a chain's players whose interval holds their true rating. Each meets the five above and below.
fn coverage_in_a_chain(players: usize, seed: u64) -> f64 {
    let mut rng = Rng::with_seed(seed);
    let truth: Vec<f64> = (0..players).map(|place| 1500.0 * place as f64 / players as f64 + 60.0 * rng.f64()).collect();
    let mean = truth.iter().sum::<f64>() / players as f64;

    let one = |index: usize| {
        let lower = index % (players - 1);
        let upper = (lower + rng.usize(1..=5)).min(players - 1);
        let [white, black] = if rng.bool() { [lower, upper] } else { [upper, lower] };
        encounter(&mut rng, white, black, truth[white] - truth[black], false)
    };
    let encounters: Vec<_> = (0..30 * players).map(one).collect();
    let ratings = Ratings::fit(players, &encounters, &RatingOptions::default());

    let mut coverage = Coverage::default();
    for (player, truth) in truth.iter().enumerate() {
        coverage.note(ratings.rating(player), truth - mean);
    }
    f64::from(coverage.0) / f64::from(coverage.1)
}

#[test]
fn rating_intervals_cover_in_a_chain_of_near_neighbours() {
    // The errors of neighbours go together, so a world is only a few independent samples, and it takes many.
    for (players, worlds) in [(50, 300), (1000, 100), (5000, 200)] {
        let rates: Vec<f64> = (0..worlds).into_par_iter().map(|seed| coverage_in_a_chain(players, seed)).collect();
        let rate = rates.iter().sum::<f64>() / worlds as f64;
        assert!((0.92..=0.98).contains(&rate), "{players} players: {rate}");
    }
}

#[test]
fn a_forecast_from_a_trial_is_within_a_tenth() {
    // Effects as large as those of features at depth 2 make the games one-sided.
    let effects = [190.0, 150.0, 140.0, -140.0, 60.0, 50.0, 40.0, 20.0, 0.0, 0.0, -10.0, -30.0];
    let truth: Vec<(u64, f64)> = effects.into_iter().enumerate().map(|(factor, elo)| (1 << factor, elo)).collect();
    let levels: Vec<u64> = (0..1 << 12).collect();
    let mut rng = Rng::with_seed(9);

    for games in [500, 1000, 2000, 10_000] {
        for _ in 0..5 {
            let encounters = world(&mut rng, 12, &truth, games.max(800), true);
            let data = |games: usize| FactorData { factors: 12, levels: &levels, encounters: &encounters[..games / 2] };
            let forecast = data(800).forecast(2, &[]).unwrap().margin(games as u64 / 2);

            let model = data(games).fit(data(games).supported_order(2));
            let margin = model.terms(1).map(|term| term.estimate.unwrap().margin()).sum::<f64>() / 12.0;
            assert!((forecast / margin - 1.0).abs() < 0.1, "{games} games: {forecast} for {margin}");
        }
    }
}

fn games(white: u32, black: u32, results: [u32; 3]) -> Vec<Encounter> {
    (0..3)
        .map(|first| Encounter { white, black, first, second: None, count: results[usize::from(first)] })
        .filter(|game| game.count > 0)
        .collect()
}

#[test]
fn known_ratings() {
    let mut flat = RatingOptions { prior: 1e5, ..RatingOptions::default() };
    let lopsided = Ratings::fit(2, &games(0, 1, [0, 40, 160]), &flat);
    assert!((lopsided.difference(0, 1).unwrap().elo() - 381.7).abs() < 0.05);
    assert_eq!(lopsided.advantage(), None);

    let sweep = Ratings::fit(2, &games(0, 1, [0, 0, 10]), &RatingOptions::default());
    let gap = sweep.difference(0, 1).unwrap();
    assert!(sweep.is_sweep(0) && gap.elo().is_finite() && gap.margin().is_finite() && gap.elo() - gap.margin() < 200.0);

    let all_drawn = Ratings::fit(2, &games(0, 1, [0, 10, 0]), &RatingOptions::default());
    assert!(all_drawn.difference(0, 1).unwrap().margin() > 50.0);

    flat.anchors = vec![(1, 2000.0), (2, 2200.0)];
    let anchored =
        Ratings::fit(5, &[games(0, 1, [1, 0, 3]), games(0, 2, [2, 0, 2]), games(3, 4, [1, 0, 1])].concat(), &flat);
    assert!((anchored.rating(0).elo() - 2196.1).abs() < 0.05);
    assert_eq!((anchored.rating(1).margin(), anchored.group(3), anchored.difference(0, 3)), (0.0, 1, None));
}

#[test]
fn sequential_tests_match_the_vectors() {
    for line in include_str!("../../../tests/data/sprt.jsonl").lines() {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let number = |key: &str| row[key].as_f64().unwrap();
        let scores = Scores::pairs(serde_json::from_value(row["pentanomial"].clone()).unwrap());
        let llr = |model| Sprt::new([number("elo0"), number("elo1")], 0.05, 0.05, model).unwrap().llr(&scores);
        for (key, value, tolerance) in [
            ("llr_logistic", llr(EloModel::Logistic), 0.001),
            ("llr_normalized", llr(EloModel::Normalised), 0.001),
            ("elo", scores.elo().unwrap(), 0.006),
            ("elo_half_width_95", scores.elo_margin().unwrap(), 0.006),
            ("nelo", scores.normalised_elo().unwrap().elo(), 0.006),
        ] {
            assert!((value - number(key)).abs() <= tolerance, "{key} is {value} in {line}");
        }
    }
}

#[test]
fn a_sequential_test_is_finite_on_one_sided_results() {
    for model in [EloModel::Logistic, EloModel::Normalised] {
        let test = Sprt::new([0.0, 5.0], 0.05, 0.05, model).unwrap();
        assert_eq!(test.llr(&Scores::pairs([0; 5])), 0.0);
        assert_eq!(test.verdict(&Scores::pairs([0, 0, 0, 0, 3])), None);
        assert_eq!(test.verdict(&Scores::pairs([0, 0, 0, 0, 1000])), Some(true));
        assert_eq!(test.verdict(&Scores::games([1000, 0, 0])), Some(false));
    }
}

#[test]
fn measurements_are_clustered_and_their_ratios_are_covered() {
    let mut rng = Rng::with_seed(6);
    let mut coverage = Coverage::default();
    let mut covered_ratios = 0;
    for _ in 0..1000 {
        let mut observations = assay_stats::Observations::default();
        for cluster in 0..800 {
            let pawns = rng.i8(-2..=2);
            let pieces = rng.i8(-1..=1);
            let result = play(f64::from(pawns + 3 * pieces) * 90.0, rng.f64());
            // Copies of a row, and of a game in its cluster, are no more evidence. The last column never varies.
            for _ in 0..2 {
                observations.push(&[1.0, pawns.into(), pieces.into(), 0.0].repeat(2), result, cluster);
            }
        }
        let fit = observations.fit(4, 4);
        coverage.note(fit.worth(0).unwrap(), ADVANTAGE);
        coverage.note(fit.worth(1).unwrap(), 90.0);
        let [_, low, high] = fit.ratio(2, 1).unwrap();
        covered_ratios += u32::from((low..high).contains(&3.0));
        assert_eq!((fit.worth(3), fit.ratio(3, 1), fit.ratio(1, 3)), (None, None, None));
    }

    coverage.assert_honest("measurements");
    assert!((930..=970).contains(&covered_ratios), "{covered_ratios}");
}
