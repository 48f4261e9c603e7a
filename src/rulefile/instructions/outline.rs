//! Walks the blocks of one file, and says of each whether it is a rule. Opens no file.

use super::blocks::{Block, INFORMAL, Kind};
use super::fragment;
use super::label::{alternatives, guarded_path, split_label, unlabelled_ban, without_emphasis};
use super::lead::{Lead, is_bare, is_path, lowered};
use super::markup::{Plain, plain, statements};
use super::omission::Omission;
use super::words::{self, Words, opening};
use crate::shell::is_program;

/// A piece of the file, and whether it is a rule.
#[derive(Debug)]
pub(super) struct Piece {
    pub(super) line: usize,
    pub(super) last_line: usize,
    pub(super) text: String,
    pub(super) omission: Option<Omission>,
}

/// What a heading says that its section holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Rules,
    Reference,
    Unknown,
}

/// A heading, lead-in or outer item that is still open.
struct Parent {
    /// Headings come first, by level; then a lead-in; then items, by indent.
    depth: usize,
    lead: Lead,
    section: Section,
    /// Its own piece, which is no rule by itself once an item has been joined to it.
    piece: Option<usize>,
    /// Whether a "Never" over it reaches the items under it.
    only_sorts: bool,
}

impl Parent {
    /// The piece that its items go on with. A remedy does not go on with its ban.
    fn subject(&self) -> Option<usize> {
        self.piece.filter(|_| self.lead != Lead::Remedies)
    }
}

const LEAD_IN: usize = 100;

struct Outline {
    parents: Vec<Parent>,
    pieces: Vec<Piece>,
    /// What the file holds where no heading says.
    section: Section,
    /// The cells of the first row of the table that is being read.
    columns: Vec<String>,
    /// Whether code or a deeper item follows the block that is being read.
    is_continued: bool,
    /// Of the last heading, which no exception reaches across.
    heading_line: usize,
}

pub(super) fn pieces(blocks: &[Block]) -> Vec<Piece> {
    let is_list = !blocks.iter().any(|block| matches!(block.kind, Kind::Heading(_)));
    let section = if is_list { Section::Rules } else { Section::Unknown };
    let has_bullets = blocks.iter().any(|block| matches!(block.kind, Kind::Item(_)));
    let mut outline = Outline {
        parents: Vec::new(),
        pieces: Vec::new(),
        section,
        columns: Vec::new(),
        is_continued: false,
        heading_line: 0,
    };
    for (at, block) in blocks.iter().enumerate() {
        let line = plain(&block.text());
        let ends_list = |above: &Block| match above.kind {
            Kind::Item(_) => true,
            kind => kind == Kind::Line && above.last_line() + 1 < block.line && !above.text().ends_with(':'),
        };
        if matches!(block.kind, Kind::Line | Kind::Paragraph) && blocks[..at].last().is_some_and(ends_list) {
            // A "Never" that is no real heading reaches only to the end of its list.
            outline
                .parents
                .retain(|parent| parent.depth < INFORMAL || (parent.depth < LEAD_IN && parent.lead == Lead::Topic));
        }
        if block.kind != Kind::Row {
            outline.columns.clear();
        }
        outline.is_continued = match (block.kind, blocks.get(at + 1).map(|next| next.kind)) {
            (Kind::Item(own), Some(Kind::Item(next))) => next > own,
            (_, next) => next == Some(Kind::Skipped(Omission::Code)),
        };
        match block.kind {
            Kind::Skipped(why) => {
                let gist =
                    block.lines.iter().find(|line| line.contains(char::is_alphabetic) && !line.starts_with(['`', '~']));
                outline.push(block, gist.map_or("", |line| line.trim()), Some(why));
            }
            Kind::Heading(level) => outline.heading(block, level, &line),
            Kind::Row => outline.row(block),
            Kind::Item(indent) => outline.item(block, LEAD_IN + 1 + indent, &line),
            Kind::Line => outline.prose(block, line, true),
            Kind::Paragraph => {
                outline.close(LEAD_IN);
                outline.prose(block, line, is_list && !has_bullets);
            }
        }
    }
    outline.pieces
}

fn section_of(title: &str) -> Section {
    let words = Words::of(title);
    match () {
        () if words.has("rules") || is_bare(title) => Section::Rules,
        () if words.has("reference") && words.count() <= 6 => Section::Reference,
        () => Section::Unknown,
    }
}

