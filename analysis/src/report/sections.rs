//! Which tables and charts a report has.

use anyhow::Result;
use assay_common::text::counted;
use assay_render::{Cell, Curve, Document, Filter, Mark, Section, charts, signed};

use crate::model::{Direction, Level, Marginal, Report, Standing};

const MOST_ROWS: usize = 200;
const CHART_ROWS: usize = 25;
const TERMINAL_ROWS: usize = 10;

const CSV_COLUMNS: &str = "In csv/marginals.csv, elo is the effect and elo_low to elo_high its interval; significant is Real, and p_value \
    the chance of so large an effect where there is none; direction is Better; held marks a factor that was measured apart; \
    check_elo with its ends is the stronger player's effect, and check says whether the effect holds for it, depends on strength \
    or is open; score_with, score_without, marginal and top_k_frequency are the last four columns of Effects. Rates are from 0 to 1.";

pub(super) fn heading(report: &Report) -> Document {
    let summary = &report.summary;
    let subject = if report.marginals.is_empty() { "Ratings" } else { "What wins" };
    let mut facts = vec![counted(summary.games, "game"), counted(summary.players as u64, "player")];
    if summary.screening_games > 0 {
        facts[1] = format!("{} in the screen", summary.screening_games);
    }

    if let [limits] = &summary.limits[..] {
        facts.push(limits.clone());
    }

    let conclusions = report.conclusions.clone();
    let warnings = report.warnings.clone();
    Document {
        title: format!("{subject} in {}", report.variant),
        subtitle: facts.join(", "),
        conclusions,
        warnings,
        ..Document::default()
    }
}

fn has_directions(report: &Report) -> bool {
    report.marginals.iter().any(|row| row.direction.is_some())
}

fn effect_columns(report: &Report) -> Vec<&'static str> {
    let mut columns = vec!["Factor", "Elo", "95% interval", "Real"];
    if has_directions(report) {
        columns.push("Better");
    }
    if report.summary.check_games > 0 {
        columns.push("When stronger");
    }
    columns
}

fn effect_cells(report: &Report, row: &Marginal) -> Vec<Cell> {
    let mut cells = vec![Cell::text(&row.feature).of_games(filters(report, "feature", [&row.feature]))];
    cells.extend(crate::report::cells::finding(row.finding));
    if has_directions(report) {
        cells.push(Cell::text(row.direction.map_or("", |way| if way == Direction::More { "more" } else { "less" })));
    }
    if report.summary.check_games > 0 {
        cells.push(Cell::with_margin(row.stronger()));
    }
    cells
}

/// What a terminal shows.
pub(super) fn brief(report: &Report) -> Document {
    let effects = Section::new("Effects", "", &effect_columns(report), &report.marginals, MOST_ROWS, |row| {
        effect_cells(report, row)
    });
    let leaderboard = Section::new(
        "Leaderboard",
        "",
        &["#", "Elo", "95% interval", "Games", "Score", "Player"],
        &report.leaderboard,
        TERMINAL_ROWS,
        |row| {
            let record = row.agent.record;
            vec![
                Cell::count(row.rank as u64),
                Cell::elo(row.elo),
                Cell::interval(row.elo),
                Cell::count(record.games),
                Cell::percent(Some(record.score_rate)),
                Cell::text(label(row, report)),
            ]
        },
    );
    Document {
        sections: [effects, leaderboard, positions(report)]
            .into_iter()
            .filter(|section| !section.rows.is_empty())
            .collect(),
        ..heading(report)
    }
}

/// A player's name, or for an agent the shorter of what it has and what it lacks.
fn label(row: &Standing, report: &Report) -> String {
    let has = &row.agent.features;
    let group = if report.summary.groups > 1 { format!(" (group {})", row.group) } else { String::new() };
    let mut lacks: Vec<&str> = report
        .marginals
        .iter()
        .map(|row| row.feature.as_str())
        .filter(|factor| !has.iter().any(|own| own == factor))
        .collect();
    lacks.sort_unstable();
    let name = match (has.len(), lacks.len()) {
        (0, _) => row.agent.name.clone(),
        (2.., 0) => "everything".into(),
        (on, off) if off > 0 && off + 1 < on => format!("all but {}", lacks.join(", ")),
        _ => has.join(", "),
    };

    name + &group
}

/// Whether the leaderboard is that of a final, whose games follow a screen.
fn has_final(report: &Report) -> bool {
    report.summary.screening_games > 0 && report.summary.later_games() > 0
}

