//! The `--forbid-*` checks, which mean exactly what they say whatever the rule's English.

use regex::{Regex, RegexBuilder};

use super::approach::{Approach, Origin, Stance, Subject};
use super::english::Tags;
use super::matcher::Fit;
use super::model::{Checks, InvariantError};
use super::reader::{Action, Literal, Pattern, Thing};
use super::verdict::Evidence;
use crate::paths::Glob;
use crate::shell::{CommandPattern, Invocation};

const MAX_COMPILED_BYTES: usize = 1 << 20;
/// A pattern that matches everywhere need not be reported everywhere.
const MAX_MATCHES: usize = 1_000;

#[derive(Debug, Default)]
pub(super) struct ExactChecks {
    paths: Vec<(String, Glob)>,
    commands: Vec<(String, CommandPattern)>,
    patterns: Vec<Regex>,
}

pub(super) struct ExactHit {
    /// The word that it is at, where it is at one.
    pub(super) word: Option<usize>,
    pub(super) fit: Fit,
    pub(super) reason: String,
    pub(super) evidence: Evidence,
}

impl ExactChecks {
    pub(super) fn compile(checks: &Checks) -> Result<Self, InvariantError> {
        let bad = |kind, value: &String, reason: &dyn ToString| InvariantError::BadCheck {
            kind,
            value: value.clone(),
            reason: reason.to_string(),
        };
        let mut compiled = Self::default();
        for path in &checks.forbid_paths {
            fast_glob::validate(path).map_err(|error| bad("glob", path, &error))?;
            let glob = Glob::exact(path.trim());
            if glob.pattern().is_empty() || path.starts_with('!') {
                return Err(bad("glob", path, &"it must name the paths to forbid, such as `src/auth/**`"));
            }
            compiled.paths.push((path.clone(), glob));
        }
        for command in &checks.forbid_commands {
            let pattern = CommandPattern::parse(command).map_err(|reason| bad("command", command, &reason))?;
            compiled.commands.push((command.clone(), pattern));
        }
        for pattern in &checks.forbid_patterns {
            let regex = RegexBuilder::new(pattern).multi_line(true).size_limit(MAX_COMPILED_BYTES).build();
            let last_line = |error: regex::Error| {
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
            };
            let regex = regex.map_err(|error| bad("regular expression", pattern, &last_line(error)))?;
            if regex.is_match("") {
                return Err(bad(
                    "regular expression",
                    pattern,
                    &"it matches the empty text, so it would block everything",
                ));
            }
            compiled.patterns.push(regex);
        }
        Ok(compiled)
    }

    /// Whether one of the checks could see a violation in this approach.
    pub(super) fn can_see(&self, approach: &Approach<'_>) -> bool {
        let has_words = !self.paths.is_empty() || !self.commands.is_empty();
        !self.patterns.is_empty() && !has_words
            || match approach.subject {
                Subject::Prose(_) => has_words,
                Subject::Command(..) => has_words && !approach.opaque,
                Subject::Changes(_) => !self.paths.is_empty() || !self.patterns.is_empty(),
            }
    }

