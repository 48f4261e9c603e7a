//! Refuses a template that would overflow the stack. MiniJinja limits how deep brackets and blocks nest, but a chain
//! such as `1 + 1 + …` or `elif` after `elif` is as deep as it is long.

use std::sync::LazyLock;

use regex::Regex;

const MAX_LINKS: usize = 300;
const CHAINING_WORDS: [&str; 6] = ["and", "or", "not", "if", "in", "is"];

/// What opens a tag, a comment or a raw block.
static OPENING: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{%[-+]?\s*raw\s*[-+]?%\}|\{[{%#]").ok());
/// A string, a word, or any other character.
static TOKEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[A-Za-z0-9_]+|%\}|\S"#).ok());

pub(super) fn check(template: &str) -> Result<(), String> {
    let (mut rest, mut branches) = (template, 0);
    // A link takes at least a character, and most templates are short.
    while rest.len() + branches > MAX_LINKS
        && let Some(opening) = OPENING.as_ref().and_then(|opening| opening.find(rest))
    {
        rest = &rest[opening.end()..];
        let (length, links) = match opening.as_str() {
            "{{" | "{%" => tag(rest, &mut branches),
            "{#" => (rest.find("#}").unwrap_or(rest.len()), 0),
            _ => (rest.find("endraw").unwrap_or(rest.len()), 0),
        };
        if links.max(branches) > MAX_LINKS {
            return Err(format!("in a template: more than {MAX_LINKS} operations or branches follow each other"));
        }
        rest = &rest[length..];
    }
    Ok(())
}

/// The length of the tag that `text` starts in, and its longest chain. The items of a list are chains of their own.
fn tag(text: &str, branches: &mut usize) -> (usize, usize) {
    // For each open bracket, the links of the chain before it.
    let (mut enclosing, mut links, mut longest) = (Vec::new(), 0, 0);
    for token in TOKEN.iter().flat_map(|token| token.find_iter(text)) {
        match token.as_str() {
            "}" | "%}" if enclosing.is_empty() => return (token.end(), longest),
            "(" | "[" | "{" => {
                links += 1;
                enclosing.push(links);
            }
            ")" | "]" | "}" => links = enclosing.pop().unwrap_or(links),
            "," => links = enclosing.last().copied().unwrap_or(links),
            "elif" => *branches += 1,
            word => links += usize::from(CHAINING_WORDS.contains(&word) || "+-*/%~|.<>=".contains(word)),
        }
        longest = links.max(longest);
    }
    (text.len(), longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_long_and_not_deep_is_left_alone() {
        for template in [
            format!("{{{{ [{}] }}}}", "-1 + a.b, ".repeat(2000)),
            format!("{{{{ '{}' }}}} {}", "1+".repeat(2000), "it's and ".repeat(2000)),
            format!("{{# {{{{ {0} #}}{{% raw %}}{{{{ {0}{{% endraw %}}", "1+".repeat(2000)),
            "{% if a.b %}{{ a + b }}{% endif %}".repeat(2000),
        ] {
            assert_eq!(check(&template), Ok(()), "{template:.40}");
        }
    }
}
