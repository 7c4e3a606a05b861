//! The engines, the openings and the session that the common keys ask for.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use assay_harness::Stop;
use assay_harness::builds::{Builds, Recipe};
use assay_harness::game::clock::{self, Limits};
use assay_harness::game::openings::Openings;
use assay_harness::plan::Conditions;
use assay_harness::players::spec::{DEFAULT_STALL, DEFAULT_STARTUP, EngineSpec};
use assay_harness::runner::{Affinity, Session};
use assay_rules::Variant;

use super::{Common, Scalar, SettingError, choose_variant};

const USUAL_BUILD_SECONDS: f64 = 1800.0;

impl Common {
    pub(crate) fn session(&self, stop: &Stop) -> Session {
        let affinity = match self.affinity {
            None => Affinity::UnlessThreaded,
            Some(true) => Affinity::On,
            Some(false) => Affinity::Off,
        };
        Session { affinity, accepts_changes: self.accept_changes == Some(true), ..Session::new(self.workers, stop) }
    }

    /// The conditions of games between these engines, with each move's time and nodes for the report.
    pub(crate) fn conditions(&self, event: &str, engines: Vec<Arc<EngineSpec>>) -> Result<Conditions> {
        let mut conditions = Conditions::new(event, engines, self.load_openings()?);
        conditions.adjudication = self.adjudication();
        conditions.style.times = true;
        conditions.style.nodes = true;
        Ok(conditions)
    }

    pub(crate) fn builds(&self) -> Result<Arc<Builds>> {
        let limit = clock::seconds(self.build_seconds.unwrap_or(USUAL_BUILD_SECONDS)).context("build_seconds")?;
        let recipe = Recipe { command: self.build.clone(), binary: self.binary.clone(), limit };
        Ok(Builds::new(self.repo.clone().unwrap_or(".".into()), recipe))
    }

    /// The player that the keys describe, for a program that is still to be built.
    pub(crate) fn built_engine(&self) -> Result<EngineSpec> {
        self.engine_spec(&(PathBuf::new(), self.engine.clone().unwrap_or_default().args))
    }

    pub(crate) fn rules(&self) -> Result<&'static Variant> {
        Ok(choose_variant(self.variant.as_deref(), None)?)
    }

    pub(crate) fn load_openings(&self) -> Result<Openings> {
        self.load_openings_of(self.rules()?)
    }

    pub(crate) fn load_openings_of(&self, variant: &'static Variant) -> Result<Openings> {
        let openings = Openings::load(self.openings.as_ref(), variant, self.seed.unwrap_or_default().into())?;
        if self.strict == Some(true) {
            openings.check_all_usable()?;
        }
        Ok(openings)
    }

    /// The player that the keys describe. Without `engine.cmd` its program is `own`, which is called assay.
    pub(crate) fn engine_spec(&self, own: &(PathBuf, Vec<String>)) -> Result<EngineSpec> {
        let engine = self.engine.clone().unwrap_or_default();
        let tc = self.tc.as_ref().map(Scalar::to_string);
        let limits = Limits::new(self.depth, self.nodes, tc.as_deref());
        let limits = limits.map_err(|error| SettingError::invalid("tc", error))?;
        let options = engine.options.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();

        let spec = match engine.cmd {
            Some(command) => {
                let name = command.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                EngineSpec::new(&name, (command, engine.args), options, limits)
            }
            None => EngineSpec::new("assay", own.clone(), options, limits),
        };
        Ok(EngineSpec {
            dir: engine.dir,
            protocol: engine.proto.unwrap_or_default(),
            margin: std::time::Duration::from_millis(engine.timemargin.unwrap_or(0).into()),
            startup: self.startup_seconds.map_or(Ok(DEFAULT_STARTUP), clock::seconds).context("startup_seconds")?,
            stall: self.stall_seconds.map_or(Ok(DEFAULT_STALL), clock::seconds).context("stall_seconds")?,
            ..spec
        })
    }
}
