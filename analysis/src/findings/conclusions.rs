//! The findings in plain words. Nothing is called real unless it stands under false-discovery control.

use assay_common::text;
use assay_common::text::listed;

use crate::model::{Check, Direction, Finding, Marginal, Report, Standing, Summary};

/// The likelihood of superiority from which a lead is called clear.
const CLEAR_LEAD: f64 = 0.975;
const NAMED_SYNERGIES: usize = 3;

/// 1 for a real gain, −1 for a real loss, 0 for neither.
fn direction(finding: &Finding) -> i32 {
    finding.elo.elo.filter(|_| finding.significant).map_or(0, |elo| elo.signum() as i32)
}

/// What must stand beside a figure, because it could make that false.
fn doubts(summary: &Summary) -> String {
    let doubts = [
        (summary.duplicates, "repeat others, which overstates the evidence"),
        (summary.faults, "were decided by faults"),
    ];
    let common = doubts.into_iter().filter(|doubt| summary.is_common(doubt.0));
    common.map(|(count, words)| format!("; but {count} of the {} games {words}", summary.games)).collect()
}

pub(super) fn of(report: &Report) -> Vec<String> {
    let mut said = Vec::new();
    effects(report, &mut said);
    leader(report, &mut said);
    let pieces = report.positions.iter().filter(|row| row.kind == "piece" && row.term != "pawn");
    let worths: Vec<String> =
        pieces.filter_map(|row| Some(format!("{} like {:.1}", text::with_article(&row.term), row.pawns?))).collect();
    if !worths.is_empty() {
        said.push(format!(
            "In these games, counted in pawns, {} goes with winning. This is association, not cause.",
            listed(&worths)
        ));
    }

    let summary = &report.summary;
    if summary.games == 0 {
        said.push("No game is finished, so nothing can be concluded.".into());
    } else if report.marginals.is_empty() {
        // An experiment says nothing of the first move, since its random openings give away what that is worth.
        let share = |count: u64| 100.0 * count as f64 / summary.games as f64;
        let advantage = match report.white_advantage.elo {
            Some(_) => format!("; playing White is worth {} Elo", report.white_advantage),
            None => String::new(),
        };
        said.push(format!(
            "White won {:.0}% of the games and Black {:.0}%, and {:.0}% were drawn{advantage}.",
            share(summary.white_wins),
            share(summary.black_wins),
            share(summary.draws)
        ));
    }

    if let Some((model, (widest, more))) =
        report.model.as_ref().and_then(|model| Some((model, model.widest_margin.zip(model.more_games_needed)?)))
    {
        let wanted = model.wanted_margin;
        said.push(match more {
            0 if summary.apart_games > 0 => {
                format!("Every effect but the held ones is known to ± {widest:.1} Elo or better.")
            }
            0 => format!("Every effect is known to ± {widest:.1} Elo or better."),
            _ => format!(
                "Effects are known to ± {widest:.1} Elo or better. For ± {wanted}, play about {} more games{}.",
                more.next_multiple_of(100),
                if summary.screening_games > 0 { format!(", or run with --precision {wanted}") } else { String::new() }
            ),
        });
    }

    said
}

/// A factor with its Elo, and with what else sets it apart.
fn named(row: &Marginal) -> String {
    let stronger = if row.check == Some(Check::Depends) {
        format!(", but {} when stronger", row.stronger())
    } else {
        String::new()
    };
    let less = if row.direction == Some(Direction::Less) { "; less is better" } else { "" };
    format!("{} ({}{stronger}{less})", row.feature, row.finding.elo)
}

