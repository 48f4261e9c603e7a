//! Every direct dependency is used, and none at any depth forces a GNU licence on the binary.

use anyhow::Result;
use serde_json::Value;
use spdx::{Expression, ParseMode};

use crate::cargo;
use crate::home::{items, text};
use crate::source::{Source, starts_with};

/// Listed only to switch on their static builds.
const FOR_FEATURES: [&str; 3] = ["libsqlite3-sys", "openssl-sys", "pq-sys"];

pub fn check(sources: &[Source]) -> Result<Vec<String>> {
    let metadata = cargo::metadata("--all-features")?;
    let mut problems = Vec::new();
    for package in items(&metadata["packages"]) {
        let (name, licence) = (text(&package["name"]), text(&package["license"]));
        if items(&metadata["workspace_members"]).contains(&package["id"]) {
            let unused = items(&package["dependencies"]).iter().filter(|entry| !is_used(name, entry, sources));
            problems.extend(unused.map(|entry| format!("{name} does not use its dependency {}", entry["name"])));
        } else if !is_permitted(licence) {
            problems.push(format!("the licence of {name}, `{licence}`, is unknown or only GPL, LGPL or AGPL"));
        }
    }
    Ok(problems)
}

fn is_used(package: &str, dependency: &Value, sources: &[Source]) -> bool {
    let name = dependency["rename"].as_str().unwrap_or(text(&dependency["name"]));
    let (identifier, is_for_tests) = (name.replace('-', "_"), dependency["kind"] == "dev");
    let mentions = |source: &Source| {
        let is_shipped = source.path.starts_with("src/") || source.path.starts_with("xtask/");
        let tokens = match (is_for_tests, is_shipped) {
            (true, _) => &source.tokens,
            (false, true) => source.code(),
            (false, false) => &[],
        };
        (0..tokens.len()).any(|at| {
            starts_with(&tokens[at..], &[&identifier, ":", ":"]) || starts_with(&tokens[at..], &["use", &identifier])
        })
    };
    let mut own = sources.iter().filter(|source| source.path.starts_with("xtask/") == (package == "xtask"));
    FOR_FEATURES.contains(&name) || own.any(mentions)
}

fn is_permitted(licence: &str) -> bool {
    Expression::parse_mode(licence, ParseMode::LAX)
        .is_ok_and(|expression| expression.evaluate(|term| !term.license.to_string().contains("GPL")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_gnu_licence_is_permitted_only_as_one_choice() {
        for licence in ["MIT", "MIT/Apache-2.0", "MIT OR Apache-2.0 OR LGPL-2.1-or-later"] {
            assert!(is_permitted(licence), "{licence}");
        }
        for licence in ["", "GPL-3.0-or-later", "AGPL-3.0", "(MIT OR Apache-2.0) AND LGPL-2.1-only"] {
            assert!(!is_permitted(licence), "{licence}");
        }
    }

    #[test]
    fn a_comment_a_variable_or_a_test_does_not_use_a_dependency() {
        let uses = |path, code| is_used("agents", &json!({"name": "fast-glob"}), &[Source::parse(path, code).unwrap()]);
        assert!(uses("src/paths.rs", "fn f() { fast_glob::glob_match() }"));
        assert!(!uses("src/paths.rs", "// fast_glob::glob_match\nfn f(fast_glob: u8) {}"));
        assert!(!uses("tests/cli.rs", "use fast_glob::glob_match;"));
    }
}
