//! Turns the reader's word lists into static tables, so that no command spends its start reading them, and chooses
//! how the program is linked.

#[path = "src/reader/english/term.rs"]
mod term;

#[path = "src/data.rs"]
mod data;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use data::{items, rows, sections, split};
use term::Term;

const ENGLISH: &str = include_str!("data/english.txt");
const PRACTICES: &str = include_str!("data/practices.txt");

fn main() -> std::io::Result<()> {
    link_at_fixed_address();
    let (lexicon, out) = (Lexicon::read(), PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()));
    std::fs::write(out.join("english.rs"), lexicon.entries() + &lexicon.lists())?;
    std::fs::write(out.join("practices.rs"), practices(&lexicon))?;
    // Cargo also runs this again when a file that it includes has changed.
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

/// A position-independent program has some 70,000 pointers patched at every start, which is a quarter of the time of a
/// hook's check. The price is that its own code is not placed at random; the stack, the heap and the system's
/// libraries still are. Only the target that has been tried is linked so.
fn link_at_fixed_address() {
    let has = |name: &str, word: &str| std::env::var(name).is_ok_and(|value| value.contains(word));
    if has("TARGET", "x86_64-unknown-linux-gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn section(file: &'static str, name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    sections(file).filter(move |(found, _)| *found == name).flat_map(|(_, body)| rows(body))
}

/// Each item of a section of `english.txt`, after the key of its row.
fn pairs(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    section(ENGLISH, name).flat_map(|(key, row)| items(row).map(move |item| (key, item)))
}

fn slice(items: impl IntoIterator<Item = String>) -> String {
    format!("&[{}]", items.into_iter().collect::<Vec<_>>().join(",\n"))
}

#[derive(Default)]
struct Entry {
    /// The names of its tags. One that `Tags` lacks fails the build.
    classes: BTreeSet<String>,
    main: Option<Term>,
    kinds: Vec<Term>,
    is_word: bool,
    opens_phrase: bool,
}

#[derive(Default)]
struct Lexicon(BTreeMap<Term, Entry>);

impl Lexicon {
    fn read() -> Self {
        let mut lexicon = Self::default();
        for name in ["grammar", "forms", "verbs", "nouns"] {
            for (class, word) in pairs(name) {
                let keeps_ending = matches!(name, "grammar" | "forms") && !word.contains([' ', '-']);
                let entry =
                    if keeps_ending { lexicon.0.entry(Term::exact(word)).or_default() } else { lexicon.learn(word) };
                entry.classes.insert(class.to_uppercase());
                entry.is_word = true;
            }
        }
        for (_, name) in pairs("rivals") {
            lexicon.learn(name).classes.insert("NAME".to_owned());
        }
        for (class, _) in pairs("characters") {
            lexicon.learn(class);
        }
        for (main, word) in pairs("synonyms") {
            lexicon.learn(main);
            lexicon.learn(word).main = Some(Term::of_phrase(main));
        }
        for (kind, word) in pairs("kinds") {
            lexicon.open(kind);
            lexicon.open(word);
            let (kind, word) = (lexicon.term(kind), lexicon.term(word));
            let entry = lexicon.0.entry(word).or_default();
            entry.kinds.push(kind);
            entry.is_word = true;
        }
        lexicon
    }

    /// Marks the beginnings of a phrase, at which the scanner must look ahead.
    fn open(&mut self, phrase: &str) {
        for (end, _) in phrase.match_indices([' ', '-']) {
            self.0.entry(Term::of_phrase(&phrase[..end])).or_default().opens_phrase = true;
        }
    }

    fn learn(&mut self, phrase: &str) -> &mut Entry {
        self.open(phrase);
        let entry = self.0.entry(Term::of_phrase(phrase)).or_default();
        entry.is_word = true;
        entry
    }

    fn term(&self, phrase: &str) -> Term {
        let term = Term::of_phrase(phrase);
        self.0.get(&term).and_then(|entry| entry.main).unwrap_or(term)
    }

    fn terms(&self, phrase: &str) -> Vec<Term> {
        split(phrase, b' ').map(|word| self.term(word)).collect()
    }

    fn entries(&self) -> String {
        let entry = |(term, Entry { classes, main, kinds, is_word, opens_phrase }): (&Term, &Entry)| {
            let tags: String = classes.iter().map(|class| format!(".union(Tags::{class})")).collect();
            format!("entry({:?}, Tags::empty(){tags}, &{kinds:?}, {is_word}, {opens_phrase})", main.unwrap_or(*term))
        };
        let (terms, entries): (Vec<_>, _) = (self.0.keys().collect(), slice(self.0.iter().map(entry)));
        format!("static TERMS: &[Term] = &{terms:?};\nstatic ENTRIES: &[Entry] = {entries};\n")
    }

    fn lists(&self) -> String {
        let words = |name| pairs(name).map(|(_, word)| format!("{word:?}")).collect::<Vec<_>>();
        let kinds = |name| {
            let kind = |kind| [self.terms(kind), vec![self.term(kind)]].concat();
            slice(pairs(name).map(|(key, text)| format!("({text:?}, &{:?})", kind(key))))
        };
        let files = pairs("files").map(|(kind, glob)| format!("({glob:?}, {:?})", self.term(kind)));
        let rivals = |row| slice(items(row).map(|name| format!("({:?}, {name:?})", Term::of_phrase(name))));
        let aside =
            |(_, heading): (_, &str)| format!("&{:?}", heading.split([' ', '-']).map(Term::of).collect::<Vec<_>>());
        let characters = |(class, range): (_, &str)| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            format!("({:?}, '\\u{{{first}}}', '\\u{{{last}}}')", self.term(class))
        };
        let lists = [
            ("SUFFIXES", "&str", slice(words("suffixes"))),
            ("EXTENSIONS", "&str", slice(words("extensions"))),
            ("DIRECTIVES", "&str", slice(words("directives"))),
            ("CHARACTERS", "(Term, char, char)", slice(pairs("characters").map(characters))),
            ("TASKS", "(&str, &str)", slice(pairs("tasks").map(|(meaning, task)| format!("{:?}", (task, meaning))))),
            ("ASIDES", "&[Term]", slice(pairs("headings").map(aside))),
            ("FILE_KINDS", "(&str, Term)", slice(files)),
            ("CODE_KINDS", "(&str, &[Term])", kinds("code")),
            ("RIVALS", "&[(Term, &str)]", slice(section(ENGLISH, "rivals").map(|(_, row)| rivals(row)))),
        ];
        lists.map(|(name, item, value)| format!("pub(crate) static {name}: &[{item}] = {value};\n")).concat()
    }
}

