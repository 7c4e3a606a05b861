//! From the rules of a variant to piece values, weights and a network, within some minutes. Each step plays games with
//! the best so far, fits a candidate to all games, and keeps it if it wins at equal time.

mod budget;
mod gate;
mod generations;
mod journal;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use assay_common::{Rng, files};
use assay_engine::{Definitions, FeatureSet, Network, Weights};
use assay_harness::Stop;
use assay_harness::game::clock::Limits;
use assay_harness::plan::{Conditions, PairTally, RunEvent};
use assay_harness::players::spec::Options;
use assay_harness::runner::{Submission, run_array};
use assay_rules::Variant;
use assay_train::{Data, Labels, SelfPlay, Start, Training, Tuning, steps};
use budget::{Budget, TIME_CONTROL};
pub use generations::Generations;
pub use journal::Gain;
use journal::{Finished, Journal, Lesson, Measured, Step};

use crate::gate::Measurement;

/// The search score's share of a label, and the passes over the data: for weights, and for a network.
const TUNING: (f32, u32) = (0.25, 4);
const TRAINING: (f32, u32) = (0.7, 6);
/// The usual one would take a third of a match's clock.
const OVERHEAD_MS: &str = "5";

/// A plan for learning a variant.
pub struct Learning {
    /// The program and arguments of the engine that plays the matches.
    pub engine: (PathBuf, Vec<String>),
    pub variant: &'static Variant,
    pub course: Course,
    /// Further features for the weights.
    pub defined: Definitions,
    pub seed: u64,
    /// Games at once, here and in each job.
    pub workers: usize,
    /// Where the self-play goes, unless it is played here.
    pub cluster: Option<Submission>,
    /// It is heeded between two steps.
    pub stop: Stop,
}

/// Which steps are taken.
pub enum Course {
    /// As many as fit in this time. The output is weights, with their network.
    Timed(Duration),
    /// The output is a network.
    Counted(Generations),
}

/// News of a run.
pub enum News<'a> {
    Progress { stage: &'a str, unit: &'static str, done: u64, total: u64 },
    Remark(String),
}

/// How a run has ended.
pub struct Learned {
    /// Against the engine as it comes, on fresh games; `None` if no step was kept, or the course is not timed.
    pub gain: Option<Gain>,
    pub time_control: &'static str,
    pub has_network: bool,
}

struct Run<'a> {
    plan: &'a Learning,
    folder: PathBuf,
    journal: Journal,
    tell: &'a mut (dyn FnMut(News) + Send),
}

impl Learning {
    /// Takes the steps that the folder beside `out` lacks, and keeps the best weights and network in `out`.
    pub fn run(&self, out: &Path, tell: &mut (dyn FnMut(News) + Send)) -> Result<Learned> {
        let (folder, output, _lock) = match &self.course {
            Course::Timed(_) if self.variant.has_draft() => {
                bail!("after its draft this variant is chess; its armies are learned by `assay setup solve`")
            }
            Course::Timed(_) => steps::claim(out, "steps", "learned weights", || Weights::load(out).is_ok())?,
            Course::Counted(course) => {
                let inputs = course.earlier_data.iter().chain(&course.training.from);
                files::check_apart(&[out], &Vec::from_iter(inputs.map(PathBuf::as_path)))?;
                steps::claim(out, "generations", "network of self-play", || Network::load(out).is_ok())?
            }
        };
        let settings = match &self.course {
            Course::Timed(_) if self.defined.is_empty() => format!("{}, seed {}", self.variant.definition(), self.seed),
            Course::Timed(_) => {
                format!("{}, seed {}, {}", self.variant.definition(), self.seed, self.defined.to_line())
            }
            Course::Counted(course) => course.describe(self.variant)?,
        };

        let path = folder.join("journal.json");
        let journal =
            Journal::open(&path, settings).with_context(|| format!("cannot resume from {}", path.display()))?;
        for finished in &journal.entries.finished {
            tell(News::Remark(finished.to_string()));
        }

        let mut run = Run { plan: self, folder, journal, tell };
        loop {
            match (&self.course, run.journal.champion()) {
                (Course::Timed(_), Some(_)) => output.write(run.best()?.to_toml())?,
                (Course::Counted(_), Some(step)) => output.write(Network::load(&run.file(step, "net"))?.to_bytes())?,
                (_, None) => {}
            }

            let Some(step) = run.next_step() else { break };
            ensure!(!self.stop.is_requested(), "the learning was stopped");
            run.take(step)?;
        }

        let (gain, has_network) = match self.course {
            Course::Timed(time) => {
                (run.measure(self.budget(time).measurement_pairs())?, run.best()?.network().is_some())
            }
            Course::Counted(_) => (None, run.journal.champion().is_some()),
        };
        Ok(Learned { gain, time_control: TIME_CONTROL, has_network })
    }

