//! A tournament's settings. The flags and the TOML file both fill these.

use crate::record::{Shard, parse_shard};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use assay_stats::{EloModel, Sprt};
use serde::{Deserialize, Serialize};

use crate::game::adjudication::{DrawRule, ResignRule};
use crate::game::clock::{self, Limits, TimeControl};
use crate::game::openings::OpeningsConfig;
use crate::players::spec::{EngineSpec, Protocol};
use crate::settings::{self, Common, Scalar};

/// The keys that may change when a tournament is resumed, since they decide no game.
const FREE_KEYS: [&str; 21] = [
    "shard",
    "format",
    "id",
    "origin",
    "out",
    "strict",
    "accept-changes",
    "concurrency",
    "ratinginterval",
    "scoreinterval",
    "wait",
    "use-affinity",
    "startup-ms",
    "ping-ms",
    "recover",
    "force-concurrency",
    "output",
    "pgnout",
    "epdout",
    "log",
    "each-wins",
];

/// The keys of a folder's tournament that decide its games. The book and the engines count by their contents.
pub(super) fn decisive_keys(settings: &toml::Table) -> toml::Table {
    let mut keys = settings.clone();
    keys.retain(|key, _| !FREE_KEYS.contains(&key));
    keys.get_mut("openings").and_then(toml::Value::as_table_mut).and_then(|openings| openings.remove("file"));
    keys
}

