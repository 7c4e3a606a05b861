//! The keys of the flags that name a tournament's output files and say what goes into them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_harness::game::scrutiny::Field;
use assay_pgn as pgn;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::Peer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Notation {
    San,
    Lan,
    Uci,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PgnOut {
    /// `-` is standard output, in place of the reports.
    pub file: PathBuf,
    pub append: Option<bool>,
    pub min: Option<bool>,
    pub nodes: Option<bool>,
    seldepth: Option<bool>,
    nps: Option<bool>,
    hashfull: Option<bool>,
    tbhits: Option<bool>,
    timeleft: Option<bool>,
    latency: Option<bool>,
    pv: Option<bool>,
    #[serde(default)]
    match_line: Vec<String>,
    notation: Option<Notation>,
    /// CuteChess's word for "finished games only", which is all that is ever written.
    fi: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EpdOut {
    pub file: PathBuf,
    pub append: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Trace,
    Info,
    Warn,
    Err,
    Fatal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogConfig {
    pub file: PathBuf,
    pub append: Option<bool>,
    pub level: Option<Level>,
    pub engine: Option<bool>,
    /// The log is always written as it happens.
    realtime: Option<bool>,
    pub compress: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub format: Peer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Report {
    pub penta: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checksums {
    pub pgn: bool,
}

impl PgnOut {
    pub fn notation(&self) -> pgn::Notation {
        match self.notation {
            None | Some(Notation::San) => pgn::Notation::Standard,
            Some(Notation::Lan) => pgn::Notation::Long,
            Some(Notation::Uci) => pgn::Notation::Uci,
        }
    }

    /// The fields that are asked for, in fastchess's order. `has_nodes` says that comments have the nodes anyway.
    pub fn fields(&self, has_nodes: bool) -> Vec<Field> {
        let fields = [
            (self.timeleft, Field::TimeLeft),
            (self.latency, Field::Latency),
            (self.nodes.map(|asked| asked && !has_nodes), Field::Number("n", "nodes")),
            (self.seldepth, Field::Number("sd", "seldepth")),
            (self.nps, Field::Number("nps", "nps")),
            (self.hashfull, Field::Number("hashfull", "hashfull")),
            (self.tbhits, Field::Number("tbhits", "tbhits")),
            (self.pv, Field::Pv),
        ];
        fields.into_iter().filter(|(asked, _)| *asked == Some(true)).map(|(_, field)| field).collect()
    }

    pub fn patterns(&self) -> Result<Vec<Regex>> {
        let compile = |pattern: &String| Regex::new(pattern).with_context(|| format!("-pgnout match_line={pattern}"));
        self.match_line.iter().map(compile).collect()
    }
}
