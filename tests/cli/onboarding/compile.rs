//! Drafting, proving, reviewing and storing checks.

use serde_json::{Value, json};

use super::{FILE, NO_PRINT, answers, command_draft, print_draft, replace, reply, rule_with, shop, told, with};
use crate::server::{Reply, Role};
use crate::world::{World, each};

fn numbered_rules(number: usize) -> (String, Vec<Value>) {
    let rule = |n| format!("[[invariant]]\nname = \"r{n}\"\ntext = \"Leave tool{n} alone\"\n");
    let draft = |n| command_draft(&format!("r{n}"), &format!("^tool{n}$"), &format!("tool{n}"));
    ((0..number).map(rule).collect(), (0..number).map(draft).collect())
}

#[test]
fn a_proven_draft_is_written_as_tables_and_then_blocks_with_no_model() {
    let world = shop(NO_PRINT);
    answers(&world, &[print_draft("quiet")]);
    world.agents("compile --yes").code(0).out("proven on").out("Compiled 1 rule (1 request,");
    let file = world.read(FILE);
    assert!(file.starts_with(NO_PRINT) && file.contains("\n[[invariant.check]]\npaths = [\"*.py\"]\n"), "{file}");
    assert!(!file.contains("complete"), "{file}");
    world.agents("invariant test").code(0);
    world.agents("log").code(0).out("compiled with scripted");

    world.commit();
    world.write("shop/cart.py", "print(total)\n");
    world.agents("check --diff --no-judge").code(3);
    world.agents("compile --yes").code(0).out("Nothing to compile");
    world.agents("compile quiet --yes").code(0).err("is compiled already");
    assert_eq!(world.server.calls().len(), 1);
}

#[test]
fn the_model_sees_the_rule_s_surroundings_and_the_names_of_files_but_no_code() {
    let world = shop(&format!("{NO_PRINT}source = \"AGENTS.md\"\n"));
    world.write("AGENTS.md", "## Output\n\nScripts are exempt.\n- Do not write to the console\n");
    world.write("lib/console.py", "");
    answers(&world, &[print_draft("quiet")]);
    world.agents("compile --yes").code(0);
    let question = told(&world, 0);
    assert_eq!(question["rules"][0]["surroundings"][1], "Scripts are exempt.");
    assert_eq!(question["rules"][0]["related_paths"], json!(["lib/console.py"]));
    assert!(question["repository"].to_string().contains("shop/ 1 file .py"), "{question}");
    assert!(!question.to_string().contains("total = 0"));
}

#[test]
fn each_kind_of_failure_goes_back_to_the_model() {
    let good = print_draft("quiet");
    let check = |extra: Value| with(good.clone(), "checks", json!([good["checks"][0], extra]));
    for (bad, problem) in [
        (check(json!({"runs": "(?=a)"})), "at check.1.runs"),
        (check(json!({"paths": "*.py", "adds": "never"})), "blocks no example"),
        (check(json!({"paths": "*.py", "adds": "print"})), "is under `keeps`, and is blocked"),
        (
            with(good.clone(), "checks", json!([{"paths": "*.py", "adds": {"kind": "class_definition"}}])),
            "(call function:",
        ),
        (
            check(json!({"paths": "*.py", "adds": "^print", "unless_changed": "src/cart.py"})),
            "there are [\"shop/cart.py\"]",
        ),
        (with(good.clone(), "keeps", json!([])), "both `breaks` and `keeps`"),
        (with(good.clone(), "keeps", json!([{"plan": "Log it"}])), "no `plan`"),
        (with(good.clone(), "analysis", json!("a".repeat(20_000))), "longer than"),
        (json!({"id": "quiet"}), "missing field `checks`"),
        (json!({"id": "other"}), "no valid JSON object"),
    ] {
        let world = shop(NO_PRINT);
        answers(&world, &[bad, good.clone()]);
        world.agents("compile --yes").code(0).out("2 requests");
        let problems = each(&told(&world, 1)["rules"][0]["problems"], "").join("\n");
        assert!(problems.contains(problem), "{problem}: {problems}");
    }
}

#[test]
fn a_glob_for_files_that_do_not_exist_needs_a_reason() {
    let world = shop(NO_PRINT);
    let draft = with(print_draft("quiet"), "paths", json!(["shop/**", "web/**"]));
    answers(&world, &[with(draft, "no_files_yet", json!("web/ is planned"))]);
    world.agents("compile --yes").code(0).out("web/ is planned").out("anything outside shop/**, web/**");
    assert_eq!(rule_with(&world, "console")["paths"], json!(["shop/**", "web/**"]));
}

