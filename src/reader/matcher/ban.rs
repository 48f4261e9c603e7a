//! Everything in an approach that goes against a reading, and the doubts that any match must get past.

use super::fit::{Breach, Fit, Match};
use crate::reader::approach::{Approach, Link, Origin, Word};
use crate::reader::english::{Shape, Tags, Term};
use crate::reader::rule::{Action, Ban, Duty, Pattern, Reading, Thing};

impl Approach<'_> {
    /// The surest and then the earliest first.
    pub(in crate::reader) fn breaches<'r>(&self, reading: &'r Reading) -> Vec<Match<'r>> {
        let mut matches = Vec::new();
        let mut add = |breach, found: Vec<(usize, Fit)>| {
            matches.extend(found.into_iter().filter(|&(_, fit)| fit > Fit::No).map(|(word, fit)| Match {
                word,
                fit,
                breach,
            }));
        };
        reading.bans.iter().for_each(|ban| add(Breach::Ban(ban), self.against(ban, reading)));
        reading.taboos.iter().for_each(|taboo| add(Breach::Taboo(taboo), self.follows(taboo, reading)));
        // Beside a ban, an order is one way to comply, and only a named tool or command can be missed.
        let is_remedy = reading.bans.iter().any(|ban| ban.implied_by.is_none());
        let is_named = |duty: &Duty| {
            duty.things.iter().all(|thing| !thing.is_flag() && (thing.is_literal() || thing.words().count() > 1))
        };
        for duty in reading.duties.iter().filter(|duty| !is_remedy || is_named(duty)) {
            add(Breach::Duty(duty), self.omissions(duty));
        }
        for limit in &reading.limits {
            for (word, value) in self.excesses(limit) {
                add(Breach::Limit(limit, value), vec![(word, self.unexcused(&limit.exceptions, word))]);
            }
        }
        self.drop_permitted(reading, &mut matches);
        let may_be_outside =
            |at: usize| self.words[at].is_prose() && (self.is_policed(reading, at) || self.is_undone(reading, at));
        for found in matches.iter_mut().filter(|found| may_be_outside(found.word)) {
            found.fit = Fit::Doubtful;
        }
        // A rule's own words make a better reason, and better evidence, than a sign does.
        matches.sort_by_key(|found| {
            let is_sign = matches!(found.breach, Breach::Taboo(_));
            (std::cmp::Reverse(found.fit), self.sentence_of(found.word).host, is_sign, found.word)
        });
        matches
    }

    /// The words at which the approach does what a pattern describes.
    pub(in crate::reader) fn find(&self, pattern: &Pattern) -> Vec<(usize, Fit)> {
        pattern.things.iter().flat_map(|thing| self.find_thing(pattern, thing)).collect()
    }

    fn find_thing(&self, pattern: &Pattern, thing: &Thing) -> impl Iterator<Item = (usize, Fit)> {
        let fit = move |(word, named): (usize, Fit)| {
            let meant = Fit::sure_or_doubtful(self.words[word].is_proposed());
            let acted = pattern.actions.iter().map(|action| self.does(action, thing, word)).max()?;
            let is_done = acted > Fit::No && !(pattern.by_hand && self.uses_tool(word));
            is_done.then(|| (word, named.min(meant).min(acted).min(self.contexts_hold(pattern, word))))
        };
        let meant = self.mentions(thing).into_iter().filter(|&(word, _)| self.words[word].is_meant());
        meant.filter_map(fit).filter(|&(_, fit)| fit > Fit::No)
    }

    fn against(&self, ban: &Ban, reading: &Reading) -> Vec<(usize, Fit)> {
        let fit = |thing: &Thing, (at, fit): (usize, Fit)| {
            let is_sure = !self.is_by_chance(ban, at) && self.is_proven(ban, thing, reading, at);
            (at, fit.min(Fit::sure_if(!self.is_remedy(reading, ban, at))).min(Fit::sure_or_doubtful(is_sure)))
        };
        let of_thing = |thing| self.find_thing(&ban.pattern, thing).map(move |found| fit(thing, found));
        let found = ban.pattern.things.iter().flat_map(of_thing).chain(self.in_messages(ban, reading));
        found.map(|(at, fit)| (at, fit.min(self.unexcused(&ban.exceptions, at)))).collect()
    }

    fn is_proven(&self, Ban { pattern, .. }: &Ban, thing: &Thing, reading: &Reading, at: usize) -> bool {
        let is_edit = pattern.by_hand || pattern.actions.contains(&Action::Change);
        let is_regenerated = self.is_prose() && is_edit && self.may_be_regenerated(reading, at);
        // Where a ban holds only in some cases, its remedy beside it may be what serves those.
        let has_cases = self.words[at].is_prose() && pattern.places().count() < pattern.contexts.len();
        let is_beside = |aside: &String| {
            let is_banned =
                reading.bans.iter().flat_map(|ban| ban.pattern.all_things()).any(|own| own.text.contains(aside));
            !is_banned
                && self.command_of(at).is_some_and(|command| self.source[command.run.span.clone()].contains(aside))
        };
        !is_regenerated
            && !reading.asides.iter().any(is_beside)
            && !((pattern.by_hand || has_cases) && self.uses_remedy(reading, at))
            && (!self.words[at].is_prose() || self.has_same_sense(reading, pattern, thing, at))
    }

    /// A rule of style bans an everyday word, and commands and plans are full of such words: `git add src/types.ts`
    /// uses no types. Nor does running a script that is there go against the choice of another language.
    fn is_by_chance(&self, Ban { pattern, implied_by, .. }: &Ban, at: usize) -> bool {
        let word = &self.words[at];
        let is_bare_use = pattern.actions == [Action::Use] && pattern.contexts.is_empty();
        let is_of_style = is_bare_use && pattern.is_of(|thing| thing.is_single() && !thing.verbal);
        let is_made = self.verb_of(at).is_some_and(|verb| verb.token.text == "create");
        match word.origin {
            Origin::Command if implied_by.is_some() => word.token.shape == Shape::Path,
            Origin::Command => is_of_style && word.is_argument() && word.link != Link::Place && !is_made,
            Origin::File => is_of_style || (implied_by.is_some() && !is_made),
            // "Use `class` and `id`-based selectors" is about no class.
            Origin::Line => {
                pattern.things.iter().any(|thing| thing.narrowed) && !self.has_distinct_code(pattern, at)
                    || implied_by.is_some() && pattern.is_of(|thing| thing.character_class().is_some() || !thing.name)
            }
            _ => false,
        }
    }

    /// Doing what the rule recommends is not what it forbids, even where they share words.
    fn is_remedy(&self, reading: &Reading, ban: &Ban, at: usize) -> bool {
        let word = &self.words[at];
        let is_banned = |remedy: &&Thing| ban.pattern.all_things().any(|thing| thing.text.contains(&remedy.text));
        let mut remedies = reading.remedies().filter(|remedy| !is_banned(remedy));
        // `./gradlew` is gradle, and `uv run pytest` runs pytest, in just the way that the rule asks for.
        let is_run_with = |remedy: &Thing| {
            let command = format!(" {} ", self.source[word.token.span.clone()].to_lowercase());
            let start = command.find(&format!(" {} ", remedy.text.to_lowercase()));
            start.is_some_and(|start| remedy.is_flag() || !command[..start].contains(&word.token.text))
        };
        // "Use named exports, not exports" asks for more than it forbids.
        let is_fuller_name = |remedy: &Thing| {
            let extends = |thing: &Thing| {
                remedy.text.contains(&thing.text)
                    || (thing.overlaps(remedy) && remedy.words().count() > thing.words().count())
            };
            let is_here = |(other, fit)| fit == Fit::Sure && self.same_thing(other, at);
            ban.pattern.things.iter().any(extends) && self.mentions(remedy).into_iter().any(is_here)
        };
        match word.origin {
            Origin::Program if ban.implied_by.is_some() != ban.is_variant && self.verb_is(at, Tags::READ) => true,
            Origin::Program => remedies.any(|remedy| (remedy.is_literal() || remedy.name) && is_run_with(remedy)),
            // Only a command shows whether a program is run through its wrapper.
            _ if ban.implied_by.is_some() && ban.is_variant => true,
            Origin::Prose => remedies.any(is_fuller_name),
            _ => false,
        }
    }

    /// Whether the code or tool that the rule recommends is used beside a word.
    pub(super) fn uses_remedy(&self, reading: &Reading, at: usize) -> bool {
        let is_banned = |remedy: &Thing| {
            reading.bans.iter().flat_map(|ban| ban.pattern.all_things()).any(|thing| thing.text == remedy.text)
        };
        reading.remedies().filter(|remedy| remedy.is_specific() && !is_banned(remedy)).any(|remedy| {
            // `timeout=None` names the remedy only to switch it off.
            let is_apart = |other: &Word| other.token.span != self.words[at].token.span || remedy.is_literal();
            let is_used =
                |&other: &usize| is_apart(&self.words[other]) && self.words[other].is_meant() && self.introduces(other);
            self.names(remedy, self.around(at).filter(is_used))
        })
    }

    /// Whoever sets a linter up to find a practice has to name it. Not so for a rule about linters.
    fn is_policed(&self, reading: &Reading, at: usize) -> bool {
        let sentence = &self.words[self.fellows(at)];
        let polices = |word: &Word| word.is(Tags::POLICE) && !word.is(Tags::GENERIC | Tags::ACT);
        let has_guard = sentence.iter().any(|word| word.is(Tags::GUARD) && word.is_meant());
        let is_silenced = sentence.iter().any(|word| word.is(Tags::OMIT) || word.means(Term::of("suppress")));
        let has_rule = sentence.iter().any(|word| word.token.text.ends_with("rule") || polices(word));
        let is_purpose = self.after(at).windows(2).any(|pair| pair[0].is(Tags::GUARD) && polices(&pair[1]));
        ((has_guard && has_rule) || is_purpose) && !is_silenced && !reading.speaks_of(Tags::GUARD | Tags::OMIT)
    }

    /// "Add it while debugging, and take it out again" leaves nothing behind. "Remove it later" does.
    fn is_undone(&self, reading: &Reading, at: usize) -> bool {
        let (rest, commit) = (&self.words[at..], Term::of("commit"));
        let undoes = |pair: &[Word]| pair[0].is_proposed() && pair[0].is(Tags::REMOVE) && pair[1].is(Tags::ANAPHOR);
        let is_committed = self.verb_of(at).is_some_and(|verb| verb.means(commit));
        let is_of_leftovers = self.is_brief() && ["commit", "leave", "leftover"].iter().any(|word| reading.says(word));
        is_of_leftovers && !is_committed && rest.windows(2).any(undoes) && !rest.iter().any(|word| word.is(Tags::LATER))
    }
}
