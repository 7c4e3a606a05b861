//! What it takes to stand in for fastchess and cutechess-cli: their counts, their reports and their files.

pub(super) mod cutechess;
pub(super) mod engines_file;
mod fastchess;
mod scoreboard;
pub(super) mod state;

pub(crate) use scoreboard::{Counts, Scoreboard};

use super::Tournament;
use super::standings::Standings;
use crate::game::peer::Peer;

/// A figure as C prints it: a score of everything is `inf`.
fn figure(value: f64, decimals: usize) -> String {
    if value.is_nan() { "nan".into() } else { format!("{:.decimals$}", value + 0.0) }
}

impl Tournament {
    /// Whether fastchess would count pairs.
    pub(super) fn is_pentanomial(&self) -> bool {
        self.config.peer == Some(Peer::Fastchess)
            && self.speaks(Peer::Fastchess)
            && self.schedule.games == 2
            && self.config.allows_pairs()
    }

    /// The ratio of a match's test as a peer has it. Repeated games count, as they do there.
    pub(super) fn peers_llr(&self, peer: Peer, standings: &Standings) -> Option<f64> {
        let test = self.sprt?;
        let counts = standings.scoreboard.between(0, 1);
        Some(match peer {
            Peer::Cutechess => test.cutechess_llr(counts.games),
            Peer::Fastchess => {
                // It counts a thousandth of a sample for each result that has not come up.
                let samples = if self.is_pentanomial() { &counts.pairs[..] } else { &counts.games[..] };
                let padding = samples.iter().filter(|&&count| count == 0).count() as f64 / 1000.0;
                test.llr(&counts.scores(self.is_pentanomial()))
                    * (1.0 + padding / samples.iter().sum::<u64>().max(1) as f64)
            }
        })
    }

    /// The peers' warnings about options that an engine would not take. They play on without those.
    pub(super) fn option_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for engine in &self.conditions.engines {
            let Some(offer) = self.offers.get(&engine.name) else { continue };
            let mark = if self.config.peer == Some(Peer::Fastchess) { ';' } else { ':' };
            for (name, value) in engine.options.iter().filter(|(name, value)| offer.check(name, value).is_err()) {
                warnings.push(assay_text::one_line(&match offer.option(name) {
                    None => format!("{} doesn't have option {name}", engine.name),
                    Some(_) => format!("Invalid value for option {name}{mark} {value}"),
                }));
            }
        }
        warnings
    }
}
