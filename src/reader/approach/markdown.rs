//! An approach in Markdown: which parts are proposals, which are asides, and which are code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::word::{Link, Origin, Stance, Word};
use super::{Approach, CodeBlock, clause};
use crate::reader::english::{Shape, Tags, Term, Token, lexicon, sentences, tokenize};
use crate::shell::{Folder, is_program};

/// Whether a heading or label, such as "Out of scope", says that nothing under it is proposed.
pub(super) fn is_aside<'a>(tokens: impl Iterator<Item = &'a Token>) -> bool {
    let words: Vec<Term> = tokens
        .filter(|token| token.shape == Shape::Word)
        .flat_map(|token| token.text.split(' '))
        .map(Term::of)
        .collect();
    let is_order = |aside: &[Term]| words.len() > aside.len() + 1 && words[..aside.len()] != *aside;
    words.len() <= 6
        && lexicon().asides.iter().any(|aside| {
            let aside: Vec<_> = aside.split([' ', '-']).map(Term::of).collect();
            // "Add a background job" is a step, although it has "background" in it.
            words.windows(aside.len()).any(|window| window == aside)
                && (aside.len() > 1
                    || (!is_order(&aside) && words.len() <= 3 && !lexicon().tags(words[0]).intersects(Tags::WRITE)))
        })
}

#[derive(Default)]
struct Outline {
    /// The level of the heading that made this part an aside.
    aside_level: Option<usize>,
    /// The stance that each open list has from the line that led into it.
    lists: Vec<Stance>,
    /// What the last line says of a list or code block after it.
    lead_in: Option<Stance>,
    /// Tables of test scenarios name bad input in order to test it.
    in_table: bool,
    table_is_steps: bool,
}

impl Outline {
    fn limit(&self) -> Stance {
        let from_heading = if self.aside_level.is_some() { Stance::Mentioned } else { Stance::Proposed };
        let from_table = if self.in_table && !self.table_is_steps { Stance::Stated } else { Stance::Proposed };
        self.lists.iter().copied().chain([from_heading, from_table]).max().unwrap_or(from_heading)
    }
}

impl Approach<'_> {
    pub(super) fn add_markdown(&mut self) {
        let source = self.source;
        let mut outline = Outline::default();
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
            let tokens = inline
                .take()
                .filter(|open| open.start < open.end)
                .map(|open| tokenize(source, open))
                .unwrap_or_default();
            match event {
                Event::End(TagEnd::Heading(level)) => {
                    outline.aside_level = outline.aside_level.filter(|&open| open < level as usize);
                    outline.aside_level = outline.aside_level.or(is_aside(tokens.iter()).then_some(level as usize));
                }
                Event::End(TagEnd::TableHead) => {
                    outline.table_is_steps =
                        tokens.iter().any(|token| matches!(&*token.text, "step" | "change" | "action" | "task"))
                }
                _ => {}
            }
            if !tokens.is_empty() {
                outline.lead_in = self.add_block(tokens, outline.limit());
            }
            match event {
                Event::Start(Tag::List(_)) => outline.lists.push(outline.lead_in.take().unwrap_or(Stance::Proposed)),
                Event::End(TagEnd::List(_)) => drop(outline.lists.pop()),
                Event::Start(Tag::Item | Tag::Heading { .. }) => outline.lead_in = None,
                Event::Start(Tag::Table(_)) | Event::End(TagEnd::Table) => {
                    outline.in_table = matches!(event, Event::Start(_))
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let mut pieces = events
                        .by_ref()
                        .take_while(|(event, _)| matches!(event, Event::Text(_)))
                        .map(|(_, range)| range);
                    let Some(first) = pieces.next() else { continue };
                    let body = first.start..pieces.last().map_or(first.end, |last| last.end);
                    let stance = outline.limit().max(outline.lead_in.take().unwrap_or(Stance::Proposed));
                    self.add_code_block(&kind, body, stance);
                }
                _ => {}
            }
        }
    }

    /// Adds a paragraph or an item, and returns its stance towards what it leads into.
    fn add_block(&mut self, tokens: Vec<Token>, limit: Stance) -> Option<Stance> {
        let leads_in = tokens.last().is_some_and(|token| token.is_mark(':'));
        let is_label = is_aside(tokens.iter());
        let (mut setting, mut lead_in) = (0..0, None);
        for sentence in sentences(tokens) {
            let words = clause::label(sentence, Origin::Prose, limit);
            let last = words.iter().rev().find(|word| !matches!(word.token.shape, Shape::Mark(_)));
            let takes_away = last
                .and_then(|word| words.get(word.verb?))
                .is_some_and(|verb| verb.is(Tags::REMOVE | Tags::REPLACE | Tags::READ));
            let is_present =
                words.iter().any(|word| word.token.text.starts_with("current") || word.token.text == "today");
            lead_in = match last.map(|word| word.stance) {
                Some(Stance::Denied | Stance::Mentioned) => Some(Stance::Mentioned),
                _ if is_present || (takes_away && last.is_some_and(|word| word.link == Link::Object)) => {
                    Some(Stance::Stated)
                }
                _ => None,
            };
            let number = self.add_sentence(words, setting, None);
            self.prose_sentences += 1;
            setting = self.sentences[number].words.clone();
            self.add_inline_commands(number);
        }
        if is_label { Some(Stance::Mentioned) } else { lead_in.filter(|_| leads_in) }
    }

    fn add_code_block(&mut self, kind: &CodeBlockKind<'_>, body: Range<usize>, stance: Stance) {
        let text = &self.source[body.clone()];
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or_default().to_lowercase(),
            CodeBlockKind::Indented => String::new(),
        };
        let first_word = text.split_whitespace().find(|word| *word != "$").unwrap_or_default().to_lowercase();
        match &*language {
            "sh" | "bash" | "shell" | "zsh" | "console" => self.add_script(body, &Folder::default(), stance, None),
            "" if is_program(&first_word) => self.add_script(body, &Folder::default(), stance, None),
            // Models often wrap their whole answer in a fence, and people indent a whole plan.
            "" | "markdown" | "md" | "text" | "txt"
                if text.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic)).count() * 3
                    > text.split_whitespace().count() * 2 =>
            {
                let mut start = body.start;
                let mut limit = stance;
                for line in text.split_inclusive('\n') {
                    let marker = line.len()
                        - line.trim_start_matches(|c: char| c.is_ascii_digit() || " #-*.)".contains(c)).len();
                    let tokens = tokenize(self.source, start + marker..start + line.len());
                    if line.starts_with('#') {
                        limit = if is_aside(tokens.iter()) { Stance::Mentioned } else { stance };
                    }
                    self.add_block(tokens, limit);
                    start += line.len();
                }
            }
            _ => {
                let setting = self.sentences.last().map_or(0..0, |sentence| sentence.words.clone());
                self.blocks.push(CodeBlock {
                    body: body.clone(),
                    language: language.clone(),
                    stance,
                    lead_in: setting.clone(),
                });
                let mut start = body.start;
                for line in text.split_inclusive('\n') {
                    if language != "diff" || line.starts_with('+') {
                        let word = Word { stance, ..Word::line(line.trim_end(), start..start + line.trim_end().len()) };
                        self.add_sentence(vec![word], setting.clone(), None);
                    }
                    start += line.len();
                }
            }
        }
    }
}
