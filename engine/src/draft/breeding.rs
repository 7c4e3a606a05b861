//! New armies from old ones. A campaign is resumed by breeding its candidates again, so what these functions draw
//! from a generator is part of the campaign format.

use assay_common::Rng;
use assay_rules::board::{price, zone};
use assay_rules::{ARMY_SQUARES as SQUARES, Army, Bitboard, Color, Role, Square};

const BOUGHT: [Role; 5] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen];

fn any_of(squares: Bitboard, rng: &mut Rng) -> Option<usize> {
    squares.into_iter().nth(rng.below(squares.count())).map(|square| square as usize)
}

fn empty_squares(army: &Army, role: Role) -> Bitboard {
    zone(Color::White, role) & !army.squares()
}

fn king(army: &Army) -> Bitboard {
    army.pieces(Color::White).filter(|piece| piece.0 == Role::King).map(|piece| piece.1).collect()
}

/// The army with one king, no pawn on the first rank, and no point of `budget` that could still be spent. The pieces
/// on `fixed` stay.
fn mended(mut army: Army, fixed: Bitboard, budget: u32, rng: &mut Rng) -> Army {
    for piece in army.pieces[..8].iter_mut() {
        piece.take_if(|role| *role == Role::Pawn);
    }
    if king(&army).is_empty() {
        let places = [
            empty_squares(&army, Role::King) & !zone(Color::White, Role::Pawn),
            zone(Color::White, Role::King) & !fixed,
        ];
        if let Some(index) = places.into_iter().find_map(|squares| any_of(squares, rng)) {
            army.pieces[index] = Some(Role::King);
        }
    }

    while army.cost() > budget
        && let Some(index) = any_of(army.squares() & !fixed & !king(&army), rng)
    {
        army.pieces[index] = None;
    }

    loop {
        // An army tends to buy more of what it has.
        let weight = |role: Role| {
            let is_possible = army.cost() + u32::from(price(role)) <= budget && empty_squares(&army, role).any();
            let owned = army.pieces.iter().filter(|&&piece| piece == Some(role)).count() as u32;
            (role, u32::from(is_possible) * (1 + owned))
        };

        let Some(role) = rng.choose_weighted(&BOUGHT.map(weight)) else { return army };
        if let Some(index) = any_of(empty_squares(&army, role), rng) {
            army.pieces[index] = Some(role);
        }
    }
}

/// The nearest army that has all the pieces of `placed` and spends `budget`.
pub fn fitted(army: &Army, placed: &Army, budget: u32, rng: &mut Rng) -> Army {
    let has_king = king(placed).any();
    let piece =
        |index: usize| placed.pieces[index].or(army.pieces[index].filter(|&role| role != Role::King || !has_king));
    mended(Army { pieces: std::array::from_fn(piece), ..*army }, placed.squares(), budget, rng)
}

/// The army with a piece moved, two swapped, one exchanged or a few sold. The pieces of `placed` stay.
pub fn mutated(parent: &Army, placed: &Army, budget: u32, rng: &mut Rng) -> Army {
    let mut army = Army { turns: [0; SQUARES], ..*parent };
    let mut fixed = placed.squares();
    let free = zone(Color::White, Role::King) & !fixed;
    let for_sale = army.squares() & free & !king(&army);

    match (rng.below(10), any_of(army.squares() & free, rng), any_of(free, rng), any_of(for_sale, rng)) {
        (0..6, Some(from), Some(to), _) => army.pieces.swap(from, to),
        (6..8, _, _, Some(index)) => {
            army.pieces[index] =
                rng.choose(&BOUGHT).copied().filter(|&role| placed.cost() + u32::from(price(role)) <= budget);
            fixed.add(Square::new(index as u32));
        }
        _ => {
            for _ in 0..=rng.below(3) {
                if let Some(index) = any_of(for_sale, rng) {
                    army.pieces[index] = None;
                }
            }
        }
    }

    mended(army, fixed, budget, rng)
}

/// An army with this one's king and the files around it, and the other's pieces elsewhere.
pub fn crossed(army: &Army, other: &Army, rng: &mut Rng) -> Army {
    let centre = king(army).first().map_or(0, |king| king as usize % 8);
    let reach = 1 + rng.below(3);
    let piece = |index: usize| match (index % 8).abs_diff(centre) <= reach {
        true => army.pieces[index],
        false => other.pieces[index].filter(|&role| role != Role::King),
    };
    mended(Army { pieces: std::array::from_fn(piece), ..Army::default() }, Bitboard::EMPTY, Army::POINTS.into(), rng)
}
