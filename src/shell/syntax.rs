//! Shell syntax, flattened into steps. Knows no program.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::command::{Feed, Redirection, SimpleCommand, Step};
use super::documents::{self, Document};
use super::tools::is_program;
use super::word::{Quoting, Substitution, Word};

const MAX_DEPTH: usize = 200;
/// In hundreds of the parser's operations. It bounds the tree, and so the memory, however long the line is.
const MAX_WORK: usize = 20_000;

#[derive(Debug, Default)]
pub(super) struct Syntax<'a> {
    source: &'a str,
    pub(super) steps: Vec<Step>,
    /// Whether a part of the text is no shell that we know.
    pub(super) has_errors: bool,
    /// Whether a part of it was not looked at, being too long or too deep.
    pub(super) is_cut_off: bool,
    documents: Vec<Document>,
    /// How many of the documents the grammar has given to a command.
    claimed: usize,
    /// The step of the simple command that was read last.
    last: usize,
}

impl<'a> Syntax<'a> {
    pub(super) fn parse(source: &'a str) -> Self {
        if let Some(command) = plain_command(source) {
            return Self { steps: vec![Step::Run(command)], ..Self::default() };
        }
        let syntax = Self::parse_without(source, documents::find(source));
        if syntax.claimed == syntax.documents.len() || syntax.is_cut_off {
            return syntax;
        }
        // What was taken for a document may be commands.
        Self { has_errors: true, ..Self::parse_without(source, Vec::new()) }
    }

    fn parse_without(source: &'a str, documents: Vec<Document>) -> Self {
        let tree = tree(source, &documents);
        let mut syntax = Self { source, documents, is_cut_off: tree.is_none(), ..Self::default() };
        if let Some(tree) = tree {
            syntax.has_errors = tree.root_node().has_error();
            syntax.walk(tree.root_node(), Feed::None, 0);
        }
        syntax
    }

    fn walk(&mut self, node: Node<'_>, feed: Feed, depth: usize) {
        if depth > MAX_DEPTH {
            self.is_cut_off = true;
            return;
        }
        let depth = depth + 1;
        match node.kind() {
            "command" | "declaration_command" | "unset_command" => self.command(node, children(node), feed, depth),
            "variable_assignment" => self.command(node, vec![node], Feed::None, depth),
            "list" => self.list(node, feed, depth),
            "pipeline" => {
                let mut feed = feed;
                for stage in children(node).into_iter().filter(|stage| stage.kind() != "comment") {
                    self.aside(stage, feed, depth);
                    feed = if ends_in_command(stage) { Feed::Pipe } else { Feed::Loose };
                }
            }
            "redirected_statement" => self.redirected(node, feed, depth),
            "file_redirect" | "herestring_redirect" => self.command(node, vec![node], Feed::None, depth),
            "subshell" | "command_substitution" | "process_substitution" => {
                self.group(node, [Step::Enter, Step::Leave], Feed::None, depth);
            }
            "for_statement" => {
                let name = node.child_by_field_name("variable").map(|name| self.source[self.span(name)].to_owned());
                let values: Vec<_> = node.children_by_field_name("value", &mut node.walk()).collect();
                let values = values.into_iter().map(|value| self.word(value, depth)).collect();
                self.steps.push(Step::Loop(name.unwrap_or_default(), values));
                if let Some(body) = node.child_by_field_name("body") {
                    self.group(body, [Step::Fork, Step::Join], feed, depth);
                }
            }
            "if_statement"
            | "elif_clause"
            | "else_clause"
            | "case_item"
            | "while_statement"
            | "c_style_for_statement"
            | "function_definition" => self.group(node, [Step::Fork, Step::Join], feed, depth),
            _ => self.walk_children(node, feed, depth),
        }
    }

    fn walk_children(&mut self, node: Node<'_>, feed: Feed, depth: usize) {
        let mut feed = if feed == Feed::None { feed } else { Feed::Loose };
        for child in children(node) {
            let after = self.source[self.span(child).end..].trim_start_matches([' ', '\t']);
            let walk = if after.starts_with('&') && !after.starts_with("&&") { Self::aside } else { Self::walk };
            walk(self, child, std::mem::take(&mut feed), depth);
        }
    }

    /// For a stage of a pipeline or a job in the background, whose `cd` lasts in few shells or none.
    fn aside(&mut self, node: Node<'_>, feed: Feed, depth: usize) {
        self.steps.push(Step::Fork);
        self.walk(node, feed, depth);
        self.steps.push(Step::Join);
    }

