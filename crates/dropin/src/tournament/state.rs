//! fastchess's `config.json`: a tournament's settings and its results so far, from which `-config` goes on.
//!
//! Either program can go on from the other's file. Settings that fastchess lacks stand under `assay`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_common::files;
use assay_harness::players::spec::EngineSpec;
use assay_runs::tournament::Standings;
use assay_runs::tournament::scoreboard::Counts;
use serde_json::{Map, Value, json};

use super::Printer;

const USUAL_FILE: &str = "config.json";
const FORMAT: u64 = 1;
const OURS: &str = "assay";

/// What a key holds where the tournament does not set it.
#[derive(Clone, Copy)]
enum Unset {
    /// This JSON.
    Is(&'static str),
    /// The number of a choice. Ours are words.
    Choice(&'static [&'static str], usize),
}
use Unset::{Choice, Is};

/// fastchess's keys, with ours for each.
const KEYS: &[(&str, &str, Unset)] = &[
    ("resign/move_count", "resign/movecount", Is("1")),
    ("resign/score", "resign/score", Is("0")),
    ("resign/twosided", "resign/twosided", Is("false")),
    ("draw/move_number", "draw/movenumber", Is("0")),
    ("draw/move_count", "draw/movecount", Is("1")),
    ("draw/score", "draw/score", Is("0")),
    ("maxmoves/move_count", "maxmoves", Is("1")),
    ("tb_adjudication/syzygy_dirs", "tb", Is("\"\"")),
    ("tb_adjudication/max_pieces", "tbpieces", Is("0")),
    ("tb_adjudication/ignore_50_move_rule", "tbignore50", Is("false")),
    ("opening/file", "openings/file", Is("\"\"")),
    ("opening/format", "openings/format", Choice(&["epd", "pgn"], 2)),
    ("opening/order", "openings/order", Choice(&["random", "sequential"], 1)),
    ("opening/plies", "openings/plies", Is("-1")),
    ("opening/start", "openings/start", Is("1")),
    ("pgn/additional_lines_rgx", "pgnout/match_line", Is("[]")),
    ("pgn/event_name", "event", Is("\"Fastchess Tournament\"")),
    ("pgn/site", "site", Is("\"?\"")),
    ("pgn/file", "pgnout/file", Is("\"\"")),
    ("pgn/notation", "pgnout/notation", Choice(&["san", "lan", "uci"], 0)),
    ("pgn/append_file", "pgnout/append", Is("true")),
    ("pgn/track_nodes", "pgnout/nodes", Is("false")),
    ("pgn/track_seldepth", "pgnout/seldepth", Is("false")),
    ("pgn/track_nps", "pgnout/nps", Is("false")),
    ("pgn/track_hashfull", "pgnout/hashfull", Is("false")),
    ("pgn/track_tbhits", "pgnout/tbhits", Is("false")),
    ("pgn/track_timeleft", "pgnout/timeleft", Is("false")),
    ("pgn/track_latency", "pgnout/latency", Is("false")),
    ("pgn/track_pv", "pgnout/pv", Is("false")),
    ("pgn/min", "pgnout/min", Is("false")),
    ("pgn/crc", "crc32/pgn", Is("false")),
    ("epd/file", "epdout/file", Is("\"\"")),
    ("epd/append_file", "epdout/append", Is("true")),
    ("sprt/alpha", "sprt/alpha", Is("0.05")),
    ("sprt/beta", "sprt/beta", Is("0.05")),
    ("sprt/elo0", "sprt/elo0", Is("0")),
    ("sprt/elo1", "sprt/elo1", Is("0")),
    ("sprt/model", "sprt/model", Is("\"normalized\"")),
    ("config_name", "state", Is("\"config.json\"")),
    ("output", "output/format", Choice(&["fastchess", "cutechess"], 0)),
    ("variant", "variant", Choice(&["standard", "fischerandom"], 0)),
    ("type", "tournament", Choice(&["roundrobin", "gauntlet"], 0)),
    ("gauntlet_seeds", "seeds", Is("1")),
    ("ratinginterval", "ratinginterval", Is("10")),
    ("scoreinterval", "scoreinterval", Is("1")),
    ("wait", "wait", Is("0")),
    ("autosaveinterval", "autosaveinterval", Is("20")),
    ("games", "games", Is("2")),
    ("rounds", "rounds", Is("2")),
    ("concurrency", "concurrency", Is("1")),
    ("force_concurrency", "force-concurrency", Is("false")),
    ("recover", "recover", Is("false")),
    ("noswap", "noswap", Is("false")),
    ("reverse", "reverse", Is("false")),
    ("report_penta", "report/penta", Is("true")),
    ("check_mate_pvs", "check-mate-pvs", Is("false")),
    ("show_latency", "show-latency", Is("false")),
    ("log/file", "log/file", Is("\"\"")),
    ("log/level", "log/level", Choice(&["all", "trace", "info", "warn", "err", "fatal"], 3)),
    ("log/append_file", "log/append", Is("true")),
    ("log/compress", "log/compress", Is("false")),
    ("log/realtime", "log/realtime", Is("true")),
    ("log/engine_coms", "log/engine", Is("false")),
];
/// Its groups that have a switch, with our key for each.
const SWITCHED: [(&str, &str); 5] =
    [("resign", "resign"), ("draw", "draw"), ("maxmoves", "maxmoves"), ("tb_adjudication", "tb"), ("sprt", "sprt")];
