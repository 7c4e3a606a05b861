//! Timing commands, watching their memory, and printing the rows.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub(crate) const ASSAY: &str = env!("CARGO_BIN_EXE_assay");

#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64),
    AtMost(f64),
    Between(f64, f64),
}

fn row(measure: &str, ours: &str, theirs: &str, result: f64, unit: &str, target: Target) {
    let (wanted, is_met) = match target {
        Target::AtLeast(bound) => (format!("≥ {bound}"), result >= bound),
        Target::AtMost(bound) => (format!("≤ {bound}"), result <= bound),
        Target::Between(low, high) => (format!("{low} to {high}"), (low..=high).contains(&result)),
    };
    let decimals = if unit == "×" { 2 } else { usize::from(result.fract() != 0.0) };
    println!(
        "| {measure} | {ours} | {theirs} | {result:.decimals$}{unit} | {wanted}{unit} | {} |",
        if is_met { "met" } else { "**missed**" }
    );
}

pub(crate) fn ratio(measure: &str, ours: f64, peer: &str, theirs: f64, unit: &str, target: Target) {
    let show = |value: f64| if value < 100.0 { format!("{value:.2} {unit}") } else { format!("{value:.0} {unit}") };
    row(measure, &show(ours), &format!("{peer}: {}", show(theirs)), ours / theirs, "×", target);
}

pub(crate) fn amount(measure: &str, value: f64, unit: &str, target: Target) {
    row(measure, "", "", value, unit, target);
}

/// The means of two measurements that take turns, so that a change in the machine's speed falls on both alike.
pub(crate) fn in_turns(turns: u32, mut first: impl FnMut() -> f64, mut second: impl FnMut() -> f64) -> [f64; 2] {
    (0..turns).fold([0.0; 2], |[a, b], _| [a + first(), b + second()]).map(|sum| sum / f64::from(turns))
}

/// The most memory that a process has had, in MB.
pub(crate) fn peak_memory(pid: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

pub(crate) struct Measured {
    pub(crate) seconds: f64,
    pub(crate) output: String,
    /// Peaks in MB: of the process, and of its largest child.
    pub(crate) memory: [f64; 2],
}

/// Runs a command line in a folder. `assay` stands for our binary.
pub(crate) fn measure(folder: &Path, line: &str) -> Measured {
    let words: Vec<String> = shlex::split(line)
        .unwrap()
        .iter()
        .map(|word| if word == "assay" { ASSAY.into() } else { word.clone() })
        .collect();
    let log = folder.join("output");
    let started = Instant::now();
    let is_done = AtomicBool::new(false);
    let mut child = Command::new(&words[0])
        .args(&words[1..])
        .current_dir(folder)
        .stdout(std::fs::File::create(&log).unwrap())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let pid = child.id().to_string();
    let watch = || {
        let mut memory = [0.0f64; 2];

        while !is_done.load(Ordering::Relaxed) {
            let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
            let children: String =
                threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
            let is_engine = |child: &&str| {
                std::fs::read(format!("/proc/{child}/cmdline")).is_ok_and(|line| line.ends_with(b"engine\0"))
            };
            memory = [
                memory[0].max(peak_memory(&pid).unwrap_or(0.0)),
                children.split_whitespace().filter(is_engine).filter_map(peak_memory).fold(memory[1], f64::max),
            ];
            std::thread::sleep(Duration::from_millis(20));
        }

        memory
    };
    let (status, seconds, memory) = std::thread::scope(|scope| {
        let watcher = scope.spawn(watch);
        let status = child.wait().unwrap();
        let seconds = started.elapsed().as_secs_f64();
        is_done.store(true, Ordering::Relaxed);
        (status, seconds, watcher.join().unwrap())
    });

    assert!(status.success(), "{line}: {status}");
    let mut output = String::new();
    std::fs::File::open(log).unwrap().read_to_string(&mut output).unwrap();
    Measured { seconds, output, memory }
}

/// The clock ticks of a process that has ended and not yet been waited for: its own, and its children's.
fn ticks_at_exit(pid: u32) -> [f64; 2] {
    loop {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        if fields[0] == "Z" {
            return [11, 13]
                .map(|first| fields[first..first + 2].iter().map(|ticks| ticks.parse::<f64>().unwrap()).sum());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `assay`, and gives its seconds and the percentage of the processor time that its engines had.
pub(crate) fn engines_share(folder: &Path, line: &str) -> (f64, f64) {
    let started = Instant::now();
    let mut command = Command::new(ASSAY);
    command.args(shlex::split(line).unwrap()).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();

    let [own, engines] = ticks_at_exit(child.id());
    let seconds = started.elapsed().as_secs_f64();
    assert!(child.wait().unwrap().success());
    (seconds, (1000.0 * engines / (own + engines)).floor() / 10.0)
}
