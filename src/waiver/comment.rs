//! A marker in a comment on the line of a finding, or in the comments right above it.

use super::marker::Marker;
use crate::check::{Syntax, language_of};
use crate::invariant::{Evidence, Excuse, Invariant, MAX_HITS, Status, Verdict};
use crate::repo::{FileChange, FileText};
use crate::subject::Subject;

/// How comments start, for the files that have no grammar.
const OPENERS: [&str; 9] = ["//", "/*", "#", "--", "<!--", ";", "%", "*", "(*"];

pub(super) fn apply(verdict: &mut Verdict, subject: Subject<'_>, takes_new: bool) {
    let Subject::Change(change) = subject else { return };
    // At the limit there may be further places, which nobody has looked at.
    if verdict.status != Status::Violated || verdict.invariant.locked || verdict.places().count() >= MAX_HITS {
        return;
    }
    let (mut excuses, mut rest) = (Vec::new(), Vec::new());
    for place in verdict.places() {
        let mut versions = change.files.iter().filter(|file| Some(&file.path) == place.file.as_ref());
        match versions.next().and_then(|file| excuse(&verdict.invariant, file, place, takes_new)) {
            Some(excuse) => excuses.push(excuse),
            None => rest.push(place.clone()),
        }
    }
    let mut rest = rest.into_iter();
    match (rest.next(), excuses.into_iter().next()) {
        (None, Some(excuse)) => verdict.waive(excuse),
        (first, _) => (verdict.evidence, verdict.more_evidence) = (first, rest.collect()),
    }
}

fn excuse(rule: &Invariant, file: &FileChange, place: &Evidence, takes_new: bool) -> Option<Excuse> {
    let own = place.line?;
    let known = file.after().lines().filter_map(|(number, line)| Some((number?, line)));
    let upwards: Vec<_> = known.take_while(|(number, _)| *number <= own).collect();
    let is_beside = |(distance, (number, line)): &(usize, (usize, &str))| {
        number + distance == own && (*distance == 0 || is_comment(line))
    };
    upwards.into_iter().rev().enumerate().take_while(is_beside).find_map(|(_, (number, line))| {
        let marker = Marker::in_line(line).filter(|marker| marker.names(rule))?;
        let counts = speaks_for(&marker, own, file, takes_new) && is_in_comment(file, number, &line[..marker.start]);
        counts.then(|| marker.excuse(format!("a comment at {}:{number}", file.path)))
    })
}

/// An old marker follows its line when that is edited, and does not pass to another that is put in between.
fn speaks_for(marker: &Marker<'_>, number: usize, file: &FileChange, takes_new: bool) -> bool {
    let (old, new) = (marked_lines(marker, file.before()), marked_lines(marker, file.after()));
    let own = file.after().lines().find(|(own, _)| *own == Some(number)).map(|(_, line)| line.trim());
    let is_kept = |line: &&str| Some(*line) == own || file.after().lines().all(|(_, other)| other.trim() != *line);
    (takes_new && new.len() > old.len()) || old.iter().any(is_kept)
}

/// For each such marker in a text, the line that it is about.
fn marked_lines<'a>(marker: &Marker<'_>, text: &'a FileText) -> Vec<&'a str> {
    let lines: Vec<_> = text.lines().map(|(_, line)| line.trim()).collect();
    let places =
        (0..lines.len()).filter(|&at| Marker::in_line(lines[at]).is_some_and(|other| other.says_the_same_as(marker)));
    places.map(|at| *lines[at..].iter().find(|line| !is_comment(line)).unwrap_or(&lines[at])).collect()
}

fn is_comment(line: &str) -> bool {
    OPENERS.iter().any(|opener| line.trim_start().trim_start_matches('{').starts_with(opener))
}

/// `before` is the line up to the marker.
fn is_in_comment(file: &FileChange, number: usize, before: &str) -> bool {
    let by_grammar = || {
        let text = file.after().whole().ok()?;
        let start: usize = text.split_inclusive('\n').take(number - 1).map(str::len).sum();
        Some(Syntax::parse(text, language_of(&file.path)?, None).ok()?.is_in_comment(start + before.len()))
    };
    by_grammar().unwrap_or_else(|| OPENERS.iter().any(|opener| before.trim_end().ends_with(opener)))
}