/// The slots of a row of `practices.txt`: each one's role, and its cues with every `<list>` spelled out.
fn slots(row: &'static str) -> impl Iterator<Item = (String, Vec<&'static str>)> {
    let expand = |cue: &'static str| {
        let list = section(PRACTICES, "lists").find(|(name, _)| cue == format!("<{name}>"));
        list.map_or(vec![cue], |(_, list)| items(list).collect())
    };
    split(row, b'&').map(str::trim).map(move |slot| {
        let (mark, cues) = slot.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("plain", slot));
        (format!("Role::{}{}", mark[..1].to_uppercase(), &mark[1..]), items(cues).flat_map(expand).collect())
    })
}

fn practices(lexicon: &Lexicon) -> String {
    let (mut practices, mut wordings, mut tools, mut index) = (Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
    for (name, body) in sections(PRACTICES).filter(|(name, _)| *name != "lists") {
        let named = rows(body).filter(|(key, _)| *key == "tool");
        tools.extend(named.map(|(_, tool)| (lexicon.term(tool), practices.len())));
        for (key, row) in rows(body).filter(|(key, _)| matches!(*key, "forbids" | "requires")) {
            let leading = slots(row).take(1).flat_map(|(_, cues)| cues);
            index.extend(leading.map(|phrase| (lexicon.terms(phrase)[0], wordings.len())));
            let phrases = |cues: Vec<&str>| slice(cues.iter().map(|phrase| format!("&{:?}", lexicon.terms(phrase))));
            let slots = slice(slots(row).map(|(role, cues)| format!("({role}, {})", phrases(cues))));
            let (practice, is_banned) = (practices.len(), key == "forbids");
            wordings.push(format!("Wording {{ practice: {practice}, is_banned: {is_banned}, slots: {slots} }}"));
        }
        let slot = |(role, cues): (String, Vec<&str>)| format!("Slot {{ role: {role}, cues: {:?} }}", cues.join(","));
        let signs = rows(body).filter(|(key, _)| *key == "sign").map(|(_, row)| slice(slots(row).map(slot)));
        practices.push(format!("Practice {{ name: {name:?}, signs: {} }}", slice(signs)));
    }
    let (practices, wordings, index) = (slice(practices), slice(wordings), Vec::from_iter(index));
    format!(
        "static PRACTICES: &[Practice] = {practices};\nstatic WORDINGS: &[Wording] = {wordings};\n\
         static INDEX: &[(Term, usize)] = &{index:?};\nstatic TOOLS: &[(Term, usize)] = &{tools:?};\n"
    )
}
