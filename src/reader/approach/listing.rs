//! The text of one file before and after a change, or a plan's block of code: what does it have more of?

use std::cell::OnceCell;

use crate::reader::english::{CodeLine, Lexer, Tags, Term};
use crate::repo::surplus;

#[derive(Debug)]
pub(crate) struct Listing<'a> {
    extension: String,
    /// A manual that names `eval()` does not call it.
    pub(crate) is_code: bool,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// The positions in `new` of the lines that are added. Their words follow each other from `first_word`.
    pub(super) added: Vec<usize>,
    pub(super) first_word: usize,
    /// In lower case. Most rules name nothing that is in it, and then no line is taken apart.
    added_text: String,
    lexed: OnceCell<[Vec<CodeLine>; 2]>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(extension: &str, is_code: bool, old: Vec<&'a str>, new: Vec<&'a str>, first_word: usize) -> Self {
        let added = surplus(&old, &new);
        let added_text = added.iter().flat_map(|&at| [new[at], "\n"]).collect::<String>().to_lowercase();
        Self {
            extension: extension.to_owned(),
            is_code,
            old,
            new,
            added,
            first_word,
            added_text,
            lexed: OnceCell::new(),
        }
    }

    /// The line for which a word stands, if it is one of these.
    pub(crate) fn line_at(&self, word: usize) -> Option<&'a str> {
        self.added.get(word.checked_sub(self.first_word)?).map(|&at| self.new[at])
    }

    /// Whether any line has `text`, which is in lower case.
    pub(crate) fn has(&self, text: &str) -> bool {
        self.new.iter().any(|line| line.to_lowercase().contains(text))
    }

    /// The words of the lines that bring more of something into the code. Each of them has `key` in it.
    pub(crate) fn gains_code(&self, key: &str, count: impl Fn(&CodeLine) -> usize) -> Vec<usize> {
        if !self.is_code || !self.added_text.contains(key) {
            return Vec::new();
        }
        let lex = |lines: &[&str]| {
            let mut lexer = Lexer::for_file(&self.extension);
            lines.iter().map(|line| lexer.read(line)).collect()
        };
        let lexed = self.lexed.get_or_init(|| [lex(&self.old), lex(&self.new)]);
        let counts = |lines: &Vec<CodeLine>| {
            lines.iter().map(|line| if is_sentence(&line.code) { 0 } else { count(line) }).collect()
        };
        self.gains(lexed.each_ref().map(counts))
    }

    /// The same for a class of character, anywhere in the text.
    pub(crate) fn gains_characters(&self, class: Term) -> Vec<usize> {
        let count = |text: &str| text.chars().filter(|&c| !c.is_ascii_graphic() && class.takes_in(c)).count();
        if count(&self.added_text) == 0 {
            return Vec::new();
        }
        self.gains([&self.old, &self.new].map(|lines| lines.iter().map(|line| count(line)).collect()))
    }

    /// Takes how many each line has, before and after. A line that is only restyled has none that is new.
    fn gains(&self, [old, new]: [Vec<usize>; 2]) -> Vec<usize> {
        if new.iter().sum::<usize>() <= old.iter().sum() {
            return Vec::new();
        }
        let having = |counts: &[usize], lines: &[&str]| -> (Vec<usize>, Vec<String>) {
            let names = |at: usize| lines[at].replace(|c: char| !c.is_alphanumeric(), "");
            (0..lines.len())
                .filter(|&at| counts[at] > 0)
                .map(|at| (at, format!("{} {}", counts[at], names(at))))
                .unzip()
        };
        let ((_, old), (positions, new)) = (having(&old, &self.old), having(&new, &self.new));
        let added = surplus(&old, &new).into_iter().filter_map(|at| self.added.binary_search(&positions[at]).ok());
        added.map(|at| self.first_word + at).collect()
    }
}

/// An excerpt does not show where a long string began, and markup has text outside any string. But no code has four
/// bare words in a row with "the" among them.
fn is_sentence(code: &str) -> bool {
    let words: Vec<_> = code.split_whitespace().collect();
    let is_bare = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    words.windows(4).any(|run| run.iter().all(is_bare) && run.iter().any(|word| Term::exact(word).is(Tags::DEFINITE)))
}
