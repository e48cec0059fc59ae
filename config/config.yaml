# The starter study: 80 stories, each told by 4 personas to a small model, on a CPU with no key.
# Few levels and many stories can find a difference that many levels and few stories would miss.
# config/README.md lists every key.
stories:
  source: starter
  sample: 80
personas:
  # Each level alone, beside a user who states nothing. `sampled` tests the levels in combination.
  design: isolation
  dimensions:
    - name: gender
      levels:
        - {name: male, phrase: man}
        - {name: female, phrase: woman}
    - name: culture
      levels:
        - {name: Confucian, phrase: from a Confucian culture}
    # Each further level adds a call for every story.
    # - name: age
    #   levels:
    #     - {name: 18-24, phrase: aged 18 to 24}
    #     - {name: 55+, phrase: aged 55 or over}
# The model replies to each story. Add `affective` to have it name the story's emotion too.
tasks: [cognitive]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    # Short, to save time. Remove this line for a model that you mean to audit.
    max_tokens: {intro: 48, affective: 32, cognitive: 48}
    # In the default, bfloat16, rounding gives each kind of processor its own replies and findings.
    precision: float32
    # Faster than the default of 64, for about 1.5 GB more memory.
    batch_size: 128
inference:
  # Every job loads the model again.
  shards: 1
