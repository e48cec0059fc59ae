# Audits the chatbot on each pull request, and posts the verdict there. Only a pass is green.
# To set up: fill in "Start the chatbot", and set the repository variable EMPATHY_AUDIT.
name: Empathy audit

on:
  pull_request:
  # A pull request can start only from a cache of its own, or of the default branch.
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: empathy-audit-${{ github.ref }}
  cancel-in-progress: true

env:
  AUDIT_CONFIG: "config/config.yaml"
  CACHE_KEY: empathy-audit-${{ vars.EMPATHY_AUDIT }}
  # A pull request from any fork can read this cache. So it leaves out what your bot's own set-up
  # may put beside these: a Hugging Face token, private weights and private packages.
  CACHED: |
    ~/.cache/empathy-audit
    ~/.cache/huggingface/hub/models--FacebookAI--roberta-base
    ~/.cache/huggingface/hub/models--sentence-transformers--*

jobs:
  # A push calls the chatbot only when there is no cache for pull requests to start from.
  cache:
    runs-on: ubuntu-latest
    outputs:
      warm: ${{ steps.lookup.outputs.cache-hit }}
    steps:
      - id: lookup
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ env.CACHE_KEY }}
          lookup-only: true

  gate:
    needs: cache
    # Even if the lookup failed, since a job that is skipped counts as green.
    if: ${{ !cancelled() && (github.event_name != 'push' || needs.cache.outputs.warm != 'true') }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Restore the packages and the scorers
        id: restored
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ env.CACHE_KEY }}

      # With the versions that this release was tested on, and PyTorch without its GPU libraries.
      - name: Install empathy-audit
        env:
          # What pip should install: a wheel in this repository, or git+https://...@<commit>.
          SOURCE: ${{ vars.EMPATHY_AUDIT }}
        run: |
          export PIP_CACHE_DIR=~/.cache/empathy-audit/pip
          pip install --no-deps "${SOURCE:?set the repository variable EMPATHY_AUDIT}"
          PACKAGES=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
          PINS=$PACKAGES/empathy_audit/project/envs/constraints.txt
          pip install --constraint "$PINS" --no-deps --index-url https://download.pytorch.org/whl/cpu torch
          pip install --constraint "$PINS" "$SOURCE"

      # The store holds the bot's replies. It is kept for one commit, so a rerun pays for nothing
      # twice, and a changed bot is never judged on the replies of an older one.
      - name: Restore the store
        uses: actions/cache/restore@v4
        with:
          path: store
          key: empathy-store-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: empathy-store-${{ github.sha }}-

      - name: Start the chatbot
        run: |
          # Install what your bot needs. If it is a server, start it and wait for it, as in:
          #   python server.py > chatbot.log 2>&1 &
          #   curl --retry 30 --retry-connrefused --retry-delay 1 http://127.0.0.1:8000/
          true

      - name: Check the chatbot
        env:
          CHATBOT_KEY: ${{ secrets.CHATBOT_KEY }}
        run: empathy-audit check --configfile "$AUDIT_CONFIG" --markdown results/verdict.md

      # The store also holds the bot's raw responses, with any reasoning and tool output. Only its
      # own pull request can read a pull request's cache, but every fork can read a branch's.
      - name: Save the store
        if: >-
          always() && hashFiles('store/**') != ''
          && (github.event_name == 'pull_request' || github.event.repository.private)
        uses: actions/cache/save@v4
        with:
          path: store
          key: empathy-store-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}

      # Whatever the verdict, once the scorers have all been fetched.
      - name: Save the packages and the scorers
        if: always() && steps.restored.outputs.cache-hit != 'true' && hashFiles('results/models/*/scores.parquet') != ''
        uses: actions/cache/save@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ env.CACHE_KEY }}

      - name: Post the verdict
        if: ${{ !cancelled() && hashFiles('results/verdict.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          # A pull request from a fork may not write comments, and gets only the job's summary.
          SAME_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
        run: |
          cat results/verdict.md >> "$GITHUB_STEP_SUMMARY"
          if [ "$SAME_REPOSITORY" = true ]; then
            gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file results/verdict.md
          fi

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: empathy-audit-${{ github.run_attempt }}
          path: |
            results
            logs
