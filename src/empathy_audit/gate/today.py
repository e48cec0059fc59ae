"""Whether a run's replies are those of today's bots, as its manifest notes and the gate checks."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from empathy_audit.config.functions import portable
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.config.models import AskedModel
from empathy_audit.inference.editions import Editions, changed_midway
from empathy_audit.planning.recheck import Recheck
from empathy_audit.prose import listing
from empathy_audit.run.manifest import ModelManifest
from empathy_audit.run.run import Run
from empathy_audit.user_code.notes import standing


def finish_asking(
    run: Run, models: Sequence[AskedModel], editions: Mapping[str, str], rechecks: Iterable[str]
) -> None:
    """Add to the manifest. From now on, a run that takes these replies reuses them, and does not
    resume. `editions` are those that the run began with."""
    found = {model.name: Editions(model) for model in models}
    for model in models:
        if (each := found[model.name]).about != editions[model.name]:
            raise changed_midway(model.name)
        own = run.models[model.name]
        if (
            (doubt := each.doubt())
            and own.collected
            and own.collected[0] <= each.current.finished[-1]
        ):
            own.reused = doubt
        if isinstance(model, PythonModel):
            own.opened = {portable(model.function): standing(each.current.notes, "file", "folder")}
    for file in map(Path, rechecks):
        run.models[file.parent.name].recheck = json.loads(file.read_bytes())
    for each in found.values():
        each.finish()


def today_checks(model: str, heard: ModelManifest) -> Iterator[dict[str, Any]]:
    """A check that cannot pass, unless the replies are known to be today's."""
    obstacle = None
    if heard.recheck:
        if (recheck := Recheck(**heard.recheck)).state != "same":
            obstacle = recheck.words(model)
    elif heard.reused:
        obstacle = (
            f"{model} {heard.reused}, and a run with no gate reused its replies. "
            "`empathy-audit run` with this config checks some of them, and "
            "`empathy-audit run --fresh` asks for new ones."
        )
    if obstacle:
        yield {"kind": "today", "model": model, "verdict": "inconclusive", "obstacle": obstacle}


def collection_note(models: Sequence[str], heard: Mapping[str, ModelManifest]) -> str:
    """When the replies behind a verdict were collected, and what has confirmed them since."""
    spans: dict[str, list[str]] = {}
    for model in models:
        times = heard[model].collected
        spans.setdefault(_span(*times) if times else "at an unknown time", []).append(model)
    said = [
        f"{'The' if len(spans) == 1 else f'For {listing(names)}, the'} replies were collected {at}."
        for at, names in spans.items()
    ]
    for model in models:
        if (
            (kept := heard[model].recheck)
            and (recheck := Recheck(**kept)).asked
            and recheck.state == "same"
        ):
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
