//! The shapes that sections, requirements, tables and citations take.

use super::*;

const PLAN: &str = "### 10.0 Test Plan (TDD)\n\n| Test ID | Test Description | Status |\n|---|---|---|";

fn usual() -> String {
    design(REQUIREMENTS, &table(ROWS))
}

#[track_caller]
fn assert_requirements(requirements: &str, expected: &[(&str, &str)]) {
    let result = check(&design(requirements, ""));
    let found: Vec<_> = result.requirements.iter().map(|found| (&*found.id, &*found.text)).collect();
    assert_eq!(found, expected, "{requirements}");
}

#[track_caller]
fn assert_usual_requirements(requirements: &str) {
    assert_requirements(requirements, &[("R1", "Saves"), ("R2", "Exports")]);
}

#[track_caller]
fn assert_cites(text: &str, expected: &str) {
    let result = check(&design("1. A\n2. B\n3. C\n4. D", &table(&format!("| 010 | {text} | Auto | a | b |"))));
    assert_eq!(cites(&result), [expected], "{text}");
}

#[test]
fn requirements_are_read_with_id_text_and_line() {
    let result = check(&usual());
    let found: Vec<_> = result.requirements.iter().map(|found| (&*found.id, &*found.text, found.line)).collect();
    assert_eq!(found, [("R1", "Saves drafts", 5), ("R2", "Exports invoices", 6)]);
}

#[test]
fn scenarios_are_read_with_every_field() {
    let expected = serde_json::json!({
        "id": "020", "scenario": "Second (R2)", "type": "Auto", "input": "c", "expected": "d", "cites": ["R2"], "line": 15
    });
    assert_eq!(serde_json::to_value(&assert_clean_pair(&usual()).scenarios[1]).unwrap(), expected);
}

#[test]
fn a_comment_in_a_fence_is_no_heading() {
    assert_clean_pair(&design("1. Saves\n\n```sh\n# src/save.py\n```\n\n2. Exports", &table(ROWS)));
}

#[test]
fn template_headings_in_a_fence_are_ignored() {
    assert_clean_pair(&format!("```markdown\n## 3. Requirements\n1. Placeholder\n```\n{}", usual()));
}

#[test]
fn sections_are_found_whatever_their_number_or_level() {
    for heading in ["### 11.1 Test Scenarios", "# Section 12: Test cases", "Test scenarios\n---", "## Testing"] {
        assert_clean_pair(&usual().replace("### 10.1 Test Scenarios", heading));
    }
    for heading in ["#### II. Requirements", "## Functional Requirements", "## Requirements and constraints"] {
        assert_clean_pair(&usual().replace("## 3. Requirements", heading));
    }
}

#[test]
fn a_marker_in_a_heading_is_ignored() {
    assert_clean_pair(&usual().replace("## 3.", "## [UNCHANGED] 3.").replace("### 10.1", "### [NEW] 10.1"));
}

#[test]
fn later_tables_do_not_leak_in() {
    for later in [
        "| 1 | 2026-01-01 | APPROVED |",
        "| Review | Date | Verdict |\n|---|---|---|\n| 1 | today | APPROVED |",
        "#### Review log\n\n##### First\n\n| ID | Description |\n|---|---|\n| 1 | Too long |",
    ] {
        assert_clean_pair(&format!("{}\n{later}", usual()));
    }
}

#[test]
fn requirements_may_be_a_table() {
    assert_usual_requirements(
        "| ID | Requirement | Test |\n|---|---|---|\n| R1 | Saves | 010 |\n| R2 | Exports | 020 |",
    );
    assert_usual_requirements("| # | Area | Description |\n|---|---|---|\n| 1 | io | Saves |\n| 2 | io | Exports |");
    assert_usual_requirements("| Requirement | Priority |\n|---|---|\n| Saves | high |\n| Exports | low |");
}

#[test]
fn requirements_may_be_checkboxes() {
    assert_usual_requirements("- [x] Saves\n- [ ] Exports");
}

#[test]
fn numbering_may_restart_under_a_subheading() {
    assert_usual_requirements("### 3.1 Files\n1. Saves\n\n### 3.2 Process\n1. Exports");
}

