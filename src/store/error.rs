//! What can go wrong in the store. States facts only; the command line adds the next step.

use crate::id::Id;
use crate::invariant::{InvariantError, Scope};

pub(super) type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Why the database could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The database cannot be opened or reached. The message holds no password.
    #[error("cannot open the database: {0}")]
    Connect(String),
    /// A query failed: the database is corrupt, read-only or full, or its server went away.
    #[error("the database failed: {0}")]
    Query(String),
    /// A newer release has applied this migration, which this one does not know.
    #[error("the database is from a newer version of agents (migration {0}); it was not changed")]
    Newer(String),
    /// A shared database needs migrations that nobody has asked for yet.
    #[error("the shared database has an older schema; it was not changed")]
    Outdated,
    /// The list of applied migrations has this one, which is not ours.
    #[error("another application keeps its diesel migrations in this database (migration {0}); it was not changed")]
    OtherApplication(String),
    /// This schema of a PostgreSQL database holds the invariants, and the user does not see it.
    #[error("the invariants of this database are in schema {0}, which this user does not search or may not use")]
    OtherSchema(String),
    /// Another invariant of the same plan, project or global scope has this name.
    #[error("invariant {holder} already has the name `{name}`")]
    NameTaken {
        /// The name.
        name: String,
        /// The invariant that has it.
        holder: Id,
    },
    /// No invariant has this id or name.
    #[error("there is no invariant {0}")]
    UnknownInvariant(String),
    /// No plan has this id.
    #[error("there is no plan {0}")]
    UnknownPlan(String),
    /// No project has this id or name.
    #[error("there is no project {0}")]
    UnknownProject(String),
    /// This invariant is locked.
    #[error("invariant {0} is locked")]
    Locked(Id),
    /// Only a higher scope can set an invariant aside.
    #[error("a {scope} invariant cannot override invariant {target}, which is not in a scope below it")]
    CannotOverride {
        /// The scope of the new invariant.
        scope: Scope,
        /// The invariant that it names.
        target: Id,
    },
    /// The database already holds this many invariants, which is the limit.
    #[error("the database already holds {0} invariants, which is the limit")]
    Full(i64),
    /// The invariant itself is not valid.
    #[error(transparent)]
    Invalid(#[from] InvariantError),
}

impl StoreError {
    pub(super) fn query(error: impl std::fmt::Display) -> Self {
        Self::Query(error.to_string().trim().to_owned())
    }
}

#[doc(hidden)]
impl From<diesel::result::Error> for StoreError {
    fn from(error: diesel::result::Error) -> Self {
        Self::query(error)
    }
}
