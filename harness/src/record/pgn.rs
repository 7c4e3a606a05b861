//! A finished game as PGN.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use assay_pgn::{Games, Writer, tags};
use assay_rules::{Position, Variant};

use super::provenance::identity_tag;
use crate::game::search_info::{Score, SearchInfo};
use crate::plan::{Conditions, GameResult, Played, Style};

/// Another computer that plays games of a run.
pub struct Guest {
    pub host: String,
    /// What its clocks are multiplied by.
    pub pace: Option<f64>,
    /// The players as the run knows them. Its own builds have been found to have the same bench.
    pub identities: HashMap<String, String>,
}

/// What all games of a run say in their tags.
pub struct Heading<'a> {
    pub run: String,
    pub conditions: &'a Conditions,
    pub guest: Option<Guest>,
}

impl Heading<'_> {
    /// Gives a game its text, and reads its result from that.
    pub fn write(&self, played: &mut Played) -> Result<GameResult> {
        let style = &self.conditions.style;
        let Played { game, verdict, search_infos, book_plies, .. } = &*played;
        let pgn = self.tags(played).finish(game, Some(verdict.outcome), |ply, comment| {
            match ply.checked_sub(*book_plies).map(|index| search_infos.get(index)) {
                _ if style.minimal => {}
                None | Some(Some(SearchInfo { is_book: true, .. })) => comment.push_str("book"),
                Some(Some(search_info)) => write_search_info(search_info, style, comment),
                Some(None) => {}
            }
            let is_bare = style.omits_bare_ending && (style.minimal || game.moves().is_empty());
            if ply + 1 >= game.moves().len() && !is_bare {
                comment.extend([if comment.is_empty() { "" } else { ", " }, &style.describe(verdict)]);
            }
        });

        let result = Games::new(pgn.as_bytes()).next_game().map(|raw| GameResult::of(raw, verdict.outcome));
        played.pgn = pgn;
        result.context("a game was written that cannot be read")
    }

    fn tags(&self, played: &Played) -> Writer {
        let Conditions { style, openings, .. } = self.conditions;
        let Played { pairing, game, verdict, .. } = played;
        let names = pairing.players.each_ref().map(|player| player.name.as_str());
        let mut writer = Writer::new(&style.event, &style.site, pairing.round, names, Some(verdict.outcome));
        writer.tag(tags::FORMAT, tags::VERSION).tag(tags::RUN, &self.run).tag(tags::GAME, played.number);
        writer.set_notation(style.notation);
        write_start(game.start(), style, &mut writer);
        for (tag, value) in style.opening_names.of(game) {
            writer.tag(tag, value);
        }
        if style.timestamps {
            write_times(played.began, style, &mut writer);
        }

        let limits = pairing.players.each_ref().map(|player| &player.engine.limits);
        match limits.map(|limits| limits.time_tag()) {
            [white, black] if white == black => writer.tag("TimeControl", white),
            [white, black] => writer.tag("WhiteTimeControl", white).tag("BlackTimeControl", black),
        };
        let is_abandoned = style.stall_is_abandoned && verdict.is_crash();
        writer
            .tag("Termination", if is_abandoned { "abandoned" } else { verdict.termination() })
            .tag("PlyCount", game.moves().len());
        writer.tag(tags::ENDING, verdict.ending()).tag(tags::SEED, openings.seed());

        let mut limits = limits.map(ToString::to_string).to_vec();
        limits.sort();
        limits.dedup();
        writer.tag(tags::LIMITS, limits.join(" against "));
        writer.tag(tags::WHITE_ENGINE, &played.engine_names[0]).tag(tags::BLACK_ENGINE, &played.engine_names[1]);

        for (tag, player) in [tags::WHITE_IDENTITY, tags::BLACK_IDENTITY].into_iter().zip(&pairing.players) {
            let known = self.guest.as_ref().and_then(|guest| guest.identities.get(&player.engine.name).cloned());
            if let Some(identity) = known.or_else(|| Some(player.engine.identity.get()?.text())) {
                writer.tag(tag, identity_tag(&player.engine.name, &identity));
            }
        }
        if let Some(Guest { host, pace, .. }) = &self.guest {
            writer.tag(tags::HOST, host);
            if let Some(pace) = pace {
                writer.tag(tags::PACE, format_args!("{pace:.3}"));
            }
        }
        if let Some((_, hash)) = openings.file() {
            writer.tag(tags::BOOK, hash);
        }
        for (name, value) in &pairing.tags {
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

fn write_start(start: &Position, style: &Style, writer: &mut Writer) {
    let variant = start.variant();
    match style.chess960_name {
        _ if style.omits_standard_variant && std::ptr::eq(variant, Variant::standard()) => writer.position_tags(start),
        Some(name) if variant.is_called("chess960") => writer.tag("Variant", name).position_tags(start),
        _ => writer.start_tags(start),
    };
}

/// The tags of a game that ends now. Its times are in UTC.
fn write_times(began: SystemTime, style: &Style, writer: &mut Writer) {
    let ended = SystemTime::now();
    let seconds = ended.duration_since(began).unwrap_or_default().as_secs();
    writer.tag("GameDuration", format_args!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));

    for (tag, moment) in [("GameStartTime", began), ("GameEndTime", ended)] {
        let moment = time::UtcDateTime::from(moment);
        let (hour, minute, second, milli) = moment.as_hms_milli();
        let zone = if style.has_short_times { format!(".{milli:03} UTC") } else { " +0000".into() };
        writer.tag(tag, format_args!("{}T{hour:02}:{minute:02}:{second:02}{zone}", moment.date()));
    }
}

/// A time with two digits that count.
fn write_short_time(time: Duration, out: &mut String) {
    let decimals = match time.as_millis() {
        0 | 10_000.. => 0,
        1..100 => 3,
        100..1000 => 2,
        1000..10_000 => 1,
    };
    let _ = write!(out, "{:.decimals$}s", time.as_millis() as f64 / 1000.0);
}

/// `+0.13/12 0.290s`, as CuteChess and fastchess write it. Mates are counted in plies there.
fn write_search_info(search_info: &SearchInfo, style: &Style, out: &mut String) {
    let _ = match search_info.score {
        None => Ok(()),
        Some(Score::Centipawns(0)) => write!(out, "0.00/{}", search_info.depth),
        Some(Score::Centipawns(value)) => write!(
            out,
            "{}{}.{:02}/{}",
            if value < 0 { '-' } else { '+' },
            value.abs() / 100,
            value.abs() % 100,
            search_info.depth
        ),
        Some(Score::Mate(moves @ 1..)) => write!(out, "+M{}/{}", 2 * moves - 1, search_info.depth),
        Some(Score::Mate(moves)) => write!(out, "-M{}/{}", -2 * moves, search_info.depth),
    };

    if style.times {
        out.push_str(if out.is_empty() { "" } else { " " });
        if style.has_short_times {
            write_short_time(search_info.time, out);
        } else {
            let _ = write!(out, "{}.{:03}s", search_info.time.as_secs(), search_info.time.subsec_millis());
        }
    }

    if let Some(nodes) = search_info.nodes.filter(|_| style.nodes) {
        let _ = write!(out, ", n={nodes}");
    }
    out.push_str(&search_info.details);
}
