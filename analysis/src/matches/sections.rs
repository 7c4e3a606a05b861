//! The details of matches, as parts of a report.

use assay_render::{Cell, Section};

use super::{Fault, MatchDetails, Thinking, Turning};
use crate::model::Record;

fn record_cells(player: &str, label: &str, record: Record) -> Vec<Cell> {
    let counts = [record.games, record.wins, record.draws, record.losses].map(Cell::count);
    let score = Cell::percent((record.games > 0).then_some(record.score_rate));
    [player, label].map(Cell::text).into_iter().chain(counts).chain([score]).collect()
}

fn table(title: &'static str, explanation: &str, columns: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> Section {
    Section { rows: rows.collect(), ..Section::new(title, explanation, columns, &[(); 0], 0, |()| Vec::new()) }
}

fn decimals(value: Option<f64>, decimals: usize) -> Cell {
    Cell::number(value, |value| format!("{value:.decimals$}"))
}

fn by_colour(all: &[MatchDetails]) -> Section {
    let rows = all.iter().flat_map(|details| {
        [("White", details.as_white), ("Black", details.as_black)]
            .map(|(colour, record)| record_cells(&details.player, colour, record))
    });
    let explanation =
        format!("This table and the next ones look into up to {} games of each player.", super::MAX_GAMES);
    table("By colour", &explanation, &["Player", "Colour", "Games", "Wins", "Draws", "Losses", "Score"], rows)
}

fn by_opening(all: &[MatchDetails]) -> Section {
    let rows = all
        .iter()
        .flat_map(|details| details.openings.iter().map(|row| record_cells(&details.player, &row.opening, row.record)));
    let explanation = "Each player's worst openings, and then its best. With few games each, these are games to look at, and no evidence.";
    table("By opening", explanation, &["Player", "Opening", "Games", "Wins", "Draws", "Losses", "Score"], rows)
}

fn by_phase(all: &[MatchDetails]) -> Section {
    let rows = all
        .iter()
        .flat_map(|details| details.phases.iter().map(|row| record_cells(&details.player, row.phase, row.record)));
    let explanation = "A won game counts where the winner's score turned for good, and any other where it ended. The opening \
        is the first 15 moves, and the endgame has half of the pieces or fewer.";
    table("By phase", explanation, &["Player", "Phase", "Games", "Wins", "Draws", "Losses", "Score"], rows)
}

fn thinking(all: &[MatchDetails]) -> Section {
    let row = |(name, thinking): (&String, &Thinking)| {
        let figures = [
            (thinking.mean_seconds, 3),
            (thinking.most_seconds, 3),
            (thinking.mean_depth, 2),
            (thinking.nodes_per_second, 0),
        ];
        [Cell::text(name), Cell::count(thinking.moves)]
            .into_iter()
            .chain(figures.map(|(value, places)| decimals(value, places)))
            .collect()
    };
    let sides = all
        .iter()
        .flat_map(|details| [(&details.player, &details.thinking), (&details.opponent, &details.opponents_thinking)]);
    let columns = ["Player", "Moves", "Seconds a move", "Longest", "Depth", "Nodes a second"];
    table(
        "Time, depth and speed",
        "From the comments on the moves.",
        &columns,
        sides.filter(|side| side.1.moves > 0).map(row),
    )
}

fn turning(all: &[MatchDetails]) -> Section {
    let row = |player: &str, kind: &str, turning: &Turning| {
        let moves = [turning.own_move, turning.opponents_move].map(|number| decimals(Some(number), 1));
        let cells = [Cell::text(player), Cell::text(kind), Cell::count(turning.games)].into_iter().chain(moves);
        (turning.games > 0).then(|| cells.collect())
    };
    let rows = all.iter().flat_map(|details| {
        [row(&details.player, "lost", &details.losses), row(&details.player, "won", &details.wins)]
    });
    let explanation = "The mean move from which each side's score stayed a pawn or more on the winner's side. \
        A player whose own score turns later sees less.";
    table(
        "When the scores turned",
        explanation,
        &["Player", "Result", "Games", "Its own", "Its opponent's"],
        rows.flatten(),
    )
}

fn turns(all: &[MatchDetails]) -> Section {
    let rows = all.iter().flat_map(|details| {
        details.turns.iter().map(|turn| {
            let scores = [turn.score_before, turn.score_after]
                .map(|score| Cell::number(Some(score), |score| format!("{score:+.2}")));
            let moves = [turn.own_move, turn.opponents_move].map(|number| Cell::count(number.into()));
            let head = [Cell::text(&details.player), Cell::count(turn.game), Cell::text(&turn.played)];
            head.into_iter().chain(scores).chain(moves).chain([Cell::text(&turn.fen)]).collect()
        })
    });
    let explanation = "The losses in which a player's score fell most steeply: its last move before either score turned, its \
        score then and a move later, and the moves at which the two scores turned. A mate counts as 20 pawns.";
    let columns = ["Player", "Game", "Move", "Score", "Next", "Its own", "Its opponent's", "Position"];
    table("Where games were lost", explanation, &columns, rows)
}

fn faults(faults: &[Fault]) -> Section {
    let listing = |fault: &Fault| {
        let caption = format!("Game {}, {} against {}: {}", fault.game, fault.white, fault.black, fault.termination);
        (caption, format!("# {}\n{}", fault.last_words, fault.replay))
    };
    Section {
        title: "Faults",
        explanation: "The first games that a fault decided, with the engine's last words and a command that puts the same position to it.".into(),
        listings: faults.iter().filter(|fault| !fault.last_words.is_empty() || !fault.replay.is_empty()).map(listing).collect(),
        ..Section::default()
    }
}

/// Those that have something to show.
pub fn sections(all: &[MatchDetails], failed: &[Fault]) -> Vec<Section> {
    let sections =
        [by_colour(all), by_phase(all), by_opening(all), thinking(all), turning(all), turns(all), faults(failed)];
    sections.into_iter().filter(|section| !section.rows.is_empty() || !section.listings.is_empty()).collect()
}
