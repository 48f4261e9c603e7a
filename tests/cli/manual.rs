//! The examples of the README and the manual, taken from their pages.

use std::path::{Path, PathBuf};

use crate::recipes::shell;
use crate::world::{Outcome, World};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    Path::new(ROOT).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_in("docs").chain([Path::new(ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

/// Whether `output` is `shown`, in which `...` stands for anything.
fn fits(shown: &str, output: &str) -> bool {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let parts: Vec<_> = shown.split("...").map(|part| regex::escape(&words(part))).collect();
    regex::Regex::new(&format!("^{}$", parts.join(".*"))).unwrap().is_match(&words(output))
}

#[test]
fn each_page_s_console_blocks_show_what_the_commands_print() {
    let mut commands = 0;
    for (path, page) in pages() {
        let world = World::new();
        world.agents("db migrate").code(0);
        files_in("examples")
            .for_each(|file| drop(world.write(file.strip_prefix(ROOT).unwrap(), std::fs::read(&file).unwrap())));
        let session = format!("\n{}", blocks(&page, "console").concat().replace("\\\n", ""));
        for entry in session.split("\n$ ").skip(1) {
            let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
            let output = Outcome::from(shell(&world, &format!("exec 2>&1\n{command}")).output().unwrap()).stdout;
            assert!(
                fits(shown, &output),
                "{}: `{command}` prints\n{output}\nand the page shows\n{shown}",
                path.display()
            );
            commands += 1;
        }
    }
    assert!(commands > 0, "no command was found");
}

#[test]
fn the_commands_in_shell_blocks_have_no_unknown_flag() {
    let world = World::new();
    for (_, page) in pages() {
        let script = blocks(&page, "sh").concat().replace("\\\n", "");
        for line in
            script.lines().filter_map(|line| line.strip_prefix("agents ").or(line.strip_prefix("cargo run -- ")))
        {
            let words =
                shlex::split(line).unwrap().into_iter().take_while(|word| !["|", ">", "<", "&&"].contains(&&**word));
            // The parser stops at the first word that it does not know, and otherwise at this one.
            words.fold(world.agents(""), |call, word| call.arg(word)).arg("--help").code(0);
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([^):# ]*)(?:#([^)]*))?\)").unwrap();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", path.display(), &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let slug = |heading: &str| {
                let kept = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
                kept.trim().replace(' ', "-")
            };
            let text = std::fs::read_to_string(target).unwrap();
            let is_there = text.lines().any(|line| line.starts_with('#') && slug(line) == anchor.as_str());
            assert!(is_there, "{}: {}", path.display(), &found[0]);
        }
    }
}
