//! Finding out what an engine does not say of itself: the one variant that it plays, and whether it knows increments.

use assay_common::Rng;
use assay_rules::{Dialect as UciDialect, Game, Move, Position, Spelling, Variant};

use super::{Dialect, RunningEngine};
use crate::game::verdict::Fault;

/// It must give a legal move at so many places, so many plies apart, along a random game.
const PLACES: usize = 16;
const STRIDE: usize = 3;

/// Whether an engine of plain chess could have given an answer. Such a one stops reading at a move that it does not know.
fn fits_chess(game: &Game, answer: Move) -> bool {
    let mut position = Position::start(Variant::standard());
    for m in game.moves() {
        let Ok(m) = position.parse_move(m.uci(false).as_str()) else { break };
        position = position.after(m);
    }
    position.parse_move(answer.uci(false).as_str()).is_ok()
}

impl RunningEngine {
    /// Whether all its answers are legal in a variant, and not all in chess.
    async fn answers_in(&mut self, variant: &'static Variant) -> Result<bool, Fault> {
        let mut game = Game::new(Position::start(variant));
        self.new_game(game.start(), &Vec::new()).await?;
        let Dialect::Uci(uci) = &mut self.dialect else { return Ok(false) };

        let mut rng = Rng::new(1);
        let mut is_not_chess = false;
        for ply in 0..PLACES * STRIDE {
            if ply % STRIDE == 0 {
                let Some(answer) = uci.glance(&mut self.line, &game, "depth 1").await? else { return Ok(false) };
                is_not_chess |= !fits_chess(&game, answer);
            }

            // Captures bring a variant's own rules into play.
            let position = *game.position();
            let going_on = position.legal_moves().into_iter().filter(|&m| position.after(m).ending().is_none());
            let weighted =
                Vec::from_iter(going_on.map(|m| (m, if position.victim(m).is_some() || m.is_drop() { 20 } else { 1 })));
            let Some(m) = rng.choose_weighted(&weighted) else { break };
            game.play(m);
        }
        Ok(is_not_chess)
    }

    /// An engine without a list of variants may still play this one, and no other. It is asked for some moves.
    pub(super) async fn probe_variant(&mut self, start: &Position) {
        let (variant, offer) = (start.variant(), &self.line.offer);
        let is_plain = offer.dialect == UciDialect::Uci && (start.is_plain_chess() || variant.is_orthodox());
        if !matches!(self.dialect, Dialect::Uci(_))
            || is_plain
            || !offer.variants.is_empty()
            || offer.reads_rule_files()
        {
            return;
        }

        self.line.offer.only_variant = Some(variant);
        if variant == self.line.offer.dialect.usual_variant() {
            return;
        }
        for spelling in Spelling::all_of(variant).into_iter().filter(|&spelling| spelling != Spelling::PlusPromotes) {
            if let Dialect::Uci(uci) = &mut self.dialect {
                uci.counts_from_zero = spelling == Spelling::RanksFromZero;
            }
            match self.answers_in(variant).await {
                Ok(true) => return,
                Ok(false) => {}
                Err(_) => break,
            }
        }
        self.line.offer.only_variant = None;
    }

    /// Whether another process of a USI engine exits when it is given an increment, as old ones do.
    async fn dies_of_increments(&self, start: &Position) -> Option<bool> {
        let mut twin = RunningEngine::spawn(&self.line.spec, None).ok()?;
        twin.greet().await.ok()?;
        twin.line.offer = self.line.offer.clone();
        twin.check_rules(start).ok()?;
        twin.new_game(start, &Vec::new()).await.ok()?;

        let Dialect::Uci(uci) = &mut twin.dialect else { return None };
        let answer = uci.glance(&mut twin.line, &Game::new(*start), "btime 100 wtime 100 binc 10 winc 10").await;
        twin.kill().await;
        Some(answer == Err(Fault::Exited))
    }

    pub(super) async fn probe_increment(&mut self, start: &Position) {
        let has_increment = self.line.spec.limits.tc.as_ref().is_some_and(|tc| !tc.first_period().increment.is_zero());
        if self.line.offer.dialect != UciDialect::Usi || !has_increment {
            return;
        }

        let known = self.line.process.identity.lacks_increment.get().copied();
        let lacks_increment = if known.is_some() { known } else { self.dies_of_increments(start).await };
        if let Dialect::Uci(uci) = &mut self.dialect {
            uci.lacks_increment =
                *self.line.process.identity.lacks_increment.get_or_init(|| lacks_increment == Some(true));
        }
    }
}
