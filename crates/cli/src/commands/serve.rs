//! `assay serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_common::text;
use assay_engine::Weights;
use assay_rules::RuleFile;
use assay_web::{GivenEngine, Server};

use crate::output::{note, say};
use crate::{catalogue, interrupt, values};

/// Open the lab in a browser
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay serve --port 8000\n  assay serve --engine stockfish --engine mine=./build/my-engine"
)]
pub(crate) struct Args {
    /// 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 8000)]
    port: u16,
    /// The address to listen on. Any but loopback needs a token
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// What every request must show: 16 or more letters and digits
    #[arg(long, env = "ASSAY_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The folder of runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs: PathBuf,
    /// Games at once [default: every core]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
    /// Also offer the variants of this rule file
    #[arg(long, value_name = "FILE")]
    variant_file: Option<PathBuf>,
    /// Use this file of `assay learn` or `assay tune` as its variant's tuned weights, and offer that variant
    #[arg(long, value_name = "FILE")]
    weights: Vec<PathBuf>,
    /// A UCI engine for the pages' matches and tunings; may be repeated
    #[arg(long = "engine", value_name = "[NAME=]PROGRAM")]
    engines: Vec<String>,
    /// Let the pages resume and extend runs that build revisions of this git repository
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    #[command(flatten)]
    model: values::ModelFlags,
}

fn engine(word: &str) -> Result<GivenEngine> {
    let (name, program) = match word.split_once('=') {
        Some((name, program)) if !name.contains(['/', '\\']) => (name.trim(), program),
        _ => ("", word),
    };
    let program =
        assay_harness::players::spec::find_program(program.as_ref()).with_context(|| format!("--engine {word}"))?;

    let name = if name.is_empty() { program.file_stem().unwrap_or_default().to_string_lossy() } else { name.into() };
    Ok(GivenEngine { name: text::one_line(&name), program })
}

pub(crate) fn run(args: Args) -> Result<()> {
    let query = if args.token.is_some() { "?token=TOKEN" } else { "" };
    let with_variant = |path: PathBuf| Ok((Weights::load(&path)?.variant(), path));
    let server = Server {
        address: (args.host, args.port).into(),
        runs: args.runs,
        token: args.token,
        workers: args.workers.unwrap_or_else(assay_harness::runner::every_core),
        catalogue: catalogue::catalogue()?,
        rule_file: args.variant_file.map(|path| RuleFile::load(&path)).transpose()?,
        weights: args.weights.into_iter().map(with_variant).collect::<Result<_>>()?,
        engines: args.engines.iter().map(|word| engine(word)).collect::<Result<_>>()?,
        repository: args
            .repo
            .map(|path| anyhow::Ok(assay_harness::builds::Repository::open(&path)?.root))
            .transpose()?,
        model: args.model.model(),
    };

    server.run(&interrupt::on_signal()?, |address| {
        // The server is of use even if nobody reads this.
        let _ = say(format_args!("The lab is at http://{address}/{query}"));
        note("Ctrl-C stops it. Runs keep their games.");
    })
}
