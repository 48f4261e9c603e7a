//! Layouts of instruction files, each with the rules that it holds.

use std::path::Path;

use super::Instructions;
use super::omission::Omission;

fn read(text: &str) -> Instructions {
    Instructions::read("AGENTS.md", text, None, Path::new("/"), true)
}

fn rules(text: &str) -> Vec<String> {
    read(text).rules.into_iter().map(|rule| rule.text.into_inner()).collect()
}

/// Each case is a file and its rules, with ` | ` between them. Reports all that differ.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(text, expected)| (text, expected, rules(text).join(" | ")));
    let wrong: Vec<_> = found.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_kind_of_bullet_and_decoration_gives_the_same_rule() {
    let bullets = [
        "- ", "* ", "+ ", "-", "*", "•\t", "\t◦ ", "1. ", "1.", "2) ", "(3) ", "a) ", "1.2 ", "- [ ] ", "- [x] ",
        "> - ",
    ];
    let signs = [
        "- ⚠️ ",
        "🚨 ",
        "- ❌ ",
        "- :warning: ",
        "- **IMPORTANT:** ",
        "Rule 3: ",
        "> [!NOTE]\n> ",
        "1\u{fe0f}\u{20e3} ",
        "### ",
    ];
    for start in bullets.into_iter().chain(signs) {
        assert_eq!(rules(&format!("# Shop\n\n{start}Never force push\n")), ["Never force push"], "{start:?}");
    }
    for line in [
        "**Never force push**",
        "- __Never__ force *push*",
        "- <b>Never</b> force [push](docs/git.md) 🚫",
        "-   Never\u{a0}force\tpush  <!-- why -->",
        "- \"Never force push\"",
        "- Never ~~ever~~ force\n  push",
        "- Never\nforce push",
    ] {
        assert_eq!(rules(&format!("# Shop\n\n{line}\n")), ["Never force push"], "{line:?}");
    }
}

#[test]
fn globs_and_code_keep_their_stars_and_underscores() {
    for rule in
        ["Never edit src/**/gen/** or __init__.py", "Never edit *.lock or *.snap", "Never write `**a** _b_ [c](d) <b>`"]
    {
        assert_eq!(rules(&format!("- {rule}")), [rule]);
    }
    check(&[("- **Never edit `gen/**`**", "Never edit `gen/**`"), (r"- Use snake\_case", "Use snake_case")]);
}

#[test]
fn a_forbidding_heading_negates_bare_items_and_no_others() {
    for heading in [
        "## Never",
        "## 🚫 DON'T",
        "**Do NOT:**",
        "You must never:",
        "NEVER",
        "## Never - these break the build",
        "## Things I never want you to do",
        "\x1b[31m## Never\x1b[0m",
        "### What not to do",
        "<never>",
        "- Never:",
    ] {
        let found = rules(&format!("{heading}\n  - Push to main\n  - Don't commit `.env`\n"));
        assert!(
            found[0].ends_with("ever push to main") && found[1..] == ["Don't commit `.env`"],
            "{heading}: {found:?}"
        );
    }
}

