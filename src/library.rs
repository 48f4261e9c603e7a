//! The part of the public interface that joins two layers: the store keeps a rule, and `check` knows whether it is sound.

use crate::check;
use crate::invariant::{Invariant, InvariantError, NewInvariant, Owner};
use crate::store::{InvariantRepository, StoreError};

impl InvariantRepository<'_> {
    /// Stores an invariant and logs it.
    pub fn add(&mut self, owner: Owner, new: NewInvariant) -> Result<Invariant, StoreError> {
        check::validate(&new).map_err(InvariantError::from)?;
        self.add_dated(owner, new, None, None)
    }
}
