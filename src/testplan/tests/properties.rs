use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

/// Lines that reach the branches which random characters never would.
const LINES: &[&str] = &[
    "",
    "## Requirements",
    "## Test Scenarios",
    "### Test Plan",
    "### Manual Tests",
    "**Test scenarios**",
    "### Test 1: Café (R2)",
    "### R3",
    "1. Saves DraftFiles to disk",
    "2. **FR-2:** Exports invoices",
    "- [x] Locks the account (REQ-1,2)",
    "   - Type: Manual",
    "- Visually check that draft files are saved",
    "- The note \"should work\" is kept; it should work",
    "Because it needs a printer, a clerk does it.",
    HEADER,
    ROWS,
    "| 030 | Manual check of `a | b` | Manual | é | R1-R3 |",
    "| 030 | Printer | Because of paper |",
    "| R1 | 010, T020 |",
    "```",
    "<!-- note -->",
];

fn designs() -> impl Strategy<Value = String> {
    let lines = || prop::collection::vec(select(LINES), 0..10).prop_map(|lines| lines.join("\n"));
    (lines(), lines()).prop_map(|(requirements, scenarios)| design(&requirements, &scenarios))
}

/// Designs with marks, huge numbers and wide characters put in anywhere.
fn damaged_designs() -> impl Strategy<Value = String> {
    let noise = "[|`*_\"'“’:#>\\[(\\\\\t\r\n –İß§-]{1,3}|[0-9]{18,21}|\\PC";
    (designs(), prop::collection::vec((any::<prop::sample::Index>(), noise), 0..30)).prop_map(|(mut text, changes)| {
        for (index, noise) in changes {
            text.insert_str(text.floor_char_boundary(index.index(text.len())), &noise);
        }
        text
    })
}

/// All of a result that depends neither on line numbers nor on how the text is spelled.
fn gist(design: &str) -> String {
    let result = check(design);
    format!("{:?}", (&result.summary, findings(&result), ids(&result), uncovered(&result), cites(&result)))
        .to_lowercase()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gets_a_consistent_result(text in prop_oneof![1 => any::<String>(), 4 => damaged_designs()]) {
        let last_line = text.matches(['\r', '\n']).count() + 1;
        for rigor in [Rigor::Normal, Rigor::Complete, Rigor::Strict] {
            let result = validate_test_plan(&text, rigor);
            prop_assert_eq!(result.passed, result.violations.iter().all(|finding| finding.severity == Warning));
            prop_assert!(result.violations.iter().all(|finding| finding.line.is_some_and(|line| line <= last_line)));
        }
    }

    #[test]
    fn line_endings_and_a_byte_order_mark_change_nothing(text in designs()) {
        prop_assert_eq!(check(&text.replace('\n', "\r\n")), check(&text));
        prop_assert_eq!(check(&format!("\u{feff}{text}")), check(&text));
    }

    #[test]
    fn front_matter_changes_only_the_lines(text in designs()) {
        prop_assert_eq!(gist(&format!("---\ntitle: x\nrequirements:\n- one\n---\n{text}")), gist(&text));
    }

    #[test]
    fn letter_case_changes_no_result(text in designs()) {
        prop_assert_eq!(gist(&text.to_uppercase()), gist(&text));
        prop_assert_eq!(gist(&text.to_lowercase()), gist(&text));
    }

    #[test]
    fn a_design_that_passes_as_complete_passes_as_normal(text in designs()) {
        prop_assert!(!validate_test_plan(&text, Rigor::Complete).passed || check(&text).passed);
    }
}
