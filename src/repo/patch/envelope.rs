//! The patch format of Codex's `apply_patch`, whose hunks have neither counts nor line numbers.

use super::section::{Parsed, PatchError, Section};
use crate::paths;

pub(crate) const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

/// Models often leave the envelope inside the `<<EOF` of a shell command, which Codex forgives.
pub(super) fn opens(patch: &str) -> bool {
    let mut lines = patch.trim_start().lines().map(str::trim);
    lines.next().is_some_and(|first| first == BEGIN || (first.contains("<<") && lines.next() == Some(BEGIN)))
}

pub(super) fn parse(patch: &str) -> Parsed {
    let mut sections = Vec::<Section>::new();
    let mut lines = patch.lines().zip(1..).skip_while(|(text, _)| text.trim() != BEGIN).skip(1).peekable();
    while let Some((text, line)) = lines.next() {
        // Inside an update, a line that starts with a space is context, whatever it looks like.
        let is_update = sections.last().is_some_and(|last| last.old.is_some() && last.new.is_some());
        let bare = if is_update { text.trim_end() } else { text.trim() };
        if bare == END || (text.trim() == END && lines.peek().is_none()) {
            let stray = lines.clone().find(|(text, _)| text.contains(char::is_alphabetic)).map(|(_, line)| line);
            let more = lines.find(|(text, _)| text.starts_with(['+', '*']));
            let past = |(_, line)| Err(PatchError { line, problem: "this line is past the end of the patch" });
            return more.map_or(Ok((sections, stray)), past);
        }
        read_line(&mut sections, text, bare, is_update).map_err(|problem| PatchError { line, problem })?;
    }
    Err(PatchError { line: patch.lines().count(), problem: "the patch ends without `*** End Patch`" })
}

fn read_line(sections: &mut Vec<Section>, text: &str, bare: &str, is_update: bool) -> Result<(), &'static str> {
    let file = |name: &str| {
        let path = paths::join("", name.trim());
        if path.is_empty() { Err("this header names no file") } else { Ok(Some(path)) }
    };
    let open = Section { hunks: vec![Default::default()], ..Section::default() };
    let header = bare.strip_prefix("*** ").and_then(|header| header.split_once(':'));
    match (header, sections.last_mut().filter(|last| last.new.is_some())) {
        (Some(("Add File", name)), _) => sections.push(Section { new: file(name)?, may_overwrite: true, ..open }),
        (Some(("Delete File", name)), _) => sections.push(Section { old: file(name)?, is_unshown: true, ..open }),
        (Some(("Update File", name)), _) => sections.push(Section { old: file(name)?, new: file(name)?, ..open }),
        (Some(("Move to", name)), Some(last)) if is_update => last.new = file(name)?,
        (_, Some(last)) if is_update && text.starts_with("@@") => {
            last.hunks.pop_if(|hunk| *hunk == Default::default());
            last.hunks.push(Default::default());
        }
        (_, Some(last)) if text.starts_with('+') => last.push_line(text),
        (_, Some(last)) if is_update && (text.is_empty() || text.starts_with([' ', '-'])) => last.push_line(text),
        _ if bare.is_empty() || (is_update && bare == "*** End of File") => {}
        _ => return Err("this is neither a header nor a line of the file before it"),
    }
    Ok(())
}
