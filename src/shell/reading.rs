//! Follows a command line step by step: through wrappers, nested shells, pipes and `cd`. Runs nothing.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::command::{Feed, Redirection, SimpleCommand, Step};
use super::effect::{Access, Alteration, Content, FileEffect};
use super::folder::Folder;
use super::invocation::Invocation;
use super::script::Script;
use super::syntax::Syntax;
use super::trail::Trail;
use super::understanding::{self, Understanding};
use super::variables::{self, Variables};
use super::word::{Word, is_assignment};
use super::{alterations, files, git, nested, printing};

const MAX_NESTING: usize = 8;
// These bound the memory that a line can take, here and in all that looks at each command.
const MAX_COMMANDS: usize = 10_000;
const MAX_WORDS: usize = 10_000;
/// Of texts and paths, which a short command can take over from an earlier one.
const MAX_HANDED_BYTES: usize = 64 << 20;
/// Bounds what one stage of a pipeline hands to the next, so that a long one stays linear.
const MAX_PIPED: usize = 32;

impl Script {
    pub(crate) fn parse(text: &str, folder: &Folder) -> Self {
        let shell = Shell { trail: Trail::new(folder.clone()), ..Shell::default() };
        let mut reading = Reading { shell, ..Reading::default() };
        reading.read(text, &Origin { offset: Some(0), ..Origin::default() });
        reading.script
    }
}

/// What a subshell cannot change for the shell that started it.
#[derive(Clone, Default)]
struct Shell {
    trail: Trail,
    exported: Vec<Arc<str>>,
    /// What the last command printed.
    output: Content,
}

/// Where the text of a script comes from.
#[derive(Clone, Default)]
struct Origin {
    /// The command that runs it, at which its own commands are reported.
    outer: Option<Range<usize>>,
    /// Where it starts in the line, if it stands there letter for letter.
    offset: Option<usize>,
    depth: usize,
}

#[derive(Default)]
struct Reading {
    script: Script,
    shell: Shell,
    variables: Variables,
    /// The files that the line has written so far.
    written: FxHashMap<String, Content>,
    /// Whether a text with holes has been printed, which any later input may be.
    has_guessed_text: bool,
    handed_bytes: usize,
}

impl Reading {
    fn read(&mut self, text: &str, origin: &Origin) {
        if self.cuts_off(origin, 0) {
            return;
        }
        let syntax = Syntax::parse(text);
        self.script.runs_more |= syntax.has_errors;
        self.script.is_cut_off |= syntax.is_cut_off;
        let mut saved = Vec::new();
        for step in syntax.steps {
            match step {
                Step::Enter | Step::Fork => saved.push(self.shell.clone()),
                Step::Leave => self.leave(saved.pop().unwrap_or_default()),
                Step::Join => self.join(&saved.pop().unwrap_or_default().trail),
                Step::Loop(name, values) => {
                    self.variables.bind(&name, values.into_iter().map(|word| word.text).collect())
                }
                Step::Substitute(span) => {
                    let outer = origin.outer.clone().or(Some(span.clone()));
                    let before = self.shell.clone();
                    self.read(&text[span], &Origin { outer, offset: None, depth: origin.depth + 1 });
                    self.leave(before);
                }
                Step::Run(command) => {
                    self.fill_in(&command).into_iter().for_each(|filled| self.run(filled, text, origin))
                }
            }
        }
    }

    /// Whether a limit keeps a script, or a command of so many `words`, from being read.
    fn cuts_off(&mut self, origin: &Origin, words: usize) -> bool {
        let is_full = self.script.invocations.len() >= MAX_COMMANDS || self.handed_bytes > MAX_HANDED_BYTES;
        let is_cut_off = is_full || origin.depth > MAX_NESTING || words > MAX_WORDS;
        self.script.is_cut_off |= is_cut_off;
        is_cut_off
    }

    /// A branch that was checked out in a subshell stays so.
    fn leave(&mut self, before: Shell) {
        let branch = std::mem::replace(&mut self.shell, before).trail.folder.branch;
        self.shell.trail.folder.branch = branch;
    }

    /// After commands that may not have run, a folder that they changed is a guess.
    fn join(&mut self, before: &Trail) {
        self.shell.trail.is_lost |= before.is_lost || before.folder.current != self.shell.trail.folder.current;
    }

    /// The command with what is known of its holes, once for each round of its loop.
    fn fill_in(&mut self, command: &SimpleCommand) -> Vec<SimpleCommand> {
        let command = command.map(|word| word.fill(|hole| self.shell.trail.answer(hole)));
        let expanded = self.variables.expand(&command);
        // A branch that was not taken may have set the variable.
        self.script.runs_more |= !expanded.is_empty();
        if expanded.is_empty() { vec![command] } else { expanded }
    }

