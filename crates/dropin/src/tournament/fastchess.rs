//! fastchess's reports, in its own format and in its imitation of CuteChess's.

use std::time::Duration;

use assay_harness::game::clock::Limits;
use assay_runs::tournament::scoreboard::Counts;
use assay_runs::tournament::{End, Peer, Standings};
use assay_stats::Z95;

use super::report::RULE;
use super::{Printer, figure};

const USUAL_RATING_INTERVAL: u64 = 10;

fn describe_limits(limits: &Limits) -> String {
    match (limits.is_timed(), limits.depth) {
        (true, _) => limits.time_tag(),
        (false, Some(depth)) => format!("{depth} plies"),
        (false, None) => format!("{} nodes", limits.nodes.unwrap_or(0)),
    }
}

impl Printer<'_> {
    pub(crate) fn peers_score_line(&self, standings: &Standings, [first, second]: [usize; 2]) -> String {
        let counts = standings.scoreboard.between(first, second);
        let [losses, draws, wins] = counts.games;
        let print = if self.config.peer == Some(Peer::Cutechess) { super::cutechess::figure } else { figure };
        let rate = print(counts.score(), 3);
        format!(
            "Score of {} vs {}: {wins} - {losses} - {draws}  [{rate}] {}",
            self.name(first),
            self.name(second),
            counts.total()
        )
    }

    /// What follows the line of a finished game.
    pub(crate) fn fastchess_after_game(
        &self,
        standings: &Standings,
        number: u64,
        mut players: [usize; 2],
    ) -> Vec<String> {
        let games = self.config.carried.total() + standings.games;
        let is_last = games == self.schedule.total();
        let mut lines = Vec::new();
        if self.speaks(Peer::Cutechess) && (is_last || games.is_multiple_of(self.config.scoreinterval.unwrap_or(1))) {
            players.sort_unstable();
            lines.push(self.peers_score_line(standings, players));
        }

        let count = if self.is_pentanomial() { number.div_ceil(2) } else { games };
        let is_due = count.is_multiple_of(self.config.ratinginterval.unwrap_or(USUAL_RATING_INTERVAL));
        if is_last || (is_due && !standings.scoreboard.is_waiting(number)) {
            lines.push(self.fastchess_ratings(standings));
        }
        lines
    }

    /// The last lines. No empty one may come before a result, since OpenBench and weather-factory stop reading there.
    pub(crate) fn fastchess_conclusion(&self, standings: &Standings, end: Option<End>, took: Duration) -> Vec<String> {
        let mut lines = Vec::new();
        if let (Some(test), Some(End::Verdict(is_better))) = (self.sprt, end) {
            let [elo0, elo1] = test.hypotheses();
            if self.speaks(Peer::Cutechess) {
                lines.extend([self.peers_score_line(standings, [0, 1]), self.fastchess_ratings(standings)]);
                lines.push("Tournament finished".into());
            } else {
                lines.push(self.fastchess_ratings(standings));
                lines.push(format!("SPRT ([{elo0:.2}, {elo1:.2}]) completed - H{} was accepted", u8::from(is_better)));
            }
        }

        let mut faults = Vec::new();
        for (player, record) in standings.scoreboard.records.iter().enumerate() {
            let timeouts = record.count(0, &["time forfeit"]);
            let crashes = record.count(0, &["abandoned", "stalled connection"]);
            if timeouts + crashes > 0 && self.speaks(Peer::Fastchess) {
                faults.push(format!("Player: {}\n  Timeouts: {timeouts}\n  Crashed: {crashes}", self.name(player)));
            }
        }
        if !faults.is_empty() {
            lines.push(format!("\n{}\n", faults.join("\n")));
        }

        if !matches!(end, Some(End::AllPlayed | End::Verdict(_))) {
            let state = self.state_file().display();
            lines.push(format!(
                "Tournament was interrupted. To resume the tournament, run: fastchess -config file={state}"
            ));
        }
        let seconds = took.as_secs();
        let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        lines.push(format!("Finished match\nTotal Time: {time} (hours:minutes:seconds)\n"));
        lines
    }

    fn fastchess_ratings(&self, standings: &Standings) -> String {
        let is_match = self.conditions.engines.len() == 2;
        let counts = standings.scoreboard.between(0, 1);
        let mut lines = if is_match { self.fastchess_match(&counts) } else { self.fastchess_table(standings) };

        if let Some((test, llr)) = self.sprt.zip(self.peers_llr(Peer::Fastchess, standings)) {
            let [lower, upper] = test.bounds();
            let [elo0, elo1] = test.hypotheses();
            let share = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
            lines.push(if self.speaks(Peer::Fastchess) {
                format!("LLR: {llr:.2} ({share:.1}%) ({lower:.2}, {upper:.2}) [{elo0:.2}, {elo1:.2}]")
            } else {
                let verdict = test.verdict_at(llr).map(|better| format!(" - H{} was accepted", u8::from(better)));
                format!(
                    "SPRT: llr {llr:.2} ({:.1}%), lbound {lower:.2}, ubound {upper:.2}{}",
                    share.abs(),
                    verdict.unwrap_or_default()
                )
            });
        }

        let text = lines.join("\n");
        if self.speaks(Peer::Fastchess) { format!("{RULE}\n{text}\n{RULE}") } else { text }
    }

    /// The share of even pairs, or of drawn games, in percent.
    fn draw_ratio(&self, counts: &Counts) -> f64 {
        let even_pairs = counts.pairs[2] as f64 / counts.pairs.iter().sum::<u64>() as f64;
        100.0 * if self.is_pentanomial() { even_pairs } else { counts.drawn() }
    }

    fn fastchess_match(&self, counts: &Counts) -> Vec<String> {
        let figures = counts.figures(self.is_pentanomial(), Z95);
        let [elo, margin, normalised, normalised_margin, superiority, drawn] = [
            figures.elo,
            figures.margin,
            figures.normalised,
            figures.normalised_margin,
            figures.superiority,
            self.draw_ratio(counts),
        ]
        .map(|value| figure(value, 2));
        if self.speaks(Peer::Cutechess) {
            return vec![format!("Elo difference: {elo} +/- {margin}, LOS: {superiority} %, DrawRatio: {drawn} %")];
        }

        let [losses, draws, wins] = counts.games;
        let rate = figure(100.0 * counts.score(), 2);
        let mut lines = vec![
            format!("Results of {} vs {} ({}):", self.name(0), self.name(1), self.setting(describe_limits)),
            format!("Elo: {elo} +/- {margin}, nElo: {normalised} +/- {normalised_margin}"),
            format!("LOS: {superiority} %, DrawRatio: {drawn} %"),
            format!(
                "Games: {}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {:.1} ({rate} %)",
                counts.total(),
                counts.points()
            ),
        ];

        if self.is_pentanomial() {
            let pairs = counts.pairs;
            let ratio = |above: u64, below: u64| figure(above as f64 / below as f64, 2);
            lines[2] += &format!(", PairsRatio: {}", ratio(pairs[3] + pairs[4], pairs[0] + pairs[1]));
            lines.push(format!(
                "Ptnml(0-2): {pairs:?}, WL/DD Ratio: {}",
                ratio(pairs[2] - counts.double_draws, counts.double_draws)
            ));
        }
        lines
    }

    fn fastchess_table(&self, standings: &Standings) -> Vec<String> {
        let width = self.name_width();
        let row = |rank: &str, name: &str, cells: [String; 7], pairs: &str| {
            let cells: String = cells.iter().map(|cell| format!(" {cell:>10}")).collect();
            let pairs = if self.speaks(Peer::Fastchess) { format!(" {pairs:>20}") } else { String::new() };
            format!("{rank:>4} {name:width$}{cells}{pairs}")
        };

        let mut players =
            Vec::from_iter((0..self.conditions.engines.len()).map(|player| (player, standings.scoreboard.of(player))));
        let key = |counts: &Counts| if counts.total() == 0 { -1.0 } else { counts.score() };
        players.sort_by(|a, b| key(&b.1).total_cmp(&key(&a.1)));

        let heads = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(String::from);
        let mut lines = vec![row("Rank", "Name", heads, "Ptnml(0-2)")];
        for ((player, counts), rank) in players.iter().zip(1..) {
            let figures = counts.figures(self.is_pentanomial(), Z95);
            let [elo, margin, normalised, normalised_margin] =
                [figures.elo, figures.margin, figures.normalised, figures.normalised_margin]
                    .map(|value| figure(value, 2));
            let [score, drawn] = [100.0 * counts.score(), self.draw_ratio(counts)].map(|value| figure(value, 1) + "%");

            let cells = [elo, margin, normalised, normalised_margin, counts.total().to_string(), score, drawn];
            let pairs = if self.is_pentanomial() { format!("{:?}", counts.pairs) } else { String::new() };
            lines.push(row(&rank.to_string(), self.name(*player), cells, &pairs));
        }
        lines
    }
}