#[test]
fn tables_and_a_list_keep_their_own_prefixes() {
    let requirements =
        "### A\n| ID | Requirement |\n|---|---|\n| FR-01 | Saves |\n| CR-01 | Exports |\n\n### B\n1. Prints";
    assert_requirements(requirements, &[("FR-01", "Saves"), ("CR-01", "Exports"), ("R3", "Prints")]);
    assert_eq!(cites(&check(&design(requirements, "- a (CR-1)\n- b (REQ-1)"))), ["CR-01", "FR-01"]);
}

#[test]
fn nested_bullets_belong_to_their_requirement() {
    assert_usual_requirements("1. Saves\n   - on exit\n   - on a timer\n2. Exports\n- as CSV");
    assert!(check(&design("1. Retries:\n   - throttled uploads", "- A throttled upload")).passed);
}

#[test]
fn an_id_in_the_item_beats_its_number() {
    let requirements = "1. **R010:** Saves\n2. **R020:** Exports";
    assert_requirements(requirements, &[("R010", "Saves"), ("R020", "Exports")]);
    assert_clean_pair(&design(requirements, "- a (R010)\n- b (REQ-2)"));
    assert_requirements("1. Saves\n2. R1: Exports", &[("R2", "Saves"), ("R1", "Exports")]);
}

#[test]
fn id_and_title_may_share_a_bold_span() {
    assert_requirements("1. **R1: Saving** - to disk", &[("R1", "Saving - to disk")]);
}

#[test]
fn a_name_with_a_number_is_no_id() {
    assert_requirements("- S3: uploads resume", &[("R1", "S3: uploads resume")]);
}

#[test]
fn requirements_may_be_headings_or_labelled_lines() {
    assert_usual_requirements("### R1: Saves\n- to disk\n\n### R2: Exports\nAs CSV.");
    assert_usual_requirements("**R1:** Saves\n**R2:** Exports");
    assert_usual_requirements("### R1\nSaves\n\n### R2\nExports");
    assert_requirements("### R1: Test mapping", &[("R1", "Test mapping")]);
}

#[test]
fn asides_and_repeated_ids_add_no_requirements() {
    for aside in [
        "### Out of scope\n#### Later\n1. Prints",
        "**Non-goals:**\n1. Prints",
        "### Test mapping\n1. Is covered",
        "| ID | Test |\n|---|---|\n| R1 | 010 |",
    ] {
        assert_usual_requirements(&format!("1. R1: Saves\n2. R2: Exports\n\n{aside}"));
    }
}

#[test]
fn scenarios_under_the_heading_of_the_requirements_are_not_requirements() {
    assert_clean_pair(&format!("# Requirements\n{REQUIREMENTS}\n\n## Test scenarios\n1. a (R1)\n2. b (R2)"));
    assert_clean_pair(&format!("# Requirements\n{REQUIREMENTS}\n\n**Test scenarios**\n1. a (R1)\n2. b (R2)"));
}

#[test]
fn a_second_table_of_the_same_tests_is_not_counted_again() {
    assert_clean_pair(&format!("{}\n{PLAN}\n| T010 | First | RED |\n| T020 | Second | RED |", usual()));
}

#[test]
fn tags_or_rows_may_be_in_the_test_plan_alone() {
    let plan = format!("{PLAN}\n| T010 | First (R1) | RED |\n| T020 | Second (R2) | RED |");
    assert_clean_pair(&format!("{}\n{plan}", design(REQUIREMENTS, "See the plan.")));
    let untagged = check(&format!("{}\n{plan}", design(REQUIREMENTS, &table("| 010 | First | Auto | a | b |"))));
    assert_eq!((untagged.coverage_basis, uncovered(&untagged)), (CoverageBasis::Citations, vec![]));
}

#[test]
fn rows_need_no_header_or_separator() {
    for before in ["", "| ID | Scenario | Type |\n", "Rows:\n", "- A note\n"] {
        let result = assert_clean_pair(&design(REQUIREMENTS, &format!("{before}{ROWS}")));
        assert_eq!(result.scenarios[0].test_type.as_deref(), Some("Auto"));
    }
}

#[test]
fn row_ids_take_many_forms() {
    for id in ["**090**", "**T1**", "S005", "T-01", "TS-01"] {
        for scenarios in [table(ROWS), ROWS.to_owned()] {
            let result = assert_clean_pair(&design(REQUIREMENTS, &scenarios.replace("010", id)));
            assert_eq!(result.scenarios[0].id, id.replace('*', ""));
        }
    }
}

