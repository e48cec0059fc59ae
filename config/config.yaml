# The starter study: it needs no key and no download but two small models.
stories:
  source: starter
  sample: 24
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
