//! One call of the hook: which project it is about, and under which rules.

use std::path::{Path, PathBuf};

use crate::cli::context::{Context, Target};
use crate::cli::file_rules::FileFrom;
use crate::cli::settings::{Settings, sessions_folder, user_folder, variable};
use crate::cli::{Failure, Result};
use crate::evaluate::RULES_FILE;
use crate::gate::{Door, Judge, Policy};
use crate::hook::settings::Settings as HostSettings;
use crate::hook::{Briefing, Host, MAX_CONTEXT_BYTES, Memory, Note, Origin, Payload, Session, Span};
use crate::invariant::Invariant;
use crate::repo::{self, Baseline, Git, Tree};
use crate::store::Location;

pub(super) struct Visit {
    pub(super) payload: Payload,
    /// The host whose entry was called, which need not be the payload's.
    named: Host,
    /// None where the host names none, or there is no home to keep notes in.
    pub(super) session: Option<Session>,
    asks_judge: bool,
    /// Whether the entry is one of this release, and so comes with those for the start and the stop.
    pub(super) is_current_entry: bool,
}

/// The project of a call.
pub(super) struct Project {
    pub(super) context: Context,
    /// None until the session has begun.
    pub(super) origin: Option<Origin>,
}

impl Visit {
    pub(super) fn new(payload: Payload, named: Host, asks_judge: bool, is_current_entry: bool) -> Self {
        let session = sessions_folder().zip(payload.session_id()).map(|(all, id)| Session::of(&all, payload.host, id));
        Self { payload, named, session, asks_judge, is_current_entry }
    }

    pub(super) fn begun_session(&self) -> Option<&Session> {
        self.session.as_ref().filter(|session| session.has_begun())
    }

    /// Copilot runs the user's entry, the project's and Claude Code's, and each would count a stop and use up a waiver.
    pub(super) fn is_answered_by_another_entry(&self) -> bool {
        let Some(root) = variable("COPILOT_PROJECT_DIR").filter(|_| self.payload.host == Host::Copilot) else {
            return false;
        };
        let is_users =
            |user: &PathBuf| variable("COPILOT_HOOK_DIR").is_none_or(|own| Path::new(&own).starts_with(user));
        if self.named == Host::Copilot {
            return has_user_entry(Host::Copilot) && !user_folder(Host::Copilot).iter().all(is_users);
        }
        self.is_current_entry && (has_user_entry(Host::Copilot) || has_project_entry(&root, Host::Copilot))
    }

    /// Whether the hook hears when the agent loses its context. Gemini never tells, and Copilot only its own entries.
    pub(super) fn hears_of_compaction(&self) -> bool {
        self.named == self.payload.host && self.named != Host::Gemini
    }

    /// None where the user's own entry is called and there can be no rules, so that no database is made for nothing.
    pub(super) fn project(&self, others: &[PathBuf]) -> Result<Option<Project>> {
        let origin = self.session.as_ref().map(Session::origin).transpose()?.flatten();
        let folder = self.folder(origin.as_ref())?;
        let settings = Settings::load()?;
        let is_missing = matches!(settings.database()?, Location::Sqlite(file) if !file.exists());
        if is_missing && origin.is_none() && self.is_uninvited(&settings, &repo::discover(&folder)?.root) {
            let mut above = others.iter().chain([&folder]).flat_map(|folder| folder.ancestors());
            if !above.any(|folder| folder.join(RULES_FILE).exists()) {
                return Ok(None);
            }
        }
        Ok(Some(Project { context: Context::open_in(&folder)?, origin }))
    }

    /// Whether only the user's own entry brings the hook here, with the default database: then no rules are no news.
    pub(super) fn is_uninvited(&self, settings: &Settings, root: &str) -> bool {
        let host = self.payload.host;
        !settings.names_database() && has_user_entry(host) && !has_project_entry(root, host)
    }

