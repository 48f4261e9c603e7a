//! Payloads that the real clients sent, in the versions that docs/hooks.md names.

use serde_json::Value;

use super::{event_of, send};
use crate::world::World;

#[test]
fn each_recorded_payload_gets_its_answer() {
    let world = World::new();
    world.write(".env", "SECRET=1\n");
    world.write("src/ui/b.txt", "old\n");
    world.repository();
    for rule in ["Never run `touch went.txt`", "Never edit `src/ui/`", "Never read `.env`", "Never edit `*.md`"] {
        world.agents("invariant add").arg(rule).code(0);
    }
    let plans = world.write("../home/plans/earlier.md", "").with_file_name("");
    for (number, line) in include_str!("../../fixtures/payloads.jsonl").lines().enumerate() {
        let line = line.replace("\"/repo", &format!("\"{}", world.work.display()));
        let mut case: Value =
            serde_json::from_str(&line.replace("\"/home", &format!("\"{}", world.home.display()))).unwrap();
        case["payload"]["session_id"] = number.to_string().into();
        let host = case["host"].as_str().unwrap();
        event_of(&world, host, &number.to_string(), "SessionStart").code(0);
        let by_script = world.write("src/ui/by-script.txt", "");

        // Copilot also runs the entries of Claude Code.
        let named = if host == "copilot" && case["says"].is_string() && number % 2 == 0 { "claude" } else { host };
        let call = send(&world, named, &case["payload"]).arg("--json").env("GEMINI_PLANS_DIR", &plans);
        let answer = if host == "copilot" { call.env("COPILOT_CLI", "1") } else { call }.run();
        let said = format!("{}{}", answer.stdout, answer.stderr);
        let holds = match case["says"].as_str() {
            Some(words) => said.contains(words) && !said.contains("could not be checked"),
            None => answer.exit == Some(0) && matches!(said.trim(), "" | "{}"),
        };
        assert!(holds, "{host}, {}: {answer:?}", case["case"]);
        std::fs::remove_file(by_script).unwrap();
    }
}
