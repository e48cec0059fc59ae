# What replies do, sentence by sentence, and two remedies: steering a reply toward chosen intents,
# and a second pass that rewrites unasked advice. The labellers' data is not for commercial use.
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
scoring:
  extras: [intents, mi, style]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: {intro: 48, cognitive: 96}
