//! The files, commands and code blocks that a plan proposes, for the checks. What it only mentions is left out.

use std::borrow::Cow;

use super::approach::{Approach, CodeBlock, Link, Origin, Stance};
use super::english::{Tags, Term, identifiers};
use super::matcher::Fit;
use super::rule::Thing;
use crate::invariant::Certainty;
use crate::paths;
use crate::repo::{ChangeKind, FileChange, FileText};
use crate::shell::{Folder, Script};
use crate::subject::{Deeds, Extent, Run, Touch, touches_of};

/// Bounds the work on a text that names one program over and over.
const MAX_UNREAD_COMMANDS: usize = 1_000;

fn certainty(stance: Stance) -> Option<Certainty> {
    (stance <= Stance::Stated).then_some(Certainty::sure_if(stance == Stance::Proposed))
}

impl Approach<'_> {
    /// `programs` are taken for programs even where no table knows them.
    pub(crate) fn deeds<'d>(&self, programs: &[&str]) -> Deeds<'d> {
        let known = self.commands.iter().filter_map(|command| {
            Some(Run { invocation: command.run.clone(), certainty: certainty(self.words[command.word].stance)? })
        });
        let mut runs: Vec<_> = known.collect();
        let of_commands: Vec<_> = runs.iter().flat_map(touches_of).collect();
        runs.extend(programs.iter().flat_map(|program| self.unread_runs(program)));
        runs.sort_by_key(|run| run.invocation.span.start);
        let named = self.paths.iter().filter_map(|&at| self.named_touch(at));
        let snippets = self.blocks.iter().filter_map(|block| self.snippet(block));
        let mut touches: Vec<_> = named.chain(of_commands).chain(snippets).collect();
        touches.sort_by_key(|touch| touch.span.as_ref().map(|span| span.start));
        Deeds { touches, runs, ..Deeds::default() }
    }

    fn named_touch<'d>(&self, at: usize) -> Option<Touch<'d>> {
        let word = Some(&self.words[at]).filter(|word| word.origin == Origin::Prose)?;
        let meant = certainty(word.stance)?;
        let verb_is = |tags| self.verb_is(at, tags);
        let certainty = match self.changes(&Thing::any_path(), at) {
            Fit::Sure => meant,
            Fit::No if verb_is(Tags::READ | Tags::KEEP | Tags::USE | Tags::WRITE) => return None,
            // Where the verb is not understood, a check has not passed.
            _ => Certainty::Doubtful,
        };
        let kind = match word.link {
            Link::Object if verb_is(Tags::REMOVE) => ChangeKind::Delete,
            Link::Object if verb_is(Tags::CREATE) && !verb_is(Tags::MODIFY) => ChangeKind::Create,
            _ => ChangeKind::Modify,
        };
        let file = FileChange::unseen(self.written_path(at)?, kind, "a plan does not show its text");
        Some(Touch { file: Cow::Owned(file), extent: Extent::File, certainty, span: Some(self.extent(at)) })
    }

    /// A path in the letter case that the plan gives it.
    fn written_path(&self, at: usize) -> Option<String> {
        let (path, written) = (self.words[at].path.as_ref()?, &self.source[self.words[at].token.span.clone()]);
        let start = written.to_ascii_lowercase().find(path.as_str());
        Some(start.map_or(path.as_str(), |start| &written[start..start + path.len()]).to_owned())
    }

    fn snippet<'d>(&self, block: &CodeBlock) -> Option<Touch<'d>> {
        let is_file = |path: &String| paths::file_name(path).contains('.');
        let named = block.lead_in.clone().rev().filter_map(|at| self.written_path(at)).find(is_file);
        let extent = if named.is_some() { Extent::Snippet } else { Extent::LooseSnippet };
        let path = named.unwrap_or_else(|| format!("snippet.{}", block.extension()));
        // Blanking what a diff does not add keeps the offsets.
        let shown = |line: &str| match line.strip_prefix('+') {
            _ if block.language != "diff" => line.to_owned(),
            Some(added) if !added.starts_with("++") => format!(" {added}"),
            _ => line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
        };
        let code = self.source[block.body.clone()].split_inclusive('\n').map(shown).collect();
        let file = FileChange::new(path, ChangeKind::Modify, || (FileText::default(), FileText::of(code)));
        Some(Touch {
            file: Cow::Owned(file),
            extent,
            certainty: certainty(block.stance)?,
            span: Some(block.body.clone()),
        })
    }

    /// Where prose names a command whose program the tables do not know, so that it was not read as one.
    fn unread_runs(&self, program: &str) -> Vec<Run> {
        let starts_it = |at: &usize| {
            let word = &self.words[*at];
            word.origin == Origin::Prose
                && word.is_meant()
                && word.token.text.split(' ').next().map(paths::file_name) == Some(program)
        };
        let is_read = |at: &usize| self.runs_of(program).any(|command| self.same_thing(command.word, *at));
        let runs = |at: usize| {
            let rest = self.words[at..self.sentence_of(at).words.end].iter().take_while(|word| word.token.is_content());
            let line = rest.map(|word| word.token.written()).collect::<Vec<_>>().join(" ");
            let certainty = Certainty::sure_if(self.words[at].stance == Stance::Proposed && self.introduces(at));
            Script::parse(&line, &Folder::default()).invocations.into_iter().map(move |mut invocation| {
                invocation.span = self.extent(at);
                Run { invocation, certainty }
            })
        };
        let name = identifiers(program).next().map(Term::named);
        let starts = name.into_iter().flat_map(|name| self.with_term(name)).filter(starts_it).take(MAX_UNREAD_COMMANDS);
        starts.filter(|at| !is_read(at)).flat_map(runs).collect()
    }
}
