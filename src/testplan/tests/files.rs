use crate::testplan::{PlannedFile, planned_files};

fn read(design: &str) -> Option<String> {
    let entry = |file: PlannedFile| {
        format!("{} {}{}", file.kind.map_or("?", |kind| kind.name()), file.path, if file.is_folder { "/" } else { "" })
    };
    Some(planned_files(design)?.into_iter().map(entry).collect::<Vec<_>>().join(", "))
}

#[test]
fn an_item_gives_its_files_and_what_happens_to_them() {
    for (item, expected) in [
        ("modify `src/a.rs`: call `b.rs` from it", "modify src/a.rs"),
        ("**Create:** `a.rs`, `b.rs` and `Makefile`", "create a.rs, create b.rs, create Makefile"),
        ("Delete ./old/a.py.", "delete old/a.py"),
        ("Modify src/a.rs to count requests", "modify src/a.rs"),
        ("New file: `app/[id]/my page.tsx`", "create app/[id]/my page.tsx"),
        ("`a.rs` (new): the bucket", "create a.rs"),
        ("**src/__init__.py** — modified", "modify src/__init__.py"),
        ("`a.rs`: add a field", "? a.rs"),
        ("new.rs", "? new.rs"),
        ("Add `parse` to `a.rs`", "? a.rs"),
        ("Rename `a.rs` to `b.rs`", "delete a.rs, create b.rs"),
        ("create `tests/data/`", "create tests/data/"),
        ("modify `a.rs`\n  - `Parser` gains a field\n- modify `a.rs`", "modify a.rs"),
        ("Delete:\n  - `a.rs`\n- Create:\n  - `b.rs`", "delete a.rs, create b.rs"),
        ("`a.rs` (unchanged)", ""),
        ("Read `a.rs`", ""),
        ("`a.rs`, which is here for reference", ""),
        ("Modify: `a.rs:10-20`, whose API is unchanged", "modify a.rs"),
        ("Do not modify `a.rs`", ""),
        ("Prefixes such as `src/` must exist", ""),
        ("N/A", ""),
    ] {
        assert_eq!(read(&format!("## Files\n- {item}\n\n## Steps\n- `z.rs`")).unwrap(), expected, "{item}");
    }
}

#[test]
fn a_table_gives_them_in_either_order_of_columns() {
    let rows = "| `a.py` | Add | Like `z.py` |\n| b.py | Modify | Delete a line |\n| `c` | Add (Directory) | |\n\
        | `d.py` | No change | |\n| `e.py` | Add tests | |";
    let design = format!("### 2.1 Files Changed\n\n| File | Change Type | Description |\n|---|---|---|\n{rows}");
    assert_eq!(read(&design).unwrap(), "create a.py, modify b.py, create c/, ? e.py");
    assert_eq!(planned_files(&design).unwrap()[1].line, 6);
    assert_eq!(read("# Affected files\n| Action | Path |\n|-|-|\n| DELETE | a/b |").unwrap(), "delete a/b");
}

#[test]
fn a_title_or_a_subheading_gives_the_action_of_what_is_under_it() {
    assert_eq!(read("## Files to create\n- `a.rs`\n## Files changed\n- `b.rs`").unwrap(), "create a.rs, ? b.rs");
    let grouped = "## Files\n### Deleted\n- `a.rs`\n\n**Not changed**\n- `b.rs`\n### `c.rs` (new)\n- `Parser`";
    assert_eq!(read(grouped).unwrap(), "delete a.rs, create c.rs");
}

#[test]
fn other_sections_and_code_blocks_are_no_list_of_files() {
    for design in ["## Files to read\n- `a.rs`", "## Large files\n- `a.rs`", "```\n## Files\n- `a.rs`\n```", "Words"] {
        assert_eq!(read(design), None, "{design}");
    }
}