#[test]
fn a_forbidding_heading_reaches_only_what_it_forbids() {
    check(&[
        (
            "## Forbidden tools\n- `eval`\n- `vendor/`\n- Magic numbers",
            "Do not use `eval` | Do not modify `vendor/` | Avoid magic numbers",
        ),
        ("## Mistakes to avoid\n- Skipping tests", "Avoid skipping tests"),
        ("## Never\n- exfiltrate customer data\n- Force-push", "Never exfiltrate customer data | Never force-push"),
        (
            "## Never\n- Stop the database\n- Commit code that should be private",
            "Never stop the database | Never commit code that should be private",
        ),
        (
            "## Never\n- Use `rg` instead\n- Always ask\n- Use pnpm, not npm\n- ✅ Use tabs",
            "Use `rg` instead | Always ask | Use pnpm, not npm | Use tabs",
        ),
        (
            "## Never\n- Secrets are kept in the vault\n- Logs: never print tokens",
            "Secrets are kept in the vault | Logs: never print tokens",
        ),
        ("## Never\n- Git: rebase main", "Git: Never rebase main"),
        (
            "## Never\n- Push to main\n  - Open a pull request\n- Skip tests",
            "Never push to main | Open a pull request | Never skip tests",
        ),
        (
            "## Never\n### Git\n- Rebase main\n### Instead\n- Merge main\n## Style\n- Use tabs",
            "Never rebase main | Merge main | Use tabs",
        ),
        ("## Never\n- Git:\n  - Rebase main\n- Magic numbers:\n  - Use constants", "Never rebase main | Use constants"),
        (
            "## Never\nWhen testing:\n- Call the network\n\nInstead:\n- Use a stub",
            "When testing, never call the network | Use a stub",
        ),
        ("## Anti-patterns\n### God objects\n- Split large classes", "Split large classes"),
        (
            "## Do / Don't\n- Use tabs\n- ❌ Use spaces\n- ❌ Global state",
            "Use tabs | Never use spaces | Avoid global state",
        ),
        ("## Never commit secrets\n- Use the vault", "Never commit secrets | Use the vault"),
        (
            "Never:\npush to main\nskip tests\n\nUse pnpm\nWrite tests",
            "Never push to main | Never skip tests | Use pnpm | Write tests",
        ),
        ("Do not\npush to main\nskip tests", "Never push to main | Never skip tests"),
        ("**Never**\n- Skip tests\n\nThe rest is taste.\n\n- Use tabs", "Never skip tests | Use tabs"),
        ("- 🚫 **Never:** Commit secrets, edit `vendor/`", "Never commit secrets, and never edit `vendor/`"),
        ("- Don't: call `pip`, use `uv`", "Never call `pip`, use `uv`"),
        ("# Shop\n| Do | Don't |\n|---|---|\n| Use `const` | Use `var` |", "Never use `var`"),
    ]);
}

#[test]
fn an_item_takes_in_what_its_lead_in_says() {
    check(&[
        (
            "Never edit these files by hand:\n- `a.lock` - pnpm writes it",
            "Never edit `a.lock` by hand - pnpm writes it",
        ),
        (
            "Never do any of the following without approval:\n\n1. Delete a branch",
            "Never delete a branch without approval",
        ),
        ("Never commit:\n- API keys", "Never commit API keys"),
        ("Do not edit generated code:\n- `api/gen/`", "Do not edit generated code: `api/gen/`"),
        ("Never push to main:\n- Open a pull request", "Never push to main | Open a pull request"),
        ("Never break these rules:\n- Use tabs", "Use tabs"),
        ("## Never\n- Edit these files:\n  - `a.lock`", "Never edit `a.lock`"),
        ("When it edits, the agent must:\n- Show a plan", "When it edits, the agent must show a plan"),
        ("## When Writing Tests\n- Do not mock the database", "When writing tests, do not mock the database"),
        ("In `src/core`:\n- No I/O", "In `src/core`, no I/O"),
        (
            "## Ask first\n- Change the schema.\n- Adding dependencies\n- CI changes",
            "Do not change the schema without asking first | Ask before adding dependencies | Ask before any CI changes",
        ),
        ("## Allowed\n- Edit `docs/`\n- `git status`", "You may edit `docs/` | Allowed: `git status`"),
    ]);
}

