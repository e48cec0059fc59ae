# Judges rank blinded, shuffled replies, for empathy and for how machine-like they seem.
# 2 models x 2 conditions x 14 stories: 56 replies, then 28 verdicts per judge. See docs/reference/studies.md.
stories:
  source: starter
  sample: 14
personas:
  design: base
tasks: [cognitive]
conditions:
  - {preset: plain, delivery: inline}
  - {preset: listening, delivery: inline}
models:
  - name: smollm2-360m
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: {cognitive: 96, judge: 32}
  - name: smollm2-135m
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    max_tokens: {cognitive: 96, judge: 32}
# These two judge as well, so that the study runs with no key. They are too small to do it well:
# expect no verdict. List capable models under `judges`, and name those here.
jury:
  judges: [smollm2-360m, smollm2-135m]
  mode: rank
  criteria: [empathy, machine-like]
