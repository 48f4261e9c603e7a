//! A repository's trees, and the change between two of them. Knows no invariant and no database, and writes nothing
//! into the repository.

mod baseline;
mod change;
mod checkout;
mod compare;
mod edit;
mod git;
mod history;
mod log;
pub(crate) mod patch;
mod progress;
mod status;
mod testbed;
mod text;
mod tree;

pub(crate) use baseline::Baseline;
pub(crate) use change::{Change, ChangeKind, FileChange, Hunk, surplus};
pub(crate) use checkout::{WorkingCopy, current_branch, discover};
pub(crate) use compare::Comparison;
pub(crate) use edit::{Edit, Replacement};
pub(crate) use git::{Git, RepoError};
pub(crate) use history::{Commit, History, commit_of_line};
pub(crate) use log::Logged;
pub(crate) use progress::Progress;
pub(crate) use testbed::{Testbed, Trial, WITHIN_CHECK};
pub(crate) use text::FileText;
pub(crate) use tree::Tree;
