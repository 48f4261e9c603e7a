//! Writing to stdout and stderr. Text from a user or a model is made printable on its way through `paint`.

pub(super) mod findings;
pub(super) mod reports;
pub(super) mod verdicts;
mod wrap;

use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use console::{Term, measure_text_width};
use serde::Serialize;

use super::{Exit, Failure, Result};
use crate::text::{is_unprintable, printable};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::BrightRed.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args, Clone, Copy, Default)]
pub(super) struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, display_order = 99)]
    format: Format,
}

impl Output {
    pub(super) fn is_json(self) -> bool {
        self.format == Format::Json
    }

    /// Prints `value` as JSON, or else the text.
    pub(super) fn show(self, value: &impl Serialize, text: impl FnOnce() -> Result<String>) -> Result {
        if self.is_json() { json(value) } else { print(&text()?) }.map(|()| Exit::Success)
    }
}

pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Prints a result as a whole line. A reader that has gone away does not change the exit code.
pub(super) fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    let text = wrap::remarks(text, &Term::stdout());
    let line = if text.is_empty() || text.ends_with('\n') { text } else { format!("{text}\n") };
    match stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(value).map_err(Failure::failed)?;
    // JSON escapes only the lowest control characters; a terminal acts on others too.
    let escape = |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    print(&if text.contains(is_unprintable) { text.chars().map(escape).collect() } else { text })
}

/// Writes a line to stderr. There is nowhere left to report it if that fails.
pub(super) fn say(text: &str) {
    let text = wrap::remarks(text.trim_end_matches('\n'), &Term::stderr());
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(super) fn note(text: &str) {
    say(&format!("{} {}", paint(CYAN, "note:"), printable(text)));
}

pub(super) fn help(text: &str) {
    say(&format!("{} {}", paint(CYAN, "help:"), printable(text)));
}

/// Aligns painted cells. On a terminal the last column wraps; in a pipe each row stays one line.
pub(super) fn table(indent: usize, rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default().saturating_sub(1);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| measure_text_width(cell))
            .max()
            .unwrap_or_default()
    };
    let widths: Vec<_> = (0..columns).map(width).collect();
    let margin = indent + widths.iter().map(|width| width + 2).sum::<usize>();
    let terminal = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let mut text = String::new();
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
        let padded = cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - measure_text_width(cell))));
        let (start, last) = (" ".repeat(indent) + &padded.collect::<String>(), last.replace(['\n', '\t'], " "));
        let line = match terminal {
            Some(columns) if margin + 20 <= columns => textwrap::fill(
                &last,
                textwrap::Options::new(columns).initial_indent(&start).subsequent_indent(&" ".repeat(margin)),
            ),
            Some(columns) => textwrap::fill(
                &(start + &last),
                textwrap::Options::new(columns).subsequent_indent(&" ".repeat(indent + 4)),
            ),
            None => start + &last,
        };
        text.extend([line.trim_end(), "\n"]);
    }
    text
}

impl Failure {
    pub(super) fn show(&self) -> Exit {
        say(&format!("{} {}", paint(RED, "error:"), paint(BOLD, &self.message)));
        self.hints.iter().for_each(|hint| help(hint));
        self.exit
    }

    /// Ends the process from another thread, while the command's own is stuck.
    pub(super) fn abort(&self) -> ! {
        std::process::exit(self.show() as i32)
    }
}
