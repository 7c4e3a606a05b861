//! What an engine's comment on a move says, in the form that cutechess-cli, fastchess and assay write.

/// The pawns that a mate, or any higher score, counts as.
const MOST_PAWNS: f64 = 20.0;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Comment {
    pub(super) is_book: bool,
    /// In pawns, for the side that moved.
    pub(super) score: Option<f64>,
    pub(super) depth: Option<f64>,
    pub(super) seconds: Option<f64>,
    pub(super) nodes: Option<f64>,
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

impl Comment {
    pub(super) fn read(text: &str) -> Comment {
        let mut comment = Comment { is_book: text.trim_start().starts_with("book"), ..Comment::default() };
        for (place, word) in text.split([' ', ',', '\n', '\r']).filter(|word| !word.is_empty()).enumerate() {
            if let Some((score, depth)) = word.split_once('/').filter(|_| place == 0) {
                let mate = score.split_once('M').map(|(sign, _)| if sign == "-" { -MOST_PAWNS } else { MOST_PAWNS });
                comment.depth = number(depth);
                comment.score = mate.or(number(score)).map(|score| score.clamp(-MOST_PAWNS, MOST_PAWNS));
            } else if let Some(nodes) = word.strip_prefix("n=") {
                comment.nodes = number(nodes);
            } else if place < 2 {
                comment.seconds = comment.seconds.or(word.strip_suffix('s').and_then(number));
            }
        }
        comment
    }
}

#[test]
fn the_peers_forms_are_read() {
    let full =
        Comment { is_book: false, score: Some(-0.31), depth: Some(5.0), seconds: Some(0.25), nodes: Some(900.0) };
    assert_eq!(Comment::read("-0.31/5 0.25s, tl=1.5s, n=900, White mates"), full);
    assert_eq!(Comment::read("-M4/12 0s").score, Some(-MOST_PAWNS));
    assert_eq!(Comment::read("what a move, 1/2 a point"), Comment::default());
}
