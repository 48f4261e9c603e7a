//! One change has one verdict, whichever door it comes through.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::world::{World, each};

const RULES: &str = r#"version = 2

[[invariant]]
name = "no-print"
text = "Kein print"
complete = true
check = [{ paths = ["*.py"], adds = { pattern = "print($$$)" } }]

[[invariant]]
name = "keep-guard"
text = "Die Wache bleibt"
complete = true
check = [{ removes = '^guard\(' }]

[[invariant]]
name = "no-swallowing"
text = "Nichts verschlucken"
forbid_patterns = ['except:\s+pass', '^import pdb', 'contraseña']
"#;

const STATEMENTS: [&str; 9] = [
    "x = 1\n",
    "\n",
    "print(x)\n",
    "# print(x)\n",
    "guard(x)\n",
    "import pdb\n",
    "y = 'contraseña'\n",
    "try:\n    f()\nexcept:\n    pass\n",
    "try:\n    f()\nexcept:\n    log()\n    pass\n",
];

fn save(text: &str, form: usize) -> Vec<u8> {
    match form {
        0 => text.into(),
        1 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        2 => text.replace('\n', "\r").into(),
        3 => text.chars().map(|c| c as u8).collect(),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    }
}

fn statuses(result: &Value) -> Vec<String> {
    each(&result["verdicts"], "/status").into_iter().map(str::to_owned).collect()
}

/// The statuses of the three rules, after asserting that every door gives them.
fn verdict(before: Option<&str>, after: &str, form: usize) -> Vec<String> {
    let world = World::new();
    world.write(".agents/invariants.toml", RULES);
    before.map(|text| world.write("app.py", save(text, form)));
    world.repository();
    let payload =
        json!({"cwd": world.work, "tool_name": "Write", "tool_input": {"file_path": "app.py", "content": after}});
    let hook = world.agents("hook claude").stdin(payload.to_string()).run();

    world.write("app.py", save(after, form));
    let check = |subject: &str| world.agents(&format!("check --format json {subject}"));
    let expected = statuses(&check("--diff").run().json());
    assert_eq!(expected.len(), 3);
    world.git("add --all");
    world.git("diff --cached --output=../change.patch");
    let staged = [check("--staged").run(), check("--diff").run()];
    world.commit();
    let committed = [check("--diff HEAD~..HEAD").run(), check("--diff -").after("exec < ../change.patch").run()];
    for (door, outcome) in staged.iter().chain(&committed).enumerate() {
        assert_eq!(statuses(&outcome.json()), expected, "door {door}: {outcome:?}");
    }
    for (name, status) in ["no-print", "keep-guard", "no-swallowing"].iter().zip(&expected) {
        assert_eq!(hook.stderr.contains(name), status == "violated", "{name} is {status}: {hook:?}");
    }
    expected
}

#[test]
fn a_violation_is_found_in_every_form_that_a_file_is_saved_in() {
    for form in 0..5 {
        let found = verdict(Some("guard(x)\nx = 1\n"), "x = 1\nprint(x)\ny = 'contraseña'\n", form);
        assert_eq!(found, ["violated"; 3], "form {form}");
    }
    assert_eq!(verdict(Some(STATEMENTS[8]), STATEMENTS[7], 0), ["passed", "passed", "violated"]);
}

fn program() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&STATEMENTS[..]), 1..7).prop_map(|statements| statements.concat())
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn any_change_has_one_verdict(before in prop::option::of(program()), after in program(), form in 0..5_usize) {
        prop_assert!(!verdict(before.as_deref(), &after, form).contains(&"unverified".to_owned()));
    }
}
