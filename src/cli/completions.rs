//! `agents completions` and `agents man`, both generated from the definition of the command line.

use std::io::Write;

use clap::{Command, CommandFactory};
use clap_mangen::Man;

use super::{Cli, Exit, Failure, Result, output};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents completions bash > ~/.local/share/bash-completion/completions/agents
  agents completions fish > ~/.config/fish/completions/agents.fish")]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "agents", &mut script);
        output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
    }
}

/// One page: the program, then each command with its options and examples.
pub(super) fn man() -> Result {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let man = Man::new(root.clone());
    let mut page = String::new();
    for render in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        page += &section(&man, render)?;
    }
    let commands = root.get_subcommands().flat_map(|command| std::iter::once(command).chain(command.get_subcommands()));
    let commands: Vec<_> = commands.filter(|command| !command.has_subcommands() && !command.is_hide_set()).collect();
    let name = |command: &Command| escape(command.get_bin_name().unwrap_or_default());
    let about = |command: &Command| escape(&command.get_about().unwrap_or_default().to_string());
    page += ".SH COMMANDS\n";
    page.extend(commands.iter().map(|command| format!(".TP\n\\fB{}\\fR\n{}\n", name(command), about(command))));
    page += &closing(&root, |title| format!(".SH \"{}\"", title.to_uppercase()));
    for command in commands {
        let man = Man::new(command.clone());
        page += &format!(".SH \"{}\"\n{}\n", name(command).to_uppercase(), about(command));
        page += &section(&man, Man::render_synopsis_section)?.replace(".SH SYNOPSIS", ".PP");
        page += &section(&man, Man::render_options_section)?.replace(".SH OPTIONS\n", "");
        page += &closing(command, |title| format!(".SS \"{title}\""));
    }
    output::print(&page).map(|()| Exit::Success)
}

fn section(man: &Man, render: fn(&Man, &mut dyn Write) -> std::io::Result<()>) -> Result<String> {
    let mut roff = Vec::new();
    render(man, &mut roff).map_err(Failure::failed)?;
    Ok(String::from_utf8_lossy(&roff).into_owned())
}

/// What `--help` ends with, such as "Examples:" and its lines, each part under a heading and as it is laid out.
fn closing(command: &Command, heading: impl Fn(&str) -> String) -> String {
    let part = |text: &str| match text.split_once(":\n") {
        Some((title, body)) => format!("{}\n.nf\n{}\n.fi\n", heading(title), escape(body)),
        None => format!(".PP\n{}\n", escape(text)),
    };
    command.get_after_help().map(|text| text.to_string().split("\n\n").map(part).collect()).unwrap_or_default()
}

/// So that an example can be copied, and no line is taken for a request.
fn escape(text: &str) -> String {
    text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace("\n.", "\n\\&.")
}
