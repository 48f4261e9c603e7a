//! The commands that a sentence of prose says to run, in code spans or bare.

use std::ops::Range;

use super::sentences::Approach;
use super::word::{Link, Stance, Word};
use crate::paths::file_name;
use crate::reader::english::{Ending, Shape, Tags};
use crate::shell::{Folder, is_assignment, is_program};

impl Approach<'_> {
    pub(super) fn add_inline_commands(&mut self, sentence: usize) {
        let mut done = 0;
        for at in self.sentences[sentence].words.clone() {
            let word = &self.words[at];
            if !word.is_meant() || word.token.span.start < done {
                continue;
            }
            if let Some((span, stance)) = self.command_at(at).and_then(|span| Some((span, self.stance_of_command(at)?)))
            {
                done = span.end;
                self.add_script(span, &Folder::default(), stance, Some(sentence));
            }
        }
    }

    fn command_at(&self, at: usize) -> Option<Range<usize>> {
        let Word { token, link, .. } = &self.words[at];
        let after_run = self.before(at).last().is_some_and(|verb| verb.link == Link::Verb && verb.is(Tags::RUN));
        let names_program = || {
            let name = token.text.split(' ').find(|part| !part.contains('=') && *part != "$");
            name.is_some_and(|name| is_program(file_name(name.trim_start_matches('('))))
        };
        let is_command = match token.shape {
            Shape::Code if token.text.contains(' ') => after_run || names_program(),
            Shape::Code => *link == Link::Means && is_assignment(&token.text),
            Shape::Quote => after_run && names_program(),
            Shape::Word => return self.bare_command(at, after_run).filter(|_| names_program()),
            _ => false,
        };
        is_command.then(|| token.span.clone())
    }

    /// "Docker image" and "env var" name things; a command has a verb, a flag or a number.
    fn bare_command(&self, at: usize, after_run: bool) -> Option<Range<usize>> {
        let (program, next) = (&self.words[at], &self.after(at).first()?.token);
        let is_argument = |next: &&Word| next.token.is_content() || next.token.text == "i";
        let span = program.token.span.start..self.after(at).iter().take_while(is_argument).last()?.token.span.end;
        let text = &self.source[span.clone()];
        let is_everyday = program.is(Tags::VERB | Tags::AMBIGUOUS | Tags::GENERIC | Tags::GRAMMAR);
        let has_argument = next.is_verb(Ending::None) || next.shape == Shape::Number || text.contains(" -");
        ((after_run || (has_argument && !is_everyday)) && !text.contains(['`', '"', '\''])).then_some(span)
    }

    /// None where the sentence only speaks of the command.
    fn stance_of_command(&self, at: usize) -> Option<Stance> {
        let (word, sentence) = (&self.words[at], &self.words[self.fellows(at)]);
        let describes = sentence.iter().any(|other| other.is(Tags::BE));
        let is_whole_step = word.token.is_literal() && sentence.iter().all(|other| other.link != Link::Verb);
        match word.link {
            _ if !describes && is_whole_step => Some(Stance::Proposed),
            Link::Subject if describes => None,
            Link::Means => Some(word.stance),
            _ => self.introduces(at).then_some(word.stance),
        }
    }
}
