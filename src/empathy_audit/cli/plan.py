"""`empathy-audit plan`."""

import os
from typing import Annotated

import typer

from empathy_audit.cli.options import ConfigFile
from empathy_audit.locations import DEFAULT_CONFIG
from empathy_audit.secrecy import Hider


def plan(
    configfile: ConfigFile = DEFAULT_CONFIG,
    pilot: Annotated[
        bool,
        typer.Option("--pilot", help="First make a few of the study's calls. The run reuses them."),
    ] = False,
    dollars: Annotated[float | None, typer.Option(help="Recommend a study for this sum.")] = None,
    calls: Annotated[int | None, typer.Option(help="Recommend a study of this many calls.")] = None,
    effect: Annotated[
        float | None, typer.Option(help="Recommend a study that detects an effect of this size.")
    ] = None,
    outcome: Annotated[
        str | None, typer.Option(help="The outcome to plan for. Default: the noisiest.")
    ] = None,
) -> None:
    """Show the calls that are missing, and their cost and time. Calls no model unless --pilot."""
    from empathy_audit.config.models import RecordedModel
    from empathy_audit.design.stories import prepare_stories
    from empathy_audit.design.telling import Telling
    from empathy_audit.planning.budget import describe_budget
    from empathy_audit.planning.plan import check_models, describe_plan
    from empathy_audit.planning.preflight import check_study
    from empathy_audit.studies.schema import load_config

    config = load_config(configfile)
    check_models(config)
    check_study(config)
    sample = prepare_stories(config.stories, Telling.of(config.design))
    stories = sample.stories
    for model in config.models:
        if pilot and not isinstance(model, RecordedModel):
            from empathy_audit.planning.pilot import describe_pilot

            said = "\n".join(describe_pilot(model, config, stories, os.cpu_count() or 1))
            typer.echo(Hider().prose(said) + "\n")
    if (dollars, calls, effect, outcome) == (None,) * 4:
        typer.echo("\n".join(describe_plan(config, stories)))
    else:
        typer.echo("\n".join(describe_budget(config, sample, dollars, calls, effect, outcome)))
