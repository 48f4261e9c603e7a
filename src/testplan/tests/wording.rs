use super::*;

const VAGUE: (&str, Level) = ("vague_assertion", Error);
const DELEGATED: (&str, Level) = ("human_delegation", Error);
const JUSTIFIED: (&str, Level) = ("human_delegation", Warning);
const TYPE: (&str, Level) = ("test_type_consistency", Warning);
const VAGUE_PHRASES: [&str; 7] = [
    "verify it works",
    "check that it is correct",
    "ensure proper",
    "should work",
    "works as expected",
    "functions correctly",
    "behaves properly",
];
const DELEGATING_PHRASES: [&str; 14] = [
    "manual test",
    "manual check",
    "manual verification",
    "manual review",
    "visual check",
    "visual inspect",
    "visual verify",
    "visually check",
    "visually inspect",
    "visually verify",
    "human review",
    "human verification",
    "by hand",
    "manually verify",
];

/// A design whose third scenario, on line 16, has this type and expectation.
fn expecting(kind: &str, expected: &str, appendix: &str) -> Validation {
    let rows = format!("{ROWS}\n| 030 | Printed receipt | {kind} | x | {expected} |\n\n{appendix}");
    check(&design(REQUIREMENTS, &table(&rows)))
}

#[test]
fn every_vague_phrase_is_an_error_on_its_line() {
    for phrase in VAGUE_PHRASES {
        for written in
            [format!("Then {phrase}."), format!("**{phrase}**"), format!("_{phrase}_"), phrase.replace(' ', "  ")]
        {
            let result = expecting("Auto", &written, "");
            assert_eq!((result.passed, findings(&result)), (false, vec![VAGUE]), "{written}");
            assert_eq!(result.violations[0].line, Some(16));
            assert!(result.violations[0].message.contains(phrase));
        }
    }
}

#[test]
fn three_vague_phrases_are_three_findings() {
    assert_eq!(findings(&expecting("Auto", "Should work; should work; behaves properly", "")), [VAGUE; 3]);
}

#[test]
fn specific_assertions_pass() {
    for expected in ["Exit code 0 and two lines", "Should workers stop, it waits", "Ensure property `a` is 1"] {
        assert_eq!(findings(&expecting("Auto", expected, "")), [], "{expected}");
    }
}

#[test]
fn an_apostrophe_or_an_open_quote_hides_nothing() {
    for expected in ["It's saved and should work for the users' files", "A 5\" label should work", "` should work"] {
        assert_eq!(findings(&expecting("Auto", expected, "")), [VAGUE], "{expected}");
    }
}

#[test]
fn every_delegating_phrase_without_a_reason_is_an_error() {
    for phrase in DELEGATING_PHRASES {
        let result = expecting("", &format!("Layout: {phrase}"), "");
        assert_eq!((result.passed, findings(&result)), (false, vec![DELEGATED]), "{phrase}");
    }
}

#[test]
fn quoted_input_is_never_reported() {
    let marks =
        [("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("«", "»"), ("`", "`"), ("``", "``"), ("\\\"", "\\\"")];
    for phrase in VAGUE_PHRASES.iter().chain(&DELEGATING_PHRASES) {
        for (open, close) in marks {
            let quoted = format!("The note {open}don't {phrase} now{close} is stored");
            assert_eq!(findings(&expecting("Auto", &quoted, "")), [], "{quoted}");
            assert_clean_pair(&design(REQUIREMENTS, &format!("- {quoted} (R1)\n- Second (R2)")));
        }
        assert_clean_pair(&design(REQUIREMENTS, &table(&ROWS.replace("| a |", &format!("| {phrase} |")))));
    }
}

#[test]
fn a_phrase_that_names_the_feature_or_is_denied_is_no_finding() {
    for expected in [
        "Routed to human review",
        "The manual review queue has one entry",
        "No manual check is needed",
        "A file edited by hand is kept",
    ] {
        assert_eq!(findings(&expecting("Auto", expected, "")), [], "{expected}");
    }
    assert_clean_pair(&design(
        "1. Large refunds get a human review\n2. Exports",
        "- Human review opens (R1)\n- Second (R2)",
    ));
}

#[test]
fn a_title_that_says_what_the_product_does_with_such_a_thing_only_names_it() {
    let titled = |title: &str, expected: &str| {
        findings(&check(&design(REQUIREMENTS, &table(&format!("{ROWS}\n| 030 | {title} | Auto | x | {expected} |")))))
            .len()
    };
    assert_eq!(titled("An explained manual test passes", "Exit 0"), 0);
    assert_eq!(titled("Unsigned human review is rejected", "Status 403"), 0);
    assert_eq!(titled("Manual check passes", "Looks right"), 2);
    assert_eq!(titled("Unsigned human review is rejected", "Human review of the log"), 2);
}

#[test]
fn phrases_outside_the_scenarios_are_no_findings() {
    assert_eq!(findings(&expecting("Auto", "Two lines", "## Risks\n\n- It should work after a manual check")), []);
}

#[test]
fn a_justified_manual_test_passes_with_a_warning() {
    let reasons = "### Manual Tests\n\n| ID | Scenario | Why Not Automated |\n|---|---|---|";
    for (expected, appendix) in [
        ("Manual check", format!("{reasons}\n| 030 | Paper | Needs a printer |")),
        ("Manual check", format!("{reasons}\n| M1 | Receipt is printed | Needs a printer |")),
        ("Manual check", "### Manual Tests\n\n| 030 | Paper | Because it needs a printer |".to_owned()),
        ("Manual check", "### Manual Tests\n\nThe build machine has no printer.".to_owned()),
        ("Manual check, because it needs a printer", String::new()),
        ("Manual check. Reason: paper", String::new()),
    ] {
        let result = expecting("Manual", expected, &appendix);
        assert_eq!((result.passed, findings(&result)), (true, vec![JUSTIFIED]), "{expected} {appendix}");
    }
}

#[test]
fn what_only_looks_like_a_justification_is_none() {
    for appendix in [
        "### Manual Tests\n\nN/A - every scenario is automated.",
        "### Manual Tests\n\n*List here what cannot be automated.*",
        "### Manual Tests\n\n| ID | Scenario | Why |\n|---|---|---|\n| 030 | Printed receipt | - |",
        "### Manual Tests\n\n| ID | Scenario | Why |\n|---|---|---|\n| 090 | Loud alarm | Needs ears |",
        "## Manual override\n\nA clerk may change any total.",
    ] {
        assert_eq!(findings(&expecting("Manual", "Manual check", appendix)), [DELEGATED], "{appendix}");
    }
}

#[test]
fn a_bare_manual_type_is_only_a_warning() {
    let result = expecting("Manual", "Two lines", "");
    assert_eq!((result.passed, findings(&result)), (true, vec![TYPE]));
}

#[test]
fn an_automatic_test_that_needs_a_person_is_inconsistent() {
    assert_eq!(findings(&expecting("Auto-Live", "Visually inspect it", "")), [DELEGATED, TYPE]);
}

#[test]
fn another_type_warns_once_and_passes() {
    for kind in ["Unit", "integration", "Automated (Local)"] {
        let result = check(&design(REQUIREMENTS, &table(&ROWS.replace("Auto", kind))));
        assert_eq!((result.passed, findings(&result)), (true, vec![TYPE]), "{kind}");
    }
    assert_eq!(findings(&expecting("Manual/CI", "Two lines", "")), [TYPE; 2]);
}