/// What picks the games behind a row about some players or features.
fn filters<const N: usize>(report: &Report, kind: &'static str, names: [&String; N]) -> Vec<Filter> {
    let mut filters = Vec::from(names.map(|name| (kind, name.clone())));
    filters.push(("variant", report.variant.clone()));
    if kind == "player" && has_final(report) {
        filters.push(("stage", "final".into()));
    }
    filters
}

/// What a page shows while a run is being played. A screen's agents have too few games each to be ranked.
pub(super) fn standings(report: &Report) -> Result<Vec<Section>> {
    let mut sections = vec![Section {
        explanation: format!("After {}.", counted(report.games, "game")),
        columns: Vec::new(),
        ..effects(report)?
    }];
    if report.summary.later_games() > 0 {
        sections.push(Section { explanation: String::new(), columns: Vec::new(), ..leaderboard(report)? });
    }
    Ok(sections.into_iter().filter(|section| !section.charts.is_empty()).collect())
}

pub(super) fn document(report: &Report) -> Result<Document> {
    let sections = [
        effects(report)?,
        report.explanation.clone().unwrap_or_default(),
        levels(report)?,
        synergies(report)?,
        triples(report),
        positions(report),
        leaderboard(report)?,
        matchups(report)?,
        endings(report)?,
        by_count(report),
    ];
    let details = crate::matches::sections(&report.matches, &report.faults);

    let mut notes = report.notes.clone();
    if let Some(model) = &report.model {
        let fits = model.held_out_r2.iter().zip(["effects alone", "with synergies", "with three-way terms"]);
        let fits: Vec<String> =
            fits.filter_map(|(fit, terms)| Some(format!("{:.1}% {terms}", 100.0 * (*fit)?))).collect();
        notes.push(format!("Effects come from a logistic model of {} games. \"Real\" marks what stands at a false-discovery rate of 5%.", model.games));
        if !fits.is_empty() {
            notes.push({
                format!(
                    "The model is an approximation. Of the variance in held-out games it explains: {}.",
                    fits.join(", ")
                )
            });
        }
    }

    let summary = &report.summary;
    notes.push(format!("Intervals are 95%, clustered by game pair; {} pairs were found.", summary.pairs));
    notes.push(format!(
        "Duplicate games: {}. Cut off by the ply limit: {}. Unfinished: {}. Filtered out: {}.",
        summary.duplicates, summary.cut_off, summary.unfinished, summary.reading.filtered_out
    ));
    if report.model.is_some() {
        notes.push(CSV_COLUMNS.into());
    }
    if summary.verified {
        notes.push("Every move was replayed, and every result checked against the final position.".into());
    }
    Ok(Document {
        sections: sections.into_iter().filter(|section| !section.rows.is_empty()).chain(details).collect(),
        notes,
        ..heading(report)
    })
}

fn effects(report: &Report) -> Result<Section> {
    let explanation = "An effect is the Elo gained by switching a factor on, averaged over the others. The last four columns are \
        descriptive: the mean score of the agents with it and without it, their difference in points, and its share of the top agents.";
    let mut explanation = explanation.to_owned();
    if has_directions(report) {
        explanation += " Each agent has weights that suit its features, so an effect is what knowing the feature is worth. Better says whether a player should want more or less of it.";
    }
    if let Some(limits) = &report.summary.check_limits {
        explanation += &format!(" The stronger player ({limits}) played {} games.", report.summary.check_games);
    }

    let columns = [&effect_columns(report)[..], &["With", "Without", "Marginal", "In top"]].concat();
    let section = Section::new("Effects", &explanation, &columns, &report.marginals, MOST_ROWS, |row| {
        let classic = [
            Cell::percent(row.score_with),
            Cell::percent(row.score_without),
            Cell::points(row.marginal),
            Cell::percent(row.top_k_frequency),
        ];
        effect_cells(report, row).into_iter().chain(classic).collect()
    });

    let marks = report
        .marginals
        .iter()
        .filter(|row| !row.held)
        .filter_map(|row| Mark::new(&row.feature, row.finding.elo, row.finding.significant));
    let chart =
        charts::intervals("Elo from switching on; hollow if not clearly real", &marks.collect::<Vec<_>>(), true);
    Ok(Section { charts: chart.into_iter().collect(), ..section })
}

