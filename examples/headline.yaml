# Lua shortens a headline until it fits. It needs no model and no interpreter.
#
#   agents run examples/headline.yaml --input '{"width": 24}'
name: headline
initial_state:
  text: Rules that coding agents cannot talk their way around
  width: 32
nodes:
  - name: fit
    uses: reflection.loop
    with:
      generator: {language: lua, run: return state.text}
      evaluator:
        type: custom
        language: lua
        run: |
          local over = utf8.len(output) - state.width
          return {valid = over <= 0, errors = over > 0 and {over .. " characters too long"} or {}}
      corrector:
        language: lua
        run: return reflection_output:match("^(.*) ")
      max_iterations: 10
    output:
      headline: "{{ result.reflection_output }}"
