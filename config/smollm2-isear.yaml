# A small real audit with the paper's data and scorers, which are for non-commercial research only.
stories:
  source: isear
  sample: 50
personas:
  design: isolation # of the paper's age, gender and culture: 19 personas
scoring:
  affect: nrc
  empathy: epitome
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: {intro: 48, affective: 32, cognitive: 96}
