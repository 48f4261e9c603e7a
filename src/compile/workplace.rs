//! The repository that checks are drafted for, and all that the model is shown of it. Of its files' text that is only
//! what stands around a rule in its instruction file.

use serde_json::{Value, json};

use super::eligibility::keeps_its_examples;
use super::outline::{outline, related};
use crate::invariant::{Details, Invariant, Scope};
use crate::replay::line_of;
use crate::replay::noise::ordinary_history;
use crate::repo::{Git, History, RepoError, WorkingCopy};
use crate::text::excerpt;

const LINES_AROUND: usize = 6;
const MAX_LINE_CHARS: usize = 400;
const SUBJECTS: usize = 8;

pub(crate) struct Workplace {
    pub(super) git: Git,
    pub(super) files: Vec<String>,
    /// How many commits a draft is replayed on.
    pub(crate) commits: usize,
    /// Whether that is fewer than were asked for because the clone is shallow.
    pub(crate) is_cut_short: bool,
    pub(super) overview: Value,
}

impl Workplace {
    /// A folder that is no repository has no files and no history.
    pub(crate) fn of(copy: &WorkingCopy, commits: usize) -> Result<Self, RepoError> {
        let git = Git::at(&copy.root);
        let (mut files, history) = match copy.is_repository {
            true => (git.visible_files()?, ordinary_history(&git, commits)?),
            false => Default::default(),
        };
        // A link may lead out of the repository.
        files.retain(|file| !std::path::Path::new(&copy.root).join(file).is_symlink());
        let subjects: Vec<_> =
            history.commits.iter().take(SUBJECTS).map(|(commit, _)| excerpt(&commit.subject, 100)).collect();
        let overview = json!({"files": outline(&files), "last_commits": subjects});
        Ok(Self { git, files, commits: history.commits.len(), is_cut_short: history.is_cut_short, overview })
    }

    /// Read anew each time, since a history keeps every text that a check has looked at.
    pub(crate) fn history(&self) -> Result<History, RepoError> {
        if self.commits == 0 { Ok(History::default()) } else { History::last(&self.git, self.commits) }
    }

    /// A rule as the model is told of it.
    pub(super) fn describe(&self, rule: &Invariant) -> Value {
        let mut told = essence(rule);
        told["id"] = json!(rule.id);
        let context = [("surroundings", self.surroundings(rule)), ("related_paths", related(&rule.text, &self.files))];
        for (key, lines) in context.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            told[key] = json!(lines);
        }
        told
    }

    /// The lines around a rule in its instruction file, under their heading. They only help, so a source that is gone
    /// or unreadable gives none.
    fn surroundings(&self, rule: &Invariant) -> Vec<String> {
        // A cloned rules file could name any path as a source.
        let source = rule.details.source.as_ref().filter(|source| self.files.contains(source));
        let Some(text) = source.and_then(|source| self.git.working_copy().read(source).ok()?) else {
            return Vec::new();
        };
        let Some(number) = line_of(&rule.text, &text) else { return Vec::new() };
        let lines: Vec<_> = text.lines().collect();
        let (above, near) = lines.split_at(number.saturating_sub(LINES_AROUND + 1));
        let heading = above.iter().rfind(|line| line.starts_with('#'));
        let shown = heading.into_iter().chain(near.iter().take(2 * LINES_AROUND + 1));
        shown.map(|line| excerpt(line, MAX_LINE_CHARS)).filter(|line| !line.is_empty()).collect()
    }
}

/// All of a rule that its draft depends on.
pub(super) fn essence(rule: &Invariant) -> Value {
    let Details { source, paths, except, breaks, keeps, .. } = &rule.details;
    let mut told = json!({"rule": rule.text});
    let has_examples = keeps_its_examples(&rule.details);
    for (key, value, is_told) in [
        ("source", json!(source), source.is_some()),
        ("paths", json!(paths), !paths.is_empty()),
        ("except", json!(except), !except.is_empty()),
        ("must_hit", json!(breaks), has_examples && !breaks.is_empty()),
        ("must_not_block", json!(keeps), has_examples && !keeps.is_empty()),
        ("holds_in", json!("every repository, not only this one"), rule.scope == Scope::Global),
    ] {
        if is_told {
            told[key] = value;
        }
    }
    told
}