#[test]
fn what_history_blocks_is_shown_to_the_model_before_it_may_stand_by_it() {
    let world = shop(NO_PRINT);
    world.write("shop/cart.py", "print('debug')\n");
    world.commit();
    let hasty = with(print_draft("quiet"), "true_hits", json!("trust me"));
    answers(&world, &[hasty, json!({"id": "quiet", "true_hits": "a real print"})]);
    let shown = world.agents("compile --yes").code(0).out("blocks 1 and marks 0 of the last 1 commit");
    shown.out("shop/cart.py  print('debug')").out("a real print").out("2 requests");
    assert!(told(&world, 1)["rules"][0]["problems"][1].as_str().unwrap().contains("at shop/cart.py: print('debug')"));
}

#[test]
fn an_everyday_command_may_be_blocked_on_purpose_but_looking_around_never() {
    let world = shop("[[invariant]]\nname = \"no-npm\"\ntext = \"Stay with Yarn\"\n");
    let all_git = with(command_draft("no-npm", "^(npm|git)", "npm ci"), "true_hits", json!("yes"));
    let stands = json!({"id": "no-npm", "true_hits": "it is npm"});
    answers(&world, &[all_git.clone(), all_git, command_draft("no-npm", "^npm ", "npm ci"), stands]);
    let result = world.agents("compile --yes --format json").json(0);
    assert_eq!(result["invariants"][0]["blocked_commands"], json!(["npm test", "npm run lint"]));
    assert!(told(&world, 2).to_string().contains("it blocks `git status`, which no drafted check may"));
    assert_eq!(result["cost"]["requests"], 4);
}

#[test]
fn a_draft_that_never_holds_is_not_stored_and_the_others_are() {
    let (rules, drafts) = numbered_rules(3);
    let world = shop(&rules);
    let (bad, nothing) = (command_draft("r1", "^other$", "tool1"), json!({"id": "r2", "checks": []}));
    world.server.script(Role::Planner, vec![reply(&[drafts[0].clone(), bad, nothing]); 4]);
    let outcome = world.agents("compile --yes").code(4).err("no draft held for r1");
    outcome.out("Compiled 1 rule, 1 that no check can see, 1 with no draft that held");
    assert_eq!(each(&told(&world, 1)["rules"], "/id"), ["r1"]);
    assert!(world.read(FILE).contains("^tool0$") && !world.read(FILE).contains("^other$"));

    answers(&world, &drafts[1..2]);
    let result = world.agents("compile --yes --format json").json(0);
    assert_eq!(each(&result["invariants"], "/outcome"), ["accepted", "current", "current"]);
}

