//! From a tally of games to the model of results.

mod caveats;
mod check;
mod conclusions;
mod effects;
mod held;
mod levels;
mod positions;
mod ratings;

use anyhow::{Result, bail};
use assay_common::text;
use assay_pgn::{RawGame, tags};
use assay_rules::Color;
use assay_stats::{Encounter, Estimate, FactorData};

use crate::Options;
use crate::matches::MatchDetails;
use crate::model::{Agent, Direction, FORMAT, Length, Long, Reading, Report, Summary, Termination};
use crate::read::{LENGTH_STEP, Tally};

/// The players in order of name, so that the order of the games changes nothing.
struct Roster {
    names: Vec<String>,
    levels: Vec<Option<u64>>,
    factors: Vec<String>,
}

/// Each player's losses, draws and wins.
fn records(players: usize, encounters: &[Encounter]) -> Vec<[u64; 3]> {
    let mut records = vec![[0; 3]; players];
    for (player, _, points, count) in encounters.iter().flat_map(sides) {
        records[player as usize][points] += count;
    }
    records
}

/// Each side of each game of an encounter: the player, its opponent, its half points, and how often.
fn sides(game: &Encounter) -> impl Iterator<Item = (u32, u32, usize, u64)> + use<> {
    let Encounter { white, black, first, second, count } = *game;
    let points = [first].into_iter().chain(second.map(|second| 2 - second)).map(usize::from);
    points.flat_map(move |points| [(white, black, points, count.into()), (black, white, 2 - points, count.into())])
}

impl Roster {
    /// The same players, with only some of the factors.
    fn with_only(&self, factors: u64) -> Roster {
        let kept = self.factors.iter().enumerate().filter(|(bit, _)| factors >> bit & 1 == 1);
        let kept: Vec<(usize, &String)> = kept.collect();
        let pack = |levels: u64| kept.iter().enumerate().map(|(place, (bit, _))| (levels >> bit & 1) << place).sum();
        Roster {
            names: self.names.clone(),
            levels: self.levels.iter().map(|levels| levels.map(pack)).collect(),
            factors: kept.iter().map(|(_, name)| String::clone(name)).collect(),
        }
    }

    /// Each factor's effect in some games between agents, without synergies.
    fn effects(&self, encounters: &[Encounter]) -> Vec<Option<Estimate>> {
        // With fewer games than this for each factor, an interval cannot be trusted.
        const LEAST_GAMES: usize = 10;
        if encounters.iter().map(Encounter::games).sum::<u64>() < (LEAST_GAMES * self.factors.len()) as u64 {
            return vec![None; self.factors.len()];
        }

        let levels: Vec<u64> = self.levels.iter().map(|levels| levels.unwrap_or(0)).collect();
        let data = FactorData { factors: self.factors.len(), levels: &levels, encounters };
        data.fit_levels(1, &levels::groups(&self.factors)).terms(1).map(|term| term.estimate).collect()
    }

    fn agent(&self, player: usize, record: [u64; 3]) -> Agent {
        let on = self
            .factors
            .iter()
            .enumerate()
            .filter(|(index, _)| self.levels[player].is_some_and(|levels| levels >> index & 1 == 1));
        let mut features: Vec<String> = on.map(|(_, factor)| factor.clone()).collect();
        features.sort();
        Agent { name: self.names[player].clone(), features, record: record.into() }
    }
}

/// An anchor that names nobody is a mistake, which would otherwise leave the ratings silently on another scale.
pub(crate) fn check_anchors(tallies: &[Tally], options: &Options) -> Result<()> {
    let names = || tallies.iter().flat_map(|tally| &tally.players).map(|player| player.name.as_str());
    match options.anchors.iter().find(|anchor| names().all(|name| name != anchor.0)) {
        Some((name, _)) => bail!("--anchor: {}", text::unknown("player", name, names())),
        None => Ok(()),
    }
}

