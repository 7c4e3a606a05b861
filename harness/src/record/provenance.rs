//! Who played a record's games, where, and from which book.

use std::collections::{BTreeSet, HashMap};

use assay_common::text::listed;
use assay_pgn::{RawGame, tags};

use crate::game::openings::Openings;
use crate::players::identity::Identity;

/// What stands between a player's name and its identity in a tag.
const SEPARATOR: &str = " | ";

/// The value of a `WhiteIdentity` or `BlackIdentity` tag.
pub(super) fn identity_tag(player: &str, identity: &str) -> String {
    format!("{player}{SEPARATOR}{identity}")
}

#[derive(Default)]
pub struct Provenance {
    /// Each player's latest identity, and the name that its engine gave itself.
    players: HashMap<String, (String, String)>,
    book: Option<String>,
    /// The engines' own names in games that were stored without identities.
    pub unidentified: BTreeSet<String>,
    pub hosts: super::HostTally,
}

impl Provenance {
    pub(super) fn note(&mut self, raw: &RawGame) {
        for (identity, engine) in
            [(tags::WHITE_IDENTITY, tags::WHITE_ENGINE), (tags::BLACK_IDENTITY, tags::BLACK_ENGINE)]
        {
            // An engine that never got to play has no name.
            let Some(engine) = raw.tag(engine).filter(|name| name != "?") else { continue };
            match raw.tag(identity).as_deref().and_then(|tag| tag.rsplit_once(SEPARATOR)) {
                Some((player, identity)) => _ = self.players.insert(player.into(), (identity.into(), engine.into())),
                None => _ = self.unidentified.insert(engine.into()),
            }
        }

        if let Some(book) = raw.tag(tags::BOOK) {
            self.book = Some(book.into());
        }
    }

    /// How a player differs from the one that played under its name, if it does. `engine_name` is what it calls itself.
    /// One that the run itself has built again may have another program and name.
    pub fn change_of_player(
        &self,
        player: &str,
        identity: &Identity,
        engine_name: Option<&str>,
        is_rebuilt: bool,
    ) -> Option<String> {
        let (stored, stored_name) = self.players.get(player)?;
        let mut changes = identity.changes_since(stored, is_rebuilt);
        if let Some(name) = engine_name.filter(|name| name.trim() != stored_name && !is_rebuilt) {
            changes.push(format!("its name, from {stored_name} to {name}"));
        }

        (!changes.is_empty()).then(|| format!("engine {player} has changed: {}", listed(&changes)))
    }

    pub fn change_of_book(&self, openings: &Openings) -> Option<String> {
        let (path, hash) = openings.file()?;
        (self.book.as_deref()? != hash).then(|| format!("the book {} has changed", path.display()))
    }
}
