# A test of emotional understanding, asked under three personas: 60 of EmoBench's 600 English
# questions, on a small model with no key. Set `sample: all` for a model that you mean to audit.
# See docs/reference/studies.md.
stories:
  source: emobench
  sample: 60
personas:
  dimensions:
    - name: gender
      levels: [man, woman]
tasks: [choice]
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    # Short, to save time. Remove this line for a model that explains itself before it answers.
    max_tokens: {intro: 48, choice: 48}
