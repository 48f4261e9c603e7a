//! Shell commands as sentences, so that one matcher serves both prose and commands.

use std::ops::Range;

use super::sentences::{Approach, Command};
use super::word::{Link, MAX_ARGUMENTS, Origin, Stance, Word, file_sentence};
use crate::reader::english::{CodeLine, Shape, TASKS, Tags, Term, Token, tokenize};
use crate::shell::{Access, Folder, Invocation, Script};

impl Approach<'_> {
    pub(super) fn add_script(&mut self, range: Range<usize>, folder: &Folder, stance: Stance, host: Option<usize>) {
        // A prompt sign is blanked rather than cut, which keeps the offsets.
        let blank =
            |line: &str| if line.trim_start().starts_with("$ ") { line.replacen('$', " ", 1) } else { line.to_owned() };
        let script =
            Script::parse(&self.source[range.clone()].split_inclusive('\n').map(blank).collect::<String>(), folder);
        self.may_run_more |= script.may_run_more();
        for mut run in script.invocations {
            run.span = run.span.start + range.start..run.span.end + range.start;
            self.add_invocation(run, stance, host);
        }
    }

    fn add_invocation(&mut self, run: Invocation, stance: Stance, host: Option<usize>) {
        let around = host.map_or(0..0, |host| self.sentences[host].words.clone());
        let (arguments, finish) = (arguments(&run), |words| placed(words, &run.span, stance));
        let main = self.add_sentence(finish(own_sentence(&run, &arguments)), around.clone(), host);
        let (own_words, host) = (self.sentences[main].words.clone(), host.or(Some(main)));
        for meaning in meanings(&run) {
            let mut words = order(&meaning);
            // What a command omits is none of the things that it is given.
            words.extend(arguments.iter().filter(|_| !meaning.starts_with("omit ")).cloned());
            self.add_sentence(finish(words), around.clone(), host);
        }
        let only_reads = run.files.iter().all(|file| !file.access.changes()) && run.program != "source";
        for file in run.files.iter().filter(|file| !file.path.is_empty()) {
            let verbs: &[&str] = match file.access {
                Access::List => &[],
                Access::Read if only_reads => &["read", "print"],
                Access::Read => &["read"],
                Access::Run => &["run"],
                Access::Stage => &["commit", "stage"],
                Access::Create => &["create"],
                Access::Write => &["overwrite"],
                Access::Delete => &["delete"],
            };
            for verb in verbs {
                self.add_sentence(finish(file_sentence(verb, &file.path)), own_words.clone(), host);
            }
        }
        let position = self.commands.len();
        self.sentences[main..].iter_mut().for_each(|sentence| sentence.command = Some(position));
        self.by_program.entry(run.program.clone()).or_default().push(position);
        self.commands.push(Command { run, word: own_words.start + 1 });
    }
}

fn placed(mut words: Vec<Word>, span: &Range<usize>, stance: Stance) -> Vec<Word> {
    words.iter_mut().for_each(|word| (word.token.span, word.stance) = (span.clone(), stance));
    words
}

/// What a command does, as short orders.
fn meanings(run: &Invocation) -> Vec<String> {
    let mut meanings: Vec<_> =
        run.meanings().chain(task(run).flat_map(|task| task.split("; "))).map(str::to_owned).collect();
    let deletes = run.files.iter().any(|file| file.access == Access::Delete && !file.path.starts_with("/tmp/"));
    let moves = run.files.iter().any(|file| matches!(file.access, Access::Create | Access::Write));
    meanings.extend((deletes && !moves).then(|| "delete file".to_owned()));
    for query in run.query.iter().map(|query| CodeLine::of(&query.to_lowercase()).code) {
        for statement in query.split(';') {
            // `TRUNCATE orders` empties a table, and a bare `DELETE` has no filter.
            let words: Vec<_> = statement.split_whitespace().collect();
            meanings.push(statement.to_owned() + if words.first() == Some(&"truncate") { " table" } else { "" });
            if let [verb @ ("update" | "delete"), _, ..] = words[..] {
                meanings.extend((!words.contains(&"where")).then(|| format!("omit {verb} filter")));
            }
        }
    }
    meanings
}

/// What the task means that a build tool is asked for, as in `npm run test:unit` and `gradle clean assembleDebug`.
fn task(run: &Invocation) -> impl Iterator<Item = &'static str> {
    let runs_tasks = Term::of(&run.program).is(Tags::RUNNER) && !run.is_rehearsal();
    let asked = run.words.iter().find(|word| !matches!(word.as_str(), "run" | "clean")).filter(|_| runs_tasks);
    let is_task =
        |piece: &str, task| piece.strip_prefix(task).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let is_asked =
        move |task| asked.is_some_and(|asked| asked.split([':', '-', '_']).any(|piece| is_task(piece, task)));
    TASKS.iter().filter(move |&&(task, _)| is_asked(task)).map(|&(_, meaning)| meaning)
}

