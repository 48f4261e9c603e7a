//! Past commits along the first parents, each with its change.

use std::io::{Seek, Write};

use super::change::Change;
use super::compare::{LISTING, entries};
use super::git::{Git, RepoError, Result, run};

#[derive(Debug, Clone)]
pub(crate) struct Commit {
    pub(crate) id: String,
    /// The name and the address.
    pub(crate) author: String,
    pub(crate) subject: String,
}

/// The newest commits first.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) commits: Vec<(Commit, Change)>,
    /// Whether a shallow clone ends before as many commits as were asked for.
    pub(crate) is_cut_short: bool,
}

impl History {
    pub(crate) fn last(git: &Git, count: usize) -> Result<Self> {
        if git.commit("HEAD")?.is_none() {
            return Ok(Self::default());
        }
        let format = "--format=%H%x00%P%x00%an <%ae>%x00%s";
        let limit = format!("--max-count={}", count.min(i32::MAX as usize));
        let log = git.answer(&["rev-list", "--first-parent", "--no-commit-header", format, &limit, "HEAD", "--"])?;
        let mut commits: Vec<_> = log.split('\n').filter_map(read_commit).collect();
        // The oldest commit of a shallow clone would seem to create every file.
        let has_no_parent = commits.last().is_some_and(|(_, parent)| parent.is_empty());
        let is_cut_short = has_no_parent && git.answer(&["rev-parse", "--is-shallow-repository"])? == "true";
        commits.truncate(commits.len() - usize::from(is_cut_short));

        let pairs: String = commits
            .iter()
            .map(|(commit, parent)| format!("{}\n", [&*commit.id, parent].join(" ").trim_end()))
            .collect();
        let input = || {
            let mut file = tempfile::tempfile()?;
            file.write_all(pairs.as_bytes()).and_then(|()| file.rewind()).map(|()| file)
        };
        let mut diff = git.command(["diff-tree", "-r", "--root", "--always", "--stdin"]);
        let listing = run(diff.args(LISTING).stdin(input().map_err(RepoError::Scratch)?))?;
        let mut fields = listing.split(|&byte| byte == 0).peekable();
        let with_change = |(commit, _)| {
            // Each commit's id comes before its entries.
            fields.next();
            let files = entries(&mut fields).into_iter().flat_map(|entry| entry.changes(git, false)).collect();
            (commit, Change::whole(files))
        };
        Ok(Self { commits: commits.into_iter().map(with_change).collect(), is_cut_short })
    }
}

/// A commit, and its first parent.
fn read_commit(line: &str) -> Option<(Commit, &str)> {
    let [id, parents, author, subject] = line.splitn(4, '\0').collect::<Vec<_>>()[..] else { return None };
    let commit = Commit { id: id.to_owned(), author: author.to_owned(), subject: subject.to_owned() };
    Some((commit, parents.split(' ').next()?))
}

/// The first-parent commit that gave a line of the working copy its words; all zeros if none has yet.
pub(crate) fn commit_of_line(git: &Git, path: &str, line: usize) -> Option<String> {
    let range = format!("-L{line},{line}");
    // Git fails on a file that it does not track, whose lines have no age.
    let blame = git.answer(&["blame", "--first-parent", "-w", "--porcelain", &range, "--", path]).ok()?;
    blame.split(' ').next().map(str::to_owned)
}
