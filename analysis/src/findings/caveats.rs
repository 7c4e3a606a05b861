//! Warnings about the games themselves.

use super::some_of;
use crate::model::{Reading, Report};
use crate::read::{MAX_FINGERPRINTS, Tally};

pub(super) fn add(tally: &Tally, reading: &Reading, report: &mut Report) {
    let summary = &report.summary;
    let warnings = &mut report.warnings;
    if reading.unreadable > 0 {
        let named = if reading.unreadable > reading.problems.len() as u64 { "; the first are named here" } else { "" };
        warnings.push(format!("Games that could not be read or verified are left out: {}{named}.", reading.unreadable));
    }

    warnings.extend(reading.problems.iter().cloned());

    let compared = summary.games.min(MAX_FINGERPRINTS as u64);
    let counted = [
        (summary.unfinished, true, "Unfinished games are left out", ""),
        (tally.byes, true, "Byes are left out", ""),
        (tally.unrated, true, "Games with an unknown player are not rated", ""),
        (tally.copies, true, "Games that stand in the input twice are counted once", ""),
        (
            summary.faults,
            true,
            "Games decided by an engine's fault, such as a crash or a loss on time",
            " They count as they were scored; `assay analyze --no-forfeits` leaves them out.",
        ),
        (
            summary.duplicates,
            summary.is_common(summary.duplicates),
            "Games that repeat another move for move",
            " A repeat is no new evidence, so the intervals are too narrow; use more varied openings.",
        ),
        (
            summary.cut_off,
            summary.is_common(summary.cut_off),
            "Games cut off by the ply limit and scored as draws",
            " That shrinks every difference; raise the limit.",
        ),
    ];

    for (count, _, what, advice) in counted.into_iter().filter(|row| row.0 > 0 && row.1) {
        warnings.push(format!("{what}: {count}.{advice}"));
    }

    let conditions = &tally.conditions;
    let kinds = [
        (&conditions.limits, "limits or time controls"),
        (&conditions.options, "engine options"),
        (&conditions.factor_lists, "lists of factors"),
        (&conditions.meanings, "factor levels"),
        (&conditions.engines, "engine builds"),
    ];

    for (values, kind) in
        kinds.map(|(labels, kind)| (labels.values(), kind)).into_iter().filter(|(values, _)| values.len() > 1)
    {
        warnings.push(format!("Games under different {kind} are pooled: {}.", some_of(values)));
    }

    let mut changed = tally
        .players
        .iter()
        .filter(|player| player.identity.has_changed || (player.engine.has_changed && player.levels.is_none()))
        .map(|player| &player.name)
        .peekable();
    if changed.peek().is_some() {
        warnings.push(format!("Different engine builds are pooled under one name: {}.", some_of(changed)));
    }

    if tally.has_too_many_factors {
        warnings.push(format!(
            "The agents have more than {} features between them, so no effects are fitted.",
            assay_stats::MAX_FACTORS
        ));
    }

    if summary.is_unranked() && summary.games > 0 {
        warnings.push(
            "There is no leaderboard: the run has no final, and each agent played too few games of the screen to be ranked."
                .into(),
        );
    }

    if summary.games > compared {
        report.notes.push(format!("Duplicates are counted among the first {MAX_FINGERPRINTS} games."));
    }

    let described = [
        ("Engine", &conditions.engines),
        ("Shared options", &conditions.options),
        ("Factor levels, from off to on", &conditions.meanings),
    ];

    for (title, labels) in described {
        report.notes.extend(labels.values().first().map(|value| format!("{title}: {value}.")));
    }
}
