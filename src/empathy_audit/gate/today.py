"""Whether a run's replies are those of today's bots: what its record notes, and the check on it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.config.functions import portable
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.config.models import AskedModel
from empathy_audit.inference.editions import Editions, changed_midway
from empathy_audit.planning.recheck import Recheck
from empathy_audit.prose import listing
from empathy_audit.user_code.notes import standing

Heard = dict[str, Any]
"""A called model's part of the record. `collected` has the times of its first and last reply,
`reused` why it may have changed since an earlier run asked it, `recheck` what asking it again
showed, and `opened` the files that a Python bot read."""


def finish_asking(
    models: Sequence[AskedModel], editions: Mapping[str, str], files: Iterable[str]
) -> dict[str, Heard]:
    """By name. From now on, a run that takes these replies reuses them, and does not resume.

    `editions` are those that the run began with, and `files` hold its replies and rechecks.
    """
    paths, found = list(map(Path, files)), {model.name: Editions(model) for model in models}
    heard = {}
    for model in models:
        if (each := found[model.name]).about != editions[model.name]:
            raise changed_midway(model.name)
        own = [path for path in paths if path.parts[1:3] == ("models", model.name)]
        heard[model.name] = _heard(model, each, own)
    for each in found.values():
        each.finish()
    return heard


def _heard(model: AskedModel, editions: Editions, files: Sequence[Path]) -> Heard:
    tables = (pd.read_parquet(file, columns=[]) for file in files if file.parts[3] == "replies")
    times = sorted(time for table in tables for time in table.attrs["collected"])
    heard: Heard = {"collected": times[:1] + times[-1:]}
    if (doubt := editions.doubt()) and times and times[0] <= editions.current.finished[-1]:
        heard["reused"] = doubt
    for file in (file for file in files if file.name == "recheck.json"):
        heard["recheck"] = json.loads(file.read_bytes())
    if isinstance(model, PythonModel):
        notes = standing(editions.current.notes, "file", "folder")
        heard["opened"] = {portable(model.function): notes}
    return heard


def today_checks(model: str, heard: Heard) -> Iterator[dict[str, Any]]:
    """A check that cannot pass, unless the replies are known to be today's."""
    obstacle = None
    if "recheck" in heard:
        if (recheck := Recheck(**heard["recheck"])).state != "same":
            obstacle = recheck.words(model)
    elif "reused" in heard:
        obstacle = (
            f"{model} {heard['reused']}, and a run with no gate reused its replies. "
            "`empathy-audit run` with this config checks some of them, and "
            "`empathy-audit run --fresh` asks for new ones."
        )
    if obstacle:
        yield {"kind": "today", "model": model, "verdict": "inconclusive", "obstacle": obstacle}


def collection_note(models: Sequence[str], heard: Mapping[str, Heard]) -> str:
    """When the replies behind a verdict were collected, and what has confirmed them since."""
    spans: dict[str, list[str]] = {}
    for model in models:
        times = heard.get(model, {}).get("collected")
        spans.setdefault(_span(*times) if times else "at an unknown time", []).append(model)
    said = [
        f"{'The' if len(spans) == 1 else f'For {listing(names)}, the'} replies were collected {at}."
        for at, names in spans.items()
    ]
    for model in (model for model in models if "recheck" in heard.get(model, {})):
        if (recheck := Recheck(**heard[model]["recheck"])).asked and recheck.state == "same":
            said.append(f"Checked {_span(recheck.time, recheck.time)}: {recheck.words(model)}")
    return " ".join(said)


def _span(first: str, last: str) -> str:
    (day, hour), (last_day, last_hour) = (each[:16].split("T") for each in (first, last))
    if day != last_day:
        return f"from {day} {hour} to {last_day} {last_hour} UTC"
    return (
        f"on {day} "
        + (f"at {hour}" if hour == last_hour else f"from {hour} to {last_hour}")
        + " UTC"
    )