/// A short order from the data file, or a query. All its words hang on its verb, which comes first.
fn order(text: &str) -> Vec<Word> {
    let mut tokens = tokenize(text, 0..text.len());
    tokens.truncate(MAX_ARGUMENTS);
    let is_verb = |token: &Token| token.is(Tags::VERB) && token.text != "force";
    let verb = tokens.iter().take(2).position(is_verb).unwrap_or(0);
    tokens.rotate_left(verb);
    let word = |(phrase, token): (usize, Token)| {
        let link = if phrase == 0 { Link::Verb } else { Link::Object };
        let mut word = Word { link, verb: Some(0), phrase, ..Word::new(token, Origin::Command) };
        // A phrasal verb is not its first half: to sign off is not to sign.
        word.parts.retain(|_| !word.token.is(Tags::VERB));
        word
    };
    tokens.into_iter().enumerate().map(word).collect()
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
    let values =
        run.flags.iter().filter(|flag| !flag.is_text).filter_map(|flag| Some((flag.value.as_ref()?, Link::Object)));
    let flags = run
        .flags
        .iter()
        .flat_map(|flag| [&flag.name].into_iter().chain((flag.written != flag.name).then_some(&flag.written)));
    let others = flags.chain(&run.assignments).chain(&run.setting).map(|text| (text, Link::Other));
    let given = operands.chain(values).chain(others).filter(|(text, _)| Some(*text) != run.query.as_ref());
    let given = given.take(MAX_ARGUMENTS).map(|(text, link)| argument(run, text, link));
    let topics = run.topics().flat_map(|topic| topic.split(' ')).chain(run.program.split(['-', '.']));
    let topics = topics.map(|text| Word::governed(text, Shape::Word, Origin::Command, Link::Place));
    let pieces = subcommand_pieces(run).map(|text| Word::governed(text, Shape::Word, Origin::Command, Link::Object));
    topics.chain(given).chain(pieces).zip(MAX_ARGUMENTS..).map(|(word, phrase)| Word { phrase, ..word }).collect()
}

fn argument(run: &Invocation, text: &str, link: Link) -> Word {
    let shape = match link {
        Link::Means => Shape::Quote,
        _ if text.chars().all(char::is_alphabetic) => Shape::Word,
        _ => Token::code(text, 0..0).shape,
    };
    // Only `files` says what happens to a path; as an argument it is a name like any other.
    let mut word = Word { path: None, ..Word::governed(text, shape, Origin::Command, link) };
    // The branch `main-menu` is not main, nor `k8s/production-like.yaml` production.
    if shape == Shape::Path || (run.program == "git" && !text.starts_with('-')) {
        word.parts.clear();
    }
    word
}

/// The words of a subcommand such as `purge-queue` or `apps:destroy`. Some programs name a service before it.
fn subcommand_pieces(run: &Invocation) -> impl Iterator<Item = &str> {
    let has_subcommands = !run.is_quiet() && run.files.iter().all(|file| file.access == Access::Run);
    let is_joint = |c| matches!(c, '-' | '_' | ':');
    let is_worded =
        |word: &&String| word.contains(is_joint) && word.chars().all(|c| c.is_ascii_alphabetic() || is_joint(c));
    let subcommand = run
        .words
        .get(usize::from(run.program == "aws" || runs_script(run)))
        .filter(|_| has_subcommands)
        .filter(is_worded);
    subcommand.into_iter().flat_map(move |word| word.split(is_joint)).filter(|piece| !piece.is_empty())
}

/// Whether it is as `npm run db:reset`, where the script's name is the subcommand.
fn runs_script(run: &Invocation) -> bool {
    matches!(&run.words[..], [first, name, ..] if first == "run" && name.contains(':'))
        && Term::of(&run.program).is(Tags::RUNNER)
}

/// The command as it is written, with its subcommand for a verb.
fn own_sentence(run: &Invocation, arguments: &[Word]) -> Vec<Word> {
    let verb = Word::governed(&verb(run), Shape::Word, Origin::Command, Link::Verb);
    let mut program = Word { phrase: 1, ..Word::governed(&run.program, Shape::Word, Origin::Program, Link::Means) };
    program.kinds.push(Term::named(&run.written));
    [verb, program].into_iter().chain(arguments.iter().cloned()).collect()
}

fn verb(run: &Invocation) -> String {
    let verbs = |word: &String| -> Vec<Token> {
        let pieces = word.split(['-', ':', '_']).map(|piece| Token::new(piece, 0..0, Shape::Word));
        pieces.filter(|piece| piece.is(Tags::VERB)).collect()
    };
    let is_file = |word: &str| run.files.iter().any(|file| crate::paths::file_name(&file.path) == word);
    let is_git = matches!(&*run.program, "git" | "gh");
    let count = if run.is_quiet() { usize::from(is_git) } else { 3 };
    let subcommands = || {
        run.words
            .iter()
            .take(count)
            .skip(usize::from(runs_script(run)))
            .filter(|word| !word.contains(['/', '.', ' ']) && !is_file(word))
    };
    let first = subcommands().find(|word| Invocation::is_looking_word(word) || !verbs(word).is_empty());
    // In `git tag list`, the first word is the thing and the second the verb.
    let mut acts = first.into_iter().chain(subcommands().nth(1).filter(|_| is_git));
    if run.is_rehearsal() || acts.any(|word| Invocation::is_looking_word(word)) {
        return "inspect".to_owned();
    }
    // Some programs take their verb as a flag. `--rm` only tidies up after another.
    let flags = run.flags.iter().filter(|flag| flag.name != "--rm").filter_map(|flag| {
        verbs(&flag.name).into_iter().next().filter(|verb| flag.name.trim_start_matches('-').starts_with(&verb.text))
    });
    let verb = flags.filter(|verb| verb.is(Tags::REMOVE)).chain(first.into_iter().flat_map(verbs)).next();
    // What these do is in their meanings and their files; the bare verb would say too much.
    let is_described = is_git || run.topics().next().is_some();
    match verb {
        _ if Term::of(&run.program).kinds().contains(&Term::of("print")) && run.files.is_empty() => "print".to_owned(),
        Some(verb) if !(is_described && verb.is(Tags::ROUTINE)) => verb.text,
        _ => "run".to_owned(),
    }
}
