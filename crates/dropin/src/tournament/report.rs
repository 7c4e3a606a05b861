//! A tournament's reports, in the shapes that scripts written for fastchess and cutechess-cli parse.

use std::fmt::Write;

use assay_harness::game::clock::Limits;
use assay_harness::plan::PairTally;
use assay_runs::tournament::{Peer, REPEAT_ADVICE, Standings, System};
use assay_stats::{RatingOptions, Ratings, Sprt};

use super::Printer;

pub(crate) const RULE: &str = "--------------------------------------------------";

/// A figure that the games may not determine yet. Those programs print `nan` then.
fn figure(value: Option<f64>, decimals: usize) -> String {
    value.filter(|value| value.is_finite()).map_or("nan".into(), |value| format!("{:.decimals$}", value + 0.0))
}

fn percent(part: u64, whole: u64) -> Option<f64> {
    Some(100.0 * part as f64 / whole as f64)
}

impl Printer<'_> {
    pub(crate) fn bracket(&self, standings: &Standings) -> String {
        standings.bracket.draw(self.schedule.games, |player| self.name(player))
    }

    pub(crate) fn score_line(&self, standings: &Standings) -> String {
        let [losses, draws, wins] = standings.totals(0);
        let rate = figure(Some(standings.half_points(0) as f64 / 2.0 / standings.games as f64), 3);
        format!(
            "Score of {} vs {}: {wins} - {losses} - {draws}  [{rate}] {}",
            self.name(0),
            self.name(1),
            standings.games
        )
    }

    /// The ratings so far, and what could make them false.
    pub(crate) fn rating_report(&self, standings: &Standings) -> String {
        let figures = match self.conditions.engines.len() {
            _ if self.schedule.system == System::Knockout => self.bracket(standings),
            2 => self.match_report(standings),
            _ if self.config.resultformat.is_some() => self.cutechess_table(standings),
            _ => self.ranking(standings),
        };
        self.warnings(standings).iter().fold(figures, |text, warning| format!("{text}\nWarning: {warning}"))
    }

    fn warnings(&self, standings: &Standings) -> Vec<String> {
        if self.conditions.engines.len() == 2 {
            return standings.tally.warnings([self.name(0), self.name(1)], REPEAT_ADVICE);
        }

        let mut warnings = Vec::from_iter(standings.tally.repeat_warning(REPEAT_ADVICE));
        for player in 0..self.conditions.engines.len() {
            let faults = standings.faults.iter().filter(|((culprit, _), _)| *culprit == player);
            let forfeits = faults.map(|(_, count)| count).sum();
            warnings.extend(PairTally::forfeit_warning(
                self.name(player),
                forfeits,
                standings.totals(player).iter().sum(),
            ));
        }
        warnings
    }

    fn match_report(&self, standings: &Standings) -> String {
        let scores = self.evidence(standings);
        let is_paired = self.schedule.is_paired() && self.config.allows_pairs();
        let mut lines = Vec::new();
        let [losses, draws, wins] = standings.totals(0);
        let games = standings.games;
        let pairs = standings.tally.pentanomial;
        let superiority = figure(scores.superiority().map(|chance| 100.0 * chance), 2);
        let progress = |test: &Sprt| {
            let llr = test.llr(&scores);
            let [lower, upper] = test.bounds();
            (llr, 100.0 * llr / if llr < 0.0 { -lower } else { upper }, lower, upper)
        };

        if self.speaks(Peer::Fastchess) {
            let normalised = scores.normalised_elo();
            let [elo, margin, nelo, nelo_margin] =
                [scores.elo(), scores.elo_margin(), normalised.map(|n| n.elo()), normalised.map(|n| n.margin())]
                    .map(|value| figure(value, 2));
            lines.extend([
                RULE.into(),
                format!("Results of {} vs {} ({}):", self.name(0), self.name(1), self.setting(Limits::to_string)),
            ]);
            lines.push(format!("Elo: {elo} +/- {margin}, nElo: {nelo} +/- {nelo_margin}"));
            lines.push(if is_paired {
                let ratio = figure(Some((pairs[3] + pairs[4]) as f64 / (pairs[0] + pairs[1]) as f64), 2);
                format!(
                    "LOS: {superiority} %, DrawRatio: {} %, PairsRatio: {ratio}",
                    figure(percent(pairs[2], pairs.iter().sum()), 2)
                )
            } else {
                format!("LOS: {superiority} %, DrawRatio: {} %", figure(percent(draws, games), 2))
            });

            let points = standings.half_points(0) as f64 / 2.0;
            let rate = figure(percent(standings.half_points(0), 2 * games), 2);
            lines.push(format!(
                "Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({rate} %)"
            ));
            if is_paired {
                lines.push(format!(
                    "Ptnml(0-2): {pairs:?}, WL/DD Ratio: {}",
                    figure(Some(standings.even_pairs[0] as f64 / standings.even_pairs[1] as f64), 2)
                ));
            }

            if let Some(test) = &self.sprt {
                let (llr, share, lower, upper) = progress(test);
                let [elo0, elo1] = test.hypotheses();
                lines.push(format!("LLR: {llr:.2} ({share:.1}%) ({lower:.2}, {upper:.2}) [{elo0:.2}, {elo1:.2}]"));
            }

            lines.push(RULE.into());
        }
        if self.speaks(Peer::Cutechess) {
            let [elo, margin, superiority, draws] = [
                scores.elo(),
                scores.elo_margin(),
                scores.superiority().map(|chance| 100.0 * chance),
                percent(draws, games),
            ]
            .map(|value| figure(value, 1));
            lines.push(format!("Elo difference: {elo} +/- {margin}, LOS: {superiority} %, DrawRatio: {draws} %"));
            if let Some(test) = &self.sprt {
                let (llr, share, lower, upper) = progress(test);
                let verdict = test
                    .verdict(&scores)
                    .map_or(String::new(), |better| format!(" - H{} was accepted", u8::from(better)));
                lines.push(format!("SPRT: llr {llr:.2} ({share:.1}%), lbound {lower:.2}, ubound {upper:.2}{verdict}"));
            }
        }

        lines.join("\n")
    }

    /// The limits, threads, hash and book of a match, with both engines' values where they differ.
    pub(crate) fn setting(&self, describe_limits: fn(&Limits) -> String) -> String {
        let both = |describe: &dyn Fn(usize) -> String| {
            if describe(0) == describe(1) { describe(0) } else { format!("{} - {}", describe(0), describe(1)) }
        };

        let option = |player: usize, name: &str, unit: &str| {
            let engine = &self.conditions.engines[player];
            let set = engine.options.iter().find(|option| option.0.eq_ignore_ascii_case(name)).map(|option| &option.1);
            let offer = self.offers.get(&engine.name).filter(|_| self.config.peer.is_some());
            set.or_else(|| offer?.defaults.get(name)).map_or("NULL".into(), |value| format!("{value}{unit}"))
        };

        let book = self
            .config
            .openings
            .as_ref()
            .and_then(|openings| openings.file.as_ref()?.file_name())
            .map(|name| name.to_string_lossy().into());
        let parts = [
            both(&|player| describe_limits(&self.conditions.engines[player].limits)),
            both(&|player| option(player, "Threads", "t")),
            both(&|player| option(player, "Hash", "MB")),
        ];
        parts.into_iter().chain(book).collect::<Vec<_>>().join(", ")
    }

    /// The players by points. A bye counts as winning the round's games.
    fn order(&self, standings: &Standings) -> Vec<(usize, f64)> {
        let half_points = standings.half_points_with_byes(self.schedule.games).into_iter();
        let mut order: Vec<_> = half_points.map(|half_points| half_points as f64 / 2.0).enumerate().collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        order
    }

    pub(crate) fn name_width(&self) -> usize {
        self.conditions.engines.iter().map(|engine| engine.name.chars().count()).fold(25, usize::max)
    }

    /// Joint ratings, which allow for whom each player has met.
    fn ranking(&self, standings: &Standings) -> String {
        let ratings = Ratings::fit(standings.byes.len(), &standings.encounters(), &RatingOptions::default());
        let width = self.name_width();
        let mut order: Vec<usize> = (0..standings.byes.len()).collect();
        order.sort_by(|&a, &b| {
            ratings.group(a).cmp(&ratings.group(b)).then(ratings.rating(b).elo().total_cmp(&ratings.rating(a).elo()))
        });

        let mut table =
            format!("Rank {:width$} {:>7} {:>7} {:>7} {:>7} {:>7}", "Name", "Elo", "+/-", "Games", "Score", "Draw");
        for (rank, &player) in order.iter().enumerate() {
            let totals = standings.totals(player);
            let games = totals.iter().sum::<u64>();
            let rating = Some(ratings.rating(player)).filter(|_| totals != [0; 3]);
            let [elo, margin] = [rating.map(|rating| rating.elo().round()), rating.map(|rating| rating.margin())]
                .map(|value| figure(value, 0));
            let [score, draws] = [percent(standings.half_points(player), 2 * games), percent(totals[1], games)]
                .map(|value| figure(value, 1));
            let _ = write!(
                table,
                "\n{:4} {:width$} {elo:>7} {margin:>7} {games:7} {score:>6}% {draws:>6}%",
                rank + 1,
                self.name(player)
            );
        }

        if order.iter().any(|&player| ratings.group(player) > 0) {
            table += "\nNo chain of games links all engines yet, so not all of these ratings can be compared.";
        }

        table
    }

    /// The crosstable, the tally of endings and the faults.
    pub(crate) fn summary(&self, standings: &Standings) -> String {
        let order = self.order(standings);
        let width = self.name_width();
        let cell = |player: usize, other: usize| match standings.results[player][other] {
            [0, 0, 0] => "-".into(),
            [losses, draws, wins] => format!("{}/{}", wins as f64 + draws as f64 / 2.0, losses + draws + wins),
        };

        let column = order.iter().flat_map(|a| order.iter().map(|b| cell(a.0, b.0).len())).fold(3, usize::max);
        let mut text = format!("\nCrosstable\n     {:width$} {:>7}", "", "Points");
        for place in 1..=order.len() {
            let _ = write!(text, " {place:column$}");
        }
        for (place, &(player, points)) in order.iter().enumerate() {
            let _ = write!(text, "\n{:4} {:width$} {points:7.1}", place + 1, self.name(player));
            for other in order.iter() {
                let _ = write!(text, " {:>column$}", cell(player, other.0));
            }
        }

        text += "\n\nEndings";
        let mut endings: Vec<_> = standings.endings.iter().collect();
        endings.sort_by_key(|ending| std::cmp::Reverse(ending.1));
        for (ending, count) in endings {
            let _ = write!(text, "\n{count:8}  {ending}");
        }
        text += if standings.faults.is_empty() { "\n\nFaults: none" } else { "\n\nFaults" };
        for ((player, kind), count) in standings.faults.iter() {
            let _ = write!(text, "\n{count:8}  {}: {kind}", self.name(*player));
        }
        text + "\n"
    }
}
