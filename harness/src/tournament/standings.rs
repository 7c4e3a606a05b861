//! A tournament's results so far.

use std::collections::{BTreeMap, HashMap};

use assay_rules::{Color, Outcome};
use assay_stats::{Encounter, Scores};

use super::schedule::Fixture;

pub(super) struct Standings {
    /// Each player's losses, draws and wins against each other.
    pub(super) results: Vec<Vec<[u64; 3]>>,
    /// The first player's half points in each finished pair.
    pub(super) pentanomial: [u64; 5],
    /// Pairs that the first player won and lost, and drew twice.
    pub(super) even_pairs: [u64; 2],
    pub(super) games: u64,
    /// How often each kind of ending came.
    pub(super) endings: BTreeMap<String, u64>,
    /// How often each player committed each kind of fault.
    pub(super) faults: BTreeMap<(usize, String), u64>,
    closed: BTreeMap<(u32, u32, u8, Option<u8>), u32>,
    /// Games whose twin has not ended yet: the players, and White's half points.
    open: HashMap<u64, ([u32; 2], u8)>,
}

impl Standings {
    pub(super) fn new(players: usize) -> Standings {
        Standings {
            results: vec![vec![[0; 3]; players]; players],
            pentanomial: [0; 5],
            even_pairs: [0; 2],
            games: 0,
            endings: BTreeMap::new(),
            faults: BTreeMap::new(),
            closed: BTreeMap::new(),
            open: HashMap::new(),
        }
    }

    pub(super) fn add(&mut self, fixture: Fixture, outcome: Outcome, ending: &str, culprit: Option<Color>) {
        let [white, black] = fixture.players;
        let points = outcome.half_points(Color::White);
        self.results[white][black][usize::from(points)] += 1;
        self.results[black][white][usize::from(2 - points)] += 1;
        self.games += 1;
        *self.endings.entry(ending.into()).or_default() += 1;
        if let Some(color) = culprit {
            *self.faults.entry((color.fold_wb(white, black), ending.into())).or_default() += 1;
        }

        let players = [white as u32, black as u32];
        let key = match fixture.pair.map(|pair| (pair, self.open.remove(&pair))) {
            None => (players[0], players[1], points, None),
            Some((pair, None)) => {
                self.open.insert(pair, (players, points));
                return;
            }
            Some((_, Some(([first_white, first_black], first)))) => {
                let total = usize::from(first + 2 - points);
                self.pentanomial[if first_white == 0 { total } else { 4 - total }] += 1;
                self.even_pairs[usize::from(first == 1)] += u64::from(total == 2);
                (first_white, first_black, first, Some(points))
            }
        };

        *self.closed.entry(key).or_default() += 1;
    }

    /// A player's losses, draws and wins.
    pub(super) fn totals(&self, player: usize) -> [u64; 3] {
        [0, 1, 2].map(|kind| self.results[player].iter().map(|results| results[kind]).sum())
    }

    pub(super) fn half_points(&self, player: usize) -> u64 {
        let [_, draws, wins] = self.totals(player);
        2 * wins + draws
    }

    /// The first player's results, by pair if the games come in pairs.
    pub(super) fn scores(&self, is_paired: bool) -> Scores {
        if is_paired { Scores::pairs(self.pentanomial) } else { Scores::games(self.totals(0)) }
    }

    pub(super) fn encounters(&self) -> Vec<Encounter> {
        let closed = self.closed.iter().map(|(&(white, black, first, second), &count)| Encounter {
            white,
            black,
            first,
            second,
            count,
        });

        closed
            .chain(self.open.values().map(|&([white, black], first)| Encounter {
                white,
                black,
                first,
                second: None,
                count: 1,
            }))
            .collect()
    }
}
