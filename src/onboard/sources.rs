//! The instruction files of a repository, and their passages. A link, a copy or an import counts once.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::check::Area;
use crate::invariant::text_key;
use crate::repo::{Git, RepoError};
use crate::rulefile::{Instructions, Passage, Seen};
use crate::text::{self, MAX_TEXT_BYTES};

/// Where two have the same rule, it belongs to the earlier.
const INSTRUCTION_FILES: [&str; 13] = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "**/.claude/rules/**/*.md",
    "**/.cursor/rules/**/*.md",
    "**/.cursor/**/*.mdc",
    ".cursorrules",
    "**/.windsurf/rules/**/*.md",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.instructions.md",
    "{.specify/memory,memory}/constitution.md",
];
/// What is in these speaks for another project, or for none.
const FOREIGN_FOLDERS: [&str; 6] = ["node_modules", "vendor", "third_party", "fixtures", "__fixtures__", "testdata"];

#[derive(Debug)]
pub(super) struct InstructionFile {
    /// From the root.
    pub(super) path: String,
    pub(super) passages: Vec<Passage>,
    /// For each passage, whether a model took it for a rule; empty if none was asked.
    pub(super) rulings: Vec<bool>,
    /// Whether all of it was read, so that a rule that is missing is really gone.
    pub(super) is_whole: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub(super) all: Vec<InstructionFile>,
    /// What could not be read.
    pub(crate) warnings: Vec<String>,
}

/// Also reads the files that `seen` names, whatever they are called.
pub(crate) fn read_sources(root: &Path, seen: &Seen) -> Result<Sources, RepoError> {
    let files = Git::at(root).visible_files()?;
    let is_foreign = |file: &str| file.split('/').any(|part| FOREIGN_FOLDERS.contains(&part));
    let kinds: Vec<_> = INSTRUCTION_FILES.iter().flat_map(|glob| Area::new(&[(*glob).to_owned()], &[])).collect();
    let rank = |file: &String| {
        let kind = kinds.iter().position(|kind| kind.covers(file)).filter(|_| !is_foreign(file));
        kind.or(seen.contains_key(file).then_some(kinds.len()))
    };
    let mut found: Vec<_> =
        files.iter().filter_map(|file| Some((rank(file)?, file.matches('/').count(), file))).collect();
    found.sort();
    let mut sources = Sources::default();
    // A tracked file may have been deleted, and a link may lead nowhere.
    found.into_iter().filter(|(.., file)| root.join(file).is_file()).for_each(|(.., file)| sources.read(root, file));
    sources.drop_repeats();
    Ok(sources)
}

impl Sources {
    /// The files that have something of their own to say.
    pub(crate) fn paths(&self) -> Vec<String> {
        self.all.iter().filter(|source| !source.passages.is_empty()).map(|source| source.path.clone()).collect()
    }

    fn read(&mut self, root: &Path, file: &str) {
        let source = match instructions(root, file) {
            Ok(Instructions { passages, left_out, source, .. }) => {
                let path = source.unwrap_or_else(|| file.to_owned());
                if self.all.iter().any(|known| known.path == path) {
                    return;
                }
                for (part, warning) in left_out.iter().filter_map(|part| Some((part, part.reason.warning()?))) {
                    let name = Path::new(&part.file).strip_prefix(root).unwrap_or(Path::new(file)).display();
                    self.warnings.push(format!("{name}:{}: {warning}", part.line));
                }
                let is_whole = !left_out.iter().any(|part| part.reason.hides_rules());
                InstructionFile { path, passages, rulings: Vec::new(), is_whole }
            }
            Err(why) => {
                self.warnings.push(format!("{file} was not read: {why}"));
                InstructionFile { path: file.to_owned(), passages: Vec::new(), rulings: Vec::new(), is_whole: false }
            }
        };
        self.all.push(source);
    }

    fn drop_repeats(&mut self) {
        let mut earlier: FxHashMap<String, Vec<Passage>> = FxHashMap::default();
        for source in &mut self.all {
            source.passages.retain(|passage| {
                let twins = earlier.entry(text_key(&passage.text)).or_default();
                let is_new = !twins.iter().any(|twin| says_as_much(twin, passage));
                twins.extend(is_new.then(|| passage.clone()));
                is_new
            });
        }
    }
}

fn instructions(root: &Path, file: &str) -> Result<Instructions, String> {
    let path = root.join(file);
    // A cloned link must not get the user's own files into the rules file, or to a model.
    if !path.canonicalize().map_err(|error| error.to_string())?.starts_with(root) {
        return Err("it is a link that leads out of the repository".to_owned());
    }
    let text = text::read_file(&path, MAX_TEXT_BYTES).map_err(|error| error.to_string())?;
    let read = Instructions::read(&path.to_string_lossy(), &text, Some(&path), root, true);
    for Passage { paths, except, .. } in &read.passages {
        Area::new(paths, except).map_err(|error| error.to_string())?;
    }
    Ok(read)
}

/// Whether `twin`, which has the same words, holds wherever `passage` does.
fn says_as_much(twin: &Passage, passage: &Passage) -> bool {
    let is_within = |glob: &String| {
        twin.paths
            .iter()
            .any(|own| own == glob || own.strip_suffix("**").is_some_and(|folder| glob.starts_with(folder)))
    };
    let reaches = twin.paths.is_empty() || (!passage.paths.is_empty() && passage.paths.iter().all(is_within));
    let spares_no_more = twin.except.is_empty() || twin.except == passage.except;
    reaches && spares_no_more && (twin.looks_like_rule || !passage.looks_like_rule)
}
