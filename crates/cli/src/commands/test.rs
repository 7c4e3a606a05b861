//! `assay test`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_runs::bisection::{Bisection, BisectionConfig};
use assay_runs::patches::{PatchTest, TestConfig};
use assay_runs::{Config, Run};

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
    /// An option for the patch alone. With this or one of the next three, a revision may be its own base [default REV: HEAD]
    #[arg(long = "patch-option", value_name = "NAME=VALUE", value_parser = values::option)]
    #[serde(serialize_with = "as_table", skip_serializing_if = "Vec::is_empty")]
    patch_options: Vec<(String, String)>,
    /// An option for the base alone
    #[arg(long = "base-option", value_name = "NAME=VALUE", value_parser = values::option)]
    #[serde(serialize_with = "as_table", skip_serializing_if = "Vec::is_empty")]
    base_options: Vec<(String, String)>,
    /// A network for the patch, as EVALFILE. Several are raced
    #[arg(long = "network", value_name = "FILE")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    networks: Vec<PathBuf>,
    /// A network for the base
    #[arg(long, value_name = "FILE")]
    base_network: Option<PathBuf>,
    /// Find the commit that lost Elo between two
    #[arg(long, value_name = "GOOD..BAD", conflicts_with_all = NOT_FOR_BISECTION)]
    bisect: Option<String>,
    /// The least loss that a bisection looks for [default: 5]
    #[arg(long, value_name = "ELO", requires = "bisect")]
    loss: Option<f64>,
    /// A commit that a bisection leaves out, as one that does not build
    #[arg(long, value_name = "REV", requires = "bisect")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skip: Vec<String>,
}

const NOT_FOR_BISECTION: [&str; 11] = [
    "base",
    "merge",
    "bench",
    "model",
    "beta",
    "second_tc",
    "second_nodes",
    "patch_options",
    "base_options",
    "networks",
    "base_network",
];

fn as_table<S: serde::Serializer>(options: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(std::collections::BTreeMap::from_iter(options.iter().cloned()))
}

impl Settings {
    pub(super) fn test(mut self) -> Result<Box<dyn Run>> {
        let is_config = |word: &mut String| word.to_lowercase().ends_with(".toml");
        let configs: Vec<String> = self.revisions.extract_if(.., is_config).collect();
        ensure!(configs.len() < 2, "a test takes one config, and not {}", configs.join(" and "));

        let file = configs.first().map(Path::new);
        let engine = values::engine_keys(None, &self.options);
        let own_keys = file.map(assay_runs::settings::load::<toml::Table>).transpose()?.unwrap_or_default();
        let config = || {
            file.map_or_else(
                || TestConfig::of_project(self.repo.as_deref().unwrap_or(Path::new("."))),
                TestConfig::load,
            )
        };

        let bisection = match file.filter(|_| own_keys.contains_key("bisect")) {
            Some(file) => BisectionConfig::load(file)?,
            None if self.bisect.is_some() => BisectionConfig::like(&config()?),
            None => {
                return Ok(Box::new(session::open::<PatchTest>(config()?.overridden(&self)?.overridden(&engine)?)?));
            }
        };
        ensure!(self.revisions.is_empty(), "a bisection takes no revision beside its two");
        Ok(Box::new(session::open::<Bisection>(bisection.overridden(&self)?.overridden(&engine)?)?))
    }
}

/// Test git revisions of your engine against its base, several in the same games. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "It builds them with the repository's own commands, outside the work tree. Without a limit, \
    games are at 8+0.08.\n\nExamples:\n  assay test my-branch\n  assay test . --bounds simplify --nodes 20000\n  \
    assay test lmr razoring history --second-tc 40+0.4\n  assay test --network new.nnue --base-network old.nnue\n  \
    assay test --bisect v2..main")]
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
    let Some(report) = session::play_any(args.settings.test()?, &args.part, None)? else { return Ok(()) };
    let said = say(report.summary);
    ensure!(!report.is_failure || !args.require_pass, "not every revision passed, which --require-pass asks for");
    Ok(said?)
}
