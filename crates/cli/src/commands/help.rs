//! The list of commands in `assay --help`, by job. clap has no headings for subcommands.

use clap::{CommandFactory, FromArgMatches, Parser};

use super::{Command, JOBS};

fn by_job(assay: &clap::Command) -> String {
    let heading = |command: &clap::Command| JOBS.iter().find(|(_, first)| *first == command.get_name());
    let style = assay.get_styles().get_header();
    let commands = Vec::from_iter(assay.get_subcommands());

    let mut text = String::new();
    for group in commands.chunk_by(|_, next| heading(next).is_none()) {
        let list = clap::Command::new("assay").subcommands(group.iter().copied()).disable_help_subcommand(true);
        let list = list.help_template("{subcommands}").render_help();
        let title = heading(group[0]).map_or("", |(title, _)| title);
        text += &format!("{style}{title}:{style:#}\n{}\n", list.ansi());
    }
    text + &format!("{style}Options:{style:#}")
}

impl Command {
    /// Reads the command line, or exits with the help or an error. Engines start often, so the help is made at need.
    pub(crate) fn read() -> Command {
        Command::try_parse().unwrap_or_else(|_| {
            let assay = Command::command();
            let head = "{about-with-newline}\n{usage-heading} {usage}\n\n";
            let template = format!("{head}{}\n{{options}}{{after-help}}", by_job(&assay));
            Command::from_arg_matches(&assay.help_template(template).get_matches()).unwrap_or_else(|error| error.exit())
        })
    }
}
