//! A round as a Slurm job array, with a closing job that waits for it, plays whatever it left undone, and goes on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use assay_common::{files, text};

use super::survey::Survey;
use super::{Runner, Session, cores};
use crate::plan::{Listener, Plan};
use crate::record::{CompletionMarker, RunFolder};

/// Slurm's own default for `MaxArraySize`. Indices must stay below it.
const USUAL_ARRAY_SIZE: u32 = 1001;

/// A job's number in a script, whose argument is its array's offset.
const SHARD: &str = "$((SLURM_ARRAY_TASK_ID + ${1:-0}))";

const SCRIPTS: &str = "slurm";
const SCRIPT_START: &str = "#!/bin/sh\nset -e\ncd ";

/// How a run is sent to Slurm.
pub struct Submission {
    /// The `assay` program, where the cluster's nodes can reach it.
    pub program: PathBuf,
    pub shards: u32,
    /// Passed on to `sbatch`.
    pub sbatch_args: Vec<String>,
    /// Write the scripts, and submit nothing.
    pub dry_run: bool,
}

/// How the cluster is to play a kind of run.
pub struct SlurmJob<'a> {
    pub folder: &'a RunFolder,
    /// The subcommand that takes the folder's settings.
    pub verb: &'static str,
    /// Whether the closing job submits the next round. Otherwise it plays the rest of the run itself.
    pub by_rounds: bool,
}

/// Runs one of Slurm's programs and gives its output.
fn ask(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {name}; is this a Slurm login node?"))?;
    ensure!(output.status.success(), "{name} failed: {}", text::decode(&output.stderr).trim());
    Ok(text::decode(&output.stdout).trim().into())
}

fn quoted(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(shlex::try_quote(text)?.into())
}

/// The most tasks in one array whose indices start at 1, by the output of `scontrol show config`.
fn array_limit(config: &str) -> u32 {
    let number = |text: &str| text.trim().parse::<u32>().ok();
    let size = config.lines().find_map(|line| number(line.strip_prefix("MaxArraySize")?.split('=').nth(1)?));
    let tasks = config.split([',', ' ', '\n']).find_map(|word| number(word.strip_prefix("max_array_tasks=")?));
    (size.unwrap_or(USUAL_ARRAY_SIZE).max(2) - 1).min(tasks.unwrap_or(u32::MAX).max(1))
}

/// The cluster that some arguments of `sbatch` name, as the flag that Slurm's other programs take.
fn cluster_flag(sbatch_args: &[String]) -> Option<String> {
    let mut words = sbatch_args.iter();
    let mut cluster = None;
    while let Some(word) = words.next() {
        if ["-M", "--cluster", "--clusters"].contains(&word.as_str()) {
            cluster = words.next().map(String::as_str);
        } else if let Some(name) = ["--clusters=", "--cluster=", "-M"].iter().find_map(|flag| word.strip_prefix(flag)) {
            cluster = Some(name);
        }
    }
    cluster.map(|name| format!("--clusters={name}"))
}

/// Rising numbers as Slurm writes them: `1-3,7`.
fn ranges(numbers: &[u32]) -> String {
    let show = |run: &[u32]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        short => short.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(show).collect::<Vec<_>>().join(",")
}

/// The jobs of one run, which share a name.
struct Cluster<'a> {
    submission: &'a Submission,
    scripts: PathBuf,
    name: String,
    cpus: usize,
}

impl<'a> Cluster<'a> {
    fn new(submission: &'a Submission, root: &Path, cpus: usize) -> Cluster<'a> {
        let name = format!("assay-{:x}", files::fingerprint(root.as_os_str().as_encoded_bytes()));
        Cluster { submission, scripts: root.join(SCRIPTS), name, cpus }
    }

    /// One of Slurm's programs, about the cluster that the jobs go to.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(cluster_flag(&self.submission.sbatch_args));
        command
    }

    fn write_script(&self, name: &str, commands: &str) -> Result<()> {
        let scripts = &self.scripts;
        std::fs::create_dir_all(scripts).with_context(|| format!("cannot create {}", scripts.display()))?;
        // Paths in the engine's options count from where the run was submitted.
        let script = format!("{SCRIPT_START}{}\n{commands}\n", quoted(&std::env::current_dir()?)?);
        Ok(files::write_file(&scripts.join(name), script)?)
    }

