//! Time controls and clocks.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// The longest time in a setting: about four months.
const MAX_SECONDS: f64 = 1e7;

pub fn seconds(value: f64) -> Result<Duration> {
    ensure!((0.0..=MAX_SECONDS).contains(&value), "{value} is not a time from 0 to {MAX_SECONDS} seconds");
    Ok(Duration::from_micros((value * 1e6).round() as u64))
}

/// One period of a time control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// `None` for the rest of the game.
    pub moves: Option<u32>,
    pub time: Duration,
    pub increment: Duration,
}

/// One or more periods. The last repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeControl(Vec<Period>);

impl TimeControl {
    pub fn first_period(&self) -> Period {
        self.0[0]
    }

    /// Reads periods of the form `moves/minutes:seconds+increment`, separated by commas; `None` for `inf`.
    pub fn parse(text: &str) -> Result<Option<TimeControl>> {
        if matches!(text, "inf" | "infinite") {
            return Ok(None);
        }

        let parse = || {
            let periods = text.split(',').flat_map(split_pgn_periods).map(period).collect::<Result<Vec<_>>>()?;
            ensure!(
                periods.iter().rev().skip(1).all(|period| period.moves.is_some()),
                "only the last period may lack a number of moves"
            );
            ensure!(!(periods[0].time + periods[0].increment).is_zero(), "it gives no time");
            Ok(Some(TimeControl(periods)))
        };

        parse().with_context(|| {
            format!("bad time control '{text}', expected a form such as 10+0.1, 40/2:30 or 40/60,30+1")
        })
    }
}

/// PGN separates periods with colons. A colon that cannot stand between minutes and seconds is such a one.
fn split_pgn_periods(text: &str) -> Vec<&str> {
    let mut periods = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(':') {
        let after = text[at + 1..].split([':', '+']).next().unwrap_or_default();
        if after.contains('/')
            || after.parse().is_ok_and(|seconds: f64| seconds >= 60.0)
            || text[start..at].contains(['+', ':'])
        {
            periods.push(&text[start..at]);
            start = at + 1;
        }
    }

    periods.push(&text[start..]);
    periods
}

fn period(text: &str) -> Result<Period> {
    let number = |text: &str| {
        let bare = text.trim().strip_suffix('s').unwrap_or(text.trim());
        seconds(bare.parse().ok().with_context(|| format!("'{text}' is not a number"))?)
    };
    let (moves, text) = text.split_once('/').map_or((None, text), |(moves, rest)| (Some(moves.trim()), rest));
    let moves = moves
        .filter(|&moves| !matches!(moves, "inf" | "infinite"))
        .map(|moves| moves.parse().ok().filter(|&moves| moves > 0).context("bad number of moves"));
    let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
    let (minutes, rest) = base.split_once(':').unwrap_or(("0", base));
    Ok(Period { moves: moves.transpose()?, time: number(minutes)? * 60 + number(rest)?, increment: number(increment)? })
}

/// The form of PGN's `TimeControl` tag.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, period) in self.0.iter().enumerate() {
            write!(f, "{}", if index > 0 { ":" } else { "" })?;
            period.moves.map_or(Ok(()), |moves| write!(f, "{moves}/"))?;
            write!(f, "{}", period.time.as_micros() as f64 / 1e6)?;
            if !period.increment.is_zero() {
                write!(f, "+{}", period.increment.as_micros() as f64 / 1e6)?;
            }
        }
        Ok(())
    }
}

/// What limits an engine's searches.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub tc: Option<TimeControl>,
    pub move_time: Option<Duration>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
}

impl Limits {
    /// The limits of the keys or flags `depth`, `nodes` and `tc`.
    pub fn new(depth: Option<u32>, nodes: Option<u64>, tc: Option<&str>) -> Result<Limits> {
        let tc = tc.map(|tc| TimeControl::parse(tc)?.context("the time control must be finite")).transpose()?;
        Ok(Limits { tc, move_time: None, depth, nodes })
    }

    pub fn is_timed(&self) -> bool {
        self.tc.is_some() || self.move_time.is_some()
    }

