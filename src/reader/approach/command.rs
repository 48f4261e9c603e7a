//! Shell commands as sentences, so that one matcher serves both prose and commands.

use std::ops::Range;

use super::word::{Link, Origin, Stance, Word};
use super::{Approach, Command, clause};
use crate::reader::english::{Ending, Shape, Tags, Term, Token, mask, tokenize};
use crate::shell::{Access, Folder, Invocation, Script, is_assignment, is_program};

/// Arguments past this many are still files, but no longer words of the command's sentence.
const MAX_ARGUMENTS: usize = 40;

impl Approach<'_> {
    /// Adds the commands that a sentence of prose says to run, in code spans or bare.
    pub(super) fn add_inline_commands(&mut self, sentence: usize) {
        let range = self.sentences[sentence].words.clone();
        let mut done = range.start;
        for at in range.clone() {
            let word = &self.words[at];
            let after_run = self.verb_of(at).is_some_and(|verb| verb.is(Tags::RUN)) && word.verb == at.checked_sub(1);
            let mut first = word.token.text.split(' ').skip_while(|part| part.contains('=') || *part == "$");
            let names_program =
                first.next().is_some_and(|name| is_program(crate::paths::file_name(name.trim_start_matches('('))));
            if word.token.shape == Shape::Code && word.is_meant() && is_sql(&word.token.text) && self.introduces(at) {
                let (span, stance) = (word.token.span.clone(), word.stance);
                let mut words = order(&mask(&word.token.text, false));
                words.iter_mut().for_each(|word| (word.token.span, word.stance) = (span.clone(), stance));
                self.add_sentence(words, range.clone(), Some(sentence));
                continue;
            }
            let span = match word.token.shape {
                _ if at < done || !word.is_meant() => continue,
                Shape::Code if word.token.text.contains(' ') && (names_program || after_run) => word.token.span.clone(),
                Shape::Code if is_assignment(&word.token.text) && word.link == Link::Means => word.token.span.clone(),
                Shape::Quote if names_program && after_run => word.token.span.clone(),
                Shape::Word
                    if names_program
                        && (after_run || !word.is(Tags::VERB | Tags::AMBIGUOUS | Tags::GENERIC | Tags::GRAMMAR)) =>
                {
                    let is_argument = |next: &usize| {
                        self.words[*next].token.is_content()
                            || self.words[*next].token.span.len() == 1 && self.words[*next].token.text == "i"
                    };
                    done = (at + 1..range.end).take_while(is_argument).last().map_or(at, |last| last + 1);
                    let bare = &self.source[word.token.span.start..self.words[done.max(at + 1) - 1].token.span.end];
                    // "Docker image" and "env var" name things; a command has a verb or a flag.
                    let is_command = after_run
                        || bare.contains(" -")
                        || word.token.text == "git"
                        || self.words.get(at + 1).is_some_and(|next| {
                            next.is(Tags::VERB) && next.token.ending == Ending::None || word.token.text == "chmod"
                        });
                    if done == at || !is_command || bare.contains(['`', '"', '\'']) {
                        done = at;
                        continue;
                    }
                    word.token.span.start..word.token.span.start + bare.len()
                }
                _ => continue,
            };
            let stance = match self.verb_of(at) {
                // A step that is nothing but a command.
                None if range.clone().all(|other| {
                    other == at || self.words[other].link != Link::Verb && !self.words[other].is(Tags::BE)
                }) && word.token.is_literal() =>
                {
                    Stance::Proposed
                }
                // "Just pip install it": the program stands where a verb would.
                _ if word.token.shape == Shape::Word
                    && self.words[range.start..at]
                        .iter()
                        .all(|before| before.is(Tags::FILLER | Tags::PERSON | Tags::MODAL | Tags::THEN))
                    && (self.words[at + 1].is(Tags::INSTALL) || self.words[at + 1].token.shape == Shape::Number)
                    && self.words[at + 1].token.ending == Ending::None
                    && !range.clone().any(|other| self.words[other].is(Tags::BE)) =>
                {
                    Stance::Proposed
                }
                _ if word.link == Link::Subject && range.clone().any(|other| self.words[other].is(Tags::BE)) => {
                    continue;
                }
                _ if self.introduces(at)
                    || self.verb_of(at).is_some_and(|verb| verb.is(Tags::MODIFY | Tags::REMOVE | Tags::READ))
                        && word.link == Link::Means =>
                {
                    word.stance
                }
                _ => continue,
            };
            self.add_script(span, &Folder::default(), stance, Some(sentence));
        }
    }

    /// Whether the approach brings in or uses what a word names, as opposed to reading, fixing or removing it.
    pub(crate) fn introduces(&self, at: usize) -> bool {
        let word = &self.words[at];
        let Some(verb) = self.verb_of(at).filter(|_| word.link != Link::Verb) else { return word.link != Link::Other };
        if word.origin == Origin::Command {
            return !verb.is(Tags::READ | Tags::REMOVE | Tags::OMIT);
        }
        let article = self.phrase_of(at).find(|near| near.is(Tags::DETERMINER)).map(|near| near.token.text.as_str());
        let is_new = matches!(article, Some("a" | "an" | "another"));
        match word.link {
            Link::Means => !verb.is(Tags::REMOVE) || word.token.is_literal(),
            Link::Source => {
                !verb.is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE | Tags::READ | Tags::OMIT | Tags::KEEP)
                    || verb.token.text == "read"
            }
            Link::Target => !verb.is(Tags::REMOVE | Tags::READ | Tags::OMIT | Tags::KEEP),
            // "Leave a note" and "drop a tag into the page" add; "flatten the loop" finds it there.
            Link::Object if is_new && (verb.is(Tags::KEEP) || verb.token.text == "drop") => true,
            // To read a property is to use it.
            Link::Object
                if verb.token.term == Term::of("read")
                    && word.token.shape == Shape::Code
                    && word.token.text.starts_with('.') =>
            {
                true
            }
            Link::Object if !verb.is(Tags::VERB) => article != Some("the") || word.token.is_literal(),
            Link::Object => {
                !verb.is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE | Tags::READ | Tags::OMIT | Tags::KEEP)
                    || (verb.is(Tags::ACT) && !verb.is(Tags::REPLACE))
            }
            // "Move the drafts in X to Y" leaves X.
            Link::Place
                if verb.is(Tags::REPLACE)
                    && self.words[at..self.sentence_of(at).words.end]
                        .iter()
                        .any(|later| later.verb == word.verb && later.link == Link::Target) =>
            {
                false
            }
            Link::Place => !verb.is(Tags::MODIFY | Tags::REMOVE | Tags::READ | Tags::OMIT),
            _ => false,
        }
    }

    /// The words of the noun phrase that a word is in.
    pub(crate) fn phrase_of(&self, at: usize) -> impl Iterator<Item = &Word> {
        let phrase = self.words[at].phrase;
        self.words[self.sentence_of(at).words.clone()].iter().filter(move |word| word.phrase == phrase)
    }

    pub(super) fn add_script(&mut self, range: Range<usize>, folder: &Folder, stance: Stance, host: Option<usize>) {
        // A prompt sign is blanked rather than cut, which keeps the offsets.
        let blank =
            |line: &str| if line.trim_start().starts_with("$ ") { line.replacen('$', " ", 1) } else { line.to_owned() };
        let script =
            Script::parse(&self.source[range.clone()].split_inclusive('\n').map(blank).collect::<String>(), folder);
        self.opaque |= script.may_run_more() || script.may_touch_more();
        for mut run in script.invocations {
            run.span = run.span.start + range.start..run.span.end + range.start;
            self.add_invocation(run, stance, host);
        }
    }

    fn add_invocation(&mut self, run: Invocation, stance: Stance, host: Option<usize>) {
        let around = host.map_or(0..0, |host| self.sentences[host].words.clone());
        let arguments = arguments(&run);
        let finish = |mut words: Vec<Word>| {
            for word in &mut words {
                word.token.span = run.span.clone();
                word.stance = word.stance.max(stance);
            }
            words
        };
        let main = self.add_sentence(finish(own_sentence(&run, &arguments)), around.clone(), host);
        let own_words = self.sentences[main].words.clone();
        let host = host.or(Some(main));
        let queries = run
            .query
            .iter()
            .flat_map(|query| mask(query, false).split(';').flat_map(query_meanings).collect::<Vec<_>>());
        for meaning in run.meanings().map(str::to_owned).chain(queries) {
            let mut words = order(&meaning);
            // What a command omits is none of the things that it is given.
            words.extend(arguments.iter().filter(|_| !meaning.starts_with("omit ")).cloned());
            self.add_sentence(finish(words), around.clone(), host);
        }
        for file in run.files.iter().filter(|file| !file.path.is_empty()) {
            let verbs: &[&str] = match file.access {
                Access::List => &[],
                Access::Read if run.files.iter().all(|file| !file.access.changes()) && run.program != "source" => {
                    &["read", "print"]
                }
                Access::Read => &["read"],
                Access::Run => &["run"],
                Access::Stage => &["commit", "stage"],
                Access::Create => &["create"],
                Access::Write if matches!(&*run.program, "" | ":" | "truncate") => &["overwrite", "truncate"],
                Access::Write => &["overwrite"],
                Access::Delete => &["delete"],
            };
            for verb in verbs {
                self.add_sentence(finish(file_sentence(verb, &file.path)), own_words.clone(), host);
            }
        }
        self.commands.entry(run.program.clone()).or_default().push(Command { run, word: own_words.start + 1 });
    }
}

