//! What git's arguments mean beyond their spelling: refspecs, paths among revisions, and the branch that is checked out.

use super::invocation::Invocation;

/// Puts a git command in its plainest form, and follows the `checked_out` branch if the command runs in its checkout.
pub(super) fn interpret(run: &mut Invocation, checked_out: &mut Option<String>, is_at_home: bool) {
    if run.subcommand() == "checkout" && !creates_branch(run) {
        take_paths(run);
    }
    let current = run.branches.clone();
    match &*run.subcommand().to_lowercase() {
        "checkout" | "switch" if !run.is_rehearsal() => {
            let created =
                ["-b", "-B", "--create", "--force-create", "--orphan"].into_iter().find_map(|flag| run.value(flag));
            let name = created.or(run.words.get(1).map(String::as_str)).filter(|name| *name != "-");
            run.branches = named(run, name);
            if is_at_home {
                let is_detached = run.has("--detach") || run.has("--track");
                *checked_out = run.branches.iter().flatten().next().filter(|_| !is_detached).cloned();
            }
        }
        "push" => push(run, current),
        "branch" if run.words.len() > 1 && !run.has("--list") => {
            let count = if run.has("--delete") || run.spells("-D") || run.has("--move") { usize::MAX } else { 1 };
            run.branches = named(run, run.words[1..].iter().take(count).map(String::as_str));
            checked_out.take_if(|_| is_at_home && (run.has("--move") || run.spells("-M")));
        }
        "rebase" if run.words.len() > 2 => run.branches = named(run, [&*run.words[2]]),
        "commit" | "merge" | "rebase" | "reset" | "cherry-pick" | "revert" => {
            run.setting.extend(current.into_iter().flatten())
        }
        _ => {}
    }
}

fn named<'a>(run: &Invocation, names: impl IntoIterator<Item = &'a str>) -> Option<Vec<String>> {
    let names =
        names.into_iter().map(|name| (run.is_written_out(name) && !name.contains('*')).then(|| name.to_owned()));
    names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}

fn creates_branch(run: &Invocation) -> bool {
    run.has("-b") || run.has("--orphan")
}

/// `git checkout REV FILE` and `git checkout FILE` restore files. One operand is a file if it looks like no branch.
fn take_paths(run: &mut Invocation) {
    let is_file = |word: &str| {
        let extension = crate::paths::file_name(word).rsplit_once('.').map(|(_, extension)| extension);
        word.ends_with('/')
            || word.starts_with('.')
            || extension
                .is_some_and(|extension| extension != "x" && extension.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    let first = match &run.words[1..] {
        [first, ..] if is_file(first) => 1,
        [_, _, ..] => 2,
        _ => return,
    };
    run.words.splice(..first, ["restore".to_owned()]);
}

/// Leaves of each refspec the branch that it changes.
fn push(run: &mut Invocation, current: Option<Vec<String>>) {
    for position in 2..run.words.len() {
        let refspec = run.words[position].clone();
        match refspec.chars().next() {
            Some('+') => run.add_flag("--force"),
            Some(':') => run.add_flag("--delete"),
            _ => {}
        }
        let target = refspec.rsplit(':').next().unwrap_or_default().trim_start_matches('+');
        run.words[position] = target.trim_start_matches("refs/heads/").to_owned();
    }
    let targets = run.words.get(2..).unwrap_or_default().iter().map(String::as_str);
    let is_head = |target: &&str| target.eq_ignore_ascii_case("HEAD") || *target == "@";
    let pushes_current = targets.clone().any(|target| is_head(&target)) || (run.words.len() < 3 && !run.has("--tags"));
    let others: Vec<_> = targets.filter(|target| !is_head(target) && !target.starts_with("refs/tags/")).collect();
    let others = if others.is_empty() { Some(Vec::new()) } else { named(run, others) };
    let current = if pushes_current { current } else { Some(Vec::new()) };
    let is_unknown = run.has("--all")
        || run.has("--mirror")
        || run.has("--branches")
        || !run.unknown.is_empty() && run.words.len() < 3;
    run.setting.extend(current.iter().flatten().filter(|_| !is_unknown).cloned());
    run.branches = current.zip(others).filter(|_| !is_unknown).map(|(current, others)| [current, others].concat());
}

/// The positions in `spelled` of each `-C` and `-c` before git's subcommand. Its value follows it.
pub(super) fn global_positions(run: &Invocation) -> Vec<usize> {
    let (mut positions, mut at) = (Vec::new(), 1);
    while let Some(flag) = run.spelled.get(at).filter(|word| run.program == "git" && word.starts_with('-')) {
        positions.extend(matches!(&**flag, "-C" | "-c").then_some(at));
        at += 1 + usize::from(matches!(&**flag, "-C" | "-c" | "--git-dir" | "--work-tree"));
    }
    positions
}

pub(super) fn global_values<'a>(run: &'a Invocation, flag: &'a str) -> impl Iterator<Item = &'a str> {
    let positions = global_positions(run).into_iter().filter(move |&at| run.spelled[at] == flag);
    positions.filter_map(|at| run.spelled.get(at + 1)).map(String::as_str)
}
