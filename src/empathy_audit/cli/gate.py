"""`empathy-audit gate`."""

from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.cli.options import ConfigFile
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS
from empathy_audit.secrecy import Hider


def gate(
    configfile: ConfigFile = DEFAULT_CONFIG,
    model: Annotated[
        list[str] | None, typer.Option(help="Judge only this model. May be repeated.")
    ] = None,
    junit: Annotated[Path, typer.Option(help="Where to write JUnit XML.")] = RESULTS / "gate.xml",
    markdown: Annotated[
        Path | None, typer.Option(help="Where to write the verdict in full, for a pull request.")
    ] = None,
) -> None:
    """Judge finished results. Exits with 0 for a pass, 10 for a fail and 11 if inconclusive."""
    from empathy_audit.gate.markdown import error_markdown, verdict_markdown
    from empathy_audit.gate.messages import console_text, write_junit, write_junit_error, write_text
    from empathy_audit.gate.verdict import EXIT_CODES, judge_results
    from empathy_audit.studies.schema import load_config

    # With --junit, the results may be read-only.
    markdown = markdown or (RESULTS / "gate.md" if junit.parent == RESULTS else None)
    try:
        judgement = judge_results(load_config(configfile), RESULTS, model or ())
    except Exception as error:
        # Whatever went wrong, an earlier pass must not stay in the files.
        message = Hider().lines(str(error))
        write_junit_error(message, junit)
        if markdown:
            write_text(error_markdown(message), markdown, "--markdown")
        raise
    typer.echo(console_text(judgement, markdown))
    write_junit(judgement, junit)
    if markdown:
        write_text(verdict_markdown(judgement), markdown, "--markdown")
    raise typer.Exit(EXIT_CODES[judgement.verdict])
