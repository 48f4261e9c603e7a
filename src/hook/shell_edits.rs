//! The patches and file contents that a command line carries. Runs nothing.

use std::ops::Range;

use super::place::{self, Place};
use crate::repo::Edit;
use crate::repo::patch;
use crate::shell::{Access, Invocation, Script};

pub(super) enum Carried {
    Patch(String),
    /// The file with this path holds a patch.
    PatchFile(String),
    Edit(String, Edit),
}

/// What `command` carries, each with the place that its paths start from; and the command without
/// those texts, in which a line that a patch removes would look like one that is proposed.
pub(super) fn split(command: &str, script: &Script, start: &Place) -> (String, Vec<(Place, Carried)>) {
    let (mut found, mut taken, mut place) = (Vec::new(), Vec::<Range<usize>>::new(), start.clone());
    for run in &script.invocations {
        let document = || here_document(command, run.span.start);
        let is_git = run.program == "git" && run.words.first().is_some_and(|word| word == "apply" || word == "am");
        if matches!(&*run.program, "cd" | "pushd") {
            place = place.enter(run.words.first().map_or("~", String::as_str));
        } else if matches!(&*run.program, "apply_patch" | "applypatch") {
            let given = run.words.first().filter(|word| patch::looks_like_patch(word)).cloned();
            let span = envelope(command, run.span.start).or_else(|| envelope(command, 0));
            let text = given.or(span.clone().map(|span| command[span].to_owned()));
            found.extend(text.map(|text| (place.clone(), Carried::Patch(text))));
            taken.extend(span);
        } else if (is_git || run.program == "patch") && applies_forwards(run) {
            // Git's patches name their files from the top of the repository.
            let top = place::repository(&place.current).filter(|_| is_git).map(|top| top.to_string_lossy());
            let from = top.map_or(place.clone(), |top| place.enter(&top));
            let piped_in = run.files.iter().filter(|file| file.access == Access::Read).map(|file| &file.path);
            let named = run.words.iter().skip(usize::from(is_git || !run.has("-i")));
            let files = named.chain(piped_in).map(|file| Carried::PatchFile(place.absolute(file)));
            let body = document().map(|(_, body)| body);
            let inline = body.clone().map(|body| Carried::Patch(command[body].to_owned()));
            found.extend(files.chain(inline).map(|carried| (from.clone(), carried)));
            taken.extend(body);
        } else if matches!(&*run.program, "cat" | "tee")
            && let Some((head, body)) = document()
        {
            let edit =
                if head.contains(">>") || run.has("-a") || run.has("--append") { Edit::Append } else { Edit::Write };
            let before = found.len();
            for file in run.files.iter().filter(|file| file.access == Access::Write) {
                found.push((place.clone(), Carried::Edit(file.path.clone(), edit(command[body.clone()].to_owned()))));
            }
            // What is piped on may yet be run.
            taken.extend((found.len() > before && !head.contains('|')).then_some(body));
        }
    }
    // Where the parser sees a command, the text is no mere document, and the gate must see it too.
    taken.retain(|span| !script.invocations.iter().any(|run| span.contains(&run.span.start)));
    taken.sort_by_key(|span| span.start);
    let (mut rest, mut at) = (String::new(), 0);
    for span in taken {
        rest.push_str(&command[at..span.start.max(at)]);
        at = at.max(span.end);
    }
    (rest + &command[at..], found)
}

/// Whether `git apply` or `patch` adds the patch's added lines, and does not just report on them or take them out.
fn applies_forwards(run: &Invocation) -> bool {
    let only_reports = ["--stat", "--numstat", "--summary"].iter().any(|flag| run.has(flag)) && !run.has("--apply");
    !(run.is_rehearsal() || only_reports || run.spells("-R") || run.has("--reverse"))
}

/// The first `*** Begin Patch` envelope from `start` on.
fn envelope(command: &str, start: usize) -> Option<Range<usize>> {
    let begin = start + command.get(start..)?.find(patch::BEGIN)?;
    let end = command[begin..].find(&format!("\n{}", patch::END)).map(|at| begin + at + 1 + patch::END.len());
    Some(begin..end.unwrap_or(command.len()))
}

/// The rest of the line from `start`, and the here-document that the command there opens.
fn here_document(command: &str, start: usize) -> Option<(&str, Range<usize>)> {
    let head = command.get(start..)?.split_once('\n')?.0;
    let (before, after) = head.split_once("<<").filter(|(_, after)| !after.starts_with('<'))?;
    if before.contains(['|', ';']) || before.contains("&&") {
        return None;
    }
    let word = after.trim_start_matches(['-', ' ']).split([' ', '>', '|', ';', '&', ')']).next()?;
    let (marker, first) = (word.trim_matches(['\'', '"', '\\']), start + head.len() + 1);
    let lines = command[first..].split_inclusive('\n');
    let length: usize = lines.take_while(|line| line.trim_matches(['\t', '\n']) != marker).map(str::len).sum();
    Some((head, first..first + length))
}
