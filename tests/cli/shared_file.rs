//! `.agents/invariants.toml`: the rules that a repository carries, and `agents trust`.

use serde_json::json;

use crate::world::{World, each};

const FILE: &str = ".agents/invariants.toml";
const NO_PUBLISH: &str =
    "[[invariant]]\nname = 'no-publish'\ntext = 'Releases are not ours'\nforbid_commands = ['npm publish']\n";
const OVERRIDE: &str = "[[invariant]]\nname = 'ours'\ntext = 'History is ours'\noverrides = { scope = 'global', text = 'never force push' }\n";

fn with_file(text: &str) -> World {
    let world = World::new();
    world.write(FILE, text);
    world.repository();
    world
}

fn actions(world: &World, flags: &str) -> Vec<String> {
    each(&world.agents(&format!("log --format json {flags}")).json(0), "/action").into_iter().map(Into::into).collect()
}

#[test]
fn a_clone_has_the_rules_with_no_import_and_loses_one_that_is_pulled_away() {
    let world = with_file(NO_PUBLISH);
    let publish = || world.agents("check --command 'npm publish'").within("src");
    let rule = &publish().arg("--format=json").json(3)["verdicts"][0]["invariant"];
    assert_eq!([&rule["id"], &rule["name"], &rule["scope"]], ["no-publish", "no-publish", "project"]);
    world.agents("check --command 'npm publish'").within("../blog").code(0);
    world.write(FILE, "version = 2\n");
    publish().code(0);
}

#[test]
fn outside_git_the_file_holds_for_the_folders_under_it_and_never_for_another_project() {
    let world = World::new();
    world.write(FILE, NO_PUBLISH);
    world.agents("check --command 'npm publish'").within("src/deep").code(3);
    world.add("'Be kind'");
    world.agents("invariant add 'Be brief'").within("../blog").code(0);
    world.agents("invariant list --project blog").code(0).out("Be brief").never("no-publish");
}

