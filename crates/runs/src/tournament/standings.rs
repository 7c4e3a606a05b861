//! A tournament's results so far.

use std::collections::{BTreeMap, HashMap};

use assay_harness::plan::{GameResult, PairTally};
use assay_rules::Color;
use assay_stats::Encounter;

use super::knockout::Bracket;
use super::plan::End;
use super::schedule::Slot;
use super::scoreboard::Scoreboard;

pub struct Standings {
    /// Each player's losses, draws and wins against each other.
    pub results: Vec<Vec<[u64; 3]>>,
    /// The evidence: each pair or single game once, however often it was played, from the side of the earlier player.
    pub tally: PairTally,
    /// Of those pairs, the ones that a player won and lost, and drew twice.
    pub even_pairs: [u64; 2],
    pub games: u64,
    pub byes: Vec<u64>,
    /// How often each kind of ending came.
    pub endings: BTreeMap<String, u64>,
    /// How often each player committed each kind of fault.
    pub faults: BTreeMap<(usize, String), u64>,
    pub scoreboard: Scoreboard,
    pub bracket: Bracket,
    /// Why a peer would have stopped.
    pub halt: Option<End>,
    closed: BTreeMap<(u32, u32, u8, Option<u8>), u32>,
    /// Games whose twin has not ended yet, with White and Black.
    open: HashMap<u64, ([usize; 2], GameResult)>,
}

fn white_points(game: &GameResult) -> u8 {
    game.outcome.half_points(Color::White)
}

impl Standings {
    pub fn new(players: usize, scoreboard: Scoreboard) -> Standings {
        Standings {
            results: vec![vec![[0; 3]; players]; players],
            tally: PairTally::default(),
            even_pairs: [0; 2],
            games: 0,
            byes: vec![0; players],
            endings: BTreeMap::new(),
            faults: BTreeMap::new(),
            scoreboard,
            bracket: Bracket::default(),
            halt: None,
            closed: BTreeMap::new(),
            open: HashMap::new(),
        }
    }

    pub fn add(&mut self, slot: Slot, game: &GameResult) {
        let [white, black] = slot.players;
        let points = white_points(game);
        self.results[white][black][usize::from(points)] += 1;
        self.results[black][white][usize::from(2 - points)] += 1;
        self.games += 1;
        *self.endings.entry(game.ending.to_string()).or_default() += 1;
        if let Some(color) = game.culprit {
            *self.faults.entry((color.fold_wb(white, black), game.ending.to_string())).or_default() += 1;
        }

        match slot.pair.map(|pair| (pair, self.open.remove(&pair))) {
            None if self.tally.add_single(game, Color::from_white(white < black)) => {
                self.close(slot.players, points, None)
            }
            None => {}
            Some((pair, None)) => _ = self.open.insert(pair, (slot.players, game.clone())),
            Some((_, Some((_, twin)))) if white < black => self.add_pair([white, black], [game.clone(), twin]),
            Some((_, Some((_, twin)))) => self.add_pair([black, white], [twin, game.clone()]),
        }
    }

    fn add_pair(&mut self, players: [usize; 2], pair: [GameResult; 2]) {
        if self.tally.add(&pair) {
            let [first, second] = pair.each_ref().map(white_points);
            self.even_pairs[usize::from(first == 1)] += u64::from(first == second);
            self.close(players, first, Some(second));
        }
    }

    fn close(&mut self, [white, black]: [usize; 2], first: u8, second: Option<u8>) {
        *self.closed.entry((white as u32, black as u32, first, second)).or_default() += 1;
    }

    /// A player's losses, draws and wins.
    pub fn totals(&self, player: usize) -> [u64; 3] {
        [0, 1, 2].map(|kind| self.results[player].iter().map(|results| results[kind]).sum())
    }

    pub fn half_points(&self, player: usize) -> u64 {
        let [_, draws, wins] = self.totals(player);
        2 * wins + draws
    }

    /// Each player's half points. A bye counts as winning the round's `games`.
    pub fn half_points_with_byes(&self, games: u64) -> Vec<u64> {
        self.byes.iter().enumerate().map(|(player, byes)| self.half_points(player) + 2 * games * byes).collect()
    }

    pub fn encounters(&self) -> Vec<Encounter> {
        let closed = self.closed.iter().map(|(&key, &count)| (key, count));
        let open = self
            .open
            .values()
            .map(|([white, black], game)| ((*white as u32, *black as u32, white_points(game), None), 1));
        closed
            .chain(open)
            .map(|((white, black, first, second), count)| Encounter { white, black, first, second, count })
            .collect()
    }
}
