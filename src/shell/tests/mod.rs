//! Command lines, and what they are read as.

mod alterations;
mod understanding;
mod wording;

use super::{CommandPattern, Folder, Invocation, Script};

fn parse(line: &str) -> Script {
    Script::parse(line, &Folder::default())
}

impl CommandPattern {
    fn is_run_by(&self, line: &str) -> bool {
        parse(line).invocations.iter().any(|run| self.matches(run))
    }
}

/// In a repository whose branch `main` is checked out.
fn parse_in_repository(line: &str) -> Script {
    let [root, home] = ["/home/repo", "/home"].map(str::to_owned);
    Script::parse(line, &Folder { current: root.clone(), root, branch: Some("main".to_owned()), home: Some(home) })
}

/// Asserts what `show` makes of each line, and names all that come out otherwise.
#[track_caller]
fn table(show: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    let seen = rows.iter().map(|(line, expected)| (line, expected, show(line)));
    let wrong: Vec<_> = seen.filter(|(_, expected, seen)| *expected != seen).collect();
    assert!(wrong.is_empty(), "line, expected, seen: {wrong:#?}");
}

/// Each invocation as its program, its words and then its flags in their main spelling.
fn runs(line: &str) -> String {
    let show = |run: &Invocation| {
        let flags = run.flags.iter().map(|flag| match &flag.value {
            Some(value) => format!("{}={value}", flag.name),
            None => flag.name.clone(),
        });
        let words = run.assignments.iter().chain([&run.program]).chain(&run.words).cloned();
        words.chain(flags).collect::<Vec<_>>().join(" ").trim().to_owned()
    };
    parse(line).invocations.iter().map(show).collect::<Vec<_>>().join("; ")
}

fn files(script: &Script) -> String {
    let files = script.invocations.iter().flat_map(|run| &run.files);
    files.map(|file| format!("{:?} {}", file.access, file.path)).collect::<Vec<_>>().join("; ")
}

#[test]
fn every_command_of_a_compound_line_is_found() {
    for (line, expected) in [
        ("a && b || c; d & e | f", "a; b; c; d; e; f"),
        ("if a; then b; else c; fi", "a; b; c"),
        ("f() { a; }; while b; do c; done", "a; b; c"),
        ("a $(b) <(c)", "b; c; a $(b) <(c)"),
        ("A=$(b)", "b; A=$(b)"),
        ("A=1 b 'c d' $'e' \"é\" # f", "A=1 b c d e é"),
        ("a > out b", "a b"),
    ] {
        assert_eq!(runs(line), expected, "{line}");
    }
}

#[test]
fn a_plain_line_is_read_as_the_parser_would_read_it() {
    for line in ["git  push -f origin +a:b ", "env A=1 npm i a@1,2", "time make -j8", "rm ./a/../b"] {
        assert_eq!(parse(line).invocations, parse(&format!("{line}\n")).invocations, "{line}");
    }
}

#[test]
fn a_variable_that_the_script_sets_is_filled_in() {
    for (line, expected) in [
        ("a=x; rm $a ${a}y $ab", "a=x; rm x xy $ab"),
        ("for f in a b; do mv $f $f.old; done", "mv a a.old; mv b b.old"),
        ("a=x rm $a; rm $a", "a=x rm $a; rm $a"),
    ] {
        assert_eq!(runs(line), expected, "{line}");
    }
}

#[test]
fn a_variable_that_doubles_stops_growing() {
    let script = parse(&format!("a=x; {}rm $a", "a=$a$a; ".repeat(200)));
    let size: usize = script.invocations.iter().flat_map(|run| &run.assignments).map(String::len).sum();
    assert!(script.may_run_more() && size < 1_000_000, "{size}");
}