    fn run(&mut self, command: SimpleCommand, text: &str, origin: &Origin) {
        if self.cuts_off(origin, command.words.len() + command.redirections.len()) {
            return;
        }
        if command.words.is_empty() {
            let pairs = command.assignments.iter().filter_map(|pair| pair.text.split_once('='));
            pairs.for_each(|(name, value)| self.variables.bind(name, vec![value.to_owned()]));
            self.variables.export(&command, &mut self.shell.exported);
        }
        let (mut shared, piped_paths) = self.surroundings(&command, origin);
        let written: Vec<_> = command.words.iter().map(|word| word.text.clone()).collect();
        let (mut trail, mut words) = (self.shell.trail.clone(), written.as_slice());
        let run = loop {
            let leading = words.iter().take_while(|word| is_assignment(word)).count();
            shared.assignments.extend_from_slice(&words[..leading]);
            let (mut run, inner) = shared.clone().read(&words[leading..]);
            trail.settle(&mut run);
            if inner.is_empty() || shared.setting.len() > MAX_NESTING {
                self.script.is_cut_off |= !inner.is_empty();
                break run;
            }
            shared.setting.push(run.program.clone());
            if understanding::is_transparent(&run) {
                run.spelled.truncate(run.spelled.len() - inner.len());
            } else {
                shared.launchers.push(run.program.clone());
            }
            self.add(run);
            words = inner;
        };
        self.finish(run, &command, trail, &piped_paths, text, origin);
    }

    /// What all the invocations of a command have in common, and the paths that are piped to it.
    fn surroundings(&self, command: &SimpleCommand, origin: &Origin) -> (Invocation, Vec<String>) {
        let earlier = if command.feed == Feed::None { &[][..] } else { &self.script.invocations };
        let feeders =
            earlier.last().into_iter().flat_map(|last| last.fed_by.iter().take(MAX_PIPED).chain([&last.program]));
        // A filter such as `tail` hands on the names that it was given.
        let lister = earlier.iter().rev().take(MAX_PIPED).find(|run| !run.files.is_empty() || run.fed_by.is_empty());
        let listed = lister.into_iter().flat_map(|lister| &lister.files).filter(|file| file.access != Access::Run);
        let is_unknown = |word: &&Word| !word.is_written_out() && !variables::is_home(word);
        let input = match command.input() {
            Some((Redirection::Document, word)) => {
                // One with a substitution is more than a text.
                let runs_nothing = word.holes().all(|hole| !hole.starts_with("$(") && !hole.starts_with('`'));
                Content::Given(word.text.as_str().into(), origin.locate(&word.span).filter(|_| runs_nothing))
            }
            Some((_, word)) => self.content_of(&self.shell.trail.folder.locate(&word.text)),
            None if command.feed == Feed::Pipe => self.shell.output.clone(),
            None => Content::Unseen,
        };
        let shared = Invocation {
            span: origin.outer.clone().unwrap_or(command.span.clone()),
            assignments: command.assignments.iter().map(|word| word.text.clone()).collect(),
            fed_by: feeders.cloned().collect(),
            spelled: command.declaration.clone(),
            exported: self.shell.exported.clone(),
            unknown: command.all_words().filter(is_unknown).map(|word| word.text.clone()).collect(),
            has_document: matches!(command.input(), Some((Redirection::Document, _))),
            input,
            is_input_whole: !self.has_guessed_text,
            ..Invocation::default()
        };
        (shared, listed.take(MAX_PIPED).map(|file| file.path.clone()).collect())
    }

    fn content_of(&self, path: &str) -> Content {
        self.written.get(path).cloned().unwrap_or_else(|| Content::File(path.to_owned()))
    }

    fn add(&mut self, mut run: Invocation) {
        let paths = run.files.iter().map(|file| &*file.path);
        self.handed_bytes += paths.chain(run.variables()).chain(run.input.text()).map(str::len).sum::<usize>();
        let understanding = understanding::of(&run);
        run.is_understood = understanding != Understanding::None;
        self.script.runs_more |= !run.is_understood;
        self.script.touches_anything |= understanding == Understanding::OfWhatItRuns;
        self.script.invocations.push(run);
    }

