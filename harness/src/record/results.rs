//! The result of each game by its number, at eight bytes a game but for those with a course.

use std::collections::HashMap;
use std::sync::Arc;

use assay_rules::{Color, Outcome};

use crate::plan::{Course, GameResult, Numbers};

/// A number that is further than this past all before it does not belong to their run of numbers.
const MAX_GAP: u64 = 1 << 16;
const OUTCOMES: [Outcome; 3] = [Outcome::Win(Color::Black), Outcome::Draw, Outcome::Win(Color::White)];
const CULPRITS: [Option<Color>; 3] = [None, Some(Color::White), Some(Color::Black)];

/// A result's key, the index of its ending, its culprit and one more than White's half points; zero for no result.
type Packed = u64;

#[derive(Default)]
pub struct Results {
    /// The games that count up from 1.
    dense: Vec<Packed>,
    sparse: HashMap<u64, Packed>,
    endings: Vec<Arc<str>>,
    courses: HashMap<u64, Arc<Course>>,
    pub games: u64,
}

impl Results {
    fn packed(&self, number: u64) -> Option<Packed> {
        let dense = self.dense.get(number as usize).filter(|&&packed| packed != 0);
        dense.or_else(|| self.sparse.get(&number)).copied()
    }

    pub fn has(&self, number: u64) -> bool {
        self.packed(number).is_some()
    }

    pub fn get(&self, number: u64) -> Option<GameResult> {
        let packed = self.packed(number)?;
        Some(GameResult {
            outcome: OUTCOMES[(packed & 3) as usize - 1],
            culprit: CULPRITS[(packed >> 2 & 3) as usize],
            ending: self.endings[(packed >> 8 & 0xff) as usize].clone(),
            moves_key: packed >> 16,
            course: self.courses.get(&number).cloned(),
        })
    }

    /// Notes a result, and says whether the game was new.
    pub(super) fn insert(&mut self, number: u64, result: &GameResult) -> bool {
        if self.has(number) {
            return false;
        }

        let known = self.endings.iter().position(|ending| *ending == result.ending);
        if known.is_none() && self.endings.len() <= 0xff {
            self.endings.push(result.ending.clone());
        }
        let ending = known.unwrap_or(self.endings.len() - 1) as u64;
        let culprit = CULPRITS.iter().position(|&culprit| culprit == result.culprit).unwrap_or(0) as u64;
        let points = u64::from(result.outcome.half_points(Color::White));
        let packed = result.moves_key << 16 | ending << 8 | culprit << 2 | (points + 1);

        if number <= self.dense.len() as u64 + MAX_GAP {
            self.dense.resize(self.dense.len().max(number as usize + 1), 0);
            self.dense[number as usize] = packed;
        } else {
            self.sparse.insert(number, packed);
        }
        self.courses.extend(result.course.clone().map(|course| (number, course)));
        self.games += 1;
        true
    }

    /// The numbers of the games that have results.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let dense = (0..self.dense.len() as u64).filter(|&number| self.dense[number as usize] != 0);
        dense.chain(self.sparse.keys().copied())
    }

    /// The places in a round of the games that have results, in order. An open-ended round is not gone through.
    pub fn indices(&self, numbers: &Numbers) -> Vec<u64> {
        match numbers {
            Numbers::Range(range) if numbers.count() > self.games => {
                let dense = range.start..range.end.min(self.dense.len() as u64);
                let sparse = self.sparse.keys().copied().filter(|number| range.contains(number));
                let mut indices: Vec<u64> =
                    dense.filter(|&number| self.has(number)).chain(sparse).map(|number| number - range.start).collect();
                indices.sort_unstable();
                indices.dedup();
                indices
            }
            _ => (0..numbers.count()).filter(|&index| self.has(numbers.get(index))).collect(),
        }
    }
}
