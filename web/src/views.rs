//! Positions as the browser's board shows them.

use std::collections::BTreeMap;

use assay_rules::{Bitboard, Color, Game, Move, Position, Role};
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) fn role_name(role: Role) -> String {
    format!("{role:?}").to_lowercase()
}

fn square_names(squares: Bitboard) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

/// A number for each side.
#[derive(Serialize, ToSchema)]
struct Counts {
    white: u8,
    black: u8,
}

impl Counts {
    fn of(count: impl Fn(Color) -> u8) -> Counts {
        Counts { white: count(Color::White), black: count(Color::Black) }
    }
}

/// How many men of each kind the sides hold.
#[derive(Serialize, ToSchema)]
struct Pockets {
    white: BTreeMap<String, u8>,
    black: BTreeMap<String, u8>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Position)]
pub(crate) struct View {
    fen: String,
    /// The board as text, in a variant whose board or men the pages cannot draw.
    diagram: Option<String>,
    /// `white` or `black`.
    turn: String,
    check: bool,
    /// The move that led here.
    san: Option<String>,
    last_move: Vec<String>,
    exploded: Vec<String>,
    goal: Vec<String>,
    pockets: Option<Pockets>,
    checks_left: Option<Counts>,
    /// What each side may still spend in a draft.
    points: Option<Counts>,
    #[schema(value_type = Option<BTreeMap<String, u8>>)]
    prices: Option<serde_json::Map<String, serde_json::Value>>,
}

fn touched(m: Move) -> Bitboard {
    match m.dropped() {
        _ if m == Move::PASS => Bitboard::EMPTY,
        Some(_) => m.to().into(),
        None => Bitboard::from(m.from()).with(m.to()),
    }
}

impl View {
    /// A position, with the one before it and the move between them.
    pub(crate) fn new(position: &Position, last: Option<(Position, Move)>) -> View {
        let variant = position.variant();
        let pocket = |color: Color| {
            let held = Role::ALL.into_iter().filter(|&role| position.pocket(color, role) > 0);
            held.map(|role| (role_name(role), position.pocket(color, role))).collect()
        };
        let checks_left = |needed: u8| Counts::of(|color| needed.saturating_sub(position.checks_given(color)));
        let prices = || Role::ALL.into_iter().map(|role| (role_name(role), assay_rules::price(role).into())).collect();
        let blast = last.filter(|(before, m)| variant.has_explosions() && before.victim(*m).is_some());
        let goals = Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| variant.goal(color, role)));

        View {
            fen: position.fen(),
            diagram: variant.is_fairy().then(|| position.diagram(Color::White)),
            turn: position.turn().to_string(),
            check: position.in_check(),
            san: last.map(|(before, m)| before.san(m).to_string()),
            last_move: square_names(last.map_or(Bitboard::EMPTY, |(_, m)| touched(m))),
            exploded: square_names(blast.map_or(Bitboard::EMPTY, |(before, m)| before.blast(m.to()).with(m.to()))),
            goal: square_names(goals.fold(Bitboard::EMPTY, |all, goal| all | goal)),
            pockets: (variant.has_drops() && !variant.is_fairy())
                .then(|| Pockets { white: pocket(Color::White), black: pocket(Color::Black) }),
            checks_left: variant.checks_to_win().map(checks_left),
            points: position.is_drafting().then(|| Counts::of(|color| position.points_left(color))),
            prices: position.is_drafting().then(prices),
        }
    }

    /// Every position of a game.
    pub(crate) fn all(game: &Game) -> Vec<View> {
        let later = game.steps().map(|(before, m)| View::new(&before.after(m), Some((before, m))));
        [View::new(game.start(), None)].into_iter().chain(later).collect()
    }
}
