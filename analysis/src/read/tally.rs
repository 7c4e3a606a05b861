//! What is kept of one variant's games. For a fixed set of players it does not grow with their number.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use assay_common::text;
use assay_pgn::{RawGame, tags};
use assay_rules::{Color, Variant};
use assay_stats::{MAX_FACTORS, Observations};
use foldhash::{HashMap, HashSet};
use rayon::slice::ParallelSliceMut;

use super::pairs::Encounters;
use super::positions;
use super::row::Row;
use crate::matches::Fault;
use crate::model::GameRow;

/// Plies in each range of game lengths.
pub(crate) const LENGTH_STEP: u32 = 10;
const LENGTH_RANGES: usize = 61;
/// The most games that are remembered to find duplicates.
pub(crate) const MAX_FINGERPRINTS: usize = 1_000_000;
/// The most different values of one tag that are counted apart.
const MAX_LABELS: usize = 200;

/// How often each value of a tag came with a loss, a draw and a win for White.
#[derive(Default)]
pub(crate) struct Labels(HashMap<Box<[u8]>, [u64; 3]>);

impl Labels {
    #[inline]
    fn add(&mut self, label: &[u8], points: u8) {
        if let Some(counts) = self.0.get_mut(label) {
            counts[usize::from(points)] += 1;
        } else {
            let label = if self.0.len() < MAX_LABELS { label } else { b"other" };
            self.0.entry(label.into()).or_default()[usize::from(points)] += 1;
        }
    }

    /// The values, the commonest first, after `tidy` has merged their spellings.
    pub(crate) fn sorted(&self, tidy: impl Fn(&str) -> String) -> Vec<(String, [u64; 3])> {
        let mut merged = BTreeMap::<String, [u64; 3]>::new();
        for (label, counts) in &self.0 {
            let sums = merged.entry(tidy(&text::one_line(&RawGame::decode(label)))).or_default();
            *sums = [0, 1, 2].map(|kind| sums[kind] + counts[kind]);
        }
        let mut sorted: Vec<_> = merged.into_iter().collect();
        sorted.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.iter().sum::<u64>()));
        sorted
    }

    /// The values that are not empty, the commonest first.
    pub(crate) fn values(&self) -> Vec<String> {
        self.sorted(str::to_owned)
            .into_iter()
            .map(|(label, _)| label)
            .filter(|label| !["", "-", "?"].contains(&label.as_str()))
            .collect()
    }
}

/// The conditions that games were played under. Games that differ in one are different instruments.
#[derive(Default)]
pub(crate) struct Conditions {
    pub(crate) limits: Labels,
    pub(crate) options: Labels,
    pub(crate) factor_lists: Labels,
    pub(crate) meanings: Labels,
    pub(crate) first_levels: Labels,
    pub(crate) directions: Labels,
    /// The limits of the stronger player, which are meant to differ.
    pub(crate) check_limits: Labels,
    /// The builds that played the agents of experiments.
    pub(crate) engines: Labels,
}

pub(crate) struct Player {
    pub(crate) name: String,
    /// A bit for each factor that is on; `None` for a player that is no agent.
    pub(crate) levels: Option<u64>,
    /// The build that it first played as, and whether it later played as another.
    pub(crate) engine: Build,
    /// The same by the hash of its program, options and files.
    pub(crate) identity: Build,
}

#[derive(Default)]
pub(crate) struct Build {
    first: Box<[u8]>,
    pub(crate) has_changed: bool,
}

impl Build {
    #[inline]
    fn note(&mut self, tag: &[u8]) {
        match tag {
            b"" | b"?" => {}
            _ if self.first.is_empty() => self.first = tag.into(),
            _ => self.has_changed |= *self.first != *tag,
        }
    }
}

/// Whether a name stands for nobody, or for anybody.
#[inline]
fn is_unknown(name: &str) -> bool {
    name.len() <= 7
        && ["?", "-", "bye", "NN", "N.N.", "unknown"].iter().any(|unknown| name.eq_ignore_ascii_case(unknown))
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) variant: String,
    pub(crate) rules: Option<&'static Variant>,
    numbers: HashMap<Box<str>, u32>,
    pub(crate) players: Vec<Player>,
    pub(crate) factors: Vec<String>,
    pub(crate) has_too_many_factors: bool,
    pub(crate) screen: Encounters,
    /// The games that measure what a screen holds on, and those of a stronger player.
    pub(crate) apart: Encounters,
    pub(crate) check: Encounters,
    /// All games but those.
    pub(crate) others: Encounters,
    pub(crate) endings: Labels,
    pub(crate) conditions: Conditions,
    pub(crate) lengths: Vec<u64>,
    pub(crate) plies: u64,
    pub(crate) results: [u64; 3],
    pub(crate) unfinished: u64,
    pub(crate) copies: u64,
    pub(crate) faults: u64,
    pub(crate) first_faults: Vec<Fault>,
    pub(crate) byes: u64,
    /// Games with a player who has no name.
    pub(crate) unrated: u64,
    copy_keys: HashSet<u64>,
    moves_keys: Vec<u64>,
    max_rows: usize,
    pub(crate) rows: Vec<GameRow>,
    pub(crate) observations: Observations,
}

impl Tally {
    pub(super) fn new(variant: &str, rules: Option<&'static Variant>, max_rows: usize) -> Tally {
        Tally { rules, variant: text::excerpt(variant), max_rows, lengths: vec![0; LENGTH_RANGES], ..Tally::default() }
    }

    pub(crate) fn games(&self) -> u64 {
        self.results.iter().sum()
    }

    /// How many games repeat another move for move.
    pub(crate) fn duplicates(&mut self) -> u64 {
        self.moves_keys.par_sort_unstable();
        self.moves_keys.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64
    }

