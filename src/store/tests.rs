//! The store on both back ends. `AGENTS_TEST_POSTGRES` names a throw-away server, on which each
//! test makes its own database.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use diesel::connection::{Connection, SimpleConnection};

use super::connection::AnyConnection;
use super::error::Result;
use super::*;
use crate::finding::Finding;
use crate::id::Id;
use crate::invariant::{Checks, Invariant, NewInvariant, Owner, Scope, Severity};
use crate::repo::WorkingCopy;

fn on_both(test: impl Fn(&mut Store)) {
    let folder = tempfile::tempdir().unwrap();
    println!("on SQLite");
    test(&mut Store::open(&folder.path().join("test.db").to_string_lossy(), "ada").unwrap());

    let Some(server) = std::env::var("AGENTS_TEST_POSTGRES").ok().filter(|url| !url.is_empty()) else {
        assert!(std::env::var_os("CI").is_none(), "CI must set AGENTS_TEST_POSTGRES");
        // Written directly, because the test runner hides what a passing test prints.
        return std::io::stderr().write_all(b"skipped PostgreSQL: AGENTS_TEST_POSTGRES is not set\n").unwrap();
    };
    static DATABASES: AtomicUsize = AtomicUsize::new(0);
    let name = format!("store_{}_{}", std::process::id(), DATABASES.fetch_add(1, Ordering::Relaxed));
    let mut maintenance = diesel::PgConnection::establish(&server).unwrap();
    maintenance.batch_execute(&format!("DROP DATABASE IF EXISTS {name}")).unwrap();
    maintenance.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    let mut url = url::Url::parse(&server).unwrap();
    url.set_path(&name);
    println!("on PostgreSQL");
    test(&mut Store::open(url.as_str(), "ada").unwrap());
}

/// A project and a plan in it.
fn owners(store: &mut Store, name: &str) -> (Id, Id) {
    let project = store.create_project(name).unwrap();
    (project, store.create_plan(project, Some("A goal")).unwrap())
}

fn add(store: &mut Store, owner: Owner, text: &str) -> Invariant {
    store.invariants().add(owner, NewInvariant::new(text)).unwrap()
}

fn texts(invariants: Result<Vec<Invariant>>) -> Vec<String> {
    invariants.unwrap().into_iter().map(|invariant| invariant.text).collect()
}

fn actions(store: &mut Store) -> Vec<String> {
    store.log(None, 100).unwrap().into_iter().rev().map(|entry| entry.action).collect()
}

fn copy(path: &str, remote: Option<&str>) -> WorkingCopy {
    WorkingCopy { remote: remote.map(str::to_owned), ..WorkingCopy::plain(path) }
}

fn attempt(number: i32, draft: &str) -> StoredAttempt {
    let findings = vec![Finding::error("review", "Too short")];
    StoredAttempt { number, draft: draft.to_owned(), score: 0.25, valid: false, findings }
}

#[test]
fn an_invariant_comes_back_with_every_field() {
    on_both(|store| {
        let ((project, _), global) = (owners(store, "shop"), add(store, Owner::Global, "Be brief"));
        let checks = Checks {
            forbid_paths: vec!["vendor/**".to_owned()],
            forbid_commands: vec!["npm publish".to_owned()],
            forbid_patterns: vec![r"\bFIXME".to_owned()],
        };
        let text = "Don't say \"naïve\"; 100% 🦀".to_owned();
        let new = NewInvariant {
            text,
            locked: true,
            severity: Severity::Warn,
            overrides: Some(global.id),
            checks,
            details: Default::default(),
        };
        let added = store.invariants().add(Owner::Project(project), new.clone()).unwrap();
        assert_eq!((added.scope, added.source_id, added.definition()), (Scope::Project, Some(project), new));
        assert_eq!(store.invariants().list().unwrap(), [added, global]);
    });
}

