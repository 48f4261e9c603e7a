//! The texts that a line writes, and the patches that it applies.

use super::{parse_in_repository, table};
use crate::shell::{Alteration, Content};

fn content(content: &Content) -> String {
    match content {
        Content::Given(text, _) => format!("{text:?}"),
        Content::File(path) => format!("<{path}>"),
        Content::Unseen => "?".to_owned(),
    }
}

fn altered(line: &str) -> String {
    let show = |alteration: &Alteration| match alteration {
        Alteration::Write(path, text) => format!("{path} = {}", content(text)),
        Alteration::Append(path, text) => format!("{path} += {}", content(text)),
        Alteration::Rewrite(path) => format!("rewrite {path}"),
        Alteration::Delete(path) => format!("delete {path}"),
        Alteration::Copy { source, target, keeps_source } => {
            format!("{} {source} {target}", if *keeps_source { "copy" } else { "move" })
        }
        Alteration::Patch(patch) => {
            format!(
                "{} {} in /{}",
                if patch.is_reversed { "undo" } else { "apply" },
                content(&patch.content),
                patch.folder
            )
        }
    };
    parse_in_repository(line)
        .invocations
        .iter()
        .flat_map(|run| &run.alterations)
        .map(show)
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn what_goes_into_a_file_is_known_where_the_line_spells_it_out() {
    table(
        altered,
        &[
            ("cat > a <<'EOF'\n\n  $one\\\nEOF", r#"a = "\n  $one\\\n""#),
            ("cd lib && cat <<EOF >> a && ls\n\\$one\nEOF", r#"lib/a += "$one\n""#),
            ("echo -n one > a; echo -e 'b\\tc' >> a", r#"a = "one"; a += "b\tc\n""#),
            ("printf -- '%s=%b%%\\n' a 1 b 2 | sudo tee -a a b", r#"a += "a=1%\nb=2%\n"; b += "a=1%\nb=2%\n""#),
            ("tee a <<< one | cat > b", r#"a = "one\n"; b = "one\n""#),
            ("> a; touch b", r#"a = ""; b += """#),
            ("cat a > b", "b = <a>"),
            ("cat a b > c; printf %5s a > d; ls 2> e", "c = ?; d = ?; e = ?"),
            ("{ echo a; echo b; } > c; (echo a) > d", "c = ?; d = ?"),
            ("{ echo a; echo b; } | tee c", "c = ?"),
            ("sed -i s/a/b/ c d/*.rs; rm e", "rewrite c; delete e"),
            ("cp a b; git mv c d e", "copy a b; move c e/c; move d e/d"),
            ("echo a > $b; chmod +x c; git restore d; ssh host 'echo a > b'; git rm -n e", ""),
        ],
    );
}

#[test]
fn a_patch_is_found_however_it_gets_to_its_program() {
    table(
        altered,
        &[
            ("cd lib; git apply a b", "apply <lib/a> in /lib; apply <lib/b> in /lib"),
            ("(cd lib && ls); git am < a", "apply <a> in /"),
            ("cat a | patch -p1 -R -d lib", "undo <a> in /lib"),
            ("patch -i a; patch file b", "apply <a> in /; apply <b> in /"),
            ("cat <<EOF | git apply -\none\nEOF", r#"apply "one\n" in /"#),
            ("echo one > a; git apply a", r#"a = "one\n"; apply "one\n" in /"#),
            ("apply_patch one", r#"apply "one" in /"#),
            ("git diff | git apply -R", "undo ? in /"),
            ("git apply --check a; git apply --stat a; patch --dry-run < a", ""),
        ],
    );
}

#[test]
fn a_text_that_is_only_written_or_applied_is_a_document() {
    table(
        |line| parse_in_repository(line).documents.into_iter().map(|span| &line[span]).collect(),
        &[
            ("cat > a <<EOF\none\nEOF\nls", "one\n"),
            ("bash -c 'git apply <<EOF\none\nEOF'", "one\n"),
            ("apply_patch 'one\ntwo'; ls", "one\ntwo"),
            ("sh <<EOF\nls\nEOF", ""),
            ("tee a <<EOF | sh\nls\nEOF", ""),
            ("cat > a <<EOF\n$(ls)\nEOF", ""),
        ],
    );
}