/// Our groups that mean nothing without their file.
const FILED: [&str; 3] = ["pgnout", "epdout", "log"];
/// Our keys of an engine that its entry has in another form.
const ENGINE_KEYS: [&str; 13] =
    ["name", "cmd", "dir", "args", "arg", "restart", "option", "order", "tc", "st", "timemargin", "nodes", "depth"];
const GAME_KEYS: [&str; 3] = ["losses", "draws", "wins"];
/// By half points. The even pairs that are two draws have a key of their own.
const PAIR_KEYS: [&str; 5] = ["penta_LL", "penta_LD", "penta_WL", "penta_WD", "penta_WW"];

fn at<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('/').fold(value, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}

/// Drops the keys that hold nothing, since TOML has no null.
fn prune(value: &mut Value) {
    if let Value::Object(keys) = value {
        keys.values_mut().for_each(prune);
        keys.retain(|_, value| !value.is_null() && value.as_object().is_none_or(|keys| !keys.is_empty()));
    }
}

fn write_engine(spec: &EngineSpec, mut ours: Value, variant: &Value) -> Value {
    let period = spec.limits.tc.as_ref().map(|tc| tc.first_period());
    let has_stages = spec.limits.time_tag().contains(':');
    for key in ENGINE_KEYS.into_iter().filter(|&key| key != "tc" || !has_stages) {
        ours[key] = Value::Null;
    }
    prune(&mut ours);

    json!({
        "name": spec.name,
        "dir": spec.dir.clone().unwrap_or_default(),
        "cmd": spec.command,
        "args": shlex::try_join(spec.args.iter().map(String::as_str)).unwrap_or_default(),
        "restart": spec.restart,
        "options": spec.options,
        "limit": {
            "tc": {
                "increment": period.map_or(0, |period| period.increment.as_millis()),
                "fixed_time": spec.limits.move_time.map_or(0, |time| time.as_millis()),
                "time": period.map_or(0, |period| period.time.as_millis()),
                "moves": period.and_then(|period| period.moves).unwrap_or(0),
                "timemargin": spec.margin.as_millis(),
            },
            "nodes": spec.limits.nodes.unwrap_or(0),
            "plies": spec.limits.depth.unwrap_or(0),
        },
        "variant": variant,
        OURS: ours,
    })
}

fn read_engine(entry: &Value) -> Result<Value> {
    let limit = &entry["limit"];
    let seconds = |key: &str| limit["tc"][key].as_f64().unwrap_or(0.0) / 1000.0;
    let options: Vec<(String, String)> =
        serde_json::from_value(entry["options"].clone()).context("an engine's options")?;
    let moves =
        limit["tc"]["moves"].as_u64().filter(|&moves| moves > 0).map_or(String::new(), |moves| format!("{moves}/"));
    let has_clock = seconds("time") + seconds("increment") > 0.0;

    let mut engine = json!({
        "name": entry["name"],
        "cmd": entry["cmd"],
        "args": entry["args"],
        "dir": entry["dir"].as_str().filter(|dir| !dir.is_empty()),
        "restart": if entry["restart"] == true { "on" } else { "off" },
        "order": Vec::from_iter(options.iter().map(|option| &option.0)),
        "option": Map::from_iter(options.iter().map(|(name, value)| (name.clone(), json!(value)))),
        "tc": has_clock.then(|| format!("{moves}{}+{}", seconds("time"), seconds("increment"))),
        "st": Some(seconds("fixed_time")).filter(|&time| time > 0.0),
        "timemargin": limit["tc"]["timemargin"],
        "nodes": limit["nodes"],
        "depth": limit["plies"],
    });
    for (key, value) in entry[OURS].as_object().into_iter().flatten() {
        engine[key] = value.clone();
    }
    prune(&mut engine);
    Ok(engine)
}

fn write_counts(mut counts: Counts) -> Value {
    counts.pairs[2] -= counts.double_draws;
    let keys = GAME_KEYS.into_iter().chain(PAIR_KEYS).chain(["penta_DD"]);
    let values = counts.games.into_iter().chain(counts.pairs).chain([counts.double_draws]);
    keys.zip(values).collect()
}

