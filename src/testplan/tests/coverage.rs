use super::*;

const COVERAGE: &str = "requirement_coverage";
const NEEDS: &str = "1. Drafts are saved to disk every minute
2. Invoices are exported as CSV with a header line
3. A wrong password locks the account after three tries
4. Deleted customers stay in the recycle bin for a month
5. Totals are rounded to whole cents
6. The audit trail records who changed a price";
const UNCITED: &str = "- Wait a minute while editing: the draft is on disk
- Export two invoices: the CSV has a header and two lines
- Enter a wrong password three times: the account is locked
- Delete a customer: the recycle bin lists the customer
- A total of 1.005 rounds to 101 cents";

fn citing(cited: usize, total: usize) -> Validation {
    let requirements: Vec<_> = (1..=total).map(|number| format!("{number}. Offers feature{number}")).collect();
    let rows: Vec<_> = (1..=cited).map(|number| format!("| {number}0 | Case (R{number}) | Auto | a | b |")).collect();
    check(&design(&requirements.join("\n"), &table(&rows.join("\n"))))
}

#[test]
fn full_coverage_passes_with_no_finding() {
    let result = citing(6, 6);
    assert_eq!((result.passed, result.coverage_percentage, findings(&result)), (true, 100.0, vec![]));
    assert_eq!(result.summary, "passed: 6 of 6 requirements cited (100%), 0 errors, 0 warnings");
}

#[test]
fn half_coverage_fails_and_names_each_gap_on_its_line() {
    let result = citing(3, 6);
    assert_eq!((result.passed, result.coverage_percentage), (false, 50.0));
    assert_eq!(findings(&result), [(COVERAGE, Error); 3]);
    let named: Vec<_> = result.violations.iter().map(|gap| (gap.requirement_id.as_deref(), gap.line)).collect();
    assert_eq!(named, [(Some("R4"), Some(8)), (Some("R5"), Some(9)), (Some("R6"), Some(10))]);
    assert!(result.violations[0].message.contains("add \"(R4)\""));
}

#[test]
fn ninety_five_percent_passes_with_a_warning() {
    let result = citing(19, 20);
    assert_eq!((result.passed, result.coverage_percentage, findings(&result)), (true, 95.0, vec![(COVERAGE, Warning)]));
}

#[test]
fn ninety_four_percent_fails() {
    let result = citing(47, 50);
    assert_eq!((result.passed, result.coverage_percentage), (false, 94.0));
    assert_eq!(findings(&result), [(COVERAGE, Error); 3]);
}

#[test]
fn an_uncited_design_with_its_sixth_requirement_untested_fails_at_83_percent() {
    let result = check(&design(NEEDS, UNCITED));
    assert_eq!(result.summary, "failed: 5 of 6 requirements covered (83%, inferred), 1 error, 0 warnings");
    assert_eq!(result.violations[0].requirement_id.as_deref(), Some("R6"));
    assert!(check(&design(NEEDS, &format!("{UNCITED}\n- Change a price: the audit trail names the clerk"))).passed);
}

#[test]
fn citations_alone_decide_once_more_than_half_are_cited() {
    let citing = |citations| check(&design(NEEDS, &format!("{UNCITED}\n- Anything ({citations})")));
    let (half, most) = (citing("R1, R2, R6"), citing("R1, R2, R3, R6"));
    assert_eq!((half.coverage_basis, uncovered(&half)), (CoverageBasis::Inferred, vec![]));
    assert_eq!((most.coverage_basis, uncovered(&most)), (CoverageBasis::Citations, vec!["R4", "R5"]));
}

#[test]
fn strict_accepts_citations_only() {
    let result = validate_test_plan(&design(NEEDS, &format!("{UNCITED} (R5)")), Rigor::Strict);
    assert_eq!(result.coverage_basis, CoverageBasis::Citations);
    assert_eq!(uncovered(&result), ["R1", "R2", "R3", "R4", "R6"]);
}

#[test]
fn seven_keywords_in_ten_suffice_even_if_the_scenario_prefers_another_requirement() {
    let long = "Archived orders keep currency, discount, courier, weight, warehouse, barcode, pallet, customs, tariff";
    let result = check(&design(&format!("1. {long}\n2. Archiving an order"), &format!("- {long}")));
    assert_eq!((result.coverage_percentage, findings(&result)), (100.0, vec![]));
}

#[test]
fn a_doubtful_match_is_covered_with_a_warning_that_suggests_the_citation() {
    let requirement = "1. Reminders go to overdue customers politely, weekly, translated, signed and logged";
    let result = check(&design(requirement, "- Overdue reminders"));
    assert_eq!((result.coverage_percentage, findings(&result)), (100.0, vec![(COVERAGE, Warning)]));
    assert!(result.violations[0].message.ends_with("if the scenario on line 11 tests it, add \"(R1)\" there"));
}

#[test]
fn one_stray_word_is_no_evidence() {
    let requirement = "1. Reminders go to overdue customers politely, weekly, translated, signed, numbered and logged";
    assert_eq!(uncovered(&check(&design(requirement, "- Customers can be sorted"))), ["R1"]);
}

#[test]
fn a_noun_meets_its_verb() {
    let needs = format!("{NEEDS}\n7. A failure is announced");
    assert_eq!(uncovered(&check(&design(&needs, &format!("{UNCITED}\n- Printing fails: a bell rings")))), ["R6"]);
}

#[test]
fn a_weak_match_counts_among_few_scenarios_and_not_among_many() {
    let few = format!("{UNCITED}\n- Look at the trail");
    assert!(check(&design(NEEDS, &few)).passed);
    let many = few + &"\n- A total of 2.004 rounds to 200 cents".repeat(40);
    assert_eq!(uncovered(&check(&design(NEEDS, &many))), ["R6"]);
}

#[test]
fn a_requirement_that_asks_for_tests_is_met_doubtfully_by_those_that_share_its_words() {
    let with =
        |need: &str| check(&design(&NEEDS.replace("The audit trail records who changed a price", need), UNCITED));
    let asked = with("Unit tests cover each draft, sign-in, report and refund");
    assert_eq!(findings(&asked), [(COVERAGE, Warning)]);
    assert_eq!(uncovered(&with("Unit tests cover the tax tables")), ["R6"]);
}

#[test]
fn a_citation_of_no_requirement_is_a_warning() {
    let result = check(&design(REQUIREMENTS, "- First (R1)\n- Second (R2, R7)"));
    assert_eq!(findings(&result), [(COVERAGE, Warning)]);
    assert!(result.violations[0].message.contains("cites R7"));
}

#[test]
fn a_missing_section_warns_unless_the_design_must_be_complete() {
    for design in ["## Requirements\n1. Saves drafts", "## Test scenarios\n- Saves a draft"] {
        for (rigor, level) in [(Rigor::Normal, Warning), (Rigor::Complete, Error), (Rigor::Strict, Error)] {
            let result = validate_test_plan(design, rigor);
            assert_eq!((findings(&result), result.passed), (vec![("structure", level)], level == Warning));
            assert!(result.summary.contains("coverage not checked"));
        }
    }
}

#[test]
fn an_empty_section_of_scenarios_is_not_a_way_to_pass() {
    assert_eq!(findings(&check(&design(REQUIREMENTS, "To be written."))), [(COVERAGE, Error); 2]);
}

#[test]
fn an_empty_document_fails() {
    for design in ["", " \n\n", "\u{feff}", "<!-- to do -->", "---\ntitle: x\n---\n"] {
        assert_eq!(findings(&check(design)), [("structure", Error)], "{design:?}");
    }
}
