use super::*;

#[track_caller]
fn assert_commands(rule: &Rule, cases: &[(&str, &str)]) {
    for (status, line) in cases {
        assert_eq!(rule.command(line), *status, "{line}");
    }
}

#[test]
fn runs_is_held_against_each_simple_command_without_its_wrapping() {
    assert_commands(
        &Rule::of(r"runs = '^git push\b.* --force( |$)', unless = ' fork '"),
        &[
            ("violated", "git push origin --force"),
            ("violated", "ls && sudo A=1 /usr/bin/git -C api -c a.b=c push 'origin' --force"),
            ("passed", "git push fork --force"),
            ("passed", "echo git push origin --force"),
            ("unverified", "./release.sh"),
        ],
    );
}

#[test]
fn command_knows_other_spellings() {
    assert_commands(
        &Rule::of("command = 'git push --force'"),
        &[("violated", "git push -uf"), ("passed", "git push -u")],
    );
}

#[test]
fn variables_are_matched_apart_from_the_words() {
    assert_commands(
        &Rule::of(r"runs = '^git commit', env = 'SKIP=|core\.hooksPath', unless_env = 'CI=1'"),
        &[
            ("violated", "SKIP=lint git commit -m x"),
            ("violated", "export SKIP=lint; git commit -m x"),
            ("violated", "git -c core.hooksPath=/dev/null commit -m x"),
            ("passed", "CI=1 SKIP=lint git commit -m x"),
            ("passed", "git commit -m SKIP=lint"),
        ],
    );
}

#[test]
fn a_message_is_found_however_it_is_passed() {
    assert_commands(
        &Rule::of("message = '(?i)^co-authored-by'"),
        &[
            ("violated", "git commit -m Fix -m 'Co-authored-by: A'"),
            ("violated", "git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: A\nEOF\n)\""),
            ("passed", "git commit -m 'Explain co-authored-by'"),
            ("passed", "ls"),
            ("unverified", "git commit -F message.txt"),
        ],
    );
}

#[test]
fn a_branch_is_named_or_current() {
    let rule = Rule::of("command = 'git push', branch = ['main', 'release/*']");
    assert_commands(
        &rule,
        &[
            ("violated", "git push"),
            ("violated", "git push origin HEAD:release/2"),
            ("passed", "git push origin main-menu"),
            ("passed", "git switch -c fix && git push"),
        ],
    );
    assert_eq!(rule.verdict(Subject::Command("git push", &Folder::default())).status.name(), "unverified");
}

#[test]
fn reads_names_the_files_that_a_command_opens() {
    assert_commands(
        &Rule::of("reads = ['.env', '*.pem']"),
        &[
            ("violated", "grep KEY app/.env"),
            ("violated", "cat .en*"),
            ("passed", "cat .env.example"),
            ("passed", "grep .env README.md"),
            ("unverified", "cat \"$FILE\""),
            ("unverified", "cat *"),
            ("unverified", "grep -r KEY ."),
        ],
    );
}

#[test]
fn a_file_that_a_command_writes_is_a_change() {
    assert_commands(
        &Rule::new("complete = true\ncheck = [{ paths = ['src/gen/**', 'out/'] }, { runs = '^halt' }]"),
        &[
            ("violated", "sed -i s/a/b/ src/gen/a.c"),
            ("violated", "rm -r src"),
            ("violated", "rm -r out"),
            ("violated", "rm src/*/a.c"),
            ("unverified", "rm -r src/app"),
            ("passed", "rm -r /tmp/src"),
            ("passed", "cat src/gen/a.c"),
        ],
    );
    assert_commands(
        &Rule::new(
            "complete = true\ncheck = [{ paths = '*.py', adds = { pattern = 'print($A)' } }, { runs = '^halt' }]",
        ),
        &[
            ("violated", "cat > new.py <<'EOF'\nprint(1)\nEOF"),
            ("passed", "cat > new.py <<'EOF'\n# print(1)\nEOF"),
            ("unverified", "sed -i s/log/print/ a.py"),
        ],
    );
}

#[test]
fn a_command_is_in_a_rule_s_paths_by_its_folder_or_its_files() {
    assert_commands(
        &Rule::new("paths = ['web/**']\ncheck = [{ runs = '^touch' }]"),
        &[
            ("violated", "cd web && touch /tmp/a"),
            ("violated", "touch web/a"),
            ("passed", "touch api/a"),
            ("unverified", "touch api/a; cat web/a"),
        ],
    );
}

#[test]
fn a_launched_command_is_a_command_unless_the_rule_or_the_check_speaks_of_its_launcher() {
    assert_eq!(Rule::of("runs = '^pytest'").command("uv run pytest"), "violated");
    assert_ne!(Rule::of("runs = '^pytest', unless = '^uv run'").command("uv run pytest"), "violated");
    let new = NewInvariant { text: "Always use `uv run`".into(), ..definition("check = [{ runs = '^pytest' }]") };
    let rule = Rule(InvariantEvaluator::new(vec![Invariant::shared("rule", new, false)]).unwrap());
    assert_commands(&rule, &[("violated", "pytest"), ("violated", "sudo pytest"), ("suspected", "uv run pytest")]);
}
