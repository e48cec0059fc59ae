"""Writing the bundle."""

import gzip
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import yaml

from empathy_audit.bundle.replies import copy_replies
from empathy_audit.bundle.settings import (
    SHAREABLE,
    STAND_IN,
    Packing,
    bundled_config,
    dataset_behind,
)
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.config.models import AskedModel, RecordedModel
from empathy_audit.downloads.datasets import DATASETS, dataset_of
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.locations import DEFAULT_CONFIG, RESULTS
from empathy_audit.prose import listing
from empathy_audit.review.tables import copy_reviews
from empathy_audit.run.freshness import require_fresh
from empathy_audit.run.opening import open_run
from empathy_audit.run.recipe import model_entries, recipe_of
from empathy_audit.run.run import Run
from empathy_audit.secrecy import Hider, in_settings
from empathy_audit.studies.ratings.table import one_spelling
from empathy_audit.studies.schema import Config
from empathy_audit.tables.cells import unguarded
from empathy_audit.tables.parquet import write_parquet
from empathy_audit.tables.reader import read_table

PUBLISHED = Path("published")

_QUOTING = {"story", "reply", "example", "prompt", "sentence"}
_STAND_IN = """def reply(messages):
    raise RuntimeError("The bot's code is not part of this bundle: only its replies are.")
"""
_README = """# Replication bundle

This folder holds a study made with empathy-audit {version}: its config, the replies that it
rests on, and its results. To make the tables again, with no key and no call to a model, run:

```sh
empathy-audit run
empathy-audit bundle --check
```

The first command writes `results/`, and the second compares its tables with those in
`published/tables/`. The run downloads the sentence encoder, and any data set that is not here.
`published/paper/methods.txt` describes the study. `published/paper/versions.txt` lists the versions
that made it, in the form that `pip install --constraint` reads.

The config withholds every header, whatever is secret in an address or a request, and the code of
any Python bot. So it can read the stored replies, but cannot ask for new ones.
"""


def write_bundle(config: Config, output: Path) -> list[str]:
    """Pack the finished run in the working folder. Returns what its author should know."""
    if output.exists():
        raise AuditError(f"{output} already exists. Name another file with --output.")
    run = open_run(RESULTS)
    require_fresh(run, recipe_of(config), config.scored)
    if run.stage:
        raise AuditError(f"A bundle holds a whole study. {run.stage.note}")
    if not (RESULTS / "paper").is_dir():
        raise AuditError(f"{RESULTS / 'paper'} is missing. Run `empathy-audit run` again.")
    settings, packing = bundled_config(config)
    with TemporaryDirectory() as staging:
        folder = Path(staging)
        for place, file in packing.included.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / place)
        numbered = _number_raters(config, packing, folder)
        if any(isinstance(model, PythonModel) for model in config.every_model):
            (folder / STAND_IN).write_text(_STAND_IN, encoding="utf-8")
        (folder / DEFAULT_CONFIG).parent.mkdir(exist_ok=True)
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
        (folder / DEFAULT_CONFIG).write_text(text, encoding="utf-8")

        replies = copy_replies(config, _models_of(settings, config, folder), run.stories, folder)
        copy_reviews(run, folder)
        withheld = _copy_results(run, folder / PUBLISHED, packing)
        told = [*_data_notes(run), *_left_out_notes(packing, withheld)]
        readme = _README.format(version=run.manifest.version)
        readme += "\n## Data and terms\n\n" * bool(told) + "".join(f"- {n}\n" for n in told)
        (folder / "README.md").write_text(readme, encoding="utf-8")
        _refuse_secrets(folder, config)
        _zip(folder, output)
    own = [place.as_posix() for place, file in packing.included.items() if not dataset_of(file)]
    own = [name for name in own if name not in numbered]
    contents = [f"{replies:,} stored replies"] * bool(replies)
    contents += [f"{name} with numbers for the raters' names" for name in numbered]
    contents += [f"your own files, whole: {listing(own)}"] * bool(own)
    return [f"It holds {listing(['the config', 'the tables', *contents])}.", *told]


