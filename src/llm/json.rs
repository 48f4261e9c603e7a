//! Finding what a model meant to say among the things that models wrap around it.

use serde_json::{Deserializer, Value};

/// Each failed start costs a scan, so a reply made of braces must not get one for every brace.
const MAX_STARTS: usize = 200;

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

/// The outermost JSON objects in a reply, whether bare, fenced or set in prose.
pub(crate) fn json_objects(reply: &str) -> Vec<Value> {
    let (mut found, mut rest) = (Vec::new(), reply);
    for _ in 0..MAX_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut stream = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let length = match stream.next() {
            Some(Ok(value)) => {
                found.push(value);
                stream.byte_offset()
            }
            // What is inside an object that was cut short is no answer of its own.
            Some(Err(error)) if error.is_eof() => break,
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_are_found_in_fences_and_prose() {
        let reply = "Here {it} is:\n```json\n{\"a\": \"```}\", \"b\": {}}\n```";
        assert_eq!(json_objects(reply), [json!({"a": "```}", "b": {}})]);
    }

    #[test]
    fn a_cut_object_gives_none_of_its_parts() {
        assert!(json_objects("{\"a\": {\"valid\": true}, \"b\": ").is_empty());
    }

    #[test]
    fn reasoning_is_not_the_answer() {
        assert_eq!(without_reasoning("<think>{\"a\": 1}</think> yes"), "yes");
        assert_eq!(without_reasoning("hmm</think>\nyes"), "yes");
        assert_eq!(without_reasoning("<think>and so on"), "");
    }
}
