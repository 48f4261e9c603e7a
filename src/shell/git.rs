//! What git's arguments mean beyond their spelling: refspecs, and the branch that is checked out.

use super::invocation::Invocation;

/// Puts a git command in its plainest form, and follows the current `branch` through a script.
pub(super) fn interpret(run: &mut Invocation, branch: &mut Option<String>) {
    match run.words.first().map(|word| word.to_lowercase()).as_deref() {
        Some("checkout" | "switch") => {
            let created = ["-b", "-B", "--create"].into_iter().find_map(|flag| run.value(flag));
            *branch = created.or(run.words.get(1).map(String::as_str)).map(str::to_owned);
        }
        Some("push") => {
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
            if run.words.get(2).is_none_or(|target| target.eq_ignore_ascii_case("HEAD")) {
                run.setting.extend(branch.clone());
            }
        }
        Some("commit" | "merge" | "rebase" | "reset" | "cherry-pick" | "revert") => run.setting.extend(branch.clone()),
        _ => {}
    }
}
