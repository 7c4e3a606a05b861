//! The leaderboard, and who beat whom.

use std::collections::BTreeMap;

use assay_stats::{Encounter, Estimate, RatingOptions, Ratings};

use super::{Roster, records, sides, some_of};
use crate::Options;
use crate::model::{HeadToHead, Matchups, Record, Report, Standing};

/// The players in the matchup matrix.
const MATRIX_PLAYERS: usize = 16;
/// The groups that a warning names.
const NAMED_GROUPS: usize = 5;

/// Fills in the leaderboard, and gives its players from the top down.
pub(super) fn add(roster: &Roster, games: &[Encounter], options: &Options, report: &mut Report) -> Vec<usize> {
    let records = records(roster.names.len(), games);
    // Only those who met someone else are rated. They are numbered afresh, so that the others cost nothing.
    let mut has_opponent = vec![false; records.len()];
    for game in games.iter().filter(|game| game.white != game.black) {
        for player in [game.white, game.black] {
            has_opponent[player as usize] = true;
        }
    }
    let rated: Vec<usize> = (0..records.len()).filter(|&player| has_opponent[player]).collect();
    let mut players = vec![None; records.len()];
    for (side, &player) in rated.iter().enumerate() {
        players[player] = Some(side);
    }
    let reseat = |game: &Encounter| {
        Some(Encounter {
            white: players[game.white as usize]? as u32,
            black: players[game.black as usize]? as u32,
            ..*game
        })
    };

    let encounters: Vec<Encounter> = games.iter().filter(|game| game.white != game.black).filter_map(reseat).collect();
    let mut settings = RatingOptions::default();
    let anchor = |(name, elo): &(String, f64)| Some((players[roster.names.binary_search(name).ok()?]? as u32, *elo));
    settings.anchors = options.anchors.iter().filter_map(anchor).collect();
    settings.advantage = options.white_advantage;
    settings.prior = options.prior.unwrap_or(settings.prior);
    let ratings = Ratings::fit(rated.len(), &encounters, &settings);

    let mut order: Vec<usize> = (0..records.len()).filter(|&player| records[player] != [0; 3]).collect();
    order.sort_by_cached_key(|&player| {
        let standing = |side| (ratings.group(side), (-100.0 * ratings.rating(side).elo()).round() as i64);
        // A tie goes to the agent with fewer factors on.
        (players[player].map_or((usize::MAX, 0), standing), roster.levels[player].map(u64::count_ones))
    });

    let lead = |a: usize, b: usize| ratings.difference(players[a]?, players[b]?);
    let groups = rated.iter().enumerate().map(|(side, _)| ratings.group(side) + 1).max().unwrap_or(0);
    let standing = |(place, &player): (usize, &usize)| Standing {
        rank: place + 1,
        agent: roster.agent(player, records[player]),
        elo: players[player].map(|side| ratings.rating(side)).into(),
        los_next: order.get(place + 1).and_then(|&next| lead(player, next)).map(Estimate::chance_positive),
        group: players[player].map_or(groups, |side| ratings.group(side)) + 1,
        anchor: settings.anchors.iter().any(|anchor| Some(anchor.0 as usize) == players[player]),
    };

    report.leaderboard = order.iter().enumerate().map(standing).collect();
    report.white_advantage = ratings.advantage().into();
    report.summary.groups = groups;
    add_meetings(roster, games, &order, options.max_rows, lead, report);

    let warnings = &mut report.warnings;
    let against_itself: u64 = games.iter().filter(|game| game.white == game.black).map(Encounter::games).sum();
    if against_itself > 0 {
        warnings.push(format!("Games with the same name on both sides say nothing about ratings: {against_itself}. A player with no others has none."));
    }

    if groups > 1 {
        let members =
            |group| report.leaderboard.iter().filter(move |row| row.group == group).map(|row| &row.agent.name);
        let named: Vec<String> = (1..=groups.min(NAMED_GROUPS))
            .map(|group| format!("group {group} is {}", some_of(members(group))))
            .collect();
        warnings.push(format!("The players form {groups} groups that never met. Each is rated apart, and only anchors make them comparable: {}.", named.join(", and ")));
    }

    let mut sweeps =
        (0..rated.len()).filter(|&side| ratings.is_sweep(side)).map(|side| &roster.names[rated[side]]).peekable();
    if sweeps.peek().is_some() {
        warnings.push(format!(
            "These players won every game or lost every game, so only the prior keeps their ratings finite: {}.",
            some_of(sweeps)
        ));
    }

    if settings.anchors.len() < options.anchors.len() {
        warnings.push("Not every anchor has games on this leaderboard; a group without one is centred on 0.".into());
    }

    if ratings.is_approximate() {
        report.notes.push(
            "With this many players the ratings' covariance is sampled, which leaves each margin a few percent off."
                .into(),
        );
    }

    match options.white_advantage {
        Some(elo) => report.notes.push(format!("White's advantage is fixed at {elo} Elo.")),
        None if ratings.advantage().is_none() && !rated.is_empty() => warnings.push(
            "White's advantage cannot be told from the ratings, since the colours never vary; it is taken as 0.".into(),
        ),
        None => {}
    }

    order
}

/// The head-to-head table and the matchup matrix.
fn add_meetings(
    roster: &Roster,
    games: &[Encounter],
    order: &[usize],
    max_rows: usize,
    lead: impl Fn(usize, usize) -> Option<Estimate>,
    report: &mut Report,
) {
    let mut places = vec![0; roster.names.len()];
    for (place, &player) in order.iter().enumerate() {
        places[player] = place;
    }

    // Keyed by the lower player's place first, so that the top of the leaderboard survives the cap.
    let mut meetings = BTreeMap::<(usize, usize), [u64; 3]>::new();
    let mut is_capped = false;
    for (player, opponent, points, count) in games.iter().flat_map(sides) {
        let key = (places[opponent as usize], places[player as usize]);
        if key.1 < key.0 && (!is_capped || meetings.last_key_value().is_some_and(|(last, _)| key <= *last)) {
            meetings.entry(key).or_default()[points] += count;
            if meetings.len() > max_rows.max(MATRIX_PLAYERS * MATRIX_PLAYERS) {
                is_capped = meetings.pop_last().is_some();
            }
        }
    }

    let top = order.len().min(MATRIX_PLAYERS);
    let rate = |a: usize, b: usize| {
        meetings
            .get(&(a.max(b), a.min(b)))
            .map(|&results| Record::from(results).score_rate)
            .map(|rate| if a < b { rate } else { 1.0 - rate })
    };

    report.matchup_matrix = Matchups {
        players: order[..top].iter().map(|&player| roster.names[player].clone()).collect(),
        score_rates: (0..top).map(|a| (0..top).map(|b| rate(a, b)).collect()).collect(),
    };

    let row = |(&(b, a), &results): (&(usize, usize), &[u64; 3])| {
        let lead = lead(order[a], order[b]);
        HeadToHead {
            a: roster.names[order[a]].clone(),
            b: roster.names[order[b]].clone(),
            record: results.into(),
            los: lead.map(Estimate::chance_positive),
            elo: lead.into(),
        }
    };

    report.head_to_head = meetings.iter().take(max_rows).map(row).collect();
    if is_capped || meetings.len() > max_rows {
        report.notes.push(format!("The head-to-head table has the {max_rows} pairings nearest the top of the leaderboard; --max-rows raises that."));
    }

    if order.len() > top {
        report.notes.push(format!("The matchup matrix has the top {top} of {} players.", order.len()));
    }
}
