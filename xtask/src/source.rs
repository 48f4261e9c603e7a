//! The workspace's Rust files as tokens, so that comments and strings are never taken for code.

use std::path::Path;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::cargo;

pub struct Token {
    pub text: String,
    pub line: usize,
}

pub struct Source {
    /// From the top of the checkout, with forward slashes.
    pub path: String,
    pub lines: usize,
    pub tokens: Vec<Token>,
}

impl Source {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let mut tokens = Vec::new();
        flatten(text.parse().map_err(|error| anyhow!("{path}: {error}"))?, &mut tokens);
        Ok(Self { path: path.to_owned(), lines: text.lines().count(), tokens })
    }

    /// The Rust files below those of `folders` that exist, in order.
    pub fn all_in(folders: &[&str]) -> Result<Vec<Self>> {
        let (root, mut sources) = (cargo::root(), Vec::new());
        for folder in folders.iter().filter(|folder| root.join(folder).is_dir()) {
            collect(&root, folder, &mut sources)?;
        }
        sources.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(sources)
    }

    /// The modules that lead to this file of `src`: `["cli", "output"]` for `src/cli/output/mod.rs`.
    pub fn module(&self) -> Vec<&str> {
        let parts = self.path.trim_end_matches(".rs").split('/').skip(1);
        let parts: Vec<_> = parts.filter(|part| *part != "mod").collect();
        if matches!(parts[..], ["lib" | "main"]) { Vec::new() } else { parts }
    }

    pub fn holds_only_tests(&self) -> bool {
        self.module().iter().any(|part| *part == "tests" || part.ends_with("_tests"))
    }

    /// The tokens before the inline test module, which clippy keeps at the end of a file.
    pub fn code(&self) -> &[Token] {
        let is_tests = |at: &usize| {
            starts_with(&self.tokens[*at..], &["#", "[", "cfg", "(", "test", ")", "]", "mod"])
                && self.tokens.get(at + 9).is_some_and(|token| token.text == "{")
        };
        let end = if self.holds_only_tests() { Some(0) } else { (0..self.tokens.len()).find(is_tests) };
        &self.tokens[..end.unwrap_or(self.tokens.len())]
    }
}

pub fn starts_with(tokens: &[Token], texts: &[&str]) -> bool {
    tokens.len() >= texts.len() && tokens.iter().zip(texts).all(|(token, text)| token.text == *text)
}

fn collect(root: &Path, folder: &str, sources: &mut Vec<Source>) -> Result<()> {
    for entry in std::fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(root, &path, sources)?;
        } else if path.ends_with(".rs") {
            sources.push(Source::parse(&path, &std::fs::read_to_string(entry.path())?)?);
        }
    }
    Ok(())
}

fn flatten(stream: TokenStream, tokens: &mut Vec<Token>) {
    for tree in stream {
        let line = tree.span().start().line;
        let TokenTree::Group(group) = tree else {
            tokens.push(Token { text: tree.to_string(), line });
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        };
        tokens.push(Token { text: open.to_owned(), line });
        flatten(group.stream(), tokens);
        tokens.push(Token { text: close.to_owned(), line: group.span_close().start().line });
    }
}
