"""The entry point. Subcommands import the library lazily, so that `--help` is instant."""

import logging
import sys

import typer

from empathy_audit.cli import bundle, check, explore, gate, init, label, plan, ratings, review, run
from empathy_audit.cli.hiding import HidingFormatter
from empathy_audit.errors import AuditError
from empathy_audit.secrecy import Hider

app = typer.Typer(
    help="Measure whether a language model gives the same empathy to everyone.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback prints local variables, which can hold a key.
    pretty_exceptions_enable=False,
)
app.command()(init.init)
app.command()(plan.plan)
app.command()(label.label)
app.command()(check.check)
app.command()(gate.gate)
app.command()(review.review)
app.command()(explore.explore)
app.command()(bundle.bundle)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run.run)
app.add_typer(ratings.app, name="ratings")


def main() -> None:
    log = logging.getLogger("empathy_audit")
    log.setLevel(logging.INFO)
    log.addHandler(handler := logging.StreamHandler())
    handler.setFormatter(HidingFormatter())
    try:
        app()
    except AuditError as error:
        sys.exit(Hider().lines(f"Error: {error}"))
