//! An atlas: one experiment for each variant, or each variant and depth, and others for the piece values and as a check.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_rules::Variant;
use serde::{Deserialize, Serialize};

use super::{Experiment, ExperimentConfig};
use crate::settings::Config;
use crate::{Kind, Site, settings};

const MAX_RUNS: usize = 200;

/// The settings of `assay atlas`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AtlasConfig {
    format: Option<u32>,
    /// Every built-in one, unless they are named.
    variants: Option<Vec<String>>,
    variant_file: Option<PathBuf>,
    /// Without any, each variant is played once, with the limit of `effects`.
    #[serde(default)]
    depths: Vec<u32>,
    /// The variant that is measured again on the next seed, at the last depth.
    repeat: Option<String>,
    out: Option<PathBuf>,
    /// What the runs that measure features share.
    effects: ExperimentConfig,
    /// What the runs share whose positions give the piece values.
    pieces: Option<ExperimentConfig>,
}

/// What one run of an atlas is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Effects,
    Repeat,
    Pieces,
}

/// The keys that set one run apart.
#[derive(Serialize)]
struct Keys<'a> {
    variant: &'a str,
    depth: Option<u32>,
    seed: Option<u32>,
    out: PathBuf,
    workers: Option<usize>,
}

impl AtlasConfig {
    /// Reads a config file, or with none the one that is built in.
    pub fn load(path: Option<&Path>) -> Result<AtlasConfig> {
        let Some(path) = path else { return Ok(toml::from_str(include_str!("../../../../configs/atlas/atlas.toml"))?) };
        let mut config: AtlasConfig = settings::load(path)?;
        settings::check_format(config.format, path)?;
        for file in config.variant_file.iter_mut() {
            settings::anchor(file, path);
        }
        config.effects = config.effects.anchored(path);
        config.pieces = config.pieces.map(|pieces| pieces.anchored(path));
        Ok(config)
    }

    /// The folder that the config asks for.
    pub fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or("runs/atlas".into())
    }

    /// Its runs, each with a folder in `out`.
    pub fn runs(&self, out: &Path, workers: Option<usize>, site: Site) -> Result<Vec<(Purpose, Experiment)>> {
        let find = |name: &String| anyhow::Ok(settings::choose_variant(Some(name), self.variant_file.as_deref())?);
        let variants: Vec<&Variant> = self
            .variants
            .as_ref()
            .map_or(Ok(Variant::all().iter().collect()), |names| names.iter().map(find).collect())?;
        let depths = if self.depths.is_empty() { vec![None] } else { self.depths.iter().copied().map(Some).collect() };
        ensure!(
            (1..=MAX_RUNS).contains(&(variants.len() * depths.len())),
            "an atlas has from 1 to {MAX_RUNS} pairs of a variant and a depth"
        );
        ensure!(self.depths.is_sorted_by(|a, b| a < b), "depths must rise");
        let repeated = self.repeat.as_ref().map(find).transpose()?;
        ensure!(repeated.is_none_or(|variant| variants.contains(&variant)), "repeat must be one of the variants");
        let run = |purpose: Purpose, shared: &ExperimentConfig, variant: &Variant, depth: Option<u32>| {
            let seed = (purpose == Purpose::Repeat).then(|| shared.seed.unwrap_or(1).wrapping_add(1));
            let mut name = variant.name().to_owned();
            name.extend(depth.map(|depth| format!("-depth-{depth}")));
            name += match purpose {
                Purpose::Effects => "",
                Purpose::Repeat => "-again",
                Purpose::Pieces => "-pieces",
            };
            let keys = Keys { variant: variant.definition(), depth, seed, out: out.join(&name), workers };
            Ok((
                purpose,
                shared
                    .clone()
                    .overridden(&keys)
                    .and_then(|config| Experiment::new(config, site, &mut |_| ()))
                    .context(name)?,
            ))
        };

        let effects = depths.iter().flat_map(|&depth| {
            variants.iter().map(move |variant| run(Purpose::Effects, &self.effects, variant, depth))
        });

        let repeat = repeated.map(|variant| run(Purpose::Repeat, &self.effects, variant, self.depths.last().copied()));
        let pieces = self
            .pieces
            .iter()
            .flat_map(|shared| variants.iter().map(move |variant| run(Purpose::Pieces, shared, variant, None)));
        effects.chain(repeat).chain(pieces).collect()
    }
}
