//! Results as the peers count them: every game, repeated or not.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use assay_harness::plan::GameResult;
use assay_rules::Color;
use assay_stats::{Scores, normal_cdf};

/// One player's results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Losses, draws and wins.
    pub games: [u64; 3],
    /// Pairs by half points.
    pub pairs: [u64; 5],
    /// The even pairs that are two draws.
    pub double_draws: u64,
}

/// What the peers derive from counts. Where those do not determine a figure, it is not a number.
#[derive(Clone)]
pub struct Figures {
    pub elo: f64,
    pub margin: f64,
    pub normalised: f64,
    pub normalised_margin: f64,
    /// In percent.
    pub superiority: f64,
}

impl Counts {
    pub fn total(&self) -> u64 {
        self.games.iter().sum()
    }

    pub fn points(&self) -> f64 {
        self.games[2] as f64 + self.games[1] as f64 / 2.0
    }

    pub fn score(&self) -> f64 {
        self.points() / self.total() as f64
    }

    pub fn drawn(&self) -> f64 {
        self.games[1] as f64 / self.total() as f64
    }

    pub fn scores(&self, by_pairs: bool) -> Scores {
        if by_pairs { Scores::pairs(self.pairs) } else { Scores::games(self.games) }
    }

    pub fn reversed(mut self) -> Counts {
        self.games.reverse();
        self.pairs.reverse();
        self
    }

    pub fn plus(self, other: Counts) -> Counts {
        Counts {
            games: std::array::from_fn(|kind| self.games[kind] + other.games[kind]),
            pairs: std::array::from_fn(|kind| self.pairs[kind] + other.pairs[kind]),
            double_draws: self.double_draws + other.double_draws,
        }
    }

    /// `errors` is the half-width of an interval, in standard errors.
    pub fn figures(&self, by_pairs: bool, errors: f64) -> Figures {
        let counts = if by_pairs { &self.pairs[..] } else { &self.games[..] };
        let samples = counts.iter().sum::<u64>() as f64;
        let average = |of: &dyn Fn(f64) -> f64| {
            let each = counts
                .iter()
                .enumerate()
                .map(|(kind, &count)| count as f64 * of(kind as f64 / (counts.len() - 1) as f64));
            each.sum::<f64>() / samples
        };

        let mean = average(&|score| score);
        let variance = average(&|score| (score - mean).powi(2));
        let error = (variance / samples).sqrt();
        let elo = |score: f64| -400.0 * (1.0 / score - 1.0).log10();
        let per_score = 800.0 / std::f64::consts::LN_10 / (variance * (counts.len() / 2) as f64).sqrt();
        Figures {
            elo: elo(mean),
            margin: (elo(mean + errors * error) - elo(mean - errors * error)) / 2.0,
            normalised: (mean - 0.5) * per_score,
            normalised_margin: errors * error * per_score,
            superiority: 100.0 * normal_cdf((mean - 0.5) / error),
        }
    }
}

/// What is known of one player's games.
#[derive(Clone, Default)]
pub struct Record {
    /// With Black and with White.
    pub by_colour: [Counts; 2],
    /// By its half points and the kind of ending.
    pub endings: BTreeMap<(u8, Arc<str>), u64>,
    /// By CuteChess's sentence for each.
    pub outcomes: BTreeMap<String, u64>,
}

impl Record {
    pub fn all(&self) -> Counts {
        self.by_colour[0].plus(self.by_colour[1])
    }

    /// Its games with so many half points and one of these endings. With no ending named, all count.
    pub fn count(&self, half_points: u8, endings: &[&str]) -> u64 {
        let is_meant = |(points, ending): &(u8, Arc<str>)| {
            *points == half_points && (endings.is_empty() || endings.contains(&&**ending))
        };
        self.endings.iter().filter(|(key, _)| is_meant(key)).map(|(_, count)| count).sum()
    }
}

pub struct Scoreboard {
    /// If so, a game counts only once the other of its encounter has ended.
    by_pairs: bool,
    /// From the side of the earlier player.
    meetings: BTreeMap<[usize; 2], Counts>,
    /// That player's half points in the games that wait for their twins, by encounter.
    waiting: HashMap<u64, usize>,
    pub records: Vec<Record>,
}

impl Scoreboard {
    /// `carried` are the first player's earlier results against the second.
    pub fn new(players: usize, by_pairs: bool, carried: Counts) -> Scoreboard {
        let records = vec![Record::default(); players];
        Scoreboard { by_pairs, meetings: [([0, 1], carried)].into(), waiting: HashMap::new(), records }
    }

    pub fn add(&mut self, number: u64, [white, black]: [usize; 2], game: &GameResult, sentence: &str) {
        for (player, color) in [(white, Color::White), (black, Color::Black)] {
            let points = game.outcome.half_points(color);
            let record = &mut self.records[player];
            record.by_colour[color as usize].games[usize::from(points)] += 1;
            *record.endings.entry((points, game.ending.clone())).or_default() += 1;
            *record
                .outcomes
                .entry(format!("{}{sentence}", ["Loss: ", "", "Win: "][usize::from(points)]))
                .or_default() += 1;
        }

        let points = usize::from(game.outcome.half_points(Color::from_white(white < black)));
        let counts = self.meetings.entry([white.min(black), white.max(black)]).or_default();
        if !self.by_pairs {
            counts.games[points] += 1;
        } else if let Some(twin) = self.waiting.remove(&number.div_ceil(2)) {
            counts.games[points] += 1;
            counts.games[twin] += 1;
            counts.pairs[points + twin] += 1;
            counts.double_draws += u64::from(points == 1 && twin == 1);
        } else {
            self.waiting.insert(number.div_ceil(2), points);
        }
    }

    /// Whether a game's twin has yet to end.
    pub fn is_waiting(&self, number: u64) -> bool {
        self.waiting.contains_key(&number.div_ceil(2))
    }

    pub fn between(&self, player: usize, other: usize) -> Counts {
        let counts = self.meetings.get(&[player.min(other), player.max(other)]).copied().unwrap_or_default();
        if player < other { counts } else { counts.reversed() }
    }

    pub fn of(&self, player: usize) -> Counts {
        let others = (0..self.records.len()).filter(|&other| other != player);
        others.map(|other| self.between(player, other)).fold(Counts::default(), Counts::plus)
    }
}