fn only_sorts(lead: &Lead, title: &str) -> bool {
    matches!(lead, Lead::Topic | Lead::Condition(_)) && !Words::of(title).has("remedy")
}

impl Outline {
    fn close(&mut self, depth: usize) {
        self.parents.retain(|parent| parent.depth < depth);
    }

    fn push(&mut self, block: &Block, text: &str, omission: Option<Omission>) {
        self.pieces.push(Piece { line: block.line, last_line: block.last_line(), text: text.to_owned(), omission });
    }

    fn section(&self) -> Section {
        let mut sections = self.parents.iter().rev().map(|parent| parent.section);
        sections.find(|section| *section != Section::Unknown).unwrap_or(self.section)
    }

    fn heading(&mut self, block: &Block, level: usize, line: &Plain) {
        self.close(level);
        self.heading_line = block.line;
        let text = line.text.trim_start_matches(|c: char| c.is_ascii_digit() || ".) ".contains(c));
        let lead = match Lead::of_heading(text) {
            // "Never - these break the build"
            Lead::Topic if is_bare(opening(text)) && !text.contains([':', ',']) => Lead::of_heading(opening(text)),
            Lead::Topic if text.ends_with(':') => Lead::of_sentence(text),
            lead => lead,
        };
        let title = without_emphasis(text);
        let words = Words::of(title);
        let opens_rule = words::opens_ban(title) || words.starts("duty");
        if lead == Lead::Topic && opens_rule && words.count() > 2 && !words.ends("rules") {
            self.push(block, title, None);
        }
        let only_sorts = !opens_rule && only_sorts(&lead, text);
        self.parents.push(Parent { depth: level, only_sorts, lead, section: section_of(text), piece: None });
    }

    fn item(&mut self, block: &Block, depth: usize, line: &Plain) {
        self.close(depth);
        let is_lead_in = self.is_continued
            && (fragment::is_cut_off(&line.text)
                || fragment::split_turn(&line.text).is_some_and(|_| line.text.split(' ').count() == 1));
        // "Banned: global state" is a whole rule, and what is listed under it is not banned.
        let is_label = is_bare(&line.text) && split_label(&line.text).is_none() && unlabelled_ban(&line.text).is_none();
        if line.text.ends_with([':', '：']) || is_label || is_lead_in {
            return self.lead_in(block, depth, &line.text);
        }
        let excepted = self.parents.last().filter(|parent| parent.lead == Lead::Excepts);
        let clause = fragment::exception(&line.text).or_else(|| excepted.map(|_| fragment::except(&line.text)));
        if let Some((clause, rule)) = clause.zip(self.rule_above()) {
            return self.pieces[rule].text = fragment::with_exception(&self.pieces[rule].text, &clause);
        }
        let (text, omission) = self.read(line, true);
        self.push(block, &text, omission);
        // What is listed under a ban is its remedy or its reason, and is not forbidden too.
        self.open(depth, Lead::Topic, Some(self.pieces.len() - 1));
    }

    /// Opens a parent that no "Never" reaches through.
    fn open(&mut self, depth: usize, lead: Lead, piece: Option<usize>) {
        self.close(depth);
        self.parents.push(Parent { depth, lead, section: Section::Unknown, piece, only_sorts: false });
    }

    /// The rule that an exception belongs to: the one that it is listed under, or else the one just before it.
    fn rule_above(&self) -> Option<usize> {
        let is_rule = |piece: &usize| self.pieces[*piece].omission.is_none();
        let parent = self.parents.last();
        let before = self
            .pieces
            .iter()
            .rposition(|piece| !fragment::is_aside(&piece.text))
            .filter(|&piece| self.pieces[piece].line > self.heading_line);
        parent.and_then(|parent| parent.piece).filter(is_rule).or(before.filter(is_rule))
    }

    /// "Avoid `sleep()`. Instead:" is a rule, and then a lead-in of another kind.
    fn turn(&mut self, block: &Block, depth: usize, rule: &str, lead: Lead) {
        if !rule.is_empty() {
            let line = Plain { text: rule.to_owned(), ..plain(&block.text()) };
            let (text, omission) = self.read(&line, true);
            self.push(block, &text, omission);
        }
        // Over a list of its own, "Exceptions:" does not say to which rule.
        let piece = match rule {
            "" => self.rule_above().filter(|_| depth > LEAD_IN),
            _ => Some(self.pieces.len() - 1),
        };
        if rule.is_empty() {
            self.push(block, &plain(&block.text()).text, Some(Omission::LeadIn));
        }
        self.open(depth, if lead == Lead::Excepts && piece.is_none() { Lead::Topic } else { lead }, piece);
    }