fn is_sql(code: &str) -> bool {
    ["drop table ", "drop database ", "truncate ", "delete from ", "alter table ", "insert into "]
        .iter()
        .any(|start| code.starts_with(start))
        || (code.starts_with("update ") && code.contains(" set "))
}

/// A statement of SQL, with what it leaves unsaid: `TRUNCATE orders` empties a table, and a bare `DELETE` has no filter.
fn query_meanings(query: &str) -> Vec<String> {
    let lower = query.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().collect();
    match words[..] {
        ["truncate", _, ..] => vec![format!("{query} table")],
        [verb @ ("update" | "delete"), _, ..] if !words.contains(&"where") => {
            vec![query.to_owned(), format!("omit {verb} filter")]
        }
        _ => vec![query.to_owned()],
    }
}

fn word(text: &str, shape: Shape, origin: Origin, link: Link) -> Word {
    Word { link, verb: Some(0), ..Word::new(Token::new(text, 0..0, shape), origin) }
}

pub(super) fn file_sentence(verb: &str, path: &str) -> Vec<Word> {
    vec![
        word(verb, Shape::Word, Origin::File, Link::Verb),
        Word { phrase: 1, ..word(path, Shape::Path, Origin::File, Link::Object) },
    ]
}

/// A short order from the data file, or a query. All its words hang on its first.
fn order(text: &str) -> Vec<Word> {
    let mut tokens = tokenize(text, 0..text.len());
    tokens.truncate(MAX_ARGUMENTS);
    let verb = tokens
        .iter()
        .take(2)
        .position(|token| token.is(Tags::VERB) && !token.is(Tags::MANUAL) && token.text != "force")
        .unwrap_or(0);
    tokens.rotate_left(verb);
    let mut words = clause::label(tokens, Origin::Command, Stance::Proposed);
    for (position, word) in words.iter_mut().enumerate() {
        (word.verb, word.stance, word.phrase) = (Some(0), Stance::Proposed, position);
        word.link = if position == 0 { Link::Verb } else { Link::Object };
        // A phrasal verb is not its first half: to sign off is not to sign.
        if word.is(Tags::VERB) && word.token.text.contains([' ', '-']) {
            word.parts.clear();
        }
    }
    words
}

