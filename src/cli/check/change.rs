//! The change that `check` is asked about: since a revision, staged, or in a patch.

use std::path::Path;
use std::time::Duration;

use crate::cli::context::Context;
use crate::cli::settings::variable;
use crate::cli::{Failure, Result};
use crate::gate::Policy;
use crate::repo::patch::{self, Patch};
use crate::repo::{Change, Comparison, Git, RepoError};
use crate::waiver;

/// A change, and its two ends where those are known.
pub(super) struct Asked {
    pub(super) change: Change,
    pub(super) ends: Option<Comparison>,
}

impl Asked {
    pub(super) fn since(git: &Git, revision: &str) -> Result<Self> {
        if revision == "-" {
            let unreadable = |error| Failure::failed(format!("cannot read standard input: {error}"));
            return Ok(Self::of_patch(git, Patch::parse(&patch::read(std::io::stdin().lock()).map_err(unreadable)?)?));
        }
        match Comparison::since(git, revision) {
            Err(RepoError::UnknownRevision(_)) if Path::new(revision).exists() => {
                let hint =
                    format!("`git diff HEAD -- {} | agents check --diff -` checks its tracked files", quoted(revision));
                Err(Failure::failed(format!("{revision} is a path, and --diff takes a revision")).hint(hint))
            }
            Err(error @ RepoError::Shallow(_)) => {
                Err(Failure::failed(error)
                    .hint("`git fetch --unshallow` brings the history; in CI, check out all of it"))
            }
            ends => Self::between(ends?),
        }
    }

    /// The pre-commit framework names a range in these variables, and then nothing is staged.
    pub(super) fn staged(git: &Git) -> Result<Self> {
        match variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF")) {
            Some((from, to)) => Self::since(git, &format!("{from}..{to}")),
            None => Self::between(Comparison::staged(git)?),
        }
    }

    /// Prose beside a patch would go unread, and so must not get the patch's verdict.
    pub(super) fn in_file(git: &Git, text: &str) -> Result<Self> {
        let patch = Patch::parse(text)?;
        match patch.first_stray_line {
            None => Ok(Self::of_patch(git, patch)),
            Some(line) => {
                Err(Failure::failed(format!("the file starts as a patch, but line {line} is not part of one"))
                    .hint("check the patch with `agents check --diff -`, and the prose on its own"))
            }
        }
    }

    fn of_patch(git: &Git, patch: Patch) -> Self {
        Self { change: patch.change(&git.working_copy()), ends: None }
    }

    fn between(ends: Comparison) -> Result<Self> {
        Ok(Self { change: ends.change()?, ends: Some(ends) })
    }

    /// Adds what only a change between two known ends has: commits, and perhaps files that programs can be run on.
    pub(super) fn prepare(&mut self, context: &Context, policy: &mut Policy) -> Result<()> {
        let Some(ends) = &self.ends else { return Ok(()) };
        policy.commits = ends.commits_saying(waiver::KEYWORD)?;
        if ends.ends_on_disk()? {
            self.change.testbed = context.settings.testbed(&context.copy.root, Duration::MAX);
        }
        Ok(())
    }
}

pub(super) fn quoted(path: &str) -> std::borrow::Cow<'_, str> {
    shlex::try_quote(path).unwrap_or(path.into())
}
