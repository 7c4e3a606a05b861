//! A tournament's settings. The flags and the TOML file both fill these.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use assay_common::text;
use assay_harness::game::adjudication::{DrawRule, ResignRule, Settles};
use assay_harness::game::openings::OpeningsConfig;
use assay_harness::record::{Shard, parse_shard};
use assay_stats::{EloModel, Sprt};
use serde::{Deserialize, Serialize};

use super::Peer;
use super::engines::EngineConfig;
use super::outputs::{Checksums, EpdOut, LogConfig, Output, PgnOut, Report};
use super::scoreboard::Counts;
use crate::settings::{self, Common, Scalar};

/// The keys that may change when a tournament is resumed, since they decide no game.
const FREE_KEYS: [&str; 34] = [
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
    "testEnv",
    "autosaveinterval",
    "state",
    "report",
    "crc32",
    "check-mate-pvs",
    "show-latency",
    "ucinewgame-ms",
    "outcomeinterval",
    "resultformat",
    "bookmode",
    "debug",
    "eco",
];

/// The keys of a folder's tournament that decide its games. The book and the engines count by their contents.
pub(super) fn decisive_keys(settings: &toml::Table) -> toml::Table {
    let mut keys = settings.clone();
    keys.retain(|key, _| !FREE_KEYS.contains(&key));
    keys.get_mut("openings").and_then(toml::Value::as_table_mut).and_then(|openings| openings.remove("file"));
    keys
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    #[default]
    #[serde(alias = "round-robin")]
    Roundrobin,
    Gauntlet,
    Swiss,
    Knockout,
    Pyramid,
}

/// When a new opening is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// After as many games as `-repeat` says.
    #[default]
    Default,
    Encounter,
    Round,
}

