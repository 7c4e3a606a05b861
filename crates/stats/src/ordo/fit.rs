//! Finding the ratings, White's advantage and the draw rate.

use super::newton::Step;
use super::{Belief, Fit, Meeting, Model, Standing, curvature, root};

const MAX_STEPS: usize = 100;
/// The fit has ended when no rating moves by more than this share of the scale.
const SETTLED: f64 = 1e-6;
const USUAL_DRAW_RATE: f64 = 0.5;

impl Fit {
    pub(super) fn lead(&self, meeting: &Meeting) -> f64 {
        self.ratings[meeting.white] + self.advantage - self.ratings[meeting.black]
    }

    /// The mean rating of the players with a standing that `counts`.
    pub(super) fn mean(&self, counts: impl Fn(Standing) -> bool) -> f64 {
        let counted = || self.ratings.iter().zip(&self.standings).filter(|(_, standing)| counts(**standing));
        counted().map(|(rating, _)| rating).sum::<f64>() / counted().count().max(1) as f64
    }

    pub(super) fn shift(&mut self, by: f64) {
        for rating in self.ratings.iter_mut() {
            *rating += by;
        }
    }
}

impl Model {
    pub fn fit(&self, meetings: &[Meeting]) -> Fit {
        let known: Vec<f64> = self.ratings.iter().filter_map(|belief| belief.value()).collect();
        let level = if known.is_empty() { self.average } else { known.iter().sum::<f64>() / known.len() as f64 };
        let mut fit = Fit {
            ratings: self.ratings.iter().map(|belief| belief.value().unwrap_or(level)).collect(),
            standings: self.standings(meetings),
            advantage: self.advantage.value().unwrap_or(0.0),
            draw_rate: self.draw_rate.value().unwrap_or(USUAL_DRAW_RATE),
        };

        let is_rated = |player: usize| fit.standings[player] == Standing::Rated;
        let (rated, lopsided): (Vec<Meeting>, _) =
            meetings.iter().partition(|meeting| is_rated(meeting.white) && is_rated(meeting.black));
        for _ in 0..MAX_STEPS {
            if self.improve(&mut fit, &rated) < SETTLED * self.scale {
                break;
            }
        }

        if known.is_empty() {
            fit.shift(self.average - fit.mean(|standing| standing == Standing::Rated));
        }
        if known.len() > 1 && !self.is_likelihood {
            self.settle_between_anchors(&mut fit, &rated);
        }
        self.bound(&mut fit, &lopsided);
        if let Some(anchor) = self.lone_anchor() {
            fit.shift(level - fit.ratings[anchor]);
        }
        fit
    }

    /// The slope of a meeting's log-likelihood in White's lead, and its information.
    fn evidence(&self, meeting: &Meeting, fit: &Fit) -> (f64, f64) {
        let lead = fit.lead(meeting);
        let score = self.score(lead);
        let rise = self.slope() * score * (1.0 - score);
        let results = meeting.results.map(|count| count as f64);
        if !self.is_likelihood {
            let surplus = results[2] + results[1] / 2.0 - meeting.games() * score;
            return (self.slope() * surplus, self.slope() * meeting.games() * rise);
        }

        let chances = self.chances(lead, fit.draw_rate);
        let draws_rise = (2.0 - 4.0 * score) / (curvature(fit.draw_rate) * chances[1] + 1.0);
        let rises = [-1.0 - draws_rise / 2.0, draws_rise, 1.0 - draws_rise / 2.0].map(|share| share * rise);
        let slope = (0..3).map(|kind| results[kind] * rises[kind] / chances[kind]).sum();
        (slope, meeting.games() * (0..3).map(|kind| rises[kind].powi(2) / chances[kind]).sum::<f64>())
    }

    /// Takes a step towards the best fit, and gives its length in points of rating.
    fn improve(&self, fit: &mut Fit, meetings: &[Meeting]) -> f64 {
        let advantage = self.ratings.len();
        let nothing = advantage + 1;
        let mut step = Step::new(nothing + 1);
        for meeting in meetings {
            let (slope, information) = self.evidence(meeting, fit);
            step.add([meeting.white, meeting.black, advantage], slope, information);
        }

        let mut pull = |[first, second]: [usize; 2], gap: f64, deviation: f64| {
            step.add([first, second, nothing], gap / deviation.powi(2), deviation.powi(-2));
        };
        let beliefs = || self.ratings.iter().chain([&self.advantage]);
        for (parameter, (belief, value)) in beliefs().zip(fit.ratings.iter().chain([&fit.advantage])).enumerate() {
            if let Belief::About(mean, deviation) = *belief {
                pull([parameter, nothing], mean - value, deviation);
            }
        }
        for relation in &self.relations {
            let [first, second] = relation.players.map(|player| fit.ratings[player]);
            pull(relation.players, relation.lead - (first - second), relation.deviation);
        }

        let is_free = Vec::from_iter(beliefs().map(|belief| !matches!(belief, Belief::Exactly(_))).chain([false]));
        let change = step.solve(&is_free);
        let length = change.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        // Far from the best fit a whole step can overshoot.
        let share = (2.0 * self.scale / length).min(1.0);
        for (value, by) in fit.ratings.iter_mut().chain([&mut fit.advantage]).zip(change) {
            *value += share * by;
        }

        let draw_rate = self.best_draw_rate(fit, meetings);
        length.max(self.scale * (std::mem::replace(&mut fit.draw_rate, draw_rate) - draw_rate).abs())
    }

