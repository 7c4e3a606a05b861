//! Who meets whom in a tournament, with which colours and on which opening.

use anyhow::{Result, bail, ensure};

use super::config::{Dialect, System, TournamentConfig};
use crate::plan::MAX_GAMES;
use crate::settings::Scalar;

/// The steps that the search for Swiss pairings without a rematch may take.
const SWISS_STEPS: u32 = 100_000;

#[derive(Clone)]
pub(super) struct Schedule {
    pub(super) system: System,
    pub(super) rounds: u64,
    /// Games in each encounter.
    pub(super) games: u64,
    /// Games on each opening.
    repeat: u64,
    swaps: bool,
    reversed: bool,
    /// Whether only a test ends it.
    pub(super) is_open_ended: bool,
    /// The encounters of each round; in a Swiss, of the current one.
    pub(super) pairings: Vec<[usize; 2]>,
}

/// One game of the schedule.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// From 0.
    pub(super) round: u64,
    /// White and Black.
    pub(super) players: [usize; 2],
    pub(super) opening: u64,
    /// The number of the first game of its pair, if it has a twin with colours swapped.
    pub(super) pair: Option<u64>,
}

impl Schedule {
    pub(super) fn new(config: &TournamentConfig) -> Result<Schedule> {
        let players = config.engine.len();
        let system = config.tournament.unwrap_or_default();
        let is_fastchess = config.dialect.unwrap_or_default() == Dialect::Fastchess;
        let usual = if is_fastchess { 2 } else { 1 };
        let games = config.games.unwrap_or(usual);
        let repeat = match config.repeat {
            None | Some(Scalar::Bool(false)) => games.min(usual),
            Some(Scalar::Bool(true)) => 2,
            Some(Scalar::Integer(times @ 1..)) => times as u64,
            _ => bail!("-repeat takes a number of games, or nothing"),
        };

        let seeds = if system == System::Gauntlet { config.seeds.unwrap_or(1) } else { players };
        ensure!(
            config.seeds.is_none() || (system == System::Gauntlet && (1..players).contains(&seeds)),
            "-seeds needs -tournament gauntlet, and a number below that of the engines"
        );

        // In CuteChess the seeds of a gauntlet do not meet each other.
        let first_opponent =
            |player: usize| if system == System::Gauntlet && !is_fastchess { seeds } else { player + 1 };
        let mut pairings: Vec<_> = (0..seeds).flat_map(|a| (first_opponent(a)..players).map(move |b| [a, b])).collect();
        if system == System::Swiss {
            pairings.truncate(players / 2);
        }

        let round_games = games.saturating_mul(pairings.len() as u64);
        let is_open_ended = config.sprt.is_some() && config.rounds.is_none();
        let rounds = config.rounds.unwrap_or(if is_open_ended { MAX_GAMES / round_games.max(1) } else { usual });
        ensure!(
            (1..=MAX_GAMES).contains(&rounds.saturating_mul(round_games)),
            "-rounds and -games must make from 1 to {MAX_GAMES} games"
        );
        Ok(Schedule {
            system,
            rounds,
            games,
            repeat,
            swaps: config.noswap != Some(true),
            reversed: config.reverse == Some(true),
            is_open_ended,
            pairings,
        })
    }

    pub(super) fn round_games(&self) -> u64 {
        self.games * self.pairings.len() as u64
    }

    pub(super) fn total(&self) -> u64 {
        self.rounds * self.round_games()
    }

    /// Whether games come in pairs: one opening, colours swapped.
    pub(super) fn is_paired(&self) -> bool {
        self.swaps && self.repeat.is_multiple_of(2) && (self.games.is_multiple_of(2) || self.system != System::Swiss)
    }

    /// Every pairing goes through the same openings in the same order.
    pub(super) fn slot(&self, number: u64) -> Slot {
        let round = (number - 1) / self.round_games();
        let within = (number - 1) % self.round_games();
        let pairing = within / self.games;
        let own_game = round * self.games + within % self.games;
        let [a, b] = self.pairings[pairing as usize];

        // A Swiss pairing lasts one round, and comes with its colours.
        let turn = if self.system == System::Swiss { within % self.games } else { own_game };
        let first_of_pair = own_game - own_game % 2;
        Slot {
            round,
            players: if (self.swaps && turn % 2 == 1) != self.reversed { [b, a] } else { [a, b] },
            opening: own_game / self.repeat,
            pair: self.is_paired().then(|| {
                first_of_pair / self.games * self.round_games() + pairing * self.games + first_of_pair % self.games + 1
            }),
        }
    }
}

/// The state of a Swiss tournament between its rounds.
pub(super) struct Swiss {
    /// Games with White less games with Black, counted by round.
    colours: Vec<i64>,
    meetings: Vec<Vec<u32>>,
    pub(super) byes: Vec<u64>,
}

impl Swiss {
    pub(super) fn new(players: usize) -> Swiss {
        Swiss { colours: vec![0; players], meetings: vec![vec![0; players]; players], byes: vec![0; players] }
    }

    /// Pairs players of near scores who have met least often. The lowest of those with the fewest byes sits out.
    pub(super) fn pair(&mut self, half_points: &[u64]) -> Vec<[usize; 2]> {
        let mut ranking: Vec<usize> = (0..half_points.len()).collect();
        ranking.sort_by_key(|&player| std::cmp::Reverse(half_points[player]));
        if ranking.len() % 2 == 1
            && let Some(place) = (0..ranking.len()).rev().min_by_key(|&place| self.byes[ranking[place]])
        {
            self.byes[ranking.remove(place)] += 1;
        }

        let mut pairings =
            (0..).find_map(|allowed| self.search(&ranking, allowed, &mut { SWISS_STEPS })).unwrap_or_default();
        for pairing in &mut pairings {
            pairing.sort_by_key(|&player| self.colours[player]);
            let [white, black] = *pairing;
            (self.colours[white], self.colours[black]) = (self.colours[white] + 1, self.colours[black] - 1);
            self.meetings[white][black] += 1;
            self.meetings[black][white] += 1;
        }

        pairings.reverse();
        pairings
    }

    /// Pairs the ranking from the top, with no two players who have met more than `allowed` times.
    fn search(&self, ranking: &[usize], allowed: u32, steps: &mut u32) -> Option<Vec<[usize; 2]>> {
        let Some((&leader, others)) = ranking.split_first() else { return Some(Vec::new()) };
        others.iter().filter(|&&other| self.meetings[leader][other] <= allowed).find_map(|&opponent| {
            *steps = steps.checked_sub(1)?;
            let rest: Vec<usize> = others.iter().copied().filter(|&other| other != opponent).collect();
            self.search(&rest, allowed, steps).map(|pairings| [pairings, vec![[leader, opponent]]].concat())
        })
    }
}
