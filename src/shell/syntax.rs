//! Shell syntax, flattened into simple commands. Knows no program.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser};

const MAX_DEPTH: usize = 200;

#[derive(Debug, Clone, Default)]
pub(super) struct SimpleCommand {
    pub(super) span: Range<usize>,
    pub(super) assignments: Vec<String>,
    /// Without their quotes.
    pub(super) words: Vec<String>,
    pub(super) writes: Vec<String>,
    pub(super) reads: Vec<String>,
    /// A here-document or here-string.
    pub(super) input: Option<String>,
    /// Whether the command before it feeds it, by a pipe or a substitution.
    pub(super) fed: bool,
}

#[derive(Debug)]
pub(super) enum Step {
    Run(SimpleCommand),
    /// A subshell starts or ends; a `cd` inside it does not last.
    Enter,
    Leave,
    /// A `for` loop starts, with its variable and the values that it takes.
    Loop(String, Vec<String>),
}

#[derive(Debug)]
pub(super) struct Syntax<'a> {
    source: &'a str,
    pub(super) steps: Vec<Step>,
    /// Whether every part of the text was understood.
    pub(super) complete: bool,
}

impl<'a> Syntax<'a> {
    pub(super) fn parse(source: &'a str) -> Self {
        let plain = Self::parse_with(source, |_| {});
        if plain.complete || !source.contains("<<") {
            return plain;
        }
        Some(Self::parse_with(source, mend_here_documents)).filter(|mended| mended.complete).unwrap_or(plain)
    }

    fn parse_with(source: &'a str, mend: fn(&mut [u8])) -> Self {
        let mut syntax = Self { source, steps: Vec::new(), complete: false };
        if let Some(command) = plain_command(source) {
            return Self { steps: vec![Step::Run(command)], complete: true, ..syntax };
        }
        let mut parser = Parser::new();
        // Error recovery can go quadratic on noise, so its work is rationed by the length of the text.
        let mut budget = 200 + source.len() / 10;
        let mut ration = |_: &_| {
            budget = budget.saturating_sub(1);
            if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        // The grammar's scanner takes wide characters for bytes; a stand-in of equal length keeps offsets.
        let mut ascii: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() { byte } else { b'_' }).collect();
        mend(&mut ascii);
        let options = ParseOptions::new().progress_callback(&mut ration);
        if parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok()
            && let Some(tree) =
                parser.parse_with_options(&mut |at, _| ascii.get(at..).unwrap_or_default(), None, Some(options))
        {
            syntax.complete = !tree.root_node().has_error();
            syntax.walk(tree.root_node(), 0);
        }
        syntax
    }

    fn walk(&mut self, node: Node<'_>, depth: usize) {
        if depth > MAX_DEPTH {
            self.complete = false;
            return;
        }
        match node.kind() {
            "command" => self.command(node, depth),
            "list" => {
                // A chain nests to the left, one level for each `&&`; unrolled, its length costs no depth.
                let (mut rest, mut later) = (node, Vec::new());
                while let Some(first) = rest.named_child(0).filter(|_| rest.kind() == "list") {
                    later.extend(children(rest).into_iter().skip(1).rev());
                    rest = first;
                }
                std::iter::once(rest).chain(later.into_iter().rev()).for_each(|part| self.walk(part, depth + 1));
            }
            "pipeline" => {
                // After a here-document, the rest of a pipeline is a node that starts with its `|`.
                let continues = self.text(node).starts_with('|');
                for (position, stage) in children(node).into_iter().enumerate() {
                    let first = self.steps.len();
                    self.walk(stage, depth + 1);
                    if let Some(Step::Run(command)) = self.steps.get_mut(first) {
                        command.fed |= position > 0 || continues;
                    }
                }
            }
            "subshell" | "command_substitution" | "process_substitution" => {
                self.steps.push(Step::Enter);
                self.walk_children(node, depth);
                self.steps.push(Step::Leave);
            }
            "file_redirect" | "heredoc_redirect" | "herestring_redirect" => {
                self.redirect(node);
                self.walk_children(node, depth);
            }
            "for_statement" => {
                let name = node.child_by_field_name("variable").map(|name| self.text(name).to_owned());
                let values =
                    node.children_by_field_name("value", &mut node.walk()).map(|value| self.unquote(value)).collect();
                self.steps.push(Step::Loop(name.unwrap_or_default(), values));
                self.walk_children(node, depth);
            }
            "variable_assignment" => {
                self.walk_children(node, depth);
                let assignments = vec![self.unquote(node)];
                self.steps.push(Step::Run(SimpleCommand {
                    span: self.span(node),
                    assignments,
                    ..SimpleCommand::default()
                }));
            }
            _ => self.walk_children(node, depth),
        }
    }

