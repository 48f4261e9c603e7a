//! How `cd` and its like move a script from folder to folder. Looks at no disk.

use super::effect::{Access, FileEffect};
use super::folder::Folder;
use super::git;
use super::invocation::Invocation;
use crate::paths;

/// No real folder is this deep, and a script of nothing but `cd` would otherwise grow it without end.
const MAX_FOLDER_BYTES: usize = 1024;
const MAX_PUSHED: usize = 16;

/// The folder that a script has got to, and those that it can go back to.
#[derive(Debug, Clone, Default)]
pub(super) struct Trail {
    pub(super) folder: Folder,
    /// Whether the folder is only a guess, as it is after `cd "$DIR"`.
    pub(super) is_lost: bool,
    /// Whether this is on another machine.
    pub(super) is_remote: bool,
    /// Each with whether it was a guess.
    previous: Option<(String, bool)>,
    pushed: Vec<(String, bool)>,
}

impl Trail {
    pub(super) fn new(folder: Folder) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Goes where `run` leaves the shell.
    pub(super) fn follow(&mut self, run: &Invocation) {
        // Under `sudo` or `env` it is a program, which cannot move the shell.
        if !run.setting.iter().all(|wrapper| matches!(&**wrapper, "builtin" | "command" | "time")) {
            return;
        }
        if run.program == "pushd" {
            self.remember();
        }
        match (&*run.program, run.words.first().map(String::as_str)) {
            ("cd" | "pushd", Some("-")) => self.go_back(),
            ("cd", None) => self.enter("~", true),
            ("cd" | "pushd", Some(path)) => self.enter(path, run.is_written_out(path) && !path.starts_with('+')),
            ("popd", None) => self.recall(),
            ("pushd" | "popd", _) => self.is_lost = true,
            _ => {}
        }
    }

    /// Goes to the folder that the flags of `run` name, in which the command that it wraps runs too, and tells it where it is.
    pub(super) fn settle(&mut self, run: &mut Invocation) {
        let by_git = git::global_values(run, "-C");
        let by_flag = run.flags.iter().filter(|flag| {
            matches!(&*flag.name, "--chdir" | "--directory" | "--dir" | "--cwd")
                && (run.wraps || run.program == "patch")
        });
        for path in by_git.chain(by_flag.filter_map(|flag| flag.value.as_deref())) {
            self.enter(path, run.is_written_out(path));
        }
        run.folder = self.folder.locate(".");
        run.branches = self.branch().map(|branch| vec![branch.to_owned()]);
        // `./deploy.sh`, perhaps after a wrapper.
        let own_path = run.spelled.first().filter(|path| path.contains('/') && !paths::is_absolute(path));
        run.files.extend(own_path.map(|path| FileEffect { access: Access::Run, path: self.folder.locate(path) }));
    }

    fn enter(&mut self, path: &str, is_written_out: bool) {
        let mut current = paths::join(&self.folder.current, path);
        current.truncate(current.floor_char_boundary(MAX_FOLDER_BYTES));
        let is_plain = is_written_out && !path.contains(['*', '?']) && current.len() < MAX_FOLDER_BYTES;
        self.go(Some((current, !is_plain || (self.is_lost && !paths::is_absolute(path)))));
    }

    /// `cd -`.
    fn go_back(&mut self) {
        self.go(self.previous.clone());
    }

    fn remember(&mut self) {
        self.pushed.push((self.folder.current.clone(), self.is_lost));
        self.pushed.drain(..self.pushed.len().saturating_sub(MAX_PUSHED));
    }

    fn recall(&mut self) {
        let last = self.pushed.pop();
        self.go(last);
    }

    fn go(&mut self, to: Option<(String, bool)>) {
        let from = (self.folder.current.clone(), self.is_lost);
        (self.folder.current, self.is_lost) = to.unwrap_or((from.0.clone(), true));
        self.previous = Some(from);
    }

    /// Whether it is still in the checkout that it started in. Agents keep their worktrees in that one's folders.
    pub(super) fn is_at_home(&self) -> bool {
        let below = self.folder.locate(".");
        let is_apart = |part: &str| part.starts_with('.') || part.contains("worktree");
        !self.is_lost && !self.is_remote && !paths::is_absolute(&below) && !below.split('/').any(is_apart)
    }

    fn branch(&self) -> Option<&str> {
        self.folder.branch.as_deref().filter(|_| self.is_at_home())
    }

    /// What a variable or a substitution that asks for the place or the branch comes to.
    pub(super) fn answer(&self, hole: &str) -> Option<String> {
        let command = hole.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')')).or(hole.strip_prefix('`'));
        let Folder { root, current, .. } = &self.folder;
        let answer = match command.map_or(hole, |command| command.trim_end_matches('`').trim()) {
            "$PWD" | "${PWD}" | "pwd" if !self.is_lost => Some(&**current),
            "git rev-parse --show-toplevel" if self.is_at_home() => Some(&**root),
            "git branch --show-current" | "git rev-parse --abbrev-ref HEAD" => self.branch(),
            _ => None,
        };
        answer.filter(|answer| !answer.is_empty() && !answer.contains(' ')).map(str::to_owned)
    }
}
