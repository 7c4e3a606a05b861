//! The report on a bisection.

use std::path::Path;

use anyhow::Result;
use assay_common::text::{counted, listed};
use assay_harness::plan::PairTally;
use assay_render::{self as report, Cell, Document, Elo, Mark, Section};
use serde::Serialize;

use super::config::Commit;
use super::{Bisection, BisectionFindings, Finding};
use crate::Report;
use crate::publish::{FORMAT, elo_cells};

/// A commit is listed from this chance on.
const LISTED_CHANCE: f64 = 0.005;

/// A later commit's results against an earlier one.
#[derive(Default, Serialize)]
struct MatchRow {
    commit: String,
    against: String,
    games: u64,
    #[serde(flatten)]
    elo: Elo,
}

#[derive(Serialize)]
struct Suspect {
    commit: String,
    subject: String,
    chance: f64,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    games: u64,
    warnings: Vec<String>,
    /// `found`, `no_loss`, `spread` or `undecided`.
    verdict: &'static str,
    /// `None` too if commits that were skipped may be to blame.
    culprit: Option<String>,
    /// The culprit's, against the commit before it, in fresh games.
    #[serde(flatten)]
    elo: Elo,
    suspects: Vec<Suspect>,
    matches: Vec<MatchRow>,
}

fn conclusion(bisection: &Bisection, findings: &BisectionFindings, elo: Elo) -> String {
    let (commits, method) = (&bisection.config.commits, bisection.config.method());
    match findings.finding {
        Finding::Culprit(place) => {
            let Commit { commit, subject, skipped } = &commits[place];
            let others = Vec::from_iter(skipped.iter().map(|commit| format!("{commit:.10}")));
            let doubt = if others.is_empty() {
                String::new()
            } else {
                format!(", or else {}, which you skipped", listed(&others))
            };
            format!(
                "The culprit is {commit:.10} ({subject}){doubt}. It scored {elo} Elo against the commit before it. A commit that lost \
                 nothing is blamed with a chance of at most {}.",
                method.alpha
            )
        }
        Finding::NoLoss => format!(
            "The last commit is not weaker than the first by {} Elo or more, so no commit is blamed.",
            method.least_loss
        ),
        Finding::Spread => {
            "Elo seems to be lost, but no suspect lost it by itself. The loss may be spread over several commits."
                .into()
        }
        Finding::Undecided => "No commit is blamed yet. To continue, run it again with a higher --max-games.".into(),
    }
}

fn results(bisection: &Bisection, findings: &BisectionFindings) -> Result<Results> {
    let commits = &bisection.config.commits;
    let row = |(&[first, last], tally): (&[usize; 2], &PairTally)| MatchRow {
        commit: commits[last].commit.clone(),
        against: commits[first].commit.clone(),
        games: tally.played(),
        elo: tally.estimate().into(),
    };

    let mut suspects = Vec::new();
    for (place, Commit { commit, subject, .. }) in commits.iter().cloned().enumerate() {
        suspects.push(Suspect { commit, subject, chance: (1000.0 * findings.belief.chance(place)).round() / 1000.0 });
    }
    suspects.retain(|suspect| suspect.chance >= LISTED_CHANCE);

    let mut warnings = [bisection.conditions.warnings(), bisection.folder.read()?.provenance.hosts.warnings()].concat();
    for (places, tally) in &findings.matches {
        let [first, last] = places.map(|place| bisection.players[place].name.as_str());
        warnings.extend(tally.warnings([last, first], "use a larger book, or the built-in one"));
    }

    let (verdict, blamed) = match findings.finding {
        Finding::Culprit(place) => ("found", Some(&commits[place])),
        Finding::NoLoss => ("no_loss", None),
        Finding::Spread => ("spread", None),
        Finding::Undecided => ("undecided", None),
    };
    Ok(Results {
        format: FORMAT,
        games: findings.games(),
        culprit: blamed.filter(|blamed| blamed.skipped.is_empty()).map(|blamed| blamed.commit.clone()),
        elo: blamed.and(findings.trials.last()).and_then(|(_, tally)| tally.estimate()).into(),
        matches: findings.matches.iter().map(row).collect(),
        warnings,
        verdict,
        suspects,
    })
}

fn matches(rows: &[MatchRow]) -> Section {
    let row = |row: &MatchRow| {
        let names = [&row.commit, &row.against].map(|commit| Cell::text(format!("{commit:.10}")));
        names.into_iter().chain(elo_cells(row.elo)).chain([Cell::count(row.games)]).collect()
    };
    let mark = |row: &MatchRow| Mark::new(&format!("{:.7}..{:.7}", row.against, row.commit), row.elo, true);
    let chart = report::intervals(
        "The Elo that each stretch of commits gains",
        &Vec::from_iter(rows.iter().filter_map(mark)),
        true,
    );

    let columns = ["Commit", "Against", "Elo", "95% interval", "Games"];
    Section { charts: Vec::from_iter(chart), ..Section::new("Matches", "", &columns, rows, usize::MAX, row) }
}

pub(super) fn write(bisection: &Bisection, findings: &BisectionFindings, out: &Path) -> Result<Report> {
    let results = results(bisection, findings)?;
    let row = |suspect: &Suspect| {
        vec![
            Cell::text(format!("{:.10}", suspect.commit)),
            Cell::text(&suspect.subject),
            Cell::percent(Some(suspect.chance)),
        ]
    };
    let explanation = "The chance that each is the culprit, if one commit lost Elo and the others changed nothing.";
    let suspects =
        Section::new("Suspects", explanation, &["Commit", "Subject", "Chance"], &results.suspects, usize::MAX, row);

    let commits = counted(bisection.players.len() as u64 - 1, "commit");
    let document = Document {
        title: format!("Bisection of {}", bisection.config.bisect.as_deref().unwrap_or_default()),
        subtitle: format!("{commits}, {}, {}", counted(results.games, "game"), bisection.conditions.describe()),
        conclusions: vec![conclusion(bisection, findings, results.elo)],
        warnings: results.warnings.clone(),
        sections: Vec::from_iter(Some(suspects).filter(|section| !section.rows.is_empty())),
        ..Document::default()
    };

    let written = Report::write(out, &results, document, |document| {
        document.sections.push(matches(&results.matches));
        Ok(())
    })?;
    report::write_table(&out.join("csv/matches.csv"), &results.matches)?;
    Ok(written)
}
