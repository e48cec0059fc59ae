"""`empathy-audit`, as a fork of the session's job server. The server imports what is named here."""

# ruff: noqa: F401
import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import aiohttp
import fontTools.subset
import huggingface_hub.hf_api
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_pdf
import scipy.stats
import smart_open
import snakemake.cli
import snakemake.report.html_reporter
import snakemake.workflow
import warm_caches

import empathy_audit.cli.console
import empathy_audit.gate.stages
import empathy_audit.pipeline.controller
import empathy_audit.pipeline.editions
from empathy_audit.cli.main import main
from empathy_audit.pipeline.forks import hook

address, *sys.argv[1:] = json.loads(os.environ.pop("WARM_COMMAND"))
sys.argv[0] = "empathy-audit"
# The run's jobs go to the same server, in place of a new one.
hook._server = lambda own: nullcontext(Path(own).symlink_to(address))
try:
    main()
except SystemExit as stop:
    # A script that returns is ended sooner than one that exits.
    if stop.code:
        raise