    /// The limits with their times multiplied.
    pub fn paced(&self, factor: f64) -> Limits {
        let scaled = |time: Duration| Duration::from_micros((time.as_micros() as f64 * factor).ceil() as u64);
        let period =
            |period: &Period| Period { time: scaled(period.time), increment: scaled(period.increment), ..*period };
        let tc = self.tc.as_ref().map(|tc| TimeControl(tc.0.iter().map(period).collect()));
        Limits { tc, move_time: self.move_time.map(scaled), ..*self }
    }

    /// The limits with twice the time and nodes, and a ply more, so many times; `None` if nothing would be left.
    pub fn doubled(&self, times: i32) -> Option<Limits> {
        let factor = 2f64.powi(times);
        let limits = Limits {
            depth: self.depth.map(|depth| depth.saturating_add_signed(times)),
            nodes: self.nodes.map(|nodes| (nodes as f64 * factor) as u64),
            ..self.paced(factor)
        };
        (limits.depth != Some(0) && limits.nodes != Some(0)).then_some(limits)
    }

    /// The value of the `TimeControl` tag.
    pub fn time_tag(&self) -> String {
        let per_move = self.move_time.map(|time| format!("{}/move", time.as_secs_f64()));
        self.tc.as_ref().map(TimeControl::to_string).or(per_move).unwrap_or_else(|| "-".into())
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.is_timed().then(|| self.time_tag()),
            self.depth.map(|depth| format!("depth {depth}")),
            self.nodes.map(|nodes| format!("{nodes} nodes")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// One side's clock in a game.
#[derive(Clone, Debug)]
pub struct Clock<'a> {
    /// The current period and those after it.
    periods: &'a [Period],
    pub left: Duration,
    pub moves_to_go: Option<u32>,
}

impl<'a> Clock<'a> {
    pub fn new(control: &'a TimeControl) -> Clock<'a> {
        let first = control.0[0];
        Clock {
            periods: &control.0,
            left: if first.time.is_zero() { first.increment } else { first.time },
            moves_to_go: first.moves,
        }
    }

    /// Pays the first move's increment in advance, as fastchess and cutechess-cli do.
    pub fn prepay(&mut self) {
        self.left = self.period().time + self.period().increment;
    }

    pub fn period(&self) -> Period {
        self.periods[0]
    }

    /// Charges a move. Time that a margin let the engine overdraw is forgiven, so the clock never goes below zero.
    pub fn charge(&mut self, spent: Duration) {
        self.left = self.left.saturating_sub(spent) + self.period().increment;
        self.count_move();
    }

    /// Counts a move towards the next period.
    pub fn count_move(&mut self) {
        self.moves_to_go = self.moves_to_go.map(|moves| moves - 1);
        if self.moves_to_go == Some(0) {
            self.periods = &self.periods[usize::from(self.periods.len() > 1)..];
            self.left += self.period().time;
            self.moves_to_go = self.period().moves;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_read_and_print() {
        for (text, tag) in [
            ("10+0.1", "10+0.1"),
            ("40/2:30", "40/150"),
            ("1:30+1", "90+1"),
            ("10s+0.1s", "10+0.1"),
            ("40/60,30+1", "40/60:30+1"),
            ("40/5400+30:1800+30", "40/5400+30:1800+30"),
        ] {
            assert_eq!(TimeControl::parse(text).unwrap().unwrap().to_string(), tag);
        }

        for text in ["", "0", "-1", "1+x", "0/10", "10,20", "nan", "1e99", "1:", ":"] {
            assert!(TimeControl::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn periods_follow_each_other_and_the_last_repeats() {
        let control = TimeControl::parse("1/5,3/10").unwrap().unwrap();
        let mut clock = Clock::new(&control);
        let states = [(); 5].map(|()| {
            clock.charge(Duration::from_secs(6));
            (clock.moves_to_go.unwrap(), clock.left.as_secs())
        });
        assert_eq!(states, [(3, 10), (2, 4), (1, 0), (3, 10), (2, 4)]);
    }
}
