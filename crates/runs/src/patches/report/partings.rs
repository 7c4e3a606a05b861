//! The positions in which a patch and its opponent first chose different moves.
//!
//! The two games of a pair begin alike, with the sides swapped. So where they first differ, each had the same position.

use std::collections::HashMap;

use anyhow::Result;
use assay_harness::record;
use assay_pgn::{RawGame, tags};
use assay_render::{Diagram, Section};
use assay_rules::{Color, Game};

use crate::Run;
use crate::diagrams::framed;
use crate::patches::PatchTest;

/// For each patch: of the pairs that it won twice, and of those that it lost twice.
const SHOWN: usize = 2;
const MOST_GAMES: u64 = 20_000;

/// A game that a patch won or lost against a build without it.
struct Half {
    game: Game,
    side: Color,
    is_won: bool,
}

fn board(name: &str, first: &Half, second: &Half) -> Option<Diagram> {
    let ((position, ours), (_, theirs)) = first.game.steps().zip(second.game.steps()).find(|(a, b)| a.1 != b.1)?;
    let [ours, theirs] = if position.turn() == first.side { [ours, theirs] } else { [theirs, ours] };
    let squares = Vec::from_iter([ours, theirs].into_iter().flat_map(|m| position.squares_of(m)));

    let side = position.variant().tradition().side(position.turn());
    Some(Diagram {
        caption: format!("{name} {} both games", if first.is_won { "won" } else { "lost" }),
        remark: format!("As {side}, it played {}, and its opponent {}.", position.san(ours), position.san(theirs)),
        ..framed(&position, &squares)
    })
}

pub(super) fn partings(test: &PatchTest) -> Result<Section> {
    let patches = test.config.patches();
    let mut waiting = HashMap::<(usize, String), Half>::new();
    let mut boards = vec![[Vec::new(), Vec::new()]; patches.len()];
    let mut read = 0;

    let take = |raw: &RawGame, _: &[u8], _: u64| {
        read += 1;
        for (patch, boards) in boards.iter_mut().enumerate() {
            let half = || {
                let side = super::side_of(test, patch, raw)?;
                let points = raw.result().ok()??.half_points(side);
                let is_wanted = points != 1 && boards[usize::from(points == 2)].len() < SHOWN;
                let game = is_wanted.then(|| raw.replay(test.conditions.variant, usize::MAX).ok())??;
                Some((raw.tag(tags::PAIR)?.into_owned(), Half { game, side, is_won: points == 2 }))
            };
            let Some((pair, half)) = half() else { continue };

            match waiting.remove(&(patch, pair.clone())) {
                Some(twin) if twin.is_won == half.is_won => {
                    boards[usize::from(half.is_won)].extend(board(&patches[patch].name, &twin, &half));
                }
                Some(_) => {}
                None => _ = waiting.insert((patch, pair), half),
            }
        }
        anyhow::Ok(read < MOST_GAMES && boards.iter().flatten().any(|found| found.len() < SHOWN))
    };
    assay_pgn::each_game(assay_pgn::open(&record::games_file(test.path()))?, take)?;

    Ok(Section {
        title: "Where they first part",
        explanation:
            "The first move in which the two games of a pair differ. These are positions to look at, and no evidence."
                .into(),
        diagrams: boards.into_iter().flatten().flatten().collect(),
        ..Section::default()
    })
}