    pub(super) fn hits(&self, approach: &Approach<'_>) -> Vec<ExactHit> {
        let mut hits = Vec::new();
        let mut at_word = |word, fit, reason| {
            hits.push(ExactHit { word: Some(word), fit, reason, evidence: approach.evidence(word) })
        };
        for (text, glob) in &self.paths {
            let thing = Thing { literal: Some(Literal::Path(glob.clone())), ..Thing::default() };
            let mentions = approach.mentions(&thing);
            let changed =
                approach.find(&Pattern { actions: vec![Action::Change], things: vec![thing], ..Pattern::default() });
            for (word, _) in mentions {
                // Where prose names the path and the verb is not understood, the check has not passed.
                let is_unclear = approach.words[word].origin == Origin::Prose
                    && approach.words[word].is_meant()
                    && approach
                        .verb_of(word)
                        .is_none_or(|verb| !verb.is(Tags::READ | Tags::KEEP | Tags::USE | Tags::WRITE));
                let found = changed.binary_search_by_key(&word, |&(at, _)| at).ok().map(|position| changed[position].1);
                if let Some(fit) = found.or(is_unclear.then_some(Fit::Doubtful)) {
                    at_word(word, fit, format!("it changes a path that `{text}` forbids"));
                }
            }
        }
        for (text, pattern) in &self.commands {
            for command in approach.runs_of(pattern.program()).filter(|command| pattern.matches(&command.run)) {
                match approach.words[command.word].stance {
                    Stance::Proposed => at_word(command.word, Fit::Sure, format!("it runs `{text}`")),
                    Stance::Stated => at_word(command.word, Fit::Doubtful, format!("it runs `{text}`")),
                    _ => {}
                }
            }
            for word in approach.unread_commands(pattern) {
                let fit = if approach.words[word].stance == Stance::Proposed && approach.introduces(word) {
                    Fit::Sure
                } else {
                    Fit::Doubtful
                };
                at_word(word, fit, format!("it runs `{text}`"));
            }
        }
        for regex in &self.patterns {
            let reason = format!("it matches the forbidden pattern `{regex}`");
            hits.extend(matches(regex, approach).into_iter().map(|evidence| ExactHit {
                word: None,
                fit: Fit::Sure,
                reason: reason.clone(),
                evidence,
            }));
        }
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.fit));
        hits
    }
}

impl Approach<'_> {
    /// Whether a command has the match at `offset` only as what it searches for, which is how it gets removed.
    fn searches_for(&self, regex: &Regex, offset: usize) -> bool {
        let is_search = |run: &Invocation| {
            let (Some((sought, files)), true) = (run.words.split_first(), run.span.contains(&offset)) else {
                return false;
            };
            let mut files = files.iter().chain(run.files.iter().map(|file| &file.path));
            offset > run.span.start && regex.is_match(sought) && !files.any(|file| regex.is_match(file))
        };
        let mut searches = ["grep", "rg", "ag"].into_iter().flat_map(|program| self.runs_of(program)).take(MAX_MATCHES);
        matches!(self.subject, Subject::Command(..)) && searches.any(|command| is_search(&command.run))
    }

    /// Where prose names a command whose program the tables do not know, so that it was not read as one.
    fn unread_commands(&self, pattern: &CommandPattern) -> Vec<usize> {
        let program = pattern.program();
        let starts_it = |at: &usize| {
            let word = &self.words[*at];
            word.origin == Origin::Prose
                && word.is_meant()
                && word.token.text.split(' ').next().map(crate::paths::file_name) == Some(program)
        };
        let is_read = |at: &usize| self.runs_of(program).any(|command| self.same_thing(command.word, *at));
        let runs_it = |at: &usize| {
            let rest =
                self.words[*at..self.sentence_of(*at).words.end].iter().take_while(|word| word.token.is_content());
            pattern.is_run_by(&rest.map(|word| word.token.written()).collect::<Vec<_>>().join(" "))
        };
        let name = super::english::identifiers(program).next().map(|name| super::english::lexicon().term(name));
        name.into_iter()
            .flat_map(|name| self.with_term(name))
            .filter(starts_it)
            .take(MAX_MATCHES)
            .filter(|at| !is_read(at))
            .filter(runs_it)
            .collect()
    }
}

fn matches(regex: &Regex, approach: &Approach<'_>) -> Vec<Evidence> {
    let Subject::Changes(changes) = approach.subject else {
        let found = regex.find_iter(approach.source).filter(|found| !approach.searches_for(regex, found.start()));
        return found.take(MAX_MATCHES).map(|found| approach.quote(found.range())).collect();
    };
    let lines = changes.iter().flat_map(|change| change.added.iter().map(move |line| (change, line)));
    let matching = lines.filter(|(_, (_, text))| regex.is_match(text)).take(MAX_MATCHES);
    matching.map(|(change, (line, text))| Evidence::in_file(&change.path, *line, text)).collect()
}
