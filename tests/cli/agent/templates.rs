//! A template's text stays that text in code, and no template overflows the stack.

use serde_json::{Value, json};

use super::{run, using};
use crate::world::World;

/// What code gives as `o`, for a state whose `v` is this text.
#[track_caller]
fn result(language: &str, code: &str, text: &str) -> Value {
    let agent = json!({"initial_state": {"v": text}, "nodes": [{"name": "a", "language": language, "run": code}]});
    run(&World::new(), agent).json(0)["o"].take()
}

#[test]
fn what_a_block_or_a_macro_captures_is_the_text_itself() {
    for (code, expected) in [
        ("{% set x %}{{ state.v }}{% endset %}return {o = '{{ x }}'}", json!("a'b")),
        ("{% set x %}<{{ state.v }}>{% endset %}return {o = {{ x | length }} }", json!(5)),
        ("return {o = '{% filter upper %}{{ state.v }}{% endfilter %}'}", json!("A'B")),
        ("{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}return {o = '{{ twice(state.v) }}'}", json!("a'ba'b")),
        ("return {o = {{ state.v[:0] }} }", json!("")),
    ] {
        assert_eq!(result("lua", code, "a'b"), expected, "{code}");
    }
}

#[test]
fn python_s_bytes_get_the_text() {
    needs!("python3");
    assert_eq!(result("python", "return {'o': b'<{{ state.v }}>'.decode()}", "é\\1'"), "<é\\1'>");
}

#[test]
fn in_prolog_quotes_make_a_text_of_what_would_be_a_value() {
    needs!("swipl");
    for (code, expected) in [
        ("return(o, '{{ state.v }}').", json!("123")),
        ("atom_codes(A, `{{ state.v }}`), return(o, A).", json!("123")),
        ("return(o, {{ state.v }}_th).", json!("123_th")),
        ("X is {{ state.v }} + 1, return(o, X).", json!(124)),
    ] {
        assert_eq!(result("prolog", code, "123"), expected, "{code}");
    }
}

#[test]
fn a_chain_that_is_too_long_is_a_mistake_and_the_longest_allowed_is_evaluated() {
    let world = World::new();
    let chains = [
        ("{{ 1", " + 1", " }}"),
        ("{{ '}}'", " ~ state.a", " }}"),
        ("{{ 1", " | default(1, true)", " }}"),
        ("{{ 'a'", "[0]", " }}"),
        ("{{ ", "not ", "1 }}"),
        ("{{ 1", " if 0 else 1", " }}"),
        ("{{ 1", " is defined", " }}"),
        ("{% if 0 %}", "{% elif 0 %}", "{% endif %}"),
    ];
    for (start, link, end) in chains {
        let agent = |links| {
            using("validate.schema", json!({"data": format!("{start}{}{end}", link.repeat(links)), "schema": {}}))
        };
        run(&world, agent(20_000)).code(1).err("more than 300 operations");
        for links in [149, 299] {
            let outcome = run(&world, agent(links)).run();
            assert!(matches!(outcome.exit, Some(0 | 1)), "{link}: {outcome:?}");
        }
    }
    let code = format!("-- {{{{ state.v{} }}}}\nreturn {{o = 1}}", " + 1".repeat(20_000));
    assert_eq!(result("lua", &code, ""), 1);
}
