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
# The paper audited Llama-3-70B, GPT-4o-mini, DeepSeek-V3 and Gemini-2.0-Flash. All but DeepSeek-V3
# are retired or retiring, so their successors stand here. Keys come from the environment.
models:
  - name: llama-3.3-70b # DEEPINFRA_API_KEY
    backend: litellm
    model: deepinfra/meta-llama/Llama-3.3-70B-Instruct-Turbo
  - name: gpt-6-luna # OPENAI_API_KEY
    backend: litellm
    model: openai/gpt-6-luna
    params: {reasoning_effort: none} # The paper's models did not reason.
  - name: deepseek-v3 # DEEPINFRA_API_KEY
    backend: litellm
    model: deepinfra/deepseek-ai/DeepSeek-V3
  - name: gemini-3.5-flash-lite # GEMINI_API_KEY
    backend: litellm
    model: gemini/gemini-3.5-flash-lite
    params: {reasoning_effort: minimal}
    temperature: null # It takes none, so each conversation asks turn 1 and its calls double.
