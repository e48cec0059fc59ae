"""`empathy-audit check`."""

import io
import json
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from empathy_audit.cli.gate import JUNIT, Junit, Markdown, Models, give_verdict, write_error
from empathy_audit.cli.options import ConfigFile, Fresh, Profile, Verbose
from empathy_audit.cli.run import hasten_exit, run_workflow
from empathy_audit.cli.watchers import FRESH, KEPT, MORE_PASSES
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS

if TYPE_CHECKING:
    from empathy_audit.gate.verdict import Judgement

_UNFINISHED = "`empathy-audit check` stopped before it had a verdict. Its own output says why."


def check(
    configfile: ConfigFile = DEFAULT_CONFIG,
    model: Models = None,
    junit: Junit = JUNIT,
    markdown: Markdown = None,
    fresh: Fresh = False,
    cores: Annotated[int | None, typer.Option("--cores", "-c", min=1, help="Default: all.")] = None,
    profile: Profile = None,
    verbose: Verbose = 0,
) -> None:
    """Ask the models in stages until the gate's verdict is settled. Exits as `gate` does."""
    from empathy_audit.config.checking import KEY, Pass

    def work(request: Pass, targets: Sequence[str]) -> None:
        (MORE_PASSES.set if targets else MORE_PASSES.clear)()
        asked = json.dumps(request.model_dump(mode="json", exclude_defaults=True))
        options = [*targets, *(["--cores", str(cores)] if cores else []), "--config"]
        # The verdict takes the place of the run's findings.
        with redirect_stdout(io.StringIO()):
            if not run_workflow(configfile, profile, [*options, f"{KEY}={asked}"], verbose):
                raise SystemExit(1)

    def judge() -> "Judgement":
        from empathy_audit.gate.stages import judge_in_stages
        from empathy_audit.studies.schema import load_config

        # Even after `kill -9`, an earlier pass must not stay in the files.
        write_error(_UNFINISHED, junit, markdown)
        return judge_in_stages(load_config(configfile), RESULTS, model or (), work, fresh)

    if fresh:
        FRESH.set()
    with KEPT:
        KEPT.callback(hasten_exit)
        give_verdict(judge, junit, markdown)
