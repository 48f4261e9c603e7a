use super::*;
use crate::check::validate;

#[test]
fn each_mistake_is_named_with_the_keys_that_lead_to_it() {
    let deep = format!("check = [{{ adds = {}{{ kind = 'a' }}{} }}]", "{ not = ".repeat(40), " }".repeat(40));
    let nested = format!("check = [{}{{ paths = 'a' }}{}]", "{ if_changed = [".repeat(6), "] }".repeat(6));
    for (keys, place, says) in [
        ("paths = ['src/{a']", "paths", "not a valid glob"),
        ("complete = true", "complete", "has no checks"),
        ("check = [{}]", "check.0", "no condition"),
        ("check = [{ adds = 'a' }, { adds = 'a(' }]", "check.1.adds", "unclosed group"),
        ("check = [{ adds = '(?=a)' }]", "check.0.adds", "look-around"),
        (r"check = [{ adds = '\w{1000}{1000}' }]", "check.0.adds", "size limit"),
        ("check = [{ paths = '*.py', adds = { kind = 'jsx_element' } }]", "check.0.adds", "in Python"),
        ("paths = '*.{ts,js}'\ncheck = [{ lacks = { kind = 'nonsense' } }]", "check.0.lacks", "nonsense"),
        ("check = [{ removes = { patern = 'a' } }]", "check.0.removes", "patern"),
        ("check = [{ adds = { rule = { kind = 'a' }, fix = 'b' } }]", "check.0.adds", "`fix` cannot stand beside"),
        (&deep, "check.0.adds", "nested more than"),
        (&nested, &format!("check.0{}", ".if_changed.0".repeat(5)), "nested more than"),
        ("check = [{ runs = 'a', adds = 'b' }]", "check.0.adds", "make two checks"),
        ("check = [{ unless = 'a' }]", "check.0.unless", "it needs `runs`"),
        ("check = [{ paths = 'a', net = false }]", "check.0.net", "it needs `adds`"),
        ("check = [{ succeeds = ' ' }]", "check.0.succeeds", "must name a command"),
        ("check = [{ command = 'a && b' }]", "check.0.command", "several commands"),
        ("check = [{ branch = ['a', '{b'] }]", "check.0.branch.1", "not a valid glob"),
        ("check = [{ unless_changed = ['[a'] }]", "check.0.unless_changed.0", "not a valid glob"),
        ("check = [{ if_changed = [{ runs = 'a' }] }]", "check.0.if_changed.0.runs", "only files"),
        ("breaks = [{ command = 'a', plan = 'b' }]", "breaks.0", "just one of"),
        ("keeps = [{ path = 'a' }]", "keeps.0", "goes with `before`"),
        ("keeps = [{ files = [{ path = 'a' }] }]", "keeps.0", "each of its `files`"),
        ("keeps = [{ plan = 'a', branch = 'b' }]", "keeps.0", "goes with a `command`"),
    ] {
        let error = validate(&definition(keys)).unwrap_err();
        assert!(error.keys.join(".") == place && error.to_string().contains(says), "{keys}: {:?} {error}", error.keys);
    }
}

#[test]
fn a_value_of_the_wrong_type_says_what_is_expected() {
    for (keys, says) in [
        ("paths = 1", "a list of strings"),
        ("check = [{ adds = 1 }]", "a regular expression, or a table"),
        ("check = [{ if_changed = [1] }]", "a glob, or a table"),
        ("check = [{ if_changed = [{ path = 'a' }] }]", "unknown field `path`"),
        ("check = [{ on = 'rename' }]", "unknown variant `rename`"),
    ] {
        let error = toml::from_str::<crate::invariant::Details>(keys).unwrap_err().to_string();
        assert!(error.contains(says), "{keys}: {error}");
    }
}

#[test]
fn a_check_that_was_never_validated_fails_where_it_is_needed_and_only_there() {
    for broken in ["adds = 'a('", "adds = { kind = 'nonsense' }"] {
        let rule = Invariant::shared("rule", definition(&format!("check = [{{ paths = '*.py', {broken} }}]")), false);
        let evaluator = InvariantEvaluator::new(vec![rule]).unwrap();
        let evaluate = |path| evaluator.evaluate_subject(Subject::Change(&Change::whole(vec![created(path, "a")])));
        assert!(evaluate("a.py").is_err() && evaluate("a.rs").is_ok());
        let verdict = evaluator.evaluate("Add this:\n\n```python\na = 1\n```\n").verdicts.remove(0);
        assert!(verdict.status.name() == "unverified" && verdict.reason.contains("is not a valid"), "{verdict:?}");
    }
}
