//! Data and programs from outside the repository. A test that lacks one says that it skipped; in CI it fails.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) fn or_skip<T>(found: Option<T>, what: &str) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{what} is missing, and CI may not skip");
        say_skipped(what);
    }
    found
}

fn say_skipped(what: &str) {
    // Not `eprintln!`, which the test runner would swallow.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: {what} is missing\n").as_bytes()).unwrap();
}

pub(crate) fn repository() -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|folder| folder.join("Cargo.lock").exists()).unwrap().to_owned()
}

/// A path in the shared folder: `ASSAY_SHARED`, or `shared` beside the repository. `none` is for a CI that has no such folder.
pub(crate) fn shared(path: &str) -> Option<PathBuf> {
    let root = std::env::var_os("ASSAY_SHARED").map_or_else(|| repository().join("../shared"), PathBuf::from);
    if root == Path::new("none") {
        say_skipped("the shared folder");
        return None;
    }
    or_skip(root.join(path).canonicalize().ok(), &format!("shared/{path}"))
}

/// A program on `PATH`, or in the folders where Debian puts games and daemons.
pub(crate) fn program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/games", "/usr/sbin"].map(PathBuf::from));
    or_skip(folders.map(|folder| folder.join(name)).find(|path| path.is_file()), name)
}

/// The tests' own Python, or else the system's, if it has the module.
pub(crate) fn python(module: &str) -> Option<PathBuf> {
    let has_module = |python: &PathBuf| {
        Command::new(python)
            .args(["-c", &format!("import {module}")])
            .output()
            .is_ok_and(|output| output.status.success())
    };
    let found = [repository().join("target/test-venv/bin/python"), "python3".into()].into_iter().find(has_module);
    or_skip(found, &format!("the Python module {module}"))
}

pub(crate) fn peer_script(name: &str) -> PathBuf {
    repository().join("tests/peers").join(name)
}

/// Settings that make a property test quick and the same on every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