    /// An agent does not leave its project's rules by running a command elsewhere.
    fn folder(&self, origin: Option<&Origin>) -> Result<PathBuf> {
        let named = PathBuf::from(self.payload.folder()?);
        let is_inside = |folder: &Path| named.canonicalize().is_ok_and(|named| named.starts_with(folder));
        // Codex names the command's folder, and starts the hook in the session's.
        let own =
            || std::env::current_dir().ok().filter(|own| repo::discover(own).is_ok_and(|copy| copy.is_repository));
        let began = origin
            .map(|origin| PathBuf::from(&origin.root))
            .or_else(|| (self.payload.host == Host::Codex).then(own)?);
        if let Some(began) = began.filter(|began| began.is_dir() && !is_inside(began)) {
            return Ok(began);
        }
        // The agent may have deleted the folder that it was in, and needs a command to get out of it.
        let existing = named.ancestors().find(|folder| folder.is_dir() && folder.parent().is_some());
        Ok(existing.unwrap_or(&named).to_owned())
    }

    pub(super) fn judge(&self, settings: &Settings) -> Result<Option<Judge>> {
        let unnamed = || Failure::failed("the hook is set to ask a judge, and no model is named for that");
        let judge = self.asks_judge.then(|| settings.judge()?.ok_or_else(unnamed)).transpose()?;
        Ok(judge.map(|judge| Judge { needs_a_mark: true, ..judge }))
    }
}

impl Project {
    /// The invariants of the context's checkout. Where the agent began, its file counts as it was then.
    pub(super) fn policy(&mut self, door: Door) -> Result<Policy> {
        let context = &mut self.context;
        let owner = context.owner(&Target::default())?;
        let here = self.origin.as_ref().filter(|origin| origin.root == context.copy.root);
        let Some(kept) = here.and_then(|origin| origin.rules.as_deref()) else {
            let shared = context.file_rules(owner, FileFrom::Hook)?;
            return Ok(context.policy(door, owner, shared));
        };
        let mut shared = context.file_rules(owner, FileFrom::Kept(kept))?;
        if rules_text(&context.copy.root).ok().flatten().as_deref() != Some(kept) {
            // New rules only add to those. A file that has been broken meanwhile adds none, and can still be mended.
            let mut newer = context.file_rules(owner, FileFrom::Hook).unwrap_or_default();
            newer.retain(|new| shared.iter().all(|old| old.id != new.id));
            shared.extend(newer.into_iter().map(|rule| Invariant { is_trusted: false, ..rule }));
        }
        Ok(context.policy(door, owner, shared))
    }

    pub(super) fn rules(&mut self, policy: &Policy) -> Result<Vec<Invariant>> {
        Ok([&self.context.store.invariants().effective_for(policy.owner)?, &policy.shared[..]].concat())
    }

    /// Takes the files and the rules as they are now for where the agent began.
    pub(super) fn begin(&mut self, session: &Session) -> Result<&Origin> {
        let copy = &self.context.copy;
        if copy.is_repository {
            session.set_baseline(Span::Session, &baseline_of(&copy.root)?)?;
        }
        let origin = Origin { root: copy.root.clone(), rules: rules_text(&copy.root)? };
        session.set_origin(&origin)?;
        sessions_folder().inspect(|all| Session::clear_old(all));
        Ok(self.origin.insert(origin))
    }
}

/// What the agent has not been told yet, and is noted as told. `used` bytes of its context are taken already.
pub(super) fn brief(
    session: Option<&Session>,
    rules: Vec<Invariant>,
    paths: &[String],
    used: usize,
) -> Result<Option<String>> {
    let memory = session.map_or(Ok(Memory::default()), Session::memory)?;
    let Some(briefing) = Briefing::of(rules, &memory.told, paths, MAX_CONTEXT_BYTES.saturating_sub(used)) else {
        return Ok(None);
    };
    session.map(|session| session.note(&Note::Told(briefing.fingerprints))).transpose()?;
    Ok(Some(briefing.text))
}

pub(super) fn baseline_of(root: &str) -> Result<Baseline> {
    Ok(Baseline::take(&Git::at(root), chrono::Utc::now().timestamp())?)
}

pub(super) fn rules_text(root: &str) -> Result<Option<String>> {
    Ok(Tree::working_copy(root).read(RULES_FILE)?)
}

fn has_user_entry(host: Host) -> bool {
    let file = user_folder(host).map(|folder| folder.join(host.adapter().user_settings()));
    file.is_some_and(|file| HostSettings::at(file, host).and_then(|settings| settings.has_hook()).unwrap_or(false))
}

fn has_project_entry(root: &str, host: Host) -> bool {
    HostSettings::read(Path::new(root), host).and_then(|settings| settings.has_hook()).unwrap_or(false)
}
