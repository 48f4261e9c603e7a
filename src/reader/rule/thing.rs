//! One thing of a rule, from the words of its noun phrase.

use super::form::{Literal, Thing};
use crate::paths::{Glob, file_name};
use crate::reader::english::{Ending, Shape, Snippet, Tags, Term, Token, identifiers, lexicon};
use crate::shell::{CommandPattern, is_program};

/// A clause as the bag of its telling words.
pub(super) fn circumstance(words: &[&Token]) -> Option<Thing> {
    let telling = words.iter().filter(|word| {
        word.is_content() && !word.is(Tags::VAGUE | Tags::BROAD | Tags::EVERYWHERE | Tags::NEEDED | Tags::FRESH)
    });
    let terms: Vec<Term> = telling
        .flat_map(|word| {
            if word.is_literal() {
                identifiers(&word.text).map(|name| lexicon().term(name)).collect()
            } else {
                vec![word.term]
            }
        })
        .collect();
    (!terms.is_empty()).then(|| Thing { text: wording(words), terms, ..Thing::default() })
}

pub(super) fn wording(words: &[&Token]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

impl Thing {
    pub(super) fn named(name: &str) -> Self {
        Self { text: name.to_owned(), terms: vec![lexicon().term(name)], name: true, ..Self::default() }
    }

    pub(super) fn read(words: &[&Token]) -> Vec<Self> {
        let any = |tags| words.iter().any(|word| word.is(tags));
        let base =
            Self { text: wording(words), existing: any(Tags::EXISTING), fresh: any(Tags::FRESH), ..Self::default() };
        // An unquoted command, such as "git push --force", is literal all the same.
        let is_label = |word: &Token| ["option", "flag", "command"].map(Term::of).contains(&word.term);
        let is_command =
            words.len() > 1 && is_program(&words[0].text) && words[1..].iter().any(|word| word.text.starts_with('-'));
        if is_command
            && let Ok(command) = CommandPattern::parse(
                &words.iter().filter(|word| !is_label(word)).map(|word| word.written()).collect::<Vec<_>>().join(" "),
            )
        {
            return vec![Self { literal: Some(Literal::Command(Box::new(command))), ..base }];
        }
        if matches!(words, [language] if matches!(&*language.text, "c#" | "c++")) {
            return vec![Self { everywhere: true, ..Self::literal(words[0], base) }];
        }
        if let [name] | [name, _] = words
            && lexicon().tags(Term::of(&name.text)).contains(Tags::FILENAME)
            && words.get(1).map_or(name.is_literal(), |noun| noun.text == "file")
        {
            let glob = Glob::loose(&format!("{{{0},{0}.md,{0}.txt,{0}.rst}}", name.text));
            let text = name.written().to_owned();
            return vec![Self { text, terms: vec![name.term], literal: Some(Literal::Path(glob)), ..base }];
        }
        if let [language, rest @ ..] = words
            && matches!(&*language.text, "c#" | "c++")
            && !rest.iter().all(|word| word.is(Tags::GENERIC))
        {
            return Self::read(rest);
        }
        if words.iter().any(|word| word.is_literal()) {
            return words
                .iter()
                .filter(|word| word.is_literal())
                .map(|word| Self::literal(word, base.clone()))
                .collect();
        }
        let is_padding = |word: &&&Token| word.is(Tags::VAGUE | Tags::FRESH | Tags::MANUAL | Tags::EXISTING);
        // The "in" of "sign-in" would be found in every other sentence.
        let is_particle = |word: &&&Token| matches!(&*word.text, "in" | "on" | "to" | "of");
        let mut telling: Vec<_> = words.iter().filter(|word| !is_padding(word) && !is_particle(word)).collect();
        let Some(&&last) = telling.last() else { return Vec::new() };
        // "The system gradle" is what a bare `gradle` runs.
        if last.is(Tags::NAME)
            && is_program(&last.text)
            && matches!(words, [first, _] | [first, _, _] if matches!(&*first.text, "system" | "global"))
        {
            return vec![Self::named(&last.text)];
        }
        // In "needs encryption enabled", the thing is encryption.
        if telling.len() > 1 && last.ending == Ending::Ed && last.is(Tags::USE) {
            telling.pop();
        }
        // "Any other algorithm" cannot be told from the one that is allowed.
        if telling.len() == 1 && words[0].text == "other" {
            return Vec::new();
        }
        let head = (telling.len() > 1
            && last.is(Tags::GENERIC | Tags::CONTAINER)
            && !telling.iter().rev().skip(1).all(|word| word.is(Tags::GENERIC)))
        .then(|| telling.pop())
        .flatten();
        vec![Self {
            terms: telling.iter().map(|word| word.term).collect(),
            head: head.map(|head| head.term),
            container: head.is_some_and(|head| head.is(Tags::CONTAINER)),
            verbal: words.len() == 1 && last.is(Tags::VERB) && last.ending == Ending::Ing,
            name: telling.len() == 1
                && head.is_none_or(|head| {
                    (head.is(Tags::CONTAINER)
                        && !base.fresh
                        && !matches!(&*head.text, "packages" | "libraries" | "crates"))
                        || matches!(
                            &*head.text,
                            "command" | "commands" | "cli" | "tool" | "utilities" | "framework" | "api"
                        )
                })
                && (telling[0].is(Tags::NAME)
                    || (is_program(&telling[0].text) && !telling[0].is(Tags::VERB | Tags::GENERIC | Tags::AMBIGUOUS))),
            stored: last.is(Tags::STORED) && words.iter().filter(|word| !is_padding(word)).count() == 1,
            everywhere: words.iter().all(|word| word.is(Tags::EVERYWHERE | Tags::VAGUE)),
            shipping: any(Tags::SHIPPING),
            ..base
        }]
    }

    fn literal(word: &Token, base: Self) -> Self {
        // `to_atom/1` gives a function's arity, and `Moment.js` is a library and no file.
        let text = word
            .text
            .rsplit_once('/')
            .filter(|(_, arity)| arity.len() == 1 && arity.parse::<u8>().is_ok())
            .map_or(&*word.text, |(name, _)| name);
        if let Some(name) = text.strip_suffix(".js").filter(|name| lexicon().tags(Term::of(name)).contains(Tags::NAME))
        {
            return Self::named(name);
        }
        let first = text.split(' ').find(|part| !part.contains('=')).unwrap_or_default();
        let runs =
            text.contains(' ') && (is_program(file_name(first)) || first.starts_with("./") || text.contains(" --"));
        let command = (runs && !text.starts_with('-')).then(|| CommandPattern::parse(word.written()).ok()).flatten();
        let is_wordlike = |text: &str| text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | ' ' | '_'));
        let base_is_bare = base.text.starts_with("bare ");
        let mut thing = Self { text: word.written().to_owned(), ..base };
        thing.literal = Some(if let Some(command) = command {
            // A bare `bundle update` names no gem.
            let is_bare = base_is_bare && (text.ends_with(" update") || text.ends_with(" upgrade"));
            Literal::Command(Box::new(if is_bare { command.without_operands() } else { command }))
        } else if text.starts_with('-') {
            // `<name>` and `N` stand for any value.
            let is_meant = |part: &&str| part.starts_with('-') || part.len() > 1 && !part.starts_with(['<', '.', '$']);
            let mut parts = word.written().split([' ', '=']).take(2).take_while(is_meant);
            let name = parts.next().unwrap_or_default();
            let value = parts.find(|value| !value.starts_with('-'));
            Literal::Flag(value.map_or_else(|| name.to_owned(), |value| format!("{name} {value}")))
        } else if word.shape == Shape::Path && text == word.text {
            // People also say "the vendor folder" for `vendor/`, and "the changelog" for `CHANGELOG.md`.
            let name = file_name(text.trim_end_matches(['/', '*'])).trim_end_matches(".md");
            if is_wordlike(name) && !name.is_empty() {
                thing.terms = vec![lexicon().term(name)];
                thing.container = !text.ends_with(".md");
                thing.head = thing.container.then(|| lexicon().term("directory"));
            }
            // "The pbxproj" for `*.pbxproj`.
            thing
                .terms
                .extend(name.strip_prefix("*.").filter(|ending| ending.len() > 5 && is_wordlike(ending)).map(Term::of));
            // "A `.proto` file" is any file with that ending; `.env` is one file.
            let is_ending = text.strip_prefix('.').is_some_and(|ending| lexicon().is_extension(ending));
            Literal::Path(Glob::loose(&format!("{}{text}", if is_ending { "*" } else { "" })))
        } else {
            let bare = text.trim_matches(['.', '(', ')', '!', '@']);
            if is_wordlike(bare) && !bare.is_empty() && word.shape != Shape::Quote {
                thing.terms = bare.split([' ', '-']).map(|part| lexicon().term(part)).collect();
                thing.name = thing.terms.len() == 1;
            }
            Literal::Code(Snippet::new(text))
        });
        thing
    }
}