pub(crate) fn report(mut tally: Tally, reading: &Reading, options: &Options) -> Report {
    let mut order: Vec<usize> = (0..tally.players.len()).collect();
    order.sort_unstable_by_key(|&player| &tally.players[player].name);
    let mut numbers = vec![0; order.len()];
    for (&player, number) in order.iter().zip(0..) {
        numbers[player] = number;
    }
    let has_factors = !tally.has_too_many_factors;
    let roster = Roster {
        names: order.iter().map(|&player| tally.players[player].name.clone()).collect(),
        levels: order.iter().map(|&player| tally.players[player].levels.filter(|_| has_factors)).collect(),
        factors: if has_factors {
            tally.factors.iter().map(|factor| text::one_line(factor)).collect()
        } else {
            Vec::new()
        },
    };

    let stages = [&mut tally.screen, &mut tally.apart, &mut tally.check, &mut tally.others];
    let [screen, apart, check, others] = stages.map(|stage| std::mem::take(stage).finish(&numbers));
    let all = || [&screen, &apart, &check, &others].into_iter().flatten();
    let mut report =
        Report { format: FORMAT, variant: tally.variant.clone(), games: tally.games(), ..Report::default() };
    describe_games(&tally, reading, &mut report);
    report.summary.verified = options.verify;
    report.summary.duplicates = tally.duplicates();
    report.summary.screening_games = screen.iter().map(Encounter::games).sum();
    report.summary.pairs = all().filter(|game| game.second.is_some()).map(|game| u64::from(game.count)).sum();
    let totals = records(order.len(), &Vec::from_iter(all().copied()));
    let agents = totals.into_iter().enumerate().map(|(player, record)| roster.agent(player, record)).collect();
    report.summary.apart_games = apart.iter().map(Encounter::games).sum();
    report.summary.check_games = check.iter().map(Encounter::games).sum();
    report.summary.check_limits = tally.conditions.check_limits.values().into_iter().next();
    caveats::add(&tally, reading, &mut report);

    // The winner of a screen is overrated by it, so the leaderboard comes from the games after it.
    let ranked = if others.is_empty() { &screen } else { &others };
    let ranked = if report.summary.is_unranked() { &[][..] } else { ranked };
    let top = ratings::add(&roster, ranked, options, &mut report);
    let held = held::factors(&roster, &screen, &apart);
    let free = roster.with_only(!held);
    effects::add(&free, if screen.is_empty() { &others } else { &screen }, &top, options, &mut report);
    check::add(&free, &check, &mut report);
    held::add(&roster.with_only(held), &apart, &mut report);
    add_directions(&roster, &tally, &mut report);
    levels::add(&roster.factors, &tally.conditions.first_levels.values().concat(), &mut report);
    positions::add(&tally, options, &mut report);
    report.conclusions = conclusions::of(&report);
    if report.games > tally.rows.len() as u64 {
        report.notes.push(format!(
            "The table of games has the first {} of {}; --max-rows raises that.",
            tally.rows.len(),
            report.games
        ));
    }

    report.faults = tally.first_faults;
    report.agents = long(agents, "agents", options, &mut report.notes);
    report.game_list = long(tally.rows, "games", options, &mut report.notes);
    report
}

/// Games of several runs give no directions unless they all agree.
fn add_directions(roster: &Roster, tally: &Tally, report: &mut Report) {
    let conditions = &tally.conditions;
    let ([(signs, _)], [_]) = (&conditions.directions.sorted(str::to_owned)[..], &conditions.factor_lists.values()[..])
    else {
        return;
    };
    for (factor, sign) in roster.factors.iter().zip(signs.chars()) {
        let Some(row) = report.marginals.iter_mut().find(|row| row.feature == *factor) else { continue };
        // Wanting it that way has lost games.
        let is_refuted = row.finding.elo.elo_high.is_some_and(|high| high < 0.0)
            || row.check_elo_high.is_some_and(|high| high < 0.0);
        row.direction = match sign {
            '+' if !is_refuted => Some(Direction::More),
            '-' if !is_refuted => Some(Direction::Less),
            _ => None,
        };
    }
}

