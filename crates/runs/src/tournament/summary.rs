//! How a tournament stands, for a list of runs and for the head of its report.

use assay_common::lock;
use serde::Serialize;

use super::plan::Event;
use super::{End, Tournament};

pub struct Summary {
    pub players: Vec<String>,
    pub games: u64,
    /// Of each pairing, in one round.
    pub round_games: u64,
    pub has_ended: bool,
    pub duel: Option<Duel>,
}

/// A match of two, from the first one's side. Games that only repeat others are left out.
#[derive(Clone, Serialize)]
pub struct Duel {
    pub players: [String; 2],
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// Pairs of games, by half points.
    pub pentanomial: Option<[u64; 5]>,
    pub elo: Option<f64>,
    /// At 95%.
    pub elo_margin: Option<f64>,
    /// The Elo at which its test should fail and pass, if it has one.
    pub sprt: Option<[f64; 2]>,
    pub llr: Option<f64>,
    pub llr_bounds: Option<[f64; 2]>,
    /// `pass`, `fail`, or `undecided` while the ratio is between its bounds.
    pub verdict: Option<&'static str>,
}

impl Duel {
    /// The verdict of its test, as a sentence.
    pub(super) fn conclusion(&self) -> Option<String> {
        let ([first, second], [elo0, elo1], [lower, upper]) = (&self.players, self.sprt?, self.llr_bounds?);
        let verdict = match self.verdict? {
            "pass" => "passes",
            "fail" => "fails",
            _ => "has no verdict yet in",
        };
        Some(format!(
            "{first} {verdict} the test against {second} on [{elo0}, {elo1}] Elo: LLR {:.2} ({lower:.2}, {upper:.2}).",
            self.llr?
        ))
    }
}

impl Tournament {
    pub(super) fn summary(&self, event: &Event, end: Option<End>) -> Summary {
        let reading = event.reading();
        let standings = lock(&event.standings);
        let players = Vec::from_iter(self.conditions.engines.iter().map(|engine| engine.name.clone()));
        let scores = self.evidence(&standings);
        let [losses, draws, wins] = standings.tally.games;
        let pentanomial = standings.tally.pentanomial;

        let duel = players.clone().try_into().ok().map(|players| Duel {
            players,
            wins,
            draws,
            losses,
            pentanomial: (self.config.allows_pairs() && pentanomial != [0; 5]).then_some(pentanomial),
            elo: scores.elo(),
            elo_margin: scores.elo_margin(),
            sprt: self.sprt.map(|test| test.hypotheses()),
            llr: reading.as_ref().map(|reading| reading.value),
            llr_bounds: self.sprt.map(|test| test.bounds()),
            verdict: self.sprt.map(|_| match end {
                Some(End::Verdict(true)) => "pass",
                Some(End::Verdict(false)) => "fail",
                _ => "undecided",
            }),
        });
        Summary { players, games: standings.games, round_games: self.schedule.games, has_ended: end.is_some(), duel }
    }
}
