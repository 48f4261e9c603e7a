//! Which stored invariant a rule of an imported file stands for, and what may become of it.

use rustc_hash::FxHashMap;

use crate::invariant::{Details, Invariant, NewInvariant, text_key};

/// What kind of file is imported.
#[derive(Debug, Default, PartialEq)]
pub(crate) enum Input {
    /// Our TOML, which says all that there is to a rule and may hold the rules of any source.
    #[default]
    RuleFile,
    /// Words alone, from this source. An invariant with the same words keeps the options that it has.
    Instructions(Option<String>),
}

impl Input {
    /// Whether the file is the one to say that an invariant is no longer wanted.
    pub(super) fn covers(&self, invariant: &Invariant) -> bool {
        match self {
            Self::RuleFile => true,
            Self::Instructions(source) => invariant.details.source.is_none() || invariant.details.source == *source,
        }
    }

    /// Whether a stored invariant with the same words is the same rule. Those of two files or two folders are not:
    /// each must hold, and go, by itself.
    fn may_pair(&self, old: &Details, new: &Details) -> bool {
        match (self, &old.source, &new.source) {
            (Self::RuleFile, ..) => true,
            (_, Some(old), Some(new)) => old == new,
            _ => old.paths == new.paths,
        }
    }

    /// What the file makes of a stored invariant.
    pub(super) fn redefine(&self, old: &Invariant, asked: NewInvariant) -> NewInvariant {
        if *self == Self::RuleFile {
            return asked;
        }
        let (mut new, Details { paths, except, .. }) = (old.definition(), asked.details);
        if !paths.is_empty() {
            new.details.paths = paths;
        }
        if !except.is_empty() {
            new.details.except = except;
        }
        new
    }

    /// For each wanted invariant, the stored one with its name or its words; and the stored ones that are left over.
    pub(super) fn pair(
        &self,
        wanted: &[&NewInvariant],
        existing: Vec<Invariant>,
    ) -> (Vec<Option<Invariant>>, Vec<Invariant>) {
        let names: FxHashMap<_, _> =
            wanted.iter().zip(0..).filter_map(|(new, at)| Some((new.details.name.as_ref()?, at))).collect();
        let mut partners = vec![None; wanted.len()];
        let mut by_text: FxHashMap<String, Vec<Invariant>> = FxHashMap::default();
        for old in existing {
            match old.details.name.as_ref().and_then(|name| names.get(name)) {
                Some(&at) => partners[at] = Some(old),
                None => by_text.entry(text_key(&old.text)).or_default().push(old),
            }
        }
        // Where several have the same words, those that are most alike find each other first.
        let tests: [fn(&Invariant, &NewInvariant) -> bool; 3] = [
            |old, new| old.definition() == *new,
            |old, new| (&old.details.source, &old.details.paths) == (&new.details.source, &new.details.paths),
            |old, new| {
                old.details.name.is_none() || new.details.name.is_none() || old.details.paths == new.details.paths
            },
        ];
        for is_alike in tests {
            for (new, partner) in wanted.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
                let Some(same) = by_text.get_mut(&text_key(&new.text)) else { continue };
                let fits = |old: &Invariant| self.may_pair(&old.details, &new.details) && is_alike(old, new);
                *partner = same.iter().position(fits).map(|at| same.remove(at));
            }
        }
        let mut lacking: Vec<_> = by_text.into_values().flatten().collect();
        lacking.sort_by_key(|invariant| invariant.id);
        (partners, lacking)
    }
}

/// The locked invariant, with whatever is stricter in the file.
pub(super) fn no_weaker(old: &Invariant, asked: &NewInvariant) -> NewInvariant {
    let mut new = NewInvariant { text: old.text.clone(), locked: true, details: old.details.clone(), ..asked.clone() };
    new.severity = new.severity.stricter(old.severity);
    keep(&mut new.checks.forbid_paths, &old.checks.forbid_paths);
    keep(&mut new.checks.forbid_commands, &old.checks.forbid_commands);
    keep(&mut new.checks.forbid_patterns, &old.checks.forbid_patterns);
    new.details.name = old.details.name.clone().or(asked.details.name.clone());
    // A first check table would take the rule away from the reader.
    if !old.details.checks.is_empty() {
        new.details.checks.clone_from(&asked.details.checks);
        keep(&mut new.details.checks, &old.details.checks);
    }
    new
}

fn keep<T: Clone + PartialEq>(list: &mut Vec<T>, had: &[T]) {
    if had.iter().any(|item| !list.contains(item)) {
        list.retain(|item| !had.contains(item));
        list.splice(..0, had.iter().cloned());
    }
}
