//! One side against a field of others, in pairs of games.

use anyhow::{Result, anyhow, ensure};
use assay_common::files;
use assay_harness::plan::{Conditions, Halt, Listener, Plan, Rounds};
use assay_harness::record::CompletionMarker;
use assay_render::{Cell, Document, Section, terminal};
use assay_stats::{EloModel, Sprt};
use serde::Serialize;

use crate::campaign::meetings::{Host, Meeting, Outcomes, Payoffs};
use crate::campaign::report::percent_range;
use crate::campaign::side::Side;
use crate::campaign::venue::{Arena, Venue};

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
    fn new(opponent: &str, outcomes: &Outcomes) -> Line {
        let scores = outcomes.scores();
        Line {
            opponent: opponent.into(),
            games: 2 * outcomes.pairs(),
            score: scores.rate().map(|rate| rate.0),
            score_interval: scores.rate_interval(),
            elo: scores.elo(),
            elo_margin: scores.elo_margin(),
            pentanomial: outcomes.tally.pentanomial,
            won_in_draft: outcomes.in_draft[1],
            lost_in_draft: outcomes.in_draft[0],
            failed_pairs: outcomes.failed,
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

/// A gate in its arena.
struct GatePlan<'a> {
    gate: &'a Gate,
    test: Option<Sprt>,
    host: Host<'a>,
}

impl Plan for GatePlan<'_> {
    /// The results against each opponent, and the verdict.
    type Findings = (Vec<Outcomes>, Option<bool>);

    fn conditions(&self) -> &Conditions {
        &self.host.arena.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<Self::Findings, Halt> {
        let Gate { candidate, field, pairs, .. } = self.gate;
        let step = if self.test.is_some() { PAIRS_PER_LOOK.div_ceil(field.len() as u64) } else { *pairs };
        let mut outcomes = vec![Outcomes::default(); field.len()];

        for first in (0..*pairs).step_by(step as usize) {
            let round = |index| field.iter().map(move |b| Meeting { a: candidate, b, index });
            let meetings: Vec<Meeting> = (first..(first + step).min(*pairs)).flat_map(round).collect();
            for (place, result) in self.host.play(rounds, "gate", "gate", &meetings)?.iter().enumerate() {
                outcomes[place % field.len()].add(result);
            }

            if let Some(passes) = self.test.and_then(|test| test.verdict(&Outcomes::sum(&outcomes).scores())) {
                return Ok((outcomes, Some(passes)));
            }
        }
        Ok((outcomes, None))
    }
}

impl Gate {
    /// Plays what the folder lacks. Once the gate is whole, it writes `gate.json` there and gives its summary.
    pub fn run(&self, venue: &Venue, listener: &mut Listener) -> Result<Option<String>> {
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
        let keys = serde_json::json!({
            "sides": sides().map(|side| format!("{} {:016x}", side.name, side.key)).collect::<Vec<_>>(),
            "payoffs": self.payoffs,
            crate::campaign::venue::DRAFTER: format!("{} at {} nodes", assay_engine::NAME, self.draft_nodes),
        });

        let arena = venue.arena("gate", &keys, self.seed, listener)?;
        let host = Host { arena: &arena, payoffs: self.payoffs, draft_nodes: self.draft_nodes, seed: self.seed };
        let plan = GatePlan { gate: self, test, host };
        let findings = venue.play(&plan, &arena, listener)?;
        findings.map(|(outcomes, verdict)| self.report(&arena, test, &outcomes, verdict)).transpose()
    }

    fn report(
        &self,
        arena: &Arena,
        test: Option<Sprt>,
        outcomes: &[Outcomes],
        verdict: Option<bool>,
    ) -> Result<String> {
        let folder = &arena.folder.path;
        let engines = &arena.described;
        let all = Outcomes::sum(outcomes);
        let mut lines: Vec<Line> =
            self.field.iter().zip(outcomes).map(|(side, own)| Line::new(&side.name, own)).collect();
        let total = Line::new("all", &all);
        let llr = test.map(|test| test.llr(&all.scores()));
        let json = serde_json::json!({
            "format": FORMAT, "candidate": self.candidate.name, "engines": engines, "total": total, "opponents": lines,
            "llr": llr, "passed": verdict,
        });

        files::Outputs::of_result(folder, super::ABOUT.noun)
            .write("gate.json", serde_json::to_string_pretty(&json)?)?;
        CompletionMarker::write(folder, Some(super::ABOUT.settings), format!("Gate of {}", self.candidate.name))?;

        if lines.len() > 1 {
            lines.push(total);
        }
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

        Ok(format!("{summary}The games and gate.json are in {}", folder.display()))
    }
}
