//! The patch format of Codex's `apply_patch`, whose hunks have neither counts nor line numbers.

use super::PatchError;
use crate::invariant::FileChange;
use crate::paths;
use crate::shell::Access;

pub(crate) const BEGIN: &str = "*** Begin Patch";
pub(crate) const END: &str = "*** End Patch";

/// Models often leave the envelope inside the `<<EOF` of a shell command, which Codex forgives.
pub(super) fn opens(patch: &str) -> bool {
    let mut lines = patch.trim_start().lines().map(str::trim);
    lines.next().is_some_and(|first| first == BEGIN || (first.contains("<<") && lines.next() == Some(BEGIN)))
}

/// The changes, and the first line of words after their end.
pub(super) fn parse(patch: &str) -> Result<(Vec<FileChange>, Option<usize>), PatchError> {
    let mut changes = Vec::<FileChange>::new();
    let mut lines = patch.lines().zip(1..).skip_while(|(text, _)| text.trim() != BEGIN).skip(1).peekable();
    // Inside an update, a line that starts with a space is context, whatever it looks like.
    let mut is_update = false;
    while let Some((text, line)) = lines.next() {
        let error = |problem| PatchError { line, problem };
        let bare = if is_update { text.trim_end() } else { text.trim() };
        let file = |name: &str, access| {
            let path = Some(paths::join("", name.trim())).filter(|path| !path.is_empty());
            path.map(|path| FileChange::new(path, access)).ok_or(error("this header names no file"))
        };
        let header = bare.strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match (header, changes.last_mut().filter(|last| last.access != Access::Delete)) {
            _ if bare == END || (text.trim() == END && lines.peek().is_none()) => {
                let rest = lines.clone().find(|(text, _)| text.contains(char::is_alphabetic)).map(|(_, line)| line);
                let more = lines.find(|(text, _)| text.starts_with(['+', '*']));
                let past = |(_, line)| Err(PatchError { line, problem: "this line is past the end of the patch" });
                return more.map_or(Ok((changes, rest)), past);
            }
            (Some((verb @ ("Add File" | "Delete File" | "Update File"), name)), _) => {
                is_update = verb == "Update File";
                let access = if verb == "Add File" { Access::Create } else { Access::Delete };
                changes.push(file(name, if is_update { Access::Write } else { access })?);
            }
            (Some(("Move to", name)), Some(last)) if last.access == Access::Write => {
                last.access = Access::Delete;
                changes.push(file(name, Access::Create)?);
            }
            (_, Some(last)) if text.starts_with('+') => {
                last.added.push(((!is_update).then_some(last.added.len() + 1), text[1..].to_owned()));
            }
            _ if bare.is_empty() => {}
            _ if is_update && (text.starts_with([' ', '-']) || text.starts_with("@@") || bare == "*** End of File") => {
            }
            _ => return Err(error("this is neither a header nor a line of the file before it")),
        }
    }
    Err(PatchError { line: patch.lines().count(), problem: "the patch ends without `*** End Patch`" })
}

#[cfg(test)]
mod tests {
    use crate::patch::parse;

    #[test]
    fn every_kind_of_section_is_read_and_only_added_lines_are_kept() {
        let patch = "<<'EOF'\n*** Begin Patch\n*** Add File: ./new.rs\n+one\n+*** End Patch\n*** Delete File: gone.rs\n\
            *** Update File: kept.rs\n@@ fn main\n *** Delete File: context\n-old\n\n+two\n*** End of File\n\
            *** Update File: a.rs\n*** Move to: b.rs\n@@\n+three\n*** End Patch\nEOF\n";
        for patch in [patch.to_owned(), patch.replace('\n', "\r\n")] {
            let changes = parse(&patch).unwrap();
            assert_eq!(
                changes.iter().map(ToString::to_string).collect::<String>(),
                "create new.rs\n+one\n+*** End Patch\ndelete gone.rs\nmodify kept.rs\n+two\ndelete a.rs\ncreate b.rs\n+three\n"
            );
            assert_eq!((changes[0].added[1].0, changes[2].added[0].0), (Some(2), None));
        }
    }

    #[test]
    fn a_malformed_envelope_is_refused_with_its_line() {
        for (body, line) in [
            ("+stray\n*** End Patch", 2),
            ("*** Add File:\n*** End Patch", 2),
            ("*** Add File: a\nno plus\n*** End Patch", 3),
            ("*** Add File: a\n*** Move to: b\n*** End Patch", 3),
            ("*** Delete File: a\n+more\n*** End Patch", 3),
            ("*** Update File: a\n+cut off", 3),
            ("*** End Patch\n*** Delete File: a", 3),
        ] {
            assert_eq!(parse(&format!("*** Begin Patch\n{body}")).unwrap_err().line, line, "{body}");
        }
    }
}
