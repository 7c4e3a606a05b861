//! The programs that assay can stand in for. A stored tournament may name one, and is then played by its habits.

use assay_harness::game::adjudication::Counting;
use assay_harness::game::verdict::{Cause, Fault, Verdict, side};
use assay_harness::plan::Conditions;
use assay_rules::Outcome;
use serde::{Deserialize, Serialize};

/// fastchess or cutechess-cli. They differ in their defaults, schedules, adjudication and reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Peer {
    #[default]
    Fastchess,
    Cutechess,
}

impl Peer {
    /// How it reads the rules of adjudication.
    fn counting(self) -> Counting {
        match self {
            Peer::Fastchess => Counting {
                probes_at_zeroing: true,
                skips_opening_plies: true,
                resigns_by_size: true,
                draws_without_count: true,
                flag_always_loses: true,
                ..Counting::default()
            },
            Peer::Cutechess => Counting { needs_depth: true, counts_moves_played: true, ..Counting::default() },
        }
    }

    /// Turns its habits into the harness's own settings.
    pub(super) fn impose(self, conditions: &mut Conditions) {
        conditions.adjudication.counting = self.counting();
        conditions.bears_faults = true;

        let style = &mut conditions.style;
        style.omits_standard_variant = true;
        style.omits_bare_ending = true;
        // The programs that read its output count its faults by their words, and would count each twice.
        style.is_silent_on_faults = true;

        if self == Peer::Fastchess {
            style.chess960_name = Some("Chess960");
            style.stall_is_abandoned = true;
            style.wording = Some(fastchess_wording);
            conditions.openings.shuffle = fastchess_shuffle;
        } else {
            style.has_short_times = true;
            style.wording = Some(cutechess_wording);
            conditions.openings.ignores_bare_counters = true;
        }
    }
}

fn cutechess_wording(verdict: &Verdict) -> String {
    let is_drawn_on_time = matches!(verdict.cause, Cause::Fault(..)) && verdict.outcome == Outcome::Draw;
    if is_drawn_on_time { "Draw by timeout".into() } else { verdict.describe() }
}

fn fastchess_wording(verdict: &Verdict) -> String {
    match &verdict.cause {
        Cause::CutOff => "Draw by adjudication".into(),
        Cause::Fault(color, Fault::IllegalMove(_)) => format!("{} makes an illegal move", side(*color)),
        _ => cutechess_wording(verdict),
    }
}

/// A seed gives the order that it gives in fastchess, so that workers with either program can share a book.
fn fastchess_shuffle(order: &mut [u32], seed: u64) {
    let mut twister = rand_mt::Mt64::new(seed);
    for place in 0..order.len() - 1 {
        let other = place + (twister.next_u64() % (order.len() - place) as u64) as usize;
        order.swap(place, other);
    }
}
