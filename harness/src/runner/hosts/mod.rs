//! Playing a round on other computers, which share no folder with this one and run no server but ssh.
//!
//! The plan runs here. Like a Slurm job, a host replays it from the record and plays a share of its latest round. rsync brings
//! each host up to date for a *wave* of jobs; GNU parallel deals those out, and gives one that fails to another host. Games come
//! back as PGN, and the record takes each number once.

mod benches;
mod errand;
mod host;
mod jobs;
mod kit;
mod orders;
mod seat;
mod task;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use assay_common::{Rng, files};
use benches::Counts;
pub use errand::{Chore, Errand};
pub use host::Host;
use kit::Kit;
use orders::{KIT, KnownPlayer, Orders, Speed};
use seat::Seat;
use task::{GLANCE, Task, last_lines};

use super::{Runner, cores};
use crate::plan::{Round, RunEvent, Watcher};
use crate::players::spec::EngineSpec;

/// In a run's folder, while hosts play: the kit, the scripts and the logs.
const OFFICE: &str = ".assay-hosts";
/// How long a wave waits for further hosts once one is ready. Later ones join it as it goes.
const MUSTER: Duration = Duration::from_secs(3);
/// How long a run waits when all its hosts have been lost.
const PATIENCE: Duration = Duration::from_secs(120);
const FAREWELL: Duration = Duration::from_secs(12);
const FRUITLESS_WAVES: u32 = 3;
/// A job is given up after this many times what the longest should take, and some minutes more.
const TIMEOUT: (f64, f64) = (20.0, 600.0);
/// The most games that are looked at for one wave.
const MOST_GAMES: usize = 1 << 20;

/// The computers that play a run.
#[derive(Clone)]
pub struct Hosts {
    pub hosts: Vec<Host>,
    /// assay's own engine. Its program is sent along, and its bench gives a machine's speed if no player's does.
    pub yardstick: EngineSpec,
}

pub(super) struct Fleet {
    office: PathBuf,
    kit: Kit,
    seats: Vec<Seat>,
    sitting: u64,
    wave: u64,
    counts: Counts,
    /// This machine's speed in each bench that has been timed.
    speeds: Vec<Speed>,
    seconds_a_game: Option<f64>,
}

impl Fleet {
    fn new(hosts: &Hosts, settings_file: &Path, run: &str) -> Result<Fleet> {
        for program in ["parallel", "rsync"] {
            ensure!(which::which(program).is_ok(), "--hosts needs GNU parallel and rsync, and there is no {program}");
        }

        let office = settings_file.with_file_name(OFFICE);
        let _ = std::fs::remove_dir_all(&office);
        let kit = Kit::new(&office, &hosts.yardstick.command)?;
        let seats = hosts.hosts.iter().enumerate().map(|(place, host)| Seat::new(host, place, &office, run));
        Ok(Fleet {
            seats: seats.collect::<Result<_>>()?,
            sitting: Rng::fresh_seed(),
            wave: 0,
            counts: Counts::default(),
            speeds: Vec::new(),
            seconds_a_game: None,
            office,
            kit,
        })
    }

    fn slots(&self) -> usize {
        self.seats.iter().filter_map(|seat| seat.slots(self.wave)).sum()
    }

    /// Writes the hosts that are ready into the list that GNU parallel watches.
    fn list_hosts(&self) -> Result<()> {
        let lines = String::from_iter(self.seats.iter().filter_map(|seat| seat.line(self.wave)));
        Ok(files::write_file(&self.office.join("hosts"), lines)?)
    }

    fn deal(&self, jobs: &[&[u64]]) -> Result<Task> {
        let lines = jobs.iter().map(|job| format!("{}-{}\n", job[0], job[job.len() - 1] + 1));
        files::write_file(&self.office.join("jobs"), String::from_iter(lines))?;
        files::write_file(&self.office.join("joblog"), "")?;
        let _ = std::fs::remove_dir_all(self.office.join("games"));
        self.list_hosts()?;

        let mut parallel = Command::new("parallel");
        parallel.args(["--plain", "--sshloginfile", "./hosts", "--arg-file", "jobs", "--joblog", "joblog"]);
        parallel.args(["--results", "games/{#}", "--retries", &(self.seats.len() + 1).to_string()]);
        if let Some(seconds) = self.seconds_a_game {
            parallel.arg(format!("--timeout={:.0}", TIMEOUT.0 * seconds * jobs[0].len() as f64 + TIMEOUT.1));
        }
        Task::start(parallel.arg(format!("sh {KIT}/errand --games {{}}")), &self.office, "parallel")
    }