/// What a command is about: its topic, its operands and its flags, except those that are mere text.
fn arguments(run: &Invocation) -> Vec<Word> {
    let is_changed = |text: &str| run.files.iter().any(|file| file.access.changes() && file.path.ends_with(text));
    // A package may be called anything, so the words in its name say nothing.
    let names_packages = run.meanings().any(|meaning| meaning.contains("install"));
    let operands = run
        .words
        .iter()
        .enumerate()
        .filter(|(_, text)| (!run.is_quiet() || text.starts_with('$')) && !is_changed(text));
    let operands = operands
        .map(|(position, text)| (text, if names_packages && position > 0 { Link::Means } else { Link::Object }));
    let values = run
        .flags
        .iter()
        .filter(|flag| !flag.is_text)
        .filter_map(|flag| flag.value.as_ref())
        .map(|value| (value, Link::Object));
    let flags = run
        .flags
        .iter()
        .flat_map(|flag| [&flag.name].into_iter().chain((flag.written != flag.name).then_some(&flag.written)));
    let others = flags.chain(&run.assignments).chain(&run.setting).map(|text| (text, Link::Other));
    let given = operands
        .chain(values)
        .chain(others)
        .filter(|(text, _)| Some(*text) != run.query.as_ref())
        .take(MAX_ARGUMENTS)
        .map(|(text, link)| {
            let shape = match Token::code(text, 0..0).shape {
                _ if link == Link::Means => Shape::Quote,
                _ if text.chars().all(char::is_alphabetic) => Shape::Word,
                shape => shape,
            };
            // Only `files` says what happens to a path; as an argument it is a name like any other.
            let mut word = Word { path: None, ..word(text, shape, Origin::Command, link) };
            // The branch `chore/tag-cleanup` is no tag.
            if run.program == "git" && shape == Shape::Path {
                word.parts.clear();
            }
            word
        });
    let topics = run
        .topics()
        .flat_map(|topic| topic.split(' '))
        .chain(run.program.split(['-', '.']))
        .map(|text| word(text, Shape::Word, Origin::Command, Link::Place));
    let pieces = subcommand_pieces(run).map(|text| word(text, Shape::Word, Origin::Command, Link::Object));
    topics
        .chain(given)
        .chain(pieces)
        .enumerate()
        .map(|(position, word)| Word { phrase: MAX_ARGUMENTS + position, ..word })
        .collect()
}

