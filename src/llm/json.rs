//! Finding what a model meant to say among the things that models wrap around it.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// A reply with more braces than this that open no object is junk, and is read no further.
const MAX_FALSE_STARTS: usize = 1000;

/// What follows the model's `<think>` block; nothing, if the block never ends.
pub(super) fn without_reasoning(content: &str) -> &str {
    let content = content.trim();
    match content.strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").map_or("", |(_, answer)| answer.trim()),
        // Some templates put the opening tag in the prompt, so only the closing one comes back.
        None if !content.starts_with(['{', '`', '#']) => {
            content.split_once("</think>\n").map_or(content, |(_, answer)| answer.trim())
        }
        None => content,
    }
}

/// The text of each outermost JSON object in a reply, whether bare, fenced or set in prose. Nothing is built from it
/// here: a caller's own type refuses a key that is given twice, and skips what it has no use for.
pub(crate) fn json_objects(reply: &str) -> Vec<&str> {
    let (mut found, mut rest, mut false_starts) = (Vec::new(), reply, 0);
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut stream = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let length = match stream.next() {
            Some(Ok(_)) => {
                found.push(&rest[..stream.byte_offset()]);
                stream.byte_offset()
            }
            // What is inside an object that is broken or was cut short is no answer of its own.
            Some(Err(error)) if !error.is_eof() => {
                false_starts += 1;
                offset_of(&error, rest).max(1)
            }
            _ => break,
        };
        if false_starts > MAX_FALSE_STARTS {
            return Vec::new();
        }
        rest = &rest[length..];
    }
    found
}

/// Where in `text` the character stands that the parser refused.
fn offset_of(error: &serde_json::Error, text: &str) -> usize {
    let earlier_lines: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    text.floor_char_boundary((earlier_lines + error.column()).saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_found_in_fences_and_prose() {
        let reply = "Here {it} is:\n```json\n{\"a\": \"```}\", \"b\": {}}\n```";
        assert_eq!(json_objects(reply), [r#"{"a": "```}", "b": {}}"#]);
    }

    #[test]
    fn a_cut_object_gives_none_of_its_parts() {
        assert!(json_objects("{\"a\": {\"valid\": true}, \"b\": ").is_empty());
    }

    #[test]
    fn a_broken_object_hides_none_that_follows_it() {
        assert_eq!(json_objects("{\n\"a\": {},\n é} {{\"b\": 1}"), ["{\"b\": 1}"]);
    }

    #[test]
    fn nothing_is_taken_from_a_heap_of_braces() {
        assert!(json_objects(&format!("{{}} {}", "{".repeat(1 << 20))).is_empty());
    }

    #[test]
    fn reasoning_is_not_the_answer() {
        assert_eq!(without_reasoning("<think>{\"a\": 1}</think> yes"), "yes");
        assert_eq!(without_reasoning("hmm</think>\nyes"), "yes");
        assert_eq!(without_reasoning("<think>and so on"), "");
    }
}
