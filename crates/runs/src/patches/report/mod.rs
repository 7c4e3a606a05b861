//! The report on a patch test.

mod digest;
mod document;
mod partings;
mod words;

use std::path::Path;

use anyhow::Result;
use assay_analysis::{Fault, MatchDetails};
use assay_harness::plan::Plan;
use assay_harness::record::{self, HostRow, Record};
use assay_harness::runner::outlook;
use assay_pgn::RawGame;
use assay_render::{self as report, Elo, Section};
use assay_rules::Color;
use serde::{Deserialize, Serialize};

use crate::adjudicated::Adjudicated;
use crate::patches::design::Set;
use crate::patches::{Duel, Flaw, PatchBench, PatchFindings, PatchTest, Verdict};
use crate::publish::FORMAT;
use crate::{Kind, Report, Run};

/// One revision in `results.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PatchRow {
    pub(crate) name: String,
    pub(crate) verdict: Verdict,
    #[serde(flatten)]
    pub(crate) elo: Elo,
    /// Whether the Elo is an average over builds with and without the other patches.
    is_average: bool,
    llr: f64,
    /// Of the test that gave the verdict.
    pub(crate) games: u64,
    pentanomial: [u64; 5],
    /// From 1.
    stage: usize,
    commit: String,
    conflicts: Vec<String>,
    beaten_by: Option<String>,
    interferes_with: Vec<String>,
    bench: Option<u64>,
    is_bench_unchanged: bool,
    /// In percent.
    speed: Option<f64>,
    speed_low: Option<f64>,
    speed_high: Option<f64>,
    /// What keeps it from passing, whatever its Elo.
    flaw: Option<Flaw>,
    /// In the games of its verdict, by the side that had it.
    crashes: u64,
    time_losses: u64,
    /// For a commit from the past of the base: how far back it is.
    commits_back: Option<u64>,
    /// Its result as OpenBench writes it.
    digest: String,
}

/// A test between two builds.
#[derive(Default, Serialize)]
struct DuelRow {
    purpose: String,
    player: String,
    opponent: String,
    verdict: Verdict,
    #[serde(flatten)]
    elo: Elo,
    elo0: f64,
    elo1: f64,
    llr: f64,
    games: u64,
    pentanomial: [u64; 5],
}

#[derive(Serialize)]
struct Confirmation {
    patches: Vec<String>,
    falls_short: bool,
    #[serde(flatten)]
    test: DuelRow,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    games: u64,
    #[serde(flatten)]
    endings: Adjudicated,
    warnings: Vec<String>,
    base: String,
    base_commit: String,
    elo0: f64,
    elo1: f64,
    model: &'static str,
    alpha: f64,
    beta: f64,
    patches: Vec<PatchRow>,
    confirmation: Option<Confirmation>,
    tests: Vec<DuelRow>,
    matches: Vec<MatchDetails>,
    faults: Vec<Fault>,
    hosts: Vec<HostRow>,
    #[serde(skip)]
    remarks: Vec<String>,
    /// Whether no two share a build, whatever git says of them.
    #[serde(skip)]
    are_rivals: bool,
}

fn hundredths(value: f64) -> f64 {
    (100.0 * value).round() / 100.0 + 0.0
}

impl DuelRow {
    fn new(duel: &Duel) -> DuelRow {
        let [player, opponent] = duel.players.clone();
        let [elo0, elo1] = duel.hypotheses.map(hundredths);
        DuelRow {
            purpose: duel.purpose.clone(),
            verdict: duel.verdict,
            elo: duel.tally.estimate().into(),
            llr: hundredths(duel.llr),
            games: duel.tally.played(),
            pentanomial: duel.tally.pentanomial,
            player,
            opponent,
            elo0,
            elo1,
        }
    }
}