/// A table, with as many rows in `results.json` as the options allow.
fn long<T: serde::Serialize>(rows: Vec<T>, noun: &str, options: &Options, notes: &mut Vec<String>) -> Long<T> {
    /// As the rows would be written alone. Indentation adds about a third.
    const MOST_BYTES: usize = 3_000_000;
    let mut bytes = 0;
    let fits = |row: &&T| {
        bytes += serde_json::to_vec_pretty(row).map_or(0, |json| json.len());
        bytes <= MOST_BYTES
    };

    let in_json = if options.keeps_json_small { rows.iter().take_while(fits).count() } else { options.max_rows };
    if in_json < rows.len() {
        let all = rows.len();
        notes.push(format!(
            "results.json has the first {in_json} of the {all} {noun} in csv/; `assay analyze --max-rows` raises that."
        ));
    }
    Long { rows, in_json }
}

/// Where two players met, reads the games again for why the one lost.
pub(crate) fn look_into_match(report: &mut Report, reading: &Reading, options: &Options) -> Result<()> {
    let [winner, loser] = &report.leaderboard[..] else { return Ok(()) };
    let [winner, loser] = [winner, loser].map(|row| row.agent.name.as_str());
    let side_of = |_, raw: &RawGame| {
        let names = ["White", "Black"].map(|tag| text::one_line(&raw.tag(tag).unwrap_or_default()));
        let side =
            [(Color::White, [loser, winner]), (Color::Black, [winner, loser])].into_iter().find(|side| names == side.1);
        side.filter(|_| crate::read::is_wanted(raw, options)).map(|side| side.0)
    };
    report.matches = MatchDetails::read(vec![MatchDetails::new(loser, winner)], &reading.paths, side_of)?;
    Ok(())
}

/// Sites write who won into the tag, as in "Anna won on time".
fn tidy_ending(label: &str) -> String {
    let label = label.to_lowercase();
    label
        .rsplit_once(" won ")
        .map_or(if label.is_empty() { "not given".into() } else { label.clone() }, |(_, how)| format!("won {how}"))
}

fn describe_games(tally: &Tally, reading: &Reading, report: &mut Report) {
    let endings = tally.endings.sorted(tidy_ending).into_iter();
    report.terminations = endings
        .map(|(termination, [black_wins, draws, white_wins])| Termination {
            termination,
            games: white_wins + draws + black_wins,
            white_wins,
            draws,
            black_wins,
        })
        .collect();
    let used = tally.lengths.iter().rposition(|&games| games > 0).map_or(0, |last| last + 1);
    let length = |(&games, index): (&u64, u32)| {
        let plies_to = (index as usize + 1 < tally.lengths.len()).then_some((index + 1) * LENGTH_STEP - 1);
        Length { plies_from: index * LENGTH_STEP, plies_to, games }
    };

    report.game_lengths = tally.lengths[..used].iter().zip(0..).map(length).collect();
    let [black_wins, draws, white_wins] = tally.results;
    let measured = tally.lengths.iter().sum::<u64>();
    report.summary = Summary {
        variant: tally.variant.clone(),
        limits: tally.conditions.limits.values(),
        games: tally.games(),
        players: tally.players.len(),
        white_wins,
        draws,
        black_wins,
        mean_plies: (measured > 0).then(|| tally.plies as f64 / measured as f64),
        unfinished: tally.unfinished,
        cut_off: report.terminations.iter().find(|row| row.termination == tags::CUT_OFF).map_or(0, |row| row.games),
        faults: tally.faults,
        reading: reading.clone(),
        ..Summary::default()
    };
}

/// The first few of some names, and how many more there are.
fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 5;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| text::excerpt(name.as_ref())).collect();
    match names.count() {
        0 => shown.join("; "),
        more => format!("{} and {more} more", shown.join("; ")),
    }
}
