//! `assay links`, and what `assay` does under another program's name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_runs::tournament::Peer;

use super::{ordo, tournament};
use crate::output::say;

type Program = fn() -> Result<()>;

/// Each program by the start of its name.
const PEERS: [(&str, Program); 3] = [
    ("fastchess", || tournament::as_peer(Peer::Fastchess)),
    ("cutechess-cli", || tournament::as_peer(Peer::Cutechess)),
    ("ordo", ordo::as_peer),
];

/// Make links to assay that behave as fastchess, cutechess-cli and Ordo
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assay links ~/.local/bin\n  assay links OpenBench/Client --name fastchess-ob")]
pub(crate) struct Args {
    /// Where to put them [default: beside assay]
    folder: Option<PathBuf>,
    /// Make only a link of this name, which must start with one of the three
    #[arg(long)]
    name: Vec<String>,
}

fn peer_of(path: &Path) -> Option<Program> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    PEERS.into_iter().find(|peer| name.starts_with(peer.0)).map(|peer| peer.1)
}

/// The command of a program that goes by a peer's name, if this one does.
pub(crate) fn as_peer() -> Option<Result<()>> {
    peer_of(Path::new(&std::env::args_os().next()?)).map(|program| program())
}

#[cfg(unix)]
fn link(program: &Path, path: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(program, path)
}

/// On Windows a symbolic link needs special rights.
#[cfg(not(unix))]
fn link(program: &Path, path: &Path) -> std::io::Result<()> {
    std::fs::copy(program, path).map(drop)
}

pub(crate) fn run(args: Args) -> Result<()> {
    let program = std::env::current_exe().and_then(|path| path.canonicalize()).context("cannot find assay itself")?;
    let folder = args.folder.unwrap_or_else(|| program.with_file_name(""));
    let names = if args.name.is_empty() { PEERS.map(|peer| peer.0.into()).into() } else { args.name };
    for name in &names {
        ensure!(
            Path::new(name).file_name() == Some(name.as_ref()),
            "--name takes a name without a folder, and not '{name}'"
        );
    }
    let paths = Vec::from_iter(names.iter().map(|name| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))));

    let is_ours = |path: &Path| path.canonicalize().is_ok_and(|target| target == program);
    for path in &paths {
        ensure!(peer_of(path).is_some(), "--name must start with fastchess, cutechess-cli or ordo");
        ensure!(
            is_ours(path) || path.symlink_metadata().is_err(),
            "{} exists already; move it away first",
            path.display()
        );
    }

    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for path in &paths {
        if !is_ours(path) {
            link(&program, path).with_context(|| format!("cannot make {}", path.display()))?;
        }
        say(path.display())?;
    }
    Ok(())
}
