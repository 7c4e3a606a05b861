//! What the engine refuses.

use std::path::{Path, PathBuf};

use assay_rules::{ArmyError, FenError, MoveError, RuleError};

use crate::eval::ExpressionError;

/// A command, an option or a name that the engine cannot follow.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    Usage(&'static str),
    #[error("option {option} takes {wanted}, not '{value}'")]
    Value { option: String, wanted: String, value: String },
    #[error("{command} {most}")]
    Limit { command: &'static str, most: usize },
    #[error("cannot get {0} MB for Hash")]
    Memory(i64),
    #[error("cannot use the {what} {}: {reason}", path.display())]
    File { what: &'static str, path: PathBuf, reason: FileError },
    #[error("{0}")]
    Mismatch(String),
    #[error("{}", .0.join("; "))]
    Tablebases(Vec<String>),
    #[error("every game from {0} ends at once")]
    NoOpening(String),
    #[error("{place}: the feature {feature}: {reason}")]
    Expression { place: String, feature: String, reason: ExpressionError },
    #[error("the feature '{feature}' {reason}")]
    Definition { feature: String, reason: String },
    #[error("position: {0}")]
    Move(MoveError),
    #[error(transparent)]
    Rules(#[from] RuleError),
    #[error(transparent)]
    Army(#[from] ArmyError),
    #[error(transparent)]
    Fen(#[from] FenError),
}

/// What is wrong with weights, a network, a book or a pool.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("line {line}: {problem}")]
    AtLine { line: usize, problem: String },
    #[error("it has format {found}, and this version reads {known}")]
    Format { found: usize, known: &'static str },
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("{0}")]
    Content(String),
    #[error("its [network]: {0}")]
    Network(Box<FileError>),
    #[error(transparent)]
    Rules(#[from] RuleError),
    #[error(transparent)]
    Army(#[from] ArmyError),
}

impl FileError {
    pub(crate) fn in_toml(source: &str, error: &toml::de::Error) -> FileError {
        let line = assay_common::text::line_at(source, error.span().map_or(0, |span| span.start));
        FileError::AtLine { line, problem: error.message().into() }
    }

    /// The same, as the reason why a file of some sort cannot be used.
    pub(crate) fn of(self, what: &'static str, path: &Path) -> EngineError {
        EngineError::File { what, path: path.into(), reason: self }
    }
}

impl From<EngineError> for FileError {
    fn from(error: EngineError) -> FileError {
        FileError::Content(error.to_string())
    }
}
