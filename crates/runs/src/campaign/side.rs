//! Whoever makes one side's placements.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use assay_common::{Rng, files, text};
use assay_engine::Engine;
use assay_rules::{Army, Game, Position, Variant};

use crate::campaign::armies::{ARMIES, GROUPS};

pub(crate) const POOL_FILE: &str = "pool.json";
const DRAFTER: &str = "drafter";
const RANDOM: &str = "random";
/// The most armies in a file, a field or a pool.
pub(crate) const MAX_ARMIES: usize = 500;

pub(crate) fn variant() -> &'static Variant {
    Variant::all().iter().find(|variant| variant.has_draft()).expect("the table has a variant with a draft")
}

/// An army that is drafted as written, the drafter with a pool, or random placements.
#[derive(Clone, Debug)]
pub struct Side {
    pub(crate) name: String,
    pub(crate) army: Option<Army>,
    /// The engine option that makes it so.
    option: (&'static str, String),
    /// A hash of all that decides its placements.
    pub(crate) key: u64,
}

impl Side {
    fn new(name: &str, option: &'static str, value: &str, identity: &[u8]) -> Side {
        Side { name: name.into(), army: None, option: (option, value.into()), key: files::fingerprint(identity) }
    }

    pub(crate) fn of_army(name: &str, army: Army) -> Side {
        Side { army: Some(army), ..Side::new(name, "SetupArmy", &army.to_string(), army.to_string().as_bytes()) }
    }

    /// Reads `drafter`, `random`, an army's name, an army, or a campaign's folder or pool.
    pub fn parse(word: &str) -> Result<Side> {
        let path = Some(Path::new(word).join(POOL_FILE)).filter(|file| file.exists()).unwrap_or(word.into());
        if let Some((name, _, army)) = ARMIES.iter().find(|row| text::same_name(row.0, word)) {
            Ok(Side::of_army(name, Army::parse(army)?))
        } else if text::same_name(word, DRAFTER) {
            Ok(Side::new(DRAFTER, "SetupPool", "", DRAFTER.as_bytes()))
        } else if text::same_name(word, RANDOM) {
            Ok(Side::new(RANDOM, "Random", "true", RANDOM.as_bytes()))
        } else if path.is_file() {
            let pool = files::read_file(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let side = Side::new(&text::excerpt(word), "SetupPool", &path.to_string_lossy(), pool.as_bytes());
            side.engine(0).map(|_| side)
        } else if word.trim().contains([' ', '/', ',']) && !word.ends_with(".json") && !path.is_dir() {
            let army = Army::parse(word)?;
            Ok(Side::of_army(&army.to_string(), army))
        } else {
            let known = ARMIES.iter().map(|row| row.0).chain(GROUPS.map(|group| group.0)).chain([DRAFTER, RANDOM]);
            bail!("{} (it is no campaign's folder or pool either)", text::unknown("army", word, known))
        }
    }

    /// Reads words of which each is a side or a group of armies, and then the armies in a file: one on each line,
    /// after `NAME:` if it has a name.
    pub fn list(words: &[String], file: Option<&Path>) -> Result<Vec<Side>> {
        let mut sides = Vec::new();
        for word in words {
            match GROUPS.iter().find(|group| text::same_name(group.0, word)) {
                Some((_, group)) => {
                    sides.extend(ARMIES.iter().filter(|row| row.1 == *group).map(|row| Side::parse(row.0)))
                }
                None => sides.push(Side::parse(word)),
            }
        }

        if let Some(path) = file {
            let source = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
            let lines =
                source.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
            let before = sides.len();
            sides.extend(lines.take(MAX_ARMIES + 1).map(|(line, number)| {
                let (name, army) = line.split_once(':').unwrap_or((line, line));
                let army = Army::parse(army.trim()).map_err(|error| anyhow!("{}:{number}: {error}", path.display()))?;
                Ok(Side::of_army(&text::excerpt(name.trim()), army))
            }));
            ensure!(sides.len() > before, "{} has no army", path.display());
        }

        ensure!(sides.len() <= MAX_ARMIES, "there may be {MAX_ARMIES} armies");
        let mut kept: Vec<Side> = Vec::new();
        for side in sides {
            let side = side?;
            ensure!(
                kept.iter().all(|other| other.name != side.name || other.key == side.key),
                "two armies are called {}",
                side.name
            );
            if kept.iter().all(|other| other.key != side.key) {
                kept.push(side);
            }
        }

        Ok(kept)
    }

    /// One of the bots.
    pub fn bot(rng: &mut Rng) -> Result<Side> {
        rng.choose(&Side::list(&["bots".into()], None)?).cloned().context("there is no bot")
    }

    /// Its name in games and reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// An engine, at the start of a game, that drafts as this side.
    pub fn engine(&self, seed: u64) -> Result<Engine> {
        let mut engine = Engine::default();
        engine.set_game(Game::new(Position::start(variant())));
        for (name, value) in [("Hash", "2"), ("Seed", &(seed >> 33).to_string()), (self.option.0, &self.option.1)] {
            engine.set_option(name, value)?;
        }
        Ok(engine)
    }
}
