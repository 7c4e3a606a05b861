//! Factors with three or more levels. Each further level is a term of the model, named `factor=level`.

use assay_stats::Estimate;

use crate::model::{Level, Report};

/// For each such factor, the bits of its further levels.
pub(super) fn groups(terms: &[String]) -> Vec<u64> {
    let factor = |term: &'_ String| term.split_once('=').map(|parts| parts.0.to_owned());
    let group = |name: String| {
        terms.iter().zip(0..).filter(|(term, _)| factor(term).as_ref() == Some(&name)).map(|(_, bit)| 1 << bit).sum()
    };

    let mut groups: Vec<u64> = terms.iter().filter_map(factor).map(group).collect();
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// Lists each factor's levels against its first. `first_levels` is the tag that names those.
pub(super) fn add(terms: &[String], first_levels: &str, report: &mut Report) {
    for (factor, first) in first_levels.split(',').filter_map(|term| term.split_once('=')) {
        let level = |term: &String| {
            let level = term.strip_prefix(factor)?.strip_prefix('=')?;
            let effect = report.marginals.iter().find(|row| row.feature == *term)?;
            Some(Level { factor: factor.into(), level: level.into(), elo: effect.finding.elo })
        };
        let further: Vec<Level> = terms.iter().filter_map(level).collect();

        report.levels.push(Level {
            factor: factor.into(),
            level: first.into(),
            elo: Some(Estimate::new(0.0, 0.0)).into(),
        });
        report.levels.extend(further);
    }
}