def _number_raters(config: Config, packing: Packing, folder: Path) -> list[str]:
    """Returns the table of ratings, unless it also gives stories or replies and must stay whole."""
    path, encoding = config.ratings.path, config.ratings.encoding
    recorded = [model for model in config.models if isinstance(model, RecordedModel)]
    if path in (config.stories.table, *(model.path for model in recorded)):
        return []
    places = [place for place, file in packing.included.items() if file == path]
    for place in places:
        table = read_table(folder / place, ["rater"], encoding=encoding).rows
        names = one_spelling(table["rater"].map(unguarded))
        numbers = {name: f"rater {n}" for n, name in enumerate(filter(None, names.unique()), 1)}
        table["rater"] = names.map(numbers)
        table.to_csv(folder / place, index=False, encoding=encoding or "utf-8")
    return [place.as_posix() for place in places]


def _models_of(settings: dict[str, Any], config: Config, folder: Path) -> dict[str, AskedModel]:
    """The called models by name, as the bundle's config describes them."""
    with chdir(folder):
        return {
            model.name: type(model).model_validate(entry)
            for model, entry in zip(config.every_model, model_entries(settings), strict=True)
            if not isinstance(model, RecordedModel)
        }


def _copy_results(run: Run, folder: Path, packing: Packing) -> list[str]:
    """Copy the tables and the paper's files, and return the names of the tables left out.

    Per-reply scores are never copied, since they would reveal the NRC lexicon.
    """
    closed = {dataset_behind(file) for file in packing.left_out.values()} - {None, "nrc"}
    (folder / "tables").mkdir(parents=True)
    withheld = []
    for file in map(run.path, run.manifest.tables):
        table = pd.read_parquet(file)
        if closed and len(table) and _QUOTING & set(table.columns):
            withheld.append(file.stem)
            continue
        if "source" in table.attrs:
            table.attrs["source"] = Path(table.attrs["source"]).name
        write_parquet(table, folder / "tables" / file.name)
    compiled = shutil.ignore_patterns("*.log", "*.aux", "*.b?g", "*.bbl", "*.fls", "*.gz", "*mk")
    shutil.copytree(RESULTS / "paper", folder / "paper", ignore=compiled)
    return withheld


def _data_notes(run: Run) -> Iterator[str]:
    for receipt in map(Path, run.manifest.receipts):
        if receipt.parent.name == "data":
            dataset = DATASETS[receipt.stem]
            quoted = "The bundle may quote it, under the same terms."
            state = quoted if receipt.stem in SHAREABLE else "It is not in the bundle."
            yield f"{dataset.credit}. Terms: {dataset.terms}. {state}"


def _left_out_notes(packing: Packing, tables: list[str]) -> Iterator[str]:
    for place, file in packing.left_out.items():
        how = f"Put your own copy there (digest {of_content(file)})"
        if dataset_behind(file) == "human-ratings":
            how = "Write it with `empathy-audit ratings fetch`"
        yield f"`{place.as_posix()}` is left out, since its terms may forbid sharing. {how}."
    if tables:
        yield f"The tables that quote it are left out too: {listing(tables)}."


def _refuse_secrets(folder: Path, config: Config) -> None:
    """Raise if any file holds a secret. A user's code, a table or an old reply can hold a key."""
    hider = Hider(in_settings([model.model_dump() for model in config.every_model]))
    for file in (file for file in folder.rglob("*") if file.is_file()):
        for secret in filter(None, map(hider.found_in, _texts(file))):
            raise AuditError(
                f"No bundle was written: its {file.relative_to(folder)} would hold {secret}. "
                "Remove that from the file or the stored reply, and run again."
            )


def _texts(file: Path) -> Iterator[str]:
    """A file's text as it is and, for Parquet, gzip and zip, unpacked."""
    content = file.read_bytes()
    yield content.replace(b"\0", b"").decode(errors="replace")
    if content.startswith(b"PAR1"):
        yield pd.read_parquet(file).to_csv()
    elif content.startswith(b"\x1f\x8b"):
        yield gzip.decompress(content).decode(errors="replace")
    elif zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from (archive.read(name).decode(errors="replace") for name in archive.namelist())


def _zip(folder: Path, output: Path) -> None:
    partial = output.with_name(f"{output.name}.partial")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(file for file in folder.rglob("*") if file.is_file()):
                archive.write(file, file.relative_to(folder))
        partial.replace(output)
    except OSError as error:
        raise AuditError(f"Cannot write {output}: {error.strerror}.") from None