#[test]
fn the_effective_invariants_are_the_plans_its_projects_and_the_global_ones_in_that_order() {
    on_both(|store| {
        // Plan 2 is in project 1, so a query that mixed the two kinds of id up would show.
        let (project, sibling) = owners(store, "shop");
        let plan = store.create_plan(project, None).unwrap();
        let (other, _) = owners(store, "blog");
        add(store, Owner::Global, "global");
        add(store, Owner::Plan(plan), "plan");
        add(store, Owner::Project(project), "project");
        add(store, Owner::Plan(sibling), "sibling");
        add(store, Owner::Project(other), "other");
        add(store, Owner::Plan(plan), "later");

        assert_eq!(texts(store.invariants().list_effective(plan)), ["plan", "later", "project", "global"]);
        assert_eq!(texts(store.invariants().effective_for(Owner::Project(other))), ["other", "global"]);
        assert_eq!(texts(store.invariants().effective_for(Owner::Global)), ["global"]);
        assert!(matches!(store.invariants().list_effective(Id::new(99)), Err(StoreError::UnknownPlan(_))));
    });
}

#[test]
fn removing_is_logged_frees_no_id_and_ends_overrides_of_it() {
    on_both(|store| {
        let ((_, plan), first) = (owners(store, "shop"), add(store, Owner::Global, "first"));
        let overriding = NewInvariant { overrides: Some(first.id), ..NewInvariant::new("second") };
        let second = store.invariants().add(Owner::Plan(plan), overriding).unwrap();
        assert_eq!(store.invariants().remove(first.id).unwrap(), first);
        assert!(matches!(store.invariants().remove(first.id), Err(StoreError::UnknownInvariant(_))));
        assert_eq!(store.invariants().remove(second.id).unwrap().overrides, None);
        assert_eq!(add(store, Owner::Global, "third").id, Id::new(3));
        assert_eq!(actions(store), ["added", "added", "removed", "removed", "added"]);
        let newest = store.log(Some(first.id), 1).unwrap();
        assert!(matches!(&newest[..], [entry] if entry.text == "first" && entry.actor == "ada"), "{newest:?}");
    });
}

#[test]
fn an_invariant_that_is_refused_leaves_no_row_and_no_entry() {
    on_both(|store| {
        let ((_, plan), (other, _)) = (owners(store, "shop"), owners(store, "blog"));
        let foreign = Some(add(store, Owner::Project(other), "foreign").id);
        let mut refusal = |owner, text, overrides| {
            store.invariants().add(owner, NewInvariant { overrides, ..NewInvariant::new(text) }).unwrap_err()
        };
        assert!(matches!(refusal(Owner::Global, " ", None), StoreError::Invalid(_)));
        assert!(matches!(refusal(Owner::Global, "a\0b", None), StoreError::Invalid(_)));
        assert!(matches!(refusal(Owner::Plan(Id::new(9)), "rule", None), StoreError::UnknownPlan(_)));
        assert!(matches!(refusal(Owner::Project(Id::new(9)), "rule", None), StoreError::UnknownProject(_)));
        assert!(matches!(refusal(Owner::Global, "rule", foreign), StoreError::CannotOverride { .. }));
        assert!(matches!(refusal(Owner::Plan(plan), "rule", foreign), StoreError::CannotOverride { .. }));
        assert_eq!(texts(store.invariants().list()), ["foreign"]);
        assert_eq!(actions(store), ["added"]);
    });
}

#[test]
fn one_locked_invariant_undoes_the_removal_of_its_whole_project() {
    on_both(|store| {
        let (project, plan) = owners(store, "shop");
        add(store, Owner::Plan(plan), "plan");
        let locked = NewInvariant { locked: true, ..NewInvariant::new("locked") };
        let locked = store.invariants().add(Owner::Project(project), locked).unwrap().id;
        assert!(matches!(store.remove_project(project, None), Err(StoreError::Locked(id)) if id == locked));
        assert_eq!(texts(store.invariants().list_effective(plan)), ["plan", "locked"]);
        assert_eq!(actions(store), ["added", "added"]);

        store.invariants().remove_because(locked, true, None).unwrap();
        store.remove_project(project, None).unwrap();
        assert!(store.projects().unwrap().is_empty() && store.invariants().list().unwrap().is_empty());
    });
}

