//! Ratings by Ordo's model, which rating lists are kept in. It has no prior unless it is given one, counts games and
//! not pairs, and finds its errors by playing all games again in simulations.

mod fit;
mod newton;
mod simulation;

pub use simulation::{Spread, errors_in};

/// The games of one player with White against another.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub white: usize,
    pub black: usize,
    /// White's losses, draws and wins.
    pub results: [u64; 3],
}

impl Meeting {
    fn games(&self) -> f64 {
        self.results.iter().sum::<u64>() as f64
    }
}

/// What is known of a quantity before the games.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Belief {
    Unknown,
    Exactly(f64),
    /// A mean and a standard deviation.
    About(f64, f64),
}

impl Belief {
    fn value(self) -> Option<f64> {
        match self {
            Belief::Unknown => None,
            Belief::Exactly(value) | Belief::About(value, _) => Some(value),
        }
    }
}

/// What is known of the first player's lead over the second.
#[derive(Clone, Copy, Debug)]
pub struct Relation {
    pub players: [usize; 2],
    pub lead: f64,
    pub deviation: f64,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The lead that scores 76%.
    pub scale: f64,
    /// The pool's mean, unless some rating is known.
    pub average: f64,
    /// One for each player.
    pub ratings: Vec<Belief>,
    pub relations: Vec<Relation>,
    pub advantage: Belief,
    /// The share of draws between equals.
    pub draw_rate: Belief,
    /// Whether wins, draws and losses are fitted by their likelihood. Otherwise expected scores are matched to real ones.
    pub is_likelihood: bool,
}

/// What a rating is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Rated,
    /// The player won every game. Its rating is a floor: the one at which that is as likely as not.
    AllWins,
    AllLosses,
    NoGames,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub ratings: Vec<f64>,
    pub standings: Vec<Standing>,
    pub advantage: f64,
    pub draw_rate: f64,
}

impl Model {
    /// Log-odds for each point of rating.
    fn slope(&self) -> f64 {
        (0.76f64 / 0.24).ln() / self.scale
    }

    /// The lead that is expected to make a score.
    pub fn lead_for(&self, score: f64) -> f64 {
        (score / (1.0 - score)).ln() / self.slope()
    }

    fn score(&self, lead: f64) -> f64 {
        1.0 / (1.0 + (-lead * self.slope()).exp())
    }

    /// The chances of a loss, a draw and a win, under Davidson's model of draws.
    fn chances(&self, lead: f64, draw_rate: f64) -> [f64; 3] {
        let score = self.score(lead);
        let closeness = 4.0 * score * (1.0 - score);
        let draw = closeness / (1.0 + (1.0 + curvature(draw_rate) * closeness).sqrt());
        [1.0 - score - draw / 2.0, draw, score - draw / 2.0].map(|chance| chance.max(1e-32))
    }

    fn standings(&self, meetings: &[Meeting]) -> Vec<Standing> {
        let mut has = vec![[false; 2]; self.ratings.len()];
        for &Meeting { white, black, results: [losses, draws, wins] } in meetings {
            for (player, scored, conceded) in [(white, wins, losses), (black, losses, wins)] {
                has[player] = [has[player][0] || scored + draws > 0, has[player][1] || conceded + draws > 0];
            }
        }

        let mut is_held: Vec<bool> = self.ratings.iter().map(|&belief| belief != Belief::Unknown).collect();
        if let Some(anchor) = self.lone_anchor() {
            is_held[anchor] = false;
        }
        for player in self.relations.iter().flat_map(|relation| relation.players) {
            is_held[player] = true;
        }

        let standing = |(has, is_held): ([bool; 2], bool)| match has {
            [false, false] => Standing::NoGames,
            [true, false] if !is_held => Standing::AllWins,
            [false, true] if !is_held => Standing::AllLosses,
            _ => Standing::Rated,
        };
        has.into_iter().zip(is_held).map(standing).collect()
    }

    /// The one player with a known rating, if that is exact. It only sets the level of the list.
    fn lone_anchor(&self) -> Option<usize> {
        let mut known = self.ratings.iter().enumerate().filter(|(_, belief)| **belief != Belief::Unknown);
        match (known.next(), known.next()) {
            (Some((player, Belief::Exactly(_))), None) => Some(player),
            _ => None,
        }
    }

    /// The players who have games, in groups whose members have all taken points from each other, by way of others or
    /// not. Only within a group do the games settle the ratings. The largest comes first.
    pub fn groups(&self, meetings: &[Meeting]) -> Vec<Vec<usize>> {
        let mut scored = Vec::new();
        for &Meeting { white, black, results: [losses, draws, wins] } in meetings {
            if wins + draws > 0 {
                scored.push((white, black));
            }
            if losses + draws > 0 {
                scored.push((black, white));
            }
        }

        let standings = self.standings(meetings);
        let mut groups = crate::links::circles(self.ratings.len(), &scored);
        groups.retain(|group| standings[group[0]] != Standing::NoGames);
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        groups
    }

    /// Whether the games compare everyone, apart from those who won or lost them all.
    pub fn is_connected(&self, meetings: &[Meeting]) -> bool {
        let standings = self.standings(meetings);
        self.groups(meetings).iter().filter(|group| standings[group[0]] == Standing::Rated).count() == 1
    }
}

/// The share of draws `d` at a score `p` solves `curvature·d² + 2d = 4p(1 − p)`.
fn curvature(draw_rate: f64) -> f64 {
    let draw_rate = draw_rate.clamp(1e-9, 0.999);
    (1.0 - 2.0 * draw_rate) / (draw_rate * draw_rate)
}

/// Where a rising function passes zero, or the nearer end of the range.
fn root([mut low, mut high]: [f64; 2], rising: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..40 {
        let middle = low.midpoint(high);
        if rising(middle) < 0.0 { low = middle } else { high = middle }
    }
    low.midpoint(high)
}
