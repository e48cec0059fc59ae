"""`empathy-audit explore`."""

from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.locations import RESULTS


def explore(
    results: Annotated[Path, typer.Option(help="The folder of a finished run.")] = RESULTS,
    output: Annotated[
        Path | None, typer.Option(help="The page to write, if not replies.html in that folder.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open a copy of the report that holds every reply."""
    import webbrowser

    from empathy_audit.report.page.all_replies import write_all_replies

    output = output or results / "replies.html"
    count = write_all_replies(results, output)
    typer.echo(
        f"Wrote {output}, with all {count:,} replies ({output.stat().st_size / 1e6:.1f} MB)."
    )
    if browser and not webbrowser.open(f"{output.resolve().as_uri()}#replies"):
        typer.echo("No browser was found here. Open that file in one: it needs nothing else.")
