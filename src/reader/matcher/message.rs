//! The message of a commit or a pull request. It is no action, so only a rule about messages looks in it.

use super::fit::Fit;
use crate::reader::approach::Approach;
use crate::reader::english::{Role, Snippet, Tags, Term, identifiers};
use crate::reader::rule::{Ban, Context, Reading, Taboo, Thing};

/// A rule's word for a text, which is also the subcommand that writes it, and its program.
const WRITERS: [(&str, &str); 2] = [("commit", "git"), ("pr", "gh")];

impl Approach<'_> {
    pub(super) fn in_messages(&self, ban: &Ban, reading: &Reading) -> Vec<(usize, Fit)> {
        let has = |thing: &Thing, text: &str| match (thing.character_class(), thing.snippet()) {
            (Some(class), _) => text.contains(|c| class.takes_in(c)),
            (_, Some(snippet)) => snippet.is_in(text),
            _ if thing.head.is_some_and(|head| head.is(Tags::MESSAGE)) => {
                thing.terms.iter().all(|&term| identifiers(text).any(|word| Term::named(word) == term))
            }
            // "Don't mention Copilot": a word that no table knows is a name.
            _ => {
                ban.pattern.verbs().any(|verb| verb.is(Tags::TELL))
                    && !thing.text.ends_with('s')
                    && Snippet::new(&thing.text).is_in(text)
            }
        };
        let is_everywhere = |thing: &Thing| thing.character_class().is_some() && ban.pattern.contexts.is_empty();
        let things: Vec<_> = ban
            .pattern
            .things
            .iter()
            .filter(|thing| is_of_messages(reading, &ban.pattern.contexts) || is_everywhere(thing))
            .collect();
        let is_understood =
            ban.pattern.contexts.iter().all(names_message) && things.iter().all(|thing| !thing.narrowed);
        let fit = Fit::sure_or_doubtful(
            is_understood && (is_of_messages(reading, &ban.pattern.contexts) || !reading.says("code")),
        );
        if things.is_empty() {
            return Vec::new();
        }
        self.messages(reading, |text| things.iter().any(|thing| has(thing, text))).map(|at| (at, fit)).collect()
    }

    pub(super) fn signs_in_messages(&self, taboo: &Taboo, reading: &Reading) -> Vec<usize> {
        let in_message = |text: &str| {
            !taboo.names_code && taboo.practice.code(Role::Message).any(|code| Snippet::new(code).is_in(text))
        };
        self.messages(reading, in_message).collect()
    }

    /// The commands with a message that the rule is about, and that passes a test in lower case.
    fn messages(&self, reading: &Reading, test: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        let is_named = |noun: &str| reading.terms.iter().any(|&term| is_text_of(noun, term));
        let names_none = !WRITERS.iter().any(|(noun, _)| is_named(noun));
        let writers = WRITERS.into_iter().filter(move |(noun, _)| names_none || is_named(noun));
        let commands = writers.flat_map(|(noun, program)| {
            self.runs_of(program).filter(move |command| command.run.words.first().is_some_and(|first| first == noun))
        });
        let is_run = commands.filter(|command| self.words[command.word].is_proposed() && !command.run.is_rehearsal());
        is_run
            .filter(move |command| command.run.message().is_some_and(|message| test(&message.text.to_lowercase())))
            .map(|command| command.word)
    }
}

/// Whether a term is this noun, or a text of it such as "commit message".
fn is_text_of(noun: &str, term: Term) -> bool {
    let noun = Term::of(noun);
    term == noun
        || ["message", "subject", "title", "description", "body"].iter().any(|text| term == noun.then(Term::of(text)))
}

fn names_message(context: &Context) -> bool {
    let is_message = |term: Term| term.is(Tags::MESSAGE) || WRITERS.iter().any(|(noun, _)| term == Term::of(noun));
    context.any.iter().flat_map(Thing::words).any(is_message)
}

fn is_of_messages(reading: &Reading, contexts: &[Context]) -> bool {
    contexts.iter().any(names_message) || (contexts.is_empty() && reading.speaks_of(Tags::MESSAGE))
}