#[test]
fn a_remedy_under_a_ban_is_never_negated_and_the_ban_stays() {
    check(&[
        ("- Avoid `sleep()`. Instead:\n  - Use `anyio.Event`", "Avoid `sleep()` | Use `anyio.Event`"),
        ("- Avoid `sleep()`\n  - Use `anyio.Event`", "Avoid `sleep()` | Use `anyio.Event`"),
        ("- Never `eval(x)`:\n  - Use a parser", "Never `eval(x)` | Use a parser"),
        ("- Banned: global state\n  - Use injection", "Avoid global state | Use injection"),
        ("- Avoid (long) sleeps:\n  - Use events", "Avoid (long) sleeps | Use events"),
        ("Never use npm. Instead, use:\n- `pnpm`", "Never use npm | Use `pnpm` instead"),
        ("- Never use npm, use:\n  - `pnpm`", "Never use npm | Use `pnpm` instead"),
        ("- Never sleep. Do the following instead:\n  - Wait for an event", "Never sleep | Wait for an event"),
        ("Do not mock:\n- `Database`\n- Use a stub", "Do not mock `Database` | Use a stub"),
        ("## Never\n- Call `sleep()`. Instead:\n  - Use events", "Never call `sleep()` | Use events"),
        (
            "## Never\n- Use npm\n- Alternatives\n  - Use pnpm\n- Skip tests",
            "Never use npm | Use pnpm | Never skip tests",
        ),
        ("## Never\n- Use npm\n- Fix: use pnpm\n- Do: Run tests", "Never use npm | Fix: use pnpm | Run tests"),
        ("## Never (no exceptions)\n- Use npm\n- Note: use pnpm", "Never use npm | use pnpm"),
        ("Use pnpm instead of:\n- `npm`", "Use pnpm instead of: `npm`"),
    ]);
}

#[test]
fn an_exception_joins_its_rule() {
    check(&[
        ("- Avoid `sleep()`\n  - Exception: in tests", "Avoid `sleep()`, except in tests"),
        (
            "- Never edit `gen/`. It is built.\n  - Unless it is broken.",
            "Never edit `gen/`, unless it is broken. It is built.",
        ),
        ("- Never edit `gen/`, except:\n  - `gen/a`\n  - `gen/b`", "Never edit `gen/`, except `gen/a` or `gen/b`"),
        (
            "- Never edit `gen/`\n  - Run make\n  - Exceptions:\n    - `gen/a`\n- Use tabs",
            "Never edit `gen/`, except `gen/a` | Run make | Use tabs",
        ),
        ("## Never\n- Use npm\n- **Exception**: In CI\n- Skip tests", "Never use npm, except in CI | Never skip tests"),
        ("- Avoid `a()`. Instead:\n  - `b()`\n  - Exception: tests", "Avoid `a()`, except tests | Use `b()` instead"),
        ("- Never use npm\n- Instead: use pnpm\n- Exception: CI", "Never use npm, except CI | Instead: use pnpm"),
        ("- Use tabs\n## Never\n- Exception: use npm", "Use tabs"),
        ("## Never\n- Use npm\n\nExceptions:\n- Use npm in CI", "Never use npm | Use npm in CI"),
        ("- Use tabs\n- Unless told to, do not push", "Use tabs | Unless told to, do not push"),
    ]);
}

#[test]
fn what_needs_consent_is_a_rule_under_any_heading() {
    check(&[
        (
            "# Shop\nBefore implementing any of the following, ask the maintainer first:\n- New dependencies\n- Change the schema",
            "Before implementing new dependencies, ask the maintainer first | \
             Before implementing this, ask the maintainer first: Change the schema",
        ),
        ("# Shop\nCheck with us before:\n- Adding a crate", "Check with us before adding a crate"),
        ("# Shop\nThe following need sign-off:\n- Schema changes", "Schema changes need sign-off"),
        (
            "# Shop\nWork that needs a lead's approval:\n- Delete a table",
            "Work that needs a lead's approval: Delete a table",
        ),
        ("# Shop\nThe approval page has these parts:\n- A form", ""),
    ]);
}

