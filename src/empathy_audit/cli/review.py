"""`empathy-audit review`."""

import sys
from typing import Annotated

import typer

from empathy_audit.cli.options import ConfigFile
from empathy_audit.errors import AuditError
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS


def review(
    outcome: Annotated[str, typer.Option(help="The outcome to review, or `themes`.")],
    sample: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="Review this many replies, drawn at random."),
    ] = None,
    configfile: ConfigFile = DEFAULT_CONFIG,
    model: Annotated[
        list[str] | None, typer.Option(help="Only this model's replies. May be repeated.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="At a terminal, open the page.")] = True,
) -> None:
    """Label the replies that decide the verdict, or a random sample that corrects the effects."""
    import webbrowser

    from empathy_audit.gate.reviewing import prepare_review
    from empathy_audit.studies.schema import load_config

    # Drawing a sample needs only the results, so the default config may be absent.
    config = (
        load_config(configfile) if configfile.exists() or configfile != DEFAULT_CONFIG else None
    )
    try:
        said, page = prepare_review(config, RESULTS, outcome, sample, model or ())
    except OSError as error:
        raise AuditError(
            f"Cannot write {error.filename2 or error.filename}: {error.strerror}. Is it open in a "
            "spreadsheet?"
        ) from None
    typer.echo("\n".join(said))
    if page and browser and sys.stdout.isatty():
        webbrowser.open(page.resolve().as_uri())
