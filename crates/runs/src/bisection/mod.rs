//! Bisection: finding the commit that lost Elo.

mod belief;
mod config;
mod plan;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use assay_harness::builds::{Content, Repository};
use assay_harness::plan::{Conditions, Halt, Listener, Plan, Player, Rounds};
use assay_harness::record::RunFolder;
pub use config::BisectionConfig;
pub use plan::{BisectionFindings, Finding};

use crate::settings::HasCommon;
use crate::{About, Kind, Report, Site, settings};

/// A bisection whose settings have been checked.
pub struct Bisection {
    config: BisectionConfig,
    /// One for each commit. It is built when it first plays.
    players: Vec<Player>,
    folder: RunFolder,
    conditions: Conditions,
}

impl Plan for Bisection {
    type Findings = BisectionFindings;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<BisectionFindings, Halt> {
        self.config.method().play(rounds, &|commit| self.players[commit].clone())
    }

    fn is_done_with_engines(&self, findings: &BisectionFindings) -> bool {
        findings.finding != Finding::Undecided
    }
}

impl Kind for Bisection {
    type Config = BisectionConfig;

    const ABOUT: About = About {
        noun: "bisection",
        settings: "bisect.toml",
        verb: Some("test"),
        growing: &["max_games"],
        outputs: &[],
        marks: &["bisect"],
    };

    fn new(config: BisectionConfig, site: Site, _: &mut Listener) -> Result<Bisection> {
        let config = config.resolve(site.catalogue)?;
        let home =
            if config.out.is_some() { PathBuf::new() } else { Repository::open(config.repository())?.runs_folder() };
        let folder = Bisection::ABOUT.folder(&config, &home.join("bisect"), settings::portable)?;

        let (builds, model) = (config.common().builds()?, config.common().built_engine()?);
        let player = |commit: &str| {
            Player::of(&Arc::new(builds.player(&model, &format!("{commit:.10}"), Content::Commit(commit.into()))))
        };
        let players = Vec::from_iter(config.commits.iter().map(|commit| player(&commit.commit)));

        let ends = [0, players.len() - 1].map(|place| players[place].engine.clone());
        let mut conditions = config.common().conditions("assay test --bisect", ends.into())?;
        conditions.judge = config.common().judge_spec(&model.limits, site.catalogue);
        conditions.builds = Some(builds);
        // A commit that crashes has lost Elo.
        conditions.bears_faults = true;
        Ok(Bisection { config, players, folder, conditions })
    }

    fn config(&self) -> &BisectionConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn write(&self, findings: BisectionFindings, out: &Path) -> Result<Report> {
        report::write(self, &findings, out)
    }
}
