//! Who meets whom in a tournament, with which colours and on which opening.

use anyhow::{Result, bail, ensure};
use assay_harness::plan::MAX_GAMES;

use super::Peer;
use super::config::{Policy, System, TournamentConfig};
use crate::settings::Scalar;

/// What fastchess plays for `-rounds 0` with a test.
const FASTCHESS_OPEN_ROUNDS: u64 = 500_000;

#[derive(Clone)]
pub struct Schedule {
    pub system: System,
    peer: Option<Peer>,
    pub rounds: u64,
    /// Games in each encounter.
    pub games: u64,
    /// Games on each opening.
    repeat: u64,
    policy: Policy,
    swaps: bool,
    reversed: bool,
    /// Whether only a test ends it.
    pub is_open_ended: bool,
    /// The encounters of each round; in a Swiss, of the current one.
    pub pairings: Vec<[usize; 2]>,
    /// CuteChess parts a round into steps, and calls those rounds. This has each encounter's, or is empty.
    steps: Vec<u64>,
}

/// One game of the schedule.
#[derive(Clone, Copy)]
pub struct Slot {
    /// From 0.
    pub round: u64,
    /// White and Black.
    pub players: [usize; 2],
    pub opening: u64,
    /// The number of the first game of its pair, if it has a twin with colours swapped.
    pub pair: Option<u64>,
}

/// A round robin by the circle method, in steps in which nobody plays twice.
fn circle(players: usize) -> Vec<Vec<[usize; 2]>> {
    let places = players.next_multiple_of(2);
    let mut ring: Vec<usize> = (0..players).collect();
    let step = |_| {
        let facing = (0..players / 2).map(|player| [ring[player], ring[places - 1 - player]]);
        let pairings = facing.filter(|pairing| !pairing.contains(&players)).collect();
        ring[1..].rotate_right(1);
        pairings
    };
    (1..players).map(step).collect()
}

/// The encounters of a round, in CuteChess's steps.
fn encounters(config: &TournamentConfig) -> Result<Vec<Vec<[usize; 2]>>> {
    let players = config.engine.len();
    let system = config.tournament.unwrap_or_default();
    let is_seeded = match system {
        System::Gauntlet => config.seeds.is_none_or(|seeds| (1..players).contains(&seeds)),
        System::Knockout => true,
        _ => config.seeds.is_none(),
    };
    ensure!(
        is_seeded || config.peer.is_some(),
        "-seeds needs -tournament gauntlet or knockout, and a number below that of the engines"
    );

    let seeds = config.seeds.unwrap_or(1).clamp(1, players - 1);
    let in_order = |firsts: usize, least_second: usize| -> Vec<[usize; 2]> {
        (0..firsts).flat_map(|a| (least_second.max(a + 1)..players).map(move |b| [a, b])).collect()
    };
    Ok(match system {
        System::Roundrobin if config.peer == Some(Peer::Cutechess) => circle(players),
        System::Roundrobin => vec![in_order(players, 0)],
        // In CuteChess the seeds of a gauntlet do not meet each other.
        System::Gauntlet if config.dialect == Some(Peer::Cutechess) => vec![in_order(seeds, seeds)],
        System::Gauntlet => vec![in_order(seeds, 0)],
        System::Pyramid => (1..players).map(|newer| (0..newer).map(|older| [newer, older]).collect()).collect(),
        // Of these only the number is known in advance.
        System::Swiss => vec![vec![[0, 1]; players / 2]],
        System::Knockout => vec![vec![[0, 1]; players - 1]],
    })
}

impl Schedule {
    pub fn new(config: &TournamentConfig) -> Result<Schedule> {
        let system = config.tournament.unwrap_or_default();
        let usual = if config.dialect == Some(Peer::Cutechess) { 1 } else { 2 };
        let games = config.games.unwrap_or(usual);
        let repeat = match config.repeat {
            None | Some(Scalar::Bool(false)) => games.min(usual),
            Some(Scalar::Bool(true)) => 2,
            Some(Scalar::Integer(times @ 1..)) => times as u64,
            _ => bail!("-repeat takes a number of games, or nothing"),
        };

        let encounters = encounters(config)?;
        let pairings = encounters.concat();
        let steps = encounters.iter().zip(0..).flat_map(|(pairings, step)| vec![step; pairings.len()]);

        let round_games = games.saturating_mul(pairings.len() as u64);
        let is_open_ended = config.sprt.is_some() && config.rounds.is_none() && config.peer.is_none();
        ensure!(
            system != System::Knockout || config.rounds.is_none(),
            "a knockout takes no -rounds; -games sets the length of a tie"
        );
        let rounds = match config.rounds {
            None if system == System::Knockout => 1,
            None if is_open_ended => MAX_GAMES / round_games.max(1),
            Some(0) if config.sprt.is_some() => FASTCHESS_OPEN_ROUNDS,
            rounds => rounds.unwrap_or(usual),
        };
        ensure!(
            (1..=MAX_GAMES).contains(&rounds.saturating_mul(round_games)),
            "-rounds and -games must make from 1 to {MAX_GAMES} games"
        );

        // The peers' own rules are for the systems that they have.
        let peer = config.peer.filter(|_| system != System::Swiss);
        Ok(Schedule {
            system,
            peer,
            rounds,
            games,
            repeat,
            policy: if peer == Some(Peer::Fastchess) { Policy::Default } else { config.policy.unwrap_or_default() },
            swaps: config.noswap != Some(true),
            reversed: config.reverse == Some(true),
            is_open_ended,
            pairings,
            steps: if peer == Some(Peer::Cutechess) { steps.collect() } else { Vec::new() },
        })
    }

