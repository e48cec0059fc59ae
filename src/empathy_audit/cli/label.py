"""`empathy-audit label`."""

from pathlib import Path
from typing import Annotated

import typer

from empathy_audit.cli.options import Encoding
from empathy_audit.errors import AuditError


def label(
    file: Annotated[
        Path, typer.Argument(help="SRT or WebVTT subtitles, a folder of them, or a table of turns.")
    ],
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
    from empathy_audit.studies.moves.corpus import TRANSITION_COLUMNS, Corpus, label_corpus
    from empathy_audit.studies.moves.subtitles import Subtitles, is_subtitle_file
    from empathy_audit.studies.moves.taxonomy import TRAINING_DATA
    from empathy_audit.studies.moves.training import trained_labeller
    from empathy_audit.studies.moves.turn_table import TurnTable
    from empathy_audit.tables.cells import write_csv

    if output.exists():
        raise AuditError(f"{output} already exists. Name another file with --output.")
    pairs = output.with_suffix(".transitions.csv")
    if pairs.resolve() == file.resolve() or (
        pairs.exists() and _header(pairs) != TRANSITION_COLUMNS
    ):
        raise AuditError(f"{pairs} would be written over. Name another file with --output.")
    corpus: Corpus
    if not (file.is_dir() or is_subtitle_file(file)):
        corpus = TurnTable(file, column, dialogue, encoding)
    elif column or dialogue:
        raise AuditError("Subtitles have no columns: leave out --column and --dialogue.")
    else:
        corpus = Subtitles(file, encoding)
    for data in (DATASETS[name] for name in TRAINING_DATA[corpus.trained_on]):
        typer.echo(f"Using {data.credit}. Terms: {data.terms}.")
    labeller = trained_labeller(corpus.trained_on)

    with tqdm(desc="Labelled", total=corpus.turns, unit=" turns", mininterval=2) as bar:

        def progress(done: int, earlier: bool) -> None:
            if earlier and done:
                bar.write(f"Carrying on after the {done:,} turns that an earlier run labelled.")
                bar.n = bar.last_print_n = bar.initial = done
            bar.update(done - bar.n)

        try:
            transitions = label_corpus(corpus, labeller, output, progress)
            write_csv(transitions.table(), pairs)
        except OSError as error:
            raise AuditError(
                f"Cannot write {output}: {error.strerror}. Labels made so far are kept."
            ) from None

    typer.echo(f"Wrote {output}. {labeller.accuracy}")
    within = f"each `{corpus.dialogue}`"
    if not corpus.dialogue:
        within = "the whole file, taken as one dialogue. If it holds several, use --dialogue"
    elif transitions.without_dialogue:
        within += f", less {transitions.without_dialogue:,} turns where that is blank"
    typer.echo(f"Wrote {pairs}: which label follows which, within {within}.")
    if isinstance(corpus, Subtitles) and (broken := len(corpus.left_out)):
        typer.echo(f"Left out {broken:,} of {broken + len(corpus.files):,} files, named above.")


def _header(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(200).strip().replace('"', "").split(",")
