//! The signs of a well-known practice: how an approach does what a rule forbids in other words.

use std::cell::LazyCell;
use std::rc::Rc;

use super::Fit;
use super::literal::is_quoted;
use crate::data::split;
use crate::reader::approach::{Approach, Link, Origin, Stance};
use crate::reader::english::{
    Cue, Ending, Practice, Role, Shape, Slot, Snippet, Tags, Term, identifiers, is_directive, lexicon, mask,
};
use crate::reader::rule::{Pattern, Reading, Taboo, Thing};

impl Approach<'_> {
    /// Where the approach follows a practice that a rule is against.
    pub(super) fn follows(&self, taboo: &Taboo, reading: &Reading) -> Vec<(usize, Fit)> {
        let fit = |at: usize| {
            let is_run = matches!(self.words[at].origin, Origin::Program | Origin::Command);
            let is_other_code = taboo.names_code
                && (self.words[at].token.is_literal() || is_run)
                && !reading
                    .bans
                    .iter()
                    .flat_map(|ban| &ban.pattern.things)
                    .any(|thing| self.is_literal(thing, &self.words[at]));
            // Any text may go without a link or a tag; it must also be about the rule's subject.
            let is_everyday = self.words[at].is(Tags::VERB | Tags::GENERIC | Tags::MOST);
            let is_off_topic =
                is_everyday && self.words[at].stance == Stance::Denied && !self.touches_on(&taboo.topic, at);
            let fit = Fit::sure_or_doubtful(!is_other_code && !is_off_topic && !self.uses_remedy(reading, at));
            (at, fit.min(self.contexts_hold(&taboo.scope, at)).min(self.unexcused(&taboo.exceptions, at)))
        };
        let signs = self.signs_of(taboo.practice);
        signs.iter().copied().filter(|&at| !(taboo.scope.by_hand && self.uses_tool(at))).map(fit).collect()
    }

    /// Whether the code or tool that the rule recommends is used beside a word.
    pub(super) fn uses_remedy(&self, reading: &Reading, at: usize) -> bool {
        let is_banned = |remedy: &Thing| {
            reading.bans.iter().flat_map(|ban| ban.pattern.all_things()).any(|thing| thing.text == remedy.text)
        };
        let remedies = reading.orders.iter().flat_map(Pattern::all_things);
        remedies.filter(|remedy| (remedy.is_code() || remedy.name) && !is_banned(remedy)).any(|remedy| {
            // `timeout=None` names the remedy only to switch it off.
            let is_apart =
                |other: usize| self.words[other].token.span != self.words[at].token.span || remedy.literal.is_some();
            let is_used = |&other: &usize| is_apart(other) && self.words[other].is_meant() && self.introduces(other);
            self.names(remedy, self.around(at).filter(is_used))
        })
    }

    /// The words at which a practice shows. Many rules may name one practice, so each is looked for once.
    pub(super) fn signs_of(&self, practice: Practice) -> Rc<[usize]> {
        let look = || practice.signs().flat_map(|sign| self.find_sign(sign)).collect();
        Rc::clone(self.signs.borrow_mut().entry(practice.name).or_insert_with(look))
    }

    fn find_sign(&self, mut slots: impl Iterator<Item = Slot>) -> Vec<usize> {
        let Some(first) = slots.next() else { return Vec::new() };
        let is_read = |at: usize| first.role == Role::Always || self.words[at].origin != Origin::Line;
        // Each word, and whether it is known to have the sense that the sign means.
        let mut found = self.places(first, true);
        found.retain(|&(at, _)| is_read(at) && self.plays(first.role, at));
        while !found.is_empty()
            && let Some(slot) = slots.next()
        {
            let places = self.places(slot, false);
            found.retain_mut(|(at, is_clear)| {
                let fills = |other: &usize| places.binary_search_by_key(other, |&(place, _)| place).is_ok();
                let partner = self.around(*at).filter(fills).find(|&other| self.goes_with(slot.role, *at, other));
                // A verb gets its sense from its object, and an adjective from its noun.
                let is_governed = self.words[*at].link == Link::Verb && slot.role == Role::Plain;
                *is_clear |= partner.is_some_and(|other| is_governed || (other != *at && self.same_thing(*at, other)));
                partner.is_some() != (slot.role == Role::Absent)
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
                    let first = lexicon().term(split(phrase, b' ').next().unwrap_or(phrase));
                    for at in self.with_term(first) {
                        let last = self.says(phrase, at).filter(|_| !leads || self.may_lead(slot.role, phrase, at));
                        worded
                            .extend(last.map(|last| (if leads { at } else { last }, self.is_clear(phrase, at, last))));
                    }
                }
                Cue::Code(code) => {
                    let snippet = LazyCell::new(|| Snippet::new(code));
                    let has_code = |&at: &usize| self.has_code(code, &snippet, at);
                    match identifiers(code).filter(|name| !name.ends_with('_')).max_by_key(|name| name.len()) {
                        Some(key) => found.extend(self.with_term(lexicon().term(key)).filter(has_code)),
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
        let (text, span) = (&word.token.text, &word.token.span);
        match (word.token.shape, word.origin) {
            (_, Origin::File | Origin::Program) => false,
            (Shape::Path, _) if code.chars().all(char::is_alphabetic) => false,
            // Without backticks, only a coined name or code with punctuation in it is sure to be code.
            (Shape::Word, Origin::Prose) if code.chars().all(char::is_alphanumeric) => code.len() > 5 && text == code,
            (Shape::Word | Shape::Number, Origin::Prose) => {
                let start = self.source.floor_char_boundary(span.start.saturating_sub(code.len()));
                let end = self.source.ceil_char_boundary(span.end + code.len());
                let mut pieces = self.words[..at].iter().rev().take_while(|before| before.token.span.end > start);
                pieces.all(|piece| piece.stance != Stance::Denied || !word.is_meant())
                    && !code.contains("...")
                    && !code.ends_with('*')
                    && snippet.is_in(&self.source[start..end].to_lowercase(), false)
            }
            (Shape::Code, Origin::Prose) if is_quoted(code, text) => true,
            (Shape::Code, Origin::Prose | Origin::Line) if !snippet.is_textual() => {
                snippet.is_in(&mask(text, is_directive(code)), code.ends_with('(') && word.origin == Origin::Prose)
            }
            (Shape::Word, Origin::Command) => false,
            (_, Origin::Command) => text == code || text.starts_with(code) && code.ends_with('='),
            _ => snippet.is_in(text, false),
        }
    }

    /// Where a phrase ends that starts at a word or lies within it. A broader word for it does not count.
    fn says(&self, phrase: &str, at: usize) -> Option<usize> {
        let (word, whole) = (&self.words[at], lexicon().term(phrase));
        let wanted = split(phrase, b' ').map(|piece| lexicon().term(piece));
        let is_within = match word.origin {
            Origin::File => false,
            // A flag is a program's word, and has that program's sense.
            _ if word.token.text.starts_with("--") => false,
            Origin::Command | Origin::Program if !word.token.text.starts_with('$') => false,
            _ if word.token.is_literal() => word.has(whole) || wanted.clone().all(|term| word.has(term)),
            // To log in is not to log.
            _ => word.link != Link::Verb && word.parts.contains(&whole),
        };
        if is_within || (word.token.term == whole && word.token.shape != Shape::Quote) {
            return Some(at);
        }
        let rest = (at..self.sentence_of(at).words.end).map(|next| (next, &self.words[next].token.text));
        let mut said = rest.flat_map(|(next, text)| text.split(' ').map(move |piece| (next, lexicon().term(piece))));
        let mut ends = wanted.map(|term| said.next().filter(|&(_, found)| found == term).map(|(next, _)| next));
        ends.try_fold(at, |_, end| end).filter(|_| phrase.contains(' '))
    }

    /// "A bulk delete action" deletes nothing, and the words in a path or a line of code say little.
    fn may_lead(&self, role: Role, phrase: &str, at: usize) -> bool {
        let (word, tags) = (&self.words[at], lexicon().tags(Term::of(phrase)));
        let is_verb_only = tags.intersects(Tags::VERB - Tags::ACT) && !tags.intersects(Tags::ACT);
        word.path.is_none()
            && word.origin != Origin::Line
            && (word.origin != Origin::File || word.is(Tags::RUN))
            && (word.link == Link::Verb || !is_verb_only || !matches!(role, Role::Plain | Role::Always))
    }

    /// Whether the approach proposes a word in the way that a slot asks for.
    fn plays(&self, role: Role, at: usize) -> bool {
        let word = &self.words[at];
        let verb_is = |tags| self.verb_of(at).is_some_and(|verb| verb.is(tags));
        match role {
            // In a long plan, "no limit" or "output without the flag" may describe anything.
            Role::Lacking
                if !self.is_brief() && self.verb_of(at).is_none_or(|verb| verb.stance != Stance::Proposed) =>
            {
                false
            }
            Role::Lacking => self.leaves_out(at).is_some(),
            _ if word.stance != Stance::Proposed => false,
            Role::Changed if word.origin == Origin::Command => false,
            Role::Changed if self.phrase_of(at).any(|near| matches!(&*near.token.text, "a" | "an")) => false,
            Role::Changed if word.link == Link::Object => verb_is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE),
            Role::Changed => self.changes(&Thing::default(), at) == Fit::Sure,
            Role::Kept => verb_is(Tags::KEEP) && word.link == Link::Object,
            Role::Removed => verb_is(Tags::REMOVE | Tags::OMIT) && word.link == Link::Object,
            _ => {
                let is_there_already = verb_is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE | Tags::READ | Tags::OMIT);
                // In "split the function with the flag", the flag is there already.
                let describes = is_there_already
                    && word.link == Link::Means
                    && !word.token.is_literal()
                    && self.phrase_of(at).any(|near| near.token.text == "the");
                word.link == Link::Verb
                    || (self.introduces(at) && !describes)
                    || (word.link == Link::Other && !is_there_already)
            }
        }
    }

    /// In "the password length", the password only says which length.
    pub(super) fn is_head(&self, at: usize) -> bool {
        let word = &self.words[at];
        let next = self.words.get(at + 1).filter(|next| next.sentence == word.sentence && next.phrase == word.phrase);
        word.token.is_literal()
            || word.origin != Origin::Prose
            || next.is_none_or(|next| {
                !next.token.is_content()
                    || next.token.is_literal()
                    || next.token.ending == Ending::Ed
                    || next.token.text.ends_with("ly")
                    || next.is(Tags::GENERIC | Tags::CONTAINER | Tags::MANUAL | Tags::POINTER)
            })
    }

    /// Whether `other` fills a later slot of the sign that starts at `at`.
    fn goes_with(&self, role: Role, at: usize, other: usize) -> bool {
        let (word, partner) = (&self.words[at], &self.words[other]);
        match role {
            Role::Near | Role::Absent => partner.stance != Stance::Denied,
            Role::Plain if word.link == Link::Verb && word.origin == Origin::Prose => {
                let refers_back = self.words.get(at + 1).is_some_and(|next| next.token.is_pronoun());
                let is_governed = partner.verb == Some(at) && partner.link != Link::Other && self.is_head(other);
                other != at && partner.is_meant() && (is_governed || refers_back && other < at)
            }
            Role::Plain => {
                let is_dropped = partner.verb != word.verb && self.plays(Role::Removed, other);
                partner.is_meant() && !is_dropped && self.same_statement(at, other)
            }
            _ => self.plays(role, other),
        }
    }
}
