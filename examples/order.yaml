# A model turns a sentence into JSON, and corrects it until the schema accepts it.
#
#   agents run examples/order.yaml --input '{"request": "three of the blue mugs, A-113"}'
name: order
nodes:
  - name: extract
    uses: reflection.loop
    with:
      generator:
        action: llm.call
        system: Answer with one JSON object that has the keys "sku" and "quantity".
        prompt: "{{ state.request }}"
      evaluator:
        type: schema
        schema:
          type: object
          required: [sku, quantity]
          properties:
            sku: {type: string, pattern: "^[A-Z]-[0-9]+$"}
            quantity: {type: integer, minimum: 1}
      corrector:
        action: llm.call
        prompt: |
          The order "{{ state.request }}" was written as {{ state.reflection_output | tojson }}.
          {% for error in state.reflection_errors %}- {{ error.message }}
          {% endfor %}Answer with the corrected JSON object alone.
      on_failure: raise
