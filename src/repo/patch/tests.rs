use super::*;

/// Each file with the lines that it adds, as seen from a folder that has these files.
fn summary_in(files: &[(&str, &str)], patch: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut summary = String::new();
    for file in Patch::parse(patch).unwrap().change(&Tree::working_copy(folder.path())).files {
        summary += &format!("{file}{}\n", if file.after().gap.is_some() { " (in part)" } else { "" });
        for (number, line) in file.added_lines() {
            summary += &format!("{}+{line}\n", number.map(|number| number.to_string()).unwrap_or_default());
        }
    }
    summary
}

fn summary(patch: &str) -> String {
    summary_in(&[], patch)
}

#[test]
fn added_lines_keep_their_numbers_and_lookalikes_are_content() {
    let patch = "--- a/x.sql\n+++ b/x.sql\n@@ -4,3 +7,3 @@\n a\n--- gone\n+++ here\n\n\\ No newline\n";
    assert_eq!(summary(patch), "modify x.sql (in part)\n8+++ here\n");
}

#[test]
fn the_whole_text_is_found_whether_the_patch_is_applied_yet_or_not() {
    let patch = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n b\n-c\n+d\n";
    for text in ["a\nb\nc\ne\n", "a\nb\nd\ne\n"] {
        assert_eq!(summary_in(&[("x", text)], patch), "modify x\n3+d\n");
    }
    assert_eq!(summary_in(&[("x", "another file\n")], patch), "modify x (in part)\n2+d\n");
}

#[test]
fn files_without_hunks_are_changes_too() {
    let patch = "diff --git a/a b.png b/a b.png\nnew file mode 100644\nBinary files differ\n\
        diff --git a/old b/newer\nrename from old\nrename to newer\n\
        diff --git a/src b/twin\ncopy from src\ncopy to twin\n\
        diff --git \"a/caf\\303\\251\\t\\n\\\"\" \"b/caf\\303\\251\\t\\n\\\"\"\ndeleted file mode 100644\n";
    assert_eq!(
        summary_in(&[("old", "kept\n"), ("src", "copied\n")], patch),
        "create a b.png (in part)\ndelete old\ncreate newer\ncreate twin\n1+copied\ndelete café\t\n\"\n"
    );
}

#[test]
fn a_folder_with_the_name_of_a_prefix_stays_where_git_writes_none() {
    let patch = "diff --git c/x c/x\nnew file mode 100644\n--- /dev/null\n+++ c/x\n@@ -0,0 +1 @@\n+a\n";
    assert_eq!(summary(patch), "create c/x\n1+a\n");
}

#[test]
fn two_compared_folders_are_no_part_of_the_paths() {
    let patch = "Only in old/src: gone.rs\ndiff -ru old/src/a.rs new/src/a.rs\n--- old/src/a.rs\t2026-01-01\n\
        +++ new/src/a.rs\t2026-01-01\n@@ -1 +1 @@\n-a\n+b\nOnly in new: fresh.rs\n\
        Binary files old/i.png and new/i.png differ\n\
        diff -ruN old/n new/n\n--- old/n\t1970-01-01 00:00:00\n+++ new/n\t2026-01-01\n@@ -0,0 +1 @@\n+c\n";
    assert_eq!(
        summary(patch),
        "modify src/a.rs (in part)\n1+b\nmodify i.png (in part)\ncreate n\n1+c\ndelete src/gone.rs\n\
         create fresh.rs (in part)\n"
    );
}

#[test]
fn stray_spaces_and_old_line_ends_do_not_change_a_name() {
    let patch = "diff --git a/x b/x\nold mode 100644\ndiff --git a/y b/y\n--- a/y\n+++ b/y\n@@ -0,0 +1 @@\n+";
    for end in ["  \n", "\r", "\r\n"] {
        let read = read(patch.replace('\n', end).as_bytes()).unwrap();
        assert_eq!(summary(&read), "modify x (in part)\nmodify y (in part)\n1+\n");
    }
}

#[test]
fn words_outside_the_hunks_are_noticed_and_headers_are_not() {
    let git = "diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+a b\n\\ No newline\n";
    let binary = "diff --git a/y b/y\nnew file mode 100644\nGIT binary patch\nliteral 3\nKcmZ\n\nliteral 0\nHcmV\n\n";
    for patch in [git, binary, "*** Begin Patch\n*** Delete File: a\n*** End Patch\n"] {
        assert_eq!(Patch::parse(patch).unwrap().first_stray_line, None, "{patch}");
        for prose in ["Then push.", "- Then push.", " then push"] {
            let stray = Patch::parse(&format!("{patch}\n{prose}\n")).unwrap().first_stray_line;
            assert_eq!(stray, Some(patch.lines().count() + 2), "{patch}{prose}");
        }
    }
}

#[test]
fn every_kind_of_section_of_an_envelope_is_read() {
    let patch = "<<'EOF'\n*** Begin Patch\n*** Add File: ./new.rs\n+one\n+*** End Patch\n*** Delete File: gone.rs\n\
        *** Update File: kept.rs\n@@ fn main\n *** Delete File: context\n-old\n\n+two\n*** End of File\n\
        *** Update File: a.rs\n*** Move to: b.rs\n@@\n+three\n*** Add File: there.rs\n+same\n+four\n*** End Patch\nEOF\n";
    for patch in [patch.to_owned(), patch.replace('\n', "\r\n")] {
        assert_eq!(
            summary_in(&[("a.rs", "first\n"), ("there.rs", "same\n")], &patch),
            "create new.rs\n1+one\n2+*** End Patch\ndelete gone.rs\nmodify kept.rs (in part)\n+two\ndelete a.rs\n\
             create b.rs\n2+three\nmodify there.rs\n2+four\n"
        );
    }
}

#[test]
fn a_malformed_patch_is_refused_with_its_line() {
    for (patch, line) in [
        ("hello", 1),
        ("@@ -1 +1 @@", 1),
        ("Only in new: a.rs", 1),
        ("--- a/x\n+++ b/x\n@@ nonsense", 3),
        ("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a", 3),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\nwhat", 4),
        ("--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+a\n+hidden", 5),
        ("*** Begin Patch\n+stray\n*** End Patch", 2),
        ("*** Begin Patch\n*** Add File:\n*** End Patch", 2),
        ("*** Begin Patch\n*** Add File: a\nno plus\n*** End Patch", 3),
        ("*** Begin Patch\n*** Add File: a\n*** Move to: b\n*** End Patch", 3),
        ("*** Begin Patch\n*** Delete File: a\n+more\n*** End Patch", 3),
        ("*** Begin Patch\n*** Update File: a\n+cut off", 3),
        ("*** Begin Patch\n*** End Patch\n*** Delete File: a", 3),
    ] {
        assert_eq!(Patch::parse(patch).unwrap_err().line, line, "{patch}");
    }
}
