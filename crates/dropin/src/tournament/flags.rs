//! The command line of fastchess and cutechess-cli, turned into the keys of the TOML file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use assay_common::text;
use assay_harness::settings;
use assay_runs::tournament::scoreboard::Counts;
use assay_runs::tournament::{Peer, TournamentConfig};
use toml::{Table, Value};

use super::{engines_file, state};

/// What follows a flag.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    One,
    OneOrNothing,
    /// Words that make one text.
    Phrase,
    /// `key=value` words, and bare words that switch a key on.
    Keys,
    /// Keys, among them a file that has a name by default.
    File,
}

const FLAGS: [(Takes, &str); 6] = [
    (
        Takes::Nothing,
        "noswap reverse recover force-concurrency strict accept-changes testEnv check-mate-pvs show-latency tbignore50",
    ),
    (
        Takes::One,
        "out shard dialect variant variant-file tournament seeds rounds games srand maxmoves tb tbpieces tbadjudicate \
         concurrency ratinginterval scoreinterval outcomeinterval autosaveinterval wait startup-ms ping-ms \
         ucinewgame-ms bookmode eco",
    ),
    (Takes::OneOrNothing, "repeat use-affinity debug"),
    (Takes::Phrase, "event site resultformat"),
    (Takes::Keys, "engine each openings draw resign sprt output log report crc32 config quick"),
    (Takes::File, "pgnout epdout"),
];

/// Keys whose value is text even if it looks like a number.
const TEXT_KEYS: &str = "out cmd name args dir stderr tc file book eco tb srand variant variant-file";
/// Keys that may be given several times.
const LIST_KEYS: [&str; 3] = ["arg", "initstr", "match_line"];
/// What `-quick` sets besides its engines and its book.
const QUICK: &str = "-games 2 -rounds 25000 -concurrency -2 -recover -draw movenumber=30 movecount=8 score=8 \
                     -output format=cutechess";

fn typed(key: &str, word: &str) -> Value {
    if TEXT_KEYS.split(' ').any(|known| known == key) {
        return word.into();
    }

    let number = if key == "st" { word.trim().trim_end_matches('s') } else { word.trim() };
    let float = number.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    let exact = number.parse().map(Value::Integer).or_else(|_| number.to_lowercase().parse().map(Value::Boolean));
    exact.ok().or(float).unwrap_or_else(|| word.into())
}

fn push(table: &mut Table, key: &str, value: Value) {
    if let Value::Array(list) = table.entry(key).or_insert(Value::Array(Vec::new())) {
        list.push(value);
    }
}

fn is_flag(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-'))
}

/// The name that fastchess gives an output file.
fn dated_name(extension: &str) -> String {
    let now = time::UtcDateTime::now();
    let (hour, minute, second) = now.as_hms();
    format!("fastchess_{}_{hour:02}{minute:02}{second:02}.{extension}", now.date().to_string().replace('-', ""))
}

#[derive(Default)]
struct Reader {
    table: Table,
    peer: Option<Peer>,
    /// The words of `-each`, which a peer applies to the engines at the end.
    each: Vec<String>,
    carried: Counts,
}

impl Reader {
    fn read(&mut self, mut rest: &[String]) -> Result<()> {
        let known = || FLAGS.iter().flat_map(|(takes, names)| names.split(' ').map(move |name| (*takes, name)));
        while let Some((flag, tail)) = rest.split_first() {
            let Some((takes, name)) = known().find(|known| is_flag(flag) && known.1 == flag.trim_start_matches('-'))
            else {
                bail!(
                    "{} is not supported: {}",
                    text::excerpt(flag),
                    text::unknown("flag", flag.trim_start_matches('-'), known().map(|known| known.1))
                );
            };

            let words;
            (words, rest) = tail.split_at(tail.iter().take_while(|word| !is_flag(word)).count());
            match (takes, words) {
                (Takes::One | Takes::Phrase | Takes::Keys, []) => bail!("{flag} needs a value"),
                (Takes::Nothing, [.., last]) | (Takes::One | Takes::OneOrNothing, [_, .., last]) => {
                    bail!("{flag} does not take '{}'", text::excerpt(last))
                }
                _ => self
                    .take(takes, name, words)
                    .with_context(|| format!("{flag} {}", text::excerpt(&words.join(" "))))?,
            }
        }
        Ok(())
    }

    fn take(&mut self, takes: Takes, name: &str, words: &[String]) -> Result<()> {
        match (name, takes, words) {
            ("config", ..) => self.take_state(words),
            ("quick", ..) => self.take_quick(words),
            ("repeat", ..) if self.peer == Some(Peer::Fastchess) => {
                self.set("games", typed(name, words.first().map_or("2", String::as_str)))
            }
            ("engine", ..) => {
                let engine = self.keys(Table::new(), words)?;
                check(name, vec![engine.clone()].into())?;
                push(&mut self.table, name, engine.into());
                Ok(())
            }
            ("each", ..) if self.peer.is_some() => {
                self.each.extend_from_slice(words);
                check(name, self.keys(Table::new(), words)?.into())
            }
            (_, Takes::Keys | Takes::File, _) => self.take_keys(takes, name, words),
            (_, Takes::Phrase, _) => self.set(name, words.join(" ").into()),
            (.., [word]) => self.set(name, typed(name, word)),
            _ => self.set(name, true.into()),
        }
    }

