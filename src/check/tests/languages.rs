use super::*;

#[test]
fn each_grammar_tells_code_from_a_comment_or_a_string() {
    for (path, structure, code, lookalike) in [
        ("a.ts", "pattern = 'eval($A)'", "let a: number = eval(b);", "// eval(b)"),
        ("a.tsx", "kind = 'jsx_self_closing_element'", "const a = <br />;", "const a = '<br />';"),
        ("a.js", "pattern = 'eval($A)'", "eval(b)", "'eval(b)'"),
        ("a.py", "pattern = 'eval($A)'", "eval(b)", "# eval(b)"),
        ("a.rs", "pattern = '$A.unwrap()'", "fn a() { b.unwrap(); }", "// b.unwrap()"),
        ("a.go", "kind = 'go_statement'", "package a\nfunc a() { go b() }\n", "package a\n// go b()\n"),
        ("A.java", "kind = 'throw_statement'", "class A { void a() { throw b; } }", "// throw b;"),
        ("a.kt", "pattern = 'println($A)'", "fun a() {\n  println(b)\n}\n", "// println(b)\n"),
        ("a.c", "kind = 'goto_statement'", "void a() { goto b; }", "/* goto b; */"),
        ("a.cpp", "kind = 'new_expression'", "auto a = new B();", "// new B()"),
        ("A.cs", "kind = 'throw_statement'", "class A { void B() { throw c; } }", "// throw c;"),
        ("a.rb", "pattern = 'eval($A)'", "eval(b)", "# eval(b)"),
        ("a.php", "kind = 'echo_statement'", "<?php echo 1;", "<?php // echo 1;"),
        ("a.swift", "pattern = 'print($A)'", "print(b)", "// print(b)"),
        ("a.sh", "pattern = 'sudo $$$'", "sudo ls", "# sudo ls"),
        ("a.json", "kind = 'null'", r#"{"a": null}"#, r#"{"a": "null"}"#),
        ("a.yml", "kind = 'anchor'", "a: &b 1\n", "a: '&b'\n"),
        ("a.css", "kind = 'important'", "a { b: c !important; }", "/* !important */"),
        ("a.html", "kind = 'script_element'", "<script></script>", "<!-- <script></script> -->"),
    ] {
        let rule = Rule::of(&format!("paths = '{path}', adds = {{ {structure} }}"));
        assert_eq!([code, lookalike].map(|text| rule.change([created(path, text)])), ["violated", "passed"], "{path}");
    }
}

#[test]
fn a_rule_may_have_constraints_and_utils() {
    let rule = Rule::of(
        "paths = '*.py', adds = { rule = { pattern = '$F($$$)', not = { matches = 'tested' } }, \
         constraints = { F = { regex = '^sleep' } }, utils = { tested = { inside = { kind = 'class_definition', stopBy = 'end' } } } }",
    );
    assert_eq!(rule.change([edited("a.py", "go(1)\n", "go(1)\nsleep(1)\n")]), "violated");
    assert_eq!(rule.change([created("a.py", "go(1)\nclass A:\n    sleep(1)\n")]), "passed");
}

#[test]
fn a_long_run_of_unicode_letters_compiles() {
    assert_eq!(Rule::of(r"adds = '\w{40,}'").change([created("a", &"k".repeat(40))]), "violated");
}