#[test]
fn columns_may_be_moved_renamed_or_absent() {
    for scenarios in [
        "| ID | Requirement | Test | Type |\n|-|-|-|-|\n| 1 | R1 | First | Auto |\n| 2 | R2 | Second | Auto |",
        "| Test | Description |\n|-|-|\n| T1 | First (R1) |\n| T2 | Second (R2) |",
        "| Input | Expected |\n|-|-|\n| First | saved (R1) |\n| Second | sent (R2) |",
        "| ID | Behaviour | Type |\n|-|-|-|\n| 1 | First (R1) | Auto |\n| 2 | Second (R2) | Auto |",
        "ID | Scenario (requirement)\n-|-\n1 | First (R1)\n2 | Second (R2)",
        "| ID | Scenario |\n|-|-|\n| **Saving** | |\n| 1 | First (R1) |\n| 2 | Second (R2) |",
    ] {
        assert!(assert_clean_pair(&design(REQUIREMENTS, scenarios)).scenarios[0].scenario.starts_with("First"));
    }
}

#[test]
fn an_expected_status_is_an_expectation() {
    let result = check(&design(REQUIREMENTS, &table(ROWS).replace("Expected", "Expected status")));
    assert_eq!(result.scenarios[0].expected.as_deref(), Some("b"));
}

#[test]
fn references_may_have_their_own_column() {
    for cell in ["R1, R2", "`REQ-1` `REQ-2`", "1, 2", "1-2"] {
        let result = check(&design(REQUIREMENTS, &format!("| Scenario | Covers |\n|-|-|\n| Both | {cell} |")));
        assert_eq!(cites(&result), ["R1,R2"], "{cell}");
    }
}

#[test]
fn lists_of_references_may_be_shortened() {
    for text in ["(REQ-2,3,4)", "R2-R4", "R2–4", "R2 to R4", "Requirements 2, 3 and 4", "R2/R3/R4"] {
        assert_cites(text, "R2,R3,R4");
    }
    assert_cites("R1, 3 retries", "R1");
    assert_cites("R1-R9999", "R1");
}

#[test]
fn a_reference_may_be_spelled_in_many_ways() {
    for text in ["[R2]", "Req 2", "req. #2", "Requirement 2", "**Requirement:** 2", "REQ\u{2011}002", "R2a", "x _R2_"] {
        assert_cites(text, "R2");
    }
}

#[test]
fn look_alike_references_cite_nothing() {
    for text in ["`--only req1,req2`", "--req1", "test_req1", "req1_test", "r2d2", "file.r1", "\"R1\"", "S3 and HTTP2"]
    {
        assert_cites(text, "");
    }
}

#[test]
fn a_traceability_matrix_elsewhere_cites_for_the_scenarios_it_names() {
    let uncited = design(REQUIREMENTS, &table(&ROWS.replace("(R1)", "").replace("(R2)", "")));
    assert_clean_pair(&format!("{uncited}\n## Appendix\n\n| REQ-1 | 010 |\n| REQ-2 | T020, 990 |"));
    assert_eq!(uncovered(&check(&format!("{uncited}\n## Appendix\n\n| REQ-1 | 010 |\n| REQ-2 | none |"))), ["R2"]);
}

#[test]
fn an_escaped_pipe_stays_in_its_cell() {
    let result = assert_clean_pair(&usual().replace("| a |", r"| a \| z |"));
    assert_eq!(result.scenarios[0].expected.as_deref(), Some("b"));
}

#[test]
fn a_bare_pipe_in_a_code_span_stays_in_its_cell() {
    let result = assert_clean_pair(&usual().replace("First", "`ls | wc`"));
    assert_eq!(result.scenarios[0].test_type.as_deref(), Some("Auto"));
}

#[test]
fn an_html_comment_before_the_table_hides_nothing() {
    assert_clean_pair(&design(REQUIREMENTS, &format!("<!-- same -->\n{}", table(ROWS))));
}

#[test]
fn a_document_off_the_template_passes_unchecked() {
    let result = check("# Note\n\n## 4. Acceptance\n\n- It saves\n\n## Testing\n\n- Run the suite");
    assert_eq!((result.requirements.len(), result.scenarios.len()), (0, 0));
    assert_eq!(findings(&result), [("structure", Warning); 2]);
}
