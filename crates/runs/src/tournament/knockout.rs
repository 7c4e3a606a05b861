//! The bracket of a knockout, by CuteChess's rules.

use assay_common::Rng;

/// After so many games beyond its length, a level tie goes to the engine that was named first.
const MOST_EXTRA_GAMES: u64 = 100;

#[derive(Clone)]
pub struct Tie {
    pub first: usize,
    /// `None` for a bye.
    pub second: Option<usize>,
    pub half_points: [u64; 2],
}

impl Tie {
    fn new(first: usize, second: Option<usize>) -> Tie {
        Tie { first, second, half_points: [0; 2] }
    }

    pub fn played(&self) -> u64 {
        (self.half_points[0] + self.half_points[1]) / 2
    }

    /// Whether it needs another game, even if the leader wins all that are `pending`.
    fn needs_game(&self, length: u64, pending: u64) -> bool {
        let [first, second] = self.half_points;
        let started = self.played() + pending;
        let lead = first.abs_diff(second) + 2 * pending;
        if self.second.is_none() || started >= length + MOST_EXTRA_GAMES {
            false
        } else if first.max(second) + 2 * pending <= length || lead == 0 {
            true
        } else {
            // In a tie of even length, the one who is behind gets its turn with the other colour if it could catch up.
            length.is_multiple_of(2) && lead < 3 && started % 2 == 1
        }
    }

    /// The games that it needs whatever their results.
    pub fn games_due(&self, length: u64) -> u64 {
        (0..).take_while(|&pending| self.needs_game(length, pending)).count() as u64
    }

    fn leader(&self) -> usize {
        let Some(second) = self.second else { return self.first };
        match self.half_points[0].cmp(&self.half_points[1]) {
            std::cmp::Ordering::Greater => self.first,
            std::cmp::Ordering::Less => second,
            std::cmp::Ordering::Equal => self.first.min(second),
        }
    }
}

#[derive(Clone, Default)]
pub struct Bracket {
    /// The ties of each round so far.
    pub rounds: Vec<Vec<Tie>>,
}

/// The line of the player with a rank, from 0, in a bracket of a size. The best ones meet last.
fn line(rank: usize, size: usize) -> usize {
    if rank == 0 { 0 } else { rank % 2 * size / 2 + line(rank / 2, size / 2) }
}

impl Bracket {
    /// The first `seeds` players keep their ranks, and the others draw theirs. The best get the byes.
    pub fn new(players: usize, seeds: usize, rng: &mut Rng) -> Bracket {
        let mut ranking: Vec<usize> = (0..players).collect();
        rng.shuffle(&mut ranking[seeds.min(players)..]);

        let size = players.next_power_of_two();
        let mut lines = vec![None; size];
        for (rank, &player) in ranking.iter().enumerate() {
            lines[line(rank, size)] = Some(player);
        }
        for (best, empty) in (players..size).enumerate() {
            lines.swap(line(empty, size), line(best, size) + 1);
        }

        let ties = lines.chunks(2).filter_map(|pair| Some(Tie::new(pair[0]?, pair[1])));
        Bracket { rounds: vec![ties.collect()] }
    }

    /// The round and the tie whose games come next. A round that is over gives rise to the next.
    pub fn next_tie(&mut self, length: u64) -> Option<(u64, &mut Tie)> {
        let is_open = |tie: &Tie| tie.needs_game(length, 0);
        let last = self.rounds.last()?;
        if last.len() > 1 && !last.iter().any(is_open) {
            self.rounds.push(last.chunks(2).map(|pair| Tie::new(pair[0].leader(), Some(pair[1].leader()))).collect());
        }

        let round = self.rounds.len() as u64 - 1;
        Some((round, self.rounds.last_mut()?.iter_mut().find(|tie| is_open(tie))?))
    }

    /// The bracket as a tree that grows to the right.
    pub fn draw<'a>(&self, length: u64, name: impl Fn(usize) -> &'a str) -> String {
        let entrants = self.rounds.first().into_iter().flatten();
        let mut lines = Vec::from_iter(
            entrants.flat_map(|tie| [name(tie.first), "", tie.second.map_or("bye", &name), ""]).map(String::from),
        );
        lines.pop();

        for (ties, depth) in self.rounds.iter().zip(1..) {
            for (place, tie) in ties.iter().enumerate() {
                let winner = if tie.needs_game(length, 0) { "..." } else { name(tie.leader()) };
                let [first, second] = tie.half_points.map(|half_points| half_points as f64 / 2.0);
                let score = if tie.played() > 0 { format!(" ({first}-{second})") } else { String::new() };
                lines[((2 * place + 1) << depth) - 1] = format!("{}{winner}{score}", "\t".repeat(2 * depth));
            }
        }
        lines.join("\n")
    }
}

#[test]
fn every_bracket_has_each_player_once_and_ends_with_one_winner() {
    for players in 2..40 {
        let mut bracket = Bracket::new(players, players / 2, &mut Rng::new(1));
        let mut entrants =
            Vec::from_iter(bracket.rounds[0].iter().flat_map(|tie| [Some(tie.first), tie.second]).flatten());
        entrants.sort_unstable();
        assert_eq!(entrants, Vec::from_iter(0..players));

        // Every game is drawn.
        let mut games = 0;
        while let Some((_, tie)) = bracket.next_tie(2) {
            let due = tie.games_due(2);
            tie.half_points = tie.half_points.map(|half_points| half_points + due);
            games += due;
        }
        assert_eq!(games, (players as u64 - 1) * (2 + MOST_EXTRA_GAMES));
        assert_eq!(bracket.rounds.last().unwrap()[0].leader(), 0);
    }
}
