//! The keys that end a game before the rules do: `draw`, `resign`, `judge` and `max_plies`.

use std::sync::Arc;

use anyhow::Result;
use assay_harness::game::adjudication::{Adjudication, DrawRule, Judge, ResignRule};
use assay_harness::game::clock::Limits;
use assay_harness::players::spec::EngineSpec;

use super::Common;
use super::catalogue::Catalogue;
use super::common::HASH;

/// Only games that the rules never end come this far.
pub(super) const USUAL_MAX_PLIES: usize = 5000;
/// The defaults that runs were stored with before they had a `judge`.
const FORMER_MAX_PLIES: [i64; 2] = [300, 600];
const USUAL_DRAW: DrawRule = DrawRule { movenumber: 40, movecount: 8, score: 10 };
const USUAL_RESIGN: ResignRule = ResignRule { movecount: 3, score: 400, twosided: true };

/// The judge searches this share of what a player does, within a range of nodes.
const JUDGE_SHARE: u64 = 8;
const JUDGE_NODES: [u64; 2] = [100, 20_000];
/// A player's nodes under a clock or a depth are guessed from these.
const NODES_PER_MILLISECOND: u64 = 500;
const MOVES_PER_PERIOD: u32 = 40;
const NODES_AT_DEPTH_ZERO: u64 = 100;

fn judge_nodes(limits: &Limits) -> u64 {
    let of_player = if let Some(tc) = &limits.tc {
        let period = tc.first_period();
        let per_move = period.time / period.moves.unwrap_or(MOVES_PER_PERIOD) + period.increment;
        per_move.as_millis() as u64 * NODES_PER_MILLISECOND
    } else {
        limits.nodes.unwrap_or(NODES_AT_DEPTH_ZERO << limits.depth.unwrap_or(0).min(20))
    };
    (of_player / JUDGE_SHARE).clamp(JUDGE_NODES[0], JUDGE_NODES[1])
}

impl Common {
    fn adjudicates(&self) -> bool {
        self.draw.is_some() || self.resign.is_some()
    }

    /// Takes the former defaults from a run that was stored with them, so that it goes on with the same games. Those
    /// are the keys themselves, or the `settings_file` in their `out`.
    pub(crate) fn with_stored_rules(mut self, settings_file: &str) -> Common {
        if self.id.is_some() && self.adjudicates() {
            self.judge.get_or_insert(Judge::Players);
        }

        let stored = self.out.as_ref().and_then(|out| super::load::<toml::Table>(&out.join(settings_file)).ok());
        let Some(stored) = stored.filter(|keys| keys.contains_key("id") && !keys.contains_key("judge")) else {
            return self;
        };
        if stored.contains_key("draw") || stored.contains_key("resign") {
            self.judge.get_or_insert(Judge::Players);
        }
        let max_plies = stored.get("max_plies").and_then(toml::Value::as_integer);
        if let Some(former) = max_plies.filter(|plies| FORMER_MAX_PLIES.contains(plies)) {
            self.max_plies.get_or_insert(former as usize);
        }
        self
    }

    /// Resolved keys with the usual rules of adjudication, or with none if `adjudicate` is false. Where our engine has
    /// not learned the variant, its scores are not trusted unless the keys ask for that.
    pub(crate) fn with_adjudication(mut self, adjudicate: Option<bool>, catalogue: &Catalogue) -> Result<Common> {
        let has_judge = self.judge == Some(Judge::Players) || (catalogue.plays_well)(self.rules()?);
        if adjudicate == Some(false) {
            self.draw = None;
            self.resign = None;
        } else if self.id.is_none() && (has_judge || adjudicate == Some(true)) {
            self.draw.get_or_insert(USUAL_DRAW);
            self.resign.get_or_insert(USUAL_RESIGN);
        }
        Ok(self.with_judge())
    }

    /// The keys with a neutral judge of their rules, unless the players are asked for. That is stored as no key.
    pub(crate) fn with_judge(mut self) -> Common {
        let is_neutral = self.adjudicates() && self.judge != Some(Judge::Players);
        self.judge = is_neutral.then_some(Judge::Neutral);
        self
    }

    pub(crate) fn adjudication(&self) -> Adjudication {
        Adjudication { draw: self.draw, resign: self.resign, max_plies: self.max_plies, ..Adjudication::default() }
    }

    /// The neutral judge of games under these limits, if the keys have one.
    pub(crate) fn judge_spec(&self, limits: &Limits, catalogue: &Catalogue) -> Option<Arc<EngineSpec>> {
        if self.judge != Some(Judge::Neutral) {
            return None;
        }

        let limits = Limits { nodes: Some(judge_nodes(limits)), ..Limits::default() };
        let options = vec![(HASH.into(), "1".into())];
        Some(Arc::new(EngineSpec::new("assay (judge)", catalogue.command.clone(), options, limits)))
    }
}
