//! What a tournament's games count for.

use assay_stats::Scores;

use super::{Peer, Standings, Tournament};

impl Tournament {
    /// Whether fastchess would count pairs.
    pub fn is_pentanomial(&self) -> bool {
        self.config.peer == Some(Peer::Fastchess)
            && self.speaks(Peer::Fastchess)
            && self.schedule.games == 2
            && self.config.allows_pairs()
    }

    /// The ratio of a match's test as a peer has it. Repeated games count, as they do there.
    pub fn peers_llr(&self, peer: Peer, standings: &Standings) -> Option<f64> {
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

    /// Whether one program's lines are printed. Unless one is chosen, those of both are.
    pub fn speaks(&self, dialect: Peer) -> bool {
        self.config
            .output
            .as_ref()
            .map(|output| output.format)
            .or(self.config.dialect)
            .is_none_or(|chosen| chosen == dialect)
    }

    pub fn name(&self, player: usize) -> &str {
        &self.conditions.engines[player].name
    }

    /// The first player's results in a match, less the games that only repeat others.
    pub fn evidence(&self, standings: &Standings) -> Scores {
        if self.config.allows_pairs() { standings.tally.scores() } else { Scores::games(standings.tally.games) }
    }
}
