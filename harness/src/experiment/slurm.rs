//! A run as a Slurm job array, with a job that waits for it and then plays the final and writes the report.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use assay_text as text;

use super::Experiment;
use crate::pool::Stop;
use crate::store::Results;

/// How a run is sent to Slurm.
pub struct Submission {
    /// The `assay` program, where the cluster's nodes can reach it.
    pub program: std::path::PathBuf,
    pub shards: u32,
    /// Passed on to `sbatch`.
    pub sbatch_args: Vec<String>,
    /// Write the scripts, and submit nothing.
    pub dry_run: bool,
}

fn quoted(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?)?.into())
}

/// Runs one of Slurm's programs and gives its output.
fn ask(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {name}; is this a Slurm login node?"))?;
    ensure!(output.status.success(), "{name} failed: {}", text::decode(&output.stderr).trim());
    Ok(text::decode(&output.stdout).trim().into())
}

impl Experiment {
    /// Submits the shards that lack games and the closing job, and says what was done, a line each.
    pub fn submit(&self, submission: &Submission) -> Result<Vec<String>> {
        self.arena(&Stop::default())?;
        let folder = self.claim_folder()?;
        let root = folder.path.canonicalize()?;
        let cpus = self.config.workers.unwrap_or(1);
        let scripts = root.join("slurm");
        let name = format!("assay-{:x}", assay_files::fingerprint(root.as_os_str().as_encoded_bytes()));
        if !submission.dry_run
            && !ask(Command::new("squeue").args(["--noheader", "--format=%i", "--name", &name]))?.is_empty()
        {
            bail!("jobs of this run are still queued or running; wait for them, or run `scancel --name {name}`");
        }

        let mut results = Results::default();
        let stage = self.first_stage();
        folder.survey(None, &mut |game| results.insert(game.number, game.outcome))?;
        let shard_of = |number| stage.fixture(number).pair % u64::from(submission.shards) + 1;
        let lacking: std::collections::BTreeSet<u64> = results.missing(stage.numbers.clone()).map(shard_of).collect();

        std::fs::create_dir_all(&scripts).with_context(|| format!("cannot create {}", scripts.display()))?;
        let run = format!(
            "#!/bin/sh\nexec {} run {} --out {} --workers {}",
            quoted(&submission.program)?,
            quoted(&root.join(Experiment::CONFIG))?,
            quoted(&root)?,
            cpus
        );
        assay_files::write_file(
            &scripts.join("shard.sh"),
            format!("{run} --shard \"$SLURM_ARRAY_TASK_ID/{}\"\n", submission.shards),
        )?;
        assay_files::write_file(&scripts.join("finish.sh"), format!("{run}\n"))?;
        if submission.dry_run {
            return Ok(vec![format!(
                "Wrote the scripts to {}; {} of {} shards lack games",
                scripts.display(),
                lacking.len(),
                submission.shards
            )]);
        }

        let sbatch = |script: &str, log: &str, args: &[String]| {
            let mut command = Command::new("sbatch");
            command.current_dir(&scripts).args(&submission.sbatch_args).args([
                "--parsable",
                "--job-name",
                &name,
                "--output",
                log,
            ]);
            let answer = ask(command.arg(format!("--cpus-per-task={cpus}")).args(args).arg(script))?;
            anyhow::Ok(answer.split(';').next().unwrap_or_default().to_owned())
        };

        let mut done = Vec::new();
        let mut waits = Vec::new();
        if !lacking.is_empty() {
            let list = lacking.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
            let job = sbatch("shard.sh", "shard-%a.log", &[format!("--array={list}")])?;
            done.push(format!("Submitted job {job}: shards {} of {}", text::excerpt(&list), submission.shards));
            waits = vec![format!("--dependency=afterok:{job}"), "--kill-on-invalid-dep=yes".into()];
        }

        done.push(format!(
            "Submitted job {}: the merge, the final and the report, in {}",
            sbatch("finish.sh", "finish.log", &waits)?,
            root.display()
        ));
        Ok(done)
    }
}
