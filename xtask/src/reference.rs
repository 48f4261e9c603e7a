//! `cargo xtask reference`: the command reference holds nothing that `--help` does not say.

use anyhow::Result;

use crate::cargo;
use crate::home::{Home, expect};

pub const PATH: &str = "docs/commands.md";

const INTRODUCTION: &str = "# Commands

<!-- `cargo xtask reference` writes this page from the output of `--help`. Change the help, not the page. -->
";

pub fn run() -> Result<()> {
    std::fs::write(cargo::root().join(PATH), render()?)?;
    println!("Wrote {PATH}");
    Ok(())
}

pub fn render() -> Result<String> {
    let mut pages = Vec::new();
    collect(&Home::new(&cargo::debug_binary()?)?, &[], &mut pages)?;
    let (mut contents, mut sections) = ("| Command | Purpose |\n|---|---|\n".to_owned(), String::new());
    for (name, help) in pages {
        let purpose = help.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        contents += &format!("| [`{name}`](#{}) | {} |\n", name.replace(' ', "-"), purpose.replace('|', "\\|"));
        sections += &format!("\n## {name}\n\n```text\n{help}\n```\n");
    }
    Ok(format!("{INTRODUCTION}\n{contents}{sections}"))
}

fn collect(home: &Home, words: &[&str], pages: &mut Vec<(String, String)>) -> Result<()> {
    let help = expect(home.agents(words).arg("--help"), &[0])?.stdout;
    let trimmed = help.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    pages.push(([&["agents"], words].concat().join(" "), trimmed));
    subcommands(&help).try_for_each(|name| collect(home, &[words, &[name]].concat(), pages))
}

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| line.starts_with(' '));
    // A wrapped description is indented further, which leaves an empty name.
    rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next()).filter(|name| !["", "help"].contains(name))
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrapped_descriptions_and_help_are_not_subcommands() {
        let help = "Commands:\n  add   Store a\n        rule\n  list  List\n  help  Print\n\nOptions:\n  -h\n";
        assert_eq!(super::subcommands(help).collect::<Vec<_>>(), ["add", "list"]);
    }
}
