//! What an engine cannot be asked to do.

/// The text goes on from the engine's name.
#[derive(Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("{0}")]
    Option(String),
    #[error("option '{name}' takes {wanted}, not '{value}'")]
    Value { name: String, wanted: String, value: String },
    #[error("does not play {0}")]
    Variant(&'static str),
    #[error("{0}")]
    Rules(String),
    #[error("cannot be given the rules: {0}")]
    RuleFile(std::io::Error),
    #[error("has no setboard, which an opening of {0} needs unless it is given as moves, in PGN")]
    FairyOpening(&'static str),
    #[error(
        "has no setboard, and edit cannot convey the castling or en passant rights of the opening {0}; give it openings as moves, in PGN"
    )]
    Rights(String),
    #[error("{0}")]
    Limit(&'static str),
}

impl From<Unsupported> for super::Fault {
    fn from(unsupported: Unsupported) -> super::Fault {
        super::Fault::Refused(unsupported.to_string())
    }
}
