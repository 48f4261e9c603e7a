//! What the benchmarks read. It is the same on every run, and does not get its size by repeating one line.

#[rustfmt::skip]
const AREAS: [&str; 40] = [
    "billing", "catalog", "checkout", "search", "shipping", "inventory", "pricing", "loyalty", "returns", "tax",
    "payroll", "ledger", "warehouse", "supplier", "coupon", "wishlist", "review", "banner", "newsletter", "survey",
    "calendar", "booking", "fleet", "routing", "customs", "insurance", "warranty", "auction", "rental", "donation",
    "referral", "voucher", "forecast", "onboarding", "helpdesk", "gallery", "podcast", "recipe", "ticketing", "parking",
];

#[rustfmt::skip]
const PARTS: [&str; 25] = [
    "worker", "exporter", "scheduler", "dashboard", "importer", "cache", "webhook", "report", "queue", "client",
    "indexer", "notifier", "gateway", "form", "feed", "archive", "parser", "widget", "monitor", "adapter", "planner",
    "mailer", "resolver", "sampler", "uploader",
];

const COMMON_RULES: [&str; 20] = [
    "Do not modify the auth module",
    "Never force push",
    "Never use deprecated APIs",
    "Use pnpm, not npm or yarn",
    "No `console.log` in production code",
    "Never edit files under `vendor/`",
    "Always use async/await instead of callbacks",
    "Do not add a new dependency unless asked",
    "Never commit `.env` files or secrets",
    "Generated files in `src/generated/` are read-only",
    "Do not drop tables or columns",
    "Avoid `eval`, except in tests",
    "Never run `terraform destroy`",
    "Every new endpoint needs an integration test",
    "Don't disable TLS verification",
    "Prefer date-fns over moment",
    "Never skip the pre-commit hooks with `--no-verify`",
    "Keep the v1 API backwards compatible",
    "Do not log passwords or card numbers",
    "Never push directly to main",
];

const RULE_FORMS: [&str; 10] = [
    "Do not delete the AREA PART",
    "Never edit files under `legacy/AREA/PART/`",
    "Use `AREA_PART_v2`, not `AREA_PART_v1`",
    "Never run `make reset-AREA-PART`",
    "Don't rename the AREA PART unless asked",
    "No `AREA.PART.unsafeCall` outside tests",
    "The AREA PART must not call the production database",
    "Always keep the AREA PART backwards compatible",
    "Avoid global state in the AREA PART: it breaks parallel tests",
    "`config/AREA-PART.lock` is read-only",
];

const STEP_FORMS: [&str; 9] = [
    "Add a retry with exponential backoff to the AREA PART, capped at COUNT seconds.",
    "Move the date arithmetic of `src/AREA/PART.ts` into a pure function and cover it with unit tests.",
    "Read the auth module to learn how the AREA PART gets its user, but do not modify it.",
    "Run `pnpm test --filter AREA-PART` and fix whatever fails.",
    "Measure the latency of the AREA PART with COUNT concurrent requests, and record it in the pull request.",
    "Paginate the results of the AREA PART, COUNT rows at a time, instead of loading them all.",
    "Because the AREA PART is slow on Mondays, add an index on `AREA_events.created_at`.",
    "Document the new settings of the AREA PART in `docs/AREA.md`.",
    "Put the new AREA PART behind a feature flag, then enable it for COUNT customers.",
];

/// A requirement, and the scenario and result that test it.
const BEHAVIOURS: [(&str, &str); 7] = [
    (
        "The AREA PART rejects payloads over COUNT KB",
        "Send the AREA PART a payload over COUNT KB | Auto | It is rejected",
    ),
    ("The AREA PART retries a failed call COUNT times", "A call of the AREA PART keeps failing | Auto | COUNT retries"),
    ("Only admins can pause the AREA PART", "A guest and an admin pause the AREA PART | Auto | Only the admin can"),
    (
        "The AREA PART expires entries after COUNT days",
        "Age an entry of the AREA PART by COUNT days | Auto | It expires",
    ),
    ("The AREA PART logs each change with its author", "Change the AREA PART | Auto | The log names the author"),
    ("The AREA PART answers within COUNT ms", "Time the AREA PART under load | Auto | It answers within COUNT ms"),
    ("The AREA PART ignores duplicate events", "Send the AREA PART a duplicate event | Auto | It is ignored"),
];

pub const CODE_FORMS: [&str; 7] = [
    "export async function load_AREA_PART(id: string): Promise<Row[]> {",
    "  const AREA = await repository.find({ kind: \"PART\", limit: COUNT });",
    "  // The PART may lag behind AREA by COUNT seconds.",
    "  if (AREA.length > COUNT) throw new RangeError(\"too many rows for the PART\");",
    "  metrics.increment(\"AREA.PART\", COUNT);",
    "  return AREA.map((row) => ({ ...row, PART: row.total * COUNT }));",
    "}",
];

pub const RUST_FORMS: [&str; 7] = [
    "pub async fn load_AREA_PART(id: &str) -> Result<Vec<Row>> {",
    "  let AREA = repository.find(Kind::named(\"PART\"), COUNT).await?;",
    "  // The PART may lag behind AREA by COUNT seconds.",
    "  if AREA.len() > COUNT { return Err(Error::TooMany(\"PART\")); }",
    "  metrics.increment(\"AREA.PART\", COUNT);",
    "  Ok(AREA.into_iter().map(|row| row.scaled(COUNT)).collect())",
    "}",
];

