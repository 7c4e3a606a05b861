//! The client's side of XShogi's protocol, an early form of XBoard's. An engine that is greeted in that shows it by its banner.

use std::fmt::Write;
use std::time::Duration;

use assay_common::protocol::Tokens;
use assay_common::text;
use assay_rules::{Dialect, Move, MoveFormat, Position};

use super::{Line, SearchInfo, Turn, Unsupported, legal_move};
use crate::game::verdict::Fault;

pub(super) const BANNER: &str = "GNU Shogi";
/// It knows no increment, and no time for the rest of a game. So at each move it is told that its time is for so many more.
const MOVES_TO_GO: u32 = 40;

#[derive(Default)]
pub(super) struct XShogi {
    /// The plies of the game that the engine knows.
    known: usize,
}

pub(super) fn check_game(line: &Line, start: &Position) -> Result<(), Unsupported> {
    if start.variant() != Dialect::Usi.usual_variant() {
        Err(Unsupported::Variant(start.variant().name()))
    } else if line.spec.limits.nodes.is_some() {
        Err(Unsupported::Limit("cannot be limited by nodes"))
    } else {
        super::xboard::check_editable(start)
    }
}

/// The commands that limit the next search.
fn limits(line: &Line, turn: &Turn) -> String {
    let limits = &line.spec.limits;
    let (moves, time) = match (&turn.clocks[turn.game.position().turn() as usize], limits.move_time) {
        (Some(clock), _) => (clock.moves_to_go.map_or(MOVES_TO_GO, |moves| moves + 1), clock.left),
        (None, Some(time)) => (2, time),
        (None, None) => (2, line.spec.stall),
    };

    // It reads the depth from the next line. Its prompt lacks a line's end, which the answer to `level` supplies.
    let depth = limits.depth.map(|depth| format!("depth\n{depth}\n")).unwrap_or_default();
    let seconds = time.max(Duration::from_secs(1)).as_secs();
    format!("{depth}level {moves} {}:{:02}\ntime {}\n", seconds / 60, seconds % 60, (time.as_millis() / 10).max(1))
}

impl XShogi {
    pub(super) async fn think(
        &mut self,
        line: &mut Line,
        turn: &Turn<'_>,
    ) -> Result<(Option<Move>, SearchInfo), Fault> {
        // `easy` and `force` are toggles, which `hard` and `go` switch off. So it never ponders.
        let mut commands = String::from("hard\neasy\nforce\n");
        for (position, m) in turn.game.steps().skip(self.known) {
            let _ = writeln!(commands, "{}", position.write_move(m, MoveFormat::Usi));
        }
        line.process.send(&format!("{commands}{}go\n", limits(line, turn)), turn.deadline).await?;
        self.known = turn.game.moves().len() + 1;

        loop {
            let said = text::decode(line.process.line(turn.deadline).await?);
            match Vec::from_iter(Tokens::new(&said))[..] {
                [_, "...", word, ..] => {
                    return Ok((Some(legal_move(turn.game.position(), word)?), SearchInfo::default()));
                }
                [_, "mates" | "mates!" | "resigns", ..] | ["resign"] => return Ok((None, SearchInfo::default())),
                ["Illegal", "move", .., word] if word.contains(|c: char| c.is_ascii_digit()) => {
                    return Err(Fault::Refused(format!("rejects a legal move: {}", text::excerpt(&said))));
                }
                _ => {}
            }
        }
    }
}