    fn check_idle(&self) -> Result<()> {
        // A closing job that submits the next round is in the queue itself.
        let own = std::env::var("SLURM_JOB_ID").unwrap_or_default();
        let jobs = ask(self.command("squeue").args(["--noheader", "--format=%i %T", "--name", &self.name]))?;
        let is_other =
            |job: &str| job.split(' ').next() != Some(&own) && (own.is_empty() || !job.ends_with("COMPLETING"));
        ensure!(
            !jobs.lines().filter(|line| !line.is_empty() && !line.starts_with("CLUSTER:")).any(is_other),
            "jobs of this run are still queued or running; wait for them, or run `scancel {}--name {}`",
            cluster_flag(&self.submission.sbatch_args).map(|flag| flag + " ").unwrap_or_default(),
            self.name
        );
        Ok(())
    }

    fn sbatch(&self, log: &str, args: &[String]) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.current_dir(&self.scripts).args(&self.submission.sbatch_args);
        command.args(["--parsable", "--job-name", &self.name, "--output", log, "--open-mode=append"]);
        let answer = ask(command.arg(format!("--cpus-per-task={}", self.cpus)).args(args))?;
        Ok(answer.split(';').next().unwrap_or_default().to_owned())
    }

    /// Submits shards in as many arrays as the site needs, and gives each one's job and shards.
    fn submit_arrays(&self, shards: &BTreeSet<u32>, flags: &[&str]) -> Result<Vec<(String, String)>> {
        let limit = array_limit(&ask(self.command("scontrol").args(["show", "config"])).unwrap_or_default());
        let mut by_offset = BTreeMap::<u32, Vec<u32>>::new();
        for &shard in shards {
            by_offset.entry((shard - 1) / limit * limit).or_default().push(shard);
        }

        let submit = |(offset, shards): (u32, Vec<u32>)| {
            let indices: Vec<u32> = shards.iter().map(|shard| shard - offset).collect();
            let log = if offset == 0 { "shard-%a.log".into() } else { format!("shard-{offset}+%a.log") };
            let mut args: Vec<String> = flags.iter().map(|&flag| flag.into()).collect();
            args.extend([format!("--array={}", ranges(&indices)), "shard.sh".into(), offset.to_string()]);
            Ok((self.sbatch(&log, &args)?, ranges(&shards)))
        };
        by_offset.into_iter().map(submit).collect()
    }
}

fn write_scripts(job: &SlurmJob, cluster: &Cluster, root: &Path, flags: &str, round: u64) -> Result<()> {
    let Submission { program, shards, sbatch_args, .. } = cluster.submission;
    let program = quoted(program)?;
    let run = format!("{} --out {} {flags}", quoted(&root.join(job.folder.manifest.file))?, quoted(root)?);
    let play = format!("{program} {} {run}", job.verb);

    let shard = format!("--shard \"{SHARD}/{shards}\" --last-round {round}");
    let finish = if job.by_rounds {
        let sbatch: Vec<String> = sbatch_args.iter().map(|word| format!("--sbatch={word}")).collect();
        let sbatch = shlex::try_join(sbatch.iter().map(String::as_str))?;
        format!("{play} --last-round {round}\nexec {program} submit {run} --shards {shards} {sbatch}")
    } else {
        format!("exec {play}")
    };

    cluster.write_script("shard.sh", &format!("exec {play} {shard}"))?;
    cluster.write_script("finish.sh", &finish)
}

/// Runs an `assay` command as a job array, and waits for it. Each job gets its `--shard`, its `--workers`, and an `--out`
/// in `folder` that is named by its number and `extension`.
pub fn run_array(
    submission: &Submission,
    words: &[String],
    workers: usize,
    folder: &Path,
    extension: &str,
) -> Result<()> {
    let root = folder.canonicalize()?;
    let cluster = Cluster::new(submission, &root, workers);
    cluster.check_idle()?;

    let shards = submission.shards;
    let command = format!("{} {}", quoted(&submission.program)?, shlex::try_join(words.iter().map(String::as_str))?);
    let flags =
        format!("--shard \"{SHARD}/{shards}\" --workers {workers} --out {}/\"{SHARD}\".{extension}", quoted(&root)?);
    cluster.write_script("shard.sh", &format!("exec {command} {flags}"))?;

    let ended = cluster.submit_arrays(&(1..=shards).collect(), &["--wait"]);
    ended
        .map(drop)
        .with_context(|| format!("the jobs did not all end well; their logs are in {}", cluster.scripts.display()))
}

