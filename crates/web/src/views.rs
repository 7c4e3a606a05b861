//! Positions and moves as the browser's board shows them.

use std::collections::BTreeMap;

use assay_rules::board::{Bitboard, Board, Geometry, Kind};
use assay_rules::{Color, Game, Move, MoveFormat, Position, Role, with_board};
use serde::Serialize;
use utoipa::ToSchema;

use crate::kit::{piece_name, role_name};

fn is_pass(position: &Position, m: Move) -> bool {
    m == Move::PASS
        || matches!(position.squares_of(m)[..], [from, to] if from == to && !m.is_castle() && !m.is_promotion())
}

/// A move as the variant's players write it.
pub(crate) fn written(position: &Position, m: Move) -> String {
    if is_pass(position, m) { "pass".into() } else { position.write_move(m, MoveFormat::native(position.variant())) }
}

/// The same for some moves in a row.
pub(crate) fn written_line(mut position: Position, moves: &[Move]) -> Vec<String> {
    let mut line = Vec::new();
    for &m in moves {
        line.push(written(&position, m));
        position = position.after(m);
    }
    line
}

/// The squares in a move's coordinates, such as `a9` and `a10` in `a9a10q`.
fn squares_in(uci: &str) -> Vec<String> {
    let mut squares = Vec::new();
    for (place, _) in uci.match_indices(|c: char| c.is_ascii_lowercase()) {
        let digits = uci[place + 1..].bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            squares.push(uci[place..=place + digits].to_owned());
        }
    }
    squares
}

fn square_names<G: Geometry>(squares: Bitboard<G>) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

#[derive(Serialize, ToSchema)]
pub(crate) struct LegalMove {
    uci: String,
    san: String,
    /// As the variant's players write it.
    written: String,
    from: Option<String>,
    to: Option<String>,
    /// In castling: the king's new square if `to` is the rook's, and the other way round.
    also_to: Option<String>,
    drop: Option<String>,
    promotion: Option<String>,
    /// The piece that enters behind the mover.
    gate: Option<String>,
    is_pass: bool,
}

impl LegalMove {
    pub(crate) fn new(position: &Position, m: Move, chess960: bool) -> LegalMove {
        fn kinds<G: Geometry>(_: &Board<G>, m: Move) -> [Option<Kind>; 2] {
            [m.dropped_kind::<G>(), m.becomes::<G>()]
        }
        let [drop, promotion] =
            with_board!(position, |board| kinds(board, m)).map(|kind| Some(piece_name(position.variant(), kind?)));

        let uci = m.uci(chess960).to_string();
        let mut squares = squares_in(&uci);
        let also_to = squares_in(&m.uci(!chess960)).pop().filter(|other| !squares.contains(other));
        let to = squares.pop();
        let san = position.san(m).to_string();
        let is_gated =
            |piece: &&assay_rules::board::PieceType| san.contains(&format!("/{}", piece.letter.to_ascii_uppercase()));
        let gate = position.variant().pieces().find(is_gated).map(|piece| piece.noun.into());
        LegalMove {
            uci,
            san,
            written: written(position, m),
            from: squares.pop(),
            to,
            also_to,
            drop,
            promotion,
            gate,
            is_pass: is_pass(position, m),
        }
    }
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

/// How many pieces of each kind the sides hold.
#[derive(Serialize, ToSchema)]
struct Pockets {
    white: BTreeMap<String, u8>,
    black: BTreeMap<String, u8>,
}

impl Pockets {
    fn of<G: Geometry>(board: &Board<G>) -> Pockets {
        let pocket = |color: Color| {
            let held = board.kinds().iter().filter(|&kind| board.pocket(color, kind) > 0);
            held.map(|kind| (piece_name(board.variant(), kind), board.pocket(color, kind))).collect()
        };
        Pockets { white: pocket(Color::White), black: pocket(Color::Black) }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Position)]
pub(crate) struct View {
    fen: String,
    /// The board as text, in a variant with another board or other pieces than the orthodox ones.
    diagram: Option<String>,
    /// `white` or `black`.
    turn: String,
    check: bool,
    /// The king that is in check.
    checked: Option<String>,
    /// The move that led here, and the same as the variant's players write it.
    san: Option<String>,
    written: Option<String>,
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

fn exploded<G: Geometry>(before: &Board<G>, m: Move) -> Vec<String> {
    let explodes = m != Move::PASS && before.variant().has_explosions() && before.victim(m).is_some();
    if explodes { square_names(before.blast(m.target()).with(m.target())) } else { Vec::new() }
}

fn goal<G: Geometry>(board: &Board<G>) -> Vec<String> {
    let of_side = |color| board.kinds().iter().flat_map(move |kind| board.variant().goal_of::<G>(color, kind));
    square_names(Color::ALL.into_iter().flat_map(of_side).collect())
}

impl View {
    /// A position, with the one before it and the move between them.
    pub(crate) fn new(position: &Position, last: Option<(Position, Move)>) -> View {
        let variant = position.variant();
        let checks_left = |needed: u8| Counts::of(|color| needed.saturating_sub(position.checks_given(color)));
        let prices = || Role::ALL.into_iter().map(|role| (role_name(role), assay_rules::price(role).into())).collect();
        let king = with_board!(position, |board| board.king(board.turn()).map(|square| square.to_string()));
        let has_pockets = if variant.is_fairy() { variant.has_pockets() } else { variant.has_drops() };

        View {
            fen: position.fen(),
            diagram: variant.is_fairy().then(|| position.diagram(Color::White)),
            turn: position.turn().to_string(),
            check: position.in_check(),
            checked: king.filter(|_| position.in_check()),
            san: last.map(|(before, m)| before.san(m).to_string()),
            written: last.map(|(before, m)| written(&before, m)),
            last_move: last.map(|(_, m)| squares_in(&m.uci(true))).unwrap_or_default(),
            exploded: last.map(|(before, m)| with_board!(before, |board| exploded(board, m))).unwrap_or_default(),
            goal: with_board!(position, |board| goal(board)),
            pockets: has_pockets.then(|| with_board!(position, |board| Pockets::of(board))),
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
