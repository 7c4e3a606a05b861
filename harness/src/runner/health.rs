//! Giving up on an engine that seems unable to finish any game.

use std::collections::HashMap;

use anyhow::{Result, bail};
use assay_rules::Color;

use crate::game::verdict::{Cause, Fault};
use crate::plan::Played;
use crate::players::log::Log;

/// An engine that has never finished a game may fail this many before the run stops.
const FAILURES_AT_FIRST: u32 = 5;
/// Any other may fail this many in a row.
const FAILURES_IN_A_ROW: u32 = 25;

pub(super) fn describe_fault(played: &Played) -> String {
    let last_words = played.postmortem.as_ref().map(|postmortem| &postmortem.last_words);
    let details = last_words.filter(|words| !words.is_empty()).map_or(String::new(), |words| format!(" ({words})"));
    format!("game {}: {}{details}", played.number, played.verdict.describe())
}

#[derive(Default)]
struct History {
    failures_in_a_row: u32,
    has_finished: bool,
}

pub(super) struct Health {
    bears_faults: bool,
    engines: HashMap<String, History>,
}

impl Health {
    pub(super) fn new(bears_faults: bool) -> Health {
        Health { bears_faults, engines: HashMap::new() }
    }

    pub(super) fn note(&mut self, played: &Played, log: Option<&Log>) -> Result<()> {
        let players = &played.pairing.players;
        let Some(culprit) = played.verdict.culprit() else {
            for player in players {
                self.engines.insert(player.engine.name.clone(), History { failures_in_a_row: 0, has_finished: true });
            }
            return Ok(());
        };

        let engine = &players[usize::from(culprit == Color::Black)].engine;
        let name = &engine.name;
        let description = describe_fault(played);
        if let Some(log) = log {
            log.write(name, "fault in", description.as_bytes());
        }

        // A stall costs too much time to be borne for a whole round.
        if engine.is_on_trial && !matches!(played.verdict.cause, Cause::Fault(_, Fault::Stalled | Fault::OutOfTime)) {
            return Ok(());
        }

        let history = self.engines.entry(name.clone()).or_default();
        history.failures_in_a_row += 1;
        let failures = history.failures_in_a_row;
        if !self.bears_faults && failures >= if history.has_finished { FAILURES_IN_A_ROW } else { FAILURES_AT_FIRST } {
            bail!("engine {name} failed {failures} games in a row, so the run stops; the last was {description}");
        }
        Ok(())
    }
}
