//! The names of openings, for the tags `ECO`, `Opening` and `Variation`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use assay_common::files;
use assay_pgn::{self as pgn, RawGame};
use assay_rules::{Game, Variant};

const TAGS: [&str; 3] = ["ECO", "Opening", "Variation"];

type Name = Arc<[(&'static str, String)]>;

/// The tags of each named position, by its key.
#[derive(Clone, Debug, Default)]
pub struct OpeningNames(HashMap<u64, Name>);

impl OpeningNames {
    /// Reads a PGN file of named lines, such as the `eco.pgn` of pgn-extract.
    pub fn read(path: &Path, variant: &'static Variant) -> Result<OpeningNames> {
        let mut names = OpeningNames::default();
        pgn::each_game(files::open(path)?, |raw, _, line| {
            names.learn(raw, &raw.replay(variant, usize::MAX).map_err(|error| anyhow!("line {line}: {error}"))?);
            anyhow::Ok(true)
        })?;
        ensure!(!names.0.is_empty(), "it has no game with an ECO or Opening tag");
        Ok(names)
    }

    /// Names a game's last position by its tags, if it has any. A line that was cut short has not earned its name.
    pub(super) fn learn(&mut self, raw: &RawGame, game: &Game) {
        let tags = TAGS.into_iter().filter_map(|tag| Some((tag, raw.tag(tag)?.into_owned())));
        let name: Vec<_> = tags.filter(|(_, value)| !["", "?"].contains(&value.as_str())).collect();
        if !name.is_empty() && game.moves().len() == raw.plies() as usize {
            self.0.entry(game.position().key()).or_insert_with(|| name.into());
        }
    }

    /// The tags of a game's last named position.
    pub fn of(&self, game: &Game) -> &[(&'static str, String)] {
        if self.0.is_empty() {
            return &[];
        }

        let last = game.position().key();
        game.earlier_keys().iter().chain([&last]).rev().find_map(|key| self.0.get(key)).map_or(&[], |name| name)
    }
}
