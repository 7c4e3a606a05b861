//! An engine that is asked about the positions of games which it does not play.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use assay_common::protocol::Info;
use assay_common::text;
use assay_rules::{Game, Move, Position, Variant};
use tokio::runtime::Runtime;

use super::{pool, referee};
use crate::game::search_info::Score;
use crate::game::verdict::Fault;
use crate::players::protocol::RunningEngine;
use crate::players::spec::{EngineSpec, Protocol};

/// What an engine makes of a position.
#[derive(Clone)]
pub struct Opinion {
    /// For the side to move.
    pub score: Score,
    /// It begins with the best move.
    pub line: Vec<Move>,
}

pub struct Analyst {
    spec: Arc<EngineSpec>,
    /// Its process, and the variant that this was checked for. It is dropped before the runtime.
    engine: Option<(RunningEngine, &'static Variant)>,
    runtime: Runtime,
}

fn complaint(fault: Fault) -> anyhow::Error {
    anyhow!("the engine {}", fault.describe())
}

/// The legal moves of the engine's last line, if that begins with its best move.
fn line_of(engine: &RunningEngine, mut position: Position, best: Move) -> Vec<Move> {
    let said = text::decode(engine.main_line().unwrap_or_default());
    let format = engine.move_format(&position);
    let mut line = Vec::new();
    for word in Info::read(&said).map(|info| info.pv()).unwrap_or_default() {
        let Ok(m) = format.read(&position, word) else { break };
        line.push(m);
        position = position.after(m);
    }
    if line.first() == Some(&best) { line } else { vec![best] }
}

async fn opinions(engine: &mut RunningEngine, whole: &Game, plies: Range<usize>) -> Result<Vec<Option<Opinion>>> {
    let mut game = whole.clone();
    game.truncate(plies.start);
    let mut opinions = Vec::new();

    for ply in plies.clone() {
        // An XBoard engine plays the move that it finds.
        if ply == plies.start || engine.spec().protocol == Protocol::Xboard {
            engine.new_game(game.start(), &Vec::new()).await.map_err(complaint)?;
        }

        let position = *game.position();
        let is_open = !position.legal_moves().is_empty() && !position.may_declare_win();
        let answer = if is_open { referee::ask(engine, &game).await.map_err(complaint)? } else { None };
        opinions.push(
            answer.and_then(|(best, info)| Some(Opinion { score: info.score?, line: line_of(engine, position, best) })),
        );
        whole.moves().get(ply).into_iter().for_each(|&m| game.play(m));
    }
    Ok(opinions)
}

impl Analyst {
    pub fn new(spec: &Arc<EngineSpec>) -> Result<Analyst> {
        Ok(Analyst { spec: spec.clone(), engine: None, runtime: pool::runtime()? })
    }

    /// Its opinion of the position after each number of a game's plies; `None` where there is no move or it gives no score. They
    /// do not depend on what it was asked before.
    pub fn judge(&mut self, game: &Game, plies: Range<usize>) -> Result<Vec<Option<Opinion>>> {
        let Analyst { spec, engine, runtime } = self;
        let variant = game.start().variant();
        runtime.block_on(async {
            let mut running = match engine.take().filter(|known| known.1 == variant) {
                Some((running, _)) => running,
                None => {
                    let mut running = RunningEngine::spawn(spec, None)?;
                    running.greet().await.map_err(complaint).context("check its command and protocol")?;
                    running.check_game(game.start()).await.map_err(|error| anyhow!("the engine {error}"))?;
                    running
                }
            };

            let opinions = opinions(&mut running, game, plies).await?;
            *engine = Some((running, variant));
            Ok(opinions)
        })
    }
}

impl Drop for Analyst {
    fn drop(&mut self) {
        if let Some((engine, _)) = self.engine.take() {
            self.runtime.block_on(engine.quit());
        }
    }
}
