//! The message of a commit or a pull request. It is no action, so only a rule about messages looks in it.

use super::Fit;
use crate::reader::approach::{Approach, Stance};
use crate::reader::english::{has_emoji, lexicon};
use crate::reader::rule::{Action, Literal, Pattern, Thing};

/// A rule's word for a text, the program that writes it, and its subcommand.
const WRITERS: [(&str, &str, &str); 2] = [("commit", "git", "commit"), ("pr", "gh", "pr")];

impl Approach<'_> {
    pub(super) fn find_in_messages(&self, pattern: &Pattern) -> Vec<(usize, Fit)> {
        let [place] = &pattern.contexts[..] else { return Vec::new() };
        if !pattern.actions.iter().any(|action| matches!(action, Action::Use | Action::Create)) {
            return Vec::new();
        }
        let is_named = |noun: &str| place.any.iter().any(|thing| thing.terms.first() == Some(&lexicon().term(noun)));
        let writers = WRITERS.into_iter().filter(|(noun, ..)| is_named(noun));
        let commands = writers.flat_map(|(_, program, subcommand)| {
            self.runs_of(program)
                .filter(move |command| command.run.words.first().is_some_and(|first| first == subcommand))
        });
        commands
            .filter(|command| self.words[command.word].stance == Stance::Proposed && !command.run.is_rehearsal())
            .filter(|command| {
                let mut texts =
                    command.run.flags.iter().filter(|flag| flag.is_text).filter_map(|flag| flag.value.as_ref());
                texts.any(|text| pattern.things.iter().any(|thing| is_in_text(thing, &text.to_lowercase())))
            })
            .map(|command| (command.word, Fit::Sure))
            .collect()
    }
}

fn is_in_text(thing: &Thing, text: &str) -> bool {
    match &thing.literal {
        Some(Literal::Code(snippet)) => snippet.is_in(text, false),
        _ => thing.terms == [lexicon().term("emoji")] && has_emoji(text),
    }
}