#[test]
fn a_fragment_is_made_whole_or_left_out() {
    check(&[
        (
            "## Rules\n1. Package Management\n   - Use uv\n2. Code Quality\n3. Error handling\n   - Log errors",
            "Use uv | Log errors",
        ),
        (
            "## Rules\n- Run Prettier\n- Use Strict Typing\n- No Global State",
            "Run Prettier | Use Strict Typing | No Global State",
        ),
        ("## Rules\n- For commits related to an issue, add\n  ```\n  git commit\n  ```", ""),
        ("## Rules\n- For commits related to an issue, add:\n  ```\n  git commit\n  ```", ""),
        ("## Rules\n- Format the code with\n  - `ruff format`", "Format the code with: `ruff format`"),
        ("## Rules\n- Delete code that you no longer use", "Delete code that you no longer use"),
        (
            "- Limit 'use client':\n  - Use only for Web APIs\n  - Avoid for data fetching\n  - Favor server components",
            "Limit 'use client' | Limit 'use client': Use only for Web APIs | \
             Limit 'use client': Avoid for data fetching | Favor server components",
        ),
        ("- `useEffect`\n  - Never use it for fetching", "`useEffect`: Never use it for fetching"),
        ("- **FORBIDDEN** `except Exception:`", "Do not use `except Exception:`"),
        ("- BANNED - global state\n- PROHIBITED push to main", "Avoid global state | Never push to main"),
        ("- Forbidden requests must get a 403", "Forbidden requests must get a 403"),
    ]);
}

#[test]
fn wrapped_lines_are_joined_and_a_plain_list_is_not() {
    check(&[
        (
            "Team rules\nnever force push\nuse pnpm\nsmall pull requests",
            "never force push | use pnpm | small pull requests",
        ),
        ("Never force push.\n\nSmall pull requests.\n", "Never force push. | Small pull requests."),
        (
            "no console.log in production code because it leaks data to the browser\nalways write tests",
            "no console.log in production code because it leaks data to the browser | always write tests",
        ),
        (
            "# Shop\nDo not call the\nStripe API from tests,\nor from scripts.",
            "Do not call the Stripe API from tests, or from scripts.",
        ),
        ("# Shop\nNever run `git push\n--force` here.", "Never run `git push --force` here."),
        (
            "# Shop\nIt is a shop. `dist/` is generated.\nDo not edit it. Deploys are slow.",
            "`dist/` is generated. Do not edit it.",
        ),
        ("# Shop\nNever use npm, e.g. `npm i`. Use pnpm instead.", "Never use npm, e.g. `npm i`. Use pnpm instead."),
        (
            "Rules\n=====\nSmall commits\nShort names\n---\nCommands\n--------\nStart the server",
            "Small commits | Short names",
        ),
    ]);
    let lines = read("# Shop\n\nIt is a shop, and it is\nold. Never force\npush. Never skip tests.").rules;
    assert_eq!(lines.iter().map(|rule| rule.origin.1).collect::<Vec<_>>(), [4, 5]);
}

#[test]
fn what_is_no_rule_is_left_out_with_its_reason() {
    use Omission::*;
    for (text, reason) in [
        ("---\ndescription: Never mind\n---", FrontMatter),
        ("---\napplyTo: \"**\"\n---", FrontMatter),
        ("---\nglobs: src/*.ts\n---", FileFilter),
        ("````md\n```\n- Never do this\n```\n````", Code),
        ("~~~\n- Never do this", Unclosed),
        ("<!--\n- Never do this\n-->", Comment),
        ("<!-- Never do this -->", Comment),
        ("- `pnpm test` - run the tests", Command),
        ("npm run build # do not worry", Command),
        ("# Shop\n- Build: `make`", Command),
        ("- `src/` - the application", Map),
        ("├── cart/  # never mind", Map),
        ("| Name | Port |\n|---|---|\n| web | 80 |", Table),
        ("- Bad: never use this", Example),
        ("Follow these rules:", LeadIn),
        ("## Setup\n1. Install the tools", Reference),
        ("## Features\n- ❌ Export to PDF", Reference),
        ("# Shop\nExample:\n- Add a button", Reference),
        ("# Shop\nThe cart is kept in memory.", Description),
        ("You are an expert who must know Rust.", Description),
        ("- Code Quality", Title),
        ("@AGENTS.md", Import),
        (&format!("- Never {}", "again ".repeat(700)), TooLong),
    ] {
        let Instructions { rules, left_out, .. } = read(text);
        assert_eq!((rules.len(), left_out.last().map(|part| part.reason)), (0, Some(reason)), "{text}");
        assert!(!reason.describe().is_empty());
    }
}

