//! The pairings of a Swiss tournament.

/// The steps that the search for pairings without a rematch may take.
const SWISS_STEPS: u32 = 100_000;

/// The state of a Swiss tournament between its rounds.
pub(super) struct Swiss {
    /// Games with White less games with Black, counted by round.
    colours: Vec<i64>,
    meetings: Vec<Vec<u32>>,
    pub byes: Vec<u64>,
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