#[test]
fn batches_go_side_by_side_and_an_interrupted_run_resumes() {
    let (rules, drafts) = numbered_rules(7);
    let world = shop(&rules);
    world.server.script(Role::Planner, [reply(&drafts).held(), reply(&drafts).held()]);
    let run = world.agents("compile --yes").spawn();
    world.server.wait_for(2);
    world.server.release();
    crate::world::Outcome::from(run).code(0).out("Compiled 7 rules");

    let world = shop(&numbered_rules(2).0);
    world.server.script(Role::Planner, [reply(&drafts[..1]), reply(&[]).held()]);
    let mut run = world.agents("compile --yes").spawn();
    world.server.wait_for(2);
    let start = std::time::Instant::now();
    while !has_cached_draft(&world) && start.elapsed() < crate::world::PATIENCE {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(world.read(FILE), numbered_rules(2).0);
    answers(&world, &drafts[1..2]);
    world.agents("compile --yes").code(0).out("Compiled 2 rules (1 request,");
}

fn has_cached_draft(world: &World) -> bool {
    use diesel::prelude::*;
    let mut database = SqliteConnection::establish(world.database.to_str().unwrap()).unwrap();
    let count = diesel::dsl::sql::<diesel::sql_types::BigInt>("SELECT count(*) FROM rulings");
    count.get_result::<i64>(&mut database).is_ok_and(|count| count > 0)
}

#[test]
fn a_request_that_is_too_much_is_halved() {
    let (rules, drafts) = numbered_rules(2);
    let world = shop(&rules);
    world.server.script(Role::Planner, [Reply::ending("{", "length"), reply(&drafts), reply(&drafts)]);
    world.agents("compile --yes").code(0).out("Compiled 2 rules (3 requests");
    assert_eq!(each(&told(&world, 2)["rules"], "/id"), ["r1"]);
}

#[test]
fn a_person_accepts_lowers_or_skips_each_draft_and_a_skipped_one_costs_nothing_again() {
    let (rules, drafts) = numbered_rules(5);
    let world = shop(&rules);
    world.server.script(Role::Planner, [reply(&drafts), reply(&drafts)]);
    let review = world.agents("compile").terminal(120).choose("Draft 1 of 5", "\r").choose("Draft 2 of 5", "j\r");
    review.choose("Draft 3 of 5", "jj\r").choose("Draft 4 of 5", "jjjj\r").code(0).out("2 rules, 3 skipped");
    for (command, code) in [("tool0", 3), ("tool1", 0), ("tool2", 0)] {
        world.agents("check --no-judge --command").arg(command).code(code);
    }
    assert_eq!(rule_with(&world, "tool1")["severity"], "warn");
    world.agents("compile r2 --yes --fresh").code(0).out("1 request");
    world.agents("compile").terminal(120).choose("Draft 1 of 2", "jjj\r").code(0).out("2 rules (0 requests)");
}

#[test]
fn it_shows_what_the_reader_blocked_and_the_checks_do_not() {
    let world =
        shop("[[invariant]]\nname = \"safe\"\ntext = \"Never run `git reset --hard`. Do not edit `shop/cart.py`.\"\n");
    world.write("shop/cart.py", "total = 1\n");
    world.commit();
    answers(&world, &[with(command_draft("safe", "^git clean", "git clean -f"), "except", json!("docs"))]);
    let shown = world.agents("compile --yes").code(0).out("stops blocking  `git reset --hard`");
    shown.out("a change to shop/cart.py").out("the commit \"change\"").out("anything in docs");
}

#[test]
fn a_stored_rule_gets_the_checks_and_a_name_and_a_global_one_only_when_named() {
    let world = World::with_model();
    let (own, global) = (world.add("'Stay off the console'"), world.add("--scope global 'Keep Python silent'"));
    answers(&world, &[with(print_draft(""), "id", json!(own.parse::<u32>().unwrap()))]);
    let outcome = world.agents("compile --yes").code(0).err("this is no git repository").err("only when it is named");
    outcome.out("is now named no-print");
    assert_eq!(rule_with(&world, "console")["check"][0]["paths"], json!(["*.py"]));

    answers(&world, &[with(print_draft(&global), "paths", json!(["shop/**"]))]);
    world.agents(&format!("compile {global} --yes")).code(0).never("is now named");
    assert!(rule_with(&world, "silent")["paths"].is_null() && !world.work.join(FILE).exists());
}

#[test]
fn a_rule_that_yields_to_consent_comes_to_ask() {
    let world = World::with_model();
    let id = world.add("'Never write to the console unless asked'");
    answers(&world, &[print_draft(&id)]);
    world.agents("compile --yes").code(0).out("a hook asks the user");
    assert_eq!(rule_with(&world, "console")["severity"], "ask");
}

#[test]
fn adding_a_rule_offers_to_compile_it_where_a_model_is_named() {
    let world = shop("version = 2\n");
    world.agents("invariant add --shared --name a1b 'Keep it tidy'").code(0).err("`agents compile a1b` has scripted");
    world.agents("invariant add --shared 'Keep it neat'").without("AGENTS_MODEL").code(0).never("compile");
    assert!(world.server.calls().is_empty());
    answers(&world, &[print_draft("quiet")]);
    let adding = world.agents("invariant add --shared --name quiet 'Stay off the console'").terminal(120);
    adding.answer("y").choose("Draft 1 of 1", "\r").code(0).out("1 rule");
    assert!(rule_with(&world, "console")["check"].is_array());
}

#[test]
fn a_person_s_checks_and_locks_stand_until_they_say_otherwise() {
    let world = shop(&format!("{NO_PRINT}locked = true\n"));
    world.agents("compile --yes --replace").code(0).err("`agents compile quiet --unlock`");
    answers(&world, &[print_draft("quiet"), print_draft("quiet")]);
    world.agents("compile quiet --unlock --yes").code(0);
    assert_eq!(rule_with(&world, "console")["locked"], true);

    replace(&world, FILE, "locked = true", "stale = true");
    replace(&world, FILE, "^print$", "^(print|echo)$");
    replace(&world, FILE, "print(1)\n\"\"\"\n\n[[invariant.keeps]]", "echo(1)\n\"\"\"\n\n[[invariant.keeps]]");
    world.agents("compile quiet --yes").code(0).err("a person wrote or edited");
    assert_eq!(world.server.calls().len(), 1);
    world.agents("compile quiet --yes --replace").code(0).out("stops blocking  `echo(1)` in shop/a.py");
    assert!(!world.read(FILE).contains("echo") && !world.read(FILE).contains("stale"));
}

#[test]
fn a_draft_must_meet_the_examples_that_a_person_gave() {
    let world = shop(&format!("{NO_PRINT}breaks = [{{ path = \"a.py\", after = \"pprint(1)\\n\" }}]\n"));
    let wider = with(print_draft("quiet"), "checks", json!([{"paths": "*.py", "adds": "^p?print"}]));
    answers(&world, &[print_draft("quiet"), wider]);
    world.agents("compile --yes").code(0).out("2 requests");
    assert_eq!(told(&world, 0)["rules"][0]["must_hit"][0]["path"], "a.py");
    assert_eq!(each(&rule_with(&world, "console")["breaks"], "/after"), ["pprint(1)\n", "print(1)\n"]);
}