    fn lead_in(&mut self, block: &Block, depth: usize, text: &str) {
        let bare = without_emphasis(text.trim_end_matches([':', '：', ' ']));
        if let Some((rule, lead)) = fragment::split_turn(bare) {
            return self.turn(block, depth, rule, lead);
        }
        let completed = self.parents.last().filter(|_| depth > LEAD_IN).and_then(|parent| {
            (words::is_imperative(bare)
                && !fragment::is_aside(text)
                && matches!(parent.lead, Lead::Forbids(_) | Lead::Stem(_)))
            .then(|| parent.lead.fill_in(bare))?
        });
        let bare = completed.as_deref().unwrap_or(bare);
        let (lead, mut section) = (Lead::of_sentence(bare), section_of(bare));
        if Words::of(bare).is("example") {
            section = Section::Reference;
        }
        let is_rule =
            matches!(lead, Lead::Rule(_)) && (self.section() != Section::Reference || words::is_plain_rule(bare));
        let lead = if matches!(lead, Lead::Rule(_)) && !is_rule { Lead::Topic } else { lead };
        self.push(block, bare, (!is_rule || fragment::is_cut_off(bare)).then_some(Omission::LeadIn));
        self.close(depth);
        // "- Git:" is a topic, and "- Magic numbers:" is itself what is forbidden.
        let only_sorts = only_sorts(&lead, bare) && (depth == LEAD_IN || !bare.contains(' '));
        self.parents.push(Parent { depth, lead, section, only_sorts, piece: Some(self.pieces.len() - 1) });
    }

    /// `is_listed` is whether the block stands in a list that has no bullets.
    fn prose(&mut self, block: &Block, line: Plain, is_listed: bool) {
        self.close(LEAD_IN + 1);
        let all = statements(&line.text);
        let is_listed = is_listed && all.len() == 1;
        let line_of = |word: usize| {
            let ends = block.lines.iter().scan(0, |words, line| {
                *words += line.split_whitespace().count();
                Some(*words)
            });
            block.line + ends.take(block.lines.len() - 1).take_while(|&end| end <= word).count()
        };
        for (before, text) in all {
            let last_line = line_of(before + text.split(' ').count() - 1);
            if text.ends_with([':', '：']) {
                self.lead_in(block, LEAD_IN, &text);
            } else {
                let (text, omission) = self.read(&Plain { text, ..line }, is_listed);
                self.push(block, &text, omission);
            }
            if let Some(piece) = self.pieces.last_mut() {
                (piece.line, piece.last_line) = (line_of(before), last_line);
            }
        }
    }

    fn row(&mut self, block: &Block) {
        let cells: Vec<_> = block.text().trim_matches('|').split('|').map(|cell| plain(cell).text).collect();
        if self.columns.is_empty() {
            return self.columns = cells;
        }
        if !cells.iter().any(|cell| cell.contains(char::is_alphanumeric)) {
            return;
        }
        let banned = self.columns.iter().zip(&cells).find(|(title, cell)| is_bare(title) && !cell.is_empty());
        if let Some((title, cell)) = banned {
            let text = Lead::of_heading(title).fill_in(cell).unwrap_or_else(|| cell.clone());
            return self.push(block, &text, None);
        }
        let text =
            cells.iter().filter(|cell| cell.contains(char::is_alphabetic)).cloned().collect::<Vec<_>>().join(": ");
        let is_rule = words::is_plain_rule(&text) || (self.section() == Section::Rules && words::is_order(&text));
        self.push(block, &text, (!is_rule).then_some(Omission::Table));
    }

