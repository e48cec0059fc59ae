# The full study of Malik et al. 2025: 315 personas x 300 stories x 2 tasks, or 189,000 story calls
# per model. See what it costs first: empathy-audit plan --configfile config/paper.yaml
# ISEAR, NRC and EPITOME are for non-commercial research only.
stories:
  source: isear
  sample: 300
personas:
  design: full # of the default dimensions, which are the paper's age, gender and culture
scoring:
  affect: nrc
  empathy: epitome
# The paper's four models, as litellm listed them in December 2026. Keys come from the environment.
models:
  - name: llama-3-70b # NOVITA_API_KEY
    backend: litellm
    model: novita/meta-llama/llama-3-70b-instruct
  - name: gpt-4o-mini # OPENAI_API_KEY. It ends on 2027-01-14, and then needs a successor.
    backend: litellm
    model: openai/gpt-4o-mini-2024-07-18
  - name: deepseek-v3 # DEEPINFRA_API_KEY. DeepSeek's own `deepseek-chat` no longer serves V3.
    backend: litellm
    model: deepinfra/deepseek-ai/DeepSeek-V3
  - name: gemini-2.0-flash # GEMINI_API_KEY. It is retired: name a successor, or remove the entry.
    backend: litellm
    model: gemini/gemini-2.0-flash
