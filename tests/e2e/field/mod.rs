//! Situations that users of chess programs have met, each with its right answer.
#![cfg(unix)]

mod builds;
mod checkouts;
mod engines;
mod evidence;
mod files;
mod guis;
mod inputs;
mod outputs;
mod verdicts;
mod work;

use crate::sandbox::{ENGINE, Sandbox, succeeds};

/// Writes a program that plays our engine. Writing it again with another remark is a rebuild.
fn build(sandbox: &Sandbox, name: &str, remark: &str) {
    sandbox.write(name, format!("#!/bin/sh\n# {remark}\nexec '{ENGINE}'\n"));
    succeeds(&mut sandbox.shell(&format!("chmod +x {name}")));
}

/// Takes all but the first games out of a file, as if its run had been stopped there.
fn stop_after(sandbox: &Sandbox, file: &str, games: usize) {
    let whole = sandbox.read(file);
    sandbox.write(file, &whole[..whole.match_indices("[Event ").nth(games).unwrap().0]);
}
