//! What each module of `src` may know. Test code may use any of them.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Source, Token, starts_with};

/// Lowest first: a module may import only those before it.
const LAYERS: &str = "text secret data process paths id finding invariant shell repo subject store llm reflect testplan \
                      check reader judge evaluate library waiver gate replay rulefile compile onboard hook survey \
                      strategize agent cli";

/// Modules that may not import certain others, though those are lower.
const STRANGERS: [(&str, &str); 8] = [
    ("shell", "invariant"),
    ("repo", "invariant"),
    ("llm", "invariant subject store"),
    ("check", "store llm"),
    ("reader", "store llm check"),
    ("judge", "store check reader"),
    ("evaluate", "store llm"),
    ("replay", "store llm gate check reader"),
];

pub fn check(sources: &[Source]) -> Vec<String> {
    let exports = sources.iter().find(|source| source.path == "src/lib.rs").map(exports).unwrap_or_default();
    let rank = |module: &str| LAYERS.split(' ').position(|layer| layer == module);
    let mut problems = BTreeSet::new();
    for source in sources.iter().filter(|source| source.path.starts_with("src/") && !source.holds_only_tests()) {
        let Some(&own) = source.module().first() else { continue };
        if rank(own).is_none() {
            problems.insert(format!("src/{own}: this module has no place in LAYERS of {}", file!()));
            continue;
        }
        for name in names_from_root(source) {
            let other = exports.get(&*name.text).copied().unwrap_or(&name.text);
            let is_stranger =
                STRANGERS.iter().any(|(module, others)| *module == own && others.split(' ').any(|name| name == other));
            if other == "*" || rank(other) > rank(own) || is_stranger {
                problems.insert(format!("{}:{}: `{own}` may not import `{other}`", source.path, name.line));
            }
        }
    }
    problems.into_iter().collect()
}

/// The module behind each name that `lib.rs` re-exports.
fn exports(lib: &Source) -> BTreeMap<&str, &str> {
    let mut exports = BTreeMap::new();
    for statement in lib.code().split(|token| token.text == ";") {
        let mut words = statement.iter().map(|token| &*token.text).skip_while(|word| *word != "use").skip(1);
        if let Some(module) = words.find(|word| !["crate", "self", ":"].contains(word)) {
            exports.extend(words.filter(|word| word.starts_with(char::is_alphabetic)).map(|name| (name, module)));
        }
    }
    exports
}

/// The first name of each path that starts at the crate's root, by `crate::` or by enough `super::`.
fn names_from_root(source: &Source) -> Vec<&Token> {
    let (code, up) = (source.code(), ["super", ":", ":"].repeat(source.module().len()));
    // For each open brace, whether it opens an inline module, in which `super` is one step short.
    let (mut braces, mut names) = (Vec::new(), Vec::new());
    for (at, token) in code.iter().enumerate() {
        match &*token.text {
            "{" => braces.push(at >= 2 && code[at - 2].text == "mod"),
            "}" => drop(braces.pop()),
            "crate" if starts_with(&code[at..], &["crate", ":", ":"]) => names.extend(first_names(&code[at + 3..])),
            "super" => {
                let inline = braces.iter().filter(|is_module| **is_module).count();
                let path = [&up[..], &["super", ":", ":"].repeat(inline)].concat();
                if starts_with(&code[at..], &path) {
                    names.extend(first_names(&code[at + path.len()..]));
                }
            }
            _ => {}
        }
    }
    names
}

/// `a` of `a::b`; `a` and `c` of `{a::b, c::{d, e}}`.
fn first_names(tokens: &[Token]) -> Vec<&Token> {
    if !starts_with(tokens, &["{"]) {
        return tokens.iter().take(1).collect();
    }
    let (mut depth, mut names) = (0, Vec::new());
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        match (depth, &*pair[0].text) {
            (0, _) => break,
            (1, "{" | ",") => names.push(&pair[1]),
            _ => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(path: &str, text: &str) -> usize {
        let lib = Source::parse("src/lib.rs", "mod store; pub use store::{Store, StoreError};").unwrap();
        check(&[lib, Source::parse(path, text).unwrap()]).len()
    }

    #[test]
    fn an_upward_import_is_found_in_every_spelling() {
        for text in [
            "use crate::cli::Exit;",
            "use crate::{text::{a, b}, store};",
            "use crate::Store;",
            "use crate::*;",
            "use super::super::gate;",
            "mod inner { use super::super::super::gate; }",
            "fn f() { println!(\"{}\", crate::gate::NAME); }",
        ] {
            assert_eq!(problems("src/llm/json.rs", text), 1, "{text}");
        }
    }

    #[test]
    fn downward_imports_comments_strings_and_tests_are_free() {
        for text in [
            "use crate::{text::{cli, store}, id};",
            "use super::store;",
            "/// See [`crate::cli`].\npub(crate) const A: &str = \"crate::cli\";",
            "#[cfg(test)] mod tests { use crate::cli; }",
        ] {
            assert_eq!(problems("src/llm/json.rs", text), 0, "{text}");
        }
    }

    #[test]
    fn an_unlisted_module_is_a_problem() {
        assert_eq!(problems("src/util.rs", ""), 1);
    }

    #[test]
    fn one_tier_may_not_import_another() {
        assert_eq!(problems("src/reader/mod.rs", "use crate::check::Area;"), 1);
    }
}
