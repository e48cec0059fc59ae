"""`empathy-audit label`."""

from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.cli.options import Encoding
from empathy_audit.errors import AuditError


def label(
    file: Annotated[Path, typer.Argument(help="A table of dialogue turns, in order.")],
    output: Annotated[Path, typer.Option(help="The CSV file to write.")],
    column: Annotated[str | None, typer.Option(help="The turns' header, if not `text`.")] = None,
    dialogue: Annotated[
        str | None, typer.Option(help="The header of each turn's dialogue, if not `dialogue_id`.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Give each turn one of 32 emotions or a response intent, and count which follows which.

    After a stop, the same command carries on where it was.
    """
    from tqdm import tqdm

    from empathy_audit.downloads.datasets import DATASETS
    from empathy_audit.studies.moves.corpus import Corpus, label_corpus, survey
    from empathy_audit.studies.moves.training import trained_labeller
    from empathy_audit.tables.cells import write_csv

    if output.exists():
        raise AuditError(f"{output} already exists. Name another file with --output.")
    pairs = output.with_suffix(".transitions.csv")
    if pairs.resolve() == file.resolve():
        raise AuditError(f"{pairs} would be written over. Name another file with --output.")
    corpus = Corpus(file, column, dialogue, encoding)
    found = survey(corpus)
    data = DATASETS["intents"]
    typer.echo(f"Using {data.credit}. Terms: {data.terms}.")
    labeller = trained_labeller("intents")

    with tqdm(desc="Labelled", total=found.turns, unit=" turns", mininterval=2) as bar:

        def progress(done: int, earlier: bool) -> None:
            if earlier and done:
                bar.write(f"Carrying on after the {done:,} turns that an earlier run labelled.")
                bar.n = bar.last_print_n = bar.initial = done
            bar.update(done - bar.n)

        try:
            transitions = label_corpus(corpus, found, labeller, output, progress)
            write_csv(transitions.table(), pairs)
        except OSError as error:
            raise AuditError(
                f"Cannot write {output}: {error.strerror}. Labels made so far are kept."
            ) from None

    typer.echo(f"Wrote {output}. {labeller.accuracy}")
    within = f"each `{found.dialogue}`"
    if not found.dialogue:
        within = "the whole file, taken as one dialogue. If it holds several, use --dialogue"
    elif transitions.without_dialogue:
        within += f", less {transitions.without_dialogue:,} turns where that is blank"
    typer.echo(f"Wrote {pairs}: which label follows which, within {within}.")