/// Submits the shards that lack games of the plan's next round, and the closing job. Says what was done, a line each.
pub fn submit<'a, P: Plan>(
    plan: &'a P,
    job: &SlurmJob,
    session: &'a Session,
    submission: &Submission,
    listener: &'a mut Listener<'a>,
) -> Result<Vec<String>> {
    let conditions = plan.conditions();
    let outputs = job.folder.outputs();
    let earlier_script = files::read_file(&job.folder.path.join(SCRIPTS).join("shard.sh"));
    if !job.folder.exists() || !earlier_script.is_ok_and(|script| script.starts_with(SCRIPT_START)) {
        outputs.check_folder(SCRIPTS)?;
    }

    let mut runner = Runner::new(conditions, session, listener);
    runner.enter(job.folder)?;
    job.folder.claim(conditions.variant)?;

    let root = job.folder.path.canonicalize()?;
    let workers = session.workers.unwrap_or(1);
    let cluster = Cluster::new(submission, &root, workers * cores::per_game(&conditions.engines));
    if !submission.dry_run {
        cluster.check_idle()?;
    }

    // The round's players are built here, so that all its shards take the same.
    let mut record = runner.admit(plan, job.folder.read()?)?;
    record.revise()?;
    if let Some(builds) = &conditions.builds {
        builds.keep()?;
    }

    let is_complete =
        CompletionMarker::read(&root).is_some_and(|marker| marker.holds(&root, Some(job.folder.manifest.file)));
    if job.by_rounds && is_complete {
        return Ok(vec![format!("The run in {} is complete, so nothing was submitted", root.display())]);
    }
    let mut survey = Survey::new(&record, submission.shards);
    survey.findings(plan)?;

    outputs.adopt(&[SCRIPTS])?;
    let flags = format!("--workers {workers}{}", if session.accepts_changes { " --accept-changes" } else { "" });
    write_scripts(job, &cluster, &root, &flags, survey.rounds)?;
    if submission.dry_run {
        let scripts = cluster.scripts.display();
        let lacking = survey.lacking.len();
        return Ok(vec![format!(
            "Wrote the scripts to {scripts}; {lacking} of {} shards lack games",
            submission.shards
        )]);
    }

    let mut said = Vec::new();
    let mut jobs = Vec::new();
    for (job, shards) in cluster.submit_arrays(&survey.lacking, &[])? {
        said.push(format!("Submitted job {job}: shards {} of {}", text::excerpt(&shards), submission.shards));
        jobs.push(job);
    }

    // It starts however the shards end, since it plays the games of any that failed or timed out.
    let mut args = Vec::from_iter((!jobs.is_empty()).then(|| format!("--dependency=afterany:{}", jobs.join(":"))));
    args.push("finish.sh".into());
    let rest = if job.by_rounds { "and then the next round or the report" } else { "the final and the report" };
    said.push(format!(
        "Submitted job {}: the merge, {rest}, in {}",
        cluster.sbatch("finish.log", &args)?,
        root.display()
    ));
    Ok(said)
}

#[test]
fn a_sites_limits_and_a_named_cluster_are_heeded() {
    assert_eq!(array_limit("MaxArraySize            = 1001\nSchedulerParameters     = (null)"), 1000);
    assert_eq!(array_limit("MaxArraySize = 40001\nSchedulerParameters = defer,max_array_tasks=300,bf_continue"), 300);

    for words in ["--time=5 --clusters=far", "-M far", "-Mfar --mem=1G", "--cluster far"] {
        assert_eq!(cluster_flag(&Vec::from_iter(words.split(' ').map(String::from))).unwrap(), "--clusters=far");
    }
    assert_eq!(cluster_flag(&["--mem=1G".into()]), None);
}
