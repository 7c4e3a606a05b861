//! What the analysis needs of one game. This is the part of reading that runs in parallel.

use std::borrow::Cow;
use std::hash::BuildHasher;

use anyhow::{Context, Result, bail};
use assay_common::text;
use assay_pgn::{RawGame, tags};
use assay_rules::{Ending, Outcome, Variant};

use super::positions;
use crate::{FeatureProbe, Filters, Options};

/// The raw values of the tags that matter; empty where a game has none.
#[derive(Default)]
pub(super) struct Tags<'a> {
    event: &'a [u8],
    date: &'a [u8],
    utc_date: &'a [u8],
    variant: &'a [u8],
    /// The tags by which a record without `Variant` may be of xiangqi or shogi.
    hint: &'a [u8],
    first_player: &'a [u8],
    rules: &'a [u8],
    fen: &'a [u8],
    format: &'a [u8],
    run: &'a [u8],
    number: &'a [u8],
    pair: &'a [u8],
    ply_count: &'a [u8],
    names: [&'a [u8]; 2],
    ratings: [&'a [u8]; 2],
    pub(super) levels: [&'a [u8]; 2],
    pub(super) engines: [&'a [u8]; 2],
    pub(super) identities: [&'a [u8]; 2],
    pub(super) first_levels: &'a [u8],
    pub(super) fault: &'a [u8],
    pub(super) replay: &'a [u8],
    pub(super) factors: &'a [u8],
    pub(super) meanings: &'a [u8],
    pub(super) directions: &'a [u8],
    pub(super) stage: &'a [u8],
    pub(super) termination: &'a [u8],
    pub(super) ending: &'a [u8],
    pub(super) time_control: &'a [u8],
    pub(super) limits: &'a [u8],
    pub(super) options: &'a [u8],
}

impl<'a> Tags<'a> {
    fn of(raw: &RawGame<'a>) -> Tags<'a> {
        let mut found = Tags::default();
        for &(name, value) in raw.raw_tags() {
            macro_rules! assign {
                ($($tag:expr => $field:expr,)*) => {
                    $(if name.len() == $tag.len() && name.eq_ignore_ascii_case($tag.as_bytes()) { $field = value } else)* {}
                };
            }

            assign! {
                "Event" => found.event,
                "Date" => found.date,
                "UTCDate" => found.utc_date,
                "White" => found.names[0],
                "Black" => found.names[1],
                "Red" => found.first_player,
                "Sente" => found.first_player,
                "Gote" => found.names[1],
                "RedElo" => found.ratings[0],
                "Game" => found.hint,
                "Format" => found.hint,
                "WhiteElo" => found.ratings[0],
                "BlackElo" => found.ratings[1],
                "Variant" => found.variant,
                "FEN" => found.fen,
                "PlyCount" => found.ply_count,
                "TimeControl" => found.time_control,
                "Termination" => found.termination,
                tags::FORMAT => found.format,
                tags::RULES => found.rules,
                tags::RUN => found.run,
                tags::GAME => found.number,
                tags::PAIR => found.pair,
                tags::DIRECTIONS => found.directions,
                tags::STAGE => found.stage,
                tags::ENDING => found.ending,
                tags::LIMITS => found.limits,
                tags::OPTIONS => found.options,
                tags::FACTORS => found.factors,
                tags::LEVELS => found.meanings,
                tags::WHITE_FACTORS => found.levels[0],
                tags::BLACK_FACTORS => found.levels[1],
                tags::WHITE_ENGINE => found.engines[0],
                tags::BLACK_ENGINE => found.engines[1],
                tags::WHITE_IDENTITY => found.identities[0],
                tags::BLACK_IDENTITY => found.identities[1],
                tags::FIRST_LEVELS => found.first_levels,
                tags::FAULT => found.fault,
                tags::REPLAY => found.replay,
            }
        }

        if found.names[0].is_empty() {
            found.names[0] = found.first_player;
        }
        found
    }

    /// Whether an engine's fault decided the game. Games with ratings are taken to be people's, for whom time is part of it.
    pub(super) fn is_fault(&self) -> bool {
        let is_one_of =
            |kinds: [&str; 4]| kinds.iter().any(|kind| self.termination.eq_ignore_ascii_case(kind.as_bytes()));
        match self.ending {
            b"" => {
                self.ratings[0].is_empty()
                    && is_one_of(["stalled connection", "illegal move", "abandoned", tags::TIME_FORFEIT])
            }
            ending => tags::is_fault(&RawGame::decode(ending)),
        }
    }

    fn is_forfeit(&self) -> bool {
        let termination = RawGame::decode(self.termination).to_lowercase();
        self.is_fault()
            || ["forfeit", "abandoned", "infraction", "on time"].iter().any(|word| termination.contains(word))
    }

    /// Whether a game that stops at an ending must have its result. Where that has to be claimed, a player may still lose
    /// on time, or resign a draw. Our own referee lets no game go on.
    fn is_bound_by(&self, (outcome, ending): (Outcome, Ending)) -> bool {
        !ending.is_claimed()
            || (!self.is_forfeit() && (outcome != Outcome::Draw || self.ending == ending.as_str().as_bytes()))
    }

    fn ratings(&self) -> Option<[u32; 2]> {
        let [white, black] = self.ratings.map(number);
        Some([white.filter(|&rating| rating > 0)?, black.filter(|&rating| rating > 0)?])
    }
}

fn number(value: &[u8]) -> Option<u32> {
    std::str::from_utf8(value).ok()?.trim().parse().ok()
}

fn hash(value: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

pub(super) struct Row<'a> {
    pub(super) tags: Tags<'a>,
    pub(super) variant: Cow<'a, str>,
    /// Its rules, if they are known.
    pub(super) rules: Option<&'static Variant>,
    /// White and Black.
    pub(super) names: [Cow<'a, str>; 2],
    /// `None` for an unfinished game.
    pub(super) outcome: Option<Outcome>,
    /// `None` if the game has neither moves nor a `PlyCount`.
    pub(super) plies: Option<u32>,
    /// Equal for the two games of a pair.
    pub(super) pair_key: Option<u64>,
    /// Equal for games with the same players and moves.
    pub(super) moves_key: Option<u64>,
    /// Equal for two copies of one game of ours.
    pub(super) copy_key: Option<u64>,
    /// Rows for the fit on positions.
    pub(super) measurements: Vec<f32>,
}

#[allow(clippy::large_enum_variant, reason = "nearly all are games, and boxing each would slow reading")]
pub(super) enum Parsed<'a> {
    Game(Row<'a>),
    FilteredOut,
    Problem(String),
}

fn passes(filters: &Filters, tags: &Tags, variant: Option<&Variant>, names: &[Cow<str>; 2]) -> bool {
    let date = |missing| {
        [tags.date, tags.utc_date].into_iter().find_map(|date| Filters::date(&RawGame::decode(date), missing))
    };

    let all_rated = |test: &dyn Fn(u32) -> bool| tags.ratings().is_some_and(|ratings| ratings.into_iter().all(test));
    filters.variant.is_none_or(|wanted| Some(wanted) == variant)
        && (filters.players.is_empty()
            || filters.players.iter().any(|player| names.iter().any(|name| name.eq_ignore_ascii_case(player))))
        && (filters.time_controls.is_empty()
            || filters.time_controls.iter().any(|wanted| wanted.as_bytes() == tags.time_control.trim_ascii()))
        && !(filters.without_forfeits && tags.is_forfeit())
        && filters.since.is_none_or(|since| date(1).is_some_and(|date| date >= since))
        && filters.until.is_none_or(|until| date(31).is_some_and(|date| date <= until))
        && filters.min_rating.is_none_or(|least| all_rated(&|rating| rating >= least))
        && filters.max_rating.is_none_or(|most| all_rated(&|rating| rating <= most))
}

/// Whether a game is one that the analysis counts.
pub(crate) fn is_wanted(raw: &RawGame, options: &Options) -> bool {
    matches!(parse(raw, options, None), Parsed::Game(_))
}

pub(super) fn parse<'a>(raw: &RawGame<'a>, options: &Options, probe: Option<&FeatureProbe>) -> Parsed<'a> {
    let read = || -> Result<Parsed<'a>> {
        if let Some(problem) = raw.problem() {
            bail!(problem);
        }
        let tags = Tags::of(raw);
        if raw.raw_tags().is_empty() && !raw.is_closed() {
            bail!("this text has neither tags nor a result");
        } else if tags.event.starts_with(b"assay ") && !raw.is_closed() {
            bail!("the game is cut off");
        } else if !tags.format.is_empty() && number(tags.format).is_none_or(|format| format > tags::VERSION) {
            bail!("the game was written by a later version of assay");
        }

        let is_plain = tags.hint.is_empty() && tags.first_player.is_empty();
        let named = if is_plain { RawGame::decode(tags.variant) } else { raw.variant_name().unwrap_or_default() };
        let variant = if !tags.rules.is_empty() {
            Some(raw.variant()?)
        } else if let Some(given) =
            options.filters.variant.iter().chain(&options.variants).copied().find(|given| given.is_called(&named))
        {
            Some(given)
        } else if named.is_empty() || named == "?" {
            Some(Variant::standard())
        } else {
            Variant::of_tag(&named)
        };

        let names =
            tags.names.map(|name| Some(RawGame::decode(name)).filter(|name| !name.is_empty()).unwrap_or("?".into()));
        if !passes(&options.filters, &tags, variant, &names) {
            return Ok(Parsed::FilteredOut);
        }

        let outcome = raw.result()?;
        let mut measurements = Vec::new();
        if options.verify || (probe.is_some() && variant.is_some()) {
            let game = raw.replay(
                variant.with_context(|| format!("the rules of '{}' are not known", text::excerpt(&named)))?,
                usize::MAX,
            )?;
            let by_rules = game.ending().filter(|&ending| options.verify && tags.is_bound_by(ending));
            if let Some((claimed, (ruled, ending))) =
                outcome.zip(by_rules).filter(|(claimed, ruled)| *claimed != ruled.0)
            {
                bail!(
                    "the result is given as {}, but the game ends {} by {}",
                    claimed.as_str(),
                    ruled.as_str(),
                    ending.as_str()
                );
            }
            measurements = probe.map_or_else(Vec::new, |probe| {
                positions::measure(&game, tags.ratings(), probe, options.position_plies.clone(), raw.moves_hash())
            });
        }

        let players = names.each_ref().map(hash);
        let has_moves = raw.plies() > 0;
        let opening = (
            players[0].min(players[1]),
            players[0].max(players[1]),
            hash(tags.fen),
            raw.opening_hash(!tags.fen.is_empty()),
        );
        let is_ours = !tags.run.is_empty();
        Ok(Parsed::Game(Row {
            variant: variant.map_or(named, |variant| variant.name().into()),
            rules: variant,
            outcome,
            plies: if has_moves { Some(raw.plies()) } else { number(tags.ply_count) },
            pair_key: if is_ours {
                (!tags.pair.is_empty()).then(|| hash((tags.run, tags.pair, opening.0)))
            } else {
                (has_moves || !tags.fen.is_empty()).then(|| hash(opening))
            },
            moves_key: has_moves.then(|| hash((players, opening.2, raw.moves_hash()))),
            copy_key: is_ours.then(|| hash((tags.run, tags.number, players, raw.moves_hash()))),
            measurements,
            names,
            tags,
        }))
    };

    read().unwrap_or_else(|problem| Parsed::Problem(problem.to_string()))
}
