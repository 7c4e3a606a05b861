//! A campaign's report.

use std::path::Path;

use anyhow::Result;
use assay_common::files;
use assay_render::{Cell, Document, Section, heat_map, terminal, write_document};

use crate::campaign::Payoffs;
use crate::campaign::side::POOL_FILE;
use crate::campaign::solution::{Member, Solution};

/// Larger pools show only their best armies in the matrix and as boards.
const MAX_SHOWN: usize = 40;
const NAMED_HOLES: usize = 10;

pub(crate) fn percent_range([low, high]: [f64; 2]) -> String {
    format!("{:.1}% to {:.1}%", 100.0 * low, 100.0 * high)
}

fn mix(solution: &Solution, most: usize) -> Section {
    let columns = ["Army", "Weight", "95% interval", "Against the mix", "Ranks 3, 2, 1"];
    let explanation = "How often to play each army, so that none of the pool scores over one half against the whole.";
    Section::new("The mix", explanation, &columns, &solution.armies, most, |member| {
        let interval = Cell::number(member.weight_interval.map(|range| range[1]), |_| {
            percent_range(member.weight_interval.unwrap_or_default())
        });
        let name = Cell::text(&member.name);
        let ranks = Cell::text(member.ranks.join("/"));
        vec![name, Cell::percent(Some(member.weight)), interval, Cell::percent(member.score_against_mix), ranks]
    })
}

fn boards(armies: &[Member]) -> Section {
    let caption = |(member, number): (&Member, usize)| match member.weight {
        0.0 => (format!("{number}. {}", member.name), member.ranks.to_vec()),
        weight => (format!("{number}. {}, {:.0}% of the mix", member.name, 100.0 * weight), member.ranks.to_vec()),
    };
    let boards = armies.iter().zip(1..).map(caption).collect();
    Section { title: "Armies", explanation: "As White places them.".into(), boards, ..Section::default() }
}

fn matrix(solution: &Solution, shown: usize) -> Result<Section> {
    let names: Vec<String> = solution.armies[..shown].iter().map(|member| member.name.clone()).collect();
    let (numbers, rows): (Vec<String>, Vec<usize>) = (0..shown).map(|row| ((row + 1).to_string(), row)).unzip();
    let columns: Vec<&str> = ["Army"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let show = |row: usize, column: usize| {
        solution.scores[row][column].map_or("hole".into(), |score| format!("{:.0}", 100.0 * score))
    };

    let explanation =
        "Each row's score against each column, in percent. A hole is a pair of armies with no finished games.";
    let mut section = Section::new("The matrix", explanation, &columns, &rows, shown, |&row| {
        let cell =
            |column: usize| Cell::number(Some(solution.scores[row][column].unwrap_or(-1.0)), |_| show(row, column));
        [Cell::text(format!("{}. {}", row + 1, names[row]))].into_iter().chain((0..shown).map(cell)).collect()
    });

    let tile = |row: usize, column: usize| {
        let score = solution.scores[row][column];
        (row != column).then(|| (score.unwrap_or(0.5) - 0.5, show(row, column), score.is_none()))
    };

    section.charts.extend(heat_map("Blue wins, orange loses; holes are framed", &names, shown, tile));
    Ok(section)
}

fn rounds(solution: &Solution) -> Section {
    let columns = ["Round", "Challengers", "Confirmed", "Admitted", "Best reply", "Pruned", "Pool", "Mix"];
    let explanation = "The best reply is the best score of a newcomer against the mix before it. While it stays well \
                       over one half, more rounds will find more.";
    Section::new("Progress by round", explanation, &columns, &solution.rounds, usize::MAX, |round| {
        let [number, challengers, confirmed, admitted, pruned, pool, mix] = [
            round.round as usize,
            round.challengers,
            round.confirmed,
            round.admitted.len(),
            round.pruned.len(),
            round.pool,
            round.mix,
        ]
        .map(|count| Cell::count(count as u64));
        vec![number, challengers, confirmed, admitted, Cell::percent(round.best_reply), pruned, pool, mix]
    })
}

fn warnings(solution: &Solution) -> Vec<String> {
    let holes: Vec<String> = solution.holes.iter().take(NAMED_HOLES).map(|pair| pair.join(" against ")).collect();
    let aside = solution.armies.iter().filter(|member| member.weight_interval.is_none());
    let aside: Vec<&str> = aside.map(|member| member.name.as_str()).collect();
    let failed = solution.failed_pairs;
    let count = solution.holes.len();
    let all = [
        (failed > 0, format!("The engine failed in {failed} pairs of games of the matrix. They count for nobody.")),
        (count > 0, format!("The matrix has {count} holes, among them {}.", holes.join(", "))),
        (!aside.is_empty(), format!("Because of its holes, the mix was solved without {}.", aside.join(", "))),
        (
            solution.payoffs == Payoffs::Stamped,
            "The armies were stamped on the board. One that does well so may fail when it has to be drafted.".into(),
        ),
    ];
    all.into_iter().filter(|warning| warning.0).map(|warning| warning.1).collect()
}

/// Gives the summary for a terminal, and writes the pool and the reports unless this is a shard.
pub(crate) fn write(solution: &Solution, folder: &Path, is_shard: bool) -> Result<String> {
    let armies = &solution.armies;
    let shown = solution.armies.len().min(MAX_SHOWN);
    let played = armies.iter().filter(|member| member.weight > 0.0).count();
    let games = solution.games.iter().flatten().sum::<u64>() / 2;
    let mut document = Document {
        title: "Setup Chess campaign".into(),
        subtitle: format!("{} armies, {games} games in their matrix, played by {}", armies.len(), solution.engine),
        conclusions: vec![
            format!("The mix has {played} of the {} armies. It plays {} most, {:.0}% of the time.", armies.len(), armies[0].name, 100.0 * armies[0].weight),
            format!(
                "On these games the pool's best reply gains {:.1} points of score over one half. Given their errors, it gains {} (95%).",
                100.0 * solution.exploitability,
                percent_range(solution.exploitability_interval)
            ),
            "That says nothing about armies outside the pool, or about another engine or limit.".into(),
        ],
        warnings: warnings(solution),
        sections: vec![mix(solution, played + 3)],
        notes: vec![
            "Each score comes from pairs of games with colours swapped and the node limit varied by up to 15% from move to move.".into(),
            "The intervals come from solving the matrix again many times, each score moved by a normal error of its own size.".into(),
            format!("{POOL_FILE} has the whole matrix, and is what the engine's SetupPool option reads."),
        ],
        ..Document::default()
    };

    let summary = terminal(&document);
    if is_shard {
        return Ok(summary);
    }

    document.sections = vec![mix(solution, usize::MAX), boards(&armies[..shown]), matrix(solution, shown)?];
    if !solution.rounds.is_empty() {
        document.sections.push(rounds(solution));
    }
    let pool = serde_json::to_string(solution)?.replace("},{", "},\n{").replace("],[", "],\n[") + "\n";
    files::Outputs::of_result(folder, super::ABOUT.noun).publish(&[], |draft| {
        files::write_file(&draft.join(POOL_FILE), pool)?;
        write_document(&document, draft, "report")
    })?;
    Ok(format!("{summary}\nThe full report: {}", folder.join("report.html").display()))
}
