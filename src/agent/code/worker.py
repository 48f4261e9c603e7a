"""Runs an agent's Python code, one request a line."""

from __future__ import annotations

import sys

# The working folder must not shadow the standard library while this worker loads it.
SEARCH_PATH = sys.path[:]
sys.path[:] = [folder for folder in SEARCH_PATH if folder]

import _ast
import builtins
import json
import os
import re

NAME = "<code>"
HISTORY = "reflection_history"

# Private copies of the pipes, so that `input()` and child processes cannot take a request.
REQUESTS = os.fdopen(os.dup(0), "rb")
REPLIES = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

history: list[object] = []
marker = ""


def plain(value: object) -> object:
    """What stands in for a value that JSON cannot hold."""
    is_collection = hasattr(value, "__iter__") and not isinstance(value, (bytes, type))
    return list(value) if is_collection else str(value)


def send(message: dict[str, object]) -> None:
    text = json.dumps(message, default=plain, allow_nan=False)
    REPLIES.write(f"\n{marker}{text}\n".encode())
    REPLIES.flush()


class Actions:
    """`actions["llm.call"](state, prompt=...)`: the host performs it, so the gate still holds."""

    def __getitem__(self, name: str) -> object:
        def call(state: dict[str, object] | None = None, **parameters: object) -> object:
            send({"call": {"name": name, "state": state or {}, "parameters": parameters}})
            answer = serve()
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer["answer"]

        return call

    get = __getitem__


def fill(node: object, slots: list[dict[str, object]]) -> None:
    """Puts the values of templates into strings that are already parsed, where they cannot become code."""
    if isinstance(node, _ast.Constant) and isinstance(node.value, str):
        node.value = re.sub(r"agents_value_(\d+)_", lambda slot: slots[int(slot[1])]["text"], node.value)
    elif isinstance(node, _ast.Constant) and isinstance(node.value, bytes):
        node.value = re.sub(rb"agents_value_(\d+)_", lambda slot: slots[int(slot[1])]["text"].encode(), node.value)
    elif isinstance(node, (list, _ast.AST)):
        for child in node if isinstance(node, list) else vars(node).values():
            fill(child, slots)


def parse(code: str, mode: str = "exec") -> _ast.AST:
    return compile(code, NAME, mode, _ast.PyCF_ONLY_AST, dont_inherit=True)


def run(request: dict[str, object], state: dict[str, object]) -> object:
    kind, slots = request["kind"], request["slots"]
    is_node = kind in ("node", "expression")
    given = {"state": state, "variables": request["variables"], "json": json, "re": re}
    given.update((f"agents_value_{at}_", slot["value"]) for at, slot in enumerate(slots))
    if is_node:
        given["actions"] = Actions()
    else:
        defaults = {"output": None, "reflection_output": None, "reflection_errors": [], "reflection_iteration": 0}
        given.update((name, state.get(name, default)) for name, default in defaults.items())
    # A node may use a key of the state as a name, where nothing else has that name.
    names = {"__name__": "__agent__", "__builtins__": {**(state if is_node else {}), **vars(builtins)}, **given}

    tree = parse(request["code"].strip(), "eval") if kind == "expression" else parse(request["code"])
    if slots:
        fill(tree, slots)
    if kind == "expression":
        return eval(compile(tree, NAME, "eval", dont_inherit=True), names)
    try:
        code = compile(tree, NAME, "exec", dont_inherit=True)
    except SyntaxError:
        # It parsed, so this is a `return` at the top; anything else fails again below.
        ending = "None" if is_node else "locals().get('result')"
        function = parse(f"def body({', '.join(given)}): return {ending}")
        function.body[0].body[:0] = tree.body
        exec(compile(function, NAME, "exec", dont_inherit=True), names)
        return names.pop("body")(**given)

    exec(code, names)
    if not is_node:
        return names.get("result", None if names["output"] is given["output"] else names["output"])
    is_data = lambda value: not (callable(value) or isinstance(value, type(sys)))
    return {name: value for name, value in names.items() if name[0] != "_" and name not in given and is_data(value)}


def describe(error: BaseException, megabytes: int) -> str:
    line, trace = None, error.__traceback__
    while trace:
        line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == NAME else line
        trace = trace.tb_next
    text = f"it needed more than its limit of {megabytes} MB" if isinstance(error, MemoryError) else str(error)
    return f"{type(error).__name__}: {text}" + (f" (line {line} of the code)" if line else "")


def serve() -> dict[str, object]:
    """Runs requests until the answer to an action arrives."""
    global marker
    for line in REQUESTS:
        request = json.loads(line)
        if "answer" in request:
            return request
        marker, state = request["marker"], request["state"]
        if request["history"]:
            history[request["history"]["keep"] :] = request["history"]["add"]
            state[HISTORY] = history[:]
        try:
            reply = {"value": run(request, state)}
            if request["kind"] == "step":
                before = json.loads(line)["state"]
                changed = (key for key in state if key != HISTORY and (key not in before or before[key] != state[key]))
                reply["changes"] = {key: state[key] for key in changed}
            send(reply)
        except BaseException as error:
            # What filled the memory is held by these frames.
            trace = error.__traceback__.tb_next
            while trace and isinstance(error, MemoryError):
                if trace.tb_frame.f_code.co_filename == NAME:
                    trace.tb_frame.f_globals.clear()
                trace = trace.tb_next
            send({"error": describe(error, request["memory"] >> 20)})
    raise SystemExit


sys.path[:] = SEARCH_PATH
serve()
