# SmolLM2-360M-Instruct on the paper's data and scorers, with each of its 18 levels stated alone.
# ISEAR, NRC and EPITOME are downloaded, and are for non-commercial use.
stories:
  source: isear
  sample: 50
personas:
  design: isolation
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: {intro: 48, affective: 32, cognitive: 128}
scoring:
  affect: nrc
  empathy: epitome
