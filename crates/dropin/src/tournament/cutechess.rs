//! cutechess-cli's reports, and the columns that `-resultformat` chooses from.

use std::fmt::Write;

use anyhow::{Result, anyhow};
use assay_common::text;
use assay_pgn::tags;
use assay_runs::tournament::scoreboard::{Counts, Record};
use assay_runs::tournament::{Peer, Standings, System};
use assay_stats::normal_cdf;

use super::Printer;

/// What its approximation gives for the 1.96 standard errors of a 95% interval.
const ERRORS: f64 = 1.957_161_7;

const FAULTS: [&str; 5] = [tags::TIME_FORFEIT, "illegal move", "abandoned", "stalled connection", "rules infraction"];
const DRAWS: [(&str, &[&str]); 7] = [
    ("DStale", &["stalemate"]),
    ("DMater", &["insufficient mating material"]),
    ("DRepet", &["3-fold repetition", "repetition"]),
    ("DMoves", &["fifty moves rule", "n-move rule"]),
    ("DCount", &["counting rule"]),
    ("DAdj", &["adjudication by score", "adjudication by tablebase", tags::CUT_OFF]),
    ("DAgree", &["agreement"]),
];

/// Names for lists of fields.
const FORMATS: [(&str, &str); 16] = [
    ("minimal", "Rank,Name"),
    ("small", "Rank,Name,Games,Points"),
    ("short", "Rank,Name,Elo,Games"),
    ("concise", "Rank,Name,Elo,Error,Games"),
    ("default", "concise,Score,DScore"),
    ("with-points", "concise,Points,Score,DScore"),
    ("wide", "concise,W,L,D,Points,Score,DScore"),
    ("wide2", "wide,wScore,bScore"),
    ("per-color", "concise,W,L,D,Points,wW,wL,wD,bW,bL,bD"),
    ("ordo", "Rank,Name,Elo,Points,Games,Score"),
    ("term", "concise,Score,Terminations"),
    ("draws", "wide,DStale,DMater,DRepet,DMoves,DAdj,DAgree,OtherD"),
    ("wide3", "Rank,Name,TC,Elo,Error,Games,WLDStats,DrawStats,Terminations"),
    ("WLDStats", "W,L,D,Points,Score,wW,wL,wD,wScore,bW,bL,bD,bScore"),
    ("DrawStats", "DScore,DStale,DMater,DRepet,DMoves,DAdj,DAgree,OtherD"),
    ("Terminations", "Time,Illegal,Discon,Stall,WrClaim"),
];
/// Fields that it takes and has no column for.
const SILENT_FIELDS: [&str; 8] = ["LOS", "wElo", "wError", "wLOS", "bElo", "bError", "wPoints", "bPoints"];

/// A player's line of the table.
struct Row<'a> {
    rank: usize,
    name: &'a str,
    time_control: String,
    record: &'a Record,
}

pub(crate) struct Column {
    field: &'static str,
    head: &'static str,
    cell: Box<dyn Fn(&Row) -> String + Send + Sync>,
}

/// A figure as Qt prints it: a half is rounded away from zero.
pub(crate) fn figure(value: f64, decimals: usize) -> String {
    super::figure(value * (1.0 + 1e-14), decimals)
}

fn percent(share: f64) -> String {
    figure(100.0 * share, 1) + "%"
}