fn read_counts(stats: &Value) -> Counts {
    let count = |key: &str| stats[key].as_u64().unwrap_or(0).min(assay_harness::plan::MAX_GAMES);
    let mut counts =
        Counts { games: GAME_KEYS.map(count), pairs: PAIR_KEYS.map(count), double_draws: count("penta_DD") };
    counts.pairs[2] += counts.double_draws;
    counts
}

/// The keys of a file's tournament, and the first engine's results if it is a match.
pub(crate) fn read(path: &Path) -> Result<(toml::Table, Counts)> {
    let parse = || {
        let mut file: Value = serde_json::from_str(&files::read_file(path)?)?;
        let engines = file["engines"].as_array().context("it has no engines")?;
        let engines = engines.iter().map(read_engine).collect::<Result<Vec<_>>>()?;

        let mut ours = file[OURS].take();
        let format = at(&mut ours, "format").take();
        ensure!(format.is_null() || format == FORMAT, "it was written by a later version of assay");
        for &(theirs, key, unset) in KEYS {
            let value = at(&mut file, theirs).take();
            let place = at(&mut ours, key);
            *place = match unset {
                _ if !place.is_null() => continue,
                Choice(_, usual) if value == usual => continue,
                Choice(words, _) => json!(value.as_u64().and_then(|number| words.get(number as usize))),
                Is(_) if value == "" || value == -1 || (key == "openings/start" && value == 1) => continue,
                Is(_) => value,
            };
        }

        for (group, key) in SWITCHED {
            if file[group]["enabled"] != true {
                ours[key] = Value::Null;
            }
        }
        for group in FILED {
            if ours[group]["file"].is_null() {
                ours[group] = Value::Null;
            }
        }
        if file["affinity"] == true && ours["use-affinity"].is_null() {
            ours["use-affinity"] = true.into();
        }
        ours["srand"] = json!(file["seed"].as_u64().map(|seed| seed.to_string()));

        let mut counts = Counts::default();
        if let [first, second] = &engines[..] {
            let [first, second] = [first, second].map(|engine| engine["name"].as_str().unwrap_or_default());
            let stats = |a: &str, b: &str| read_counts(&file["stats"][format!("{a} vs {b}")]);
            counts = stats(first, second).plus(stats(second, first).reversed());
        }

        ours["engine"] = engines.into();
        prune(&mut ours);
        Ok((serde_json::from_value(ours)?, counts))
    };
    parse().with_context(|| format!("cannot read {}", path.display()))
}

impl Printer<'_> {
    pub(crate) fn state_file(&self) -> &Path {
        self.config.state.as_deref().unwrap_or(Path::new(USUAL_FILE))
    }

    pub(crate) fn save_state(&self, standings: &Standings) -> Result<()> {
        let path = self.state_file();
        let is_state = |text: String| text.is_empty() || text.contains("\"engines\"") && text.contains("\"stats\"");
        ensure!(
            !path.is_file() || files::read_file(path).is_ok_and(is_state),
            "{} is another program's, so the results are not saved there; name a file with -config outname=",
            path.display()
        );

        let mut ours = serde_json::to_value(&self.config)?;
        let mut file = json!({ "seed": self.conditions.openings.seed(), "affinity": !ours["use-affinity"].is_null() });
        for (group, key) in SWITCHED {
            file[group] = json!({ "enabled": !ours[key].is_null() });
        }

        // fastchess reads no book whose format is not named.
        if let Some(book) = ours["openings"]["file"].as_str().filter(|_| ours["openings"]["format"].is_null()) {
            ours["openings"]["format"] = json!(["epd", "pgn"].into_iter().find(|&format| book.ends_with(format)));
        }
        for &(theirs, key, unset) in KEYS {
            let place = at(&mut ours, key);
            *at(&mut file, theirs) = match unset {
                Is(usual) if place.is_null() => serde_json::from_str(usual)?,
                Is(_) => place.take(),
                Choice(words, usual) => {
                    let number = words.iter().position(|word| place == word);
                    number.inspect(|_| *place = Value::Null).unwrap_or(usual).into()
                }
            };
        }

        let specs = &self.conditions.engines;
        let mut configs = ours["engine"].take();
        let engines =
            specs.iter().enumerate().map(|(index, spec)| write_engine(spec, configs[index].take(), &file["variant"]));
        file["engines"] = engines.collect();

        let meetings = (0..specs.len()).flat_map(|a| (a + 1..specs.len()).map(move |b| (a, b)));
        let stats = |(a, b)| {
            (format!("{} vs {}", self.name(a), self.name(b)), write_counts(standings.scoreboard.between(a, b)))
        };
        file["stats"] = meetings.map(stats).collect();

        for key in ["each", "srand", "peer", "dialect"] {
            ours[key] = Value::Null;
        }
        ours["format"] = FORMAT.into();
        prune(&mut ours);
        file[OURS] = ours;
        Ok(files::write_file(self.state_file(), format!("{file:#}\n"))?)
    }
}
