//! One side against a field of others, in pairs of games.

use anyhow::{Result, anyhow, ensure};
use assay_analysis::report::{Cell, Document, Section, terminal};
use assay_harness::Venue;
use assay_stats::{EloModel, Sprt};
use serde::Serialize;

use crate::report::percent_range;
use crate::side::Side;
use crate::table::{Meeting, Payoffs, Report, Table, Tally};

const FORMAT: u32 = 1;
/// The SPRT is looked at after whole rounds of the field that have at least this many pairs.
const PAIRS_PER_LOOK: u64 = 8;

/// The settings of a gate, or with one opponent of a duel.
pub struct Gate {
    pub candidate: Side,
    pub field: Vec<Side>,
    /// Against each opponent. More of them extend a gate.
    pub pairs: u64,
    /// Two hypotheses in Elo. The gate ends once an SPRT with errors of 5% accepts one.
    pub sprt: Option<[f64; 2]>,
    pub payoffs: Payoffs,
    /// What a drafter may search for each placement.
    pub draft_nodes: u64,
    pub seed: u64,
}

/// The candidate's results against one opponent, or all.
#[derive(Serialize)]
struct Line {
    opponent: String,
    games: u64,
    score: Option<f64>,
    score_interval: Option<[f64; 2]>,
    elo: Option<f64>,
    elo_margin: Option<f64>,
    pentanomial: [u64; 5],
    won_in_draft: u64,
    lost_in_draft: u64,
    failed_pairs: u64,
}

impl Line {
    fn new(opponent: &str, tally: Tally) -> Line {
        let scores = tally.scores();
        Line {
            opponent: opponent.into(),
            games: 2 * tally.pairs(),
            score: scores.rate().map(|rate| rate.0),
            score_interval: scores.rate_interval(),
            elo: scores.elo(),
            elo_margin: scores.elo_margin(),
            pentanomial: tally.pentanomial,
            won_in_draft: tally.in_draft[1],
            lost_in_draft: tally.in_draft[0],
            failed_pairs: tally.failed,
        }
    }

    fn cells(&self) -> Vec<Cell> {
        let margin = self.elo_margin.map_or(String::new(), |margin| format!(" ± {margin:.0}"));
        vec![
            Cell::text(&self.opponent),
            Cell::count(self.games),
            Cell::percent(self.score),
            Cell::number(self.score, |_| percent_range(self.score_interval.unwrap_or_default())),
            Cell::number(self.elo, |elo| format!("{elo:+.0}{margin}")),
            Cell::number(Some(0.0), |_| format!("{}-{}", self.won_in_draft, self.lost_in_draft)),
        ]
    }
}

impl Gate {
    /// Plays what the folder lacks. Once the gate is whole, it writes `gate.json` there and gives its summary.
    pub fn run(&self, venue: Venue, report: &mut Report) -> Result<Option<String>> {
        let test = self
            .sprt
            .map(|elo| Sprt::new(elo, 0.05, 0.05, EloModel::Logistic))
            .transpose()
            .map_err(|error| anyhow!("--sprt: {error}"))?;
        let sides = || [&self.candidate].into_iter().chain(&self.field);
        ensure!(!self.field.is_empty(), "the field is empty");
        ensure!(
            self.payoffs == Payoffs::Drafted || sides().all(|side| side.army.is_some()),
            "only armies can be stamped, and not drafters"
        );
        let plan = serde_json::json!({
            "sides": sides().map(|side| format!("{} {:016x}", side.name, side.key)).collect::<Vec<_>>(),
            "payoffs": self.payoffs,
            "drafter": format!("{} at {} nodes", assay_engine::NAME, self.draft_nodes),
        });

        let mut table = Table::open(venue, "gate", &plan, self.payoffs, self.draft_nodes, self.seed)?;
        let step = if test.is_some() { PAIRS_PER_LOOK.div_ceil(self.field.len() as u64) } else { self.pairs };
        let mut tallies = vec![Tally::default(); self.field.len()];
        let mut verdict = None;

        for first in (0..self.pairs).step_by(step as usize) {
            let round = |index| self.field.iter().map(move |b| Meeting { a: &self.candidate, b, index });
            let meetings: Vec<Meeting> = (first..self.pairs.min(first + step)).flat_map(round).collect();
            let Some(results) = table.play("gate", "gate", &meetings, report)? else { return Ok(None) };

            for (result, place) in results.into_iter().zip((0..tallies.len()).cycle()) {
                tallies[place] = tallies[place].plus(result);
            }

            verdict = test.and_then(|test| test.verdict(&Tally::sum(&tallies).scores()));
            if verdict.is_some() {
                break;
            }
        }

        let all = Tally::sum(&tallies);
        let engines = table.series.conditions();
        let mut lines: Vec<Line> =
            self.field.iter().zip(tallies).map(|(side, tally)| Line::new(&side.name, tally)).collect();
        let total = Line::new("all", all);
        let llr = test.map(|test| test.llr(&all.scores()));
        let json = serde_json::json!({
            "format": FORMAT, "candidate": self.candidate.name, "engines": engines, "total": total, "opponents": lines,
            "llr": llr, "passed": verdict,
        });

        let file = table.series.folder().join("gate.json");
        assay_files::write_file(&file, serde_json::to_string_pretty(&json)?)?;
        lines.extend((lines.len() > 1).then_some(total));
        let columns = ["Opponent", "Games", "Score", "95% interval", "Elo", "Won-lost in the draft"];
        let sprt = self.sprt.zip(llr).map(|([elo0, elo1], llr)| {
            let word = verdict
                .map_or("is undecided; more --pairs go on with it", |passed| if passed { "passes" } else { "fails" });
            format!("The SPRT of {elo0} against {elo1} Elo {word} (LLR {llr:.2}).")
        });

        let summary = terminal(&Document {
            title: self.candidate.name.clone(),
            subtitle: format!("played by {}", engines.join(" against ")),
            sections: vec![Section::new("Results", "", &columns, &lines, usize::MAX, Line::cells)],
            conclusions: sprt.into_iter().collect(),
            warnings: Vec::from_iter(
                (all.failed > 0)
                    .then(|| format!("An engine failed in {} pairs of games, which count for nobody.", all.failed)),
            ),
            ..Document::default()
        });

        Ok(Some(format!("{summary}The games and gate.json are in {}", table.series.folder().display())))
    }
}
