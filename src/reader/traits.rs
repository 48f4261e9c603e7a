//! What a rule's English is about, for those who must know that before there is a subject.

use super::rule::{Action, Exception, Literal, Reading};
use crate::paths::Glob;

impl Reading {
    /// Whether the user's consent lifts all that it forbids, as in "ask before pushing".
    pub(crate) fn yields_to_consent(&self) -> bool {
        let bans = self.bans.iter().map(|ban| &ban.exceptions);
        let mut all = bans.chain(self.taboos.iter().map(|taboo| &taboo.exceptions)).peekable();
        all.peek().is_some() && all.all(|own| own.iter().any(|exception| matches!(exception, Exception::Approval)))
    }

    /// The paths that it forbids reading.
    pub(crate) fn unreadable_paths(&self) -> Vec<Glob> {
        let bans = self.bans.iter().filter(|ban| ban.pattern.actions.contains(&Action::Read));
        let literals = bans.flat_map(|ban| &ban.pattern.things).filter_map(|thing| thing.literal.as_ref());
        literals
            .filter_map(|literal| if let Literal::Path(glob) = literal { Some(glob.clone()) } else { None })
            .collect()
    }
}