/// The words of a subcommand such as `purge-queue` or `erase_flash`.
fn subcommand_pieces(run: &Invocation) -> impl Iterator<Item = &str> {
    // `aws` names a service first.
    let subcommand = run.words.get(usize::from(run.program == "aws")).filter(|word| {
        !run.is_quiet() && run.files.iter().all(|file| file.access == Access::Run) && word.contains(['-', '_', ':'])
    });
    let is_worded = |word: &&String| word.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | '_' | ':'));
    subcommand
        .filter(is_worded)
        .into_iter()
        .flat_map(|word| word.split(['-', '_', ':']))
        .filter(|piece| !piece.is_empty())
}

/// The command as it is written, with its subcommand for a verb.
fn own_sentence(run: &Invocation, arguments: &[Word]) -> Vec<Word> {
    let subcommands = run
        .words
        .iter()
        .take(if run.is_quiet() { usize::from(run.program == "git") } else { 3 })
        .filter(|word| !word.contains(['/', '.', ' ']));
    // Some programs take their verb as a flag: `--reset-offsets`, `--delete`.
    let acts = run.flags.iter().map(|flag| &flag.name).filter(|name| {
        name.split('-').find(|piece| !piece.is_empty()).is_some_and(|first| {
            Token::new(first, 0..0, Shape::Word).is(Tags::REMOVE) && first != "rm" || first == "reset"
        })
    });
    let mut verb = None;
    for subcommand in acts.chain(subcommands) {
        let mut pieces = subcommand.split(['-', ':', '_']).map(|piece| Token::new(piece, 0..0, Shape::Word));
        let found = if Invocation::is_looking_word(subcommand) {
            Some("inspect".to_owned())
        } else {
            pieces.find(|piece| piece.is(Tags::VERB)).map(|piece| piece.text)
        };
        // In `git stash drop` and `git tag list`, the first word is the thing and the second the verb.
        if found.is_some()
            && (verb.is_none()
                || found.as_deref() == Some("inspect")
                    && matches!(&*run.program, "git" | "gh")
                    && subcommand == &run.words[1.min(run.words.len() - 1)])
        {
            verb = found;
        }
    }
    let has_topic = run.topics().next().is_some();
    let verb = match verb {
        _ if run.is_rehearsal() => "inspect".to_owned(),
        // `terraform plan -destroy` only shows what would go.
        _ if has_topic && run.words.first().is_some_and(|first| Invocation::is_looking_word(first)) => {
            "inspect".to_owned()
        }
        _ if matches!(&*run.program, "echo" | "printf" | "printenv")
            && run.files.iter().all(|file| !file.access.changes()) =>
        {
            "print".to_owned()
        }
        // What these do is in their meanings and their files; the bare verb would say too much.
        Some(verb)
            if !matches!(&*verb, "add" | "install" | "restore" | "check" | "update")
                || !has_topic && run.program != "git" =>
        {
            verb
        }
        _ => "run".to_owned(),
    };
    let mut program = Word { phrase: 1, ..word(&run.program, Shape::Word, Origin::Program, Link::Means) };
    program.kinds.push(crate::reader::english::lexicon().term(&run.written));
    [word(&verb, Shape::Word, Origin::Command, Link::Verb), program]
        .into_iter()
        .chain(arguments.iter().cloned())
        .collect()
}
