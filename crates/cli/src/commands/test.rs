//! `assay test`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_runs::Config;
use assay_runs::patches::{PatchTest, TestConfig};

use super::session::{self, Part};
use crate::output::say;
use crate::values;

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// Branches, tags or commits; `.` for the uncommitted work. A .toml file among them is the config [default: the
    /// repository's assay.toml]
    #[arg(value_name = "REV")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    revisions: Vec<String>,
    /// The git repository [default: the one that you are in]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// What they are tested against [default: main, master or trunk]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Play a revision that is behind the base as it is, and not merged onto the base
    #[arg(long = "no-merge", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    merge: bool,
    /// `gain` is 0,5 Elo and `simplify` -5,0; or give two numbers [default: gain]
    #[arg(long, allow_hyphen_values = true)]
    bounds: Option<String>,
    /// The Elo at which a patch should fail
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    elo0: Option<f64>,
    /// The Elo at which it should pass
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    elo1: Option<f64>,
    /// The scale of the bounds [default: logistic]
    #[arg(long, value_parser = ["logistic", "normalized"])]
    model: Option<String>,
    /// The chance of a wrong pass [default: 0.05]
    #[arg(long, value_name = "P")]
    alpha: Option<f64>,
    /// The chance of a wrong failure [default: 0.05]
    #[arg(long, value_name = "P")]
    beta: Option<f64>,
    /// Leave a stage undecided after the round that reaches this many games
    #[arg(long, alias = "games", value_name = "N")]
    max_games: Option<u64>,
    /// What passes must pass again at this time control
    #[arg(long, value_name = "T")]
    second_tc: Option<String>,
    /// Or again at this many nodes
    #[arg(long, value_name = "N", conflicts_with = "second_tc")]
    second_nodes: Option<u64>,
    /// Do not run `bench`, or check a commit's `Bench:` line
    #[arg(long = "no-bench", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    bench: bool,
    #[command(flatten)]
    #[serde(flatten)]
    games: values::MatchFlags,
    /// An option for every build, such as Hash=16
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    #[serde(skip)]
    options: Vec<(String, String)>,
}

impl Settings {
    pub(super) fn test(mut self) -> Result<PatchTest> {
        let is_config = |word: &mut String| word.to_lowercase().ends_with(".toml");
        let configs: Vec<String> = self.revisions.extract_if(.., is_config).collect();
        ensure!(configs.len() < 2, "a test takes one config, and not {}", configs.join(" and "));

        let config = match configs.first() {
            Some(path) => TestConfig::load(Path::new(path))?,
            None => TestConfig::of_project(self.repo.as_deref().unwrap_or(Path::new(".")))?,
        };
        session::open(config.overridden(&self)?.overridden(&values::engine_keys(None, &self.options))?)
    }
}

/// Test git revisions of your engine against its base, several in the same games. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "It builds them with the repository's own commands, outside the work tree. Without a limit, \
    games are at 8+0.08.\n\nExamples:\n  assay test my-branch\n  assay test . --bounds simplify --nodes 20000\n  \
    assay test lmr razoring history --second-tc 40+0.4")]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
    /// Fail unless every revision passes, for CI
    #[arg(long, conflicts_with = "shard")]
    require_pass: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let Some(report) = session::play_quietly(args.settings.test()?, &args.part)? else { return Ok(()) };
    let said = say(report.summary);
    ensure!(!report.is_failure || !args.require_pass, "not every revision passed, which --require-pass asks for");
    Ok(said?)
}
