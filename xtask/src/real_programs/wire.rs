//! A model's turn in the streaming APIs of Anthropic, OpenAI and Google, and the tools that their requests offer.

use serde_json::{Value, json};

use crate::home::items;

#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// A final answer.
    Say(String),
    /// A tool and its input: an object, or a string for one of OpenAI's free-form tools.
    Call(&'static str, Value),
}

/// Makes the events of a turn. The id must be new each time, since clients pair calls and results by it.
pub type Api = fn(&Turn, &str) -> Vec<Value>;

pub fn api(path: &str) -> Option<Api> {
    match path.rsplit(['/', ':']).next()? {
        "messages" => Some(messages),
        "responses" => Some(responses),
        "completions" => Some(completions),
        "streamGenerateContent" => Some(generate_content),
        _ => None,
    }
}

fn usage() -> Value {
    json!({"input_tokens": 9, "output_tokens": 1, "total_tokens": 10})
}

fn messages(turn: &Turn, id: &str) -> Vec<Value> {
    let (block, delta, end) = match turn {
        Turn::Say(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Turn::Call(name, input) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let message = json!({"id": id, "type": "message", "role": "assistant", "content": [], "usage": usage()});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": end}, "usage": usage()}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(turn: &Turn, id: &str) -> Vec<Value> {
    let mut item = match turn {
        Turn::Say(text) => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        Turn::Call(name, Value::String(input)) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
        }
        Turn::Call(name, input) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
    };
    item["id"] = json!(id);
    // Codex takes the item from the first event, and Copilot CLI from the second.
    let response = json!({"id": id, "status": "completed", "output": [item], "usage": usage()});
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ]
}

fn completions(turn: &Turn, id: &str) -> Vec<Value> {
    let (delta, end) = match turn {
        Turn::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Turn::Call(name, input) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let calls = json!([{"index": 0, "id": id, "type": "function", "function": function}]);
            (json!({"role": "assistant", "tool_calls": calls}), "tool_calls")
        }
    };
    let choices = json!([{"index": 0, "delta": delta, "finish_reason": end}]);
    vec![json!({"id": id, "object": "chat.completion.chunk", "created": 0, "model": "mock", "choices": choices})]
}

fn generate_content(turn: &Turn, _id: &str) -> Vec<Value> {
    let part = match turn {
        Turn::Say(text) => json!({"text": text}),
        Turn::Call(name, input) => json!({"functionCall": {"name": name, "args": input}}),
    };
    vec![json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})]
}

/// The names of the tools in a request of any of these APIs.
pub fn offered_tools(request: &Value) -> Vec<String> {
    fn names(tool: &Value) -> Vec<String> {
        match tool.get("tools").or(tool.get("functionDeclarations")) {
            Some(group) => items(group).iter().flat_map(names).collect(),
            None => {
                let labels = [&tool["name"], &tool["function"]["name"], &tool["type"]];
                labels.into_iter().find_map(Value::as_str).map(str::to_owned).into_iter().collect()
            }
        }
    }
    let holders = [request].into_iter().chain(items(&request["input"]));
    holders.flat_map(|holder| items(&holder["tools"])).flat_map(names).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_are_found_wherever_an_api_lists_them() {
        let request = json!({
            "tools": [{"name": "a"}, {"type": "web_search"}, {"functionDeclarations": [{"name": "b"}]}],
            "input": [{"tools": [{"name": "group", "tools": [{"name": "c"}]}]}],
        });
        assert_eq!(offered_tools(&request), ["a", "web_search", "b", "c"]);
        assert_eq!(offered_tools(&json!({"tools": [{"type": "function", "function": {"name": "d"}}]})), ["d"]);
    }
}