fn levels(report: &Report) -> Result<Section> {
    let explanation = "Each level of a factor against its first. A factor whose levels are numbers has a curve.";
    let columns = ["Factor", "Level", "Elo", "95% interval"];
    let mut section = Section::new("Levels", explanation, &columns, &report.levels, MOST_ROWS, |row| {
        vec![Cell::text(&row.factor), Cell::text(&row.level), Cell::elo(row.elo), Cell::interval(row.elo)]
    });

    for levels in report.levels.chunk_by(|a, b| a.factor == b.factor) {
        let point =
            |row: &Level| row.elo.parts().and_then(|(elo, margin)| Some([row.level.parse().ok()?, elo, margin]));
        let mut points: Vec<[f64; 3]> = levels.iter().map(point).collect::<Option<_>>().unwrap_or_default();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));

        let caption = format!("Elo by {}, with 95% intervals", levels[0].factor);
        section.charts.extend(Curve { caption, points, has_dots: true, ..Curve::default() }.draw());
    }
    Ok(section)
}

fn synergies(report: &Report) -> Result<Section> {
    let explanation = "A synergy is how much more one factor gains when the other is on. The largest come first, either way. The last two \
        columns are descriptive: the mean score of the agents with both, and how many points that is above the sum of the parts.";
    // Between opposites even the descriptive synergies are zero, whatever the factors do.
    let is_mirrored = report.model.as_ref().is_some_and(|model| model.is_mirrored);
    let mut rows = if is_mirrored { Vec::new() } else { Vec::from_iter(&report.synergies) };
    rows.sort_by(|a, b| b.finding.elo.elo.unwrap_or(0.0).abs().total_cmp(&a.finding.elo.elo.unwrap_or(0.0).abs()));
    let section = Section::new(
        "Synergies",
        explanation,
        &["Factor", "With", "Elo", "95% interval", "Real", "Both", "Classic"],
        &rows,
        MOST_ROWS,
        |row| {
            [&row.a, &row.b]
                .map(|name| Cell::text(name).of_games(filters(report, "feature", [&row.a, &row.b])))
                .into_iter()
                .chain(crate::report::cells::finding(row.finding))
                .chain([Cell::percent(row.score_both), Cell::points(row.synergy)])
                .collect()
        },
    );
    let names: Vec<String> =
        report.marginals.iter().filter(|row| !row.held).take(CHART_ROWS).map(|row| row.feature.clone()).collect();
    let tile = |a: usize, b: usize| {
        let finding = rows
            .iter()
            .find(|row| [&row.a, &row.b] == [&names[a], &names[b]] || [&row.b, &row.a] == [&names[a], &names[b]])?
            .finding;
        finding.elo.elo.map(|elo| (if finding.significant { elo } else { 0.0 }, signed(elo), finding.significant))
    };

    let chart = charts::linked_heat_map(
        "Synergy in Elo; coloured only if clearly real",
        &names,
        names.len(),
        &tile,
        &|a, b| filters(report, "feature", [&names[a], &names[b]]),
    );
    Ok(Section { charts: chart.into_iter().collect(), ..section })
}

fn triples(report: &Report) -> Section {
    let mut rows: Vec<_> = report.three_way.iter().collect();
    rows.sort_by(|a, b| a.finding.p_value.unwrap_or(1.0).total_cmp(&b.finding.p_value.unwrap_or(1.0)));
    let explanation = "How much the synergy of two factors changes when the third is on. The surest come first.";
    Section::new(
        "Three-way terms",
        explanation,
        &["Factors", "Elo", "95% interval", "Real"],
        &rows,
        CHART_ROWS,
        |row| {
            [Cell::text(format!("{}, {}, {}", row.a, row.b, row.c))]
                .into_iter()
                .chain(crate::report::cells::finding(row.finding))
                .collect()
        },
    )
}

fn positions(report: &Report) -> Section {
    let explanation = "Association, not cause: the Elo that one more of each goes with, allowing for the players' ratings. Pieces are fitted \
        alone, and features with the pieces and the other features held equal. Better players may simply reach such positions more often.";
    Section::new(
        "Pieces and features in the positions",
        explanation,
        &["Term", "Kind", "Elo", "95% interval", "Real", "In pawns"],
        &report.positions,
        MOST_ROWS,
        |row| {
            [Cell::text(&row.term), Cell::text(row.kind)]
                .into_iter()
                .chain(crate::report::cells::finding(row.finding))
                .chain([crate::report::cells::in_pawns(row, 2)])
                .collect()
        },
    )
}

