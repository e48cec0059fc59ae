"""`empathy-audit check`."""

import io
import json
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from empathy_audit.cli.gate import JUNIT, Junit, Markdown, Models, give_verdict, write_error
from empathy_audit.cli.invocation import Invocation
from empathy_audit.cli.options import ConfigFile, Fresh, Profile, Verbose
from empathy_audit.cli.run import hasten_exit, run_workflow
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

    invocation = Invocation(fresh=fresh)

    def work(request: Pass, targets: Sequence[str]) -> None:
        invocation.last_pass = not targets
        asked = json.dumps(request.model_dump(mode="json", exclude_defaults=True))
        options = [*targets, *(["--cores", str(cores)] if cores else []), "--config"]
        options.append(f"{KEY}={asked}")
        # Discard the findings that a run prints: `check` prints the verdict instead.
        with redirect_stdout(io.StringIO()):
            if not run_workflow(invocation, configfile, profile, options, verbose):
                raise SystemExit(1)

    def judge() -> "Judgement":
        from empathy_audit.gate.stages import judge_in_stages
        from empathy_audit.studies.schema import load_config

        # Replace the last verdict now, so that an old PASS cannot outlive even `kill -9`.
        write_error(_UNFINISHED, junit, markdown)
        return judge_in_stages(load_config(configfile), RESULTS, model or (), work, fresh)

    with invocation.kept as kept:
        kept.callback(hasten_exit)
        give_verdict(judge, junit, markdown)
