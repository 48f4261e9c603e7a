//! A command line as deeds: what it runs, and the files that it writes, with their texts where it carries them.
//! The one place for this, so that `check --command` and the hook agree. Writes nothing.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::patching::{self, PatchingError};
use crate::invariant::Certainty;
use crate::paths;
use crate::repo::{ChangeKind, Edit, FileChange, FileText};
use crate::shell::{Alteration, Content, Folder, Script};
use crate::subject::{Deeds, Extent, Run, Touch, touches_of};
use crate::text::MEGABYTE;

/// One text can go into any number of files.
const MAX_WRITTEN_BYTES: usize = 64 * MEGABYTE;
const UNSHOWN: &str = "the command does not show its text";

pub(super) fn deeds<'a>(command: &str, folder: &Folder) -> Deeds<'a> {
    let mut script = Script::parse(command, folder);
    if Path::new(&folder.current).is_dir() {
        script.doubt_missing_folders(|path| Path::new(&folder.absolute(path)).is_dir());
    }
    // A patch that cannot be read needs no word here: no line with a patch is taken to be fully known.
    let mut touches = Carried::by(&script, folder).touches;
    for touch in touches.iter_mut().filter(|touch| is_in_other_repository(&touch.file.path, folder)) {
        touch.file = Cow::Owned(FileChange::unseen(&touch.file.path, touch.file.kind, "it is in another repository"));
    }
    let runs: Vec<_> =
        script.invocations.drain(..).map(|invocation| Run { invocation, certainty: Certainty::Sure }).collect();
    // A copy's target may have turned out to be a folder, which is not changed itself.
    let targets = runs.iter().flat_map(|run| &run.invocation.alterations).filter_map(|alteration| match alteration {
        Alteration::Copy { target, .. } => Some(target),
        _ => None,
    });
    let told: FxHashSet<_> = touches.iter().map(|touch| &touch.file.path).chain(targets).collect();
    let others: Vec<_> = runs.iter().flat_map(touches_of).filter(|touch| !told.contains(&touch.file.path)).collect();
    touches.extend(others);
    Deeds { touches, runs, carried: std::mem::take(&mut script.documents), script: Some(script) }
}

fn is_in_other_repository(path: &str, folder: &Folder) -> bool {
    let mut above = Path::new(path).ancestors().take_while(|above| !Path::new(&folder.root).starts_with(above));
    path.starts_with('/') && above.any(|top| top.join(".git").exists())
}

/// The files whose text a line changes, as they would be after it.
#[derive(Default)]
pub(crate) struct Carried {
    pub(crate) touches: Vec<Touch<'static>>,
    /// Why one of its patches is not among them.
    pub(crate) error: Option<PatchingError>,
}

impl Carried {
    /// `script` starts in `folder`. Without a root, no disk is looked at, and no file is taken to exist.
    pub(crate) fn by(script: &Script, folder: &Folder) -> Self {
        let mut draft = Draft {
            folder,
            files: Vec::new(),
            open: FxHashMap::default(),
            carried: Self::default(),
            patches: 0,
            written_bytes: 0,
        };
        for run in &script.invocations {
            run.alterations.iter().for_each(|alteration| draft.alter(alteration, &run.span));
        }
        let written = draft.files.into_iter().map(|file| file.touch(folder));
        draft.carried.touches.splice(..0, written);
        draft.carried
    }
}

struct Draft<'a> {
    folder: &'a Folder,
    files: Vec<Written>,
    /// The position of each file that is still there.
    open: FxHashMap<String, usize>,
    carried: Carried,
    patches: usize,
    written_bytes: usize,
}

/// All that the line writes into one file.
struct Written {
    path: String,
    span: Range<usize>,
    /// Whether `text` follows what the file held before the line.
    is_appended: bool,
    text: String,
    /// Whether nothing else happens to it.
    is_whole: bool,
    /// Whether the file is known to exist, whatever the disk says.
    exists: bool,
}

