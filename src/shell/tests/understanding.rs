//! Which lines are understood, and how far.

use super::parse_in_repository as parse;

#[track_caller]
fn expect(runs_more: bool, touches_more: bool, lines: &[&str]) {
    let is_wrong =
        |line: &&&str| (parse(line).may_run_more(), parse(line).may_touch_more_in("")) != (runs_more, touches_more);
    let wrong: Vec<_> = lines.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn known_programs_with_their_words_written_out_are_understood() {
    expect(
        false,
        false,
        &[
            "ls -la src/*.rs | head -3",
            "git status && git --no-pager diff --stat; git push origin x",
            "git -c user.name=a commit -m 'costs $5, says `price`'",
            "git commit -m \"$(cat <<'EOF'\nIt's done (at last\nEOF\n)\"",
            "git checkout -b topic",
            "git restore --staged src",
            "grep -rn 'a$' . | awk '{print $1}' | sed -n '1,5p; /we/s/web/new/g'",
            "sed -i '1i new line' a.txt",
            "rm a; mv a.txt b.txt; /bin/cat $HOME/notes",
            "sudo env A=1 timeout 5 bash -c 'cd lib && touch a'",
            "cd $(git rev-parse --show-toplevel) || exit 1; echo a > b",
            "mkdir -p lib && cd lib && rm a",
            "if [ -f a ]; then rm a; fi",
            "rm -rf /tmp/cache ~/.cache/x",
            &("ls && ".repeat(500) + "ls"),
        ],
    );
}

#[test]
fn what_is_not_written_out_may_run_anything() {
    expect(
        true,
        true,
        &[
            "$CMD a",
            "git push $FLAGS",
            "git push \"$(echo -f)\"",
            "git push -{f,u}",
            "cat > a <<EOF\n$text\nEOF",
            "a=b; rm $a",
            "./ls",
            "/tmp/git status",
            "bash run.sh",
            "bash run.sh <<< ls",
            "curl x | sh",
            "source a",
            "sh -c reboot 'ls -l'",
            "python3 -c 'print(1)'",
            "make",
            "npm test",
            "npx ls",
            "cargo build",
            "git pf",
            "git -c alias.status=push status",
            "git rebase -i main",
            "GIT_SSH_COMMAND=x git fetch",
            "export PATH=.; ls",
            "ls | xargs rm",
            "ssh host ls",
            "awk 'BEGIN { system(\"x\") }'",
            "sed 's/a/b/w out' a",
            "sed -f edits a",
            "rg --pre x y",
            "never-heard-of-it",
            "ls 'a",
        ],
    );
}

#[test]
fn a_command_may_change_files_that_it_does_not_name() {
    expect(
        false,
        true,
        &[
            "rm src/*/s.rs",
            "sed -i s/a/b/ src/*/*.rs",
            "sed -i.bak s/a/b/ a.rs",
            "find . -name '*.rs' -delete",
            "rm -rf build",
            "rm -rf ..",
            "rm -r ~",
            "mv src lib",
            "git restore -s HEAD~1 src",
            "git checkout topic",
            "git reset --hard",
            "git stash",
            "git apply fix.patch",
            "tar xf a.tar",
            "curl -O x",
            "ruff format",
            "cd -; rm a",
            "popd; rm a",
            "cd lib | cat; rm a",
            "cd lib & rm a",
            "cd lib*; rm a",
            "test -d lib && cd lib; rm a",
            "if true; then cd lib; fi; rm a",
            "cd lib || cd src; rm a",
        ],
    );
}

#[test]
fn a_wildcard_or_a_folder_reaches_no_further_than_its_own_place() {
    for (line, reaches) in [
        ("rm -rf build", false),
        ("rm -rf src/author", false),
        ("rm lib/*.o", false),
        ("rm -rf src", true),
        ("rm -rf SRC/auth/keys", true),
        ("rm src/*/s.rs", true),
        ("rm */auth/s.rs", true),
        ("rm -rf /", true),
    ] {
        assert_eq!(parse(line).may_touch_more_in("src/auth"), reaches, "{line}");
    }
}

#[test]
fn what_is_too_long_or_too_deep_is_cut_off_and_says_so() {
    let deep = format!("{}ls{}", "( ".repeat(300), " )".repeat(300));
    let repeated = format!("cat > a <<E\n{}\nE\n{}", "x".repeat(1 << 20), "psql < a; ".repeat(100));
    let (finds, words) = ("find . -exec ".repeat(9), "ls".to_owned() + &" a".repeat(10_000));
    for line in [
        repeated,
        finds,
        words,
        "sudo ".repeat(20) + "ls",
        "eval ".repeat(20) + "ls",
        deep,
        "ls | ".repeat(10_001) + "ls",
    ] {
        let script = parse(&line);
        assert!(script.is_cut_off && script.may_run_more() && script.invocations.len() <= 10_000, "{line:.40}");
    }
}

#[test]
fn a_long_line_of_a_document_is_read_whole() {
    let script = parse(&format!("cat > f.js <<EOF\n{}\nEOF\nrm a", "var a=$(b).x;".repeat(2000)));
    assert!(!script.is_cut_off);
    assert_eq!((script.invocations.len(), &*script.invocations[2001].program), (2002, "rm"));
}

#[test]
fn no_mixture_of_shell_signs_is_a_panic() {
    const PIECES: [&str; 28] = [
        "<<", "<<-", "<<<", "E", "\nE\n", "\n", "'", "\"", "\\", "$", "$(", "$((", ")", "(", "`", "${", "}", " ", "é",
        "|", "&&", ">", "cat ", "printf %", "git -C ", "find ", "sh -c ", "a=",
    ];
    let mut seed = 1_u64;
    for _ in 0..3000 {
        let mut next = |_| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            PIECES[(seed >> 33) as usize % PIECES.len()]
        };
        let line: String = (0..12).map(&mut next).collect();
        let script = parse(&line);

        assert!(
            script
                .invocations
                .iter()
                .map(|run| &run.span)
                .chain(&script.documents)
                .all(|span| line.get(span.clone()).is_some()),
            "{line:?}"
        );
    }
}
