//! Takes a rule apart into statements, tells their kinds apart, and files each with its exceptions.

use super::clauses::{
    exception, find, has, listed_subcommands, needs_approval, phrases, predicate, until_verb, with_subject,
};
use super::compiler::{Compiler, Size};
use super::cursor::Cursor;
use super::form::{Action, Ban, Exception, Pattern, Reading};
use super::noun::circumstance;
use super::order::main_verb;
use super::thing::Thing;
use super::{idiom, limit, segment};
use crate::reader::english::{Ending, Shape, Tags, Term, Token, identifiers, sentences, tokenize};

/// A rule says what it is about early on, and a long one must not cost more for each statement.
const MAX_SUBJECT_WORDS: usize = 12;

impl Reading {
    /// What it cannot read, such as another language, it leaves out; nothing is guessed.
    pub(crate) fn of(text: &str) -> Self {
        let tokens = tokenize(text, 0..text.len());
        let pieces =
            tokens.iter().flat_map(|token| identifiers(&token.text).map(Term::named).chain([token.term])).collect();
        if !is_english(&tokens) {
            return Self { pieces, ..Self::default() };
        }
        let terms = tokens.iter().map(|token| token.term).collect();
        let mut compiler = Compiler { reading: Self { terms, pieces, ..Self::default() }, ..Compiler::default() };
        for sentence in sentences(tokens) {
            compiler.sentence(idiom::plainly(sentence));
        }
        compiler.finish()
    }
}

/// "No" and the names of tools are the same in many languages, and alone they would be misread.
fn is_english(tokens: &[Token]) -> bool {
    let is_foreign = |token: &&Token| token.is(Tags::FOREIGN) || (token.shape == Shape::Word && !token.text.is_ascii());
    let is_native = |token: &&Token| token.is(Tags::GRAMMAR | Tags::BROAD);
    tokens.iter().filter(is_foreign).count() <= tokens.iter().filter(is_native).count()
}

impl Compiler {
    fn sentence(&mut self, sentence: Vec<Token>) {
        (self.last_order, self.lead, self.subject, self.fronted) = Default::default();
        let opening = self.size();
        for segment in segment::segments(sentence) {
            let before = self.size();
            self.exceptions.clear();
            let statement = self.take_qualifiers(&segment, before.bans > opening.bans);
            self.statement(statement);
            self.reading.partial |= self.leaves_unread(&segment, before);
            if self.reading.bans.len() == before.bans && segment.iter().any(|word| word.term == Term::of("exception")) {
                let named = segment.iter().filter(|word| word.is_literal());
                self.reading.asides.extend(named.map(|word| word.written().to_owned()));
            }
            self.note_practices(if statement.is_empty() { &segment } else { statement }, before);
            let room = MAX_SUBJECT_WORDS.saturating_sub(self.subjects.len());
            self.subjects.extend(self.subject.iter().take(room).cloned());
            // "No X and no Y, except in tests" and "Never X. Except in tests."
            let stands_alone = segment[0].is(Tags::EXCEPT | Tags::UNLESS) && statement.is_empty();
            let first = if stands_alone { Size::default() } else { opening };
            let bans = self.reading.bans[first.bans..before.bans].iter_mut().map(|ban| &mut ban.exceptions);
            let taboos = self.reading.taboos[first.taboos..before.taboos].iter_mut().map(|taboo| &mut taboo.exceptions);
            let duties = self.reading.duties.iter_mut().filter(|_| stands_alone).map(|duty| &mut duty.exceptions);
            bans.chain(taboos).chain(duties).for_each(|exceptions| exceptions.extend(self.exceptions.iter().cloned()));
            if self.lead.is_empty() && (self.reading.bans.len() == before.bans || self.last_order.is_some()) {
                self.lead = statement.iter().filter_map(|word| circumstance([word])).collect();
            }
        }
    }

    /// A permission with a proviso can be broken, and "`make clean` or the like" by more than it names.
    fn leaves_unread(&self, segment: &[Token], before: Size) -> bool {
        let now = self.size();
        let has_proviso = has(segment, Tags::CONDITION) || !self.exceptions.is_empty();
        now == before
            || (now.permits > before.permits && has_proviso)
            || (now.bans > before.bans && has(segment, Tags::UNLISTED))
    }

