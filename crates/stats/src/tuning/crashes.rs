//! Finding the values that crash a player.

use std::collections::BTreeMap;

use super::Dimension;

/// The most crashes that are kept while no value explains them.
const MAX_UNEXPLAINED: usize = 2000;
/// The log-likelihood ratio from which a value is blamed, beyond the logarithm of the number of dimensions.
const EVIDENCE: f64 = 8.0;

/// Values from which on a player crashes.
#[derive(Clone, Debug, PartialEq)]
pub struct Barrier {
    pub dimension: usize,
    /// The nearest value that crashed. All that lie farther from the start are avoided too.
    pub value: f64,
    pub is_above: bool,
    /// The ends that the dimension keeps to from now on.
    pub ends: [f64; 2],
}

pub struct Crashes {
    dimensions: Vec<Dimension>,
    /// For each dimension, the pairs that each value has played in, by its bits.
    players: Vec<BTreeMap<u64, f64>>,
    unexplained: Vec<Vec<f64>>,
}

/// The log-likelihood of so many crashes in so many players, at their own rate.
fn log_likelihood(crashes: f64, players: f64) -> f64 {
    let term = |count: f64| if count > 0.0 { count * libm::log(count / players) } else { 0.0 };
    term(crashes) + term(players - crashes)
}

impl Crashes {
    pub fn new(dimensions: &[Dimension]) -> Crashes {
        Crashes {
            dimensions: dimensions.into(),
            players: vec![BTreeMap::new(); dimensions.len()],
            unexplained: Vec::new(),
        }
    }

    /// Notes a set of values that has played a pair.
    pub fn add(&mut self, values: Vec<f64>, has_crashed: bool) {
        for (players, value) in self.players.iter_mut().zip(&values) {
            *players.entry(value.to_bits()).or_default() += 1.0;
        }
        if has_crashed && self.unexplained.len() < MAX_UNEXPLAINED {
            self.unexplained.push(values);
        }
    }

    /// The barrier on one side of a dimension's start that best explains the crashes, with its evidence.
    fn candidate(&self, index: usize, is_above: bool) -> Option<(f64, Barrier)> {
        let dimension = &self.dimensions[index];
        let mut crashes = BTreeMap::<u64, f64>::new();
        for values in self.unexplained.iter() {
            *crashes.entry(values[index].to_bits()).or_default() += 1.0;
        }

        // From the far end inwards: each value with its players and crashes.
        let level = |(bits, &players): (&u64, &f64)| {
            (f64::from_bits(*bits), players, crashes.get(bits).copied().unwrap_or(0.0))
        };
        let allowed = |level: &(f64, f64, f64)| (dimension.min..=dimension.max).contains(&level.0);
        let mut levels: Vec<_> = self.players[index].iter().map(level).filter(allowed).collect();
        levels.sort_by(|a, b| if is_above { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
        let all_players: f64 = levels.iter().map(|level| level.1).sum();
        let all_crashes: f64 = levels.iter().map(|level| level.2).sum();

        let mut players = 0.0;
        let mut crashes = 0.0;
        let mut best: Option<(f64, f64, f64)> = None;
        for [(value, its_players, its_crashes), (inner, ..)] in levels.array_windows().copied() {
            players += its_players;
            crashes += its_crashes;
            let is_beyond_start = if is_above { value > dimension.start } else { value < dimension.start };
            let evidence = log_likelihood(crashes, players)
                + log_likelihood(all_crashes - crashes, all_players - players)
                - log_likelihood(all_crashes, all_players);
            if is_beyond_start
                && crashes / players > all_crashes / all_players
                && best.is_none_or(|best| evidence > best.0)
            {
                best = Some((evidence, value, inner));
            }
        }

        // Halfway to the next value may be safe. If it is not, that will show, and the distance is halved again.
        let (evidence, value, inner) = best?;
        let [outer, inner] = [value, inner].map(|value| dimension.coordinate(value));
        let halfway = dimension.value(outer.midpoint(inner), (outer - inner).abs());
        let end = if halfway == value { dimension.value(inner, (outer - inner).abs()) } else { halfway };
        let ends = if is_above {
            [dimension.min, end.max(dimension.start)]
        } else {
            [end.min(dimension.start), dimension.max]
        };
        Some((evidence, Barrier { dimension: index, value, is_above, ends }))
    }

    /// A new barrier, if the crashes so far clearly show one. Those that it explains are then forgotten.
    pub fn next_barrier(&mut self) -> Option<Barrier> {
        if self.unexplained.is_empty() {
            return None;
        }

        let sides = (0..self.dimensions.len()).flat_map(|index| [(index, false), (index, true)]);
        let candidates = sides.filter_map(|(index, is_above)| self.candidate(index, is_above));
        let (evidence, barrier) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if evidence < EVIDENCE + libm::log(self.dimensions.len() as f64) {
            return None;
        }

        let [min, max] = barrier.ends;
        self.unexplained.retain(|values| (min..=max).contains(&values[barrier.dimension]));
        self.dimensions[barrier.dimension] = Dimension { min, max, ..self.dimensions[barrier.dimension] };
        Some(barrier)
    }
}
