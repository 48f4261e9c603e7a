//! Reads an instruction file, and the files that it imports with `@path`.

use std::path::{Path, PathBuf};

use super::blocks::{self, Block, Kind};
use super::omission::{LeftOut, Omission};
use super::outline::{self, Piece};
use super::reach::{Reach, folder_of};
use crate::rulefile::format::Rule;
use crate::text::{self, MAX_TEXT_BYTES};

#[derive(Debug, Default)]
pub(crate) struct Instructions {
    pub(crate) rules: Vec<Rule>,
    pub(crate) left_out: Vec<LeftOut>,
    /// The rules, and among them what was only guessed to be none.
    pub(crate) passages: Vec<Passage>,
    /// The first file, from the project's root. It is the `source` of what it imports too.
    pub(crate) source: Option<String>,
    /// The files read so far, so that imports in a circle end.
    read: Vec<PathBuf>,
    /// Where imports may lead: a cloned repository must not get the user's own files into a shared database.
    bounds: Vec<PathBuf>,
    /// The folder that the first file speaks for.
    folder: String,
}

/// A statement of an instruction file, in its own words.
#[derive(Debug, Clone)]
pub(crate) struct Passage {
    pub(crate) text: String,
    /// In the file that it stands in, which may be an imported one.
    pub(crate) line: usize,
    pub(crate) heading: String,
    pub(crate) paths: Vec<String>,
    pub(crate) except: Vec<String>,
    pub(crate) looks_like_rule: bool,
}

/// A file that is being read.
struct File<'a> {
    /// As the user would write it.
    name: &'a str,
    reach: Reach,
}

impl Instructions {
    /// Reads a text and, if it came from `path`, the files that it imports from beside it or from under `root`.
    /// With `by_folder`, the rules of a nested file hold only under its folder.
    pub(crate) fn read(name: &str, text: &str, path: Option<&Path>, root: &Path, by_folder: bool) -> Self {
        let mut all = Self::default();
        let beside = path.and_then(|path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok());
        if let Some((beside, path)) = beside.zip(path) {
            all.read.extend(path.canonicalize());
            // A link to a file beside it is that file. One that leads elsewhere speaks for its own folder.
            let same = all.read.first().filter(|real| real.parent() == Some(&beside)).cloned();
            let file = same.unwrap_or_else(|| beside.join(path.file_name().unwrap_or_default()));
            let source = crate::paths::join("", &file.strip_prefix(root).unwrap_or(&file).to_string_lossy());
            if by_folder && file.starts_with(root) {
                all.folder = folder_of(&source);
            }
            (all.source, all.bounds) = (Some(source), vec![beside, root.to_owned()]);
        }
        all.file(File { name, reach: Reach::under(&all.folder) }, text);
        all
    }

    fn file(&mut self, mut file: File<'_>, text: &str) {
        let text = &*console::strip_ansi_codes(text);
        let inherited = file.reach.clone();
        file.reach = inherited.narrowed_by(text, &self.folder);
        let blocks = match serde_json::from_str(text) {
            Ok(value) => blocks::of_json(text, &value),
            Err(_) => blocks::split(text),
        };
        let headings: Vec<_> = blocks.iter().filter(|block| matches!(block.kind, Kind::Heading(_))).collect();
        let mut imports = blocks.iter().flat_map(imports).peekable();
        for mut piece in outline::pieces(&blocks) {
            let mut is_followed = true;
            while let Some((line, import)) = imports.next_if(|(line, _)| *line <= piece.last_line) {
                let is_piece = piece.omission == Some(Omission::Import) && line >= piece.line;
                let is_read = self.import(&file, line, import, is_piece);
                is_followed &= is_read || !is_piece;
            }
            if piece.omission == Some(Omission::FrontMatter) && file.reach != inherited {
                piece.omission = Some(Omission::FileFilter);
            }
            if piece.omission != Some(Omission::Import) || !is_followed {
                let above = &headings[..headings.partition_point(|heading| heading.line <= piece.line)];
                self.piece(&file, piece, above.last().map(|heading| heading.text()).unwrap_or_default());
            }
        }
        for (line, import) in imports {
            self.import(&file, line, import, false);
        }
    }

    fn piece(&mut self, file: &File<'_>, Piece { line, last_line, text, omission }: Piece, heading: String) {
        if !text.contains(char::is_alphanumeric) && omission.is_none_or(|why| !why.hides_rules()) {
            return;
        }
        let rule = Rule::of_words(&text, (file.name.to_owned(), line));
        let (is_valid, Reach { paths, except }) = (rule.definition().is_ok(), file.reach.clone());
        if is_valid && omission.is_none_or(Omission::is_guess) {
            let (text, paths, except) = (text.trim().to_owned(), paths.clone(), except.clone());
            self.passages.push(Passage { text, line, heading, paths, except, looks_like_rule: omission.is_none() });
        }
        match omission.or((!is_valid).then_some(Omission::TooLong)) {
            Some(reason) => self.left_out.push(LeftOut { file: file.name.to_owned(), line, last_line, text, reason }),
            None => self.rules.push(Rule { source: self.source.clone(), paths, except, ..rule }),
        }
    }

    /// Returns whether it could be followed. One that `is_piece` is reported as that piece.
    fn import(&mut self, from: &File<'_>, line: usize, import: &str, is_piece: bool) -> bool {
        let is_followed = self.follow(from, import).is_some();
        // In a sentence, `@` also marks people and packages.
        if !is_followed && !is_piece && is_prose(Path::new(import)) {
            let (file, text) = (from.name.to_owned(), format!("@{import}"));
            self.left_out.push(LeftOut { file, line, last_line: line, text, reason: Omission::Import });
        }
        is_followed
    }

    fn follow(&mut self, from: &File<'_>, import: &str) -> Option<()> {
        let named = Path::new(from.name).with_file_name(import.trim_start_matches("./"));
        let path = is_prose(&named).then(|| named.canonicalize().ok())??;
        if !path.is_file() || !self.bounds.iter().any(|bound| path.starts_with(bound)) {
            return None;
        }
        if !self.read.contains(&path) {
            let text = text::read_file(&path, MAX_TEXT_BYTES).ok()?;
            self.read.push(path);
            self.file(File { name: &named.to_string_lossy(), reach: from.reach.clone() }, &text);
        }
        Some(())
    }
}

/// Each `@path` of a block with its line, wherever it stands but in code or a comment.
fn imports(block: &Block) -> impl Iterator<Item = (usize, &str)> {
    let is_live = matches!(block.kind, Kind::Skipped(Omission::Map)) || !matches!(block.kind, Kind::Skipped(_));
    let lines = block.lines.iter().zip(block.line..).filter(move |_| is_live);
    lines.flat_map(|(line, number)| {
        let words = line.split('`').step_by(2).flat_map(|prose| prose.split(|c: char| c.is_whitespace() || c == '|'));
        let marked =
            words.filter_map(|word| word.trim_start_matches(['(', '[', '*', '_', '"', '\'']).strip_prefix('@'));
        marked.map(move |path| {
            let path = path.split(['#', ']']).next().unwrap_or(path);
            (number, path.trim_end_matches(|c: char| !c.is_alphanumeric()))
        })
    })
}

fn is_prose(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["md", "mdc", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
