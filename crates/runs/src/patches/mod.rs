//! Patch tests: from git revisions to verdicts, several in the same games.

mod benches;
mod config;
mod design;
mod faults;
mod findings;
mod method;
mod players;
mod report;
mod revisions;
mod screen;
mod sides;
#[cfg(test)]
mod simulation;

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::builds::Repository;
use assay_harness::plan::{Conditions, Halt, Listener, PairTally, Plan, Rounds, RunEvent};
use assay_harness::record::RunFolder;
use assay_harness::runner::{Runner, Session};
pub use benches::PatchBench;
pub(crate) use config::Bounds;
pub use config::TestConfig;
pub use findings::{Duel, Flaw, PatchFindings, PatchOutcome, Verdict};
use method::Method;
use players::Players;
pub(crate) use report::PatchRow;
pub use revisions::Patch;

use crate::settings::{
    HasCommon, {self},
};
use crate::{About, Kind, Report, Site};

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

/// A network counts by its hash.
fn forget_place(network: Option<&mut toml::Value>) {
    network.and_then(toml::Value::as_table_mut).and_then(|network| network.remove("file"));
}

/// The keys that decide the games and the verdicts.
fn decisive_keys(settings: &toml::Table) -> toml::Table {
    let mut keys = settings::portable(settings);
    keys.remove("bench");
    for patch in keys.get_mut("patches").and_then(toml::Value::as_array_mut).into_iter().flatten() {
        patch.as_table_mut().and_then(|patch| patch.remove("commits_behind"));
        forget_place(patch.get_mut("network"));
    }
    forget_place(keys.get_mut("network_of_base"));
    keys
}

impl PatchTest {
    /// What `bench` said about each patch before the first game.
    pub fn benches(&self) -> Result<Vec<PatchBench>> {
        Ok(benches::read(&self.folder.path)?.unwrap_or_default())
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
        self.method.play(rounds, &|set, limit| self.players.player(set, limit))
    }

    fn is_done_with_engines(&self, findings: &PatchFindings) -> bool {
        let is_settled =
            |verdict: Verdict, tally: &PairTally| verdict != Verdict::Undecided && tally.forfeits == [0, 0];
        findings.patches.iter().all(|patch| is_settled(patch.verdict, &patch.tally))
            && findings.duels.iter().all(|duel| is_settled(duel.verdict, &duel.tally))
    }
}

impl Kind for PatchTest {
    type Config = TestConfig;

    const ABOUT: About = About {
        noun: "patch test",
        settings: "test.toml",
        verb: Some("test"),
        growing: &["max_games"],
        outputs: &[],
        marks: &["revisions", "patches", "networks", "base_network", "patch_options", "base_options"],
    };

    fn new(config: TestConfig, site: Site, _: &mut Listener) -> Result<PatchTest> {
        let config = config.resolve(site.catalogue)?;
        let home =
            if config.out.is_some() { PathBuf::new() } else { Repository::open(config.repository())?.runs_folder() };
        let folder = PatchTest::ABOUT.folder(&config, &home.join(config.usual_name()), decisive_keys)?;

        let players = Players::new(&config)?;
        let mut conditions = config.common().conditions("assay test", players.alone())?;
        conditions.judge = config.common().judge_spec(&conditions.engines[0].limits, site.catalogue);
        conditions.builds = Some(players.builds.clone());
        conditions.kept_engines = KEPT_ENGINES;
        let method = config.method()?;
        Ok(PatchTest { folder, config, conditions, players, method })
    }

    fn config(&self) -> &TestConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn write(&self, findings: Self::Findings, out: &Path) -> Result<Report> {
        report::write(self, findings, out)
    }

    /// Builds and benches every patch, and only then makes the folder.
    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        self.folder.check()?;
        if self.folder.exists() && benches::read(&self.folder.path)?.is_some() {
            return Ok(());
        }

        self.folder.outputs().check(&[benches::FILE])?;
        for remark in self.config.patches.iter().filter_map(|patch| patch.remark(self.config.base()[0])) {
            listener(RunEvent::Step(remark));
        }
        Runner::new(&self.conditions, session, &mut |event| listener(event)).check()?;
        let benches = benches::measure(&self.config, &self.players, &session.stop, listener)?;

        self.folder.claim(self.conditions.variant)?;
        crate::project::remember(self.config.repository(), &self.folder.path)?;
        benches::write(&self.folder, benches)
    }
}
