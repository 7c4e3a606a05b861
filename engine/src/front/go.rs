//! The arguments of UCI's `go`.

use std::time::Duration;

use assay_common::protocol::Tokens;
use assay_common::text;
use assay_rules::{Color, Dialect, Position};

use crate::search::{Clock, Limits};

/// Longer times are cut to this, about a year, so that sums of times cannot overflow.
const MAX_MILLISECONDS: i64 = 1 << 35;

pub(super) fn milliseconds(number: i64) -> Duration {
    Duration::from_millis(number.clamp(0, MAX_MILLISECONDS) as u64)
}

#[derive(Default)]
pub(super) struct Go {
    pub(super) limits: Limits,
    /// The answer has to wait for `stop`.
    pub(super) infinite: bool,
    pub(super) perft: Option<i64>,
    /// What could not be understood, and was passed over.
    pub(super) problems: Vec<String>,
}

/// `unit` is the milliseconds in one of UCCI's times.
pub(super) fn parse(mut tokens: Tokens, position: &Position, dialect: Dialect, unit: i64) -> Go {
    let us = usize::from(position.turn() == Color::White);
    let mut byoyomi = Duration::ZERO;
    let mut go = Go::default();
    let mut times = [None; 2];
    let mut increments = [Duration::ZERO; 2];
    let mut moves_to_go = None;
    let mut reading_moves = false;
    let mut names_a_limit = false;

    while let Some(word) = tokens.next() {
        names_a_limit |= ["winc", "binc", "movestogo"].contains(&word);
        let limits = &mut go.limits;
        let side = usize::from(word.starts_with(dialect.side(Color::White)));
        let positive = |number: i64| number.clamp(1, u32::MAX.into()) as u32;

        match (word, tokens.number()) {
            ("infinite", _) => go.infinite = true,
            ("ponder", _) => limits.ponder = true,
            ("searchmoves", _) => reading_moves = true,
            ("wtime" | "btime", Some(number)) => times[side] = Some(milliseconds(number)),
            ("winc" | "binc", Some(number)) => increments[side] = milliseconds(number),
            ("byoyomi", Some(number)) => byoyomi = milliseconds(number),
            ("time", Some(number)) => times[us] = Some(milliseconds(number.saturating_mul(unit))),
            ("increment", Some(number)) => increments[us] = milliseconds(number.saturating_mul(unit)),
            ("opptime" | "oppincrement" | "oppmovestogo", Some(_)) | ("draw", None) => {}
            ("depth", None) if tokens.peek() == Some("infinite") => {}
            ("movestogo", Some(number)) => moves_to_go = (number > 0).then(|| positive(number)),
            ("movetime", Some(number)) => limits.time = Some(milliseconds(number)),
            ("depth", Some(number)) => limits.depth = Some(positive(number)),
            ("mate", Some(number)) => limits.mate = Some(positive(number)),
            ("nodes", Some(number)) => limits.nodes = Some(number.max(1) as u64),
            ("perft", Some(number)) => go.perft = Some(number),
            _ => match dialect.move_format(position.variant()).read(position, word) {
                Ok(m) if reading_moves && !limits.moves.contains(&m) => limits.moves.push(m),
                Ok(_) if reading_moves => {}
                _ if go.problems.len() >= 8 => {}
                Err(error) if reading_moves => go.problems.push(format!("go searchmoves: {error}")),
                _ => go.problems.push(format!("go: cannot use '{}'", text::excerpt(word))),
            },
        }
    }

    // Byoyomi is time for this move that cannot be saved up.
    let left = times[us].or(times[1 - us]);
    if !byoyomi.is_zero() && left.is_none_or(|left| left < byoyomi) {
        go.limits.time = Some(byoyomi);
    } else {
        go.limits.clock =
            left.map(|left| Clock { left: left + byoyomi, increment: increments[us] + byoyomi, moves_to_go });
    }

    if go.infinite {
        go.limits = Limits { time: None, clock: None, ..go.limits };
    } else if go.limits.is_unlimited() && !go.limits.ponder {
        // A bare `go` is infinite. One whose limit could not be read answers at once, so that nobody waits for ever.
        if go.problems.is_empty() && !names_a_limit { go.infinite = true } else { go.limits.depth = Some(1) }
    }

    go
}
