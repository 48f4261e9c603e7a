//! An approach in Markdown: which parts are proposals, which are asides, and which are code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::clause::{is_aside, label};
use super::sentences::{Approach, CodeBlock};
use super::word::{Link, Stance, Word};
use crate::reader::english::{Tags, Token, sentences, tokenize};
use crate::shell::{Folder, is_program};

#[derive(Default)]
struct Outline {
    /// The level of the heading that made this part an aside.
    aside_level: Option<usize>,
    /// The stance that each open list has from the line that led into it.
    lists: Vec<Stance>,
    /// What the last line says of a list or code block after it.
    lead_in: Option<Stance>,
    /// Tables of test scenarios name bad input in order to test it. Only a table of steps proposes.
    in_table_of_facts: bool,
}

impl Outline {
    fn limit(&self) -> Stance {
        let from_heading = self.aside_level.map(|_| Stance::Mentioned);
        let from_table = self.in_table_of_facts.then_some(Stance::Stated);
        self.lists.iter().copied().chain(from_heading).chain(from_table).max().unwrap_or(Stance::Proposed)
    }

    /// Takes the event that ends a block with these tokens.
    fn close(&mut self, event: &Event<'_>, tokens: &[Token]) {
        match *event {
            Event::End(TagEnd::Heading(level)) => {
                let open = self.aside_level.filter(|&open| open < level as usize);
                self.aside_level = open.or(is_aside(tokens.iter()).then_some(level as usize));
            }
            Event::End(TagEnd::TableHead) => self.in_table_of_facts = !tokens.iter().any(|token| token.is(Tags::STEP)),
            _ => {}
        }
    }

    fn open(&mut self, event: &Event<'_>) {
        match event {
            Event::Start(Tag::List(_)) => self.lists.push(self.lead_in.take().unwrap_or(Stance::Proposed)),
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item | Tag::Heading { .. }) => self.lead_in = None,
            Event::End(TagEnd::Table) => self.in_table_of_facts = false,
            _ => {}
        }
    }
}

impl Approach<'_> {
    pub(super) fn add_markdown(&mut self) {
        let (source, mut outline) = (self.source, Outline::default());
        // The inline text of the block that is open, from its first event to its last.
        let mut inline: Option<Range<usize>> = None;
        let mut events = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter();
        while let Some((event, range)) = events.next() {
            match &event {
                Event::Text(_) | Event::Code(_) | Event::InlineHtml(_) | Event::Html(_) => {
                    inline = Some(inline.map_or(range.start, |open| open.start.min(range.start))..range.end);
                    continue;
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } | Tag::TableCell)
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image | TagEnd::TableCell)
                | Event::SoftBreak
                | Event::HardBreak => continue,
                _ => {}
            }
            let tokens = inline.take().filter(|open| !open.is_empty()).map(|open| tokenize(source, open));
            let tokens = tokens.unwrap_or_default();
            outline.close(&event, &tokens);
            if !tokens.is_empty() {
                outline.lead_in = self.add_paragraph(tokens, outline.limit());
            }
            outline.open(&event);
            if let Event::Start(Tag::CodeBlock(kind)) = event {
                let pieces = events.by_ref().take_while(|(event, _)| matches!(event, Event::Text(_)));
                let Some(body) = pieces.map(|(_, range)| range).reduce(|first, last| first.start..last.end) else {
                    continue;
                };
                self.add_fenced(&kind, body, outline.limit().max(outline.lead_in.take().unwrap_or(Stance::Proposed)));
            }
        }
    }

    /// Adds a paragraph or an item, and returns its stance towards what it leads into.
    fn add_paragraph(&mut self, tokens: Vec<Token>, limit: Stance) -> Option<Stance> {
        let (leads_in, is_label) = (tokens.last().is_some_and(|token| token.is_mark(':')), is_aside(tokens.iter()));
        let (mut setting, mut lead_in) = (0..0, None);
        for sentence in sentences(tokens) {
            let words = label(sentence, limit);
            lead_in = stance_towards_list(&words);
            let number = self.add_sentence(words, setting, None);
            self.prose_sentences += 1;
            setting = self.sentences[number].words.clone();
            self.add_inline_commands(number);
        }
        if is_label { Some(Stance::Mentioned) } else { lead_in.filter(|_| leads_in) }
    }

    fn add_fenced(&mut self, kind: &CodeBlockKind<'_>, body: Range<usize>, stance: Stance) {
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or_default().to_lowercase(),
            CodeBlockKind::Indented => String::new(),
        };
        let words = || self.source[body.clone()].split_whitespace().filter(|word| *word != "$");
        let is_prose =
            || words().filter(|word| word.chars().all(char::is_alphabetic)).count() * 3 > words().count() * 2;
        match &*language {
            "sh" | "bash" | "shell" | "zsh" | "console" => self.add_script(body, &Folder::default(), stance, None),
            "" if words().next().is_some_and(|first| is_program(&first.to_lowercase())) => {
                self.add_script(body, &Folder::default(), stance, None);
            }
            // Models often wrap their whole answer in a fence, and people indent a whole plan.
            "" | "markdown" | "md" | "text" | "txt" if is_prose() => self.add_fenced_prose(body, stance),
            _ => {
                let lead_in = self.sentences.last().map_or(0..0, |sentence| sentence.words.clone());
                self.add_block(CodeBlock { body, language, stance, lead_in });
            }
        }
    }

    fn add_fenced_prose(&mut self, body: Range<usize>, stance: Stance) {
        let (source, mut start, mut limit) = (self.source, body.start, stance);
        for line in source[body].split_inclusive('\n') {
            let text = line.trim_start_matches(|c: char| c.is_ascii_digit() || " #-*.)".contains(c));
            start += line.len();
            let tokens = tokenize(source, start - text.len()..start);
            if line.starts_with('#') {
                limit = if is_aside(tokens.iter()) { Stance::Mentioned } else { stance };
            }
            self.add_paragraph(tokens, limit);
        }
    }
}

/// "We will not:" and "Remove these:" propose nothing that is listed after them.
fn stance_towards_list(words: &[Word]) -> Option<Stance> {
    let last = words.iter().rfind(|word| !word.token.is_punctuation())?;
    let takes_away = last.verb.is_some_and(|verb| words[verb].is(Tags::REMOVE | Tags::REPLACE | Tags::READ));
    let is_present = words.iter().any(|word| word.is(Tags::PRESENT)) || (takes_away && last.link == Link::Object);
    if last.is_meant() { is_present.then_some(Stance::Stated) } else { Some(Stance::Mentioned) }
}