fn effects(report: &Report, said: &mut Vec<String>) {
    let mut say = |opening: &str, is_wanted: &dyn Fn(&Marginal) -> bool, closing: &str| {
        let mut rows =
            Vec::from_iter(report.marginals.iter().filter(|row| row.finding.elo.elo.is_some() && is_wanted(row)));
        if rows.iter().all(|row| direction(&row.finding) < 0) {
            rows.reverse();
        }

        let names = Vec::from_iter(rows.into_iter().map(named));
        if !names.is_empty() {
            said.push(format!("{opening} {}{closing}.", listed(&names)));
        }
    };

    let gains = |row: &Marginal| direction(&row.finding) > 0 && !row.held;
    let loses = |row: &Marginal| direction(&row.finding) < 0 && !row.held;
    let doubts = doubts(&report.summary);
    say("Measured apart, and on in all other games, since it decides nearly every game:", &|row| row.held, "");
    if let Some(limits) = &report.summary.check_limits {
        let holds = |row: &Marginal| row.check == Some(Check::Holds);
        say(
            &format!("What wins games, here and for a stronger player ({limits}):"),
            &|row| gains(row) && holds(row),
            &doubts,
        );
        say(
            "What wins games here, while the stronger player's games are too few to tell:",
            &|row| gains(row) && !holds(row),
            "",
        );
        say("What loses games, here and for the stronger player:", &|row| loses(row) && holds(row), "");
        say(
            "What loses games here, while the stronger player's games are too few to tell:",
            &|row| loses(row) && !holds(row),
            "",
        );
        say("What depends on the players' strength:", &|row| row.check == Some(Check::Depends), "");
    } else {
        say("What wins games, in Elo gained by switching it on:", &gains, &doubts);
        say("What loses games:", &loses, "");
    }

    let is_unclear = |row: &Marginal| direction(&row.finding) == 0 && !row.held && row.check != Some(Check::Depends);
    say("These games show no clear effect of", &is_unclear, "");

    if report.summary.check_limits.is_none() && report.marginals.iter().any(|row| row.direction.is_some()) {
        said.push("No stronger player has checked these effects, so they may hold only at this strength.".into());
    }

    let fitted = report.synergies.iter().filter(|row| row.finding.elo.elo.is_some()).count();

    for (wanted, opening) in [(1, "Worth more together than apart"), (-1, "Worth less together than apart")] {
        let mut rows: Vec<_> = report.synergies.iter().filter(|row| direction(&row.finding) == wanted).collect();
        if wanted < 0 {
            rows.reverse();
        }

        let mut names: Vec<String> = rows
            .iter()
            .take(NAMED_SYNERGIES)
            .map(|row| format!("{} with {} ({})", row.a, row.b, row.finding.elo))
            .collect();
        names.extend(
            rows.len().checked_sub(NAMED_SYNERGIES).filter(|&more| more > 0).map(|more| format!("{more} more")),
        );
        if !names.is_empty() {
            said.push(format!("{opening}: {}.", listed(&names)));
        }
    }

    if fitted > 0 && report.synergies.iter().all(|row| !row.finding.significant) {
        said.push(format!("No synergy stands out from chance, of the {fitted} tested."));
    }

    if !report.three_way.is_empty() {
        let real = report.three_way.iter().filter(|row| row.finding.significant).count();
        said.push(format!("Three-way terms that stand out from chance: {real} of {}.", report.three_way.len()));
    }
}

fn leader(report: &Report, said: &mut Vec<String>) {
    let summary = &report.summary;
    let ([first, second, ..], true) = (&report.leaderboard[..], summary.later_games() > 0) else {
        return;
    };

    let (Some(chance), Some(gap)) =
        (first.los_next, first.elo.elo.zip(second.elo.elo).map(|(first, second)| first - second))
    else {
        return;
    };

    let describe = |row: &Standing| match &row.agent.features[..] {
        _ if summary.screening_games == 0 => row.agent.name.clone(),
        [] => "everything off".into(),
        all if all.len() == report.marginals.len() => "everything on".into(),
        some => listed(some),
    };

    if gap == 0.0 {
        let [first, second] = [first, second].map(describe);
        said.push(match summary.screening_games {
            0 => format!("{first} and {second} tie for the lead."),
            _ => format!("Recommended: {first}. The final was a tie with {second}, and a tie goes to the smaller set."),
        });
        return;
    }

    let certainty = if chance >= CLEAR_LEAD { "clearly" } else { "but not clearly" };
    let shown_chance = if chance > 0.999 { "over 99.9".into() } else { format!("{:.1}", 100.0 * chance) };
    let lead = format!(
        "{gap:.0} Elo ahead of the runner-up, {certainty} (likelihood of superiority {shown_chance}%){}",
        doubts(summary)
    );
    said.push(match summary.screening_games {
        0 if summary.groups > 1 => format!("{} leads the largest group, {lead}.", describe(first)),
        0 => format!("{} leads, {lead}.", describe(first)),
        _ => format!("Recommended: {}. It won the final on fresh openings, {lead}.", describe(first)),
    });
}
