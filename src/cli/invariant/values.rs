//! The values of `--scope` and `--severity`. They mirror the library's types, so that clap is no part of its interface.

use crate::invariant::{Scope, Severity};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum ScopeValue {
    /// One plan
    Plan,
    /// Every plan of one project
    Project,
    /// Every project
    Global,
}

impl ScopeValue {
    pub(super) fn scope(self) -> Scope {
        match self {
            Self::Plan => Scope::Plan,
            Self::Project => Scope::Project,
            Self::Global => Scope::Global,
        }
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum SeverityValue {
    /// Stop the run
    #[default]
    Block,
    /// Have a coding agent's host ask the user; elsewhere, stop the run
    Ask,
    /// Report the violation and go on
    Warn,
}

impl SeverityValue {
    pub(super) fn severity(self) -> Severity {
        match self {
            Self::Block => Severity::Block,
            Self::Ask => Severity::Ask,
            Self::Warn => Severity::Warn,
        }
    }
}
