//! What the words of one noun phrase name.

use super::thing::{Literal, Thing};
use crate::paths::{Glob, file_name};
use crate::reader::english::{Ending, Shape, Snippet, Tags, Term, Token, identifiers, is_extension};
use crate::shell::{CommandPattern, is_program};

/// The terms by which a clause can be told from others.
pub(super) fn telling_terms<'a>(words: impl IntoIterator<Item = &'a Token>) -> Vec<Term> {
    let idle = Tags::VAGUE | Tags::BROAD | Tags::EVERYWHERE | Tags::NEEDED | Tags::FRESH;
    let terms = |word: &Token| {
        if word.is_literal() || word.is(Tags::MESSAGE) {
            identifiers(&word.text).map(Term::named).collect()
        } else {
            vec![word.term]
        }
    };
    words.into_iter().filter(|word| word.is_content() && !word.is(idle)).flat_map(terms).collect()
}

/// A clause as the bag of its telling words.
pub(super) fn circumstance<'a>(words: impl IntoIterator<Item = &'a Token> + Clone) -> Option<Thing> {
    Some(Thing::worded(wording(words.clone()), telling_terms(words))).filter(|thing| !thing.terms.is_empty())
}

pub(super) fn wording<'a>(words: impl IntoIterator<Item = &'a Token>) -> String {
    words.into_iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub(super) fn things_of(words: &[&Token]) -> Vec<Thing> {
    let any = |tags| words.iter().any(|word| word.is(tags));
    let text = wording(words.iter().copied());
    let base = Thing { text, existing: any(Tags::EXISTING), fresh: any(Tags::FRESH), ..Thing::default() };
    if let Some(command) = unquoted_command(words) {
        return vec![Thing { literal: command.literal, ..base }];
    }
    if let Some(file) = known_file(words) {
        return vec![Thing { existing: base.existing, fresh: base.fresh, ..file }];
    }
    let (literals, others): (Vec<&Token>, Vec<&Token>) = words.iter().partition(|word| word.is_literal());
    if literals.is_empty() {
        return Vec::from_iter(in_words(words, base));
    }
    let says_kind = |word: &&Token| word.is(Tags::GENERIC | Tags::CALLABLE | Tags::FRESH | Tags::PLATFORM);
    let qualifiers = telling_terms(others.iter().copied().filter(|word| !says_kind(word)));
    let base = Thing { narrowed: !others.iter().all(says_kind), qualifiers, ..base };
    literals.into_iter().map(|word| literal(word, base.clone())).collect()
}

/// "git push --force" is literal without backticks too.
fn unquoted_command(words: &[&Token]) -> Option<Thing> {
    let (program, arguments) = words.split_first()?;
    if !arguments.iter().any(|word| word.text.starts_with('-')) || !is_program(&program.text) {
        return None;
    }
    let words: Vec<_> = words.iter().filter(|word| !word.is(Tags::LABEL)).map(|word| word.written()).collect();
    Thing::command(&words.join(" "))
}

/// "`LICENSE`", "the README file"
fn known_file(words: &[&Token]) -> Option<Thing> {
    let name = match words {
        [name] if name.is_literal() => name,
        [name, noun] if noun.is(Tags::BLANK) => name,
        _ => return None,
    };
    Term::of(&name.text).is(Tags::FILENAME).then(|| Thing {
        literal: Some(Literal::Path(Glob::loose(&format!("{{{0},{0}.md,{0}.txt,{0}.rst}}", name.text)))),
        ..Thing::worded(name.written(), vec![name.term])
    })
}

fn in_words(words: &[&Token], base: Thing) -> Option<Thing> {
    // The "in" of "sign-in" would be found in every other sentence.
    let is_padding = |word: &Token| {
        word.is(Tags::VAGUE | Tags::FRESH | Tags::MANUAL | Tags::EXISTING)
            || Term::exact(&word.text).is(Tags::PREPOSITION)
    };
    let mut telling: Vec<_> = words.iter().copied().filter(|word| !is_padding(word)).collect();
    let (&last, before) = telling.split_last()?;
    // "Any other algorithm" cannot be told from the one that is allowed.
    if before.is_empty() && words[0].is(Tags::UNLISTED) {
        return None;
    }
    let is_head = last.is(Tags::GENERIC | Tags::CONTAINER) && !before.iter().all(|word| word.is(Tags::GENERIC));
    // In "needs encryption enabled", the thing is encryption.
    let is_state = !before.is_empty() && last.ending == Ending::Ed && last.is(Tags::USE);
    let head = telling.pop_if(|_| is_head || is_state).filter(|_| is_head);
    // "The docker command" is docker, and "npm packages" are not npm.
    let is_one_place = |head: &Token| head.is(Tags::CONTAINER) && head.ending == Ending::None && !base.fresh;
    let keeps_name = head.is_none_or(|head| head.is(Tags::LABEL) || is_one_place(head));
    Some(Thing {
        terms: telling.iter().map(|word| word.term).collect(),
        head: head.map(|head| head.term),
        qualifiers: words.iter().filter(|word| word.is(Tags::VAGUE)).map(|word| word.term).collect(),
        container: head.is_some_and(|head| head.is(Tags::CONTAINER)),
        verbal: words.len() == 1 && last.is_verb(Ending::Ing),
        name: keeps_name && matches!(telling[..], [only] if is_tool(only)),
        everywhere: words.iter().all(|word| word.is(Tags::EVERYWHERE | Tags::VAGUE)),
        shipping: words.iter().any(|word| word.is(Tags::SHIPPING)),
        ..base
    })
}

pub(super) fn is_tool(word: &Token) -> bool {
    word.is(Tags::NAME) || (!word.is(Tags::VERB | Tags::GENERIC | Tags::AMBIGUOUS) && is_program(&word.text))
}

fn is_wordlike(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | ' ' | '_'))
}

