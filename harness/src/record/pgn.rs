//! A finished game as PGN.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use assay_rules::pgn::{Games, Writer, tags};
use assay_rules::{Position, Variant};

use super::provenance::identity_tag;
use crate::game::peer::Peer;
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
            match ply.checked_sub(*book_plies).map(|index| thoughts.get(index)) {
                _ if style.minimal => {}
                None | Some(Some(Thought { is_book: true, .. })) => comment.push_str("book"),
                Some(thought) => thought.into_iter().for_each(|thought| write_thought(thought, style, comment)),
            }
            let is_bare = style.peer.is_some() && (style.minimal || game.moves().is_empty());
            if ply + 1 >= game.moves().len() && !is_bare {
                comment.extend([if comment.is_empty() { "" } else { ", " }, &verdict.describe_as(style.peer)]);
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
        writer.set_notation(style.notation);
        write_start(game.start(), style.peer, &mut writer);
        for (tag, value) in style.opening_names.of(game) {
            writer.tag(tag, value);
        }
        if style.timestamps {
            write_times(played.began, style.peer, &mut writer);
        }

        let limits = fixture.seats.each_ref().map(|seat| &seat.engine.limits);
        match limits.map(|limits| limits.time_tag()) {
            [white, black] if white == black => writer.tag("TimeControl", white),
            [white, black] => writer.tag("WhiteTimeControl", white).tag("BlackTimeControl", black),
        };
        let is_abandoned = style.peer == Some(Peer::Fastchess) && verdict.is_crash();
        writer
            .tag("Termination", if is_abandoned { "abandoned" } else { verdict.termination() })
            .tag("PlyCount", game.moves().len());
        writer.tag(tags::ENDING, verdict.ending()).tag(tags::SEED, openings.seed());

        let mut limits = limits.map(ToString::to_string).to_vec();
        limits.sort();
        limits.dedup();
        writer.tag(tags::LIMITS, limits.join(" against "));
        writer.tag(tags::WHITE_ENGINE, &played.engine_names[0]).tag(tags::BLACK_ENGINE, &played.engine_names[1]);

        for (tag, seat) in [tags::WHITE_IDENTITY, tags::BLACK_IDENTITY].into_iter().zip(&fixture.seats) {
            if let Some(identity) = seat.engine.identity.get() {
                writer.tag(tag, identity_tag(&seat.engine.name, &identity));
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

fn write_start(start: &Position, peer: Option<Peer>, writer: &mut Writer) {
    let variant = start.variant();
    match peer {
        Some(_) if std::ptr::eq(variant, Variant::standard()) => writer.position_tags(start),
        Some(Peer::Fastchess) if variant.is_called("chess960") => {
            writer.tag("Variant", "Chess960").position_tags(start)
        }
        _ => writer.start_tags(start),
    };
}

/// The tags of a game that ends now. Its times are in UTC.
fn write_times(began: SystemTime, peer: Option<Peer>, writer: &mut Writer) {
    let ended = SystemTime::now();
    let seconds = ended.duration_since(began).unwrap_or_default().as_secs();
    writer.tag("GameDuration", format_args!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));

    for (tag, moment) in [("GameStartTime", began), ("GameEndTime", ended)] {
        let moment = time::UtcDateTime::from(moment);
        let (hour, minute, second, milli) = moment.as_hms_milli();
        let zone = if peer == Some(Peer::Cutechess) { format!(".{milli:03} UTC") } else { " +0000".into() };
        writer.tag(tag, format_args!("{}T{hour:02}:{minute:02}:{second:02}{zone}", moment.date()));
    }
}

/// CuteChess gives a time two digits that count.
fn write_cutechess_time(time: Duration, out: &mut String) {
    let decimals = match time.as_millis() {
        0 | 10_000.. => 0,
        1..100 => 3,
        100..1000 => 2,
        1000..10_000 => 1,
    };
    let _ = write!(out, "{:.decimals$}s", time.as_millis() as f64 / 1000.0);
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
        out.push_str(if out.is_empty() { "" } else { " " });
        if style.peer == Some(Peer::Cutechess) {
            write_cutechess_time(thought.time, out);
        } else {
            let _ = write!(out, "{}.{:03}s", thought.time.as_secs(), thought.time.subsec_millis());
        }
    }

    if let Some(nodes) = thought.nodes.filter(|_| style.nodes) {
        let _ = write!(out, ", n={nodes}");
    }
    out.push_str(&thought.details);
}