fn patch_row(test: &PatchTest, findings: &PatchFindings, benches: &[PatchBench], place: usize) -> PatchRow {
    let patches = test.config().patches();
    let outcome = &findings.patches[place];
    let bench = benches.iter().find(|bench| bench.name == patches[place].name);
    let speed = |end: usize| bench.and_then(|bench| bench.speed).map(|speed| hundredths(speed[end]));

    // One that interferes alone does so with the rest of the set as a whole.
    let set = findings.confirmation.iter().flat_map(|(set, _)| set.iter().copied());
    let others: Vec<usize> =
        set.filter(|&other| other != place && findings.patches[other].verdict == Verdict::Pass).collect();
    let has_partner = others.iter().any(|&other| findings.patches[other].interferes);
    let is_partner = |&&other: &&usize| outcome.interferes && (findings.patches[other].interferes || !has_partner);

    PatchRow {
        name: patches[place].name.clone(),
        verdict: outcome.verdict,
        elo: outcome.elo.into(),
        is_average: outcome.is_average,
        llr: hundredths(outcome.llr),
        games: outcome.tally.played(),
        pentanomial: outcome.tally.pentanomial,
        stage: outcome.stage + 1,
        commit: patches[place].commit.clone(),
        conflicts: patches[place].conflicts.clone(),
        beaten_by: outcome.beaten_by.map(|winner| patches[winner].name.clone()),
        interferes_with: others.iter().filter(is_partner).map(|&other| patches[other].name.clone()).collect(),
        bench: bench.map(|bench| bench.nodes),
        is_bench_unchanged: bench.is_some_and(|bench| bench.nodes == bench.base_nodes),
        speed: speed(0),
        speed_low: speed(1),
        speed_high: speed(2),
        flaw: outcome.flaw,
        crashes: outcome.tally.crashes[0],
        time_losses: outcome.tally.time_losses()[0],
        commits_back: patches[place].commits_behind.filter(|_| patches[place].is_past),
        digest: digest::digest(
            outcome,
            &test.players.player(Set::of(place), outcome.stage).engine,
            test.config().hypotheses(),
        ),
    }
}

/// The side that has a patch in a game, if just one has.
fn side_of(test: &PatchTest, patch: usize, game: &RawGame) -> Option<Color> {
    let [white, black] = ["White", "Black"].map(|side| test.has_patch(&game.tag(side).unwrap_or_default(), patch));
    (white != black).then(|| Color::from_white(white))
}

/// Each patch's games against builds that lack it.
fn match_details(test: &PatchTest) -> Result<Vec<MatchDetails>> {
    let patches = test.config().patches();
    let details = patches.iter().map(|patch| {
        let opponent =
            if patches.len() == 1 { test.config().base()[0].into() } else { format!("without {}", patch.name) };
        MatchDetails::new(&patch.name, &opponent)
    });
    MatchDetails::read(details.collect(), &[record::games_file(test.path())], |patch, game| side_of(test, patch, game))
}

fn results(test: &PatchTest, findings: &PatchFindings, record: &Record) -> Result<Results> {
    let config = test.config();
    let benches = test.benches()?;
    let patches: Vec<PatchRow> =
        (0..findings.patches.len()).map(|place| patch_row(test, findings, &benches, place)).collect();
    let confirmation = findings.confirmation.as_ref().map(|(set, duel)| Confirmation {
        patches: set.iter().map(|&place| patches[place].name.clone()).collect(),
        falls_short: findings.falls_short,
        test: DuelRow::new(duel),
    });

    let [base, base_commit] = config.base().map(String::from);
    let [elo0, elo1] = config.hypotheses();
    let [alpha, beta] = config.error_rates();
    Ok(Results {
        format: FORMAT,
        games: findings.games,
        endings: Adjudicated::of(test)?,
        warnings: [words::warnings(test, findings), record.provenance.hosts.warnings()].concat(),
        hosts: record.provenance.hosts.rows(),
        model: if config.is_normalized() { "normalized" } else { "logistic" },
        tests: findings.duels.iter().map(DuelRow::new).collect(),
        matches: match_details(test)?,
        faults: Fault::read(&record::games_file(test.path()))?,
        remarks: words::remarks(test, findings),
        are_rivals: config.has_sides() || config.patches().iter().any(|patch| patch.is_past),
        base,
        base_commit,
        elo0,
        elo1,
        alpha,
        beta,
        patches,
        confirmation,
    })
}

pub(super) fn write(test: &PatchTest, findings: PatchFindings, out: &Path) -> Result<Report> {
    let record = test.folder().read()?;
    let results = results(test, &findings, &record)?;
    let path =
        crate::course(&outlook(test, &record)?.readings).map(|path| Section { title: "The path of the LLR", ..path });
    let looks = path.into_iter().chain(Some(partings::partings(test)?).filter(|section| !section.diagrams.is_empty()));

    let brief = document::brief(&results, &test.conditions().describe());
    let mut written = Report::write(out, &results, brief, |document| document::complete(document, &results, looks))?;
    written.is_failure = !findings.is_pass();

    report::write_table(&out.join("csv/patches.csv"), &results.patches)?;
    report::write_table(&out.join("csv/tests.csv"), &results.tests)?;
    Ok(written)
}
