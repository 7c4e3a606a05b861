//! A guide: one page that teaches a variant, from a study, a discovery and some games. The first two are runs of their own,
//! in folders beside the page.

mod findings;
mod games;
mod page;
mod puzzles;
mod rules;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::files::{Lock, Outputs};
use assay_harness::plan::{Listener, RunEvent};
use assay_harness::runner::survey;
use assay_rules::Variant;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::discovery::{Discovery, EFFECT_NODES};
use crate::settings::{Config, within};
use crate::study::{Mates, Study, nodes_per_second};
use crate::{About, Kind, Run, Site, Sitting};

pub const PAGE: &str = "guide.html";
pub const ABOUT: About =
    About { noun: "guide", settings: "guide.toml", verb: None, growing: &[], outputs: &[PAGE], marks: &[] };
pub const LEAST_MINUTES: f64 = 0.05;
pub const USUAL_MINUTES: f64 = 30.0;
/// The shares of the minutes for the study, the search for features, their proof, and the games that are shown.
const STUDY: f64 = 0.5;
const SEARCH: f64 = 0.15;
const PROOF: f64 = 0.2;
const SHOWN_GAMES: f64 = 0.03;
/// Pairs of pieces are solved from so many minutes on.
const MINUTES_FOR_PAIRS: f64 = 5.0;
const MOST_PRINCIPLES: usize = 8;
const USUAL_PLIES: f64 = 120.0;

/// What a guide is made from.
pub struct Guide {
    pub variant: &'static Variant,
    /// Of two cores.
    pub minutes: f64,
    pub seed: u32,
    pub out: PathBuf,
    pub workers: Option<usize>,
}

impl Guide {
    /// The nodes that a share of the time has.
    fn nodes(&self, share: f64) -> f64 {
        share * 2.0 * 60.0 * self.minutes * nodes_per_second(self.variant)
    }

    /// Plays a run in a folder of the guide's, and gives it with its findings; `None` if it was stopped.
    fn play<K: Kind>(
        &self,
        name: &str,
        keys: Value,
        site: Site,
        listener: &mut Listener,
    ) -> Result<Option<(K, K::Findings)>> {
        let mut shared = json!({ "variant": self.variant.definition(), "seed": self.seed, "out": self.out.join(name) });
        if let Some(workers) = self.workers {
            shared["workers"] = workers.into();
        }

        let config = K::Config::default().overridden(&shared)?.overridden(&keys)?;
        let sitting = Sitting { stop: site.stop.clone(), ..Sitting::default() };
        if Box::new(K::new(config.clone(), site, listener)?).play(&sitting, listener)?.is_none() {
            return Ok(None);
        }

        let run = K::new(config, site, listener)?;
        let findings = survey(&run, &run.folder().read()?)?.context("the run lacks games")?;
        Ok(Some((run, findings)))
    }

    fn study_keys(&self) -> Value {
        /// The nodes that a study's usual numbers of games need.
        const USUAL_NODES: f64 = 8e8;
        let scale = (self.nodes(STUDY) / USUAL_NODES).clamp(0.02, 4.0);
        json!({
            "with_parent": false,
            "doubling": false,
            "mating_pieces": 0,
            "minutes": STUDY * self.minutes,
            "games": (400.0 * scale.min(1.0)) as u64,
            "piece_games": (5000.0 * scale) as u64,
        })
    }

    /// The baseline knows only the pieces' values, so that what any player should know is found too.
    fn discovery_keys(&self) -> Value {
        let games = (self.nodes(PROOF) / (USUAL_PLIES * EFFECT_NODES as f64)).clamp(20.0, 20_000.0) as u64;
        json!({
            "features": "material",
            "max_features": MOST_PRINCIPLES,
            "minutes": SEARCH * self.minutes,
            "nodes": EFFECT_NODES,
            "games": (games / 20).max(2),
            "effect_games": games,
        })
    }

    /// Checks it, and makes its folder.
    pub fn claim(&self) -> Result<Outputs> {
        within("minutes", Some(self.minutes), LEAST_MINUTES, 100_000.0)?;
        ensure!(!self.variant.has_draft(), "after its draft this variant is chess; name that");
        let outputs = Outputs::of_result(&self.out, ABOUT.noun);
        outputs.check(&[PAGE, ABOUT.settings])?;

        std::fs::create_dir_all(&self.out).with_context(|| format!("cannot create {}", self.out.display()))?;
        let Guide { variant, minutes, seed, .. } = self;
        let settings = json!({ "format": 1, "variant": variant.definition(), "minutes": minutes, "seed": seed });
        outputs.write(ABOUT.settings, toml::to_string(&settings)?)?;
        Ok(outputs)
    }

    /// The guide that was begun in a folder.
    pub fn stored_in(folder: &Path) -> Result<Guide> {
        #[derive(Deserialize)]
        struct Stored {
            format: u32,
            variant: String,
            minutes: f64,
            seed: u32,
        }

        let Stored { format, variant, minutes, seed } = assay_harness::settings::load(&folder.join(ABOUT.settings))?;
        ensure!(format == 1, "{} has format {format}, and this version reads format 1", ABOUT.settings);
        Ok(Guide { variant: Variant::find(&variant)?, minutes, seed, out: folder.into(), workers: None })
    }

    /// Plays what its runs lack, and writes the page. `None` if it was stopped.
    pub fn make(&self, site: Site, listener: &mut Listener) -> Result<Option<PathBuf>> {
        let outputs = self.claim()?;
        let _lock = Lock::of_folder(&self.out)?;

        let Some((study, mut findings)) = self.play::<Study>("study", self.study_keys(), site, listener)? else {
            return Ok(None);
        };
        let findings = findings.pop().context("the study has no variant")?;
        let Some((discovery, proof)) = self.play::<Discovery>("discovery", self.discovery_keys(), site, listener)?
        else {
            return Ok(None);
        };

        listener(RunEvent::Step("Solving endings, and playing the games to be shown".into()));
        let mates = Mates::of(self.variant, if self.minutes < MINUTES_FOR_PAIRS { 1 } else { 2 });
        let shown = games::play(self, &study.options(), findings.openings.as_ref())?;
        if site.stop.is_requested() {
            return Ok(None);
        }

        let principles = discovery.principles(&proof)?;
        outputs.write(PAGE, page::page(self, &page::Contents { findings, principles, mates, shown }))?;
        Ok(Some(self.out.join(PAGE)))
    }
}