    fn walk_children(&mut self, node: Node<'_>, depth: usize) {
        children(node).into_iter().for_each(|child| self.walk(child, depth + 1));
    }

    fn command(&mut self, node: Node<'_>, depth: usize) {
        let mut command = SimpleCommand { span: self.span(node), ..SimpleCommand::default() };
        let (redirects, parts): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(|part| part.kind().ends_with("_redirect"));
        let before = self.steps.len();
        for part in parts {
            if part.kind() == "variable_assignment" {
                command.assignments.push(self.unquote(part));
                self.walk_children(part, depth);
            } else {
                command.words.push(self.unquote(part));
                self.walk(part, depth + 1);
            }
        }
        command.fed = self.steps.len() > before;
        self.steps.push(Step::Run(command));
        redirects.into_iter().for_each(|redirect| self.walk(redirect, depth + 1));
    }

    /// Gives a redirection to the command before it.
    fn redirect(&mut self, node: Node<'_>) {
        let parts = children(node);
        let mut targets = parts.iter().filter(|part| part.kind() != "file_descriptor").map(|&part| self.unquote(part));
        let (target, more_words) = (targets.next().unwrap_or_default(), targets.collect::<Vec<_>>());
        let body = parts.iter().find(|part| part.kind() == "heredoc_body").map(|&body| self.text(body).to_owned());
        let operator = self.text(node).trim_start_matches(|c: char| c.is_ascii_digit());
        let span = self.span(node);
        if !matches!(self.steps.last(), Some(Step::Run(_))) {
            self.steps.push(Step::Run(SimpleCommand { span: span.clone(), ..SimpleCommand::default() }));
        }
        let Some(Step::Run(command)) = self.steps.last_mut() else { return };
        match node.kind() {
            "heredoc_redirect" => command.input = body,
            "herestring_redirect" => command.input = Some(target),
            _ => {
                let is_descriptor = operator.starts_with(">&") && target.bytes().all(|byte| byte.is_ascii_digit());
                if operator.starts_with('<') {
                    command.reads.push(target);
                } else if !is_descriptor && !target.starts_with("/dev/") {
                    command.writes.push(target);
                }
                command.words.extend(more_words);
                command.span.end = command.span.end.max(span.end);
            }
        }
    }

    fn span(&self, node: Node<'_>) -> Range<usize> {
        self.source.floor_char_boundary(node.start_byte())..self.source.ceil_char_boundary(node.end_byte())
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[self.span(node)]
    }

    /// A word as the program would get it, with expansions left as they are written.
    fn unquote(&self, node: Node<'_>) -> String {
        let text = self.text(node);
        let text = text.strip_prefix('$').filter(|rest| rest.starts_with('\'')).unwrap_or(text);
        match shlex::split(text) {
            Some(parts) if !parts.is_empty() => parts.join(" "),
            _ => text.to_owned(),
        }
    }
}

/// A known program with bare words after it has no syntax, and starting the parser costs more than the rest of a check.
fn plain_command(source: &str) -> Option<SimpleCommand> {
    let is_plain = source.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_./:=@,+".contains(&byte));
    let line = source.trim_end();
    (is_plain && super::is_program(line.split(' ').next()?)).then(|| SimpleCommand {
        span: 0..line.len(),
        words: line.split_whitespace().map(str::to_owned).collect(),
        ..SimpleCommand::default()
    })
}

/// After `<<EOF` the grammar takes a `|` but no `;`, and loses the rest of the line. Both start a command.
fn mend_here_documents(source: &mut [u8]) {
    let find = |text: &[u8], wanted: &[u8]| text.windows(wanted.len()).position(|window| window == wanted);
    for line in source.split_mut(|&byte| byte == b'\n') {
        let Some(start) = find(line, b"<<").filter(|&at| line.get(at + 2) != Some(&b'<')) else { continue };
        let rest = &mut line[start..];
        for at in 0..rest.len() {
            if rest[at] == b';' {
                let is_last = rest[at + 1..].trim_ascii_start().is_empty();
                rest[at] = b' ';
                // The delimiter's word ends only at a space, so the `|` goes in the one that follows.
                let next = at + usize::from(rest.get(at + 1) == Some(&b' '));
                rest[next] = if is_last { b' ' } else { b'|' };
            }
        }
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}
