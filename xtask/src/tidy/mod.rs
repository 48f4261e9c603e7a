//! `cargo xtask tidy`: the rules of this codebase that no compiler or linter knows. It changes no file.

mod circles;
mod dependencies;
mod layers;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::source::Source;
use crate::{cargo, reference};

const MAX_LINES: usize = 450;
const BACK_ENDS: [&str; 2] = ["postgres", "sqlite"];

pub fn run() -> Result<()> {
    let sources = Source::all_in(&["src", "tests", "examples", "benches", "xtask/src"])?;
    let problems = [
        layers::check(&sources),
        circles::check(&sources),
        long_files(&sources),
        migrations()?,
        dependencies::check(&sources)?,
        stale_reference()?,
    ]
    .concat();
    problems.iter().for_each(|problem| println!("{problem}"));
    ensure!(problems.is_empty(), "tidy found {} problem(s)", problems.len());
    println!("Tidy: no problems in {} Rust files", sources.len());
    Ok(())
}

fn long_files(sources: &[Source]) -> Vec<String> {
    let long = sources.iter().filter(|source| source.lines > MAX_LINES);
    long.map(|source| format!("{}: {} lines, and the limit is {MAX_LINES}", source.path, source.lines)).collect()
}

fn migrations() -> Result<Vec<String>> {
    let (root, mut names, mut problems) = (cargo::root(), BTreeSet::new(), Vec::new());
    for back_end in BACK_ENDS {
        for entry in std::fs::read_dir(root.join("migrations").join(back_end))? {
            let entry = entry?;
            names.extend(entry.file_type()?.is_dir().then(|| entry.file_name()));
        }
    }
    let is_statement = |line: &str| !line.trim().is_empty() && !line.trim().starts_with("--");
    for name in &names {
        for (back_end, file) in BACK_ENDS.into_iter().flat_map(|end| [(end, "up.sql"), (end, "down.sql")]) {
            let path = format!("migrations/{back_end}/{}/{file}", name.display());
            match std::fs::read_to_string(root.join(&path)) {
                Ok(sql) if sql.lines().any(is_statement) => {}
                Ok(_) => problems.push(format!("{path}: holds no statement")),
                Err(error) => problems.push(format!("{path}: {error}")),
            }
        }
    }
    Ok(problems)
}

fn stale_reference() -> Result<Vec<String>> {
    let current = reference::render()?;
    let written = std::fs::read_to_string(cargo::root().join(reference::PATH));
    let is_current = written.is_ok_and(|page| page.lines().eq(current.lines()));
    Ok(Vec::from_iter((!is_current).then(|| format!("{}: out of date; run `cargo xtask reference`", reference::PATH))))
}
