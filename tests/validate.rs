//! `agents validate` as a process: files in, exit codes and reports out.
#![cfg(test)]

use std::fs;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

const GOOD: &str = "## Requirements\n1. Saves drafts\n\n## Test scenarios\n- A draft is saved (R1)\n";
const VAGUE: &str = "## Requirements\n1. Saves drafts\n\n## Test scenarios\n- Saving should work (R1)\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    fn validate(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agents"));
        command.env_clear().envs(std::env::var_os("LLVM_PROFILE_FILE").map(|file| ("LLVM_PROFILE_FILE", file)));
        command.env("HOME", self.0.path()).current_dir(self.0.path()).arg("validate").args(args);
        command
    }

    fn json(&self, args: &[&str], code: i32) -> Vec<Value> {
        let done = self.validate(args).args(["--format", "json"]).assert().code(code);
        text(&done.get_output().stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[test]
fn a_good_design_on_standard_input_passes_and_nothing_is_written() {
    let folder = Folder::with(&[]);
    let done = folder.validate(&["-"]).write_stdin(GOOD).assert().success().stderr("");
    assert!(text(&done.get_output().stdout).contains("passed: 1 of 1 requirement cited (100%)"));
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 0);
}

#[test]
fn a_failing_design_exits_4_and_shows_the_line() {
    let done = Folder::with(&[("a.md", VAGUE.as_bytes())]).validate(&["a.md"]).assert().code(4);
    let shown = text(&done.get_output().stdout);
    assert!(
        ["a.md:5", "Saving should work", "state the exact output"].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
}

#[test]
fn json_has_one_object_for_each_file() {
    let results = Folder::with(&[("a.md", VAGUE.as_bytes()), ("b.md", GOOD.as_bytes())]).json(&["a.md", "b.md"], 4);
    let expected = json!({
        "file": "b.md",
        "passed": true,
        "coverage_percentage": 100.0,
        "coverage_basis": "citations",
        "summary": "passed: 1 of 1 requirement cited (100%), 0 errors, 0 warnings",
        "requirements": [{"id": "R1", "text": "Saves drafts", "covered": true, "line": 2}],
        "scenarios": [{
            "id": "1", "scenario": "A draft is saved (R1)", "type": null, "input": null, "expected": null,
            "cites": ["R1"], "line": 5
        }],
        "violations": []
    });
    assert_eq!(results[1..], [expected]);
    let finding = &results[0]["violations"][0];
    assert_eq!(
        [&finding["check_name"], &finding["severity"], &finding["location"]],
        ["vague_assertion", "error", "line 5"]
    );
}

#[test]
fn strict_refuses_inferred_coverage_and_a_missing_section() {
    let folder = Folder::with(&[("uncited.md", GOOD.replace("(R1)", "").as_bytes()), ("note.md", b"# A note")]);
    for file in ["uncited.md", "note.md"] {
        folder.validate(&[file]).assert().success();
        folder.validate(&[file, "--strict"]).assert().code(4);
    }
}

#[test]
fn a_bad_file_names_its_cause_and_the_others_are_still_checked() {
    let huge = vec![b'a'; (8 << 20) + 1];
    let folder =
        Folder::with(&[("empty", b""), ("image", b"\x89PNG\0\0\0\x01"), ("huge", &huge), ("good", GOOD.as_bytes())]);
    for (file, cause, code) in
        [("empty", "is empty", 4), ("image", "binary", 1), ("huge", "8 MB", 1), ("absent", "absent", 1)]
    {
        let results = folder.json(&[file, "good"], code);
        assert!(results[0]["violations"][0]["message"].as_str().unwrap().contains(cause), "{}", results[0]);
        assert_eq!([&results[0]["passed"], &results[1]["passed"]], [false, true]);
    }
}

#[test]
fn utf_16_with_crlf_reads_like_a_clean_file() {
    let saved = format!("\u{feff}{}", VAGUE.replace('\n', "\r\n"));
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let result = |bytes| Folder::with(&[("a.md", bytes)]).json(&["a.md"], 4);
    assert_eq!(result(&wide), result(VAGUE.as_bytes()));
}

#[test]
fn a_junit_report_holds_the_failure() {
    let done = Folder::with(&[("a.md", VAGUE.as_bytes())]).validate(&["a.md", "--format", "junit"]).assert().code(4);
    assert!(text(&done.get_output().stdout).contains("<failure"));
}
