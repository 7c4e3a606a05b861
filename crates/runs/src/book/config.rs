//! A book's settings as people write them, and as its folder stores them.

use anyhow::Result;

use crate::settings::{self, Config, HasCommon, SettingError, run_config, within};

const USUAL_NODES: u64 = 4000;
const USUAL_POSITIONS: u64 = 1000;
const USUAL_OPENING_PLIES: usize = 8;
const USUAL_GAMES: u64 = 400;
const MOST_POSITIONS: u64 = 100_000;
const MOST_GAMES: u64 = 1_000_000;
const MOST_CENTIPAWNS: i32 = 5000;
const EVEN: [i32; 2] = [0, 40];
const LOPSIDED: [i32; 2] = [80, 160];

run_config! {
    /// The settings of `assay book`.
    pub struct BookConfig {
        pub(super) positions: Option<u64>,
        pub(super) opening_plies: Option<usize>,
        /// The least and the most centipawns by which either side may lead.
        pub(super) window: Option<[i32; 2]>,
        /// A short way to write a window.
        lopsided: Option<bool>,
        /// Of the match on the book, and of that on any `openings`.
        pub(super) games: Option<u64>,
    }
}

impl Config for BookConfig {
    fn give_way(keys: &mut toml::Table, new: &toml::Table) {
        if new.contains_key("lopsided") {
            keys.remove("window");
        }
    }
}

impl BookConfig {
    /// Checks the settings and fills in every default.
    pub(super) fn resolve(mut self) -> Result<BookConfig> {
        let common = self
            .common()
            .with_stored_rules(<super::Book as crate::Kind>::ABOUT.settings)
            .with_quick_defaults(USUAL_NODES)
            .resolved(None)?;
        self = self.with_common(common);

        let usual = if self.lopsided.take() == Some(true) { LOPSIDED } else { EVEN };
        let [low, high] = *self.window.get_or_insert(usual);
        if !(0 <= low && low <= high && high <= MOST_CENTIPAWNS) {
            let problem =
                format!("the window must rise from 0 or more to {MOST_CENTIPAWNS} or less, and holds for either side");
            return Err(SettingError::invalid("window", problem).into());
        }

        self.positions.get_or_insert(USUAL_POSITIONS);
        self.opening_plies.get_or_insert(USUAL_OPENING_PLIES);
        self.games.get_or_insert(USUAL_GAMES);
        within("positions", self.positions, 1, MOST_POSITIONS)?;
        within("opening_plies", self.opening_plies, 1, settings::MOST_OPENING_PLIES)?;
        within("games", self.games, 0, MOST_GAMES)?;
        Ok(self)
    }
}