    fn set(&mut self, name: &str, value: Value) -> Result<()> {
        check(name, value.clone())?;
        self.table.insert(name.into(), value);
        Ok(())
    }

    fn take_keys(&mut self, takes: Takes, name: &str, mut words: &[String]) -> Result<()> {
        let mut keys = self.table.get(name).and_then(Value::as_table).cloned().unwrap_or_default();
        // CuteChess names its output files without `file=`.
        if let (Takes::File, Some((file, rest))) = (takes, words.split_first())
            && !file.contains('=')
            && !keys.contains_key("file")
        {
            keys.insert("file".into(), file.as_str().into());
            words = rest;
        }

        let mut keys = self.keys(keys, words)?;
        if takes == Takes::File {
            keys.entry("file").or_insert_with(|| dated_name(name.trim_end_matches("out")).into());
        } else if name == "openings" {
            keys.retain(|key, value| key != "plies" || value.as_integer().is_none_or(|plies| plies >= 0));
            keys.remove("policy").into_iter().try_for_each(|policy| self.set("policy", policy))?;
        }
        self.set(name, keys.into())
    }

    /// A table with the keys of some words added.
    fn keys(&self, mut table: Table, words: &[String]) -> Result<Table> {
        for word in words {
            let Some((key, value)) = word.split_once('=') else {
                table.insert(word.into(), true.into());
                continue;
            };

            if let Some(option) = key.strip_prefix("option.") {
                if let Value::Table(options) = table.entry("option").or_insert(Table::new().into()) {
                    options.insert(option.into(), value.into());
                }
                if self.peer == Some(Peer::Fastchess) {
                    push(&mut table, "order", option.into());
                }
            } else if key == "conf" {
                table = self.keys(table, &engines_file::words(value)?)?;
            } else if LIST_KEYS.contains(&key) {
                push(&mut table, key, value.into());
            } else {
                // CuteChess takes 0 moves for the whole game.
                let value = value.strip_prefix("0/").filter(|_| key == "tc").unwrap_or(value);
                table.insert(key.into(), typed(key, value));
            }
        }
        Ok(table)
    }

    fn take_quick(&mut self, words: &[String]) -> Result<()> {
        let values = |key: &str| Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix(key)));
        let (&[first, second], &[book], 3) = (&values("cmd=")[..], &values("book=")[..], words.len()) else {
            bail!("it takes two cmd= and one book=");
        };

        let mut line = Vec::from_iter(QUICK.split(' ').map(String::from));
        line.extend(["-openings".into(), format!("file={book}"), "order=random".into()]);
        for (command, number) in [(first, "1"), (second, "2")] {
            let name = format!("name={command}{}", if first == second { number } else { "" });
            line.extend(["-engine".into(), format!("cmd={command}"), name]);
        }

        // In this place a later `-each` can replace it.
        line.extend(["-each".into(), "tc=10+0.1".into()]);
        self.read(&line)
    }

    /// `-config`: fastchess's file of settings and results.
    fn take_state(&mut self, words: &[String]) -> Result<()> {
        let mut before = None;
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("file", path) => {
                    let (table, carried) = state::read(Path::new(path))?;
                    before = Some(std::mem::replace(&mut self.table, table));
                    self.carried = carried;
                }
                ("outname", path) => self.set("state", path.into())?,
                ("discard", "true") => {
                    self.table = before.take().unwrap_or_else(|| std::mem::take(&mut self.table));
                    self.carried = Counts::default();
                }
                ("discard", "false") | ("stats", "true" | "false") => {}
                _ => bail!("it takes file=, outname=, discard=true|false and stats=true|false"),
            }
        }

        if words.iter().any(|word| word == "stats=false") {
            self.carried = Counts::default();
        }
        Ok(())
    }

    fn finish(mut self) -> Result<TournamentConfig> {
        if let Some(Value::Array(engines)) = self.table.remove("engine") {
            for engine in engines.iter().filter_map(Value::as_table) {
                let engine = self.keys(engine.clone(), &self.each)?;
                push(&mut self.table, "engine", engine.into());
            }
        }

        ensure!(!self.table.is_empty(), "a tournament needs engines; see `assay tournament --help`");
        let mut config: TournamentConfig = settings::from_table(&self.table)?;
        config.carried = self.carried;
        config.peer = self.peer.or(config.peer);
        config.dialect = config.peer.or(config.dialect);
        Ok(config)
    }
}

/// Each flag is checked alone, so that an error can name it.
fn check(name: &str, value: Value) -> Result<()> {
    let alone = Table::from_iter([(name.to_owned(), value)]);
    settings::from_table::<TournamentConfig>(&alone).map(drop).map_err(anyhow::Error::msg)
}

/// Reads a command line. If it starts with the name of a TOML file, the flags override that file. With a `peer`, that
/// program is followed in everything.
pub fn read_flags(peer: Option<Peer>, args: &[String]) -> Result<TournamentConfig> {
    // The file of `-config` holds fastchess's meaning of each setting.
    let peer = peer.or(args.iter().any(|word| word == "-config").then_some(Peer::Fastchess));
    let (table, rest) = match args.split_first() {
        Some((file, rest)) if !is_flag(file) => (Table::try_from(TournamentConfig::load(Path::new(file))?)?, rest),
        _ => (Table::new(), args),
    };

    let mut reader = Reader { table, peer, ..Reader::default() };
    reader.read(rest)?;
    reader.finish()
}