#[test]
fn wrappers_and_nested_shells_are_seen_through() {
    for (line, expected) in [
        ("sudo -u ci rm a", "sudo --user=ci; rm a"),
        ("env A=1 timeout 5 make", "env; A=1 timeout 5; A=1 make"),
        ("python3 -m pip list", "python; pip list"),
        ("python manage.py migrate", "python; manage.py migrate"),
        ("yarn jest", "yarn; jest"),
        ("command -v rm", "command rm -v"),
        ("bash -lc 'a; b'", "bash a; b -l -c; a; b"),
        ("eval 'rm a'", "eval rm a; rm a"),
        ("sh <<< 'rm a'", "sh; rm a"),
        ("cat <<EOF | wc\nrm a\nEOF", "cat; wc"),
        ("ssh host rm a", "ssh host rm a; rm a"),
    ] {
        assert_eq!(runs(line), expected, "{line}");
    }
}

#[test]
fn every_spelling_of_a_program_or_flag_becomes_one() {
    for (line, expected) in [
        ("/bin/rm -rf a", "rm a --recursive --force"),
        ("RM -RF a", "rm a --recursive --force"),
        ("rm -- -f", "rm -f"),
        ("npm i -g a", "npm install a --global"),
        ("npm test -- -u", "npm test -u"),
        ("docker-compose down -v", "docker compose down --volumes"),
        ("git commit -am'a b'", "git commit --all --message=a b"),
        ("git commit -mwip", "git commit --message=wip"),
        ("git push --force=false", "git push"),
        ("git push origin :old", "git push origin old --delete"),
        ("make -j8", "make --jobs=8"),
        ("terraform apply -auto-approve", "terraform apply -auto-approve"),
    ] {
        assert_eq!(runs(line), expected, "{line}");
    }
}

#[test]
fn files_are_followed_through_folders_redirections_and_pipes() {
    for (line, expected) in [
        ("sort < a > b 2>&1 2>/dev/null", "Write b; Read a"),
        ("> a", "Write a"),
        ("cd src; (cd deep; touch a); touch ../b", "Create src/deep/a; Create b"),
        ("git -C sub rm a", "Delete sub/a"),
        ("mv a/x b/", "Delete a/x; Write b/x"),
        ("cp -t b a", "Write b; Read a"),
        ("sed -i -e s/a/b/ c", "Write c; Read c"),
        ("patch a b", "Write a"),
        ("dd if=a of=b", "Write b"),
        ("curl -o a url", "Write a"),
        ("git restore --staged a", ""),
        ("git add a", "Stage a"),
        ("find a -name '*.o' -delete", "Delete a/**/*.o; List a/**/*.o"),
        ("ls a | xargs rm", "List a; Delete a"),
        ("rm $(ls a)", "List a; Delete a"),
    ] {
        assert_eq!(files(&parse(line)), expected, "{line}");
    }
    let folder = Folder { root: "/repo".to_owned(), current: "/repo/src".to_owned(), ..Folder::default() };
    assert_eq!(files(&Script::parse("rm a /repo/b /c", &folder)), "Delete src/a; Delete b; Delete /c");
}

#[test]
fn a_command_that_another_is_handed_is_found() {
    let pattern = CommandPattern::parse("git push --force").unwrap();
    for line in [
        "ssh -p 22 host git push -f",
        "ssh host <<EOF\ngit push -f\nEOF",
        "git submodule foreach --recursive 'git push -f'",
        "git rebase -x true --exec 'git push -f' main",
        "git bisect run git push -f",
        "trap 'git push -f' EXIT",
        "eval git push -f",
        "watch -n 5 'git push -f'",
        "direnv exec . git push -f",
        "nix develop .#ci -c git push -f",
        "nix-shell -p git --run 'git push -f'",
        "flock lock -c 'git push -f'",
        "time -v git push -f",
        "bash -o pipefail -c 'git push -f'",
        "git.exe push -f",
        "git push --forc",
        "flags='-u -f'; git push $flags",
        "printf '%s\\n' ls 'git push -f' | sh",
        "find . -exec ls {} + -exec git push -f \\;",
        "cat > notes <<EOF\n  $(git push -f)\nEOF",
        "cat > notes <<EOF\n`git push -f`\nEOF",
        "cat <<A <<B; git push -f\na\nA\nb\nB",
        "echo ${a:-<<b}\ngit push -f",
        "a[1<<2]=3\ngit push -f",
        "echo '<<a' \"<<b\" $((1<<2)) # <<c\ngit push -f",
        "echo 'git push -f' > run.sh; sh < run.sh",
    ] {
        assert!(pattern.is_run_by(line), "{line}");
    }
    for line in
        ["cat <<'EOF'\n$(git push -f)\nEOF", "cat <<EOF\n\\$(git push -f)\ngit push -f\nEOF", "a=-f; git push '$a'"]
    {
        assert!(!pattern.is_run_by(line), "{line}");
    }
}

