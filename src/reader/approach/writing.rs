//! What is written, as sentences: the files of a change, and one word for each line of code that is added.

use std::ops::Range;

use super::listing::Listing;
use super::sentences::{Approach, CodeBlock};
use super::word::{Word, file_sentence};
use crate::reader::english::Term;
use crate::repo::{ChangeKind, FileChange};

impl<'a> Approach<'a> {
    pub(super) fn add_changes(&mut self, changes: &'a [FileChange]) {
        for (position, change) in changes.iter().enumerate() {
            let file = self.add_sentence(file_sentence(change.kind.name(), &change.path), 0..0, None);
            self.sentences[file].site = Some((position, None));
            if change.kind == ChangeKind::Delete {
                continue;
            }
            let setting = self.sentences[file].words.clone();
            let is_code = !self.words[setting.end - 1].is_kind_of_file(Term::named("docs"));
            let extension = change.path.rsplit('.').next().unwrap_or_default();
            let old = change.before().lines().map(|(_, line)| line).collect();
            let (numbers, new): (Vec<_>, _) = change.after().lines().unzip();
            let listing = Listing::new(extension, is_code, old, new, self.words.len());
            for &at in &listing.added {
                let line = self.add_sentence(vec![Word::line(0..0)], setting.clone(), None);
                self.sentences[line].site = Some((position, numbers[at]));
            }
            self.listings.push(listing);
        }
    }

    pub(super) fn add_block(&mut self, block: CodeBlock) {
        let (source, mut start) = (self.source, block.body.start);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for line in source[block.body.clone()].split_inclusive('\n') {
            let is_added = block.language != "diff" || line.starts_with('+');
            spans.extend(is_added.then_some(start..start + line.trim_end().len()));
            start += line.len();
        }
        let lines = spans.iter().map(|span| &source[span.clone()]).collect();
        self.listings.push(Listing::new(block.extension(), true, Vec::new(), lines, self.words.len()));
        for span in spans {
            self.add_sentence(vec![Word { stance: block.stance, ..Word::line(span) }], block.lead_in.clone(), None);
        }
        self.blocks.push(block);
    }

    /// The listing of a word that stands for a line, and that line.
    pub(in crate::reader) fn line_of(&self, at: usize) -> Option<(&Listing<'a>, &'a str)> {
        let listing = self.listings[..self.listings.partition_point(|listing| listing.first_word <= at)].last()?;
        Some((listing, listing.line_at(at)?))
    }
}

impl CodeBlock {
    /// The extension of files in its language.
    pub(crate) fn extension(&self) -> &str {
        match &*self.language {
            "python" => "py",
            "rust" => "rs",
            "typescript" => "ts",
            "javascript" => "js",
            "ruby" => "rb",
            "kotlin" => "kt",
            "csharp" | "c#" => "cs",
            "golang" => "go",
            other => other,
        }
    }
}
