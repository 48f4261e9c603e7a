//! The Lua worker, which is this same program in a process of its own.

use std::io::{self, BufRead, Write};

use mlua::serde::{DeserializeOptions, SerializeOptions};
use mlua::{Function, Lua, LuaSerdeExt};
use serde_json::{Value, json};

/// Answers requests until there are no more.
pub(crate) fn serve_lua(requests: impl BufRead, mut replies: impl Write) -> io::Result<()> {
    let lua = Lua::new();
    let run: Function =
        lua.load(include_str!("worker.lua")).eval().map_err(|error| io::Error::other(error.to_string()))?;
    for line in requests.lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let reply = answer(&lua, &run, &request).unwrap_or_else(|error| {
            // What filled the memory is garbage now, and the next request needs the room.
            let _ = lua.gc_collect();
            match error {
                mlua::Error::MemoryError(_) => json!({"error": format!("the Lua code needed more memory than its limit of {} MB", limit(&request) >> 20)}),
                error => json!({"error": error.to_string().split("\nstack traceback").next()}),
            }
        });
        writeln!(replies, "\n{}{reply}", request["marker"].as_str().unwrap_or_default())?;
        replies.flush()?;
    }
    Ok(())
}

/// Below the process's own limit, so that Lua notices first and can say so.
fn limit(request: &Value) -> usize {
    request["memory"].as_u64().unwrap_or_default() as usize / 2
}

fn answer(lua: &Lua, run: &Function, request: &Value) -> mlua::Result<Value> {
    lua.set_memory_limit(limit(request))?;
    let null_is_nil = SerializeOptions::new().serialize_none_to_null(false).serialize_unit_to_null(false);
    let value = run.call(lua.to_value_with(request, null_is_nil)?)?;
    Ok(json!({"value": lua.from_value_with::<Value>(value, DeserializeOptions::new().sort_keys(true))?}))
}