    /// The place of each job that has ended, with its seconds if it succeeded.
    fn ended_jobs(&self) -> Vec<(usize, Option<f64>)> {
        let log = files::read_file(&self.office.join("joblog")).unwrap_or_default();
        let ended = |line: &str| {
            let [job, _, _, seconds, _, _, status, signal, ..] = Vec::from_iter(line.split('\t'))[..] else {
                return None;
            };
            let seconds = seconds.trim().parse().ok().filter(|_| status == "0" && signal == "0");
            Some((job.parse::<usize>().ok()?.checked_sub(1)?, seconds))
        };
        log.lines().filter_map(ended).collect()
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        let deadline = Instant::now() + FAREWELL;
        for mut task in Vec::from_iter(self.seats.iter_mut().filter_map(|seat| seat.clear(&self.office))) {
            task.wait_until(deadline);
        }
        let _ = std::fs::remove_dir_all(&self.office);
    }
}

impl Runner<'_> {
    /// The speed for which clocks are meant: this machine's, in a player's bench or else in the yardstick's.
    fn own_speed(&self, fleet: &mut Fleet, hosts: &Hosts, players: &[Arc<EngineSpec>]) -> Result<Speed> {
        let at_once = (cores::every_core() / cores::per_game(players)).max(1);
        let built = players.iter().find(|engine| engine.source.is_some());
        for engine in [built, None] {
            let player = engine.map(|engine| engine.name.clone());
            if let Some(known) = fleet.speeds.iter().find(|speed| speed.player == player) {
                return Ok(known.clone());
            }

            let engine = engine.map_or(&hosts.yardstick, Arc::as_ref);
            if let Some(nodes_per_second) = benches::speed(engine, at_once, &self.session.stop)? {
                fleet.speeds.push(Speed { player: player.clone(), nodes_per_second });
                return Ok(Speed { player, nodes_per_second });
            }
        }
        bail!("this machine's speed cannot be measured")
    }

    fn pack(&mut self, fleet: &mut Fleet, hosts: &Hosts, round: &dyn Round, settings_file: &Path) -> Result<()> {
        let mut players = self.players_of(round.engines());
        let is_timed = players.iter().any(|engine| engine.limits.is_timed());
        let speed = is_timed.then(|| self.own_speed(fleet, hosts, &players)).transpose()?;

        let stop = &self.session.stop;
        let mut known = Vec::new();
        players.extend(self.conditions.judge.clone());
        for engine in &players {
            known.push(KnownPlayer {
                name: engine.name.clone(),
                identity: engine.identify(stop, &mut drop)?.text(),
                engine: self.inspect(engine)?.name.clone(),
                bench: if engine.source.is_some() { fleet.counts.of(engine, 2, stop)? } else { None },
            });
        }

        fleet.wave += 1;
        let mut orders = Orders {
            sitting: fleet.sitting,
            hosts: hosts.hosts.iter().map(|host| (host.name.clone(), host.slots.or(self.session.workers))).collect(),
            working_folder: std::env::current_dir()?,
            settings_file: settings_file.into(),
            settings: files::read_file(settings_file)?,
            paths: Vec::new(),
            seed: self.conditions.openings.seed(),
            round: self.rounds,
            players: known,
            speed,
        };
        fleet.kit.pack(&mut orders, &players, &hosts.yardstick.command).context("cannot gather the run's files")
    }

    fn attend(&mut self, fleet: &mut Fleet) -> Result<()> {
        std::thread::sleep(GLANCE);
        ensure!(!self.session.stop.is_requested(), "stopped");
        for seat in &mut fleet.seats {
            seat.attend(fleet.wave, &fleet.office)?.into_iter().for_each(&mut *self.listener);
        }
        Ok(())
    }

    /// Waits until hosts are ready for the wave.
    fn muster(&mut self, fleet: &mut Fleet) -> Result<()> {
        let began = Instant::now();
        let mut first_ready = None;
        loop {
            self.attend(fleet)?;
            let expects_more = fleet.seats.iter().any(Seat::is_expected);
            if fleet.slots() > 0 {
                if !expects_more || first_ready.get_or_insert_with(Instant::now).elapsed() > MUSTER {
                    return Ok(());
                }
            } else if !expects_more
                && (began.elapsed() > PATIENCE || !fleet.seats.iter().any(|seat| seat.has_been_ready))
            {
                let complaints = Vec::from_iter(fleet.seats.iter().filter_map(Seat::complaint));
                bail!("no host can play; the same command goes on with the run.\n  {}", complaints.join("\n  "));
            }
        }
    }

    /// Stores the games that a job was asked for, and gives how many were new.
    fn take_in(&mut self, file: &Path, round: &dyn Round, job: &[u64], watcher: &mut dyn Watcher) -> Result<u64> {
        let numbers = round.numbers();
        let wanted = HashSet::<u64>::from_iter(job.iter().map(|&place| numbers.get(place)));
        let run = self.record.run.clone();
        let mut taken = 0;

        crate::record::scan(std::fs::File::open(file)?, |game| {
            if game.run == run && wanted.contains(&game.number) && !watcher.is_decided() {
                let Some(result) = self.record.adopt(&game)? else { return Ok(()) };
                watcher.recall(game.number, &result);
                taken += 1;
                if result.culprit.is_some() {
                    let host = game.raw.tag(assay_pgn::tags::HOST).unwrap_or_default();
                    (self.listener)(RunEvent::Note(format!("game {} on {host}: {}", game.number, result.ending)));
                }
            }
            Ok(())
        })?;
        Ok(taken)
    }

    /// Plays some of the games that are missing, and gives how many came back.
    fn play_wave(
        &mut self,
        fleet: &mut Fleet,
        round: &dyn Round,
        mut missing: &[u64],
        watcher: &mut dyn Watcher,
        done: u64,
    ) -> Result<u64> {
        let sizes = jobs::cut(missing.len() as u64, fleet.slots() as u64, fleet.seconds_a_game);
        let jobs = Vec::from_iter(sizes.into_iter().filter_map(|size| missing.split_off(..size as usize)));
        let mut parallel = fleet.deal(&jobs)?;
        let (mut seen, mut games, mut seconds, mut slots) = (0, 0, 0.0, fleet.slots());

        let mut is_over = false;
        while !is_over && !watcher.is_decided() {
            self.attend(fleet)?;
            if std::mem::replace(&mut slots, fleet.slots()) != slots {
                fleet.list_hosts()?;
            }

            is_over = parallel.outcome().is_some();
            for (job, time) in fleet.ended_jobs().into_iter().skip(seen) {
                let file = fleet.office.join(format!("games/{}", job + 1));
                seen += 1;
                if let Some(time) = time {
                    games += self.take_in(&file, round, jobs[job], watcher)?;
                    seconds += time;
                    let total = round.numbers().count();
                    (self.listener)(RunEvent::Progress { stage: round.stage(), done: done + games, total });
                } else {
                    std::fs::copy(file.with_extension("err"), &parallel.log)?;
                }
            }
        }

        if games > 0 {
            fleet.seconds_a_game = Some(seconds.max(0.01) / games as f64);
        }
        Ok(games)
    }

    /// Has the hosts play what a round lacks, until the watcher has had enough.
    pub(super) fn play_on_hosts(
        &mut self,
        hosts: &Hosts,
        round: &dyn Round,
        watcher: &mut dyn Watcher,
        mut done: u64,
    ) -> Result<()> {
        let settings_file = self.record.settings_file.clone().context("a run on other computers needs a folder")?;
        let settings_file = settings_file.canonicalize()?;
        let mut fleet = self.fleet.take().map_or_else(|| Fleet::new(hosts, &settings_file, &self.record.run), Ok)?;

        let numbers = round.numbers();
        let mut fruitless = 0;
        while done < numbers.count() && !watcher.is_decided() {
            self.pack(&mut fleet, hosts, round, &settings_file)?;
            self.muster(&mut fleet)?;

            let missing = (0..numbers.count()).filter(|&place| !self.record.results.has(numbers.get(place)));
            let missing = Vec::from_iter(missing.take(MOST_GAMES));
            let games = self.play_wave(&mut fleet, round, &missing, watcher, done)?;
            done += games;
            self.played += games;

            fruitless = if games == 0 { fruitless + 1 } else { 0 };
            ensure!(
                fruitless < FRUITLESS_WAVES,
                "no host finishes a job: {}",
                last_lines(&fleet.office.join("parallel.log"))
            );
        }
        self.fleet = Some(fleet);
        Ok(())
    }
}
