//! One section of a rule file.

use std::collections::BTreeMap;

use assay_common::text;

use super::RULE_KEYS;
use super::keys::{self, Directness};
use super::settings::{Problem, Setting, Settings};
use crate::fairy::MAX_RANKS;
use crate::pieces::{BetzaError, ORTHODOX_PIECES};

/// It must fit in the header of a network.
pub(super) const MAX_NAME_BYTES: usize = 32;
/// An older key: pawns promote from this rank on.
const PROMOTION_RANK: &str = "promotionRank";

pub(super) struct Section {
    pub(super) name: String,
    pub(super) parent: Option<String>,
    /// The comment after its header.
    pub(super) remark: String,
    pub(super) line: usize,
    /// Each value with its line, by the key's index.
    values: BTreeMap<(usize, Directness), (String, usize)>,
    promotion_rank: Option<(u8, usize)>,
    /// The first thing that is wrong, and its line. It concerns this section and its heirs alone.
    pub(super) problem: Option<(usize, String)>,
}

/// A line without the comment that white space and `#` or `;` begin.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(['#', ';']).map(|(at, _)| &line[..at]);
    marks.find(|before| before.ends_with(char::is_whitespace)).unwrap_or(line)
}

/// What is wrong with one line of a section.
#[derive(Debug, thiserror::Error)]
pub(super) enum LineError {
    #[error("expected key = value, not '{0}'")]
    NoValue(String),
    #[error("{key} contradicts line {line}")]
    Contradiction { key: String, line: usize },
    #[error("{PROMOTION_RANK} takes a number from 1 to {MAX_RANKS}")]
    PromotionRank,
    #[error("the rule '{0}' is not supported")]
    Lacking(&'static str),
    #[error("the key '{key}' is not supported{hint}")]
    UnknownKey { key: String, hint: String },
    #[error("{key} has bad Betza notation '{betza}': {reason}")]
    Betza { key: String, betza: String, reason: BetzaError },
    #[error("{key} takes {wanted}, not '{value}'")]
    Value { key: String, wanted: String, value: String },
}

impl Section {
    pub(super) fn open(header: &str, line: usize) -> Section {
        let (inside, rest) = header.split_once(']').unwrap_or((header, "]"));
        let (name, parent) = inside.split_once(':').map_or((inside, None), |(name, parent)| (name, Some(parent)));
        let tidy = |name: &str| text::excerpt(&name.trim().to_lowercase());
        let name = tidy(name);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let problem = if !rest.trim().is_empty() && !rest.trim().starts_with(['#', ';']) {
            Some("expected [name] or [name:parent]".into())
        } else if !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || name.len() > MAX_NAME_BYTES
            || !name.chars().all(is_plain)
        {
            Some(format!("a variant's name is up to {MAX_NAME_BYTES} letters, digits and hyphens, not '{name}'"))
        } else {
            None
        };

        Section {
            name,
            parent: parent.map(tidy),
            remark: rest.trim_start_matches([' ', '#']).into(),
            line,
            values: BTreeMap::new(),
            promotion_rank: None,
            problem: problem.map(|problem| (line, problem)),
        }
    }

    pub(super) fn read(&mut self, text: &str, line: usize) -> Result<(), LineError> {
        let (name, value) =
            without_comment(text).split_once('=').ok_or_else(|| LineError::NoValue(text::excerpt(text)))?;
        let name = name.trim();
        let value = value.trim();
        let contradiction = |earlier: usize| Err(LineError::Contradiction { key: name.into(), line: earlier });

        if name.eq_ignore_ascii_case(PROMOTION_RANK) {
            let rank = value.parse().ok().filter(|rank| (1..=MAX_RANKS).contains(rank));
            let rank = rank.ok_or(LineError::PromotionRank)?;
            let earlier = self.promotion_rank.replace((rank, line)).filter(|earlier| earlier.0 != rank);
            return earlier.map_or(Ok(()), |earlier| contradiction(earlier.1));
        }

        let (indices, directness) = keys::meant_by(name, value)?;
        for index in indices {
            let value = RULE_KEYS[index].tidy(name, value)?;
            let earlier = self.values.insert((index, directness), (value.clone(), line));
            if let Some((_, earlier)) = earlier.filter(|earlier| earlier.0 != value) {
                return contradiction(earlier);
            }
        }

        Ok(())
    }

    /// Changes its parent's settings. Only a section of the user's own file has lines to blame.
    pub(super) fn apply(&self, settings: &mut Settings, is_own: bool) -> Result<(), Problem> {
        let setting = |value: &str, line: usize| Setting { value: value.into(), line: is_own.then_some(line) };
        let mut own = Settings(self.values.iter().map(|(key, (value, line))| (key.0, setting(value, *line))).collect());

        // As in Fairy-Stockfish, a section without a parent has only the pieces and the promotions that it names.
        if self.parent.is_none() && self.name != "chess" {
            let keys = ORTHODOX_PIECES
                .iter()
                .map(|piece| piece.name)
                .chain(["promotionPieceTypesWhite", "promotionPieceTypesBlack"]);
            for key in keys {
                own.0.entry(keys::index(key)).or_insert(Setting { value: "-".into(), line: None });
            }
        }

        settings.set_pieces(&own)?;
        settings.set_rules(&own);

        let Some((first, line)) = self.promotion_rank else { return Ok(()) };
        let last: u8 = settings.text("maxRank").parse().unwrap_or(MAX_RANKS);
        if first > last {
            return Err((is_own.then_some(line), format!("{PROMOTION_RANK} takes a number from 1 to {last}")));
        }

        for (key, ranks) in [("promotionRegionWhite", first..=last), ("promotionRegionBlack", 1..=last + 1 - first)] {
            if !own.0.contains_key(&keys::index(key)) {
                let ranks: Vec<String> = ranks.map(|rank| format!("*{rank}")).collect();
                settings.0.insert(keys::index(key), setting(&ranks.join(" "), line));
            }
        }
        Ok(())
    }
}
