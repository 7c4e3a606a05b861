//! Whether one computer's results stand out from the others'.
//!
//! Hosts are compared only in games between the same two players, by the test of Cochran, Mantel and Haenszel.

use std::collections::{BTreeMap, BTreeSet};

use assay_pgn::{RawGame, tags};
use assay_rules::{Color, Outcome};
use assay_stats::normal_cdf;
use serde::Serialize;

use crate::plan::GameResult;

/// The chance that any host of a run is named without cause.
const FALSE_ALARM: f64 = 0.005;
/// The test's approximation needs this much variance, which rare events lack.
const LEAST_VARIANCE: f64 = 1.0;
/// What is compared, as the end of a sentence.
const MEASURES: [&str; 3] = ["the players' scores", "its share of draws", "its share of forfeits"];

#[derive(Clone, Copy, Default)]
struct Sums {
    games: f64,
    values: [f64; 3],
    squares: [f64; 3],
}

#[derive(Serialize)]
pub struct HostRow {
    pub host: String,
    pub games: u64,
    pub draws: u64,
    pub forfeits: u64,
    /// What it differs in from the others, beyond chance.
    pub stands_out_in: Option<&'static str>,
}

/// The games of each two players, by host.
#[derive(Default)]
pub struct HostTally(BTreeMap<[String; 2], BTreeMap<String, Sums>>);

impl HostTally {
    pub(super) fn note(&mut self, raw: &RawGame, result: &GameResult) {
        let Some(host) = raw.tag(tags::HOST) else { return };
        let mut players = ["White", "Black"].map(|side| raw.tag(side).unwrap_or_default().into_owned());
        let first = Color::from_white(players[0] <= players[1]);
        players.sort();

        let score = f64::from(result.outcome.half_points(first)) / 2.0;
        self.add(
            players,
            &host,
            [score, f64::from(result.outcome == Outcome::Draw), f64::from(result.culprit.is_some())],
        );
    }

    fn add(&mut self, players: [String; 2], host: &str, values: [f64; 3]) {
        let sums = self.0.entry(players).or_default().entry(host.into()).or_default();
        sums.games += 1.0;
        for (measure, value) in values.into_iter().enumerate() {
            sums.values[measure] += value;
            sums.squares[measure] += value * value;
        }
    }

    fn p_value(&self, host: &str, measure: usize) -> f64 {
        let (mut excess, mut variance) = (0.0, 0.0);
        for hosts in self.0.values().filter(|hosts| hosts.len() > 1) {
            let Some(own) = hosts.get(host) else { continue };
            let games: f64 = hosts.values().map(|sums| sums.games).sum();
            let mean = hosts.values().map(|sums| sums.values[measure]).sum::<f64>() / games;
            let spread = hosts.values().map(|sums| sums.squares[measure]).sum::<f64>() - games * mean * mean;

            excess += own.values[measure] - own.games * mean;
            variance += own.games * (games - own.games) / (games * (games - 1.0)) * spread;
        }
        2.0 * normal_cdf(-(excess.abs() - 0.5).max(0.0) / variance.max(LEAST_VARIANCE).sqrt())
    }

    pub fn rows(&self) -> Vec<HostRow> {
        let names = BTreeSet::from_iter(self.0.values().flat_map(BTreeMap::keys));
        let level = FALSE_ALARM / (names.len() * MEASURES.len()) as f64;
        let row = |host: &String| {
            let total = |part: fn(&Sums) -> f64| {
                self.0.values().filter_map(|hosts| hosts.get(host)).map(part).sum::<f64>() as u64
            };
            HostRow {
                host: host.clone(),
                games: total(|sums| sums.games),
                draws: total(|sums| sums.values[1]),
                forfeits: total(|sums| sums.values[2]),
                stands_out_in: (0..MEASURES.len())
                    .rfind(|&measure| self.p_value(host, measure) < level)
                    .map(|measure| MEASURES[measure]),
            }
        };
        names.into_iter().map(row).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |row: HostRow| {
            let (host, measure) = (row.host, row.stands_out_in?);
            Some(format!(
                "The host {host} differs from the others in {measure}, beyond chance. Check it, and begin the run again without it."
            ))
        };
        self.rows().into_iter().filter_map(warning).collect()
    }
}

#[test]
fn a_host_is_named_if_it_favours_a_player_and_not_for_who_happened_to_play_on_it() {
    let named = |seed: u64, bias: f64| {
        let mut rng = assay_common::Rng::new(seed);
        let mut tally = HostTally::default();
        for game in 0..4000 {
            let host = game % 5;
            // The first host gets far more of the lopsided pairing.
            let (player, strength) =
                if rng.unit() < if host == 0 { 0.9 } else { 0.2 } { ("a", 0.8) } else { ("b", 0.5) };
            let score = f64::from(rng.unit() < strength + if host == 3 { bias } else { 0.0 });
            tally.add([player.into(), "z".into()], &host.to_string(), [score, 0.0, f64::from(game == 7)]);
        }
        Vec::from_iter(tally.rows().into_iter().filter(|row| row.stands_out_in.is_some()).map(|row| row.host))
    };

    assert!((0..100).filter(|&seed| !named(seed, 0.0).is_empty()).count() <= 1);
    assert!((0..20).all(|seed| named(seed, -0.15).contains(&"3".to_owned())));
}
