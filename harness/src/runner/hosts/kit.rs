//! Gathering all that a host needs into one folder, which rsync then keeps the same there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use assay_common::files;

use super::orders::{KIT, ORDERS, Orders, SOURCES, each_string, mirrored};
use crate::builds::Builds;
use crate::players::spec::EngineSpec;

/// Our own program is used wherever it runs. Another kind of machine must have one installed.
const LAUNCHER: &str = r#"export ASSAY_CACHE="$PWD/cache" PATH="$PWD/kit/bin:$PATH"
if kit/assay --version >/dev/null 2>&1; then exec kit/assay errand "$@"; fi
command -v assay >/dev/null || { echo "the assay that was sent does not run there; install the same version" >&2; exit 1; }
exec assay errand "$@"
"#;
/// Below these keys, a relative path names a file for an engine.
const ENGINE_KEYS: [&str; 5] = ["engine", "each", "factors", "patch_options", "base_options"];

/// Puts a file at a place, unless it is there as it is now.
fn place(file: &Path, at: &Path) -> Result<()> {
    let stamp = |path: &Path| path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
    if stamp(file) == stamp(at) {
        return Ok(());
    }

    std::fs::create_dir_all(at.parent().unwrap_or(at))?;
    let _ = std::fs::remove_file(at);
    let original = file.canonicalize()?;
    if std::fs::hard_link(&original, at).is_err() {
        std::fs::copy(&original, at).with_context(|| format!("cannot copy {}", file.display()))?;
        std::fs::File::open(at)?.set_modified(original.metadata()?.modified()?)?;
    }
    Ok(())
}

pub(super) struct Kit(PathBuf);

impl Kit {
    pub(super) fn new(office: &Path, own_program: &Path) -> Result<Kit> {
        let kit = Kit(office.join(KIT));
        place(own_program, &kit.0.join("assay"))?;
        files::write_file(&kit.0.join("errand"), LAUNCHER)?;
        Ok(kit)
    }

    /// A folder is only made. What is in it may be large, or nobody else's business.
    fn mirror(&self, path: &Path) -> Result<()> {
        let at = mirrored(&self.0, &std::path::absolute(path)?);
        if path.is_dir() { Ok(std::fs::create_dir_all(at)?) } else { place(path, &at) }
    }

    /// Adds the files that the settings name, and notes those that they name in full.
    fn add_named_files(&self, orders: &mut Orders) -> Result<()> {
        let mut named = Vec::new();
        each_string(&mut toml::from_str(&orders.settings)?, &mut Vec::new(), &mut |keys, text| {
            let path = Path::new(text.as_str());
            let is_ours = keys.last().is_some_and(|key| ["repo", "dir", "origin"].contains(&key.as_str()));
            let is_for_engine = ENGINE_KEYS.contains(&keys[0].as_str());
            if (path.is_file() && (path.is_absolute() || is_for_engine)) || (path.is_dir() && is_ours) {
                named.push(text.clone());
            }
        });

        for text in &named {
            self.mirror(Path::new(text))?;
        }
        named.retain(|text| Path::new(text).is_absolute());
        orders.paths = named;
        Ok(())
    }

    fn add_player(&self, engine: &EngineSpec, own_program: &Path) -> Result<()> {
        if let Some(source) = &engine.source {
            return source.export(&self.0.join(SOURCES));
        }

        let identity = engine.identity.get().context("a player has not been tried")?;
        for file in identity.files().filter(|&file| file != own_program || engine.command != own_program) {
            self.mirror(file)?;
        }
        if engine.command.components().count() == 1 {
            place(identity.program(), &self.0.join("bin").join(&engine.command))?;
        }
        Ok(())
    }

    /// Brings it up to date for a wave of games.
    pub(super) fn pack(&self, orders: &mut Orders, players: &[Arc<EngineSpec>], own_program: &Path) -> Result<()> {
        let office = self.0.parent().unwrap_or(&self.0);
        let folder = orders.settings_file.parent().unwrap_or(&orders.settings_file);
        let is_sent = |entry: &walkdir::DirEntry| {
            entry.path() != office && entry.path() != orders.settings_file && entry.file_name() != Builds::FILE
        };
        for entry in walkdir::WalkDir::new(folder).into_iter().filter_entry(is_sent) {
            self.mirror(entry?.path())?;
        }

        self.mirror(&orders.working_folder)?;
        self.add_named_files(orders)?;
        for engine in players {
            self.add_player(engine, own_program)?;
        }
        Ok(files::write_file(&self.0.join(ORDERS), serde_json::to_string(orders)?)?)
    }
}