/// The two programs whose command lines are read. Their defaults differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Dialect {
    #[default]
    Fastchess,
    Cutechess,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum System {
    #[default]
    #[serde(alias = "round-robin")]
    Roundrobin,
    Gauntlet,
    Swiss,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Restart {
    On,
    Off,
    Auto,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EngineConfig {
    cmd: Option<String>,
    name: Option<String>,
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
    nodes: Option<std::num::NonZeroU64>,
    #[serde(alias = "plies")]
    depth: Option<std::num::NonZeroU32>,
    timemargin: Option<u32>,
    restart: Option<Restart>,
    ponder: Option<bool>,
    whitepov: Option<bool>,
    #[serde(default)]
    option: BTreeMap<String, Scalar>,
}

impl EngineConfig {
    /// The engine, with `each` filling in what it leaves open.
    pub(super) fn spec(&self, each: &EngineConfig, startup: Duration, stall: Duration) -> Result<EngineSpec> {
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
        ensure!(timed.tc.is_none() || timed.st.is_none(), "engine {name} has both tc= and st=");
        let limits = Limits {
            tc: timed.tc.as_ref().map(|tc| TimeControl::parse(&tc.to_string())).transpose()?.flatten(),
            move_time: timed.st.map(clock::seconds).transpose().context("st=")?,
            depth: either!(depth).map(Into::into),
            nodes: either!(nodes).map(Into::into),
        };

        ensure!(
            limits.is_timed() || limits.depth.is_some() || limits.nodes.is_some(),
            "engine {name} needs a limit: tc=, st=, depth= or nodes="
        );
        let shared =
            each.option.iter().filter(|shared| !self.option.keys().any(|own| own.eq_ignore_ascii_case(shared.0)));
        let options = shared.chain(&self.option).map(|(name, value)| (name.clone(), value.to_string())).collect();
        Ok(EngineSpec {
            dir,
            stderr: either!(stderr),
            protocol: either!(proto).unwrap_or_default(),
            margin: Duration::from_millis(either!(timemargin).unwrap_or(0).into()),
            restart: either!(restart) == Some(Restart::On),
            ponder: either!(ponder).unwrap_or(false),
            white_pov: either!(whitepov).unwrap_or(false),
            startup,
            stall,
            ..EngineSpec::new(&name, (command, words[1..].to_vec()), options, limits)
        })
    }

    /// The keys to which it gives another value than `each` does.
    fn clashes(&self, each: &EngineConfig) -> Vec<String> {
        let flat = |config: &EngineConfig| {
            let mut keys = toml::Table::try_from(config).unwrap_or_default();
            keys.retain(|key, _| !["arg", "option"].contains(&key));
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Model {
    #[serde(alias = "normalised")]
    Normalized,
    Logistic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SprtConfig {
    elo0: f64,
    elo1: f64,
    alpha: Option<f64>,
    beta: Option<f64>,
    model: Option<Model>,
}

impl SprtConfig {
    pub(super) fn test(&self, dialect: Dialect) -> Result<Sprt> {
        let is_logistic = self.model.map_or(dialect == Dialect::Cutechess, |model| model == Model::Logistic);
        let model = if is_logistic { EloModel::Logistic } else { EloModel::Normalised };
        Sprt::new([self.elo0, self.elo1], self.alpha.unwrap_or(0.05), self.beta.unwrap_or(0.05), model)
            .map_err(|error| anyhow!("-sprt: {error}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Notation {
    San,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PgnOut {
    /// `-` is standard output, in place of the reports.
    pub(super) file: PathBuf,
    pub(super) append: Option<bool>,
    pub(super) min: Option<bool>,
    pub(super) nodes: Option<bool>,
    notation: Option<Notation>,
    /// CuteChess's word for "finished games only", which is all that is ever written.
    fi: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EpdOut {
    pub(super) file: PathBuf,
    pub(super) append: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Trace,
    Info,
    Warn,
    Err,
    Fatal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LogConfig {
    pub(super) file: PathBuf,
    pub(super) append: Option<bool>,
    pub(super) level: Option<Level>,
    pub(super) engine: Option<bool>,
    /// The log is always written as it happens.
    realtime: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Output {
    pub(super) format: Dialect,
}

/// The settings of `assay tournament`. Each key is named after its flag.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TournamentConfig {
    format: Option<u32>,
    /// In a folder: the name of the tournament in its games' tags, and where the folder was.
    id: Option<String>,
    origin: Option<PathBuf>,
    /// A run's folder, for the games and a report.
    pub(super) out: Option<PathBuf>,
    /// `I/N`: the share of the games that this command plays.
    pub(super) shard: Option<String>,
    /// An unusable opening is an error.
    pub(super) strict: Option<bool>,
    pub(super) accept_changes: Option<bool>,
    /// `-each` overrides `-engine`, as in fastchess and cutechess-cli.
    pub(super) each_wins: Option<bool>,
    pub(super) dialect: Option<Dialect>,
    pub(super) variant: Option<String>,
    pub(super) variant_file: Option<PathBuf>,
    pub(super) tournament: Option<System>,
    pub(super) seeds: Option<usize>,
    pub(super) rounds: Option<u64>,
    pub(super) games: Option<u64>,
    /// `true`, or how many games each opening gets.
    pub(super) repeat: Option<Scalar>,
    pub(super) noswap: Option<bool>,
    pub(super) reverse: Option<bool>,
    pub(super) srand: Option<Scalar>,
    pub(super) maxmoves: Option<u32>,
    pub(super) tb: Option<String>,
    pub(super) tbpieces: Option<usize>,
    pub(super) event: Option<String>,
    pub(super) site: Option<String>,
    pub(super) concurrency: Option<usize>,
    pub(super) ratinginterval: Option<u64>,
    pub(super) scoreinterval: Option<u64>,
    pub(super) wait: Option<u32>,
    /// `true`, or a list of cores.
    pub(super) use_affinity: Option<Scalar>,
    pub(super) startup_ms: Option<u32>,
    pub(super) ping_ms: Option<u32>,
    /// A fault never ends a tournament, with or without this.
    pub(super) recover: Option<bool>,
    /// The concurrency is never held to the number of cores.
    pub(super) force_concurrency: Option<bool>,
    pub(super) openings: Option<OpeningsConfig>,
    pub(super) draw: Option<DrawRule>,
    pub(super) resign: Option<ResignRule>,
    pub(super) sprt: Option<SprtConfig>,
    pub(super) output: Option<Output>,
    pub(super) pgnout: Option<PgnOut>,
    pub(super) epdout: Option<EpdOut>,
    pub(super) log: Option<LogConfig>,
    #[serde(default)]
    pub(super) each: EngineConfig,
    #[serde(default)]
    pub(super) engine: Vec<EngineConfig>,
}

impl TournamentConfig {
    /// Reads a file. The openings and the rule file in it count from its own folder, and all else from the working one, as flags do.
    pub(super) fn load(path: &Path) -> Result<TournamentConfig> {
        let mut config: TournamentConfig = settings::load(path)?;
        settings::check_format(config.format, path)?;

        let files = config.openings.iter_mut().flat_map(|openings| &mut openings.file).chain(&mut config.variant_file);
        for file in files {
            Common::relocate(config.origin.as_deref(), file, path);
        }
        Ok(config)
    }

    /// The settings in a tournament's folder. Its results can be read without its book.
    pub(super) fn stored(folder: &Path) -> Result<TournamentConfig> {
        let config = TournamentConfig::load(&folder.join(super::Tournament::CONFIG))?;
        Ok(TournamentConfig { openings: None, tb: None, ..config })
    }

    /// The settings as a folder stores them: without the outputs and what belongs to one command.
    pub(super) fn for_folder(&self) -> Result<toml::Table> {
        let mut config = TournamentConfig {
            format: Some(1),
            id: Some(self.fingerprint()?),
            origin: self.out.as_deref().map(std::path::absolute).transpose()?,
            out: None,
            shard: None,
            accept_changes: None,
            pgnout: None,
            epdout: None,
            log: None,
            ..self.clone()
        };
        if let Some(file) = config.openings.as_mut().and_then(|openings| openings.file.as_mut()) {
            *file = std::path::absolute(&file)?;
        }
        Ok(toml::Table::try_from(config)?)
    }

    pub(super) fn seed(&self) -> Result<Option<u64>> {
        let parse = |seed: &Scalar| seed.to_string().parse().context("-srand takes a whole number, 0 or more");
        self.srand.as_ref().map(parse).transpose()
    }

    pub(super) fn shard(&self) -> Result<Option<Shard>> {
        let Some(text) = &self.shard else { return Ok(None) };
        anyhow::ensure!(
            self.out.is_some() && self.srand.is_some(),
            "-shard needs -out and -srand, which all shards share"
        );
        parse_shard(text).map(Some).map_err(|error| anyhow::anyhow!("-shard: {error}"))
    }

    /// fastchess takes a `-games` above 2 for the rounds, where that leaves an encounter at most two games.
    pub(super) fn swap_games_and_rounds(&mut self) {
        let is_fastchess = self.dialect.unwrap_or_default() == Dialect::Fastchess;
        let is_swiss = self.tournament == Some(System::Swiss);
        if !is_fastchess || is_swiss || self.repeat.is_some() || self.games.is_none_or(|games| games <= 2) {
            return;
        }

        if self.rounds.is_none_or(|rounds| rounds <= 2) {
            self.rounds = self.games.replace(self.rounds.unwrap_or(2));
        } else {
            self.repeat = Some(Scalar::Bool(true));
        }
    }

    /// Warnings of the keys that `-each` and an `-engine` both set, since the other programs let `-each` win.
    pub(super) fn clashes(&self) -> Vec<String> {
        let warn = |(engine, number): (&EngineConfig, usize)| {
            let keys = engine.clashes(&self.each);
            (!keys.is_empty() && self.each_wins != Some(true)).then(|| {
                format!(
                    "-each and -engine number {number} both set {}; the engine's own value is used, \
                     where fastchess and cutechess-cli would use that of -each",
                    assay_text::listed(&keys)
                )
            })
        };
        self.engine.iter().zip(1..).filter_map(warn).collect()
    }

    /// A fingerprint of the keys that decide the games, by which a PGN file's games are known again.
    pub(super) fn fingerprint(&self) -> Result<String> {
        let mut keys = toml::Table::try_from(self)?;
        keys.retain(|key, _| !FREE_KEYS.contains(&key));
        settings::fingerprint(&keys)
    }
}