#[test]
fn the_database_itself_refuses_a_wrong_scope_or_source() {
    on_both(|store| {
        let (project, _) = owners(store, "shop");
        store.create_plan(project, None).unwrap();
        let mut insert = |values: &str| {
            let columns = "scope, source_id, text, severity, created_at";
            store
                .conn
                .batch_execute(&format!("INSERT INTO invariants ({columns}) VALUES ({values}, CURRENT_TIMESTAMP)"))
        };
        for values in [
            "'team', 1, 'rule', 'block'",
            "'global', 1, 'rule', 'block'",
            "'plan', NULL, 'rule', 'block'",
            "'project', NULL, 'rule', 'block'",
            "'plan', 3, 'rule', 'block'",
            "'project', 2, 'rule', 'block'",
            "'plan', 2, '', 'block'",
            "'plan', 2, 'rule', 'shrug'",
        ] {
            let error = insert(values).unwrap_err().to_string();
            assert!(error.contains("constraint"), "{values}: {error}");
        }
        insert("'plan', 2, 'rule', 'block'").unwrap();
        for orphaning in ["DELETE FROM plans", "DELETE FROM projects", "UPDATE invariants SET scope = 'project'"] {
            assert!(store.conn.batch_execute(orphaning).unwrap_err().to_string().contains("constraint"), "{orphaning}");
        }
    });
}

#[test]
fn the_database_itself_keeps_a_name_unique_in_its_owner() {
    on_both(|store| {
        let (project, plan) = owners(store, "shop");
        for owner in [Owner::Global, Owner::Project(project), Owner::Plan(plan)] {
            add(store, owner, "first");
        }
        store.conn.batch_execute("UPDATE invariants SET name = 'same'").unwrap();
        add(store, Owner::Global, "second");
        let error = store.conn.batch_execute("UPDATE invariants SET name = 'same'").unwrap_err().to_string();
        assert!(error.to_lowercase().contains("unique"), "{error}");
    });
}

#[test]
fn trust_holds_for_one_folder_on_one_machine() {
    on_both(|store| {
        let project = Owner::Project(owners(store, "shop").0);
        store.trust(project, "/shop", "digest", "the file", None).unwrap();
        assert_eq!([store.trusts("/shop").unwrap(), store.trusts("/blog").unwrap()], [vec!["digest"], vec![]]);
        store.machine = "another".to_owned();
        assert!(store.trusts("/shop").unwrap().is_empty());
    });
}

#[test]
fn the_database_itself_keeps_the_log_append_only() {
    on_both(|store| {
        add(store, Owner::Global, "rule");
        let truncate = matches!(store.conn, AnyConnection::Postgres(_)).then_some("TRUNCATE log");
        for statement in ["UPDATE log SET action = 'none'", "DELETE FROM log"].into_iter().chain(truncate) {
            assert!(store.conn.batch_execute(statement).unwrap_err().to_string().contains("append-only"));
        }
        assert_eq!(actions(store), ["added"]);
    });
}

#[test]
fn a_failed_query_is_not_an_empty_list() {
    on_both(|store| {
        store.conn.batch_execute("DROP TABLE invariants").unwrap();
        assert!(matches!(store.invariants().effective_for(Owner::Global), Err(StoreError::Query(_))));
    });
}

#[test]
fn a_write_whose_transaction_is_already_gone_reports_its_own_error() {
    on_both(|store| {
        // What SQLite does by itself when the disk fills up.
        let outcome: Result<()> = store.write(|store| {
            store.conn.batch_execute("ROLLBACK")?;
            Err(StoreError::query("disk full"))
        });
        assert_eq!(outcome.unwrap_err().to_string(), "the database failed: disk full");
    });
}

