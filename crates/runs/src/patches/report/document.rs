//! A patch test's results as tables.

use anyhow::Result;
use assay_common::text::{counted, listed};
use assay_harness::record::HostRow;
use assay_render::{self as report, Cell, Document, Mark, Section};

use super::{DuelRow, PatchRow, Results, words};
use crate::patches::Verdict;
use crate::publish::elo_cells;

fn verdicts(results: &Results) -> Section {
    let has_stages = results.patches.iter().any(|patch| patch.stage > 1);
    let row = |patch: &PatchRow| {
        let stage = if has_stages { format!(" (stage {})", patch.stage) } else { String::new() };
        let mut cells = vec![Cell::text(&patch.name), Cell::text(format!("{}{stage}", patch.verdict))];
        cells.extend(elo_cells(patch.elo));
        cells.extend([Cell::number(Some(patch.llr), |llr| format!("{llr:.2}")), Cell::count(patch.games)]);
        cells
    };

    let mut explanation = "A test stops as soon as it looks clear, so it overstates gains and losses.".to_owned();
    if results.patches.iter().any(|patch| patch.is_average) {
        explanation += " A patch that shared its games has its average over builds with and without the others.";
    }
    let columns = ["Revision", "Verdict", "Elo", "95% interval", "LLR", "Games"];
    let listings = results.patches.iter().map(|patch| (patch.name.clone(), patch.digest.clone())).collect();
    Section { listings, ..Section::new("Verdicts", &explanation, &columns, &results.patches, usize::MAX, row) }
}

/// The commits from the past of the base in their order, if there are several.
fn progress(results: &Results) -> Option<Section> {
    let mut past = Vec::from_iter(results.patches.iter().filter_map(|patch| Some((patch.commits_back?, patch))));
    past.sort_by_key(|&(back, _)| std::cmp::Reverse(back));
    let mark = |(back, patch): &(u64, &PatchRow)| Mark::new(&format!("{}, {back} back", patch.name), patch.elo, true);
    let marks = Vec::from_iter(past.iter().filter_map(mark));

    let chart = report::intervals(&format!("Elo against {}, from the oldest commit", results.base), &marks, true)?;
    let explanation = "Narrower bounds, such as --bounds=-1,1, play more games and give narrower intervals.".into();
    (marks.len() > 1).then(|| Section {
        title: "The engine's progress",
        explanation,
        charts: vec![chart],
        ..Section::default()
    })
}

fn hosts(results: &Results) -> Section {
    let row = |host: &HostRow| {
        let counts = [host.games, host.draws, host.forfeits].map(Cell::count);
        [Cell::text(&host.host)]
            .into_iter()
            .chain(counts)
            .chain([Cell::text(host.stands_out_in.unwrap_or(""))])
            .collect()
    };
    Section::new("Hosts", "", &["Host", "Games", "Draws", "Forfeits", "Stands out in"], &results.hosts, usize::MAX, row)
}

fn benches(results: &Results) -> Section {
    let row = |patch: &&PatchRow| {
        let ends = patch.speed_low.zip(patch.speed_high);
        vec![
            Cell::text(&patch.name),
            Cell::count(patch.bench.unwrap_or_default()),
            Cell::number(patch.speed, |speed| format!("{speed:+.1}%")),
            Cell::number(ends.map(|ends| ends.0), |low| {
                format!("{low:+.1}% to {:+.1}%", patch.speed_high.unwrap_or(low))
            }),
        ]
    };
    let benched: Vec<&PatchRow> = results.patches.iter().filter(|patch| patch.bench.is_some()).collect();
    Section::new("Bench", "", &["Revision", "Nodes", "Speed", "95% interval"], &benched, usize::MAX, row)
}

fn later_tests(results: &Results) -> Section {
    let row = |test: &DuelRow| {
        let bounds = format!("[{}, {}]", test.elo0, test.elo1);
        let mut cells = Vec::from([&test.purpose, &test.player, &test.opponent, &bounds].map(Cell::text));
        cells.push(Cell::text(test.verdict.to_string()));
        cells.extend(elo_cells(test.elo));
        cells.push(Cell::count(test.games));
        cells
    };
    let explanation =
        "Each on fresh games. A second look asks whether a patch that failed among others is far better alone.";
    let columns = ["Test", "Build", "Against", "Bounds", "Verdict", "Elo", "95% interval", "Games"];
    Section::new("Later tests", explanation, &columns, &results.tests, usize::MAX, row)
}

/// What a terminal shows.
pub(super) fn brief(results: &Results, conditions: &str) -> Document {
    let Results { base, elo0, elo1, model, .. } = results;
    let names = Vec::from_iter(results.patches.iter().map(|patch| &patch.name));
    let mut sections = vec![verdicts(results), benches(results)];
    sections.retain(|section| !section.rows.is_empty());

    Document {
        title: format!("Test of {} against {base}", listed(&names)),
        subtitle: format!("{}, {conditions}, {model} Elo bounds [{elo0}, {elo1}]", counted(results.games, "game")),
        conclusions: words::conclusions(results),
        warnings: results.warnings.clone(),
        sections,
        ..Document::default()
    }
}

/// Adds what only the files have.
pub(super) fn complete(document: &mut Document, results: &Results, looks: impl Iterator<Item = Section>) -> Result<()> {
    let mark = |patch: &PatchRow| Mark::new(&patch.name, patch.elo, patch.verdict == Verdict::Pass);
    let marks: Vec<Mark> = results.patches.iter().filter_map(mark).collect();
    document.sections[0].charts.extend(report::intervals("Elo against the base; solid where it passed", &marks, true));

    document.sections.extend(progress(results));
    document
        .sections
        .extend([later_tests(results), hosts(results)].into_iter().filter(|section| !section.rows.is_empty()));
    document.sections.extend(looks);
    document.sections.extend(assay_analysis::match_sections(&results.matches, &results.faults));

    let Results { base, base_commit, alpha, beta, elo0, elo1, .. } = results;
    document.notes.push(format!(
        "A patch worth {elo0} passes with a chance of at most {alpha}, and one worth {elo1} fails with at most {beta}."
    ));
    document.notes.push(format!("The base, {base}, is commit {base_commit}."));
    document.notes.extend(results.patches.iter().map(|patch| format!("{} is commit {}.", patch.name, patch.commit)));
    Ok(())
}
