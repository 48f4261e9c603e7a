//! The signs of a well-known practice: how an approach does what a rule forbids in other words.

use std::cell::LazyCell;
use std::rc::Rc;

use super::fit::Fit;
use super::literal::{is_in_span, is_literal};
use crate::reader::approach::{Approach, Link, Origin, Stance};
use crate::reader::english::{Cue, Practice, Role, Shape, Slot, Snippet, Tags, Term, identifiers};
use crate::reader::rule::{Reading, Taboo, Thing};

impl Approach<'_> {
    /// Where the approach follows a practice that a rule is against.
    pub(super) fn follows(&self, taboo: &Taboo, reading: &Reading) -> Vec<(usize, Fit)> {
        let fit = |at: usize| {
            let is_other_code = taboo.names_code && !self.is_banned_code(reading, at);
            let is_proven = !self.is_prose() || self.proves_practice(taboo, reading, at);
            let fit = Fit::sure_or_doubtful(is_proven && !is_other_code && !self.uses_remedy(reading, at));
            (at, fit.min(self.contexts_hold(&taboo.scope, at)))
        };
        let signs = self.signs_of(taboo.practice);
        let found = signs.iter().copied().filter(|&at| !(taboo.scope.by_hand && self.uses_tool(at))).map(fit);
        let found = found.chain(self.signs_in_messages(taboo, reading).into_iter().map(|at| (at, Fit::Sure)));
        found.map(|(at, fit)| (at, fit.min(self.unexcused(&taboo.exceptions, at)))).collect()
    }

    /// A rule that bans one piece of code may not mean others of its kind. Plain words may mean that very piece.
    fn is_banned_code(&self, reading: &Reading, at: usize) -> bool {
        let (word, mut things) = (&self.words[at], reading.bans.iter().flat_map(|ban| &ban.pattern.things));
        match self.line_of(at).filter(|_| word.origin == Origin::Line) {
            Some((_, line)) => things.filter_map(Thing::snippet).any(|snippet| snippet.is_in(&line.to_lowercase())),
            None => !(word.token.is_literal() || word.is_of_command()) || things.any(|thing| is_literal(thing, word)),
        }
    }

    /// The words at which a practice shows. Many rules may name one practice, so each is looked for once.
    pub(super) fn signs_of(&self, practice: &'static Practice) -> Rc<[usize]> {
        let look = || {
            let codes = practice.code(Role::Always).filter(|_| !self.listings.is_empty());
            let lines = codes.flat_map(|code| self.lines_with_code(&Snippet::new(code), ""));
            // A path alone shows no practice.
            let signs = practice.signs.iter().filter(|_| !self.is_change()).flat_map(|sign| self.find_sign(sign));
            signs.chain(lines.filter(|&at| self.words[at].is_proposed())).collect()
        };
        Rc::clone(self.signs.borrow_mut().entry(practice.name).or_insert_with(look))
    }

    fn find_sign(&self, sign: &[Slot]) -> Vec<usize> {
        let Some((&first, others)) = sign.split_first() else { return Vec::new() };
        // Each word, and whether it is known to have the sense that the sign means.
        let mut found = self.places(first, true);
        found.retain(|&(at, _)| self.plays(first.role, at));
        for &slot in others {
            let places = if found.is_empty() { break } else { self.places(slot, false) };
            found.retain_mut(|(at, is_clear)| {
                let fills = |other: &usize| places.binary_search_by_key(other, |&(place, _)| place).is_ok();
                let partner = self.around(*at).filter(fills).find(|&other| self.goes_with(slot.role, *at, other));
                // A verb gets its sense from its object, and an adjective from its noun.
                let is_governed = self.words[*at].link == Link::Verb && slot.role == Role::Plain;
                *is_clear |= partner.is_some_and(|other| is_governed || (other != *at && self.same_thing(*at, other)));
                partner.is_some() != (slot.role == Role::Unless)
            });
        }
        found.into_iter().filter(|&(_, is_clear)| is_clear).map(|(at, _)| at).collect()
    }

    /// The words that have one of the slot's cues, in order, and whether each is clear on its own.
    /// The first slot of a sign `leads`.
    fn places(&self, slot: Slot, leads: bool) -> Vec<(usize, bool)> {
        let (mut worded, mut found) = (Vec::new(), Vec::new());
        for cue in slot.cues() {
            match cue {
                Cue::Words(phrase) => {
                    for at in self.with_term(Term::named(phrase.split(' ').next().unwrap_or(phrase))) {
                        let last = self.says(phrase, at).filter(|_| !leads || self.may_lead(slot.role, phrase, at));
                        worded
                            .extend(last.map(|last| (if leads { at } else { last }, self.is_clear(phrase, at, last))));
                    }
                }
                Cue::Code(code) => {
                    let snippet = LazyCell::new(|| Snippet::new(code));
                    let has_code = |&at: &usize| self.has_code(code, &snippet, at);
                    match identifiers(code).filter(|name| !name.ends_with('_')).max_by_key(|name| name.len()) {
                        Some(key) => found.extend(self.with_term(Term::named(key)).filter(has_code)),
                        None => found.extend(self.code.iter().copied().filter(has_code)),
                    }
                }
                Cue::Path(glob) => found.extend(self.paths.iter().filter(|&&at| self.words[at].is_file(glob))),
                Cue::Quote => found.extend(self.code.iter().filter(|&&at| self.words[at].token.shape == Shape::Quote)),
            }
        }
        worded.extend(found.into_iter().map(|at| (at, true)));
        worded.sort_unstable_by_key(|&(at, is_clear)| (at, !is_clear));
        worded.dedup_by_key(|&mut (at, _)| at);
        worded
    }

    /// "A poll widget" polls nothing, and "double the discount" has no double.
    fn is_clear(&self, phrase: &str, first: usize, last: usize) -> bool {
        let word = &self.words[first];
        let has_one_sense = phrase.contains(|c: char| c == ' ' || c.is_ascii_digit());
        has_one_sense || if word.link == Link::Verb { word.is(Tags::VERB) } else { self.is_head(last) }
    }

    fn has_code(&self, code: &str, snippet: &Snippet, at: usize) -> bool {
        let word = &self.words[at];
        let (text, is_name) = (&word.token.text, code.chars().all(char::is_alphanumeric));
        match (word.token.shape, word.origin) {
            (Shape::Word, Origin::Command) | (_, Origin::File | Origin::Program) => false,
            (_, Origin::Command) => text == code || (code.ends_with('=') && text.starts_with(code)),
            // Without backticks, only a coined name or code with punctuation in it is sure to be code.
            (Shape::Word, _) if is_name => text == code && word.token.tags.is_empty() && !word.token.term.is_word(),
            (Shape::Word | Shape::Number, _) => {
                !code.contains("...") && !code.ends_with('*') && self.is_spelled_out(snippet, at)
            }
            (Shape::Path, _) if is_name => false,
            (Shape::Code, _) => is_in_span(snippet, text) || (code.ends_with('(') && snippet.is_called(text)),
            _ => snippet.is_in(text),
        }
    }

    /// Where a phrase ends that starts at a word or lies within it. A broader word for it does not count.
    fn says(&self, phrase: &str, at: usize) -> Option<usize> {
        let (word, whole) = (&self.words[at], Term::named(phrase));
        let (text, wanted) = (&word.token.text, phrase.split(' ').map(Term::named));
        // A flag or an operand is a program's word, and has that program's sense.
        let has_own_sense =
            word.origin == Origin::File || text.starts_with("--") || (word.is_of_command() && !text.starts_with('$'));
        let is_within = if word.token.is_literal() {
            word.has(whole) || wanted.clone().all(|term| word.has(term))
        } else {
            // To log in is not to log.
            word.link != Link::Verb && word.parts.contains(&whole)
        };
        if (is_within && !has_own_sense) || (word.token.term == whole && word.token.shape != Shape::Quote) {
            return Some(at);
        }
        let rest = (at..self.fellows(at).end).map(|next| (next, &self.words[next].token.text));
        let mut said = rest.flat_map(|(next, text)| text.split(' ').map(move |piece| (next, Term::named(piece))));
        let mut ends = wanted.map(|term| said.next().filter(|&(_, found)| found == term).map(|(next, _)| next));
        ends.try_fold(at, |_, end| end).filter(|_| phrase.contains(' '))
    }

    /// "A bulk delete action" deletes nothing, and the words in a path say little.
    fn may_lead(&self, role: Role, phrase: &str, at: usize) -> bool {
        let (word, term) = (&self.words[at], Term::of(phrase));
        let must_be_verb = term.is(Tags::VERB) && !term.is(Tags::ACT) && matches!(role, Role::Plain | Role::Always);
        let is_of_file = word.path.is_some() || (word.origin == Origin::File && !word.is(Tags::RUN));
        !is_of_file && (word.link == Link::Verb || !must_be_verb)
    }

    /// Whether the approach proposes a word in the way that a slot asks for.
    fn plays(&self, role: Role, at: usize) -> bool {
        let (word, is_object) = (&self.words[at], self.words[at].link == Link::Object);
        let is_there_already = self.verb_is(at, Tags::ALTER | Tags::READ | Tags::OMIT);
        match role {
            // In a long plan, "no limit" or "output without the flag" may describe anything.
            Role::Without => {
                (self.is_brief() || self.verb_of(at).is_some_and(|verb| verb.is_proposed()))
                    && self.leaves_out(at).is_some()
            }
            _ if role == Role::Message || !word.is_proposed() => false,
            Role::Changed if word.origin == Origin::Command || self.phrase_has(at, Tags::INDEFINITE) => false,
            Role::Changed if is_object => self.verb_is(at, Tags::ALTER),
            Role::Changed => self.changes(&Thing::default(), at) == Fit::Sure,
            Role::Kept => is_object && self.verb_is(at, Tags::KEEP),
            Role::Removed => is_object && self.verb_is(at, Tags::REMOVE | Tags::OMIT),
            _ => match word.link {
                Link::Verb => true,
                _ if !word.token.is_literal() && self.phrase_has(at, Tags::EXISTING) => false,
                Link::Other => !is_there_already || self.introduces(at),
                _ => self.introduces(at),
            },
        }
    }

    /// Whether `other` fills a later slot of the sign that starts at `at`.
    fn goes_with(&self, role: Role, at: usize, other: usize) -> bool {
        let (word, partner) = (&self.words[at], &self.words[other]);
        match role {
            Role::Near => partner.stance != Stance::Denied && !self.is_other_pair(at, other),
            Role::Unless => partner.stance != Stance::Denied,
            Role::Plain if word.link == Link::Verb && word.is_prose() => {
                let refers_back = other < at && self.after(at).first().is_some_and(|next| next.is(Tags::ANAPHOR));
                let is_governed = partner.verb == Some(at) && partner.link != Link::Other && self.is_head(other);
                other != at && partner.is_meant() && !self.is_owner(other) && (is_governed || refers_back)
            }
            Role::Plain => {
                let is_dropped = partner.verb != word.verb && self.plays(Role::Removed, other);
                partner.is_meant() && !is_dropped && self.same_statement(at, other)
            }
            _ => self.plays(role, other),
        }
    }
}
