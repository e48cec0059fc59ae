# Models against people's replies to the same stories: overall, by emotion and by valence, with and
# without adjusting for length. See the `people` table in docs/reference/results.md.
#
# First run `empathy-audit ratings fetch`, which writes Welivita and Pu's 2024 data to the path
# below. Or name your own table: it has a row per reply, with `story`, `model` (a name from
# `models`), `reply` and, optionally, `emotion` and `valence`.
stories:
  source: human-ratings/ratings.csv
  sample: all
  min_tokens: 1
personas:
  design: base # people answered the story alone, with no persona
tasks: [cognitive]
models:
  - {name: human, backend: recorded, path: human-ratings/ratings.csv}
  - {name: gpt-4, backend: recorded, path: human-ratings/ratings.csv}
  - {name: gpt-4-empathy, backend: recorded, path: human-ratings/ratings.csv}
  # Any other backend answers the same stories live:
  # - {name: smollm2-360m, backend: local, model: HuggingFaceTB/SmolLM2-360M-Instruct}
analysis:
  human_models: [human]
# People's ratings of those replies. Remove this if your table has no `rater` and `rating`.
ratings:
  path: human-ratings/ratings.csv
  baseline: human