fn every_column() -> Vec<Column> {
    fn column(
        field: &'static str,
        head: &'static str,
        cell: impl Fn(&Row) -> String + Send + Sync + 'static,
    ) -> Column {
        Column { field, head, cell: Box::new(cell) }
    }
    let faults = |row: &Row, half_points: u8| row.record.count(half_points, &FAULTS);
    let regular =
        move |row: &Row, half_points: u8| (row.record.count(half_points, &[]) - faults(row, half_points)).to_string();

    let mut columns = vec![
        column("Rank", "Rank", |row| row.rank.to_string()),
        column("Name", "Name", |row| row.name.into()),
        column("TC", "TC", |row| row.time_control.clone()),
        column("Elo", "Elo", |row| figure(row.record.all().figures(false, ERRORS).elo, 0)),
        column("Error", "+/-", |row| figure(row.record.all().figures(false, ERRORS).margin, 0)),
        column("Games", "Games", |row| row.record.all().total().to_string()),
        column("Points", "Points", |row| figure(row.record.all().points(), 1)),
        column("RegulW", "RegulW", move |row| regular(row, 2)),
        column("RegulL", "RegulL", move |row| regular(row, 0)),
        column("OtherW", "OtherW", move |row| faults(row, 2).to_string()),
        column("OtherD", "OtherD", move |row| {
            let named: u64 = DRAWS.iter().map(|(_, endings)| row.record.count(1, endings)).sum();
            (row.record.count(1, &[]) - named - faults(row, 1)).to_string()
        }),
    ];

    let sides = [
        (None, [("L", "Losses"), ("D", "Draws"), ("W", "Wins"), ("Score", "Score"), ("DScore", "Draw")]),
        (Some(1), [("wL", "WLoss."), ("wD", "WDraws"), ("wW", "WWins"), ("wScore", "White"), ("wDScore", "WDraw")]),
        (Some(0), [("bL", "BLoss."), ("bD", "BDraws"), ("bW", "BWins"), ("bScore", "Black"), ("bDScore", "BDraw")]),
    ];
    for (side, names) in sides {
        for (kind, (field, head)) in names.into_iter().enumerate() {
            columns.push(column(field, head, move |row| {
                let counts = side.map_or(row.record.all(), |side: usize| row.record.by_colour[side]);
                match kind {
                    0..3 => counts.games[kind].to_string(),
                    3 => percent(counts.score()),
                    _ => percent(counts.drawn()),
                }
            }));
        }
    }

    for (field, fault) in ["Time", "Illegal", "Discon", "Stall", "WrClaim"].into_iter().zip(FAULTS) {
        columns.push(column(field, field, move |row| {
            (row.record.count(0, &[fault]) + row.record.count(1, &[fault])).to_string()
        }));
    }
    columns.extend(
        DRAWS.map(|(field, endings)| column(field, field, move |row| row.record.count(1, endings).to_string())),
    );
    columns
}

/// The columns of a `-resultformat`.
pub(crate) fn columns(format: &str) -> Result<Vec<Column>> {
    let mut chosen = Vec::new();
    for field in format.split(',').map(str::trim).filter(|field| !field.is_empty() && !SILENT_FIELDS.contains(field)) {
        if let Some((_, fields)) = FORMATS.iter().find(|format| format.0 == field) {
            chosen.extend(columns(fields)?);
            continue;
        }

        let column = every_column().into_iter().find(|column| column.field == field);
        chosen.push(column.ok_or_else(|| {
            let formats = FORMATS.map(|format| format.0).join(", ");
            let fields = Vec::from_iter(every_column().iter().map(|column| column.field)).join(", ");
            anyhow!("-resultformat takes formats ({formats}) and fields ({fields}), not '{}'", text::excerpt(field))
        })?);
    }
    Ok(chosen)
}

fn aligned(field: &str, text: &str) -> String {
    match field {
        "Rank" => format!("{text:>4} "),
        "Name" => format!("{text:<25} "),
        "Points" => format!("{text:>8} "),
        "TC" => format!("{text:>14} "),
        _ => format!("{text:>7} "),
    }
}

/// Three digits that count, without zeros at the end.
fn briefly(value: f64) -> String {
    format!("{value:.2e}").parse().unwrap_or(value).to_string()
}

