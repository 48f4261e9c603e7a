//! Hides what may be a secret in a short text that is to be kept. In doubt it hides.

const MASK: &str = "***";
/// The value after a name with one of these in it is hidden.
const TELLING_NAMES: [&str; 9] = ["secret", "pass", "pwd", "token", "key", "auth", "bearer", "basic", "credential"];

pub(crate) fn masked(text: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()).max(first.len_utf8())];
        rest = &rest[word.len()..];
        if word.starts_with("-p") && word.len() > "-pthread".len() || looks_generated(word) {
            result += MASK;
            continue;
        }
        result += word;
        if let Some((gap, value)) = secret_after(word, rest) {
            result.extend([&rest[..gap], MASK]);
            rest = &rest[gap + value..];
        }
    }
    result
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '+')
}

/// Whether it is too long, or too mixed, to be a word of a language.
fn looks_generated(word: &str) -> bool {
    let is_mixed = |part: &str| part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
    word.split(['_', '-']).any(|part| part.len() >= 28 || (part.len() >= 10 && is_mixed(part)))
}

/// How far off the secret is that follows `word`, and how long: the login of a URL, or the value of a telling name.
fn secret_after(word: &str, rest: &str) -> Option<(usize, usize)> {
    let word_end = |text: &str| text.find(char::is_whitespace).unwrap_or(text.len());
    if let Some(address) = rest.strip_prefix("://") {
        return Some(("://".len(), address[..word_end(address)].rfind('@')?));
    }
    let name = word.to_lowercase();
    let is_login = matches!(&*name, "-u" | "--user") && rest.split_whitespace().next()?.contains(':');
    if !is_login && !TELLING_NAMES.iter().any(|telling| name.contains(telling)) {
        return None;
    }
    let after_name = rest.trim_start_matches(['"', '\'', ']']);
    let is_assigned = after_name.trim_start().starts_with([':', '=']);
    let takes_a_word = (name.starts_with('-') || name == "bearer" || name == "basic") && rest.starts_with(' ');
    let value = after_name.trim_start_matches([' ', ':', '=', '>']);
    let length = match value.chars().next()? {
        quote @ ('"' | '\'' | '`') => value[1..].find(quote).map_or(value.len(), |end| end + 2),
        // After a colon it may be a scheme or a type, with the secret still to come.
        _ if after_name.starts_with(':') => value.len(),
        _ => word_end(value),
    };
    (is_assigned || takes_a_word).then_some((rest.len() - value.len(), length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_ordinary_words_are_kept() {
        let key = format!("AKIA{}", "Q7".repeat(8));
        for (text, expected) in [
            ("DB_PASSWORD=hunter2 make deploy", "DB_PASSWORD=*** make deploy"),
            ("{\"apiKey\": \"open sesame\", \"é\": 1}", "{\"apiKey\": ***, \"é\": 1}"),
            ("git push https://ada:p@ss@example.com/a -f", "git push https://***@example.com/a -f"),
            ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: ***"),
            ("curl -u ada:abc --token abc x", "curl -u *** --token *** x"),
            ("mysql -pcorrecthorse shop", "mysql *** shop"),
            (&format!("connect({key})"), "connect(***)"),
            ("git push -u origin main --force", "git push -u origin main --force"),
            ("modify src/auth/session_token.rs", "modify src/auth/session_token.rs"),
        ] {
            assert_eq!(masked(text), expected);
        }
    }
}
