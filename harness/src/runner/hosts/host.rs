//! Another computer, as the user names it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_common::{files, text};

const MOST_HOSTS: usize = 500;
/// In the user's home folder there.
const USUAL_FOLDER: &str = ".cache/assay/hosts";
const THIS_MACHINE: &str = ":";
/// So ssh asks for no password, and soon gives up on a machine that has vanished. A user's own options come first, and win.
const SSH_OPTIONS: &str = "-o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=5 -o ServerAliveCountMax=4";

/// `[GAMES/][ssh OPTIONS ][USER@]MACHINE[:PORT][:FOLDER]`, or `[GAMES/]:` for this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    /// What messages and games call it. No other host of the run has it.
    pub(super) name: String,
    /// The games that it plays at once, unless its cores say.
    pub(super) slots: Option<usize>,
    /// The words that open a shell on it; none for this machine.
    ssh: Vec<String>,
    destination: String,
    folder: String,
}

fn words_of(line: &str) -> Result<Vec<String>> {
    shlex::split(line).filter(|words| !words.is_empty()).context("it is empty, or has an open quote")
}

impl Host {
    fn parse(entry: &str) -> Result<Host> {
        let numbered = entry.split_once('/').and_then(|(slots, rest)| Some((slots.parse::<usize>().ok()?, rest)));
        let slots = numbered.map(|numbered| numbered.0);
        ensure!(
            slots.is_none_or(|slots| (1..=crate::guard::MAX_WORKERS).contains(&slots)),
            "it must play from 1 to 1024 games at once"
        );

        let mut ssh = words_of(numbered.map_or(entry, |numbered| numbered.1))?;
        let name = text::one_line(&ssh.pop().unwrap_or_default());
        let (destination, rest) = name.split_once(':').unwrap_or((&name, ""));
        let (port, folder) = match rest.split_once(':').unwrap_or((rest, "")) {
            (port, folder) if port.parse::<u16>().is_ok() => (Some(port), folder),
            _ => (None, rest),
        };
        let folder = Some(folder.strip_prefix("~/").unwrap_or(folder)).filter(|folder| !folder.is_empty());
        let folder = folder.unwrap_or(USUAL_FOLDER).to_owned();
        if name.starts_with(THIS_MACHINE) && ssh.is_empty() {
            return Ok(Host { name: "this machine".into(), slots, ssh, destination: String::new(), folder });
        }

        let is_plain = |c: char| c.is_ascii_alphanumeric() || "@._-".contains(c);
        ensure!(
            destination.chars().all(is_plain)
                && destination.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'),
            "a machine's name has only letters, digits and `@._-`; give any other an alias in ~/.ssh/config"
        );
        if ssh.is_empty() {
            ssh = words_of(&std::env::var("PARALLEL_SSH").unwrap_or("ssh".into())).context("PARALLEL_SSH")?;
        } else {
            ensure!(Path::new(&ssh[0]).ends_with("ssh"), "only ssh and its options may stand before a machine's name");
        }
        ssh.extend(port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
        Ok(Host { destination: destination.into(), name, slots, ssh, folder })
    }

    /// The hosts of some lists, each parted by commas, or else a file with one on each line.
    pub fn list(lists: &[String]) -> Result<Vec<Host>> {
        let mut entries = Vec::new();
        for list in lists {
            if Path::new(list).is_file() {
                let lines = files::read_file(Path::new(list))?;
                entries.extend(lines.lines().filter(|line| !line.trim().starts_with('#')).map(String::from));
            } else {
                entries.extend(list.split(',').map(String::from));
            }
        }

        entries.retain(|entry| !entry.trim().is_empty());
        ensure!((1..=MOST_HOSTS).contains(&entries.len()), "--hosts takes from 1 to {MOST_HOSTS} machines");
        let mut hosts = Vec::<Host>::new();
        for (place, entry) in entries.iter().enumerate() {
            let mut host = Host::parse(entry.trim()).with_context(|| format!("the host '{}'", text::excerpt(entry)))?;
            if hosts.iter().any(|other| other.name == host.name) {
                host.name += &format!(" ({})", place + 1);
            }
            hosts.push(host);
        }
        Ok(hosts)
    }

    /// A script that stands in for ssh, and runs a command in a folder of ours there. GNU parallel and rsync are given only
    /// this and a made-up name, so the user's words never pass through them.
    pub(super) fn login_script(&self, own_folder: &str) -> Result<String> {
        let folder = format!("{}{}/{own_folder}", if self.folder.starts_with('/') { "" } else { "./" }, self.folder);
        let folder = shlex::try_quote(&folder)?;
        let enter = format!("cd && mkdir -p {folder} && cd {folder} &&");
        let enter = shlex::try_quote(&enter)?;

        let command = if self.ssh.is_empty() {
            format!("sh -c {enter}\" $*\"")
        } else {
            let ssh = shlex::try_join(self.ssh.iter().map(String::as_str))?;
            format!("{ssh} {SSH_OPTIONS} -- {} {enter} \"$@\"", self.destination)
        };
        Ok(format!("#!/bin/sh\nshift\n[ \"$1\" != -- ] || shift\nexec {command}\n"))
    }
}

#[test]
fn a_host_is_read_and_no_command_hides_in_it() {
    let host = Host::parse("4/ssh -i 'my key' 'ann@desk:2222:~/my games'").unwrap();
    assert_eq!((host.slots, &*host.destination, &*host.folder), (Some(4), "ann@desk", "my games"));
    assert_eq!(host.ssh, ["ssh", "-i", "my key", "-p", "2222"]);
    assert_eq!(Host::parse("2/:").unwrap().ssh, [""; 0]);

    for entry in ["-oProxyCommand=x", "a;b", "$(x)", "touch x desk", "0/desk", "'desk", "`x`:/tmp"] {
        assert!(Host::parse(entry).is_err(), "{entry}");
    }
    let twins = Host::list(&["desk, desk".into()]).unwrap();
    assert_eq!([&twins[0].name, &twins[1].name], ["desk", "desk (2)"]);
}
