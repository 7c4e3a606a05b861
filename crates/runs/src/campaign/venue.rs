//! What campaigns and gates are played with, and where they are kept.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use assay_harness::game::adjudication::{Adjudication, DrawRule, ResignRule};
use assay_harness::game::clock::Limits;
use assay_harness::game::openings::Openings;
use assay_harness::plan::{Conditions, Listener, Plan, RunEvent};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::{Invocation, RunFolder};
use assay_harness::runner::{Runner, Session};
use assay_rules::Position;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::campaign::side::variant;

const FORMAT: u32 = 1;
/// Counted from the end of the draft.
const MAX_PLIES: usize = 300;
const RESIGN: ResignRule = ResignRule { movecount: 3, score: 900, twosided: true };
const DRAW: DrawRule = DrawRule { movenumber: 40, movecount: 8, score: 10 };
/// A position like those that the engines will get.
const AFTER_A_DRAFT: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1";

/// A UCI engine and its limit.
#[derive(Clone, Debug)]
pub struct Contender {
    pub command: (PathBuf, Vec<String>),
    pub options: Vec<(String, String)>,
    /// For each move, before the jitter.
    pub nodes: u64,
}

pub struct Venue {
    /// One for both sides, or one for each.
    pub contenders: Vec<Contender>,
    pub out: Option<PathBuf>,
    pub session: Session,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    format: u32,
    id: String,
    /// The names that the engines gave themselves.
    engines: Vec<String>,
    plan: Table,
}

/// A venue that is ready for a plan.
pub(crate) struct Arena {
    pub(crate) conditions: Conditions,
    pub(crate) folder: RunFolder,
    pub(crate) engines: Vec<Arc<EngineSpec>>,
    /// Each engine's own name, with its limit.
    pub(crate) described: Vec<String>,
}

impl Venue {
    /// Plays what an arena's folder lacks of a plan. Its settings do not tell how far it is to go, so the command is noted.
    pub(crate) fn play<P: Plan>(
        &self,
        plan: &P,
        arena: &Arena,
        listener: &mut Listener,
    ) -> Result<Option<P::Findings>> {
        let mut is_noted = self.session.shard.is_some();
        let mut listener = |event: RunEvent| {
            if matches!(event, RunEvent::Progress { .. }) && !std::mem::replace(&mut is_noted, true) {
                Invocation::note_in(&arena.folder.path);
            }
            listener(event);
        };
        Ok(Runner::new(&arena.conditions, &self.session, &mut listener).run_in(plan, &arena.folder)?.findings)
    }

    /// The arena of the plan with these keys. Without `out`, its folder is under `runs` and named after its `kind`.
    pub(crate) fn arena(&self, kind: &str, keys: &impl Serialize, seed: u64, listener: &mut Listener) -> Result<Arena> {
        let engine = |(contender, name): (&Contender, &str)| {
            let limits = Limits::new(None, Some(contender.nodes), None)?;
            anyhow::Ok(Arc::new(EngineSpec::new(name, contender.command.clone(), contender.options.clone(), limits)))
        };
        let engines: Vec<_> = self.contenders.iter().zip(["first", "second"]).map(engine).collect::<Result<_>>()?;
        let mut conditions = Conditions::new("assay setup", engines.clone(), Openings::random(variant(), 0, seed)?);
        conditions.start = Position::from_fen(variant(), AFTER_A_DRAFT)?;
        conditions.bears_faults = true;
        conditions.adjudication = Adjudication {
            draw: Some(DRAW),
            resign: Some(RESIGN),
            max_plies: Some(MAX_PLIES),
            ..Adjudication::default()
        };

        let limit = |contender: &Contender| {
            let options = contender.options.iter().map(|(name, value)| format!(", {name}={value}"));
            format!("{} nodes{}", contender.nodes, options.collect::<String>())
        };
        let mut plan = Table::try_from(keys)?;
        plan.insert("seed".into(), seed.to_string().into());
        plan.insert("limits".into(), Vec::from_iter(self.contenders.iter().map(limit)).into());

        // A finished folder is read without its engines.
        let names = match self.out.as_ref().map(|out| out.join(super::ABOUT.settings)).filter(|file| file.exists()) {
            Some(file) => {
                let stored: Settings = assay_harness::settings::load(&file)?;
                if let Some(earlier) = stored.plan.get(DRAFTER).filter(|&earlier| Some(earlier) != plan.get(DRAFTER)) {
                    listener(RunEvent::Note(format!("the stored games were drafted by another build, {earlier}")));
                }
                stored.engines
            }
            None => Runner::new(&conditions, &self.session, listener).check()?,
        };
        let described =
            names.iter().zip(&self.contenders).map(|(name, own)| format!("{name} at {} nodes", own.nodes)).collect();

        let id = assay_harness::settings::fingerprint(
            &plan.clone().into_iter().chain([("engines".into(), names.clone().into())]).collect(),
        )?;
        let path =
            self.out.clone().unwrap_or_else(|| Path::new(crate::USUAL_RUNS).join(format!("setup-{kind}-{}", &id[..8])));
        let settings = Table::try_from(Settings { format: FORMAT, id, engines: names, plan })?;
        Ok(Arena { conditions, folder: super::ABOUT.folder_at(path, settings, decisive_keys), engines, described })
    }
}

/// The key of a plan that has the drafter's build and its nodes.
pub(crate) const DRAFTER: &str = "drafter";

/// A folder's plan without the drafter's build, so that the next release can still open it.
fn decisive_keys(settings: &Table) -> Table {
    let mut plan = settings.get("plan").and_then(toml::Value::as_table).cloned().unwrap_or_default();
    if let Some(toml::Value::String(drafter)) = plan.get_mut(DRAFTER) {
        drafter.drain(..drafter.find(" at ").unwrap_or(0));
    }
    plan
}