    /// Completes the innermost invocation of a command, which runs at the end of `trail`.
    fn finish(
        &mut self,
        mut run: Invocation,
        command: &SimpleCommand,
        trail: Trail,
        piped: &[String],
        text: &str,
        origin: &Origin,
    ) {
        let actions = nested::split_find(&mut run);
        if run.program == "git" {
            git::interpret(&mut run, &mut self.shell.trail.folder.branch, trail.is_at_home());
        } else if run.program == "gh" && run.words.starts_with(&["pr".to_owned(), "checkout".to_owned()]) {
            self.shell.trail.folder.branch = None;
        }
        if let Some(file) = run.message_file().filter(|file| !printing::is_input(file)) {
            run.input = self.content_of(&trail.folder.locate(file));
        }
        self.list_files(&mut run, command, &trail, piped);
        nested::take_query(&mut run);
        let output = printing::output(&run, |path| self.content_of(&trail.folder.locate(path)));
        self.handed_bytes += output.text().map_or(0, str::len);
        self.has_guessed_text |= output.text().is_some() && !run.unknown.is_empty();
        if !trail.is_remote {
            self.alter(&mut run, command, &trail, &output, origin);
        }
        let is_redirected =
            command.redirections.iter().any(|(kind, _)| matches!(kind, Redirection::Write | Redirection::Append));
        self.script.touches_anything |= trail.is_lost && !matches!(&*run.program, "cd" | "pushd");
        self.shell.trail.follow(&run);
        let (inner, span) = (nested::script(&run), run.span.clone());
        let shell = Shell { trail, exported: run.variables().map(Arc::from).collect(), output: Content::Unseen };
        if let (Content::Given(_, Some(document)), true) = (&run.input, inner.is_some() || run.query.is_some()) {
            // What is also carried out is no mere text.
            self.script.documents.retain(|other| other != document);
        }
        self.add(run);
        if let Some(inner) = inner {
            let giver = command
                .all_words()
                .find_map(|word| Some(word.span.start + text.get(word.span.clone())?.find(&inner.text)?));
            let offset = origin.offset.zip(giver).map(|(offset, start)| offset + start);
            self.read_nested(inner, shell, &Origin { outer: Some(span.clone()), offset, depth: origin.depth + 1 });
        }
        for words in actions {
            let words = words.iter().map(|word| Word::literal(word, 0..0)).collect();
            let action = SimpleCommand { words, feed: Feed::Loose, ..SimpleCommand::default() };
            self.run(action, "", &Origin { outer: Some(span.clone()), offset: None, depth: origin.depth + 1 });
        }
        self.shell.output = if is_redirected { Content::Unseen } else { output };
    }

    fn read_nested(&mut self, inner: nested::Inner, mut shell: Shell, origin: &Origin) {
        shell.trail.is_remote |= inner.host.is_some();
        let (first, before) = (self.script.invocations.len(), std::mem::replace(&mut self.shell, shell));
        self.read(&inner.text, origin);
        self.script.invocations[first..].iter_mut().for_each(|run| run.setting.extend(inner.host.clone()));
        if !inner.shares_shell {
            self.leave(before);
        }
    }

    /// `piped` are the paths that stand in for `{}`, or for a substitution.
    fn list_files(&mut self, run: &mut Invocation, command: &SimpleCommand, trail: &Trail, piped: &[String]) {
        let stands_in = |word: &str| word == "{}" || word.starts_with("$(");
        if !piped.is_empty() && run.has_hidden_operands() && !run.words.iter().any(|word| stands_in(word)) {
            run.words.push("{}".to_owned());
        }
        for touch in files::touched(run) {
            let paths = if stands_in(&touch.path) { piped.to_vec() } else { vec![trail.folder.locate(&touch.path)] };
            for effect in paths.into_iter().map(|path| FileEffect { access: touch.access, path }) {
                if effect.access.changes() {
                    self.script.bound(&effect.path, touch.may_be_folder, &trail.folder);
                    self.written.remove(&effect.path);
                }
                run.files.push(effect);
            }
        }
        let (reads, writes): (Vec<_>, Vec<_>) = (command.redirections.iter())
            .filter(|(kind, _)| *kind != Redirection::Document)
            .partition(|(kind, _)| *kind == Redirection::Read);
        let effect = |access, word: &Word| FileEffect { access, path: self.shell.trail.folder.locate(&word.text) };
        for effect in writes.iter().map(|(_, word)| effect(Access::Write, word)) {
            self.script.bound(&effect.path, false, &trail.folder);
            run.files.push(effect);
        }
        run.files.extend(reads.iter().map(|(_, word)| effect(Access::Read, word)));
    }

    fn alter(
        &mut self,
        run: &mut Invocation,
        command: &SimpleCommand,
        trail: &Trail,
        output: &Content,
        origin: &Origin,
    ) {
        let mut found = alterations::by_program(run, &trail.folder, |path| self.content_of(path));
        found.extend(alterations::by_redirection(run, command, &self.shell.trail.folder, output));
        for alteration in found {
            match &alteration {
                Alteration::Write(path, Content::Given(text, _)) => {
                    self.written.insert(path.clone(), Content::Given(text.clone(), None));
                }
                Alteration::Write(path, _) | Alteration::Append(path, _) => drop(self.written.remove(path)),
                _ => {}
            }
            if let Some(Content::Given(text, span)) = alteration.content() {
                let is_patch = |word: &&Word| word.text == **text && matches!(alteration, Alteration::Patch(_));
                let quoted = command.words.iter().find(is_patch).filter(|word| !word.is_bare);
                let argument = || origin.locate(&quoted.map(|word| word.span.start + 1..word.span.end - 1)?);
                self.script.documents.extend(span.clone().or_else(argument));
            }
            run.alterations.push(alteration);
        }
    }
}

impl Origin {
    fn locate(&self, span: &Range<usize>) -> Option<Range<usize>> {
        self.offset.map(|offset| offset + span.start..offset + span.end)
    }
}
