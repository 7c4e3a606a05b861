//! Joining games into pairs, and counting equal encounters.

use assay_stats::Encounter;
use foldhash::HashMap;

/// A game waits for its twin while at least this many others do.
const WINDOW: usize = 1 << 14;

/// Games that are joined in one go. Between two of them, reading would push the tables out of the cache.
const BATCH: usize = 1 << 14;

/// White, Black and White's half points.
type Single = (u32, u32, u8);

/// The games of one stage.
#[derive(Default)]
pub(crate) struct Encounters {
    counts: HashMap<(Single, Option<u8>), u32>,
    /// Games without a twin so far, by their pair's key: the newer ones, and the older.
    waiting: [HashMap<u64, Single>; 2],
    batch: Vec<(Single, Option<u64>)>,
}

impl Encounters {
    fn count(&mut self, first: Single, second: Option<u8>) {
        *self.counts.entry((first, second)).or_default() += 1;
    }

    pub(super) fn add(&mut self, game: Single, pair_key: Option<u64>) {
        self.batch.push((game, pair_key));
        if self.batch.len() == BATCH {
            self.join_batch();
        }
    }

    fn join_batch(&mut self) {
        for (game, pair_key) in std::mem::take(&mut self.batch) {
            self.join(game, pair_key);
        }
    }

    fn join(&mut self, game: Single, pair_key: Option<u64>) {
        let Some(key) = pair_key else { return self.count(game, None) };
        match self.waiting[0].remove(&key).or_else(|| self.waiting[1].remove(&key)) {
            // The order within a pair is that of the players, so the order in the file changes nothing.
            Some(twin) if (twin.0, twin.1) == (game.1, game.0) => {
                return self.count(twin.min(game), Some(twin.max(game).2));
            }
            Some(other) => self.count(other, None),
            None => {}
        }

        if self.waiting[0].len() >= WINDOW {
            self.retire_older();
        }

        self.waiting[0].insert(key, game);
    }

    fn retire_older(&mut self) {
        for (_, game) in self.waiting[1].drain() {
            *self.counts.entry((game, None)).or_default() += 1;
        }
        self.waiting.swap(0, 1);
    }

    /// All encounters, in a fixed order, with each player under its number in `numbers`.
    pub(crate) fn finish(mut self, numbers: &[u32]) -> Vec<Encounter> {
        self.join_batch();
        self.retire_older();
        self.retire_older();
        let renumber = |(((white, black, first), second), count): ((Single, Option<u8>), u32)| match (
            numbers[white as usize],
            numbers[black as usize],
            second,
        ) {
            (white, black, Some(second)) if white > black => {
                Encounter { white: black, black: white, first: second, second: Some(first), count }
            }
            (white, black, second) => Encounter { white, black, first, second, count },
        };

        let mut encounters: Vec<Encounter> = self.counts.into_iter().map(renumber).collect();
        encounters.sort_unstable();
        encounters
    }
}
