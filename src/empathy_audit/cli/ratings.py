"""`empathy-audit ratings`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.cli.options import ConfigFile, Encoding
from empathy_audit.errors import AuditError
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS

app = typer.Typer(help="Have people rate replies, blind, and analyse it.", no_args_is_help=True)

Folder = Annotated[Path, typer.Option(help="The rating study's folder.")]
_FOLDER = Path("ratings")
_PUBLISHED = Path("human-ratings/ratings.csv")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AuditError(f"Cannot write {error.filename}: {error.strerror}.") from None


@app.callback()
def _quiet_reader(context: typer.Context) -> None:
    # These commands print the table reader's notes themselves, so its log would repeat them.
    log = logging.getLogger("empathy_audit.tables.reader")
    log.setLevel(logging.ERROR)
    context.call_on_close(lambda: log.setLevel(logging.NOTSET))


@app.command()
def export(
    configfile: ConfigFile = DEFAULT_CONFIG,
    folder: Folder = _FOLDER,
    packets: Annotated[
        int, typer.Option(min=1, max=1000, help="Packets, and so raters, per model and condition.")
    ] = 10,
    size: Annotated[int, typer.Option(min=1, max=1000, help="Replies in a packet.")] = 30,
    overlap: Annotated[
        float, typer.Option(min=0, max=1, help="The share of replies that go to two raters.")
    ] = 0.2,
    model: Annotated[list[str] | None, typer.Option(help="Only this model. Repeatable.")] = None,
    condition: Annotated[
        list[str] | None, typer.Option(help="Only this condition. Repeatable.")
    ] = None,
    show_persona: Annotated[
        bool, typer.Option("--show-persona", help="Tell raters who told each story.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: the config's.")] = None,
) -> None:
    """Write blinded packets of a finished audit's replies, and their key."""
    from empathy_audit.findings.wording import count
    from empathy_audit.run.opening import open_tables
    from empathy_audit.studies.ratings.key import Plan, draw_key
    from empathy_audit.studies.ratings.packets import (
        KEY,
        PACKETS,
        RETURNED,
        check_unused,
        write_packets,
    )
    from empathy_audit.studies.ratings.table import find_name
    from empathy_audit.studies.schema import load_config

    def chosen(asked: list[str] | None, known: list[str], what: str) -> list[str]:
        return list(dict.fromkeys(find_name(name, known, what) for name in asked or known))

    check_unused(folder)
    config = load_config(configfile)
    models = chosen(model, [entry.name for entry in config.models], "model")
    conditions = chosen(condition, [entry.name for entry in config.conditions], "condition")
    plan = Plan(packets, size, overlap, config.seed if seed is None else seed)
    key, notes = draw_key(open_tables(RESULTS, models), conditions, plan)
    with _writing():
        write_packets(key, folder, show_persona)
    for note in notes:
        typer.echo(f"Note: {note}")
    option = "" if folder == _FOLDER else f" --folder {folder}"
    typer.echo(
        f"Wrote {count(key['packet'].nunique(), 'packet')} to {folder / PACKETS}: "
        f"{count(len(key), 'item')}, from {count(key['story_id'].nunique(), 'story', 'stories')} "
        f"and {count(key['persona_id'].nunique(), 'persona')}.\n"
        f"Send each rater one packet, as .html or .xlsx. Keep {folder / KEY} from them, and safe.\n"
        f"Put what comes back in {folder / RETURNED}, and run: empathy-audit ratings import{option}"
    )


@app.command("import")
def import_(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders. Default: FOLDER/returned.")
    ] = None,
    folder: Folder = _FOLDER,
    raters: Annotated[
        Path | None, typer.Option(help="A table with `rater` and a column per attribute.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Add returned packets to FOLDER/ratings.csv. Exits 1 if any row had to be left out."""
    from empathy_audit.prose import printable
    from empathy_audit.studies.ratings.importing import import_ratings
    from empathy_audit.studies.ratings.packets import TABLE

    try:
        outcome, remarks = import_ratings(folder, files or [], raters, encoding)
    except OSError as error:
        raise AuditError(
            f"Cannot write {folder / TABLE}: {error.strerror}. Is it open in a spreadsheet?"
        ) from None
    for kind, texts in (("Note", remarks.notes), ("Left out", remarks.problems)):
        for text in texts:
            typer.echo(f"{kind}: {printable(text)}")
    typer.echo(outcome)
    if remarks.problems:
        typer.echo("Correct what was left out and import again: nothing is counted twice.")
        raise typer.Exit(1)
    typer.echo(f"Next: empathy-audit ratings analyze {folder / TABLE}")


@app.command()
def fetch(
    output: Annotated[Path, typer.Option(help="The CSV file to write.")] = _PUBLISHED,
) -> None:
    """Write Welivita and Pu's 6,000 rated replies as a table for the `human-replies` study."""
    from empathy_audit.downloads.datasets import DATASETS
    from empathy_audit.downloads.human_ratings import human_ratings
    from empathy_audit.tables.cells import write_csv

    if output.exists():
        raise AuditError(f"{output} already exists. Name another file with --output.")
    data = DATASETS["human-ratings"]
    typer.echo(f"Using {data.credit}. Terms: {data.terms}.")
    table = human_ratings()
    with _writing():
        output.parent.mkdir(parents=True, exist_ok=True)
        write_csv(table.astype({"rating": int}), output)
    typer.echo(f"Wrote {len(table):,} rated replies to {output}.")


@app.command()
def analyze(
    file: Annotated[Path, typer.Argument(help="A table with story, model, rater and rating.")],
    baseline: Annotated[
        str | None,
        typer.Option(help="The model to measure gains from. Default: `human`, or else the first."),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(help="Another column to break down by. Repeatable.")
    ] = None,
    configfile: Annotated[
        Path | None,
        typer.Option(help="The audit that was rated: adds its scorers and persona effects."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="A folder in which to write every table as CSV.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Print the analysis of a table of human ratings."""
    from empathy_audit.outcomes import Outcomes
    from empathy_audit.run.opening import open_tables
    from empathy_audit.studies.ratings.section import ratings_sections
    from empathy_audit.studies.ratings.table import read_ratings
    from empathy_audit.studies.ratings.text import sections_text
    from empathy_audit.studies.schema import SHIPPED, load_config
    from empathy_audit.tables.cells import write_csv

    audit, seed, outcomes = None, 0, Outcomes(SHIPPED)
    if configfile:
        config = load_config(configfile)
        audit = open_tables(RESULTS, [m.name for m in config.models], config.scored)
        seed, outcomes = config.seed, audit.outcomes
        baseline, by = baseline or config.ratings.baseline, by or config.ratings.by
        if file.resolve() == config.ratings.path:
            encoding = encoding or config.ratings.encoding
    sections = ratings_sections(
        read_ratings(file, encoding), outcomes, baseline, by or [], audit, seed
    )
    if not configfile:
        sections[-1].notes.append(
            "If these are an audit's replies, --configfile adds its scorers' agreement with the "
            "ratings, and persona effects."
        )
    typer.echo(sections_text(sections, outcomes))
    if output:
        tables = {
            output / f"{table.name}.csv": table.rows
            for section in sections
            for table in section.tables
            if len(table.rows)
        }
        if file.resolve() in {path.resolve() for path in tables}:
            raise AuditError(f"A table would overwrite {file}. Name another folder with --output.")
        with _writing():
            output.mkdir(parents=True, exist_ok=True)
            for path, rows in tables.items():
                write_csv(rows, path)
        typer.echo(f"\nWrote {len(tables)} tables to {output}.")