    fn group(&mut self, node: Node<'_>, [open, close]: [Step; 2], feed: Feed, depth: usize) {
        self.steps.push(open);
        self.walk_children(node, feed, depth);
        self.steps.push(close);
    }

    /// A chain nests to the left, one level for each `&&`; unrolled, its length costs no depth.
    fn list(&mut self, node: Node<'_>, feed: Feed, depth: usize) {
        let (mut rest, mut later) = (node, Vec::new());
        while let Some(first) = rest.named_child(0).filter(|_| rest.kind() == "list") {
            later.extend(rest.children(&mut rest.walk()).skip(1).collect::<Vec<_>>().into_iter().rev());
            rest = first;
        }
        self.walk(rest, feed, depth);
        self.steps.push(Step::Fork);
        for part in later.into_iter().rev() {
            match part.kind() {
                "||" => self.steps.extend([Step::Join, Step::Fork]),
                _ => self.walk(part, Feed::None, depth),
            }
        }
        self.steps.push(Step::Join);
    }

    fn command(&mut self, node: Node<'_>, parts: Vec<Node<'_>>, feed: Feed, depth: usize) {
        let mut command = SimpleCommand { span: self.span(node), feed, ..SimpleCommand::default() };
        let keyword = node.child(0).filter(|_| matches!(node.kind(), "declaration_command" | "unset_command"));
        command.declaration.extend(keyword.map(|keyword| keyword.kind().to_owned()));
        let (redirects, parts): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| is_redirect(*part));
        let before = self.steps.len();
        for part in parts {
            let word = self.word(part, depth);
            command.declaration.extend(keyword.map(|_| word.text.clone()));
            match (part.kind(), keyword) {
                ("variable_assignment", _) => command.assignments.push(word),
                (_, Some(_)) if word.text.contains('=') || !word.is_written_out() => command.assignments.push(word),
                (_, Some(_)) => {}
                (_, None) => command.words.push(word),
            }
        }
        if feed == Feed::None && self.steps[before..].iter().any(|step| matches!(step, Step::Run(_))) {
            command.feed = Feed::Loose;
        }
        let owner = self.steps.len();
        self.steps.push(Step::Run(command));
        self.redirect(owner, &redirects, true, depth);
    }

    /// The grammar puts the redirections of a chain's last command after the whole chain.
    fn redirected(&mut self, node: Node<'_>, feed: Feed, depth: usize) {
        let (redirects, bodies): (Vec<_>, Vec<_>) = children(node).into_iter().partition(|part| is_redirect(*part));
        let first = self.steps.len();
        bodies.iter().for_each(|body| self.walk(*body, feed, depth));
        let is_subshell = matches!(self.steps.last(), Some(Step::Leave)) && !ends_in_command(node);
        if self.last < first || !matches!(self.steps.get(self.last), Some(Step::Run(_))) || is_subshell {
            let span = redirects.first().map_or(self.span(node), |first| self.span(*first));
            self.last = self.steps.len();
            self.steps.push(Step::Run(SimpleCommand { span, ..SimpleCommand::default() }));
        }
        self.redirect(self.last, &redirects, bodies.is_empty() || ends_in_command(node), depth);
    }

    /// Gives redirections to the command of the step `owner`, which may be only the last of the group that has them.
    fn redirect(&mut self, owner: usize, nodes: &[Node<'_>], is_its_own: bool, depth: usize) {
        for &node in nodes {
            if node.kind() == "heredoc_redirect" {
                self.has_errors = true;
                self.walk_children(node, Feed::None, depth);
                continue;
            }
            let parts = children(node).into_iter().filter(|part| !matches!(part.kind(), "file_descriptor" | "ERROR"));
            let mut words = parts.map(|part| self.word(part, depth)).collect::<Vec<_>>().into_iter();
            let (span, target) = (self.span(node), words.next().unwrap_or_default());
            let redirection = self.redirection(span.clone(), target, is_its_own);
            let Some(Step::Run(command)) = self.steps.get_mut(owner) else { continue };
            if !matches!(redirection, Some((Redirection::Document, _))) {
                command.span.end = command.span.end.max(span.end);
            }
            command.redirections.extend(redirection);
            command.words.extend(words);
        }
        self.last = owner;
    }

    fn redirection(&mut self, span: Range<usize>, target: Word, is_its_own: bool) -> Option<(Redirection, Word)> {
        let written = &self.source[span.clone()];
        let operator = written.trim_start_matches(|c: char| c.is_ascii_digit());
        let start = span.end - operator.len();
        if let Ok(position) = self.documents.binary_search_by_key(&start, |document| document.opening.start) {
            let (text, commands) = self.documents[position].read(self.source);
            self.steps.extend(commands.into_iter().map(Step::Substitute));
            self.claimed += 1;
            return Some((Redirection::Document, text));
        }
        let is_descriptor = operator[1.min(operator.len())..].starts_with('&')
            && target.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let kind = match operator.as_bytes() {
            [b'<', b'<', b'<', ..] => {
                let mut line = target;
                line.text.push('\n');
                line.span = 0..0;
                return Some((Redirection::Document, line));
            }
            _ if is_descriptor => return None,
            [b'<', b'>', ..] => Redirection::Collect,
            [b'<', ..] => Redirection::Read,
            _ if target.text.starts_with("/dev/") => return None,
            _ if !is_its_own || !matches!(&written[..start - span.start], "" | "1") => Redirection::Collect,
            [b'>', b'>', ..] | [b'&', b'>', b'>', ..] => Redirection::Append,
            _ => Redirection::Write,
        };
        Some((kind, target))
    }

    /// Reads a word, and adds the commands that are run to fill it in.
    fn word(&mut self, node: Node<'_>, depth: usize) -> Word {
        let (mut substitutions, mut pending) = (Vec::new(), vec![node]);
        while let Some(part) = pending.pop() {
            if matches!(part.kind(), "command_substitution" | "process_substitution" | "subshell") {
                self.walk(part, Feed::None, depth);
                // Inside quotes, the grammar counts the white space before it.
                let span = self.span(part);
                let span = span.end - self.source[span.clone()].trim_start().len()..span.end;
                substitutions.push(Substitution { span, output: self.printed_document(part) });
            } else {
                pending.extend(children(part).into_iter().rev());
            }
        }
        Word::read(self.source, self.span(node), Quoting::None, &substitutions)
    }

    /// The text of a `$(cat <<EOF …)` that has just been walked. It is a way to quote, and counts as no command.
    fn printed_document(&mut self, node: Node<'_>) -> Option<Word> {
        let Some(Step::Run(command)) = self.steps.get(self.last) else { return None };
        let ([program], [(Redirection::Document, text)]) = (&command.words[..], &command.redirections[..]) else {
            return None;
        };
        let is_alone = node.kind() == "command_substitution"
            && node.named_child_count() == 1
            && node.named_child(0).is_some_and(|first| first.start_byte() == command.span.start);
        let text = (is_alone && program.text == "cat").then(|| text.clone())?;
        self.steps.remove(self.last);
        self.last = 0;
        Some(text)
    }

    fn span(&self, node: Node<'_>) -> Range<usize> {
        self.source.floor_char_boundary(node.start_byte())..self.source.ceil_char_boundary(node.end_byte())
    }
}

