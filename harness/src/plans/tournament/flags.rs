//! The command line of fastchess and cutechess-cli, turned into the keys of the TOML file.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use assay_text as text;
use toml::{Table, Value};

use super::config::{Dialect, TournamentConfig};
use crate::settings;

/// What follows a flag.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    One,
    OneOrNothing,
    /// `key=value` words, and bare words that switch a key on.
    Keys,
}

const FLAGS: [(Takes, &str); 4] = [
    (Takes::Nothing, "noswap reverse recover force-concurrency strict accept-changes"),
    (
        Takes::One,
        "out shard dialect variant variant-file tournament seeds rounds games srand maxmoves tb tbpieces event site concurrency ratinginterval scoreinterval wait startup-ms ping-ms",
    ),
    (Takes::OneOrNothing, "repeat use-affinity"),
    (Takes::Keys, "engine each openings draw resign sprt output pgnout epdout log"),
];

/// Keys whose value is text even if it looks like a number.
const TEXT_KEYS: [&str; 14] = [
    "out",
    "cmd",
    "name",
    "args",
    "dir",
    "stderr",
    "tc",
    "file",
    "event",
    "site",
    "tb",
    "srand",
    "variant",
    "variant-file",
];

fn typed(key: &str, word: &str) -> Value {
    if TEXT_KEYS.contains(&key) {
        return word.into();
    }

    let float = word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    let exact = word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Boolean));
    exact.ok().or(float).unwrap_or_else(|| word.into())
}

fn add_key(flag: &str, word: &str, table: &mut Table) {
    match word.split_once('=') {
        Some((key, value)) if key.starts_with("option.") => {
            let options = table.entry("option").or_insert(Table::new().into()).as_table_mut();
            options.into_iter().for_each(|options| _ = options.insert(key["option.".len()..].into(), value.into()));
        }
        Some(("arg", value)) => table
            .entry("arg")
            .or_insert(Value::Array(Vec::new()))
            .as_array_mut()
            .into_iter()
            .for_each(|args| args.push(value.into())),
        Some((key, value)) => _ = table.insert(key.into(), typed(key, value)),
        // CuteChess names its output files without `file=`.
        None if flag.ends_with("out") && !table.contains_key("file") => _ = table.insert("file".into(), word.into()),
        None => _ = table.insert(word.into(), true.into()),
    }
}

fn is_flag(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-'))
}

impl TournamentConfig {
    /// Reads the command line of a program that goes by a peer's name, with that peer's defaults and precedence.
    #[doc(hidden)]
    pub fn from_peer_args(is_cutechess: bool, args: &[String]) -> Result<TournamentConfig> {
        let mut config = TournamentConfig::from_args(args)?;
        config.dialect = Some(if is_cutechess { Dialect::Cutechess } else { Dialect::Fastchess });
        config.each_wins = Some(true);
        Ok(config)
    }

    /// Reads a command line. If it starts with the name of a TOML file, the flags override that file.
    pub fn from_args(args: &[String]) -> Result<TournamentConfig> {
        let (mut table, mut rest) = match args.split_first() {
            Some((file, rest)) if !is_flag(file) => (Table::try_from(TournamentConfig::load(Path::new(file))?)?, rest),
            _ => (Table::new(), args),
        };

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
            let value = match (takes, words) {
                (Takes::Nothing | Takes::OneOrNothing, []) => true.into(),
                (Takes::One | Takes::OneOrNothing, [word]) => typed(name, word),
                (Takes::Keys, [_, ..]) => {
                    let mut keys = table.get(name).and_then(Value::as_table).cloned().unwrap_or_default();
                    words.iter().for_each(|word| add_key(name, word, &mut keys));
                    keys.into()
                }
                (_, []) => bail!("{flag} needs a value"),
                (_, [.., last]) => bail!("{flag} does not take '{}'", text::excerpt(last)),
            };

            let value = match name {
                "engine" => table
                    .get(name)
                    .and_then(Value::as_array)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain([value])
                    .collect::<Vec<_>>()
                    .into(),
                _ => value,
            };

            // Each flag is checked alone, so that an error can name it.
            let alone: Result<TournamentConfig, _> = Table::from_iter([(name.to_owned(), value.clone())]).try_into();
            alone.map_err(|error| {
                anyhow!("{flag} {}: {}", text::excerpt(&words.join(" ")), settings::explain(&error))
            })?;

            table.insert(name.into(), value);
        }
        ensure!(!table.is_empty(), "a tournament needs engines; see `assay tournament --help`");
        table.try_into().map_err(|error| anyhow!(settings::explain(&error)))
    }
}
