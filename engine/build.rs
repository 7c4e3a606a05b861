//! Fingerprints what decides the engine's moves, so that games of different builds can be told apart, and takes in
//! the weights and networks of `data/`, and the network that `ASSAY_EVALFILE` names.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() { hash_folder(&path, hasher)? } else { hasher.write(&std::fs::read(&path)?) }
    }
    Ok(())
}

/// An array of each file's stem and contents, which `include` reads.
fn file_table(folder: &str, extension: &str, include: &str) -> std::io::Result<String> {
    let mut rows = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = std::path::absolute(entry?.path())?;
        if path.extension().is_some_and(|found| found == extension) {
            rows.push(format!("({:?}, {include}!({path:?})),\n", path.file_stem().unwrap_or_default()));
        }
    }
    rows.sort();
    Ok(format!("[{}]", rows.concat()))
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

    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(out.join("embedded.net"), network)?;
    std::fs::write(out.join("weights.rs"), file_table("data/weights", "toml", "include_str")?)?;
    std::fs::write(out.join("networks.rs"), file_table("data/networks", "net", "include_bytes")?)?;

    println!("cargo::rustc-env=ASSAY_BUILD={:08x}", hasher.finish() as u32);
    Ok(())
}