#[test]
fn every_migration_goes_down_and_up_again_with_rows_in_it() {
    on_both(|store| {
        let total = store.migrations().unwrap().len();
        for depth in 1..=total {
            let (project, plan) = owners(store, "shop");
            store.link(project, "/shop", Some("example.com/shop")).unwrap();
            store.set_current_plan("/shop", plan).unwrap();
            add(store, Owner::Plan(plan), "rule");
            let run = store.start_run(plan, "goal", "model").unwrap();
            store.save_attempt(run, &attempt(1, "draft")).unwrap();
            store.cache_ruling("digest", "reply").unwrap();

            let mut lost = Vec::new();
            for _ in 0..depth {
                let allow = |losses: &[Loss]| {
                    for loss in losses {
                        let Loss::Rows { table, .. } = loss else { panic!("{loss:?}") };
                        lost.push(table.clone());
                    }
                    Result::<()>::Ok(())
                };
                store.roll_back(allow).unwrap();
            }
            assert_eq!(store.migrate().unwrap().len(), depth);
            let kept = [
                ("invariants", !store.invariants().list().unwrap().is_empty()),
                ("log", !actions(store).is_empty()),
                ("attempts", !store.attempts(run).unwrap().is_empty()),
                ("rulings", store.cached_ruling("digest").unwrap().is_some()),
            ];
            for (table, is_kept) in kept {
                assert_ne!(is_kept, lost.contains(&table.to_owned()), "{table} at depth {depth}");
            }
            assert_eq!(kept[0].1, depth < total);
        }
    });
}

#[test]
fn a_rollback_that_is_not_allowed_changes_nothing() {
    on_both(|store| {
        store.cache_ruling("digest", "reply").unwrap();
        assert!(store.roll_back(|_| Err(StoreError::Outdated)).is_err());
        assert!(store.migrations().unwrap().iter().all(|migration| migration.applied));
        assert_eq!(store.cached_ruling("digest").unwrap().unwrap(), "reply");
    });
}

#[test]
fn a_newer_database_is_refused_untouched() {
    on_both(|store| {
        store.cache_ruling("digest", "reply").unwrap();
        store.conn.batch_execute("INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')").unwrap();
        for outcome in [store.prepare(), store.migrate().map(drop), store.roll_back(|_| Ok(()))] {
            assert!(matches!(outcome, Err(StoreError::Newer(version)) if version == "9999"));
        }
        assert_eq!(store.cached_ruling("digest").unwrap().unwrap(), "reply");
    });
}

#[test]
fn a_remote_is_shared_between_machines_and_a_path_is_not() {
    on_both(|store| {
        let project = store.ensure_project(&copy("/shop", Some("example.com/shop"))).unwrap();
        let plan = store.create_plan(project, None).unwrap();
        store.set_current_plan("/shop", plan).unwrap();
        assert_eq!(store.current_plan("/shop", project).unwrap(), Some(plan));

        store.machine = "another".to_owned();
        assert_eq!(store.project_of(&copy("/shop", None)).unwrap(), None);
        assert_eq!(store.project_of(&copy("/clone", Some("example.com/shop"))).unwrap(), Some(project));
        assert_eq!(store.links(project).unwrap().0, ["/clone"]);
        assert_eq!(store.current_plan("/shop", project).unwrap(), None);
    });
}

#[test]
fn runs_keep_the_last_save_of_each_attempt_and_go_with_their_plan() {
    on_both(|store| {
        let (_, plan) = owners(store, "shop");
        let run = store.start_run(plan, "goal", "model").unwrap();
        for (number, draft) in [(2, "second"), (1, "early"), (1, "nul \0")] {
            store.save_attempt(run, &attempt(number, draft)).unwrap();
        }
        let attempts = store.attempts(run).unwrap();
        assert_eq!(attempts.iter().map(|each| &each.draft).collect::<Vec<_>>(), ["nul \u{fffd}", "second"]);
        assert_eq!((attempts[0].score, &*attempts[0].findings[0].message), (0.25, "Too short"));

        store.finish_run(run, RunStatus::NeedsPerson, Some("second")).unwrap();
        let waiting = store.runs(plan).unwrap().remove(0);
        store.accept_run(plan, &waiting, "good enough").unwrap();
        let accepted = store.runs(plan).unwrap().remove(0);
        assert_eq!((accepted.status, accepted.strategy.as_deref()), (RunStatus::Accepted, Some("second")));

        store.remove_plan(plan, None).unwrap();
        assert!(store.runs(plan).unwrap().is_empty() && store.attempts(run).unwrap().is_empty());
        assert_eq!(actions(store), ["accepted", "removed"]);
    });
}

#[test]
fn debug_output_names_the_actor_and_no_address() {
    on_both(|store| assert_eq!(format!("{store:?}"), "Store { actor: \"ada\", .. }"));
}