fn literal(word: &Token, base: Thing) -> Thing {
    // `to_atom/1` gives a function's arity, and `Moment.js` is a library and no file.
    let arity = word.text.rsplit_once('/').filter(|(name, arity)| name.contains('.') && arity.parse::<u8>().is_ok());
    let text = arity.map_or(&*word.text, |(name, _)| name);
    if let Some(name) = text.strip_suffix(".js").filter(|name| Term::of(name).is(Tags::NAME)) {
        return Thing::named(name);
    }
    // A bare `bundle update` names no gem.
    let is_bare =
        base.text.starts_with("bare ") && text.rsplit(' ').next().is_some_and(|verb| Term::of(verb).is(Tags::MODIFY));
    let mut thing = Thing { text: word.written().to_owned(), ..base };
    thing.literal = Some(if text.starts_with('-') {
        flag(word.written())
    } else if let Some(command) = command(word) {
        Literal::Command(Box::new(if is_bare { command.without_operands() } else { command }))
    } else if word.shape == Shape::Path && arity.is_none() {
        return path(text, thing);
    } else {
        let bare = text.trim_matches(['.', '(', ')', '!', '@']);
        if is_wordlike(bare) && word.shape != Shape::Quote {
            thing.terms = bare.split([' ', '-']).map(Term::named).collect();
            thing.name = thing.terms.len() == 1;
        }
        Literal::Code(Snippet::new(text))
    });
    thing
}

fn command(word: &Token) -> Option<CommandPattern> {
    let first = word.text.split(' ').find(|part| !part.contains('='))?;
    let runs = || is_program(file_name(first)) || first.starts_with("./") || word.text.contains(" --");
    (word.text.contains(' ') && runs()).then(|| CommandPattern::parse(word.written()).ok())?
}

fn flag(written: &str) -> Literal {
    let mut parts = written.split([' ', '=']);
    let name = parts.next().unwrap_or_default();
    // `<name>`, `$NAME` and `N` stand for any value.
    let is_value = |part: &&str| !part.starts_with(['-', '<', '.', '$']) && !part.chars().all(char::is_uppercase);
    Literal::Flag(parts.next().filter(is_value).map_or_else(|| name.to_owned(), |value| format!("{name} {value}")))
}

fn path(text: &str, mut thing: Thing) -> Thing {
    // People also say "the vendor folder" for `vendor/`, and "the changelog" for `CHANGELOG.md`.
    let name = file_name(text.trim_end_matches(['/', '*'])).trim_end_matches(".md");
    if is_wordlike(name) {
        thing.terms = vec![Term::named(name)];
        thing.container = !text.ends_with(".md");
        thing.head = thing.container.then(|| Term::named("directory"));
    }
    // "A `.proto` file" is any file with that ending; `.env` is one file.
    let any_name = if text.strip_prefix('.').is_some_and(is_extension) { "*" } else { "" };
    Thing { literal: Some(Literal::Path(Glob::loose(&format!("{any_name}{text}")))), ..thing }
}
