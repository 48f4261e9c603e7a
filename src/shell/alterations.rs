//! The texts that a command writes and the patches that it applies. Opens no file.

use super::command::{Redirection, SimpleCommand};
use super::effect::{Access, Alteration, Content, Patching};
use super::files;
use super::folder::Folder;
use super::invocation::Invocation;
use super::printing::is_input;
use super::tools::UPKEEP;

/// `output` is what the command prints.
pub(super) fn by_redirection(
    run: &Invocation,
    command: &SimpleCommand,
    folder: &Folder,
    output: &Content,
) -> Vec<Alteration> {
    let known = command.redirections.iter().filter(|(_, word)| run.is_one_file(&word.text));
    let alterations = known.filter_map(|(kind, word)| {
        let path = folder.locate(&word.text);
        match kind {
            Redirection::Write => Some(Alteration::Write(path, output.clone())),
            Redirection::Append => Some(Alteration::Append(path, output.clone())),
            Redirection::Collect => Some(Alteration::Write(path, Content::Unseen)),
            Redirection::Read | Redirection::Document => None,
        }
    });
    alterations.collect()
}

/// `content_of` tells what a file holds, by its path from the root.
pub(super) fn by_program(run: &Invocation, folder: &Folder, content_of: impl Fn(&str) -> Content) -> Vec<Alteration> {
    let read = |file: &str| if is_input(file) { run.input.clone() } else { content_of(&folder.locate(file)) };
    if let Some(patches) = patches(run, folder, read) {
        return patches.into_iter().map(Alteration::Patch).collect();
    }
    if UPKEEP.lists(&run.program, &run.words) || run.is_rehearsal() {
        return Vec::new();
    }
    if let Some(copies) = copies(run, folder) {
        return copies;
    }
    let touched = files::touched(run).into_iter().filter(|touch| run.is_one_file(&touch.path));
    let alterations = touched.filter_map(|touch| {
        let path = folder.locate(&touch.path);
        Some(match (touch.access, &*run.program) {
            (Access::Delete, _) => Alteration::Delete(path),
            (Access::Create, _) => Alteration::Append(path, Content::of("")),
            (Access::Write, "tee") if run.has("--append") => Alteration::Append(path, run.input.clone()),
            (Access::Write, "tee") => Alteration::Write(path, run.input.clone()),
            (Access::Write, _) if run.has("--in-place") => Alteration::Rewrite(path),
            (Access::Write, _) => Alteration::Write(path, Content::Unseen),
            _ => return None,
        })
    });
    alterations.collect()
}

fn copies(run: &Invocation, folder: &Folder) -> Option<Vec<Alteration>> {
    let operands = match &*run.program {
        "cp" | "mv" => &run.words[..],
        "git" if run.subcommand() == "mv" => &run.words[1..],
        _ => return None,
    };
    let named = run.value("--target-directory").map(|target| (target, operands));
    let (target, sources) = named.or(operands.split_last().map(|(last, sources)| (last.as_str(), sources)))?;
    if !sources.iter().all(|source| run.is_one_file(source)) || !run.is_one_file(target) {
        return None;
    }
    let is_folder = named.is_some() || sources.len() > 1 || target.ends_with('/');
    let copy = |source: &String| {
        let name = if is_folder { crate::paths::file_name(source.trim_end_matches('/')) } else { "" };
        let target = folder.locate(&format!("{target}/{name}"));
        Alteration::Copy { source: folder.locate(source), target, keeps_source: run.program == "cp" }
    };
    Some(sources.iter().map(copy).collect())
}

/// None for a command that applies no patch.
fn patches(run: &Invocation, folder: &Folder, read: impl Fn(&str) -> Content) -> Option<Vec<Patching>> {
    let mut patching = Patching {
        folder: folder.locate("."),
        dropped: run
            .value("--strip")
            .and_then(|count| count.parse().ok())
            .map_or(0, |count: usize| count.saturating_sub(1)),
        is_reversed: run.has("--reverse"),
        ..Patching::default()
    };
    let mut contents: Vec<_> = match (&*run.program, run.subcommand()) {
        ("apply_patch" | "applypatch", _) => run.words.iter().take(1).map(|text| Content::of(text)).collect(),
        ("git", "apply" | "am") => {
            (patching.from_top, patching.prefix) = (true, run.value("--directory").unwrap_or_default().to_owned());
            run.words[1..].iter().map(|file| read(file)).collect()
        }
        ("patch", _) => {
            patching.target =
                run.value("--output").or(run.words.first().map(String::as_str)).map(|file| folder.locate(file));
            run.value("--input").or(run.words.get(1).map(String::as_str)).map(read).into_iter().collect()
        }
        _ => return None,
    };
    contents.extend(contents.is_empty().then(|| run.input.clone()));
    let only_reports = ["--stat", "--numstat", "--summary"].iter().any(|flag| run.has(flag)) && !run.has("--apply");
    contents.retain(|_| !only_reports && !run.is_rehearsal());
    Some(contents.into_iter().map(|content| Patching { content, ..patching.clone() }).collect())
}
