//! How many of a run's games ended before the rules ended them.

use anyhow::Result;
use assay_common::text::counted;
use assay_pgn::tags;
use serde::Serialize;

use crate::Kind;

#[derive(Serialize)]
pub(crate) struct Adjudicated {
    /// By scores, or at the limit of plies.
    adjudicated: u64,
    cut_off: u64,
    #[serde(skip)]
    games: u64,
    #[serde(skip)]
    has_neutral_judge: bool,
}

impl Adjudicated {
    pub(crate) fn of(plan: &impl Kind) -> Result<Adjudicated> {
        let record = plan.folder().read()?;
        let cut_off = record.games_ending(tags::CUT_OFF);
        Ok(Adjudicated {
            adjudicated: record.games_ending(tags::BY_SCORES) + cut_off,
            games: record.games(),
            has_neutral_judge: plan.conditions().has_neutral_judge(),
            cut_off,
        })
    }

    pub(crate) fn sentence(&self) -> String {
        let Adjudicated { adjudicated, cut_off, games, has_neutral_judge } = *self;
        let mut sentence = format!("{adjudicated} of {} were adjudicated", counted(games, "game"));
        if adjudicated > cut_off {
            sentence += if has_neutral_judge {
                " by assay's own engine, which sees only the moves"
            } else {
                " by the players' own scores"
            };
        }
        if cut_off > 0 {
            sentence += &format!("; {cut_off} of them reached the limit of plies, and are draws");
        }
        sentence + "."
    }
}
