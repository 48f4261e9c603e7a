//! A large change: split within the budget, asked side by side, and cached by part.

use super::changes::diff;
use super::world;
use crate::server::Role::Judge;
use crate::server::{Reply, Request, pass, violation};
use crate::world::{Call, Outcome, World, each};

/// Some 1,700 bytes, which name their file on every line.
fn page(name: &str) -> String {
    (0..80).map(|line| format!("{name} has line {line:04}\n")).collect()
}

/// A new file for each name.
fn with_pages(names: &[&str]) -> World {
    let world = world();
    world.repository();
    names.iter().for_each(|name| drop(world.write(format!("{name}.txt"), page(name))));
    world
}

/// With room for one page in a request.
fn split(world: &World) -> Call {
    diff(world).env("AGENTS_JUDGE_BUDGET", "2500")
}

fn shown(request: &Request) -> String {
    request.data()["approach"].as_str().unwrap().to_owned()
}

/// The first lines of the files that were shown from request `first` on.
fn headings(world: &World, first: usize) -> Vec<String> {
    let all: String = world.server.requests(Judge)[first..].iter().map(shown).collect();
    let mut headings: Vec<_> = all.lines().filter(|line| line.starts_with("create ")).map(str::to_owned).collect();
    headings.sort();
    headings
}

fn objects_to_rudeness(request: &Request) -> Option<Reply> {
    shown(request).lines().find(|line| line.contains("slacker")).map(|line| Reply::rulings([violation("1", line)]))
}

#[test]
fn parts_are_asked_side_by_side_and_each_has_the_list_of_all_files() {
    let world = with_pages(&["alpha", "bravo", "delta"]);
    world.server.judge_by(|_| Some(Reply::rulings([pass("1")]).held()));
    let child = split(&world).arg("-v").spawn();
    world.server.wait_for(3);
    world.server.release();
    let run = Outcome::from(child).code(0).err("requests=3").err("completion_tokens=15").err("parts=3 cached=0");
    assert_eq!(run.json()["outcome"], "passed");
    for request in world.server.requests(Judge) {
        assert!(shown(&request).len() <= 2500);
        assert_eq!(each(&request.data()["files"], "").len(), 3);
    }
    split(&world).arg("-v").code(0).err("requests=0").err("parts=3 cached=3");
}

#[test]
fn a_violation_in_any_part_blocks_and_each_is_listed() {
    let world = with_pages(&["alpha"]);
    world.write("long.txt", format!("You slacker\n{}Pay up, slacker\n", page("long").repeat(4)));
    world.server.judge_by(objects_to_rudeness);
    let result = split(&world).json(3);
    let verdict = &result["verdicts"][0];
    assert_eq!([&verdict["evidence"]["line"], &verdict["more_evidence"][0]["line"]], [1, 322]);
    let asked = world.server.calls().len();
    assert_eq!((split(&world).json(3), world.server.calls().len()), (result, asked));
}

#[test]
fn a_part_that_fails_leaves_the_rule_undecided_unless_another_breaks_it() {
    let world = with_pages(&["alpha", "bravo"]);
    world.server.judge_by(|request| {
        objects_to_rudeness(request).or_else(|| shown(request).contains("bravo").then(|| Reply::raw(403, "quota")))
    });
    assert_eq!(split(&world).json(5)["verdicts"][0]["status"], "unverified");
    world.write("alpha.txt", page("alpha") + "Pay up, slacker\n");
    split(&world).code(3);
}

#[test]
fn a_second_push_pays_only_for_what_changed() {
    let world = with_pages(&["alpha", "bravo", "delta"]);
    diff(&world).code(0);
    world.write("bravo.txt", "Something else\n");
    world.write("acorn.txt", "Something new\n");
    assert_eq!(diff(&world).json(0)["outcome"], "passed");
    assert_eq!(headings(&world, 1), ["create acorn.txt", "create bravo.txt"]);

    // The others may have passed because this one was there.
    std::fs::remove_file(world.work.join("delta.txt")).unwrap();
    diff(&world).code(0);
    assert_eq!(headings(&world, 2), ["create acorn.txt", "create alpha.txt", "create bravo.txt"]);
}

#[test]
fn a_file_beside_a_violation_has_not_passed() {
    let world = with_pages(&[]);
    world.server.judge_by(objects_to_rudeness);
    world.write("a.txt", "You slacker\n");
    world.write("b.txt", "Pay up, slacker\n");
    assert_eq!(diff(&world).json(3)["verdicts"][0]["evidence"]["file"], "a.txt");
    world.write("a.txt", "Welcome\n");
    assert_eq!(diff(&world).json(3)["verdicts"][0]["evidence"]["file"], "b.txt");
}

#[test]
fn a_server_with_a_small_context_gets_smaller_parts() {
    let refuses = |request: &Request| {
        let error = r#"{"error": {"message": "Too much", "code": "context_length_exceeded"}}"#;
        (shown(request).len() > 5000).then(|| Reply::raw(400, error)).or_else(|| objects_to_rudeness(request))
    };
    let cuts = |request: &Request| {
        (shown(request).len() > 5000)
            .then(|| Reply::rulings([pass("1")]).counting(1000))
            .or_else(|| objects_to_rudeness(request))
    };
    for judge in [refuses, cuts] {
        let world = with_pages(&[]);
        world.write("long.txt", page("long").repeat(9) + "Pay up, slacker\n");
        world.server.judge_by(judge);
        assert_eq!(diff(&world).json(3)["verdicts"][0]["evidence"]["line"], 721);
    }
}

#[test]
fn a_server_that_reads_no_part_whole_decides_nothing() {
    let world = with_pages(&["alpha", "bravo", "delta"]);
    world.server.judge_by(|_| Some(Reply::rulings([pass("1")]).counting(120)));
    diff(&world).code(5).err("read only 120 tokens").err("larger context").never("\"passed\"");
}

#[test]
fn a_change_past_the_limits_is_searched_and_not_passed() {
    let header = |name: &str| format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n");
    let many: String = (0..300).map(|number| header(&format!("{}{number}", "long/".repeat(45))) + "+Hello\n").collect();
    let large = format!("{}+{}\n", header("large.txt"), "x".repeat(8 << 20));
    for (patch, why) in [(many, "too many files to list"), (large, "passes the limit of 8 MB")] {
        let world = world();
        world.agents("check --diff - --format json").stdin(patch).code(0).out("\"unverified\"").out(why);
        assert!(!world.server.calls().is_empty());
    }
}

#[test]
fn a_budget_that_makes_no_sense_is_refused() {
    let world = with_pages(&["alpha"]);
    diff(&world).env("AGENTS_JUDGE_BUDGET", "10").code(2).err("at least 1000");
    diff(&world).env("AGENTS_JUDGE_BUDGET", "lots").code(2).err("not a number of bytes");
    assert_eq!(world.server.calls(), []);
}
