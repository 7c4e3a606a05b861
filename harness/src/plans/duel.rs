//! Two players against each other: a gate, which ends at a verdict; a measurement of so many pairs; and a match
//! that is printed.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use assay_rules::pgn::tags;
use assay_stats::Sprt;

use crate::game::openings::Openings;
use crate::plan::{
    Conditions, Fixture, GameResult, Halt, Numbers, Opening, PairTally, Plan, Played, Round, Rounds, Seat, Stage,
    Watcher,
};
use crate::players::spec::EngineSpec;
use crate::record::{Manifest, RunFolder};
use crate::settings;
use crate::sync::lock;

/// Whether a candidate is stronger than a champion, by SPRT.
pub struct Gate {
    /// With the candidate and the champion as its engines.
    pub conditions: Conditions,
    pub test: Sprt,
    pub most_pairs: u64,
}

impl Plan for Gate {
    /// The candidate's results, and the verdict.
    type Findings = (PairTally, Option<bool>);

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<Self::Findings, Halt> {
        let seats = [0, 1].map(|index| Seat::of(&self.conditions.engines[index]));
        Stage::first("gate").play_sprt(rounds, &seats, &self.test, self.most_pairs)
    }
}

/// By how much a candidate is stronger than a champion. Unlike a gate's, its figure owes nothing to when it stopped.
pub struct Measurement {
    /// With the candidate and the champion as its engines.
    pub conditions: Conditions,
    pub pairs: u64,
}

impl Plan for Measurement {
    /// The candidate's results.
    type Findings = PairTally;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<PairTally, Halt> {
        let seats = [0, 1].map(|index| Seat::of(&self.conditions.engines[index]));
        let mut tally = PairTally::default();
        Stage::first("measurement").play_match(rounds, &seats, self.pairs, &mut tally)?;
        Ok(tally)
    }
}

/// The folder at `path` as that of a gate or a measurement under these conditions.
pub fn gate_folder(conditions: &Conditions, path: PathBuf) -> Result<RunFolder> {
    let mut keys = toml::Table::new();
    keys.insert("format".into(), 1.into());
    keys.insert("variant".into(), conditions.variant.definition().into());
    keys.insert("limits".into(), conditions.engines[0].limits.to_string().into());
    keys.insert("seed".into(), conditions.openings.seed().to_string().into());
    keys.insert("id".into(), settings::fingerprint(&keys)?.into());

    let manifest = Manifest {
        file: "gate.toml",
        noun: "gate",
        settings: keys,
        decisive: Clone::clone,
        growing: &[],
        outputs: &[],
    };
    Ok(RunFolder { path, manifest })
}

/// So many games, printed as PGN as they end.
pub struct Match<'a> {
    conditions: Conditions,
    games: u64,
    /// Each opening is played twice, with colours swapped.
    swaps: bool,
    out: Mutex<&'a mut (dyn Write + Send)>,
}

impl<'a> Match<'a> {
    /// A match between White and Black. Longer games than `max_plies` are draws.
    pub fn new(
        [white, black]: [EngineSpec; 2],
        openings: Openings,
        games: u64,
        swaps: bool,
        max_plies: usize,
        out: &'a mut (dyn Write + Send),
    ) -> Match<'a> {
        let black = if black.name == white.name { black.renamed(&format!("{} (2)", black.name)) } else { black };
        let mut conditions = Conditions::new("assay match", vec![Arc::new(white), Arc::new(black)], openings);
        conditions.adjudication.max_plies = Some(max_plies);
        conditions.style.times = true;
        Match { conditions, games, swaps, out: Mutex::new(out) }
    }

    /// The name of the match in its games' tags.
    pub fn id(&self) -> String {
        let engines = self.conditions.engines.iter().map(|engine| (&engine.name, &engine.options, &engine.limits));
        let settings = (Vec::from_iter(engines), self.conditions.openings.seed(), self.games, self.swaps);
        format!("{:016x}", assay_files::fingerprint(format!("{settings:?}").as_bytes()))
    }
}

impl Round for Match<'_> {
    fn stage(&self) -> &str {
        "match"
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(1..self.games + 1)
    }

    fn fixture(&self, index: u64) -> Result<Fixture> {
        let mut seats = [0, 1].map(|side| Seat::of(&self.conditions.engines[side]));
        if !self.swaps {
            return Ok(Fixture { seats, opening: Opening::Book(index), round: index + 1, tags: Vec::new() });
        }

        seats.rotate_left(index as usize % 2);
        let tags = vec![(tags::PAIR, (index / 2 * 2 + 1).to_string())];
        Ok(Fixture { seats, opening: Opening::Book(index / 2), round: index + 1, tags })
    }
}

impl Watcher for &Match<'_> {
    fn finished(&mut self, played: &Played, _: &GameResult) -> Result<()> {
        let mut out = lock(&self.out);
        out.write_all(played.pgn.as_bytes()).map_err(anyhow::Error::msg).context("cannot print the games")
    }
}

impl Plan for Match<'_> {
    type Findings = ();

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<(), Halt> {
        rounds.play_watched(self, &mut { self })
    }
}
