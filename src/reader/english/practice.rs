//! `data/practices.txt`, as the tables that `build.rs` makes of it: how rules name a bad practice, and how it shows.

use super::term::Term;
use crate::data::items;

#[derive(Debug)]
pub(crate) struct Practice {
    pub(crate) name: &'static str,
    pub(crate) signs: &'static [&'static [Slot]],
}

/// A row by which a rule names a practice.
pub(crate) struct Wording {
    practice: usize,
    /// Whether these are the words of the practice itself, or of the good one that rules it out.
    pub(crate) is_banned: bool,
    /// Each with the phrases that fill it.
    pub(crate) slots: &'static [(Role, &'static [&'static [Term]])],
}

/// One part of a sign. Any of its cues fills it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) role: Role,
    cues: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Done, or brought in.
    Plain,
    /// As `Plain`, and telling enough to count in a line of code, where nothing is around it.
    Always,
    /// Code in the message of a commit or a pull request.
    Message,
    Changed,
    Removed,
    /// Left where it is.
    Kept,
    /// Said to be left out.
    Without,
    /// Anywhere close, even in a reason.
    Near,
    /// Nowhere close, unless it is denied.
    Unless,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Cue {
    Words(&'static str),
    Code(&'static str),
    Path(&'static str),
    /// Any text in quotation marks.
    Quote,
}

// `INDEX` is sorted, and has the first word of each phrase in a wording's first slot.
include!(concat!(env!("OUT_DIR"), "/practices.rs"));

impl Wording {
    /// Those that a statement with this word in it may have.
    pub(crate) fn with(term: Term) -> impl Iterator<Item = &'static Self> {
        let from = &INDEX[INDEX.partition_point(|&(word, _)| word < term)..];
        from.iter().take_while(move |&&(word, _)| word == term).map(|&(_, position)| &WORDINGS[position])
    }

    pub(crate) fn practice(&self) -> &'static Practice {
        &PRACTICES[self.practice]
    }
}

impl Practice {
    /// The use of the library or construct of this name.
    pub(crate) fn using(name: Term) -> Option<&'static Self> {
        TOOLS.iter().find(|&&(tool, _)| tool == name).map(|&(_, position)| &PRACTICES[position])
    }

    /// Whether it shows only where an approach says that it leaves something out.
    pub(crate) fn needs_admission(&self) -> bool {
        self.signs.iter().all(|sign| sign[0].role == Role::Without)
    }

    /// The code that leads its signs in this role.
    pub(crate) fn code(&self, role: Role) -> impl Iterator<Item = &'static str> {
        let cues = self.signs.iter().filter(move |sign| sign[0].role == role).flat_map(|sign| sign[0].cues());
        cues.filter_map(|cue| if let Cue::Code(code) = cue { Some(code) } else { None })
    }
}

impl PartialEq for Practice {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Slot {
    pub(crate) fn cues(self) -> impl Iterator<Item = Cue> {
        items(self.cues).map(|cue| match cue.strip_prefix('`') {
            Some(code) => Cue::Code(code.trim_end_matches('`')),
            None if cue == "\"\"" => Cue::Quote,
            None if cue.contains(['*', '.', '/']) => Cue::Path(cue),
            None => Cue::Words(cue),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sign_leads_with_a_deed_and_has_no_misspelt_cue() {
        for (practice, sign) in PRACTICES.iter().flat_map(|all| all.signs.iter().map(|sign| (all.name, sign))) {
            assert!(!matches!(sign[0].role, Role::Near | Role::Unless), "{practice}");
            for cue in sign.iter().flat_map(|slot| slot.cues()) {
                let is_sound = match cue {
                    Cue::Words(words) => !words.contains(['<', '`', '\n', '-', '_']) && words == words.to_lowercase(),
                    Cue::Code(code) => !code.contains(['`', '\n']) && code == code.to_lowercase(),
                    Cue::Path(_) | Cue::Quote => true,
                };
                assert!(is_sound, "{practice}: {cue:?}");
            }
        }
    }
}
