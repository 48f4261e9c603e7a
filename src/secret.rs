//! Hides what may be a secret in a short text that is to be kept. In doubt it hides.

const MASK: &str = "***";
/// All that follows a name with one of these in it is hidden: a value can stand there in too many ways.
const TELLING_NAMES: [&str; 9] = ["secret", "pass", "pwd", "token", "key", "authoriz", "_auth", "bearer", "credential"];

pub(crate) fn masked(text: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()).max(first.len_utf8())];
        rest = &rest[word.len()..];
        let next = rest.split_whitespace().next().unwrap_or_default();
        // The flags by which clients take a password, or a login with one.
        let is_login = (word.starts_with("-u") || word == "--user") && next.contains(':');
        if word.starts_with("-p") || word == "-a" && result.contains("redis") || is_login {
            return result + MASK;
        }
        let is_in_path = result.ends_with('/') || rest.starts_with('/');
        let is_telling = !is_in_path && TELLING_NAMES.iter().any(|name| word.to_lowercase().contains(name));
        result += if looks_generated(word) { MASK } else { word };
        if is_telling && !rest.is_empty() {
            return result + " " + MASK;
        }
        if let Some(end) = next.strip_prefix("://").and_then(|_| next.rfind('@')).filter(|_| rest.starts_with(':')) {
            result.extend(["://", MASK]);
            rest = &rest[end..];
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_ordinary_words_are_kept() {
        for text in [
            "DB_PASSWORD=hunter2 make deploy",
            "{\"é\": 1, \"apiKey\": \"open hunter2\"}",
            "git push https://ada:p@hunter2@example.com/a -f",
            "curl -H 'Authorization: Basic hunter2' x",
            "curl -uada:hunter2",
            "docker login -u ada -p hunter2",
            "mysql -phunter2 shop",
            "redis-cli -a hunter2",
            "npm config set _authToken hunter2",
            "os.getenv(\"DB_PASSWORD\", \"hunter2\")",
            "connect(AKIA0hunter2Q7Q7Q7Q7)",
        ] {
            assert!(masked(text).contains(MASK) && !masked(text).contains("hunter2"), "{}", masked(text));
        }
        for text in ["git push -u origin main --force", "modify src/auth/session_token.rs", "see https://example.com"] {
            assert_eq!(masked(text), text);
        }
    }
}
