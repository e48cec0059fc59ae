"""`empathy-audit gate`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from empathy_audit.cli.options import ConfigFile
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS
from empathy_audit.secrecy import Hider

if TYPE_CHECKING:
    from empathy_audit.gate.verdict import Judgement

JUNIT = RESULTS / "gate.xml"
Models = Annotated[list[str] | None, typer.Option(help="Judge only this model. May be repeated.")]
Junit = Annotated[Path, typer.Option(help="Where to write JUnit XML.")]
Markdown = Annotated[
    Path | None, typer.Option(help="Where to write the verdict in full, for a pull request.")
]


def gate(
    configfile: ConfigFile = DEFAULT_CONFIG,
    model: Models = None,
    junit: Junit = JUNIT,
    markdown: Markdown = None,
) -> None:
    """Judge finished results. Exits with 0 for a pass, 10 for a fail and 11 if inconclusive."""
    from empathy_audit.gate.verdict import judge_results
    from empathy_audit.studies.schema import load_config

    give_verdict(
        lambda: judge_results(load_config(configfile), RESULTS, model or ()), junit, markdown
    )


def give_verdict(judge: Callable[[], "Judgement"], junit: Path, markdown: Path | None) -> NoReturn:
    try:
        judgement = judge()
    except Exception as error:
        # Whatever went wrong, an old PASS must not stay in the JUnit and Markdown files.
        write_error(Hider().lines(str(error)), junit, markdown)
        raise

    from empathy_audit.gate.junit import write_junit
    from empathy_audit.gate.markdown import verdict_markdown
    from empathy_audit.gate.messages import console_text, write_text
    from empathy_audit.gate.verdict import EXIT_CODES

    markdown = _comment(junit, markdown)
    typer.echo(console_text(judgement, markdown))
    write_junit(judgement, junit)
    if markdown:
        write_text(verdict_markdown(judgement), markdown, "--markdown")
    raise typer.Exit(EXIT_CODES[judgement.verdict])


def write_error(message: str, junit: Path, markdown: Path | None) -> None:
    from empathy_audit.gate.junit import write_junit_error
    from empathy_audit.gate.markdown import error_markdown
    from empathy_audit.gate.messages import write_text

    write_junit_error(message, junit)
    if markdown := _comment(junit, markdown):
        write_text(error_markdown(message), markdown, "--markdown")


def _comment(junit: Path, markdown: Path | None) -> Path | None:
    # Default to results/gate.md only if the JUnit file goes there: the folder may be read-only.
    return markdown or (RESULTS / "gate.md" if junit.parent == RESULTS else None)