    /// The rule that a line states, made whole; or the line, and why it is none.
    fn read(&mut self, line: &Plain, is_listed: bool) -> (String, Option<Omission>) {
        let text = without_emphasis(&line.text);
        let label = split_label(text);
        if text.starts_with('@') && !text.contains(' ') {
            return (text.to_owned(), Some(Omission::Import));
        }
        if label.is_some_and(|(label, _)| Words::of(label).is("example")) {
            return (text.to_owned(), Some(Omission::Example));
        }
        let completed = match label.filter(|(label, _)| is_bare(label)) {
            Some((label, rest)) => {
                Some(Lead::of_heading(label).fill_in(&alternatives(rest)).unwrap_or_else(|| rest.to_owned()))
            }
            None if fragment::is_aside(&line.text) || fragment::exception(text).is_some() => None,
            None => unlabelled_ban(text).or_else(|| self.fill_in(text, line, is_listed)),
        };
        let omission = if completed.is_some() { None } else { self.omission(text, line, is_listed) };
        let text = completed.or_else(|| guarded_path(text)).unwrap_or_else(|| text.to_owned());
        let subject =
            self.parents.last().and_then(Parent::subject).filter(|_| is_listed && fragment::lacks_object(&text));
        let text =
            subject.map(|piece| format!("{}: {text}", self.pieces[piece].text.trim_end_matches('.'))).unwrap_or(text);
        let condition = self.parents.iter().rev().find_map(|parent| match &parent.lead {
            Lead::Condition(condition) if is_listed && omission.is_none() => Some(condition),
            _ => None,
        });
        (condition.map(|condition| format!("{condition}, {}", lowered(&text))).unwrap_or(text), omission)
    }

    fn fill_in(&mut self, text: &str, line: &Plain, is_listed: bool) -> Option<String> {
        let is_verb = words::is_imperative(text);
        // A subheading under "Never" sorts what is forbidden. Under "Anti-patterns" it names one, over its remedies.
        let is_never =
            |parent: &&Parent| matches!(&parent.lead, Lead::Forbids(heading) if Words::of(heading).has("negation"));
        let parent = self.parents.iter().rfind(|parent| !parent.only_sorts).filter(is_never).or(self.parents.last());
        let from_parent = parent.filter(|parent| !line.is_ticked && (is_listed || is_verb && parent.depth >= LEAD_IN));
        if let Some((whole, piece)) =
            from_parent.and_then(|parent| Some((parent.lead.fill_in(text)?, parent.subject())))
        {
            piece.inspect(|&piece| self.pieces[piece].omission = Some(Omission::LeadIn));
            return Some(whole);
        }
        // Among features, a cross says that something is missing.
        let is_forbidden =
            line.is_crossed && self.section() != Section::Reference && (is_verb || self.section() == Section::Rules);
        is_forbidden.then(|| Lead::Forbids("Avoid".to_owned()).fill_in(text))?
    }

    fn omission(&self, text: &str, line: &Plain, is_listed: bool) -> Option<Omission> {
        let (words, section) = (Words::of(text), self.section());
        let start = opening(text.split(" # ").next().unwrap_or(text));
        let is_command = |text: &str| {
            let code =
                text.strip_prefix('`').and_then(|code| code.strip_suffix('`')).filter(|code| !code.contains('`'));
            let program = text.split(' ').next().unwrap_or_default();
            code.is_some()
                || program == "$"
                || (is_program(program) && !words::is_imperative(text) && !words.has("custom"))
        };
        match () {
            () if words.count() < 2 && !is_path(start) && !is_command(start) => Some(Omission::Description),
            () if words.starts("chatter") || text.ends_with('?') => Some(Omission::Description),
            () if fragment::exception(text).is_some() => Some(Omission::Description),
            () if self.is_continued && fragment::is_cut_off(text) => Some(Omission::LeadIn),
            () if fragment::is_title(text, self.is_continued) => Some(Omission::Title),
            () if words::is_plain_rule(text) && !text.contains(" # ") => None,
            () if split_label(&line.text).is_some_and(|(label, _)| Words::of(label).is("emphasis")) => None,
            () if is_path(start) => Some(Omission::Map),
            () if is_command(start) => Some(Omission::Command),
            () if section != Section::Rules && split_label(text).is_some_and(|(_, rest)| is_command(opening(rest))) => {
                Some(Omission::Command)
            }
            () if is_listed && words.starts("standing") && !text.contains('`') && !line.is_crossed => None,
            () if section == Section::Reference => Some(Omission::Reference),
            () if line.is_crossed => Some(Omission::Description),
            () if words::is_order(text) || words::is_custom(text) || (is_listed && section == Section::Rules) => None,
            () => Some(Omission::Description),
        }
    }
}