#[test]
fn a_very_long_line_of_markup_is_left_out() {
    assert_eq!(rules(&format!("# Shop\n{}\n\n- Never force push", "<div>".repeat(20_000))), ["Never force push"]);
}

#[test]
fn a_rule_is_found_among_commands_maps_and_tables() {
    check(&[
        (
            "## Architecture\n- Use one queue\n- Workers are small, and that is a choice, not an accident",
            "Use one queue",
        ),
        ("# Shop\n- IMPORTANT: after changes run `make`\n- pnpm, not npm", "after changes run `make` | pnpm, not npm"),
        (
            "📂 Style\n\nShort names.\n\n- Small files\n\n❌ Global state\n\nThe end.",
            "Small files | Avoid global state",
        ),
        ("## Commands\n- Start the server\n- Run `make lint` before committing", "Run `make lint` before committing"),
        (
            "## Layout\n- `gen/` — generated, do not edit by hand\n- vendor/ (NEVER MODIFY)",
            "Do not edit `gen/` by hand | Never modify `vendor/`",
        ),
        ("## Layout\n- `core/`: do not import React", "`core/`: do not import React"),
        ("# Shop\n| Area | Rule |\n|--|--|\n| SQL | Never concatenate |", "SQL: Never concatenate"),
        (
            "# Shop\nWe use Postgres. Generated files are read-only.",
            "We use Postgres. | Generated files are read-only.",
        ),
        (
            "# Shop\n- **Imports**: use absolute paths\n- React 18\n- Tabs only",
            "Imports: use absolute paths | Tabs only",
        ),
        ("🧠 1. Setup\n\t•\tInstall the tools\n🧠 2. Style\n\t•\tShort names", "Short names"),
        (
            "{\"name\": \"My shop\", \"size\": 3,\n\"never_do\": [\"Push to main\"], \"rules\": [\"Short names\"]}",
            "Never push to main | Short names",
        ),
    ]);
}

#[test]
fn other_languages_are_kept_as_they_are_written() {
    check(&[
        (
            "## Regeln\n- Tests auf Deutsch schreiben\n## Befehle\n- Server mit make starten",
            "Tests auf Deutsch schreiben",
        ),
        (
            "## Niemals\n- Geheimnisse einchecken\n- Keine Binärdateien",
            "Niemals: Geheimnisse einchecken | Keine Binärdateien",
        ),
        ("# Boutique\nLe panier est en mémoire. Ne jamais pousser sur main.", "Ne jamais pousser sur main."),
        (
            "## 禁止事项\n1、提交密钥\n## 说明\n这是一个商店。代码必须通过测试。",
            "禁止事项: 提交密钥 | 代码必须通过测试。",
        ),
        ("- Älä koskaan poista testejä", "Älä koskaan poista testejä"),
    ]);
}

proptest::proptest! {
    #[test]
    fn no_text_panics_or_gives_a_line_that_it_lacks(
        text in "(Never|never edit these files|Ask first|Instead|Exception|except|FORBIDDEN|\\. |do not|Use|when|it|[-*#>|`:：.,()@_❌İé。 \t\n\n]|\\*\\*|```|---|<!--|a/b| - |: |1\\. ){0,24}"
    ) {
        let Instructions { rules, left_out, .. } = read(&text);
        let mut lines = rules.iter().map(|rule| rule.origin.1).chain(left_out.iter().map(|part| part.last_line));
        assert!(lines.all(|line| (1..=text.lines().count()).contains(&line)));
    }
}
