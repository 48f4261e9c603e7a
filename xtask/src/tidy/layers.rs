//! What each module of `src` may know. Test code may use any of them.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Source, Token, starts_with};

/// Lowest first: a module may import only those before it.
const LAYERS: &str = "text data paths id finding shell llm invariant store patch workspace testplan reflect gate \
                      strategize agent rulefile hook cli";

/// The modules that may call a model. All others hand their prompt to the gate.
const MODEL_CALLERS: [&str; 2] = ["gate", "llm"];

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
            if other == "*" || rank(other) > rank(own) {
                problems.insert(format!("{}:{}: `{own}` may not import `{other}`", source.path, name.line));
            }
        }
        for line in model_calls(source.code()).filter(|_| !MODEL_CALLERS.contains(&own)) {
            problems.insert(format!("{}:{line}: `{own}` may call a model only by `gate.complete(`", source.path));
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

/// The lines that call `complete` on anything but the gate or the caller itself.
fn model_calls(code: &[Token]) -> impl Iterator<Item = usize> {
    code.windows(4).filter_map(|tokens| {
        let is_method = starts_with(&tokens[1..], &[".", "complete", "("]);
        let is_call = is_method && !["gate", "self"].contains(&&*tokens[0].text);
        (is_call || starts_with(tokens, &["Model", ":", ":", "complete"])).then_some(tokens[2].line)
    })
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
    fn only_the_gate_calls_a_model() {
        assert_eq!(problems("src/agent/mod.rs", "fn f() { model\n.complete(&request); }"), 1);
        assert_eq!(problems("src/agent/mod.rs", "fn f() { self.gate.complete(model, &prompt); }"), 0);
        assert_eq!(problems("src/gate/mod.rs", "fn f() { model.complete(&request); }"), 0);
    }
}
