"""Completing a run's manifest, and checking whether its results are still those of the config."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from empathy_audit.config.functions import portable
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.config.models import AskedModel
from empathy_audit.downloads.receipts import receipt_holds
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.inference.editions import Editions, changed_midway
from empathy_audit.outcomes import Outcome
from empathy_audit.prose import listing
from empathy_audit.run.manifest import Manifest, Note
from empathy_audit.run.opened import changed_files, opened_by
from empathy_audit.run.recheck import Recheck
from empathy_audit.run.recipe import Recipe
from empathy_audit.run.run import Run
from empathy_audit.run.stamps import code_digest, is_receipt, stamps_behind
from empathy_audit.tables.parquet import read_notes
from empathy_audit.user_code.notes import standing


def vouch(run: Run, recipe: Recipe, results: Sequence[str], others: Sequence[str]) -> Manifest:
    """The run's complete manifest.

    `results` are the files that the gate reads, `others` the rest.
    """
    made, behind = stamps_behind([*results, *others]), stamps_behind(results).values()
    tables = [path for path in map(Path, others) if path.suffix == ".parquet"]
    tables = [path for path in dict.fromkeys(tables) if "replies" not in path.parts]
    receipts = (_within(run, file) for file in made if is_receipt(file))
    return run.manifest.model_copy(
        update={
            "version": recipe.version,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "tables": [path.stem for path in tables if path.parent.name == "tables"],
            "notes": [
                Note(text=text, table=path.stem, model=_model_of(path))
                for path in tables
                for text in read_notes(path)
            ],
            "results": {_within(run, file): of_content(file) for file in results},
            "settings": recipe.settings,
            "inputs": {key: of_content(file) for key, file in recipe.files.items()},
            "made_by": {code: digest for each in behind for code, digest in each.code.items()},
            "receipts": sorted(receipts, key=lambda name: (name.count("/"), name)),
            "opened": opened_by(recipe.functions),
        }
    )


def _model_of(path: Path) -> str | None:
    return path.parent.name if path.parent.parent.name == "models" else None


def _within(run: Run, file: str) -> str:
    return Path(file).relative_to(run.folder).as_posix()


def finish_asking(
    run: Run, models: Sequence[AskedModel], editions: Mapping[str, str], rechecks: Iterable[str]
) -> None:
    """Add each model's recheck and reuse to the manifest, and mark its edition as finished.

    A later run then counts as reusing these replies, not as resuming. `editions` are those that
    this run began with.
    """
    found = {model.name: Editions(model) for model in models}
    for model in models:
        if (each := found[model.name]).about != editions[model.name]:
            raise changed_midway(model.name)
        own, doubt = run.models[model.name], each.doubt()
        if doubt and own.collected and own.collected[0] <= each.current.finished[-1]:
            own.reused = doubt
        if isinstance(model, PythonModel):
            own.opened = {portable(model.function): standing(each.current.notes, "file", "folder")}
    for file in map(Path, rechecks):
        run.models[file.parent.name].recheck = Recheck(**json.loads(file.read_bytes()))
    for each in found.values():
        each.finish()


def require_fresh(run: Run, recipe: Recipe, outcomes: Iterable[Outcome]) -> None:
    """Raise if the results differ from what today's config, its `recipe` and `outcomes`, would
    make.
    """
    if why := next(_why_stale(run, recipe, outcomes), None):
        raise AuditError(f"The results are stale: {why}. Run `empathy-audit run` with this config.")


def _why_stale(run: Run, recipe: Recipe, outcomes: Iterable[Outcome]) -> Iterator[str]:
    then = run.manifest
    if then.version != recipe.version:
        yield f"version {then.version} made them, and this is {recipe.version}"
    if changed := _differing(then.settings, recipe.settings):
        yield f"they come from a config that differs in {listing(changed, 4)}"
    inputs = {key: of_content(file) for key, file in recipe.files.items()}
    files = [recipe.files.get(key, key) for key in _differing(then.inputs, inputs)]
    for opened in (then.opened, *(model.opened for model in then.models.values())):
        files += changed_files(opened)
    if files:
        yield f"{listing(files, 4)} changed after the run"
    # An outcome's options may hold a folder or a key, so only `settings` compares them.
    declared = [[replace(o, options={}) for o in side] for side in (then.outcomes, outcomes)]
    if declared[0] != declared[1] or any(code_digest(c) != d for c, d in then.made_by.items()):
        yield "other code made them"
    for receipt in (run.folder / name for name in then.receipts):
        if receipt.exists() and not receipt_holds(receipt):
            yield f"the data or the weights listed in {receipt} have changed"


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [key for key in {**now, **then} if then.get(key) != now.get(key)]
