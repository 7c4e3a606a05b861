//! New armies from old ones. A campaign is resumed by breeding its candidates again, so what these functions draw
//! from a generator is part of the campaign format.

use shakmaty::{Bitboard, Color, Role, Square};

use super::{Army, SQUARES};
use crate::Rng;
use crate::board::{price, zone};

const BOUGHT: [Role; 5] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen];

fn any_of(squares: Bitboard, rng: &mut Rng) -> Option<usize> {
    squares.into_iter().nth(rng.below(squares.count())).map(|square| square as usize)
}

impl Army {
    fn empty_squares(&self, role: Role) -> Bitboard {
        zone(Color::White, role) & !self.squares()
    }

    fn king(&self) -> Bitboard {
        self.men(Color::White).filter(|man| man.0 == Role::King).map(|man| man.1).collect()
    }

    /// The army with one king, no pawn on the first rank, and no point of `budget` that could still be spent. The men
    /// on `fixed` stay.
    fn mended(mut self, fixed: Bitboard, budget: u32, rng: &mut Rng) -> Army {
        self.men[..8].iter_mut().for_each(|man| _ = man.take_if(|role| *role == Role::Pawn));
        if self.king().is_empty() {
            let places = [
                self.empty_squares(Role::King) & !zone(Color::White, Role::Pawn),
                zone(Color::White, Role::King) & !fixed,
            ];
            places
                .into_iter()
                .find_map(|squares| any_of(squares, rng))
                .into_iter()
                .for_each(|index| self.men[index] = Some(Role::King));
        }

        while self.cost() > budget
            && let Some(index) = any_of(self.squares() & !fixed & !self.king(), rng)
        {
            self.men[index] = None;
        }

        loop {
            // An army tends to buy more of what it has.
            let weight = |role: Role| {
                let is_possible = self.cost() + u32::from(price(role)) <= budget && self.empty_squares(role).any();
                let owned = self.men.iter().filter(|&&man| man == Some(role)).count() as u32;
                (role, u32::from(is_possible) * (1 + owned))
            };

            let Some(role) = rng.choose_weighted(&BOUGHT.map(weight)) else { return self };
            any_of(self.empty_squares(role), rng).into_iter().for_each(|index| self.men[index] = Some(role));
        }
    }

    /// The nearest army that has all the men of `placed` and spends `budget`.
    pub fn fitted(&self, placed: &Army, budget: u32, rng: &mut Rng) -> Army {
        let has_king = placed.king().any();
        let man = |index: usize| placed.men[index].or(self.men[index].filter(|&role| role != Role::King || !has_king));
        Army { men: std::array::from_fn(man), ..*self }.mended(placed.squares(), budget, rng)
    }

    /// The army with a man moved, two swapped, one exchanged or a few sold. The men of `placed` stay.
    pub fn mutated(&self, placed: &Army, budget: u32, rng: &mut Rng) -> Army {
        let mut army = Army { turns: [0; SQUARES], ..*self };
        let mut fixed = placed.squares();
        let free = zone(Color::White, Role::King) & !fixed;
        let for_sale = army.squares() & free & !army.king();

        match (rng.below(10), any_of(army.squares() & free, rng), any_of(free, rng), any_of(for_sale, rng)) {
            (0..6, Some(from), Some(to), _) => army.men.swap(from, to),
            (6..8, _, _, Some(index)) => {
                army.men[index] =
                    rng.choose(&BOUGHT).copied().filter(|&role| placed.cost() + u32::from(price(role)) <= budget);
                fixed.add(Square::new(index as u32));
            }
            _ => (0..=rng.below(3))
                .for_each(|_| any_of(for_sale, rng).into_iter().for_each(|index| army.men[index] = None)),
        }

        army.mended(fixed, budget, rng)
    }

    /// An army with this one's king and the files around it, and the other's men elsewhere.
    pub fn crossed(&self, other: &Army, rng: &mut Rng) -> Army {
        let centre = self.king().first().map_or(0, |king| king as usize % 8);
        let reach = 1 + rng.below(3);
        let man = |index: usize| match (index % 8).abs_diff(centre) <= reach {
            true => self.men[index],
            false => other.men[index].filter(|&role| role != Role::King),
        };
        Army { men: std::array::from_fn(man), ..Army::default() }.mended(Bitboard::EMPTY, Army::POINTS.into(), rng)
    }
}
