use super::*;

#[test]
fn a_plan_s_files_and_commands_meet_the_checks_and_prose_never_passes() {
    let rule = Rule::new("complete = true\ncheck = [{ paths = 'Gen/**' }, { runs = '^cargo publish' }]");
    for (status, plan) in [
        ("violated", "Edit `Gen/Api.rs` to add the field."),
        ("violated", "Then run `cargo publish`."),
        ("violated", "Release it:\n\n```sh\ncargo publish --locked\n```\n"),
        ("unverified", "Read `Gen/Api.rs`, but do not modify it."),
        ("unverified", "We will not run `cargo publish`."),
    ] {
        assert_eq!(rule.plan(plan), status, "{plan}");
    }
}

#[test]
fn a_code_block_is_the_text_of_the_file_before_it_or_of_its_language() {
    let rule = Rule::of("paths = 'src/**/*.py', adds = { pattern = 'print($A)' }");
    let plan = |lead: &str, language: &str, code: &str| format!("{lead}\n\n```{language}\n{code}\n```\n");
    let found = rule.verdict(Subject::Prose(&plan("Add this to `src/app.py`:", "python", "x = 1\nprint(x)")));
    let evidence = found.evidence.unwrap();
    assert_eq!((found.status.name(), &*evidence.text, evidence.line), ("violated", "print(x)", Some(5)));
    assert_eq!(rule.plan(&plan("Add this:", "python", "print(x)")), "suspected");
    assert_eq!(rule.plan(&plan("Add this to `tools/a.py`:", "python", "print(x)")), "unverified");
    assert_eq!(rule.plan(&plan("Add this:", "ruby", "print(x)")), "unverified");
    assert_eq!(rule.plan(&plan("Change `src/app.py` so:", "diff", "-print(x)\n+log(x)")), "unverified");
    assert_eq!(
        rule.plan(&format!("## Out of scope\n\n{}", plan("In `src/app.py`:", "python", "print(x)"))),
        "unverified"
    );
}
