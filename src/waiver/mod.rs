//! Which violations a person has allowed: by a waiver in the database, a comment or a commit's trailer. Stores nothing,
//! and waives no locked invariant.

mod comment;
mod marker;
mod reach;

pub(crate) use marker::{KEYWORD, Marker};

use crate::evaluate::InvariantEvaluator;
use crate::id::Id;
use crate::invariant::{Excuse, InvariantError, Report, Status, Verdict};
use crate::paths::literal_glob;
use crate::repo::{Change, Logged};
use crate::store::Waiver;
use crate::subject::Subject;

pub(crate) struct Waivers<'a> {
    pub(crate) stored: &'a [Waiver],
    /// The commits of the change, for their trailers, each with what has changed after it.
    pub(crate) commits: &'a [(Logged, Change)],
    /// What an agent is not held to now: an invariant, in a file or in all.
    pub(crate) excused: &'a [(Id, Option<String>)],
    /// Whether a comment counts that the change itself adds. An agent's does not.
    pub(crate) takes_new_comments: bool,
}

/// A waiver of one invariant, for some paths or, with none, for all.
struct Allowance {
    paths: Vec<String>,
    excuse: Excuse,
}

impl Waivers<'_> {
    /// Waives each violation that is allowed in all of its places, and takes the allowed places out of the others.
    pub(crate) fn apply(
        &self,
        rules: &InvariantEvaluator,
        subject: Subject<'_>,
        report: &mut Report,
    ) -> Result<(), InvariantError> {
        for verdict in report.verdicts.iter_mut() {
            comment::apply(verdict, subject, self.takes_new_comments);
            if verdict.status == Status::Violated {
                self.allow(rules, subject, verdict)?;
            }
        }
        Ok(())
    }

    /// Tries those that last together, and only then spends one that serves once.
    fn allow(
        &self,
        rules: &InvariantEvaluator,
        subject: Subject<'_>,
        verdict: &mut Verdict,
    ) -> Result<(), InvariantError> {
        let all = self.of(verdict)?;
        let (single, lasting): (Vec<_>, Vec<_>) = all.iter().partition(|allowance| allowance.excuse.once);
        for spent in std::iter::once(None).chain(single.into_iter().map(Some)) {
            let tried: Vec<_> = lasting.iter().copied().chain(spent).collect();
            let everywhere = tried.iter().copied().find(|allowance| allowance.paths.is_empty());
            let nearest = tried.iter().copied().find(|allowance| reach::has_a_place(&allowance.paths, verdict));
            let Some(named) = spent.or(everywhere).or(nearest).or(tried.first().copied()) else { continue };
            let paths: Vec<_> = tried.iter().flat_map(|allowance| allowance.paths.clone()).collect();
            let mut rest = if everywhere.is_some() { None } else { reach::outside(&paths, rules, subject, verdict)? };
            rest.iter_mut().for_each(|rest| comment::apply(rest, subject, self.takes_new_comments));
            match rest.filter(|rest| rest.status == Status::Violated) {
                Some(rest) if spent.is_none() => *verdict = rest,
                Some(_) => {}
                None => {
                    verdict.waive(named.excuse.clone());
                    break;
                }
            }
        }
        Ok(())
    }

    fn of(&self, verdict: &Verdict) -> Result<Vec<Allowance>, InvariantError> {
        let rule = &verdict.invariant;
        let stored =
            self.stored.iter().filter(|waiver| waiver.holds_here && waiver.invariant_id == rule.id.to_string());
        let stored = stored.map(|Waiver { id, reason, paths, once, actor, .. }| Allowance {
            paths: paths.clone(),
            excuse: Excuse {
                by: format!("waiver {id} of {actor}"),
                reason: reason.clone(),
                id: Some(*id),
                once: *once,
            },
        });
        // Oldest first: of two globs for one file, the last decides.
        let trailers =
            self.commits.iter().rev().filter_map(|(commit, later)| by_trailer(commit, later, verdict).transpose());
        let trailers = trailers.collect::<Result<Vec<_>, _>>()?;
        let earlier = self.excused.iter().filter(|(id, _)| *id == rule.id).map(|(_, file)| Allowance {
            paths: file.iter().map(|file| literal_glob(file)).collect(),
            excuse: Excuse {
                by: "the user".to_owned(),
                reason: "it was let through".to_owned(),
                id: None,
                once: false,
            },
        });
        // A locked rule that asks still takes the answer.
        Ok(earlier.chain(trailers.into_iter().chain(stored).filter(|_| !rule.locked)).collect())
    }
}

/// The lines of a change's texts and messages that have the keyword and waive nothing: a name is wrong, or a reason
/// is missing.
pub(crate) fn idle_markers<'a>(change: &'a Change, commits: &'a [(Logged, Change)], report: &Report) -> Vec<&'a str> {
    let blocked: Vec<_> = report.blocking().flat_map(Verdict::places).filter_map(|place| place.file.as_ref()).collect();
    let added = change.files.iter().filter(|file| blocked.contains(&&file.path)).flat_map(|file| file.added_lines());
    let lines = added.map(|(_, line)| line).chain(commits.iter().flat_map(|(commit, _)| commit.message.lines()));
    let names_a_rule = |marker: Marker<'_>| report.verdicts.iter().any(|verdict| marker.names(&verdict.invariant));
    lines
        .filter(|line| line.to_ascii_lowercase().contains(KEYWORD) && !Marker::in_line(line).is_some_and(names_a_rule))
        .collect()
}

/// A trailer speaks for the files of its commit or, on an empty commit, for all. It does not for a file in which the
/// rule is broken again `later`.
fn by_trailer(commit: &Logged, later: &Change, verdict: &Verdict) -> Result<Option<Allowance>, InvariantError> {
    let mut markers = commit.message.lines().filter_map(Marker::in_line);
    let Some(marker) = markers.find(|marker| marker.start == 0 && marker.names(&verdict.invariant)) else {
        return Ok(None);
    };
    let again = InvariantEvaluator::new(vec![verdict.invariant.clone()])?.evaluate_subject(Subject::Change(later))?;
    let again: Vec<_> = again
        .verdicts
        .iter()
        .filter(|own| own.status == Status::Violated)
        .flat_map(Verdict::places)
        .filter_map(|place| place.file.as_ref())
        .collect();
    let mut paths: Vec<_> = commit.paths.iter().map(|path| literal_glob(path)).collect();
    paths.extend((paths.is_empty() && !again.is_empty()).then(|| "*".to_owned()));
    paths.extend(again.into_iter().map(|path| format!("!{}", literal_glob(path))));
    Ok(Some(Allowance { paths, excuse: marker.excuse(format!("commit {:.8}", commit.id)) }))
}
