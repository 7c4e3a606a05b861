//! What a config is, and the keys that all of them have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::players::spec::Protocol;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Table;

use super::Scalar;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EngineConfig {
    /// Without one, the engine is assay's own or a build.
    pub(crate) cmd: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) args: Vec<String>,
    pub(crate) dir: Option<PathBuf>,
    pub(crate) proto: Option<Protocol>,
    /// Milliseconds that it may overstep its time.
    pub(crate) timemargin: Option<u32>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) options: BTreeMap<String, Scalar>,
}

/// The keys that every config has.
pub trait HasCommon: Clone + Default + Serialize + DeserializeOwned {
    fn common(&self) -> Common;

    fn with_common(self, common: Common) -> Self;
}

/// The settings of a kind of run, as people write them and as its folder stores them.
pub trait Config: HasCommon {
    /// Makes its own paths count from the folder of its file.
    fn anchor(&mut self, _file: &Path) {}

    /// Removes the keys that some new ones take the place of.
    fn give_way(_keys: &mut Table, _new: &Table) {}

    /// Whether they are a folder's settings, which are understood without starting or building an engine.
    fn is_stored(&self) -> bool {
        self.common().id.is_some()
    }

    fn read(file: &Path) -> Result<Self> {
        super::load(file)
    }

    /// Reads a config file. Its paths, but for `out`, count from its own folder.
    fn load(file: &Path) -> Result<Self> {
        let mut config = Self::read(file)?;
        super::check_format(config.common().format, file)?;
        config.anchor(file);

        let common = config.common().anchored(file);
        Ok(config.with_common(common))
    }

    /// The config with some keys replaced, as flags do.
    fn overridden(self, keys: &impl Serialize) -> Result<Self> {
        let new = Table::try_from(keys)?;
        let mut keys = Table::try_from(self)?;
        Self::give_way(&mut keys, &new);
        super::overridden(keys, new)
    }
}

/// Declares a config with the common keys before its own. serde's `flatten` would lose the lines of errors, and
/// would not refuse unknown keys.
macro_rules! run_config {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($own:tt)* }) => {
        $crate::settings::run_config!(@with [$(#[$meta])* $visibility struct $name] $name { $($own)* }
            format: u32,
            // The name of the run in its games' tags.
            id: String,
            // Where the run's folder was when its paths were stored, by which they follow a project that is moved.
            origin: std::path::PathBuf,
            // A name; once resolved, a definition, which needs no file.
            variant: String,
            variant_file: std::path::PathBuf,
            depth: u32,
            nodes: u64,
            tc: $crate::settings::Scalar,
            max_plies: usize,
            seed: u32,
            // A fingerprint of the weights and openings files, so that a run is not resumed with others.
            inputs: String,
            repo: std::path::PathBuf,
            build: String,
            binary: std::path::PathBuf,
            build_seconds: f64,
            out: std::path::PathBuf,
            workers: usize,
            affinity: bool,
            strict: bool,
            accept_changes: bool,
            startup_seconds: f64,
            stall_seconds: f64,
            draw: assay_harness::game::adjudication::DrawRule,
            resign: assay_harness::game::adjudication::ResignRule,
            judge: assay_harness::game::adjudication::Judge,
            #[serde(default, deserialize_with = "assay_harness::game::openings::file_or_table")]
            openings: assay_harness::game::openings::OpeningsConfig,
            engine: $crate::settings::EngineConfig,
        );
    };
    (@with [$($head:tt)*] $name:ident { $($own:tt)* } $($(#[$about:meta])* $key:ident: $kind:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $($head)* {
            $($(#[$about])* pub(crate) $key: Option<$kind>,)*
            $($own)*
        }

        impl $crate::settings::HasCommon for $name {
            fn common(&self) -> $crate::settings::Common {
                $crate::settings::Common { $($key: self.$key.clone(),)* }
            }

            fn with_common(mut self, common: $crate::settings::Common) -> $name {
                $(self.$key = common.$key;)*
                self
            }
        }
    };
}

pub(crate) use run_config;

run_config! {
    pub struct Common {}
}
