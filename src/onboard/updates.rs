//! What the rules file needs in order to say what its sources now say. A person's edits and deletions stand.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::pairing::rewordings;
use super::seen::{self, of_reach, of_words};
use super::sources::{InstructionFile, Sources};
use crate::compile::is_as_drafted;
use crate::evaluate::severity_of;
use crate::invariant::{Details, Invariant, NewInvariant, text_key};
use crate::rulefile::{Draft, FileError, Passage, Seen, free_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UpdateKind {
    Added,
    Reworded,
    /// To another source, or to other paths.
    Moved,
    Removed,
    /// Its source has changed, and a person's work on it is in the way.
    Kept,
}

#[derive(Debug)]
pub(crate) struct Update {
    pub(crate) kind: UpdateKind,
    /// Of its passage, if it still has one.
    pub(crate) line: Option<usize>,
    old: Option<Invariant>,
    /// As it will be or, if it is removed, as it was.
    pub(crate) rule: Invariant,
    pub(crate) remark: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Updates {
    /// Source by source.
    pub(crate) all: Vec<Update>,
    seen: Seen,
}

/// A passage, by the position of its source and its own.
type Spot = (usize, usize);

struct Matching<'a> {
    sources: &'a [InstructionFile],
    seen: &'a Seen,
    /// The passages that a rule of the file stands for.
    claimed: FxHashSet<Spot>,
    updates: Vec<Update>,
}

impl Updates {
    pub(crate) fn of(draft: &Draft, sources: &Sources) -> Self {
        let (rules, seen) = (draft.invariants(), &draft.file.seen);
        let mut matching = Matching { sources: &sources.all, seen, claimed: FxHashSet::default(), updates: Vec::new() };
        let mut adrift: Vec<_> = rules.iter().filter(|rule| !matching.finds_its_passage(rule)).collect();
        adrift.retain(|rule| !matching.follows_a_move(rule));
        for position in 0..sources.all.len() {
            matching.follow_rewordings(position, &mut adrift);
        }
        adrift.into_iter().for_each(|rule| matching.lose(rule));
        matching.add_the_rest(&rules);
        let mut all = std::mem::take(&mut matching.updates);
        all.sort_by_cached_key(|update| (matching.source_of(&update.rule), update.rule.details.source.clone()));
        Self { all, seen: matching.renewed() }
    }

    pub(crate) fn apply(&self, draft: &mut Draft) -> Result<(), FileError> {
        let of_kind = |kind| self.all.iter().filter(move |update| update.kind == kind).map(|update| &update.rule);
        let changed = self.all.iter().filter_map(|update| Some((update.old.as_ref()?, &update.rule)));
        let changes: Vec<_> =
            changed.filter(|(old, new)| old != new).map(|(old, new)| (old, new.definition())).collect();
        draft.change(&changes)?;
        draft.remove(&of_kind(UpdateKind::Removed).map(|rule| rule.id.to_string()).collect::<Vec<_>>())?;
        draft.add(of_kind(UpdateKind::Added).map(Invariant::definition))?;
        draft.set_seen(&self.seen)
    }
}

impl<'a> Matching<'a> {
    fn passage(&self, (source, position): Spot) -> &'a Passage {
        &self.sources[source].passages[position]
    }

    fn spots(&self, sources: impl IntoIterator<Item = usize>) -> Vec<Spot> {
        let own = |source: usize| (0..self.sources[source].passages.len()).map(move |position| (source, position));
        sources.into_iter().flat_map(own).collect()
    }

    /// The unclaimed passages of these sources that have a rule's very words.
    fn twins(&self, rule: &Invariant, sources: impl IntoIterator<Item = usize>) -> Vec<Spot> {
        let (key, mut spots) = (text_key(&rule.text), self.spots(sources));
        spots.retain(|spot| !self.claimed.contains(spot) && text_key(&self.passage(*spot).text) == key);
        spots
    }

    /// Whether neither a rule nor an earlier run has dealt with a passage.
    fn is_new(&self, spot: Spot) -> bool {
        let words = of_words(&self.passage(spot).text);
        !self.claimed.contains(&spot) && !seen::has(self.seen, &self.sources[spot.0].path, &words)
    }

    fn source_of(&self, rule: &Invariant) -> Option<usize> {
        self.sources.iter().position(|source| Some(&source.path) == rule.details.source.as_ref())
    }

    fn was_in_its_source(&self, rule: &Invariant, fingerprint: &str) -> bool {
        rule.details.source.as_ref().is_some_and(|source| seen::has(self.seen, source, fingerprint))
    }

    fn is_verbatim(&self, rule: &Invariant) -> bool {
        self.was_in_its_source(rule, &of_words(&rule.text))
    }

    /// Whether a rule that has no passage was read from one, which is surely gone.
    fn is_orphan(&self, rule: &Invariant) -> bool {
        self.is_verbatim(rule) && self.source_of(rule).is_none_or(|source| self.sources[source].is_whole)
    }

    fn push(&mut self, kind: UpdateKind, old: &Invariant, new: Invariant, spot: Option<Spot>, remark: Option<String>) {
        self.claimed.extend(spot);
        let line = spot.map(|spot| self.passage(spot).line);
        self.updates.push(Update { kind, line, old: Some(old.clone()), rule: new, remark });
    }

    /// The rule with the source and, unless it has paths of its own, the paths of a passage.
    fn rehomed(&self, rule: &Invariant, spot: Spot) -> Invariant {
        let (mut new, Passage { paths, except, .. }) = (rule.clone(), self.passage(spot));
        if self.was_in_its_source(rule, &of_reach(&rule.details.paths, &rule.details.except)) && !rule.locked {
            (new.details.paths, new.details.except) = (paths.clone(), except.clone());
        }
        new.details.source = Some(self.sources[spot.0].path.clone());
        new
    }

    fn finds_its_passage(&mut self, rule: &Invariant) -> bool {
        let Some(&spot) = self.twins(rule, self.source_of(rule)).first() else { return false };
        self.claimed.insert(spot);
        let (new, passage) = (self.rehomed(rule, spot), self.passage(spot));
        let is_dismissed = self.sources[spot.0].rulings.get(spot.1) == Some(&false) && rule.details.drafted.is_none();
        if is_dismissed && self.is_verbatim(rule) && !holds_handiwork(rule) {
            self.push(UpdateKind::Removed, rule, new, Some(spot), Some("the model says that it is no rule".into()));
        } else if new != *rule && !self.was_in_its_source(rule, &of_reach(&passage.paths, &passage.except)) {
            self.push(UpdateKind::Moved, rule, new, Some(spot), Some("its file now gives it other paths".into()));
        }
        true
    }

    fn follows_a_move(&mut self, rule: &Invariant) -> bool {
        let sources = (0..self.sources.len()).filter(|_| self.is_orphan(rule));
        let Some(spot) = self.twins(rule, sources).into_iter().find(|spot| self.is_new(*spot)) else { return false };
        let remark = rule.details.source.as_ref().map(|source| format!("from {source}"));
        self.push(UpdateKind::Moved, rule, self.rehomed(rule, spot), Some(spot), remark);
        true
    }

    /// Takes the rules that it finds a passage for out of `adrift`.
    fn follow_rewordings(&mut self, source: usize, adrift: &mut Vec<&Invariant>) {
        let own = adrift.iter().copied().filter(|rule| self.source_of(rule) == Some(source) && !rule.locked);
        let (mut rules, edited): (Vec<_>, Vec<_>) = own.partition(|rule| self.is_verbatim(rule));
        // An edited rule has lost its passage only if one is gone that no other rule accounts for.
        if seen::vanished(self.seen, &self.sources[source].path, Some(&self.sources[source])).len() > rules.len() {
            rules.extend(edited);
        }
        let spots: Vec<_> = self.spots([source]).into_iter().filter(|spot| self.is_new(*spot)).collect();
        let texts: Vec<_> = rules.iter().map(|rule| &*rule.text).collect();
        for (rule, spot) in rewordings(&texts, &spots.iter().map(|spot| self.passage(*spot)).collect::<Vec<_>>()) {
            let (rule, spot) = (rules[rule], spots[spot]);
            let (mut new, text) = (self.rehomed(rule, spot), &self.passage(spot).text);
            new.details.outdate();
            if self.is_verbatim(rule) {
                new.text.clone_from(text);
                self.push(UpdateKind::Reworded, rule, new, Some(spot), Some(format!("was: {}", rule.text)));
            } else {
                let remark = format!("its words were edited here; its file now says: {text}");
                self.push(UpdateKind::Kept, rule, new, Some(spot), Some(remark));
            }
            adrift.retain(|other| other.id != rule.id);
        }
    }

    fn lose(&mut self, rule: &Invariant) {
        if self.is_orphan(rule) && holds_handiwork(rule) {
            let remark = "it is gone from its file, but is locked or has a person's checks or examples";
            self.push(UpdateKind::Kept, rule, rule.clone(), None, Some(remark.to_owned()));
        } else if self.is_orphan(rule) {
            self.push(UpdateKind::Removed, rule, rule.clone(), None, None);
        }
    }

    fn add_the_rest(&mut self, rules: &[Invariant]) {
        let mut names: FxHashSet<_> = rules.iter().map(|rule| rule.id.to_string()).collect();
        // A passage that was turned down stays so when it moves to another file.
        let named = |path: &String| self.sources.iter().find(|source| source.path == *path);
        let mut moved: FxHashSet<_> =
            self.seen.keys().flat_map(|path| seen::vanished(self.seen, path, named(path))).collect();
        rules.iter().for_each(|rule| _ = moved.remove(&*of_words(&rule.text)));
        let by_hand = rules.iter().filter(|rule| rule.details.source.is_none());
        let by_hand: FxHashMap<_, _> = by_hand.map(|rule| (text_key(&rule.text), &rule.details.paths)).collect();
        for spot in self.spots(0..self.sources.len()) {
            let Passage { text, line, paths, except, .. } = self.passage(spot).clone();
            let is_there = by_hand.get(&text_key(&text)).is_some_and(|own| own.is_empty() || **own == paths);
            if !self.is_rule(spot) || !self.is_new(spot) || is_there || moved.contains(&*of_words(&text)) {
                continue;
            }
            let name = free_name(&text, |name| names.contains(name));
            let details =
                Details { source: Some(self.sources[spot.0].path.clone()), paths, except, ..Details::default() };
            let new = NewInvariant { details, severity: severity_of(&text), ..NewInvariant::new(&text) };
            let rule = Invariant::shared(&name, new, false);
            self.updates.push(Update { kind: UpdateKind::Added, line: Some(line), old: None, rule, remark: None });
            names.insert(name);
        }
    }

    fn is_rule(&self, spot: Spot) -> bool {
        self.sources[spot.0].rulings.get(spot.1).copied().unwrap_or(self.passage(spot).looks_like_rule)
    }

    fn renewed(&self) -> Seen {
        let is_settled =
            |spot| self.claimed.contains(&spot) || self.is_rule(spot) || self.passage(spot).looks_like_rule;
        let renew = |(position, source): (usize, &InstructionFile)| {
            (source.path.clone(), seen::renewed(self.seen, source, |own| is_settled((position, own))))
        };
        let all = self.sources.iter().enumerate().map(renew);
        all.filter(|(path, fingerprints)| !fingerprints.is_empty() || self.seen.contains_key(path)).collect()
    }
}

/// Whether removing it would lose more than its source and a model can give again.
fn holds_handiwork(rule: &Invariant) -> bool {
    let Details { checks, breaks, keeps, .. } = &rule.details;
    let has_tables = !(checks.is_empty() && breaks.is_empty() && keeps.is_empty());
    rule.locked || rule.overrides.is_some() || !rule.checks.is_empty() || (has_tables && !is_as_drafted(&rule.details))
}
