//! A file's syntax tree, within bounds, with its nodes listed by kind.

use std::ops::ControlFlow;

use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Language, Node};
use ast_grep_language::SupportLang;
use tree_sitter::{ParseOptions, Parser, Tree};

use crate::text::MEGABYTE;

/// The grammars that are built in. Asking `SupportLang` for another would panic.
pub(super) const LANGUAGES: [SupportLang; 19] = {
    use SupportLang::*;
    [
        TypeScript, Tsx, JavaScript, Python, Rust, Go, Java, Kotlin, C, Cpp, CSharp, Ruby, Php, Swift, Bash, Json,
        Yaml, Css, Html,
    ]
};

/// A tree takes some thirty times the memory of its text.
const MAX_BYTES: usize = 4 * MEGABYTE;
/// Matching recurses, and must stay within a thread's stack.
const MAX_DEPTH: usize = 500;

pub(crate) fn language_of(path: &str) -> Option<SupportLang> {
    SupportLang::from_path(path).filter(|language| LANGUAGES.contains(language))
}

/// The kinds and fields of a text's nodes, in brackets; none if its file has no grammar.
pub(crate) fn syntax_outline(path: &str, text: &str) -> Option<String> {
    Some(Syntax::parse(text, language_of(path)?, None).ok()?.tree().root_node().to_sexp())
}

pub(crate) type SyntaxNode<'a> = Node<'a, StrDoc<SupportLang>>;

pub(crate) struct Syntax {
    root: AstGrep<StrDoc<SupportLang>>,
    /// The kind of each node, in the order of the text. Walking the tree once for each rule costs more than parsing it.
    kinds: Vec<u16>,
}

impl Syntax {
    /// An earlier version of the text lets the parser keep what has not changed.
    pub(crate) fn parse(text: &str, language: SupportLang, earlier: Option<&Self>) -> Result<Self, &'static str> {
        if text.len() > MAX_BYTES {
            return Err("it is too large to parse");
        }
        let mut parser = Parser::new();
        parser.set_language(&language.get_ts_language()).map_err(|_| "its grammar cannot be loaded")?;
        // Error recovery can go quadratic on noise, so its work is rationed by the length of the text.
        let mut budget = 1_000 + text.len() / 4;
        let mut ration = |_: &_| {
            budget = budget.saturating_sub(1);
            if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut ration);
        // How errors are recovered from depends on what was there before, and a verdict must not.
        let edited = earlier.filter(|earlier| !earlier.has_errors()).map(|earlier| earlier.edited_into(text));
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, edited.as_ref(), Some(options)).ok_or("it does not parse")?;
        let kinds = kinds(&tree).ok_or("it is nested too deeply")?;
        let root = AstGrep::doc(StrDoc { src: text.to_owned(), lang: language, tree });
        Ok(Self { root, kinds })
    }

    fn tree(&self) -> &Tree {
        &self.root.root().get_doc().tree
    }

    fn edited_into(&self, new: &str) -> Tree {
        let (old, new) = (self.root.source().as_bytes(), new.as_bytes());
        let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
        let point = |text: &[u8]| tree_sitter::Point {
            row: text.iter().filter(|&&byte| byte == b'\n').count(),
            column: text.iter().rev().take_while(|&&byte| byte != b'\n').count(),
        };
        let mut tree = self.tree().clone();
        tree.edit(&tree_sitter::InputEdit {
            start_byte: start,
            old_end_byte: old.len() - end,
            new_end_byte: new.len() - end,
            start_position: point(&old[..start]),
            old_end_position: point(&old[..old.len() - end]),
            new_end_position: point(&new[..new.len() - end]),
        });
        tree
    }

    pub(super) fn has_errors(&self) -> bool {
        self.tree().root_node().has_error()
    }

    pub(crate) fn is_in_comment(&self, offset: usize) -> bool {
        let node = self.tree().root_node().descendant_for_byte_range(offset, offset + 1);
        std::iter::successors(node, tree_sitter::Node::parent).any(|node| node.kind().contains("comment"))
    }

    /// The nodes whose kind is `wanted`.
    pub(crate) fn nodes(&self, wanted: impl Fn(u16) -> bool) -> impl Iterator<Item = SyntaxNode<'_>> {
        let mut cursor = self.tree().walk();
        self.kinds.iter().enumerate().filter(move |(_, kind)| wanted(**kind)).map(move |(position, _)| {
            cursor.goto_descendant(position);
            self.root.adopt(cursor.node())
        })
    }
}

fn kinds(tree: &Tree) -> Option<Vec<u16>> {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    let mut kinds = Vec::with_capacity(tree.root_node().descendant_count());
    loop {
        kinds.push(cursor.node().kind_id());
        if cursor.goto_first_child() {
            depth = Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(kinds);
            }
            depth -= 1;
        }
    }
}
