//! A file in a few lines: the definitions that bear most on the goal or, where it has none, the lines that do.

use std::ops::Range;

use ast_grep_core::tree_sitter::LanguageExt;

use super::query::{Finder, Query};
use crate::check::{Syntax, SyntaxNode, language_of};
use crate::text::{Lines, count, excerpt};

/// A few larger files would take longer to parse than the whole repository takes to rank.
const MAX_PARSED_BYTES: usize = 300_000;
const MAX_LINE_CHARS: usize = 150;
const MAX_HEAD_BYTES: usize = 600;
/// What a term in a definition's body is worth, beside one in its head.
const IN_BODY: f64 = 0.3;

/// The kinds of node that define something, in all the grammars.
const DEFINITIONS: &str = "function_item function_signature_item struct_item enum_item trait_item impl_item type_item \
    const_item macro_definition function_declaration generator_function_declaration function_definition \
    method_declaration method_definition constructor_declaration class_declaration abstract_class_declaration \
    class_definition interface_declaration enum_declaration struct_declaration record_declaration trait_declaration \
    object_declaration protocol_declaration type_alias_declaration type_spec type_definition method singleton_method class";
/// These define something only at the top of a file, and with a body.
const OUTER_DEFINITIONS: &str = "lexical_declaration struct_specifier class_specifier enum_specifier";

/// A line that could be shown.
struct Candidate {
    /// From the start of its line.
    head: Range<usize>,
    /// All that it stands for.
    whole: Range<usize>,
}

/// The file's heading, and as many lines as `allowance` has bytes for.
pub(super) fn of(path: &str, text: &str, query: &Query, weights: &[f64], allowance: usize) -> String {
    let (lines, mut finder) = (Lines::new(text), query.finder());
    let defined = definitions(path, text, &lines).filter(|found| !found.is_empty());
    let shows_any = defined.is_some();
    let mut worth = |span: &Range<usize>| relevance(&text[span.clone()], &mut finder, weights);
    let scored = |Candidate { head, whole }| (worth(&head) + IN_BODY * worth(&whole), head);
    let candidates = defined.unwrap_or_else(|| each_line(text)).into_iter().map(scored);
    let mut candidates: Vec<_> = candidates.filter(|(score, _)| shows_any || *score > 0.0).collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

    let heading = format!("==> {path} ({})\n", count(text.lines().count(), "line"));
    let (mut room, mut shown) = (allowance.saturating_sub(heading.len()), Vec::new());
    for (_, head) in candidates {
        let (number, head) = (lines.at(head.start), &text[head]);
        let indent = if head.starts_with([' ', '\t']) { "  " } else { "" };
        let line = format!("{number}: {indent}{}\n", excerpt(head, MAX_LINE_CHARS));
        let Some(left) = room.checked_sub(line.len()) else { break };
        room = left;
        shown.push((number, line));
    }
    shown.sort();
    shown.dedup_by_key(|(number, _)| *number);
    shown.into_iter().fold(heading, |digest, (_, line)| digest + &line)
}

/// The weight of the terms that a text has, each once.
fn relevance(text: &str, finder: &mut Finder<'_>, weights: &[f64]) -> f64 {
    let mut found = vec![0.0; weights.len()];
    finder.find(text.as_bytes(), |term| found[term] = weights[term]);
    found.into_iter().sum()
}

fn each_line(text: &str) -> Vec<Candidate> {
    let mut start = 0;
    let candidate = |line: &str| {
        start += line.len();
        Candidate { head: start - line.len()..start, whole: 0..0 }
    };
    text.split_inclusive('\n').map(candidate).collect()
}

/// None where no grammar reads the file.
fn definitions(path: &str, text: &str, lines: &Lines) -> Option<Vec<Candidate>> {
    let language = language_of(path).filter(|_| text.len() <= MAX_PARSED_BYTES)?;
    let (syntax, grammar) = (Syntax::parse(text, language, None).ok()?, language.get_ts_language());
    let ids = |kinds: &str| -> Vec<_> {
        kinds.split_whitespace().map(|kind| grammar.id_for_node_kind(kind, true)).filter(|id| *id != 0).collect()
    };
    let (anywhere, outer) = (ids(DEFINITIONS), ids(OUTER_DEFINITIONS));
    let is_outer = |node: &SyntaxNode<'_>| {
        let is_indented = text[lines.start_of(node.range().start)..].starts_with([' ', '\t']);
        !is_indented && (node.kind() == "lexical_declaration" || node.field("body").is_some())
    };
    let candidate = |node: SyntaxNode<'_>| {
        // An annotation may stand on the lines before the name.
        let name = node.field("name").map_or(node.range().start, |name| name.range().start);
        let end_of_line = lines.end_of(name).unwrap_or(text.len());
        let end = node.field("body").map_or(end_of_line, |body| body.range().start.max(name));
        // A minified file has thousands of definitions on one line.
        let start = text.floor_char_boundary(lines.start_of(name).max(name.saturating_sub(MAX_LINE_CHARS)));
        Candidate { head: start..text.floor_char_boundary(end.min(name + MAX_HEAD_BYTES)), whole: node.range() }
    };
    let nodes =
        syntax.nodes(|id| anywhere.contains(&id)).chain(syntax.nodes(|id| outer.contains(&id)).filter(is_outer));
    Some(nodes.map(candidate).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(path: &str, text: &str, allowance: usize) -> Vec<String> {
        let query = Query::new("refund");
        of(path, text, &query, &[1.0], allowance).lines().skip(1).map(str::to_owned).collect()
    }

    #[test]
    fn each_language_gives_its_definitions_without_their_bodies() {
        for (path, text, expected) in [
            ("a.rs", "struct A;\nfn pay(\n    sum: u8,\n) {\n    go();\n}", "1: struct A;|2: fn pay( sum: u8, )"),
            ("a.py", "class A:\n    def pay(self):\n        go()\n", "1: class A:|2:   def pay(self):"),
            (
                "a.ts",
                "export const a = 1;\nfunction pay() {\n  const b = 2;\n}",
                "1: export const a = 1;|2: function pay()",
            ),
            ("a.go", "package a\ntype A struct {\n}\nfunc (a A) Pay() {\n}", "2: type A struct {|4: func (a A) Pay()"),
            ("A.java", "class A {\n  @Override\n  void pay() { go(); }\n}", "1: class A|3:   void pay()"),
            ("a.c", "struct a { int b; };\nstruct a *pay(void) {\n  go();\n}", "1: struct a|2: struct a *pay(void)"),
            ("a.rb", "class A\n  def pay\n    go\n  end\nend", "1: class A|2:   def pay"),
            ("a.md", "# Shop\n\nRefunds take a week.\n", "3: Refunds take a week."),
        ] {
            assert_eq!(digest(path, text, 1000).join("|"), expected, "{path}");
        }
    }

    #[test]
    fn where_room_is_short_the_definitions_that_bear_on_the_goal_stay() {
        let text = "def pay():\n    go()\ndef undo():\n    refund()\ndef refunds():\n    go()\n";
        assert_eq!(digest("a.py", text, 55), ["3: def undo():", "5: def refunds():"]);
    }
}
