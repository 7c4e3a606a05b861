//! What a patch test's figures mean, and what could make them false.

use assay_harness::lab::{PatchFindings, PatchTest, Plan, Verdict};
use assay_text::listed;

use super::{PatchRow, Results};

const REPEAT_ADVICE: &str = "use a larger book, or the built-in one";

pub(super) fn warnings(test: &PatchTest, findings: &PatchFindings) -> Vec<String> {
    let [base, base_commit] = test.config().base();
    let mut warnings = test.conditions().warnings();

    for (patch, outcome) in test.config().patches().iter().zip(&findings.patches) {
        let name = &patch.name;
        if patch.commit == base_commit {
            warnings.push(format!("{name} is the same commit as the base, {base}; --base names another."));
        } else if patch.is_behind && !patch.is_merged {
            warnings.push(format!(
                "{name} lacks commits that {base} has, and played as it is, so their loss counts in its Elo. \
                 Rebase it to measure it alone."
            ));
        }

        let player = if outcome.is_average { format!("The side with {name}") } else { name.clone() };
        let opponent = if outcome.is_average { format!("The side without {name}") } else { base.into() };
        warnings.extend(outcome.tally.warnings([&player, &opponent], REPEAT_ADVICE));
    }

    for duel in &findings.duels {
        warnings.extend(duel.tally.warnings(duel.players.each_ref().map(String::as_str), REPEAT_ADVICE));
    }
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

fn about_one(patch: &PatchRow, results: &Results) -> Vec<String> {
    let name = &patch.name;
    let mut said = Vec::new();
    if patch.is_bench_unchanged {
        said.push(format!("The bench of {name} is unchanged, so its search is the base's in those positions."));
    }
    if patch.verdict == Verdict::Undecided {
        said.push(format!("{name} has no verdict yet. Unless its games only repeat, a higher --max-games goes on."));
    }
    if let Some(winner) = &patch.beaten_by {
        said.push(format!("{name} gains too, but lost its race against {winner}."));
    }

    // Each conflict is named once, by the earlier of its two.
    let place = |name: &String| results.patches.iter().position(|other| other.name == *name);
    let later: Vec<&String> = patch.conflicts.iter().filter(|other| place(other) > place(name)).collect();
    if !later.is_empty() {
        said.push(format!(
            "{name} conflicts with {}, or shares its commits, so they were tested as alternatives.",
            listed(&later)
        ));
    }
    said
}

fn about_the_set(results: &Results) -> Option<String> {
    let confirmation = results.confirmation.as_ref().filter(|confirmation| confirmation.patches.len() > 1)?;
    let names = listed(&confirmation.patches);
    let together = format!("Together, {names} are worth {} Elo on fresh games", confirmation.test.elo);

    let in_set = || results.patches.iter().filter(|patch| confirmation.patches.contains(&patch.name));
    let those =
        |is_so: fn(&PatchRow) -> bool| Vec::from_iter(in_set().filter(|patch| is_so(patch)).map(|patch| &patch.name));
    let interfering = those(|patch| !patch.interferes_with.is_empty());
    let failed = those(|patch| patch.verdict == Verdict::Fail);

    if !confirmation.falls_short {
        let is_confirmed = confirmation.test.verdict == Verdict::Pass;
        return Some(format!(
            "{together}, which {}.",
            if is_confirmed { "confirms them" } else { "does not confirm them yet" }
        ));
    }

    let mut said = format!("{together}, which falls short of the parts.");
    if !failed.is_empty() {
        said += &format!(" Tested alone, {} failed.", listed(&failed));
    }
    said += &match &interfering[..] {
        [] if failed.is_empty() => " Each still passes on top of the others, so their gains overlap.".into(),
        [] => String::new(),
        [only] => format!(" {only} interferes with the others: it passes alone, and fails on top of them."),
        several => format!(" {} interfere: each passes alone, and fails on top of the others.", listed(several)),
    };
    Some(said)
}

pub(super) fn conclusions(results: &Results) -> Vec<String> {
    let mut conclusions = Vec::new();
    for (verdict, one, several) in [(Verdict::Pass, "passes", "pass"), (Verdict::Fail, "fails", "fail")] {
        let names =
            Vec::from_iter(results.patches.iter().filter(|patch| patch.verdict == verdict).map(|patch| &patch.name));
        if !names.is_empty() {
            conclusions.push(format!("{} {}.", listed(&names), if names.len() == 1 { one } else { several }));
        }
    }

    conclusions.extend(about_the_set(results));
    conclusions.extend(results.patches.iter().flat_map(|patch| about_one(patch, results)));
    conclusions
}
