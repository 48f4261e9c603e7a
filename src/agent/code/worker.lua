-- Gives the function that runs one request. Each run has globals of its own.

io.stdout:setvbuf("no")
local history = {}
local SLOT = "agents_value_(%d+)_"

-- Where the comment or string that starts at `start` ends, if one starts there.
local function span_end(code, start)
  local level = code:match("^%-?%-?%[(=*)%[", start)
  if level then
    return select(2, code:find("]" .. level .. "]", start, true)) or #code
  elseif code:find("^%-%-", start) then
    return code:find("\n", start, true) or #code
  end
  local quote, at = code:match("^['\"]", start), start + 1
  while quote and at < #code and code:sub(at, at) ~= quote do
    at = at + (code:sub(at, at) == "\\" and 2 or 1)
  end
  return quote and at
end

-- Has each string that holds a template's value filled in as it runs, so the value is never parsed.
local function defer_strings(code)
  local parts, at = {}, 1
  while at <= #code do
    local stop = span_end(code, at) or at
    local part = code:sub(at, stop)
    parts[#parts + 1] = part:find("^['\"%[]") and part:find(SLOT) and "(agents_fill(" .. part .. "))" or part
    at = stop + 1
  end
  return table.concat(parts)
end

return function(request)
  local state, code = request.state, request.code
  if request.history then
    for at = #history, request.history.keep + 1, -1 do history[at] = nil end
    table.move(request.history.add, 1, #request.history.add, #history + 1, history)
    -- Into the table from the request, which is marked as a list even when it is empty.
    state.reflection_history = table.move(history, 1, #history, 1, request.history.add)
  end
  local names = setmetatable({
    state = state,
    variables = request.variables,
    output = state.output,
    reflection_output = state.reflection_output,
    reflection_errors = state.reflection_errors or {},
    reflection_iteration = state.reflection_iteration or 0,
  }, { __index = _G })
  if #request.slots > 0 then
    for at, slot in ipairs(request.slots) do names["agents_value_" .. at - 1 .. "_"] = slot.value end
    names.agents_fill = function(text)
      return (text:gsub(SLOT, function(at) return request.slots[at + 1].text end))
    end
    code = defer_strings(code)
  end
  local body, mistake = load(code, "=Lua code", "t", names)
  return ((body or error(mistake, 0))())
end
