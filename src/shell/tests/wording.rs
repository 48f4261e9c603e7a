//! The texts that checks are held against.

use super::{Invocation, parse_in_repository, table};

fn last<T>(line: &str, show: impl Fn(&Invocation) -> T) -> T {
    show(parse_in_repository(line).invocations.last().unwrap())
}

#[test]
fn a_line_has_the_words_as_they_are_written() {
    let lines =
        |line: &str| parse_in_repository(line).invocations.iter().map(Invocation::line).collect::<Vec<_>>().join("; ");
    table(
        lines,
        &[
            ("A=1 /usr/bin/Git  push -uf 'origin' +HEAD:\"main\" > log 2>&1", "Git push -uf origin +HEAD:main"),
            ("git -C a --no-pager -c b=c commit -C HEAD", "git --no-pager commit -C HEAD"),
            ("sudo -u ci env A=1 npm i a", "sudo -u ci; env; npm i a"),
            ("uv run --with a pytest -x", "uv run --with a pytest -x; pytest -x"),
            ("export A=1 B; unset C", "export A=1 B; unset C"),
            ("find . -name '*.o' -delete", "find . -name *.o -delete"),
            ("echo $'a\\tb\\x21\\u00e9\\101\\q' a\\ b \"\\$c\\d\" \"$e\"", "echo a\tb!éA\\q a b $c\\d $e"),
            ("psql <<-EOF -q\n\tdrop table a;\n\tEOF", "psql -q\ndrop table a;"),
            ("git commit -m \"$(cat <<'EOF'\nOne\n\n  \"two\"\nEOF\n)\" -q", "git commit -m One\n\n  \"two\" -q"),
            ("git commit -m \"$(cat <<EOF\nOne $a\nEOF)\"", "git commit -m One $a"),
        ],
    );
    assert_eq!(last("sudo uv run python -m pytest", |run| run.launchers.clone()), ["uv", "python"]);
}

#[test]
fn the_environment_has_what_leads_the_command_and_what_was_exported() {
    table(
        |line| last(line, Invocation::environment),
        &[
            ("A=1 env B='2 3' git -c c.d=e commit -c HEAD", "A=1 B=2 3 c.d=e"),
            ("export A=1 && B=2; C=3; export C; ls", "A=1 C=3"),
            ("export A=1 B=2; A=3; unset B; ls", "A=3"),
            ("(export A=1); declare -x B=2; local C=3; ls", "B=2"),
            ("A=1 sh -c 'ls'", "A=1"),
            ("A=1 true; ls", ""),
        ],
    );
}

#[test]
fn a_message_is_found_however_it_is_passed() {
    let show = |run: &Invocation| {
        run.message().map_or("none".to_owned(), |message| message.text + if message.is_whole { "" } else { "…" })
    };
    table(
        |line| last(line, show),
        &[
            ("git commit -am one -m two --message=three", "one\n\ntwo\n\nthree"),
            ("git commit -mone --trailer A=b --trailer 'C: d=e'", "one\n\nA: b\nC: d=e"),
            ("git commit -F - <<EOF\none\nEOF", "one"),
            ("printf 'one\\n\\n%s' two | git commit --file=-", "one\n\ntwo"),
            ("cat > /tmp/m <<EOF\none\nEOF\ngit commit -F /tmp/m", "one"),
            ("git tag -a v1 -m one", "one"),
            ("gh pr create -b two -t one", "one\n\ntwo"),
            ("echo two | gh pr edit 3 --body-file -", "two"),
            ("glab mr create -t one -d two", "one\n\ntwo"),
            ("git commit -F notes.txt", "…"),
            ("git commit -m \"one $two\"", "one $two…"),
            ("echo $one | git commit -F -", "$one…"),
            ("git log | git commit -F -", "…"),
            ("git commit --amend --no-edit", "…"),
            ("gh pr create --fill -t one", "one…"),
            ("git tag v1", "none"),
            ("git stash -m one", "none"),
        ],
    );
}

#[test]
fn the_branches_are_those_that_are_named_or_else_the_current_one() {
    table(
        |line| last(line, |run| run.branches().map_or("?".to_owned(), |names| names.join(" "))),
        &[
            ("git push", "main"),
            ("git push -u origin HEAD", "main"),
            ("git push origin \"$(git branch --show-current)\"", "main"),
            ("git push origin a +b:refs/heads/c :d", "a c d"),
            ("git push --tags", ""),
            ("cd src && git commit", "main"),
            ("npm publish", "main"),
            ("git checkout -b a && git commit", "a"),
            ("(git switch a); git checkout b.rs; git push", "a"),
            ("git -C ../other switch a; git commit", "main"),
            ("git branch -D a b", "a b"),
            ("git rebase main a", "a"),
            ("git push --all", "?"),
            ("gh pr checkout 3; git push", "?"),
            ("git branch -m new; git push", "?"),
            ("git push origin $branch", "?"),
            ("git checkout - && git commit", "?"),
            ("git -C ../other commit", "?"),
            ("cd .claude/worktrees/a && git commit", "?"),
            ("ssh host git commit", "?"),
        ],
    );
}

#[test]
fn the_folder_is_where_cd_and_flags_lead() {
    table(
        |line| last(line, |run| run.folder.clone()),
        &[
            ("ls", ""),
            ("cd a; git -C b status", "a/b"),
            ("cd ~/repo/a; ls", "a"),
            ("cd $a; cd /home/repo/b; ls", "b"),
            ("cd; ls", "~"),
        ],
    );
}