    fn budget(&self, time: Duration) -> Budget {
        Budget {
            seconds: time.as_secs_f64(),
            workers: self.workers,
            players: self.workers * self.cluster.as_ref().map_or(1, |cluster| cluster.shards as usize),
            lacks_weights: !assay_engine::plays_well(self.variant) || !self.defined.is_empty(),
        }
    }
}

impl Run<'_> {
    fn file(&self, step: usize, extension: &str) -> PathBuf {
        self.folder.join(format!("{step}.{extension}"))
    }

    fn seed(&self, step: usize, job: u64) -> u64 {
        Rng::derive(&[self.plan.seed, step as u64, job]).next_u64() >> 32
    }

    /// The options that select a step's candidate, or else the engine as it comes.
    fn options(&self, step: Option<usize>) -> Options {
        Vec::from_iter(step.map(|step| ("Weights".into(), self.file(step, "toml").to_string_lossy().into_owned())))
    }

    /// The best weights so far, with the best network.
    fn best(&self) -> Result<Weights> {
        let variant = self.plan.variant;
        match self.journal.champion() {
            Some(step) => Ok(Weights::load(&self.file(step, "toml"))?),
            None => Ok(Weights::built_in(variant).with_network(Network::built_in(variant).map(Into::into))),
        }
    }

    fn next_step(&self) -> Option<Step> {
        let entries = &self.journal.entries;
        match &self.plan.course {
            Course::Timed(time) => {
                entries.current.or_else(|| self.plan.budget(*time).next_step(&entries.finished, self.journal.seconds()))
            }
            Course::Counted(course) => course.step_after(entries.finished.len()),
        }
    }

    fn take(&mut self, step: Step) -> Result<()> {
        self.journal.entries.current = Some(step);
        self.journal.save()?;
        let (positions, gate, is_kept) = match &self.plan.course {
            Course::Timed(_) => self.take_timed(step)?,
            Course::Counted(course) => self.take_generation(course, step)?,
        };

        let finished = Finished { step, positions, gate, is_kept, ended: self.journal.seconds() };
        self.journal.entries.finished.push(finished);
        self.journal.entries.current = None;
        (self.tell)(News::Remark(finished.to_string()));
        self.journal.save()
    }

    /// The positions that its candidate learned from, its gate, and whether it is kept.
    fn take_timed(&mut self, step: Step) -> Result<(u64, Gain, bool)> {
        self.play_self(step)?;
        let best = self.best()?;
        let is_network = step.lesson == Lesson::Network;
        let (candidate, positions) = if is_network { self.train(step, best)? } else { self.tune(step, &best)? };
        files::write_file(&self.file(step.number, "toml"), candidate.to_toml())?;

        // Weights are tried without the network.
        let players = [Some(step.number), self.journal.champion()];
        let conditions = self.conditions(players, is_network, self.seed(step.number, 2))?;
        let (tally, verdict) = self.play_gate(step, conditions, step.gate_pairs)?;

        // A gate that runs out of games goes to the likelier of its two hypotheses.
        let is_ahead =
            tally.scores().elo().map_or(tally.games[2] > tally.games[0], |elo| elo > gate::WANTED_GAIN / 2.0);
        Ok((positions, self.gain(&tally), verdict.unwrap_or(is_ahead)))
    }

    /// Plays the step's games until their time is up, unless that has been done.
    fn play_self(&mut self, step: Step) -> Result<()> {
        let Learning { variant, workers, .. } = *self.plan;
        let folder = self.file(step.number, "games");
        let seconds = step.plays_until - self.journal.entries.seconds;
        if seconds <= 0.0 {
            return Ok(());
        }

        let plan = SelfPlay {
            variant,
            games: SelfPlay::MAX_GAMES,
            nodes: step.nodes,
            seed: self.seed(step.number, 0),
            options: self.options(self.journal.champion()),
            shard: (1, 1),
            only_quiet: assay_train::wants_quiet(variant),
            workers,
            time: Some(Duration::try_from_secs_f64(seconds)?),
        };

        let stage = format!("{step}: self-play");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        if let Some(cluster) = &self.plan.cluster {
            (self.tell)(News::Remark(format!("{stage} in {} jobs on Slurm", cluster.shards)));
            run_array(cluster, &plan.command(), workers, &folder, "data")?;
            // The wait in the queue does not count.
            return self.journal.save_at(step.plays_until);
        }

        let total = seconds.ceil() as u64;
        plan.run(&folder.join("local.data"), |_| {
            let left = step.plays_until - self.journal.seconds();
            if left > 0.0 {
                self.journal.tick();
                (self.tell)(News::Progress { stage: &stage, unit: "seconds", done: total - left as u64, total });
            }
        })?;
        self.journal.save_at(self.journal.seconds().max(step.plays_until))
    }

    /// The games of all steps up to this one.
    fn data(&self, step: Step, labels: Labels) -> Result<Data> {
        let mut paths = Vec::new();
        for folder in (1..=step.number).map(|number| self.file(number, "games")) {
            for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
                paths.push(entry?.path());
            }
        }

        paths.retain(|path| path.extension().is_some_and(|extension| extension == "data"));
        paths.sort();
        Data::open(&paths, labels)
    }

    fn tune(&mut self, step: Step, best: &Weights) -> Result<(Weights, u64)> {
        let (score_weight, epochs) = TUNING;
        let data = self.data(step, Labels::mixed(score_weight))?;
        let first = best.clone().with_network(None);
        let tuning = Tuning {
            features: FeatureSet::ALL,
            defined: self.plan.defined.clone(),
            start: if step.lesson == Lesson::Values { Start::ValuesOf(first) } else { Start::Near(first) },
            epochs,
            seed: self.seed(step.number, 1),
        };
        let weights = tuning.run(&data, drop)?.weights;
        Ok((weights.with_network(best.network().cloned()), data.training_positions()))
    }

    fn train(&mut self, step: Step, best: Weights) -> Result<(Weights, u64)> {
        let (score_weight, epochs) = TRAINING;
        let looking_ahead = step.lookahead.map(|lookahead| Labels { score_weight: 1.0, lookahead });
        let data = self.data(step, looking_ahead.unwrap_or(Labels::mixed(score_weight)))?;
        let first = self.folder.join("first.net");
        if !first.exists() {
            let network = Network::borrowed(self.plan.variant).context("there is no network to start from")?;
            files::write_file(&first, network.to_bytes())?;
        }

        let training = Training {
            hidden: 0,
            from: Some(first),
            epochs,
            rate: Training::USUAL_RATE,
            threats: false,
            policy: true,
            seed: self.seed(step.number, 1),
        };
        let network = Network::load(&self.fit(step, &training, &data)?)?;
        Ok((best.with_network(Some(network.into())), data.training_positions()))
    }

    /// Trains a step's network, and gives its file.
    fn fit(&mut self, step: Step, training: &Training, data: &Data) -> Result<PathBuf> {
        let out = self.file(step.number, "net");
        let stage = format!("{step}: training");
        let total = data.training_positions() * u64::from(training.epochs);
        training.run(data, &out, |done, epoch| match epoch {
            Some(epoch) if step.lesson == Lesson::Generation => (self.tell)(News::Remark(epoch.to_string())),
            _ => (self.tell)(News::Progress { stage: &stage, unit: "positions", done, total }),
        })?;
        Ok(out)
    }

    fn conditions(&self, players: [Option<usize>; 2], uses_networks: bool, seed: u64) -> Result<Conditions> {
        let shared = [("Move Overhead".into(), OVERHEAD_MS.into()), ("UseNN".into(), uses_networks.to_string())];
        let options = players.map(|step| [self.options(step), shared.to_vec()].concat());
        let limits = Limits::new(None, None, Some(TIME_CONTROL))?;
        gate::conditions(&self.plan.engine, self.plan.variant, options, limits, seed)
    }

    fn listener(&mut self, stage: &str) -> impl FnMut(RunEvent) + Send {
        move |event| match event {
            RunEvent::Standing { done, total, .. } | RunEvent::Progress { stage: "measurement", done, total } => {
                (self.tell)(News::Progress { stage, unit: "games", done, total });
            }
            RunEvent::Note(warning) => (self.tell)(News::Remark(format!("warning: {warning}"))),
            _ => {}
        }
    }

    fn gain(&mut self, tally: &PairTally) -> Gain {
        for warning in tally.warnings(["The candidate", "The champion"], "the variant has few openings") {
            (self.tell)(News::Remark(format!("warning: {warning}")));
        }
        Gain(tally.pentanomial)
    }

    /// The candidate's match against the champion, and its verdict if it came to one.
    fn play_gate(&mut self, step: Step, conditions: Conditions, pairs: u64) -> Result<(PairTally, Option<bool>)> {
        let folder = self.file(step.number, "gate");
        gate::play(&gate::plan(conditions, pairs)?, folder, self.plan.workers, self.listener(&format!("{step}: gate")))
    }

    /// What the champion has gained on the engine as it comes. Gates flatter it, since they chose it.
    fn measure(&mut self, pairs: u64) -> Result<Option<Gain>> {
        let Some(champion) = self.journal.champion() else { return Ok(None) };
        let begun = self.journal.entries.measured.filter(|measured| measured.champion == champion);
        let mut measured = begun.unwrap_or(Measured { champion, pairs, gain: None });
        if measured.gain.is_some() {
            return Ok(measured.gain);
        }

        self.journal.entries.measured = Some(measured);
        self.journal.save()?;
        let conditions = self.conditions([Some(champion), None], true, self.seed(champion, 3))?;
        let plan = Measurement { conditions, pairs: measured.pairs };
        let tally =
            gate::play(&plan, self.file(champion, "match"), self.plan.workers, self.listener("the last match"))?;

        measured.gain = Some(self.gain(&tally));
        self.journal.entries.measured = Some(measured);
        self.journal.save()?;
        Ok(measured.gain)
    }
}
