//! Scenarios without a table, as models tend to write them.

use super::*;

#[track_caller]
fn assert_read(scenarios: &str) -> Validation {
    assert_clean_pair(&design(REQUIREMENTS, scenarios))
}

#[test]
fn scenarios_may_be_numbered_or_bulleted() {
    assert_read("1. First (R1)\n2. Second (R2)");
    assert_read("* First, for Requirement 1\n* Second, for Requirement 2");
    assert_read("- [ ] **R1:** First\n- [ ] **R2:** Second");
    assert_read("These are the tests:\n\nFirst (R1).\nSecond (R2).");
}

#[test]
fn what_is_nested_under_an_item_belongs_to_it() {
    assert_read("1. **First**\n   - Covers: R1\n2. **Second**\n   - Requirement: 2");
    assert_read(
        "1. First\n\n   Verifies R1.\n\n2. Second\n\n   **Expected:**\n   R2 holds.\n\nAll of R1 is automated.",
    );
}

#[test]
fn each_scenario_may_have_a_bold_label() {
    let result = assert_read("**Test 1: First** (R1)\n- Expected: a file\n\n**Test 2: Second**\nCovers R2.");
    assert_eq!((&*result.scenarios[0].id, &*result.scenarios[0].scenario), ("Test 1", "First (R1)"));
    assert_read("- **T1:** First (R1)\n- **S2:** Second (R2)");
}

#[test]
fn each_scenario_may_have_a_heading() {
    assert_read("#### Scenario 1: First\n1. Open\n2. Save (R1)\n\n#### TC-02 Second (R2)\n##### Steps\n1. Send");
    assert_read("#### 1. First (R1)\nA file appears.\n\n#### 2. Second\nCovers R2.");
    assert_read(
        "#### First\n- **Given** a draft\n- **Then** R1 holds\n\n#### Second\n- Requirement: R2\n- Expected: a file",
    );
    assert_clean_pair(&format!(
        "## Requirements\n{REQUIREMENTS}\n## Tests\n### Test Scenario 1 (R1)\n### Test Scenario 2 (R2)"
    ));
}

#[test]
fn headings_and_labels_may_group_scenarios_and_cite_for_them() {
    assert_read("#### Unit\n- First (R1)\n\n#### Live\n- Second (R2)");
    assert_read("#### R1: Saving\n- First\n\n#### R2: Exporting\n- Second");
    assert_read("**Requirement 1**\n- First\n\n**Requirement 2**\n- Second");
}

#[test]
fn section_titles_may_be_bold_labels() {
    let scenarios = "**Test 1: First (R1)**\n\n**Expected:**\nA file\n\n**Test 2: Second (R2)**";
    assert_clean_pair(&format!(
        "**Requirements:**\n{REQUIREMENTS}\n\n**Test Scenarios**\n\n{scenarios}\n\n**Risks**\n- It should work"
    ));
}

#[test]
fn labelled_lines_fill_the_fields() {
    let result = check(&design(
        "1. Saves",
        "1. First (R1)\n   - **Type:** Manual\n   - Input: should work\n   - No retry: one call\n   - Exit 0",
    ));
    let scenario = &result.scenarios[0];
    assert_eq!((scenario.test_type.as_deref(), scenario.input.as_deref()), (Some("Manual"), Some("should work")));
    assert_eq!(scenario.expected.as_deref(), Some("No retry: one call; Exit 0"));
    assert_eq!(findings(&result), [("test_type_consistency", Warning)]);
}

#[test]
fn wording_is_checked_in_the_details_too() {
    let result = check(&design("1. Saves", "#### Test 1 (R1)\n- Expected: it should\n  work"));
    assert_eq!(findings(&result), [("vague_assertion", Error)]);
}

#[test]
fn a_list_under_a_broader_title_counts_if_it_cites() {
    for title in ["Test plan", "Testing strategy", "Unit tests"] {
        assert_clean_pair(&format!("## Requirements\n{REQUIREMENTS}\n\n## {title}\n- First (R1)\n- Second (R2)"));
    }
}
