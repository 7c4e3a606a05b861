//! A finished game as PGN.

use std::fmt::Write;

use anyhow::{Context, Result};
use assay_rules::pgn::{Games, Writer, tags};

use super::provenance::identity_tag;
use crate::game::thought::{Score, Thought};
use crate::plan::{Conditions, GameResult, Played, Style};

/// What all games of a run say in their tags.
pub(crate) struct Heading<'a> {
    pub(crate) run: String,
    pub(crate) conditions: &'a Conditions,
}

impl Heading<'_> {
    /// Gives a game its text, and reads its result from that.
    pub(crate) fn write(&self, played: &mut Played) -> Result<GameResult> {
        let style = &self.conditions.style;
        let Played { game, verdict, thoughts, book_plies, .. } = &*played;
        let pgn = self.tags(played).finish(game, Some(verdict.outcome), |ply, comment| {
            match ply.checked_sub(*book_plies) {
                _ if style.minimal => {}
                None => comment.push_str("book"),
                Some(index) => {
                    thoughts.get(index).into_iter().for_each(|thought| write_thought(thought, style, comment))
                }
            }
            if ply + 1 >= game.moves().len() {
                comment.extend([if comment.is_empty() { "" } else { ", " }, &verdict.describe()]);
            }
        });

        let result = Games::new(pgn.as_bytes()).next_game().map(|raw| GameResult::of(raw, verdict.outcome));
        played.pgn = pgn;
        result.context("a game was written that cannot be read")
    }

    fn tags(&self, played: &Played) -> Writer {
        let Conditions { style, openings, .. } = self.conditions;
        let Played { fixture, game, verdict, .. } = played;
        let names = fixture.seats.each_ref().map(|seat| seat.name.as_str());
        let mut writer = Writer::new(&style.event, &style.site, fixture.round, names, Some(verdict.outcome));
        writer.tag(tags::FORMAT, tags::VERSION).tag(tags::RUN, &self.run).tag(tags::GAME, played.number);
        writer.start_tags(game.start());

        let limits = fixture.seats.each_ref().map(|seat| &seat.engine.limits);
        match limits.map(|limits| limits.time_tag()) {
            [white, black] if white == black => writer.tag("TimeControl", white),
            [white, black] => writer.tag("WhiteTimeControl", white).tag("BlackTimeControl", black),
        };
        writer.tag("Termination", verdict.termination()).tag("PlyCount", game.moves().len());
        writer.tag(tags::ENDING, verdict.ending()).tag(tags::SEED, openings.seed());

        let mut limits = limits.map(ToString::to_string).to_vec();
        limits.sort();
        limits.dedup();
        writer.tag(tags::LIMITS, limits.join(" against "));
        writer.tag(tags::WHITE_ENGINE, &played.engine_names[0]).tag(tags::BLACK_ENGINE, &played.engine_names[1]);

        for (tag, seat) in [tags::WHITE_IDENTITY, tags::BLACK_IDENTITY].into_iter().zip(&fixture.seats) {
            if let Some(identity) = seat.engine.identity.get() {
                writer.tag(tag, identity_tag(&seat.engine.name, identity));
            }
        }
        if let Some((_, hash)) = openings.file() {
            writer.tag(tags::BOOK, hash);
        }
        for (name, value) in &fixture.tags {
            writer.tag(name, value);
        }

        if let Some(postmortem) = &played.postmortem {
            writer.tag(tags::FAULT, &postmortem.last_words);
            if let Some(command) = &postmortem.replay {
                writer.tag(tags::REPLAY, command);
            }
        }
        writer
    }
}

/// `+0.13/12 0.290s`, as CuteChess and fastchess write it. Mates are counted in plies there.
fn write_thought(thought: &Thought, style: &Style, out: &mut String) {
    let _ = match thought.score {
        None => Ok(()),
        Some(Score::Centipawns(0)) => write!(out, "0.00/{}", thought.depth),
        Some(Score::Centipawns(value)) => write!(
            out,
            "{}{}.{:02}/{}",
            if value < 0 { '-' } else { '+' },
            value.abs() / 100,
            value.abs() % 100,
            thought.depth
        ),
        Some(Score::Mate(moves @ 1..)) => write!(out, "+M{}/{}", 2 * moves - 1, thought.depth),
        Some(Score::Mate(moves)) => write!(out, "-M{}/{}", -2 * moves, thought.depth),
    };

    if style.times {
        let _ = write!(
            out,
            "{}{}.{:03}s",
            if out.is_empty() { "" } else { " " },
            thought.time.as_secs(),
            thought.time.subsec_millis()
        );
    }

    if let Some(nodes) = thought.nodes.filter(|_| style.nodes) {
        let _ = write!(out, ", n={nodes}");
    }
}
