//! The pages, in Chromium and in Firefox. The steps are in tests/peers/lab.

use std::process::Command;

use serde_json::json;

use super::Lab;
use crate::sandbox::{Sandbox, peer_script, python, succeeds};
use crate::{invent, outside};

/// The browser's and its driver's programs.
const CHROMIUM: [&str; 2] = ["chromium", "chromedriver"];
const FIREFOX: [&str; 2] = ["firefox-esr", "geckodriver"];

fn walk_through(script: &str, browser: [&str; 2]) -> Option<()> {
    let sandbox = Sandbox::new();
    let axe = outside::repository().join("crates/web/node_modules/axe-core/axe.min.js");
    let mut steps = Command::new(python("selenium")?);
    steps
        .arg(peer_script(&format!("lab/{script}.py")))
        .args([outside::program(browser[0])?, outside::program(browser[1])?]);
    steps.env("AXE", outside::or_skip(axe.is_file().then_some(axe), "axe-core, which npm installs in web/,")?);

    // The model answers once, and then hangs.
    let answers = [invent::answer(&[["doubleStep", "false"]]), json!({ "delay": 1000 })];
    let (_model, address) = invent::mock_model(&sandbox, &answers)?;
    let mut server = sandbox.assay("serve --port 0 --workers 1 --engine ENGINE");
    server.env("OPENAI_BASE_URL", address);
    let lab = Lab::start(server);

    steps.arg(format!("http://{}/", lab.host)).env("ASSAY", env!("CARGO_BIN_EXE_assay"));
    steps.env("PYTHONPATH", peer_script("")).env("PYTHONDONTWRITEBYTECODE", "1");
    succeeds(steps.current_dir(sandbox.path("")));
    Some(())
}

macro_rules! in_both {
    ($($script:ident),*) => {$(
        mod $script {
            #[test]
            fn in_chromium() {
                super::walk_through(stringify!($script), super::CHROMIUM);
            }

            #[test]
            fn in_firefox() {
                super::walk_through(stringify!($script), super::FIREFOX);
            }
        }
    )*};
}

in_both!(runs, boards, inventions);