#[test]
fn list_show_and_doctor_tell_where_each_rule_is_from_and_what_decides_it() {
    let world = with_file(include_str!("../fixtures/format-2-project.toml"));
    world.add("--scope global --name kind 'Soyez aimables'");
    world.add("--in 'src/**' 'Never force push'");
    let list = world.agents("invariant list").code(0).out(".agents/invariants.toml  [not trusted]");
    let list = list.out("[1 check, in server/**, except server/vendor/**, from server/AGENTS.md]");
    list.out("[reader, in src/**]").out("[named kind, judge]");
    for flags in ["", "--all"] {
        let listed = world.agents(&format!("invariant list --format json {flags}")).json(0);
        assert_eq!(each(&listed, "/origin"), ["database", FILE, FILE, "database"]);
    }
    let shown =
        world.agents("invariant show no-bare-except").code(0).out("invariants.toml:29").out("only adds findings");
    shown.out(r#"{ paths = ["*.py"], adds = { kind = "except_clause""#).out("1 to break it").out("its checks, offline");
    world.agents("doctor").code(0).out("4 invariants in force").out("has 2 rules; it only adds findings");
    world.agents("invariant export").code(0).err("without those of .agents").never("except");
}

#[test]
fn a_rule_without_a_name_is_named_by_its_words() {
    let rules = ["Don't force push, ever, on any branch", "Don’t force push, ever, on Fridays", "2 日本語"];
    let world = with_file(&rules.map(|text| format!("[[invariant]]\ntext = \"{text}\"\n")).concat());
    let listed = world.agents("invariant list --format json").json(0);
    assert_eq!(each(&listed, "/id")[..2], ["dont-force-push-ever-on", "dont-force-push-ever-on-2"]);
    world.agents("invariant edit --text 'Be kind'").arg(each(&listed, "/id")[2]).code(0);
    assert_eq!(each(&world.agents("invariant list --format json").json(0), "/id"), each(&listed, "/id"));
}

#[test]
fn a_faulty_file_is_an_error_with_its_line_and_never_an_empty_rule_set() {
    let world = with_file("");
    let stored = world.add("Stays");
    for (text, fault) in [
        (String::new(), ":1: the file has no `version`"),
        (format!("{NO_PUBLISH}<<<<<<< HEAD\n"), ":5: "),
        (format!("{NO_PUBLISH}[[invariant.check]]\nadds = '('\n"), ":6: `(` is not a valid regular"),
        (format!("{NO_PUBLISH}{NO_PUBLISH}"), ":6: the rule at line 3 already has the name"),
        (format!("version = 2\nscope = 'global'\n{NO_PUBLISH}"), ":2: a repository's file holds project rules"),
        ("version = 3".to_owned(), ":1: the file is in format 3"),
    ] {
        world.write(FILE, &text);
        for line in ["check Anything", "invariant list", "trust --yes", "invariant add --shared Anything"] {
            world.agents(line).code(1).err(&format!("{FILE}{fault}")).no_result();
        }
        world.agents("doctor").code(1).out("failed  rules").out(fault);
        assert_eq!(world.read(FILE), text);
    }
    world.agents("invariant remove --yes").arg(stored).code(0);
}

#[test]
fn a_file_sets_a_stored_rule_aside_only_while_a_person_trusts_it() {
    let world = with_file(OVERRIDE);
    world.add("--scope global 'Never force push'");
    let push = || world.agents("check --command 'git push -f'");
    push().code(3).err("until `agents trust`");
    world.agents("trust").code(3).err("overrides").err("never force push").err("will run this repository's code");
    world.agents("trust").terminal(300).answer("n").code(3);
    push().code(3);

    world.agents("trust --reason reviewed").terminal(300).answer("y").code(0).out("Trusted");
    push().code(0).out("overridden").never("agents trust");
    assert_eq!(world.agents("trust --format json").json(0)["changed"], false);
    world.agents("doctor").code(0).out("has 1 rule; trusted");
    world.git("worktree add ../second");
    push().within("../second").code(0);
    world.git("clone . ../clone");
    push().within("../clone").code(3);

    world.agents("trust --revoke").code(0).out("no longer trusted");
    world.agents("trust --revoke").code(0).out("was not trusted");
    push().code(3);
    assert_eq!(actions(&world, ""), ["revoked", "trusted", "added"]);
    world.agents("trust").within("../blog").code(1).err("there is no .agents/invariants.toml");
}

#[test]
fn trust_is_asked_for_again_only_when_a_permission_an_override_or_a_program_changes() {
    let permission = "[[invariant]]\ntext = 'You may edit `docs/`'\npaths = ['docs/api/**']\n";
    let program = "[[invariant]]\ntext = 'Keep it tidy'\ncheck = [{ paths = ['*.rs'], succeeds = 'make fmt' }]\n";
    let text = [OVERRIDE, permission, program].concat();
    let world = with_file(&text);
    let trusted = world.agents("trust --yes --format json").json(0);
    assert_eq!(each(&trusted["grants"], "/kind"), ["overrides", "permits", "runs"]);
    for (changed, code) in [
        (format!("# A comment\n{program}{NO_PUBLISH}{permission}{OVERRIDE}"), 0),
        (text.replace("make fmt", "make all"), 3),
        (text.replace("`docs/`", "`src/`"), 3),
        (text.replace("docs/api/**", "**"), 3),
        (text.replace("never force push", "never lie"), 3),
        (text.clone(), 0),
    ] {
        world.write(FILE, changed);
        world.agents("trust").code(code);
    }
    world.git("remote add origin git@example.com:stranger/other.git");
    world.agents("trust").code(3);
}

#[test]
fn a_file_shadows_no_name_until_it_is_trusted() {
    let world = with_file(NO_PUBLISH);
    world.add("--scope global --name no-publish 'My own'");
    world.agents("invariant show no-publish").code(0).out("My own");
    world.agents("trust --yes").code(0);
    world.agents("invariant show no-publish").code(0).out("Releases are not ours");
}

#[test]
fn a_plan_overrides_a_file_s_rule_by_its_name_and_takes_that_along_in_an_export() {
    let world = with_file(NO_PUBLISH);
    world.agents("invariant add --overrides no-publish Anything").code(2).err("cannot override");
    let id = world.add("--scope plan --overrides no-publish 'This plan is the release'");
    world.agents("check --command 'npm publish'").code(0).out("overridden");
    let export = world.agents("invariant export --scope plan").code(0).out("version = 2").stdout;
    world.agents("invariant remove --yes").arg(id).code(0);
    world.agents("check --command 'npm publish'").code(3);
    world.agents("invariant import - --scope plan").stdin(export).code(0).out("--overrides no-publish");
    world.agents("check --command 'npm publish'").code(0);

    world.agents("invariant edit no-publish --locked").code(0);
    world.agents("check --command 'npm publish'").code(3);
    world.agents("invariant add --scope plan --overrides no-publish Anything").code(3).err("locked");
}

#[test]
fn the_first_shared_rule_starts_the_file_and_a_second_run_adds_nothing() {
    let world = World::new();
    world.add("--scope global 'Be brief'");
    for verb in ["Added", "Already have"] {
        let add = world.agents("invariant add --shared --in 'src/**' --overrides 1 'Never force push'");
        add.code(0).out(&format!("{verb} invariant never-force-push (.agents/invariants.toml)"));
    }
    let rule = "name = \"never-force-push\"\ntext = \"Never force push\"\npaths = [\"src/**\"]\n\
                overrides = { scope = \"global\", text = \"Be brief\" }\n";
    assert!(
        world.read(FILE).ends_with(&format!("them.\nversion = 2\n\n[[invariant]]\n{rule}")),
        "{}",
        world.read(FILE)
    );
    world.agents("invariant add --shared --name never-force-push Other").code(2).err("already has the name");
    world.agents("invariant add --shared --scope global Other").code(2).err("holds project rules");
    assert_eq!(actions(&world, "--invariant never-force-push"), ["added"]);
}

#[test]
fn writing_keeps_the_comments_the_order_and_the_line_ends() {
    let before = "# Ours\nversion = 1 # old\n\n# Section\n\n# Why a\n[[invariant]]\ntext = 'Rule a'\n\n# Why b\n[[invariant]]\n\
                  name = 'b'\n# Agreed\ntext = 'Rule b' # new\nseverity = 'warn'\nexcept = ['x']\n\n\
                  [[invariant.check]]\nadds = 'TODO' # any\n\n# End\n";
    let after = "# Ours\nversion = 2 # old\n\n# Section\n\n# Why b\n[[invariant]]\n\
                 name = \"c\"\n# Agreed\ntext = \"Rule c\" # new\npaths = [\"src/**\"]\n\n\
                 [[invariant.check]]\nadds = 'TODO' # any\n\n# End\n\n[[invariant]]\nname = \"rule-d\"\ntext = \"Rule d\"\n";
    for end in ["\n", "\r\n"] {
        let world = with_file(&before.replace('\n', end));
        world.agents("invariant add --shared 'Rule d'").code(0);
        world.agents("invariant edit b --name rule-d").code(2).err("already has the name");
        let edit =
            "invariant edit b --name c --text 'Rule c' --severity block --in 'src/**' --clear except --reason why";
        world.agents(edit).code(0).out("Changed invariant c");
        world.agents("invariant remove rule-a").code(3).err("--yes");
        world.agents("invariant remove rule-a --yes").code(0);
        assert_eq!(world.read(FILE), after.replace('\n', end));
        assert_eq!(actions(&world, ""), ["removed", "changed", "added"]);
        world.agents("log --invariant rule-a").code(0).out("removed project invariant rule-a").never("Rule c");
    }
}

#[test]
fn rules_in_one_inline_list_can_be_changed_and_the_last_one_removed() {
    let world = with_file("invariant = [{ name = 'a', text = 'Rule a', locked = true }]\n");
    let stored = world.add("Stored");
    world.agents("invariant add --shared --name b 'Rule b'").code(0);
    world.agents("invariant edit a --severity warn").code(3).err("locked");
    world.agents("invariant remove a b --yes").code(3).err("locked");
    world.agents("invariant edit b --text 'Rule b'").code(0).out("Nothing to change");
    world.agents("invariant remove b a --yes --unlock").arg(stored).code(0);
    assert_eq!(world.agents("invariant list --format json").json(0), json!([]));
}

#[test]
fn simultaneous_writers_of_the_file_all_get_their_rule() {
    let world = World::new();
    let add = |page| world.agents("invariant add --shared").arg(format!("Keep page {page} short")).spawn();
    (0..8).map(add).collect::<Vec<_>>().into_iter().for_each(|child| drop(crate::world::Outcome::from(child).code(0)));
    assert_eq!(world.read(FILE).matches("[[invariant]]").count(), 8);
}

#[test]
fn the_trust_flag_covers_only_the_base_revision_s_file() {
    let world = World::new();
    world.add("--scope global --forbid-path 'a.txt' 'Never force push'");
    world.repository();
    world.write(FILE, OVERRIDE);
    let check = |flags: &str| {
        world.write("a.txt", flags);
        world.agents(&format!("check --diff {flags}"))
    };
    check("--trust").code(3).err("does not cover this new one");
    world.commit();
    check("").code(3);
    world.write(FILE, format!("# A comment is no difference\n{OVERRIDE}"));
    check("HEAD --trust").code(0).out("overridden").never("differs");
    world.write(FILE, format!("{OVERRIDE}forbid_patterns = ['(']\n"));
    check("HEAD --trust").code(1).err(&format!("error: {FILE}:5: ")).no_result();
    world.commit();
    world.write(FILE, OVERRIDE);
    check("").code(1).err(&format!("the base revision's {FILE}:5: ")).no_result();
}