    fn best_draw_rate(&self, fit: &Fit, meetings: &[Meeting]) -> f64 {
        const NUDGE: f64 = 1e-6;
        let total = |rate: f64, term: &dyn Fn(&Meeting, [f64; 3]) -> f64| -> f64 {
            meetings.iter().map(|meeting| term(meeting, self.chances(fit.lead(meeting), rate))).sum()
        };
        let log_likelihood = |rate: f64| {
            let of_games = |meeting: &Meeting, chances: [f64; 3]| {
                (0..3).map(|kind| meeting.results[kind] as f64 * chances[kind].ln()).sum()
            };
            let prior =
                if let Belief::About(mean, deviation) = self.draw_rate { (rate - mean) / deviation } else { 0.0 };
            total(rate, &of_games) - prior * prior / 2.0
        };

        match self.draw_rate {
            Belief::Exactly(rate) => rate,
            _ if self.is_likelihood => root([NUDGE, 0.998], |rate| log_likelihood(rate) - log_likelihood(rate + NUDGE)),
            _ => root([0.0, 0.999], |rate| {
                total(rate, &|meeting, chances| meeting.games() * chances[1] - meeting.results[1] as f64)
            }),
        }
    }

    /// Several anchors cannot all get their expected scores. Ordo moves the others together to where the squared misses
    /// of all players, each over its games, add up to least.
    fn settle_between_anchors(&self, fit: &mut Fit, meetings: &[Meeting]) {
        let moved = |by: f64| {
            let mut fit = fit.clone();
            let free = fit.ratings.iter_mut().zip(&self.ratings).filter(|(_, belief)| **belief == Belief::Unknown);
            for (rating, _) in free {
                *rating += by;
            }
            fit
        };
        let misses = |fit: Fit| {
            let mut sums = vec![(0.0, 0.0); self.ratings.len()];
            for meeting in meetings {
                let (surplus, _) = self.evidence(meeting, &fit);
                for (player, sign) in [(meeting.white, 1.0), (meeting.black, -1.0)] {
                    sums[player] = (sums[player].0 + sign * surplus, sums[player].1 + meeting.games());
                }
            }
            sums.iter().map(|(surplus, games)| surplus * surplus / f64::max(*games, 1.0)).sum::<f64>()
        };

        let nudge = self.scale / 1000.0;
        let is_free = |player: usize| self.ratings[player] == Belief::Unknown;
        if meetings.iter().any(|meeting| is_free(meeting.white) != is_free(meeting.black)) {
            *fit = moved(root([-self.scale, self.scale], |by| misses(moved(by + nudge)) - misses(moved(by - nudge))));
        }
    }

    /// Rates the players who won or lost every game.
    fn bound(&self, fit: &mut Fit, meetings: &[Meeting]) {
        let mut opponents = vec![Vec::new(); self.ratings.len()];
        for meeting in meetings {
            opponents[meeting.white].push((meeting.black, fit.advantage, meeting.games()));
            opponents[meeting.black].push((meeting.white, -fit.advantage, meeting.games()));
        }

        for (player, opponents) in opponents.iter().enumerate() {
            let (kind, sign) = match fit.standings[player] {
                Standing::AllWins => (2, 1.0),
                Standing::AllLosses => (0, -1.0),
                Standing::Rated | Standing::NoGames => continue,
            };
            let log_chance = |rating: f64| -> f64 {
                let of_games = |&(other, edge, games): &(usize, f64, f64)| {
                    games * self.chances(rating + edge - fit.ratings[other], fit.draw_rate)[kind].ln()
                };
                opponents.iter().map(of_games).sum()
            };

            let range = [-50.0, 50.0].map(|scales| fit.ratings[opponents[0].0] + scales * self.scale);
            fit.ratings[player] = root(range, |rating| sign * (log_chance(rating) - 0.5f64.ln()));
        }
    }
}