    fn finish(mut self) -> Reading {
        let Reading { bans, taboos, .. } = &mut self.reading;
        bans.retain(|ban| !ban.pattern.things.is_empty());
        // "Use migrations. No `create_all()` outside tests" excepts tests from the first sentence too.
        let is_place = |exception: &&Exception| matches!(exception, Exception::Place(_) | Exception::Purpose(_));
        let places = bans.iter().flat_map(|ban| &ban.exceptions).filter(is_place);
        for taboo in taboos.iter_mut().filter(|taboo| taboo.exceptions.is_empty()) {
            taboo.exceptions.extend(places.clone().cloned());
        }
        taboos.extend(bans.iter().flat_map(Ban::instances));
        self.reading
    }

    /// Takes the opening context and the exceptions off a segment, and returns the statement between.
    fn take_qualifiers<'a>(&mut self, mut tokens: &'a [Token], follows_ban: bool) -> &'a [Token] {
        // "X is frozen: bug fixes only"
        if follows_ban && matches!(tokens, [.., kind, only] if only.is(Tags::ONLY) && kind.is(Tags::MODIFY)) {
            self.exceptions.push(Exception::Place(Cursor(tokens).things()));
            return &[];
        }
        if let Some(comma) = tokens.iter().position(|token| token.is_mark(',')) {
            let (front, rest) = (&tokens[..comma], &tokens[comma + 1..]);
            if tokens[0].is(Tags::UNLESS | Tags::EXCEPT) {
                self.exceptions.push(exception(front));
                tokens = rest;
            } else if tokens[0].is(Tags::PREPOSITION | Tags::CONDITION) {
                let mut opening = Pattern::default();
                Cursor(front).contexts(&mut opening);
                (self.fronted, tokens) = (opening.contexts, rest);
            }
        }
        let waits = |at: usize| {
            (tokens[at].is(Tags::WITHOUT) && has(&tokens[at..], Tags::APPROVAL)) || tokens[at].text == "until"
        };
        let start = (0..tokens.len()).find(|&at| tokens[at].is(Tags::UNLESS | Tags::EXCEPT) || waits(at));
        let (statement, rest) = tokens.split_at(start.unwrap_or(tokens.len()));
        self.exceptions.extend((!rest.is_empty()).then(|| exception(rest)));
        // "Do X only if …" forbids X at other times.
        if Cursor(rest).has(0, |first| first.text.starts_with("only ")) && !has(statement, Tags::NOT | Tags::NO) {
            let (subject, predicate) = statement.split_at(main_verb(statement).unwrap_or(0));
            self.ban(if subject.is_empty() { phrases(statement) } else { with_subject(subject, predicate) });
            return &[];
        }
        &statement[..statement.len() - usize::from(statement.last().is_some_and(|last| last.is_mark(',')))]
    }

    fn statement(&mut self, tokens: &[Token]) {
        if let Some(whole) = self.with_earlier_subject(tokens) {
            // An "it" after that is what they act on.
            self.topic = self.last_order.iter().flat_map(|order| order.pattern.things.clone()).collect();
            return self.statement(&whole);
        }
        let tokens = Cursor(tokens).after(Tags::FILLER | Tags::PERSON | Tags::AND).0;
        let around = |at: usize| (&tokens[..at], &tokens[at + 1..]);
        if tokens.is_empty() {
        } else if let Some(limit) = limit::read(tokens, &self.exceptions) {
            self.reading.limits.push(limit);
        } else if let Some(at) = negation(tokens) {
            match listed_subcommands(tokens).filter(|_| at < 2) {
                Some(subcommands) => self.ban(vec![subcommands]),
                None => self.negative(&tokens[..at], &tokens[at], &tokens[at + 1..]),
            }
        } else if let Some(at) = predicate_at(tokens, Tags::FROZEN) {
            self.freeze(&tokens[..at], &tokens[at], &tokens[at + 1..]);
        } else if let Some(at) =
            predicate_at(tokens, Tags::FORBIDDEN).filter(|&at| at > 1 || !tokens[0].is(Tags::ALTER))
        {
            self.subject = until_verb(&tokens[..at]).to_vec();
            self.ban(predicate(&tokens[..at], &tokens[at + 1..]));
        } else if let Some((before, after)) = find(tokens, Tags::ONLY).map(around) {
            self.only(before, after);
        } else if let Some((before, after)) = predicate_at(tokens, Tags::ALLOWED).map(around)
            && !has(before, Tags::MODAL | Tags::NEEDED)
        {
            self.permit(predicate(before, after));
        } else if let Some((before, after)) = find(tokens, Tags::MAY).map(around) {
            self.permit(with_subject(before, after));
        } else if let Some(gated) = needs_approval(tokens) {
            self.exceptions.push(Exception::Approval);
            self.ban(phrases(gated));
        } else {
            self.positive(tokens);
            self.note_generated(tokens);
        }
    }

    /// "Controllers call services; they never use the database."
    fn with_earlier_subject(&self, tokens: &[Token]) -> Option<Vec<Token>> {
        let is_pronoun = |word: &Token| word.is(Tags::ANAPHOR) || word.text == "they";
        let (first, rest) = tokens.split_first()?;
        let is_rule = Cursor(rest).at(Tags::NOT | Tags::BINDING);
        (is_pronoun(first) && is_rule && !is_pronoun(self.subject.first()?)).then(|| [&self.subject, rest].concat())
    }

    /// "`docs/api/` is generated from the source" warns against editing it.
    fn note_generated(&mut self, tokens: &[Token]) {
        let subject = until_verb(tokens);
        let verb = Cursor(&tokens[subject.len()..]).after(Tags::BE | Tags::FILLER);
        if verb.has(0, |verb| verb.term == Term::named("generated")) {
            let pattern = Pattern { by_hand: true, ..Pattern::new(Action::Change, Cursor(subject).things()) };
            if !pattern.things.is_empty() && pattern.is_of(Thing::is_path) {
                self.ban(vec![pattern]);
            }
        }
    }

    /// "X is read-only", "leave X alone".
    fn freeze(&mut self, before: &[Token], word: &Token, after: &[Token]) {
        let subject = until_verb(Cursor(before).after(Tags::KEEP | Tags::MODAL).0);
        let mut pattern = Cursor(subject).objects(vec![Action::Change]);
        if Cursor(after).at(Tags::EXAMPLE) {
            pattern.things.extend(Cursor(&after[1..]).things());
        }
        // In "the data in `raw/` is immutable", the folder says all.
        let folder = pattern.contexts.iter().position(|context| context.is_all(Thing::is_path));
        if let Some(at) = folder.filter(|_| pattern.is_of(|thing| !thing.is_literal())) {
            pattern.things = pattern.contexts.remove(at).any;
        }
        for thing in &mut pattern.things {
            thing.existing |= word.is(Tags::GROWING);
        }
        // "Off limits" is said of tools as well as of files.
        if word.is(Tags::FORBIDDEN) && pattern.is_of(Thing::is_specific) {
            pattern.actions = vec![Action::Use];
        } else if word.is(Tags::GROWING)
            && pattern.is_of(|thing| thing.words().last().is_some_and(|noun| noun.is(Tags::VALUE)))
        {
            pattern.actions = vec![Action::Named(Term::of("mutate"), "mutate".to_owned())];
        } else if pattern.is_of(|thing| thing.name) {
            // A program is read-only in what it acts on.
            pattern.things.iter_mut().for_each(|thing| thing.contents = true);
            Cursor(after).contexts(&mut pattern);
        }
        self.ban(vec![pattern]);
    }
}

/// In "code that does not compile", the negation is not the rule's.
fn negation(tokens: &[Token]) -> Option<usize> {
    let is_main =
        |&at: &usize| !has(&tokens[..at], Tags::RELATIVE | Tags::CONDITION) || tokens[at - 1].is(Tags::BINDING);
    (0..tokens.len()).filter(|&at| tokens[at].is(Tags::NEGATION)).find(is_main)
}

/// Where a word of this class is said of the subject, and is no adjective before a noun.
fn predicate_at(tokens: &[Token], tags: Tags) -> Option<usize> {
    let is_predicate = |&at: &usize| tokens[at - 1].is(Tags::BE) || !Cursor(tokens).has(at + 1, Token::is_content);
    // "Shipped as is" says how.
    let is_manner = |at: usize| tokens[at - 1].ending == Ending::Ed && tokens[at].text.starts_with("as ");
    (1..tokens.len()).filter(|&at| tokens[at].is(tags) && !is_manner(at)).find(is_predicate)
}
