//! Fingerprints what decides the engine's moves, so that games of different builds can be told apart, and takes in
//! the network that `ASSAY_EVALFILE` names.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() { hash_folder(&path, hasher)? } else { hasher.write(&std::fs::read(&path)?) }
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "data", "../crates/rules/src"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_folder(Path::new(folder), &mut hasher)?;
    }

    println!("cargo::rerun-if-env-changed=ASSAY_EVALFILE");
    let mut network = Vec::new();
    if let Some(path) = std::env::var_os("ASSAY_EVALFILE").filter(|path| !path.is_empty()) {
        println!("cargo::rerun-if-changed={}", path.display());
        network = std::fs::read(path)?;
        hasher.write(&network);
    }
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("embedded.net"), network)?;

    println!("cargo::rustc-env=ASSAY_BUILD={:08x}", hasher.finish() as u32);
    Ok(())
}