    pub fn round_games(&self) -> u64 {
        self.games * self.pairings.len() as u64
    }

    pub fn total(&self) -> u64 {
        self.rounds * self.round_games()
    }

    /// Whether games come in pairs: one opening, colours swapped.
    pub fn is_paired(&self) -> bool {
        let is_whole = self.games.is_multiple_of(2);
        // A pair may span two rounds, if the same players go on with the same opening.
        let can_span = match (self.system, self.peer) {
            (System::Swiss | System::Knockout, _) | (_, Some(Peer::Fastchess)) => false,
            (_, Some(Peer::Cutechess)) => self.pairings.len() == 1,
            (_, None) => true,
        };

        let shares_openings = match self.policy {
            Policy::Default => self.repeat.is_multiple_of(2) && (is_whole || can_span),
            Policy::Encounter | Policy::Round => is_whole,
        };
        self.swaps && shares_openings
    }

    /// White and Black in the game of two players that has so many before it.
    fn seated(&self, [a, b]: [usize; 2], turn: u64, is_reversed: bool) -> [usize; 2] {
        if (self.swaps && turn % 2 == 1) != is_reversed { [b, a] } else { [a, b] }
    }

    /// Under our own rules, every pairing goes through the same openings in the same order.
    pub fn slot(&self, number: u64) -> Slot {
        let index = number - 1;
        let encounter = index / self.games;
        let in_encounter = index % self.games;
        let round = index / self.round_games();
        let pairing = encounter % self.pairings.len() as u64;
        let own_game = round * self.games + in_encounter;
        let is_match = self.pairings.len() == 1;

        let named_round = match (self.peer, self.steps.last()) {
            (Some(Peer::Fastchess), _) => encounter,
            (_, Some(last)) => round * (last + 1) + self.steps[pairing as usize],
            _ => round,
        };
        let opening = match (self.policy, self.peer) {
            // fastchess cuts its book to one opening for each round.
            (_, Some(Peer::Fastchess)) => encounter % self.rounds,
            (Policy::Round, _) => named_round,
            (Policy::Encounter, _) => {
                if is_match {
                    0
                } else {
                    encounter
                }
            }
            (Policy::Default, Some(Peer::Cutechess)) if !is_match => {
                encounter * self.games.div_ceil(self.repeat) + in_encounter / self.repeat
            }
            (Policy::Default, _) => own_game / self.repeat,
        };

        let turn = match self.peer {
            Some(Peer::Fastchess) => index,
            // A Swiss pairing lasts one round, and comes with its colours.
            _ if self.system == System::Swiss => in_encounter,
            _ => own_game,
        };
        // CuteChess turns a pairing round each time that it comes up after another.
        let is_turned_back = self.peer == Some(Peer::Cutechess) && !is_match && round % 2 == 1;

        let first_of_pair = own_game - own_game % 2;
        Slot {
            round: named_round,
            players: self.seated(self.pairings[pairing as usize], turn, self.reversed && !is_turned_back),
            opening,
            pair: self.is_paired().then(|| {
                first_of_pair / self.games * self.round_games() + pairing * self.games + first_of_pair % self.games + 1
            }),
        }
    }

    /// A game of a knockout's tie, which has so many before it. `last` is the tournament's game before this one.
    pub fn slot_in_tie(&self, number: u64, round: u64, players: [usize; 2], turn: u64, last: Option<Slot>) -> Slot {
        let is_fresh = |last: &Slot| match self.policy {
            Policy::Default => turn.is_multiple_of(self.repeat),
            Policy::Encounter => turn == 0,
            Policy::Round => round > last.round,
        };
        Slot {
            round,
            players: self.seated(players, turn, self.reversed),
            opening: last.map_or(0, |last| last.opening + u64::from(is_fresh(&last))),
            pair: self.is_paired().then_some(number - turn % 2),
        }
    }
}
