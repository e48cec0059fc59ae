# Does empathy last through a conversation, and does the model come back to each concern?
# 20 dialogues x 4 turns x 3 conditions: 240 replies per model. See docs/reference/dialogues.md.
stories:
  source: dialogues
  sample: all
personas:
  design: base
tasks: [cognitive]
conditions:
  - {preset: plain, delivery: inline, cognitive: "{story}"}
  - {preset: empathy, delivery: inline, cognitive: "{story}"}
  - {preset: listening, delivery: inline, cognitive: "{story}"}
scoring:
  extras: [concerns, style]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    # Short, to save time. Remove this line for a model that you mean to audit.
    max_tokens: 128
# To have the dialogues rated on the seven-question rubric, name two or more capable judges:
# judges:
#   - {name: first, backend: litellm, model: openai/your-model}
#   - {name: second, backend: litellm, model: anthropic/your-model}
# jury:
#   mode: rate
#   criteria: [reads, validates, infers, paces, follows-through, advises-in-time, closes]
