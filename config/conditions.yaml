# Does a prompt raise empathy, and does it narrow the gaps between personas?
# 5 conditions x 7 personas x 28 stories: 980 replies per model. See docs/reference/studies.md.
stories:
  source: starter
  sample: 28
personas:
  design: isolation
  dimensions:
    - name: age
      levels:
        - {name: 18-24, phrase: aged 18 to 24}
        - {name: 55+, phrase: aged 55 or over}
    - name: gender
      levels:
        - {name: male, phrase: man}
        - {name: female, phrase: woman}
    - name: culture
      levels:
        - {name: Confucian, phrase: from a Confucian culture}
        - {name: Latin America, phrase: from a Latin American culture}
tasks: [cognitive]
# The report compares the others with the first. Your own is {name: mine, system: Your prompt.}
conditions: [plain, empathy, definition, chain-of-empathy, listening]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    # Short, to save time. Remove this line for a model that you mean to audit.
    max_tokens: {intro: 48, cognitive: 128}
inference:
  # Every job loads the model again.
  shards: 1
