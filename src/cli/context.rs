//! The database, and the project and plan that a command is about.

use std::path::{Path, PathBuf};

use super::settings::{Settings, variable};
use super::{Failure, Result, output};
use crate::evaluate::RULES_FILE;
use crate::gate::{Door, Policy};
use crate::id::Id;
use crate::invariant::{Invariant, Owner, Scope};
use crate::repo;
use crate::repo::WorkingCopy;
use crate::shell::Folder;
use crate::store::{Location, OnSilence, Plan, Store, StoreError};

/// Names a plan or a project other than the current one.
#[derive(clap::Args, Default)]
pub(super) struct Target {
    /// This plan, instead of the current one
    #[arg(long, value_name = "ID")]
    pub(super) plan: Option<String>,
    /// This project, by name or id, instead of the folder's
    #[arg(long, value_name = "NAME")]
    pub(super) project: Option<String>,
}

pub(super) struct Context {
    pub(super) settings: Settings,
    pub(super) store: Store,
    pub(super) copy: WorkingCopy,
    folder: PathBuf,
}

/// Who the log names.
fn actor() -> String {
    let named =
        ["AGENTS_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"].into_iter().find_map(variable);
    named.or_else(|| whoami::username().ok()).unwrap_or_else(|| "unknown".to_owned())
}

/// Ends a command whose database has stopped answering.
pub(super) fn give_up(error: StoreError) {
    Failure::from(error).abort()
}

/// Opens the database and leaves its schema as it is.
pub(super) fn connect(location: &Location, on_silence: OnSilence) -> Result<Store> {
    let is_new = matches!(location, Location::Sqlite(path) if !path.exists());
    let store = Store::connect(location, &actor(), on_silence)?;
    // A mistyped path would otherwise look like a database without invariants.
    if is_new {
        output::note(&format!("created a new, empty database at {location}"));
    }
    Ok(store)
}

/// Takes a folder that is new to a project for one that has moved, if a folder of the project that was
/// on a plan is gone.
pub(super) fn follow_move(store: &mut Store, project: Id, copy: &mut WorkingCopy) -> Result<()> {
    let mut gone = Vec::new();
    for path in store.links(project)?.0.into_iter().filter(|path| !Path::new(path).exists()) {
        gone.extend(store.current_plan(&path, project)?.map(|plan| (path, plan)));
    }
    match &gone[..] {
        _ if copy.checkout != copy.home || store.current_plan(&copy.checkout, project)?.is_some() => {}
        [] => {}
        [(path, plan)] => {
            output::note(&format!("{path} is gone, so its plan {plan} is now the current plan here"));
            if let Err(error) = store.move_current_plans(path, &copy.home) {
                // A read-only database must still enforce the plan's invariants.
                tracing::warn!("could not remember the move: {error}");
                copy.checkout.clone_from(path);
            }
        }
        several => {
            let plans: Vec<_> = several.iter().map(|(path, plan)| format!("plan {plan} in {path}")).collect();
            output::note(&format!("no plan is current here; folders that are gone had {}", plans.join(" and ")));
            output::help("if one of them moved here, `agents plan use ID` brings its invariants back");
        }
    }
    Ok(())
}

impl Context {
    pub(super) fn open() -> Result<Self> {
        Self::open_with(Path::new("."), give_up)
    }

    /// For a hook, which has a deadline of its own: to its host, the exit 1 of giving up means "go ahead".
    pub(super) fn open_in(folder: &Path) -> Result<Self> {
        Self::open_with(folder, drop)
    }

    fn open_with(folder: &Path, on_silence: OnSilence) -> Result<Self> {
        let settings = Settings::load()?;
        let copy = repo::discover(folder)?;
        let mut store = connect(&settings.database()?, on_silence)?;
        store.prepare()?;
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let mut context = Self { settings, store, copy, folder };
        if !context.store.knows_folder(&context.copy.home)? {
            context.settle_in()?;
        }
        Ok(context)
    }

    /// Finds what a folder that is seen for the first time belongs to.
    fn settle_in(&mut self) -> Result<()> {
        if self.copy.is_repository {
            if let Some(project) = self.store.project_of(&self.copy)? {
                follow_move(&mut self.store, project, &mut self.copy)?;
            }
            return Ok(());
        }
        // One rule added in the home folder must not make a single project of everything under it.
        let home = dirs::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
        let parents =
            self.folder.ancestors().skip(1).take_while(|parent| parent.parent().is_some() && !home.starts_with(parent));
        let has_file = |folder: &Path| folder.join(RULES_FILE).exists();
        for parent in parents.filter(|_| !has_file(&self.folder)) {
            if has_file(parent) || self.store.knows_folder(&parent.to_string_lossy())? {
                self.copy = WorkingCopy::plain(&parent.to_string_lossy());
                break;
            }
        }
        Ok(())
    }