fn tree(source: &str, documents: &[Document]) -> Option<Tree> {
    // The grammar's scanner takes wide characters for bytes; a stand-in of equal length keeps offsets.
    let mut ascii: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() { byte } else { b'_' }).collect();
    documents.iter().for_each(|document| document.hide(&mut ascii));
    // It knows no `<<<` after another redirection.
    for (at, _) in source.match_indices("<<<") {
        ascii[at + 1..at + 3].fill(b' ');
    }
    // Error recovery can go quadratic on noise, so its work is rationed by the length of the text.
    let mut budget = (200 + source.len() / 10).min(MAX_WORK);
    let mut ration = |_: &_| {
        budget = budget.saturating_sub(1);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut ration);
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    parser.parse_with_options(&mut |at, _| ascii.get(at..).unwrap_or_default(), None, Some(options))
}

/// A known program with bare words after it has no syntax, and starting the parser costs more than the rest of a check.
fn plain_command(source: &str) -> Option<SimpleCommand> {
    const MAX_BYTES: usize = 4096;
    let is_plain = source.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_./:=@,+".contains(&byte));
    let span = 0..source.trim_end().len();
    (is_plain && span.end <= MAX_BYTES && is_program(source.split(' ').next()?)).then(|| SimpleCommand {
        words: source.split_whitespace().map(|word| Word::literal(word, span.clone())).collect(),
        span,
        ..SimpleCommand::default()
    })
}

/// Whether the last thing that a statement runs is a simple command, and not a group.
fn ends_in_command(mut node: Node<'_>) -> bool {
    while matches!(node.kind(), "list" | "pipeline" | "negated_command" | "redirected_statement") {
        let Some(last) = children(node).into_iter().rfind(|part| !is_redirect(*part)) else { return false };
        node = last;
    }
    node.kind() == "command"
}

fn is_redirect(node: Node<'_>) -> bool {
    node.kind().ends_with("_redirect")
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}