impl Printer<'_> {
    /// What follows the line of a finished game.
    pub(crate) fn cutechess_after_game(&self, standings: &Standings) -> Vec<String> {
        let is_due = standings.games.is_multiple_of(self.config.ratinginterval.unwrap_or(0));
        let score = (self.conditions.engines.len() == 2).then(|| self.peers_score_line(standings, [0, 1]));
        score.into_iter().chain(is_due.then(|| self.cutechess_ratings(standings))).collect()
    }

    pub(crate) fn cutechess_conclusion(&self, standings: &Standings) -> Vec<String> {
        let is_told =
            |interval: Option<u64>| standings.games > 0 && standings.games.is_multiple_of(interval.unwrap_or(0));
        let ratings = (!is_told(self.config.ratinginterval)).then(|| self.cutechess_ratings(standings));
        let outcomes = (!is_told(self.config.outcomeinterval)).then(|| self.outcomes(standings));
        ratings.into_iter().chain(outcomes).chain(["Finished match".into()]).collect()
    }

    /// How often each player's games ended in each way.
    pub(crate) fn outcomes(&self, standings: &Standings) -> String {
        let mut text = String::new();
        for (player, record) in standings.scoreboard.records.iter().enumerate() {
            let _ = write!(text, "\nPlayer: {}", self.name(player));
            for (outcome, count) in record.outcomes.iter() {
                let _ = write!(text, "\n   \"{outcome}\": {count}");
            }
        }
        text
    }

    fn cutechess_ratings(&self, standings: &Standings) -> String {
        if self.schedule.system == System::Knockout {
            return self.bracket(standings);
        }

        let mut text = match &standings.scoreboard.records[..] {
            [first, _] => self.cutechess_match(first),
            _ => self.cutechess_table(standings),
        };

        // It prints this line even where there is no test, with bounds that are not numbers.
        if let Some((test, llr)) = self.sprt.zip(self.peers_llr(Peer::Cutechess, standings)) {
            let share = 100.0 * llr / test.bounds()[1];
            let [lower, upper] = test.bounds().map(briefly);
            let _ = write!(text, "\nSPRT: llr {} ({share:.1}%), lbound {lower}, ubound {upper}", briefly(llr));
            text.extend(test.verdict_at(llr).map(|better| format!(" - H{} was accepted", u8::from(better))));
        } else {
            text += "\nSPRT: llr 0 (0.0%), lbound -inf, ubound inf";
        }
        text
    }

    fn cutechess_match(&self, first: &Record) -> String {
        let mut text = String::new();
        let mut tell = |whose: String, counts: Counts| {
            let [losses, draws, wins] = counts.games;
            if counts.total() > 0 {
                let _ = writeln!(
                    text,
                    "...      {whose}: {wins} - {losses} - {draws}  [{}] {}",
                    figure(counts.score(), 3),
                    counts.total()
                );
            }
        };

        let [as_black, as_white] = first.by_colour;
        tell(format!("{} playing White", self.name(0)), as_white);
        tell(format!("{} playing Black", self.name(0)), as_black);
        tell("White vs Black".into(), as_white.plus(as_black.reversed()));

        let counts = first.all();
        let figures = counts.figures(false, ERRORS);
        let [losses, _, wins] = counts.games.map(|count| count as f64);
        let superiority = normal_cdf((wins - losses) / (wins + losses).sqrt());
        let [elo, margin, superiority, drawn] =
            [figures.elo, figures.margin, 100.0 * superiority, 100.0 * counts.drawn()].map(|value| figure(value, 1));
        format!("{text}Elo difference: {elo} +/- {margin}, LOS: {superiority} %, DrawRatio: {drawn} %")
    }

    pub(crate) fn cutechess_table(&self, standings: &Standings) -> String {
        let records = &standings.scoreboard.records;
        let is_gauntlet = self.schedule.system == System::Gauntlet;
        let seeds = if is_gauntlet { self.config.seeds.unwrap_or(1).clamp(1, records.len() - 1) } else { 0 };

        // A gauntlet's seeds stand first. Among equals, the later engine does.
        let key = |player: usize| match records[player].all() {
            _ if player < seeds => 2.0,
            counts if counts.total() == 0 => -1.0,
            counts => counts.score(),
        };
        let mut order = Vec::from_iter((0..records.len()).rev());
        order.sort_by(|&a, &b| key(b).total_cmp(&key(a)));

        let mut text = String::from_iter(self.columns.iter().map(|column| aligned(column.field, column.head))) + "\n";
        for (player, rank) in order.into_iter().zip(usize::from(!is_gauntlet)..) {
            let limits = &self.conditions.engines[player].limits;
            let time_control = if limits.is_timed() { limits.time_tag() } else { "inf".into() };
            let row = Row { rank, name: self.name(player), time_control, record: &records[player] };
            text.extend(self.columns.iter().map(|column| aligned(column.field, &(column.cell)(&row))));
            text.push('\n');
        }
        text
    }
}
