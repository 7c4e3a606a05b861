//! What a patch test's figures mean, and what could make them false.

use assay_common::text::{counted, listed};
use assay_harness::plan::Plan;

use super::{PatchRow, Results};
use crate::Kind;
use crate::patches::{Flaw, PatchFindings, PatchTest, Verdict, sides};

const REPEAT_ADVICE: &str = "use a larger book, or the built-in one";

pub(super) fn warnings(test: &PatchTest, findings: &PatchFindings) -> Vec<String> {
    let [base, base_commit] = test.config().base();
    let mut warnings = test.conditions().warnings();

    for (patch, outcome) in test.config().patches().iter().zip(&findings.patches) {
        let name = &patch.name;
        if patch.commit == base_commit && !test.config().has_sides() {
            warnings.push(format!("{name} is the same commit as the base, {base}; --base names another."));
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

/// What the reader must know of how the revisions played.
pub(super) fn remarks(test: &PatchTest, findings: &PatchFindings) -> Vec<String> {
    let [base, _] = test.config().base();
    let mut remarks = Vec::from_iter(test.config().patches().iter().filter_map(|patch| patch.remark(base)));
    let config = test.config();
    let sides = [("The base", &config.base_options), ("The other side", &config.patch_options)];
    for (side, options) in sides.into_iter().filter(|side| !side.1.is_empty()) {
        remarks.push(format!("{side} plays with {}.", sides::in_words(options)));
    }
    if let Some(network) = &config.network_of_base {
        remarks.push(format!("The base plays with the network {}.", network.file.display()));
    }

    if findings.has_base_crashed {
        remarks.push(format!(
            "The base, {base}, crashed or moved illegally too, so a fault may be older than these patches."
        ));
    }
    remarks
}

fn about_its_flaw(patch: &PatchRow) -> Option<String> {
    const WHERE: &str = "The report lists the games, each with a command that repeats the fault.";
    let name = &patch.name;
    Some(match patch.flaw? {
        Flaw::Crashes => format!("{name} crashed, hung or moved illegally, so it cannot pass at any Elo. {WHERE}"),
        Flaw::CrashesWithOthers => format!(
            "A build of {name} with other patches crashed, hung or moved illegally. None of them did so alone, so it \
             has no verdict. {WHERE}"
        ),
        Flaw::LosesOnTime => {
            format!(
                "{name} lost {} on time, far more than its opponent, so it cannot pass at any Elo.",
                counted(patch.time_losses, "game")
            )
        }
    })
}

fn about_one(patch: &PatchRow, results: &Results) -> Vec<String> {
    let name = &patch.name;
    let mut said = Vec::from_iter(about_its_flaw(patch));
    if patch.is_bench_unchanged {
        said.push(format!("The bench of {name} is unchanged, so its search is the base's in those positions."));
    }
    if patch.verdict == Verdict::Undecided && patch.flaw.is_none() {
        said.push(format!("{name} has no verdict yet. To continue, run it again with a higher --max-games."));
    }
    if let Some(winner) = &patch.beaten_by {
        said.push(format!("{name} gains too, but lost its race against {winner}."));
    }

    // Each conflict is named once, by the earlier of its two.
    let place = |name: &String| results.patches.iter().position(|other| other.name == *name);
    let later: Vec<&String> = patch.conflicts.iter().filter(|other| place(other) > place(name)).collect();
    if !later.is_empty() && !results.are_rivals {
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
    conclusions.extend(results.remarks.iter().cloned());
    conclusions.push(results.endings.sentence());
    conclusions
}
