//! A tournament's engines: the keys of `-engine` and `-each`, and the players that they make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use assay_harness::game::clock::{self, Limits, TimeControl};
use assay_harness::players::spec::{DEFAULT_STALL, DEFAULT_STARTUP, EngineSpec, OwnBook, Protocol, Quirks};
use assay_rules::{PolyglotBook, Position, Variant};
use serde::{Deserialize, Serialize};

use super::Peer;
use super::config::TournamentConfig;
use crate::settings::Scalar;

const CUTECHESS_STARTUP: Duration = Duration::from_secs(35);
/// The peers wait for ever for a move that no clock limits.
const PEERS_UNTIMED_MOVE: Duration = Duration::from_secs(3600);
const BOOK_MOVES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Restart {
    On,
    Off,
    Auto,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngineConfig {
    cmd: Option<String>,
    pub name: Option<String>,
    /// Split as a shell would.
    args: Option<String>,
    /// Passed as they are, after `args`.
    #[serde(default)]
    arg: Vec<String>,
    dir: Option<PathBuf>,
    stderr: Option<PathBuf>,
    proto: Option<Protocol>,
    tc: Option<Scalar>,
    st: Option<f64>,
    nodes: Option<u64>,
    #[serde(alias = "plies")]
    depth: Option<u32>,
    timemargin: Option<u32>,
    restart: Option<Restart>,
    ponder: Option<bool>,
    whitepov: Option<bool>,
    trust: Option<bool>,
    debug: Option<bool>,
    /// A factor for the time-outs.
    tscale: Option<f64>,
    book: Option<String>,
    /// In full moves.
    bookdepth: Option<usize>,
    /// Lines to send at the start. `\n` parts them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    initstr: Vec<String>,
    #[serde(default)]
    option: BTreeMap<String, Scalar>,
    /// The options that are set first, in this order. The others follow by their names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    order: Vec<String>,
}

impl EngineConfig {
    /// The engine, with `each` filling in what it leaves open.
    fn spec(&self, each: &EngineConfig, config: &TournamentConfig) -> Result<EngineSpec> {
        macro_rules! either {
            ($key:ident) => {
                self.$key.clone().or_else(|| each.$key.clone())
            };
        }

        let command = either!(cmd).context("an engine needs cmd=")?;
        let dir = either!(dir);
        let split = |text: &str| shlex::split(text).with_context(|| format!("the quotes in '{text}' are not closed"));
        // CuteChess lets `cmd` carry arguments; fastchess takes it as one path, which may have spaces.
        let is_one_path = !command.contains(' ') || dir.as_deref().unwrap_or(Path::new("")).join(&command).exists();
        let mut words = if is_one_path { vec![command] } else { split(&command)? };
        words.extend(
            split(&either!(args).unwrap_or_default())?.into_iter().chain(each.arg.clone()).chain(self.arg.clone()),
        );
        let command = PathBuf::from(words.first().filter(|command| !command.is_empty()).context("cmd= is empty")?);
        let name = either!(name).unwrap_or_else(|| command.file_stem().unwrap_or_default().to_string_lossy().into());
        let timed = if self.tc.is_some() || self.st.is_some() { self } else { each };
        let limits = Limits {
            tc: timed.tc.as_ref().map(|tc| TimeControl::parse(&tc.to_string())).transpose()?.flatten(),
            move_time: timed.st.map(clock::seconds).transpose().context("st=")?,
            depth: either!(depth).filter(|&depth| depth > 0),
            nodes: either!(nodes).filter(|&nodes| nodes > 0),
        };

        ensure!(limits.tc.is_none() || limits.move_time.is_none(), "engine {name} has both tc= and st=");
        ensure!(
            limits.is_timed() || limits.depth.is_some() || limits.nodes.is_some(),
            "engine {name} needs a limit: tc=, st=, depth= or nodes="
        );
        let shared =
            each.option.iter().filter(|shared| !self.option.keys().any(|own| own.eq_ignore_ascii_case(shared.0)));
        let mut options =
            Vec::from_iter(shared.chain(&self.option).map(|(name, value)| (name.clone(), value.to_string())));
        let order = Vec::from_iter(self.order.iter().chain(&each.order));
        options.sort_by_key(|option| order.iter().position(|&name| *name == option.0).unwrap_or(usize::MAX));

        let scale = either!(tscale).unwrap_or(1.0);
        ensure!((0.01..=100.0).contains(&scale), "engine {name}: tscale= must be from 0.01 to 100");
        let time_out = |given: Option<u32>| given.map(|count| Duration::from_millis(count.into()).mul_f64(scale));
        let usual_startup = if config.peer == Some(Peer::Cutechess) { CUTECHESS_STARTUP } else { DEFAULT_STARTUP };

        let book = either!(book).map(|path| {
            let book = PolyglotBook::open(Path::new(&path)).with_context(|| format!("cannot use the book {path}"))?;
            anyhow::Ok(OwnBook {
                path,
                book: book.into(),
                plies: either!(bookdepth).unwrap_or(BOOK_MOVES).saturating_mul(2),
            })
        });
        let quirks = Quirks {
            init: each.initstr.iter().chain(&self.initstr).map(|lines| lines.replace("\\n", "\n")).collect(),
            debug: either!(debug).unwrap_or(false) || config.debug == Some(Scalar::Text("all".into())),
            is_trusted: either!(trust).unwrap_or(false),
            skips_bad_options: config.peer.is_some(),
            is_prepaid: config.peer.is_some(),
            is_overheard: true,
            new_game: time_out(config.ucinewgame_ms),
            untimed_move: (config.peer.is_some() && config.ping_ms.is_none()).then_some(PEERS_UNTIMED_MOVE),
            book: book.transpose()?,
        };

        Ok(EngineSpec {
            dir,
            stderr: either!(stderr),
            protocol: either!(proto).unwrap_or_default(),
            margin: Duration::from_millis(either!(timemargin).unwrap_or(0).into()),
            restart: either!(restart) == Some(Restart::On),
            ponder: either!(ponder).unwrap_or(false),
            white_pov: either!(whitepov).unwrap_or(false),
            startup: time_out(config.startup_ms).unwrap_or(usual_startup.mul_f64(scale)),
            stall: time_out(config.ping_ms).unwrap_or(DEFAULT_STALL.mul_f64(scale)),
            quirks,
            ..EngineSpec::new(&name, (command, words[1..].to_vec()), options, limits)
        })
    }

    /// The keys to which it gives another value than `each` does.
    pub fn clashes(&self, each: &EngineConfig) -> Vec<String> {
        let flat = |config: &EngineConfig| {
            let mut keys = toml::Table::try_from(config).unwrap_or_default();
            keys.retain(|key, _| !["arg", "initstr", "option", "order"].contains(&key));
            let options = config.option.iter().map(|(name, value)| (format!("option.{name}"), value.to_string()));
            keys.into_iter().map(|(key, value)| (key, value.to_string())).chain(options).collect::<Vec<_>>()
        };

        let shared = flat(each);
        let clashes = |(key, value): &(String, String)| {
            shared.iter().any(|other| other.0.eq_ignore_ascii_case(key) && other.1 != *value)
        };
        flat(self).into_iter().filter(clashes).map(|(key, _)| key).collect()
    }
}

/// The engines, under names that differ: a second `x` becomes `x (2)`, or in fastchess `x_2`.
pub(super) fn engines(config: &TournamentConfig, variant: &'static Variant) -> Result<Vec<Arc<EngineSpec>>> {
    let mut engines: Vec<Arc<EngineSpec>> = Vec::new();
    for engine in &config.engine {
        let spec = match config.each_wins {
            Some(true) => config.each.spec(engine, config)?,
            _ => engine.spec(&config.each, config)?,
        };
        if let Some(OwnBook { path, book, .. }) = &spec.quirks.book {
            book.moves(&Position::start(variant)).with_context(|| format!("cannot use the book {path}"))?;
        }

        let numbered = |copy: u32| match config.peer {
            Some(Peer::Fastchess) => format!("{}_{copy}", spec.name),
            _ => format!("{} ({copy})", spec.name),
        };
        let mut names = [spec.name.clone()].into_iter().chain((2..).map(numbered));
        let name = names.find(|name| engines.iter().all(|other| other.name != *name)).unwrap_or_default();
        engines.push(Arc::new(spec.renamed(&name)));
    }
    Ok(engines)
}