/// Books are read as they are needed, whichever is asked for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BookMode {
    Ram,
    Disk,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Model {
    #[serde(alias = "normalised")]
    Normalized,
    Logistic,
    Bayesian,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SprtConfig {
    elo0: f64,
    elo1: f64,
    alpha: Option<f64>,
    beta: Option<f64>,
    model: Option<Model>,
}

impl SprtConfig {
    pub fn test(&self, dialect: Peer) -> Result<Sprt> {
        let model = match (self.model, dialect) {
            (Some(Model::Logistic), _) | (None, Peer::Cutechess) => EloModel::Logistic,
            (Some(Model::Normalized), _) | (None, Peer::Fastchess) => EloModel::Normalised,
            (Some(Model::Bayesian), _) => EloModel::Bayesian,
        };
        Sprt::new([self.elo0, self.elo1], self.alpha.unwrap_or(0.05), self.beta.unwrap_or(0.05), model)
            .map_err(|error| anyhow!("-sprt: {error}"))
    }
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
    pub out: Option<PathBuf>,
    /// `I/N`: the share of the games that this command plays.
    pub shard: Option<String>,
    /// An unusable opening is an error. For a peer, any warning ends the tournament.
    pub strict: Option<bool>,
    pub accept_changes: Option<bool>,
    /// `-each` overrides `-engine`, as in fastchess and cutechess-cli.
    pub each_wins: Option<bool>,
    /// The program whose defaults apply.
    pub dialect: Option<Peer>,
    /// The program that is followed in everything.
    pub peer: Option<Peer>,
    /// fastchess's file of settings and results.
    pub state: Option<PathBuf>,
    pub autosaveinterval: Option<u64>,
    /// The first engine's results in the file that `-config` names.
    #[serde(skip)]
    pub carried: Counts,
    pub variant: Option<String>,
    pub variant_file: Option<PathBuf>,
    pub tournament: Option<System>,
    pub seeds: Option<usize>,
    pub rounds: Option<u64>,
    pub games: Option<u64>,
    /// `true`, or how many games each opening gets.
    pub repeat: Option<Scalar>,
    pub policy: Option<Policy>,
    bookmode: Option<BookMode>,
    pub noswap: Option<bool>,
    pub reverse: Option<bool>,
    pub srand: Option<Scalar>,
    pub maxmoves: Option<u32>,
    pub tb: Option<String>,
    pub tbpieces: Option<usize>,
    pub tbignore50: Option<bool>,
    pub tbadjudicate: Option<Settles>,
    /// A PGN file that names openings.
    pub eco: Option<PathBuf>,
    pub event: Option<String>,
    pub site: Option<String>,
    /// From 0 down, the cores less so many.
    pub concurrency: Option<i64>,
    pub ratinginterval: Option<u64>,
    pub scoreinterval: Option<u64>,
    pub outcomeinterval: Option<u64>,
    pub resultformat: Option<String>,
    pub report: Option<Report>,
    pub crc32: Option<Checksums>,
    /// Each warning is one line.
    #[serde(rename = "testEnv")]
    pub test_env: Option<bool>,
    pub check_mate_pvs: Option<bool>,
    pub show_latency: Option<bool>,
    /// `true`, or `all` to put the engines into their debug mode too.
    pub debug: Option<Scalar>,
    pub wait: Option<u32>,
    /// `true`, or a list of cores.
    pub use_affinity: Option<Scalar>,
    pub startup_ms: Option<u32>,
    pub ping_ms: Option<u32>,
    pub ucinewgame_ms: Option<u32>,
    /// Without this a crash ends a peer's tournament. It never ends one of ours.
    pub recover: Option<bool>,
    /// The concurrency is never held to the number of cores.
    pub force_concurrency: Option<bool>,
    pub openings: Option<OpeningsConfig>,
    pub draw: Option<DrawRule>,
    pub resign: Option<ResignRule>,
    pub sprt: Option<SprtConfig>,
    pub output: Option<Output>,
    pub pgnout: Option<PgnOut>,
    pub epdout: Option<EpdOut>,
    pub log: Option<LogConfig>,
    #[serde(default)]
    pub each: EngineConfig,
    #[serde(default)]
    pub engine: Vec<EngineConfig>,
}

impl TournamentConfig {
    /// Reads a file. The openings and the rule file in it count from its own folder, and all else from the working one, as flags do.
    pub fn load(path: &Path) -> Result<TournamentConfig> {
        let mut config: TournamentConfig = settings::load(path)?;
        settings::check_format(config.format, path)?;

        let files = config.openings.iter_mut().flat_map(|openings| &mut openings.file).chain(&mut config.variant_file);
        for file in files {
            Common::relocate(config.origin.as_deref(), file, path);
        }
        Ok(config)
    }

    /// The settings in a tournament's folder. Its results can be read without its book.
    pub fn stored(folder: &Path) -> Result<TournamentConfig> {
        let config = TournamentConfig::load(&folder.join(super::ABOUT.settings))?;
        Ok(TournamentConfig { openings: None, tb: None, eco: None, ..config })
    }

    /// The settings as a folder stores them: without the outputs and what belongs to one command.
    pub fn for_folder(&self) -> Result<toml::Table> {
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
            crc32: None,
            debug: None,
            state: None,
            ..self.clone()
        };
        if let Some(file) = config.openings.as_mut().and_then(|openings| openings.file.as_mut()) {
            *file = std::path::absolute(&file)?;
        }
        Ok(toml::Table::try_from(config)?)
    }

    pub fn seed(&self) -> Result<Option<u64>> {
        let parse = |seed: &Scalar| seed.to_string().trim().parse().context("-srand takes a whole number, 0 or more");
        self.srand.as_ref().map(parse).transpose()
    }

    pub fn shard(&self) -> Result<Option<Shard>> {
        let Some(text) = &self.shard else { return Ok(None) };
        anyhow::ensure!(
            self.out.is_some() && self.srand.is_some(),
            "-shard needs -out and -srand, which all shards share"
        );
        parse_shard(text).map(Some).map_err(|error| anyhow::anyhow!("-shard: {error}"))
    }

    /// fastchess takes a `-games` above 2 for the rounds, where that leaves an encounter at most two games.
    pub fn swap_games_and_rounds(&mut self) -> Result<()> {
        let is_fastchess = self.dialect.unwrap_or_default() == Peer::Fastchess;
        let is_adaptive = matches!(self.tournament, Some(System::Swiss | System::Knockout));
        if !is_fastchess || is_adaptive || self.repeat.is_some() || self.games.is_none_or(|games| games <= 2) {
            return Ok(());
        }

        if self.rounds.is_none_or(|rounds| rounds <= 2) {
            self.rounds = self.games.replace(self.rounds.unwrap_or(2));
        } else {
            ensure!(self.peer.is_none(), "-games and -rounds are both above 2; an encounter has at most 2 games");
            self.repeat = Some(Scalar::Bool(true));
        }
        Ok(())
    }

    /// Whether the statistics count pairs, where the games come in them.
    pub fn allows_pairs(&self) -> bool {
        let is_bayesian = self.sprt.as_ref().is_some_and(|sprt| sprt.model == Some(Model::Bayesian));
        !is_bayesian && self.report.as_ref().is_none_or(|report| report.penta)
    }

    /// Warnings of the keys that `-each` and an `-engine` both set, since the other programs let `-each` win.
    pub fn clashes(&self) -> Vec<String> {
        let warn = |(engine, number): (&EngineConfig, usize)| {
            let keys = engine.clashes(&self.each);
            (!keys.is_empty() && self.each_wins != Some(true)).then(|| {
                format!(
                    "-each and -engine number {number} both set {}; the engine's own value is used, \
                     where fastchess and cutechess-cli would use that of -each",
                    text::listed(&keys)
                )
            })
        };
        self.engine.iter().zip(1..).filter_map(warn).collect()
    }

    /// A fingerprint of the keys that decide the games, by which a PGN file's games are known again.
    pub fn fingerprint(&self) -> Result<String> {
        let mut keys = toml::Table::try_from(self)?;
        keys.retain(|key, _| !FREE_KEYS.contains(&key));
        settings::fingerprint(&keys)
    }
}