impl Draft<'_> {
    fn alter(&mut self, alteration: &Alteration, span: &Range<usize>) {
        match alteration {
            Alteration::Write(path, content) => self.write(path, content, false, span),
            Alteration::Append(path, content) => self.write(path, content, true, span),
            Alteration::Rewrite(path) => {
                let file = self.file(path, span);
                file.exists |= file.is_appended;
                file.is_whole = false;
            }
            Alteration::Delete(path) => {
                let change = on_disk(path, self.folder).filter(|file| Path::new(file).is_file());
                self.delete(path, change.map(|file| edited(path, ChangeKind::Delete, Edit::Delete, Some(file))), span);
            }
            Alteration::Copy { source, target, keeps_source } => self.copy(source, target, *keeps_source, span),
            Alteration::Patch(patch) => {
                self.patches += 1;
                match patching::changes(patch, self.folder, self.patches) {
                    Ok(files) => files.into_iter().for_each(|file| self.push(file, Extent::File, span)),
                    Err(error) => self.carried.error = Some(error),
                }
            }
        }
    }

    fn write(&mut self, path: &str, content: &Content, appends: bool, span: &Range<usize>) {
        let text = content.text().filter(|_| self.written_bytes <= MAX_WRITTEN_BYTES);
        self.written_bytes += text.map_or(0, str::len);
        let file = self.file(path, span);
        if !appends {
            (file.is_appended, file.is_whole) = (false, true);
            file.text.clear();
        }
        file.is_whole &= text.is_some();
        file.text.extend(text);
    }

    fn file(&mut self, path: &str, span: &Range<usize>) -> &mut Written {
        let position = *self.open.entry(path.to_owned()).or_insert(self.files.len());
        if position == self.files.len() {
            let (path, span, text) = (path.to_owned(), span.clone(), String::new());
            self.files.push(Written { path, span, is_appended: true, text, is_whole: true, exists: false });
        }
        &mut self.files[position]
    }

    /// What has no text may be a folder.
    fn delete(&mut self, path: &str, with_text: Option<FileChange>, span: &Range<usize>) {
        self.open.remove(path);
        let extent = if with_text.is_some() { Extent::File } else { Extent::Tree };
        self.push(with_text.unwrap_or_else(|| FileChange::unseen(path, ChangeKind::Delete, UNSHOWN)), extent, span);
    }

    /// Only a text that the line spells out is followed into a copy: a backup adds nothing that is new.
    fn copy(&mut self, source: &str, target: &str, keeps_source: bool, span: &Range<usize>) {
        let is =
            |path: &str, test: fn(&Path) -> bool| on_disk(path, self.folder).is_some_and(|file| test(Path::new(&file)));
        let into_folder = target.is_empty() || is(target, Path::is_dir);
        let target = &if into_folder { paths::join(target, paths::file_name(source)) } else { target.to_owned() };
        let written = self.open.get(source).map(|&position| &self.files[position]);
        if !keeps_source && written.is_none() && is(source, Path::is_file) && !is(target, Path::exists) {
            let same = edited(target, ChangeKind::Create, Edit::Append(String::new()), on_disk(source, self.folder));
            return same
                .renamed_from(source.to_owned())
                .into_iter()
                .for_each(|half| self.push(half, Extent::File, span));
        }
        let spelled = written.filter(|file| file.is_whole && !file.is_appended);
        let content = spelled.map_or(Content::Unseen, |file| Content::Given(file.text.as_str().into(), None));
        self.write(target, &content, false, span);
        if !keeps_source {
            self.delete(source, None, span);
        }
    }

    fn push(&mut self, file: FileChange, extent: Extent, span: &Range<usize>) {
        self.carried.touches.push(touch(file, extent, span.clone()));
    }
}