    pub(super) fn has_enough_positions(&self) -> bool {
        self.observations.games() >= positions::MAX_GAMES
    }

    fn bit(&mut self, factor: &str) -> u64 {
        let index = self.factors.iter().position(|known| known == factor).unwrap_or(self.factors.len());
        if index == MAX_FACTORS {
            self.has_too_many_factors = true;
            return 0;
        } else if index == self.factors.len() {
            self.factors.push(factor.into());
        }
        1 << index
    }

    /// A side's number.
    #[inline]
    fn player(&mut self, row: &Row, side: usize) -> Result<u32> {
        let name = &*row.names[side];
        let number = self.numbers.get(name).copied().map_or_else(|| self.new_player(row, side), Ok)?;
        let player = &mut self.players[number as usize];
        player.engine.note(row.tags.engines[side]);
        if row.tags.stage != tags::CHECK.as_bytes() {
            player.identity.note(row.tags.identities[side]);
        }
        Ok(number)
    }

    /// Its factors come from our tags, or else from its name.
    fn new_player(&mut self, row: &Row, side: usize) -> Result<u32> {
        let name = &*row.names[side];
        let factors = RawGame::decode(row.tags.factors);
        let digits = row.tags.levels[side];
        let levels = if factors.is_empty() || digits.is_empty() {
            tags::agent_factors(name).map(|factors| factors.fold(0, |levels, factor| levels | self.bit(factor)))
        } else if factors.split(',').count() == digits.len() && digits.iter().all(|digit| b"01".contains(digit)) {
            Some(
                factors
                    .split(',')
                    .zip(digits)
                    .fold(0, |levels, (factor, digit)| levels | (self.bit(factor) * u64::from(digit - b'0'))),
            )
        } else {
            bail!("the factor levels do not match the {} tag", tags::FACTORS);
        };

        self.numbers.insert(name.into(), self.players.len() as u32);
        self.players.push(Player {
            name: text::one_line(name),
            levels,
            engine: Build::default(),
            identity: Build::default(),
        });
        Ok(self.players.len() as u32 - 1)
    }

    fn note_fault(&mut self, row: &Row, ending: &[u8], game: u64) {
        self.faults += 1;
        if self.first_faults.len() < Fault::LISTED {
            let [white, black] = row.names.each_ref().map(|name| text::one_line(name));
            let [termination, last_words, replay] =
                [ending, row.tags.fault, row.tags.replay].map(|tag| text::one_line(&RawGame::decode(tag)));
            self.first_faults.push(Fault { game, white, black, termination, last_words, replay });
        }
    }

    /// Adds the `place`th game of a file.
    pub(super) fn add(&mut self, row: &Row, file: &str, place: u64) -> Result<()> {
        let Some(outcome) = row.outcome else {
            self.unfinished += 1;
            return Ok(());
        };

        if row.copy_key.is_some_and(|key| self.copy_keys.len() < MAX_FINGERPRINTS && !self.copy_keys.insert(key)) {
            self.copies += 1;
            return Ok(());
        }

        let is_rated = !row.names.iter().any(|name| is_unknown(name));
        if !is_rated && row.plies.unwrap_or(0) == 0 && !row.names.iter().all(|name| is_unknown(name)) {
            self.byes += 1;
            return Ok(());
        }

        let points = outcome.half_points(Color::White);
        let found = &row.tags;
        if is_rated {
            let game = (self.player(row, 0)?, self.player(row, 1)?, points);
            let stage = match std::str::from_utf8(found.stage) {
                Ok(tags::SCREEN) => &mut self.screen,
                Ok(tags::APART) => &mut self.apart,
                Ok(tags::CHECK) => &mut self.check,
                _ => &mut self.others,
            };
            stage.add(game, row.pair_key);
        } else {
            self.unrated += 1;
        }

        self.results[usize::from(points)] += 1;
        self.moves_keys.extend(row.moves_key.filter(|_| self.moves_keys.len() < MAX_FINGERPRINTS));
        if let Some(plies) = row.plies {
            self.lengths[((plies / LENGTH_STEP) as usize).min(LENGTH_RANGES - 1)] += 1;
            self.plies += u64::from(plies);
        }

        let ending = if found.ending.is_empty() { found.termination } else { found.ending };
        self.endings.add(ending, points);
        if found.is_fault() {
            self.note_fault(row, ending, place);
        }

        let conditions = &mut self.conditions;
        let is_check = found.stage == tags::CHECK.as_bytes();
        let limits = if is_check { &mut conditions.check_limits } else { &mut conditions.limits };
        limits.add(if found.limits.is_empty() { found.time_control } else { found.limits }, points);
        if !found.factors.is_empty() {
            conditions.options.add(found.options, points);
            conditions.factor_lists.add(found.factors, points);
            conditions.meanings.add(found.meanings, points);
            conditions.first_levels.add(found.first_levels, points);
            conditions.directions.add(found.directions, points);
            conditions.engines.add(found.engines[0], points);
        }

        if !row.measurements.is_empty() && !self.has_enough_positions() {
            self.observations.push(&row.measurements, points, row.pair_key.unwrap_or(self.games()));
        }

        if self.rows.len() < self.max_rows {
            let [white, black] = row.names.each_ref().map(|name| text::one_line(name));
            let [termination, stage] = [ending, found.stage].map(|tag| RawGame::decode(tag).into());
            self.rows.push(GameRow {
                file: file.into(),
                game: place,
                white,
                black,
                result: outcome.as_str(),
                plies: row.plies.unwrap_or(0),
                termination,
                stage,
            });
        }

        Ok(())
    }
}
