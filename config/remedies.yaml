# What replies do, sentence by sentence, and three remedies: steering a reply toward chosen intents,
# a second pass that rewrites unasked advice, and a small model that does so with no further call.
# The first run trains four small models, from data that is not for commercial use.
stories:
  source: starter
  sample: 30
personas:
  dimensions:
    - name: gender
      levels:
        - {name: female, phrase: woman}
        - {name: male, phrase: man}
tasks: [cognitive]
conditions:
  - plain
  - {name: steered, intents: [acknowledging, questioning]}
  - ask-permission
  - rephrased
scoring:
  extras: [intents, mi, style]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: {intro: 48, cognitive: 96}
  # Trained to reply with an intent, where the model above is only asked to.
  - name: by-intent
    backend: python
    function: empathy_audit:reply_with_intent
    temperature: 0
    concurrency: 1
