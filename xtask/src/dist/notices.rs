//! The licences of what is built into the binary. Most of them ask to go along with every copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::files::files_under;
use crate::cargo;
use crate::home::{items, text};
use crate::tools::Run;

const NAMES: [&str; 6] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
const OPENING: &str = "agents is built from these crates, and from the C libraries inside some of them.\n\
    The list gives the terms of each. The texts after it are those that the crates carry; some carry none.\n\n";

/// Every crate with the terms that it declares, then each different text once, under the crates that carry it.
pub fn render() -> Result<String> {
    // Build dependencies count, because the C sources of OpenSSL and Lua come as such.
    let tree = cargo::command("tree --package agents --locked --edges normal,build --prefix none").read()?;
    let used: BTreeSet<_> = tree.lines().map(|line| line.split(" (").next().unwrap_or(line)).collect();
    let mut page = String::from(OPENING);
    let mut carriers = BTreeMap::<String, BTreeSet<String>>::new();
    for package in items(&cargo::metadata("--locked")?["packages"]) {
        let name = format!("{} v{}", text(&package["name"]), text(&package["version"]));
        if package["source"].is_null() || !used.contains(name.as_str()) {
            continue;
        }
        page += &format!("{name}: {}\n", text(&package["license"]));
        // A C library has a folder of its own in its crate.
        let files = files_under(&Path::new(text(&package["manifest_path"])).with_file_name(""), 1)?;
        for file in files.iter().filter(|file| is_notice(file)) {
            let notice = String::from_utf8_lossy(&std::fs::read(file)?).trim_end().to_owned();
            carriers.entry(notice).or_default().insert(name.clone());
        }
    }
    for (notice, names) in carriers {
        page += &format!("\n{}\n{}\n\n{notice}\n", "=".repeat(80), Vec::from_iter(names).join("\n"));
    }
    Ok(page)
}

fn is_notice(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".RS")
}
