//! Xiangqi's moves as the World Xiangqi Federation writes them, and in the Chinese characters that this stands for.
//!
//! A move has four signs: the piece, its file, the direction, and the file that it comes to or the steps that it takes. Each side
//! counts files from its own right. Of two like pieces on a file, `+` is the front one and `-` the rear; more are numbered from the front.

use crate::{Move, Position, Tradition, Variant};

/// Each character with its sign.
const CHARACTERS: [(&str, char); 22] = [
    ("车車俥", 'R'),
    ("马馬傌N", 'H'),
    ("炮砲包", 'C'),
    ("相象B", 'E'),
    ("仕士", 'A'),
    ("帅帥将將G", 'K'),
    ("兵卒S", 'P'),
    ("进進前", '+'),
    ("退后後", '-'),
    ("平.", '='),
    ("中", '2'),
    ("一１", '1'),
    ("二２", '2'),
    ("三３", '3'),
    ("四４", '4'),
    ("五５", '5'),
    ("六６", '6'),
    ("七７", '7'),
    ("八８", '8'),
    ("九９", '9'),
    ("＋", '+'),
    ("－", '-'),
];

pub(super) fn suits(variant: &Variant) -> bool {
    variant.shape.files <= 9 && !variant.has_pockets() && variant.tradition() == Tradition::Xiangqi
}

fn digit(number: usize) -> char {
    char::from(b'0' + number as u8)
}

/// All ways to write a move, the shortest to read first.
fn forms(position: &Position, m: Move) -> Vec<[char; 4]> {
    let [from, to] = position.squares_of(m)[..] else { return Vec::new() };
    let (us, shape, piece) = (position.turn(), position.variant().shape, position.mover(m));
    let column = |file: u8| digit(us.fold_wb(shape.files - file, file + 1).into());
    let [height, new_height] = [from.1, to.1].map(|rank| shape.relative_rank(us, rank));

    let direction = ['-', '=', '+'][(new_height.cmp(&height) as i8 + 1) as usize];
    let last = if from.0 == to.0 { digit(height.abs_diff(new_height).into()) } else { column(to.0) };
    let letter = piece.synonym.to_ascii_uppercase();
    let mut heads = vec![[letter, column(from.0)]];

    let is_like =
        |&rank: &u8| position.piece_on(from.0, rank).is_some_and(|(color, kind, _)| color == us && kind == piece.kind);
    let like = Vec::from_iter((0..shape.ranks).filter(is_like).map(|rank| shape.relative_rank(us, rank)));
    let ahead = like.iter().filter(|&&other| other > height).count();
    if like.len() > 1 {
        let end = (ahead == 0).then_some('+').or((ahead + 1 == like.len()).then_some('-'));
        heads.extend(end.into_iter().flat_map(|end| [[letter, end], [end, letter]]));
        heads.extend([[digit(ahead + 1), column(from.0)], [digit(ahead + 1), letter]]);
        heads.extend(end.map(|end| [end, column(from.0)]));
    }

    // A number stands for a soldier alone.
    heads.retain(|head| head.contains(&letter) || piece.name == "soldier");
    heads.into_iter().map(|[first, second]| [first, second, direction, last]).collect()
}

fn fitting(position: &Position, signs: [char; 4]) -> Vec<Move> {
    position.legal_moves().into_iter().filter(|&m| forms(position, m).contains(&signs)).collect()
}

pub(super) fn write(position: &Position, m: Move) -> String {
    let clear = forms(position, m).into_iter().find(|&signs| fitting(position, signs).len() == 1);
    clear.map_or_else(|| position.san(m).to_string(), String::from_iter)
}

/// The moves that a text fits, if it has this form.
pub(super) fn read(position: &Position, text: &str) -> Option<Vec<Move>> {
    let variant = position.variant();
    let sign = |c: char| {
        let c = c.to_ascii_uppercase();
        let is_own = variant.pieces().any(|piece| piece.synonym.to_ascii_uppercase() == c);
        CHARACTERS.iter().find(|row| !is_own && row.0.contains(c)).map_or(c, |row| row.1)
    };
    if text.chars().count() != 4 || text.ends_with('+') || !suits(variant) {
        return None;
    }

    let signs = <[char; 4]>::try_from(Vec::from_iter(text.chars().map(sign))).ok()?;
    ("+-=".contains(signs[2]) && signs[3].is_ascii_digit()).then(|| fitting(position, signs))
}
