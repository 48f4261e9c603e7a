//! What a planner is shown of a repository: its folders, and the files and definitions that bear on a goal. Calls no
//! model, and takes in nothing that git does not track.

mod digest;
mod folders;
mod query;
mod ranking;
mod screen;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::invariant::{Invariant, InvariantError};
use crate::paths::file_name;
use crate::repo::{Git, RepoError};
use crate::text::{self, TextError};
use query::Query;
use ranking::{MAX_FILE_BYTES, is_under};
use screen::{Screen, Withheld};

/// This many files come with many of their definitions, and the rest with a few.
const LEADING_FILES: usize = 10;
const MAX_FILES: usize = 30;
const RANKED: &str = "\nFiles that bear on the goal, the likeliest first, with some of their lines:\n";

pub(crate) struct Brief<'a> {
    /// The top of the checkout, with no link in it.
    pub(crate) root: &'a Path,
    pub(crate) goal: &'a str,
    /// From the root: files to show whole, and folders whose files come first.
    pub(crate) named: &'a [String],
    /// In bytes.
    pub(crate) budget: usize,
    pub(crate) rules: Vec<Invariant>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SurveyError {
    #[error("{0} does not exist")]
    Missing(String),
    #[error("git does not track {0} as a file of this repository, and only tracked files are sent")]
    Untracked(String),
    #[error("{path} is not sent, because {why}")]
    Withheld { path: String, why: Withheld },
    #[error("cannot send {path}: {source}")]
    Unreadable { path: String, source: TextError },
    #[error("{path} is too large: only {room} bytes are left of the context's budget of {budget}")]
    TooLarge { path: String, room: usize, budget: usize },
    #[error(transparent)]
    Repo(#[from] RepoError),
    #[error("an invariant is damaged: {0}")]
    Invariant(#[from] InvariantError),
}

#[derive(Serialize)]
pub(crate) struct Survey {
    pub(crate) budget: usize,
    /// In the order of the text.
    pub(crate) files: Vec<ShownFile>,
    /// Never longer than the budget.
    #[serde(skip)]
    pub(crate) text: String,
    #[serde(skip)]
    tracked: Vec<String>,
    #[serde(skip)]
    screen: Screen,
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Serialize)]
pub(crate) struct ShownFile {
    pub(crate) path: String,
    /// Whether it is all of the text, or a digest.
    pub(crate) whole: bool,
    pub(crate) bytes: usize,
}

impl Survey {
    pub(crate) fn of(brief: Brief<'_>) -> Result<Self, SurveyError> {
        let Brief { root, goal, named, budget, rules } = brief;
        let (tracked, screen) = (Git::at(root).tracked_files()?, Screen::new(rules)?);
        let mut survey = Self { budget, files: Vec::new(), text: String::new(), tracked, screen, root: root.into() };
        let (folders, files): (Vec<_>, Vec<_>) =
            named.iter().partition(|named| survey.tracked.iter().any(|path| is_under(path, named)));
        files.into_iter().try_for_each(|path| survey.add_whole(path))?;
        let may_name = |path: &str| survey.screen.path(path).is_ok();
        let outline = folders::outline(&survey.tracked, survey.room() / 6, &may_name);
        survey.text.insert_str(0, &outline);
        survey.add_ranked(&Query::new(goal), &folders);
        Ok(survey)
    }

    /// A file that may be shown and has the same name as `path`, if there is just one.
    pub(crate) fn namesake(&self, path: &str) -> Option<&str> {
        let mut alike = self.tracked.iter().filter(|other| *other != path && file_name(other) == file_name(path));
        alike.next().filter(|other| alike.next().is_none() && self.read(other).is_ok()).map(String::as_str)
    }

    fn room(&self) -> usize {
        self.budget - self.text.len()
    }

    fn add(&mut self, path: &str, part: &str, whole: bool) {
        self.text.push_str(part);
        self.files.push(ShownFile { path: path.to_owned(), whole, bytes: part.len() });
    }

    fn shows(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path == path)
    }

    fn add_whole(&mut self, path: &str) -> Result<(), SurveyError> {
        if self.shows(path) {
            return Ok(());
        }
        let part = format!("\n==> {path} (all of it)\n{}\n", self.read(path)?.trim_end());
        if part.len() > self.room() {
            return Err(SurveyError::TooLarge { path: path.to_owned(), room: self.room(), budget: self.budget });
        }
        self.add(path, &part, true);
        Ok(())
    }

    fn add_ranked(&mut self, query: &Query, first_folders: &[&String]) {
        let Some(room) = self.room().checked_sub(RANKED.len()) else { return };
        let ranking = ranking::rank(&self.root, &self.tracked, query, first_folders);
        let readable = |path: &&str| {
            let text = self.read(path).inspect_err(|why| tracing::trace!("{why}")).ok()?;
            Some(((*path).to_owned(), text))
        };
        let unshown = ranking.paths.iter().filter(|path| !self.shows(path));
        let chosen: Vec<_> = unshown.filter_map(readable).take(MAX_FILES).collect();
        // The leading files share two thirds of the room, and the others the rest.
        let allowance = |position| if position < LEADING_FILES { room / 15 } else { room / 60 };
        let digest = |(position, (path, text)): (usize, &(String, String))| {
            digest::of(path, text, query, &ranking.weights, allowance(position))
        };
        let parts: Vec<_> = chosen.par_iter().enumerate().map(digest).collect();
        self.text.push_str(if parts.is_empty() { "" } else { RANKED });
        for ((path, _), part) in chosen.iter().zip(parts) {
            if part.len() > self.room() {
                break;
            }
            self.add(path, &part, false);
        }
    }

    /// The one way by which a file's text gets in.
    fn read(&self, path: &str) -> Result<String, SurveyError> {
        let (file, owned) = (self.root.join(path), || path.to_owned());
        let real = file.canonicalize().map_err(|_| SurveyError::Missing(owned()))?;
        // A link in the place of a tracked file, or of its folder, leads to something that is not tracked.
        if real != file || !real.is_file() || !self.tracked.iter().any(|tracked| tracked == path) {
            return Err(SurveyError::Untracked(owned()));
        }
        let withheld = |why| SurveyError::Withheld { path: owned(), why };
        self.screen.path(path).map_err(withheld)?;
        let text = text::read_file(&file, MAX_FILE_BYTES.max(self.budget))
            .map_err(|source| SurveyError::Unreadable { path: owned(), source })?;
        self.screen.text(&text).map_err(withheld)?;
        Ok(text)
    }
}