    /// Where commands start, for resolving their paths.
    pub(super) fn folder(&self) -> Result<Folder> {
        Ok(Folder {
            branch: repo::current_branch(&self.copy.root)?,
            home: dirs::home_dir().map(|home| crate::paths::join("", &home.to_string_lossy())),
            root: crate::paths::join("", &self.copy.root),
            current: crate::paths::join("", &self.folder.to_string_lossy()),
        })
    }

    /// The invariants of `owner` and those of the file, with no judge.
    pub(super) fn policy(&self, door: Door, owner: Owner, shared: Vec<Invariant>) -> Policy {
        let recorded_as = self.settings.records().then(|| self.copy.identity().to_owned());
        let (inline, commits, excused) = Default::default();
        Policy {
            owner,
            inline,
            shared,
            judge: None,
            strict: false,
            waiver_reason: None,
            door,
            commits,
            excused,
            recorded_as,
        }
    }

    pub(super) fn plan_named(&mut self, name: &str) -> Result<Plan> {
        Ok(self.store.plan(Id::parse(name).ok_or_else(|| StoreError::UnknownPlan(name.to_owned()))?)?)
    }

    /// The plan with this id, or else the current one.
    pub(super) fn existing_plan(&mut self, name: Option<String>) -> Result<Plan> {
        match self.owner(&Target { plan: name, project: None })? {
            Owner::Plan(id) => Ok(self.store.plan(id)?),
            _ => Err(Failure::failed("there is no current plan here")
                .hint("`agents plan new GOAL` starts one, and `agents plan list` shows the others")),
        }
    }

    /// The narrowest scope that exists for the target. Creates nothing.
    pub(super) fn owner(&mut self, target: &Target) -> Result<Owner> {
        let named = target.project.as_deref().map(|name| self.store.project_named(name)).transpose()?;
        if let Some(name) = &target.plan {
            let plan = self.plan_named(name)?;
            return match named.filter(|project| project.id != plan.project_id) {
                Some(project) => Err(Failure::usage(format!("plan {} is not in project {}", plan.id, project.name))),
                None => Ok(Owner::Plan(plan.id)),
            };
        }
        if let Some(project) = named {
            return Ok(Owner::Project(project.id));
        }
        let Some(project) = self.store.project_of(&self.copy)? else { return Ok(Owner::Global) };
        Ok(self.store.current_plan(&self.copy.checkout, project)?.map_or(Owner::Project(project), Owner::Plan))
    }

    /// The project of an owner; none for the global scope.
    pub(super) fn project_of(&mut self, owner: Owner) -> Result<Option<Id>> {
        Ok(if let Owner::Plan(plan) = owner { Some(self.store.plan(plan)?.project_id) } else { owner.source_id() })
    }

    /// The owner at `scope` that goes with `found`, or the nearest below it if there is none yet.
    pub(super) fn nearest(&mut self, scope: Scope, found: Owner) -> Result<Owner> {
        Ok(match scope {
            Scope::Plan => found,
            Scope::Project => self.project_of(found)?.map_or(Owner::Global, Owner::Project),
            Scope::Global => Owner::Global,
        })
    }

    /// Runs `change`, all or nothing, on the target's owner at `scope`, which is created if need be.
    pub(super) fn change<T>(
        &mut self,
        scope: Scope,
        target: &Target,
        change: impl FnOnce(&mut Store, Owner) -> Result<T>,
    ) -> Result<T> {
        let found = self.owner(target)?;
        let (project, copy) = (self.project_of(found)?, &self.copy);
        if scope == Scope::Plan
            && target.plan.is_none()
            && target.project.is_some()
            && project != self.store.project_of(copy)?
        {
            return Err(Failure::usage("another project has no current plan here").hint("name the plan with --plan"));
        }
        let mut created = None;
        let done = self.store.write(|store| {
            let project = |store: &mut Store| project.map_or_else(|| store.ensure_project(copy), Ok);
            let owner = match (scope, found) {
                (Scope::Global, _) => Owner::Global,
                (Scope::Project, _) => Owner::Project(project(store)?),
                (Scope::Plan, Owner::Plan(_)) => found,
                (Scope::Plan, _) => {
                    let project = project(store)?;
                    // Asked again under the lock: another process may just have made one.
                    Owner::Plan(match store.current_plan(&copy.checkout, project)? {
                        Some(plan) => plan,
                        None => *created.insert(store.create_plan(project, None)?),
                    })
                }
            };
            created.map(|plan| store.set_current_plan(&copy.checkout, plan)).transpose()?;
            change(store, owner)
        })?;
        created.inspect(|plan| output::note(&format!("created plan {plan}, which is now the current plan here")));
        Ok(done)
    }

    /// "plan 3", "project shop" or "global".
    pub(super) fn name_of(&mut self, scope: Scope, source: Option<Id>) -> Result<String> {
        Ok(match (scope, source) {
            (Scope::Project, Some(id)) => format!("project {}", self.store.project(id)?.name),
            (_, Some(id)) => format!("{scope} {id}"),
            (_, None) => scope.to_string(),
        })
    }
}
