//! Patch tests: from git revisions to verdicts, several in the same games.

mod benches;
mod config;
mod design;
mod faults;
mod findings;
mod history;
mod method;
mod players;
mod revisions;
mod screen;
#[cfg(test)]
mod simulation;

use std::path::Path;

use anyhow::Result;
pub use benches::PatchBench;
pub use config::TestConfig;
pub use findings::{Duel, Flaw, PatchFindings, PatchOutcome, Verdict};
pub use history::{remember, test_folders};
use method::Method;
use players::Players;
pub use revisions::Patch;

use crate::builds::Repository;
use crate::plan::{Conditions, Halt, Listener, PairTally, Plan, Rounds, RunEvent};
use crate::record::{Manifest, RunFolder};
use crate::runner::{Runner, Session, SlurmJob, Stored};
use crate::settings::{self, Catalogue};
use crate::stop::Stop;

/// The processes that a worker keeps: those of its game, and those of the one before.
const KEPT_ENGINES: usize = 4;

/// A patch test whose settings have been checked.
pub struct PatchTest {
    config: TestConfig,
    folder: RunFolder,
    conditions: Conditions,
    players: Players,
    method: Method,
}

/// The keys that decide the games and the verdicts.
fn decisive_keys(settings: &toml::Table) -> toml::Table {
    let mut keys = settings::portable(settings);
    keys.remove("bench");
    for patch in keys.get_mut("patches").and_then(toml::Value::as_array_mut).into_iter().flatten() {
        patch.as_table_mut().and_then(|patch| patch.remove("commits_behind"));
    }
    keys
}

impl PatchTest {
    /// The name of the resolved config in a test's folder.
    pub const CONFIG: &str = "test.toml";

    /// Checks a config and pins its revisions. Nothing is built or written yet.
    pub fn new(config: TestConfig, catalogue: &Catalogue) -> Result<PatchTest> {
        let mut config = config.resolve(catalogue)?;
        let mut keys = decisive_keys(&toml::Table::try_from(&config)?);
        keys.remove("max_games");
        config.id = Some(settings::fingerprint(&keys)?);

        let path = match &config.out {
            Some(out) => out.clone(),
            None => Repository::open(config.repository())?.runs_folder().join(config.usual_name()),
        };
        let stored = config.clone().with_common(config.common().for_folder(&path));
        let manifest = Manifest {
            file: PatchTest::CONFIG,
            noun: "patch test",
            settings: toml::Table::try_from(stored)?,
            decisive: decisive_keys,
            growing: &["max_games"],
            outputs: &[],
        };

        let players = Players::new(&config)?;
        let mut conditions = Conditions::of_config("assay test", players.alone(), &config.common())?;
        conditions.judge = config.common().judge_spec(&conditions.engines[0].limits, catalogue);
        conditions.builds = Some(players.builds.clone());
        conditions.kept_engines = KEPT_ENGINES;
        let method = config.method()?;
        Ok(PatchTest { folder: RunFolder { path, manifest }, config, conditions, players, method })
    }

    pub fn config(&self) -> &TestConfig {
        &self.config
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    /// What `bench` said about each patch before the first game.
    pub fn benches(&self) -> Result<Vec<PatchBench>> {
        Ok(benches::read(self.folder())?.unwrap_or_default())
    }

    /// Whether the player of this name has a patch, given by its place.
    pub fn has_patch(&self, player: &str, patch: usize) -> bool {
        players::has_patch(player, &self.config.patches[patch].name)
    }
}

impl Plan for PatchTest {
    type Findings = PatchFindings;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<PatchFindings, Halt> {
        self.method.play(rounds, &|set, limit| self.players.seat(set, limit))
    }

    fn is_done_with_engines(&self, findings: &PatchFindings) -> bool {
        let is_settled =
            |verdict: Verdict, tally: &PairTally| verdict != Verdict::Undecided && tally.forfeits == [0, 0];
        findings.patches.iter().all(|patch| is_settled(patch.verdict, &patch.tally))
            && findings.duels.iter().all(|duel| is_settled(duel.verdict, &duel.tally))
    }
}

impl Stored for PatchTest {
    fn job(&self) -> SlurmJob<'_> {
        SlurmJob { folder: &self.folder, verb: "test", by_rounds: true }
    }

    fn session(&self, stop: &Stop) -> Session {
        Session::of_config(&self.config.common(), stop)
    }

    /// Builds and benches every patch, and only then makes the folder.
    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        self.folder.check()?;
        if self.folder.exists() && benches::read(self.folder())?.is_some() {
            return Ok(());
        }

        self.folder.outputs().check(&[benches::FILE])?;
        for remark in self.config.patches.iter().filter_map(|patch| patch.remark(self.config.base()[0])) {
            listener(RunEvent::Step(remark));
        }
        Runner::new(&self.conditions, session, &mut |event| listener(event)).check()?;
        let benches = benches::measure(&self.config, &self.players, &session.stop, listener)?;

        self.folder.claim(self.conditions.variant)?;
        history::remember(self.config.repository(), self.folder())?;
        benches::write(&self.folder, benches)
    }
}