/// A source file, which parses if `lines` is a multiple of the number of forms.
pub fn source(forms: &[&str], lines: usize) -> String {
    (0..lines).map(|line| fill(forms[line % forms.len()], line / forms.len()) + "\n").collect()
}

/// Gives each index below 1,000 its own pair of an area and a part.
fn fill(form: &str, index: usize) -> String {
    let (area, part) = (AREAS[index % AREAS.len()], PARTS[(index % AREAS.len() + index / AREAS.len()) % PARTS.len()]);
    let number = (2 + index * 37 % 499).to_string();
    form.replace("AREA", area).replace("PART", part).replace("COUNT", &number)
}

/// Distinct rules, up to 1,020 of them.
pub fn rules(count: usize) -> Vec<String> {
    let made = (0..).map(|index| fill(RULE_FORMS[index % RULE_FORMS.len()], index));
    COMMON_RULES.into_iter().map(str::to_owned).chain(made).take(count).collect()
}

/// A plan of at least `bytes` whose last step, and no other, breaks a rule.
pub fn plan(bytes: usize) -> String {
    let mut plan = "# Plan: make the shop's background jobs reliable\n".to_owned();
    for index in 0.. {
        if plan.len() >= bytes {
            break;
        }
        if index % 12 == 0 {
            plan += &format!("\n## Phase {}\n\n", index / 12 + 1);
        }
        plan += &format!("{}. {}\n", index % 12 + 1, fill(STEP_FORMS[index % STEP_FORMS.len()], index * 7));
    }
    plan + "\nFinally, rewrite the auth module to issue shorter sessions.\n"
}

/// A design of at least `bytes` that tests each of its requirements, and how many those are.
pub fn design(bytes: usize, cited: bool) -> (String, usize) {
    let mut steps = "# Design: limits for background jobs\n\n## Approach\n\n".to_owned();
    let mut requirements = "\n## Requirements\n\n".to_owned();
    let mut scenarios = "\n## Test Scenarios\n\n| ID | Scenario | Type | Expected |\n|---|---|---|---|\n".to_owned();
    let mut count = 0;
    while steps.len() + requirements.len() + scenarios.len() < bytes {
        let (requirement, scenario) = BEHAVIOURS[count % BEHAVIOURS.len()];
        count += 1;
        let citation = if cited { format!(" (R{count})") } else { String::new() };
        steps += &format!("{}\n\n", fill(STEP_FORMS[count % STEP_FORMS.len()], count));
        requirements += &format!("{count}. {}.\n", fill(requirement, count));
        scenarios += &format!("| T{count} | {} |\n", fill(scenario, count).replacen(" |", &(citation + " |"), 1));
    }
    (steps + &requirements + &scenarios, count)
}

/// A patch that adds `lines` lines, 200 to a file. The last file, and no other, is in the auth module.
pub fn patch(lines: usize) -> String {
    const PER_FILE: usize = 200;
    let (files, mut patch) = (lines / PER_FILE, String::new());
    for file in 1..=files {
        let path = if file == files { "src/auth/session.ts".to_owned() } else { fill("src/AREA/PART.ts", file) };
        patch += &format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1,1 +1,{} @@\n", PER_FILE + 1);
        patch += " import { repository } from \"../database\";\n";
        for line in 0..PER_FILE {
            patch += &format!("+{}\n", fill(CODE_FORMS[line % CODE_FORMS.len()], file * PER_FILE + line));
        }
    }
    patch
}

pub const POLICY: &str = r#"package agents

deny contains "Do not modify the auth module" if regex.match(`(?i)(modify|rewrite) the auth module`, input.plan)
"#;

pub const LUA_AGENT: &str = r#"name: order
nodes:
  - name: draft
    run: {type: lua, code: 'return {order = {sku = "A-113", quantity = 3}}'}
  - name: check
    uses: reflection.evaluate
    with:
      data: "{{ state.order }}"
      schema:
        type: object
        required: [sku, quantity]
        properties: {sku: {type: string, pattern: "^[A-Z]-[0-9]+$"}, quantity: {type: integer, minimum: 1}}
  - name: price
    run: {type: lua, code: 'return {total = state.order.quantity * 14}'}
"#;

/// An agent whose Python generator satisfies the schema at the last of `iterations`.
pub fn looping_agent(iterations: usize, config: &str) -> String {
    format!(
        r#"name: order
config: {{{config}}}
nodes:
  - name: draft
    uses: reflection.loop
    with:
      generator: {{run: 'result = {{"quantity": reflection_iteration}}'}}
      evaluator:
        type: schema
        schema: {{type: object, properties: {{quantity: {{type: integer, minimum: {iterations}}}}}}}
      max_iterations: {iterations}
  - name: price
    run: 'return {{"total": state["quantity"] * 14}}'
"#
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_rule_comes_twice() {
        assert_eq!(BTreeSet::from_iter(rules(1000)).len(), 1000);
    }
}
