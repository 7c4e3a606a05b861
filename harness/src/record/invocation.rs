//! The command that made a folder, for the kinds of result whose settings do not tell it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::files;
use serde::{Deserialize, Serialize};

use crate::settings;

const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Invocation {
    format: u32,
    /// The folder that it was typed in.
    pub directory: PathBuf,
    /// The program's name, without its folder, and its arguments.
    pub words: Vec<String>,
}

impl Invocation {
    pub const FILE: &str = ".command.toml";

    /// Notes the command of this process in a folder. A result is whole without the note, so it may fail.
    pub fn note_in(folder: &Path) {
        let _ = Invocation::write(folder);
    }

    fn write(folder: &Path) -> Result<()> {
        let mut arguments = std::env::args_os();
        let program = arguments.next().and_then(|path| Some(Path::new(&path).file_stem()?.to_owned()));
        let words = program.into_iter().chain(arguments).map(|word| word.to_string_lossy().into_owned()).collect();

        let invocation = Invocation { format: FORMAT, directory: std::env::current_dir()?, words };
        files::Outputs::of_result(folder, "command").adopt(&[Invocation::FILE])?;
        Ok(files::write_file(&folder.join(Invocation::FILE), toml::to_string(&invocation)?)?)
    }

    pub fn read(folder: &Path) -> Option<Invocation> {
        settings::load(&folder.join(Invocation::FILE))
            .ok()
            .filter(|invocation: &Invocation| invocation.format == FORMAT)
    }
}
