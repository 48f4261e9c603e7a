//! No two files or folders of a module import each other, directly or round about. Test code is free.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Source, Token, starts_with};

type ModulePath = Vec<String>;

pub fn check(sources: &[Source]) -> Vec<String> {
    let sources: Vec<_> =
        sources.iter().filter(|source| source.path.starts_with("src/") && source.path != "src/main.rs").collect();
    let own = |source: &Source| source.module().into_iter().map(str::to_owned).collect::<ModulePath>();
    let modules: BTreeSet<_> = sources.iter().map(|source| own(source)).collect();
    let imports: BTreeMap<_, _> =
        sources.iter().map(|source| (own(source), paths(source.code(), &own(source), &modules))).collect();
    let mut edges = BTreeMap::<ModulePath, BTreeSet<ModulePath>>::new();
    for (from, targets) in &imports {
        for to in targets.iter().map(|target| home(target, &imports)) {
            // A module and those inside it are one thing, so only two that stand side by side can form a circle.
            let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            if depth < from.len().min(to.len()) {
                edges.entry(from[..=depth].to_vec()).or_default().insert(to[..=depth].to_vec());
            }
        }
    }
    let circles: BTreeSet<_> =
        edges.keys().map(|start| circle(start, &edges)).filter(|circle| circle.len() > 1).collect();
    let name = |circle: BTreeSet<&ModulePath>| circle.iter().map(|path| path.join("::")).collect::<Vec<_>>().join(", ");
    circles.into_iter().map(|circle| format!("these import each other: {}", name(circle))).collect()
}

/// The module that defines what a path names, through any re-exports.
fn home(path: &[String], imports: &BTreeMap<ModulePath, Vec<ModulePath>>) -> ModulePath {
    let depth = (0..=path.len()).rfind(|&depth| imports.contains_key(&path[..depth])).unwrap_or(0);
    let (module, item) = (&path[..depth], path.get(depth));
    let is_export = |other: &&ModulePath| other.last() == item && other.len() > depth + 1 && other.starts_with(module);
    imports
        .get(module)
        .and_then(|own| own.iter().find(is_export))
        .map_or(module.to_vec(), |export| home(export, imports))
}

/// All that `start` reaches and is reached by.
fn circle<'a>(
    start: &'a ModulePath,
    edges: &'a BTreeMap<ModulePath, BTreeSet<ModulePath>>,
) -> BTreeSet<&'a ModulePath> {
    let reached = |from: &'a ModulePath| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(next) = open.pop() {
            open.extend(edges.get(next).into_iter().flatten().filter(|other| seen.insert(*other)));
        }
        seen
    };
    reached(start).into_iter().filter(|other| reached(other).contains(start)).collect()
}

/// Each path in a file that leads to a module of the crate, from the crate's root.
fn paths(code: &[Token], own: &[String], modules: &BTreeSet<ModulePath>) -> Vec<ModulePath> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(token) = code.get(at) {
        let is_child = || modules.contains(&[own, std::slice::from_ref(&token.text)].concat());
        let is_visibility = at > 0 && code[at - 1].text == "in";
        let is_start = starts_with(&code[at + 1..], &[":", ":"])
            && !is_visibility
            && !starts_with(&code[at.saturating_sub(2)..], &[":", ":"]);
        if is_start && (matches!(&*token.text, "crate" | "super" | "self") || is_child()) {
            at += read_tree(&code[at..], own.to_vec(), &mut found);
        } else {
            at += 1;
        }
    }
    found
}

/// Reads `a::b` or `a::{b, c::d}`, and returns how many tokens that was.
fn read_tree(code: &[Token], mut path: ModulePath, found: &mut Vec<ModulePath>) -> usize {
    let mut at = 0;
    while let Some(token) = code.get(at) {
        match &*token.text {
            "{" => {
                while code.get(at).is_some_and(|token| token.text != "}") {
                    at += 1;
                    at +=
                        if starts_with(&code[at..], &["}"]) { 0 } else { read_tree(&code[at..], path.clone(), found) };
                    at += if starts_with(&code[at..], &["as"]) { 2 } else { 0 };
                }
                return at + 1;
            }
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.to_owned()),
        }
        if !starts_with(&code[at + 1..], &[":", ":"]) {
            break;
        }
        at += 3;
    }
    found.push(path);
    at + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(files: &[(&str, &str)]) -> Vec<String> {
        check(
            &files
                .iter()
                .map(|(path, text)| Source::parse(&format!("src/{path}.rs"), text).unwrap())
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn a_circle_is_found_through_groups_folders_and_re_exports() {
        let files = [
            ("m/mod", "mod a; mod b; mod c; pub(crate) use a::A;"),
            ("m/a", "use super::{b::{self, B as X}, Shared};"),
            ("m/b/mod", "mod inner;"),
            ("m/b/inner", "fn f() { crate::m::c::g(); }"),
            ("m/c", "use super::A;"),
        ];
        assert_eq!(problems(&files), ["these import each other: m::a, m::b, m::c"]);
    }

    #[test]
    fn a_chain_and_a_module_s_own_items_are_no_circle() {
        let files = [
            ("m/mod", "mod a; mod b; use a::A; struct Shared;"),
            ("m/a", "use super::{Shared, b::B};"),
            ("m/b", "use super::Shared; pub(in crate::m::a) struct B; #[cfg(test)] mod tests { use crate::m::a; }"),
        ];
        assert_eq!(problems(&files), Vec::<String>::new());
    }
}