fn leaderboard(report: &Report) -> Result<Section> {
    let source = if has_final(report) { "The final, on fresh openings. " } else { "" };
    let explanation = format!(
        "{source}Ratings are fitted jointly, and centred on 0 unless anchored. LOS is the likelihood of being stronger than the next row."
    );
    let columns = ["#", "Player", "Elo", "95% interval", "LOS", "Games", "Wins", "Draws", "Losses", "Score"];
    let section = Section::new("Leaderboard", &explanation, &columns, &report.leaderboard, MOST_ROWS, |row| {
        let record = row.agent.record;
        let head = [
            Cell::count(row.rank as u64),
            Cell::text(label(row, report)).of_games(filters(report, "player", [&row.agent.name])),
            Cell::elo(row.elo),
            Cell::interval(row.elo),
            Cell::percent(row.los_next),
        ];
        head.into_iter()
            .chain([record.games, record.wins, record.draws, record.losses].map(Cell::count))
            .chain([Cell::percent(Some(record.score_rate))])
            .collect()
    });

    // Other groups are on other scales, and do not belong on this axis.
    let top = report.leaderboard.iter().take(CHART_ROWS).filter(|row| row.group == 1);
    let marks: Vec<Mark> =
        top.filter_map(|row| Mark::new(&format!("{}. {}", row.rank, label(row, report)), row.elo, true)).collect();
    Ok(Section { charts: charts::intervals("Elo, with 95% intervals", &marks, false).into_iter().collect(), ..section })
}

fn matchups(report: &Report) -> Result<Section> {
    let rates = &report.matchup_matrix.score_rates;
    let names: Vec<String> = report.leaderboard.iter().take(rates.len()).map(|row| label(row, report)).collect();
    let games =
        |a: usize, b: usize| filters(report, "player", [a, b].map(|player| &report.matchup_matrix.players[player]));
    let tile = |a: usize, b: usize| rates[a][b].map(|rate| (rate - 0.5, format!("{:.0}", 100.0 * rate), false));
    let chart =
        charts::linked_heat_map("Score of each row against each column, in %", &names, names.len(), &tile, &games);
    let numbers: Vec<String> = (1..=rates.len()).map(|number| number.to_string()).collect();
    let columns: Vec<&str> = ["#", "Player"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let players: Vec<usize> = (0..rates.len()).filter(|_| chart.is_some()).collect();
    let section = Section::new(
        "Matchups",
        "The top of the leaderboard against each other, numbered by rank.",
        &columns,
        &players,
        MOST_ROWS,
        |&a| {
            [Cell::count(a as u64 + 1), Cell::text(&names[a])]
                .into_iter()
                .chain(
                    rates[a]
                        .iter()
                        .enumerate()
                        .map(|(b, &rate)| Cell::percent(rate).of_games(rate.map_or(Vec::new(), |_| games(a, b)))),
                )
                .collect()
        },
    );
    Ok(Section { charts: chart.into_iter().collect(), ..section })
}

fn endings(report: &Report) -> Result<Section> {
    let explanation =
        report.summary.mean_plies.map_or(String::new(), |plies| format!("A game lasts {plies:.0} plies on average."));
    let section = Section::new(
        "Lengths and endings",
        &explanation,
        &["Ending", "Games", "White wins", "Draws", "Black wins"],
        &report.terminations,
        CHART_ROWS,
        |row| {
            [Cell::text(&row.termination)]
                .into_iter()
                .chain([row.games, row.white_wins, row.draws, row.black_wins].map(Cell::count))
                .collect()
        },
    );
    let lengths: Vec<u64> = report.game_lengths.iter().map(|row| row.games).collect();
    let endings: Vec<(&str, u64)> =
        report.terminations.iter().take(TERMINAL_ROWS).map(|row| (row.termination.as_str(), row.games)).collect();
    let charts = [
        charts::histogram("Games by length in plies", crate::read::LENGTH_STEP, &lengths),
        charts::bars("Games by ending", &endings),
    ];
    Ok(Section { charts: charts.into_iter().flatten().collect(), ..section })
}

fn by_count(report: &Report) -> Section {
    let explanation = "Descriptive: the mean score of the agents with so many factors on.";
    Section::new(
        "Score by number of factors",
        explanation,
        &["Factors", "Agents", "Games", "Score"],
        &report.score_by_feature_count,
        MOST_ROWS,
        |row| {
            vec![
                Cell::count(row.feature_count.into()),
                Cell::count(row.agents),
                Cell::count(row.games),
                Cell::percent(row.score_rate),
            ]
        },
    )
}