impl Written {
    fn touch(self, folder: &Folder) -> Touch<'static> {
        let file = on_disk(&self.path, folder);
        let exists = self.exists || file.as_ref().is_some_and(|file| Path::new(file).exists());
        let kind = if exists { ChangeKind::Modify } else { ChangeKind::Create };
        if !self.is_whole && self.text.is_empty() {
            return touch(FileChange::unseen(self.path, kind, UNSHOWN), Extent::File, self.span);
        }
        let edit = if self.is_appended { Edit::Append(self.text) } else { Edit::Write(self.text) };
        let known = edited(&self.path, kind, edit, file);
        let texts = move || {
            let gap = known.after().gap.clone().or((!self.is_whole).then(|| UNSHOWN.to_owned()));
            (known.before().clone(), FileText { gap, ..known.after().clone() })
        };
        touch(FileChange::new(self.path, kind, texts), Extent::File, self.span)
    }
}

/// Where a located path is, if the folder says that.
fn on_disk(path: &str, folder: &Folder) -> Option<String> {
    Some(folder.absolute(path)).filter(|file| !folder.root.is_empty() && Path::new(file).is_absolute())
}

/// The change that `edit` makes to `file`, which is read only if a check asks for its text.
fn edited(path: &str, kind: ChangeKind, edit: Edit, file: Option<String>) -> FileChange {
    FileChange::new(path, kind, move || match edit.change(file.unwrap_or_default()) {
        Ok(change) => (change.before().clone(), change.after().clone()),
        Err(error) => (FileText::unreadable(&error), FileText::unreadable(&error)),
    })
}

fn touch(mut file: FileChange, extent: Extent, span: Range<usize>) -> Touch<'static> {
    file.by_hand = true;
    Touch { file: Cow::Owned(file), extent, certainty: Certainty::Sure, span: Some(span) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each touch with its texts, which end in `?` where they are not whole.
    fn changes(folder: &Folder, command: &str) -> String {
        let text = |text: &FileText| {
            let known: String = text.pieces.iter().map(|piece| piece.text.replace('\n', "/")).collect();
            known + if text.gap.is_some() { "?" } else { "" }
        };
        let show = |Touch { file, .. }: &Touch<'_>| format!("{file}: {} > {}", text(file.before()), text(file.after()));
        deeds(command, folder).touches.iter().map(show).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn a_line_s_writes_add_up_to_one_change_for_each_file() {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("shop").to_string_lossy().replace('\\', "/");
        ["shop/lib", "other/.git"].iter().for_each(|folder| std::fs::create_dir_all(top.path().join(folder)).unwrap());
        std::fs::write(top.path().join("shop/a"), "old\n").unwrap();
        let folder = Folder { current: root.clone(), root, ..Folder::default() };
        for (command, expected) in [
            ("echo x >> a; echo y >> a", "modify a: old/ > old/x/y/"),
            ("echo x >> a; echo y > a", "modify a: old/ > y/"),
            ("echo x > b; date >> b", "create b:  > x/?"),
            ("date > b; sed -i s/a/b/ c", "create b: ? > ?; modify c: ? > ?"),
            ("rm a lib", "delete a: old/ > ; delete lib: ? > ?"),
            ("mv a lib", "delete a: old/ > old/; create lib/a: old/ > old/"),
            ("echo x > b; mv b a", "create b:  > x/; modify a: old/ > x/; delete b: ? > ?"),
            ("cp a b; chmod +x a", "create b: ? > ?; modify a: ? > ?"),
            ("patch -R <<E\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+old\nE", "delete a: old/ > "),
            ("patch -R <<E\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\nE", "create b:  > x/"),
        ] {
            assert_eq!(changes(&folder, command), expected, "{command}");
        }
        assert!(changes(&folder, "echo x > ../other/a").ends_with("other/a: ? > ?"));
        assert!(changes(&folder, "echo x > ../a").ends_with("/a:  > x/"));
    }

    #[test]
    fn without_a_root_no_file_is_read() {
        assert_eq!(changes(&Folder::default(), "echo x >> Cargo.toml"), "create Cargo.toml:  > x/");
    }
}