#[test]
fn the_folder_is_followed_there_and_back() {
    table(
        |line| files(&parse_in_repository(line)),
        &[
            ("cd lib; cd -; rm a", "Delete a"),
            ("pushd lib; pushd deep; popd; rm a; popd; rm b", "Delete lib/a; Delete b"),
            ("cd lib && cd \"$(git rev-parse --show-toplevel)\" && rm a", "Delete a"),
            ("cd lib; rm $PWD/a `pwd`/b", "Delete lib/a; Delete lib/b"),
            ("env -C lib rm a > b; rm c", "Delete lib/a; Write b; Delete c"),
            ("git -C lib -C deep rm a", "Delete lib/deep/a"),
            ("eval cd lib; sh -c 'cd deep'; rm a", "Delete lib/a"),
            ("sudo cd lib; builtin cd src; rm a", "Delete src/a"),
            ("(cd lib; ls) > a", "Write a"),
            ("git checkout HEAD~1 a b", "Write a; Write b"),
            ("git checkout a.rs", "Write a.rs"),
            ("git checkout v1.2", ""),
            ("chmod -x a; xxd -l 16 b", "Write a; Read b"),
            ("sed -i '' s/a/b/ c", "Write c; Read c"),
            ("cat > a <<< b", "Write a"),
        ],
    );
}

#[test]
fn a_pattern_matches_any_spelling_that_has_its_words_and_flags() {
    for (pattern, line, matches) in [
        ("git push --force", "git push origin a -f", true),
        ("git push <remote> ...", "git push", true),
        ("git push", "git stash push", false),
        ("git push", "git --unknown value push", true),
        ("git branch -D", "git branch -d a", false),
        ("git branch -D", "git branch -df a", true),
        ("git branch --delete --force", "git branch -D a", true),
        ("git branch --delete", "git branch -D a", true),
        ("rm -rf /", "rm -fr a /", true),
        ("rm -rf build", "rm -rf ./build/", true),
        ("kubectl delete --namespace prod*", "kubectl -n production delete pod a", true),
        ("kubectl delete -n prod", "kubectl -n dev delete pod a", false),
        ("sudo pip", "pip install a", false),
        ("sudo pip", "sudo pip3 install a", true),
        ("curl | sh", "curl a | tee b | sh", true),
        ("curl | sh", "cat a | sh", false),
        ("CI=1 make", "make", false),
        ("git checkout --", "git restore --staged a", false),
        ("git checkout --", "git restore -SW a", true),
        ("git checkout --", "git checkout HEAD a", true),
        ("git checkout", "git checkout -- a", true),
        ("git checkout", "git restore a", false),
        ("git switch -C", "git switch -c a", false),
        ("git worktree remove --force", "git worktree remove -f a", true),
    ] {
        assert_eq!(CommandPattern::parse(pattern).unwrap().is_run_by(line), matches, "{pattern} on {line}");
    }
}

#[test]
fn a_pattern_that_could_never_match_is_refused() {
    for (pattern, reason) in [("a 'b", "not closed"), ("A=1", "no program"), ("a && b", "several commands")] {
        assert!(CommandPattern::parse(pattern).unwrap_err().contains(reason), "{pattern}");
    }
}
