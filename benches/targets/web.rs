//! What the web lab's listeners cost a run.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::measure::{ASSAY, Target, measure, ratio};

const LISTENERS: usize = 50;
const GAMES: u32 = 2000;

/// The seconds of a run that a page starts. Each listener but one reads its events and, as a page does, the standings.
fn from_browser(api: &str, seed: u32) -> f64 {
    let agent = &ureq::Agent::config_builder().proxy(None).build().new_agent();
    let started = Instant::now();
    let config = format!(r#"{{"variant": "atomic", "games": {GAMES}, "seed": {seed}}}"#);
    let mut events =
        BufReader::new(agent.post(format!("{api}/tournament")).send(config).unwrap().into_body().into_reader()).lines();
    let id = events.nth(1).unwrap().unwrap().split('"').nth(3).unwrap().to_owned();
    let open = |route: &str| {
        agent.get(format!("{api}/runs/{id}/{route}")).call().map(|response| response.into_body().into_reader())
    };

    let _never_read = open("events").unwrap();
    std::thread::scope(|scope| {
        for number in 2..LISTENERS {
            scope.spawn(move || {
                std::thread::sleep(Duration::from_millis(20 * number as u64));
                let lines = BufReader::new(open("events?results=false").unwrap()).lines().map(Result::unwrap);
                for _ in lines.filter(|line| line == "event: progress").step_by(3) {
                    let _ = open("live").map(|mut body| std::io::copy(&mut body, &mut std::io::sink()));
                }
            });
        }

        assert!(events.any(|line| line.unwrap() == "event: complete"));
        started.elapsed().as_secs_f64()
    })
}

pub(crate) fn run(folder: &Path) {
    let mut server = Command::new(ASSAY)
        .args(["serve", "--port", "0"])
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let api = format!("{}api", line.rsplit(' ').next().unwrap());
    let mut seconds = [0.0; 2];
    let mut games = 0.0;

    for seed in 1..=3 {
        let shell =
            measure(folder, &format!("assay run --variant atomic --games {GAMES} --seed {seed} --out {seed}")).seconds;
        seconds = [seconds[0] + from_browser(&api, seed), seconds[1] + shell];
        games += std::fs::read_to_string(folder.join(format!("{seed}/games.pgn"))).unwrap().matches("[Event ").count()
            as f64;
    }

    server.kill().and_then(|()| server.wait()).unwrap();
    ratio(
        "Runs from the web lab, with 50 listeners",
        games / seconds[0],
        "the command line",
        games / seconds[1],
        "games/s",
        Target::AtLeast(0.9),
    );
}
