# A model writes a function, a judge reads it, and the writer answers the judge's objections.
#
#   agents run examples/function.yaml --input '{"task": "the median of a list of numbers"}'
name: function
nodes:
  - name: write
    uses: reflection.loop
    with:
      generator:
        action: llm.call
        prompt: "Write a Python function that returns {{ state.task }}. Answer with the code alone."
      evaluator:
        type: llm
        prompt: |
          Is this a correct function for {{ state.task }}, on empty input too?

          {{ state.reflection_output }}
      corrector:
        action: llm.call
        prompt: |
          {{ state.reflection_output }}

          A reviewer objects: {{ state.reflection_errors | map(attribute="message") | join("; ") }}
          Answer with the improved code alone.
    output:
      code: "{{ result.reflection_output }}"
      approved: "{{ result.valid }}"
      attempts: "{{ result.reflection_iteration }}"
