"""Whether a run's replies are those of today's bots, by what its manifest notes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from empathy_audit.prose import listing
from empathy_audit.run.manifest import ModelManifest


def today_checks(model: str, heard: ModelManifest) -> Iterator[dict[str, Any]]:
    """An inconclusive check if the replies are not known to be today's, and otherwise nothing."""
    obstacle = None
    if heard.recheck:
        obstacle = heard.recheck.words(model) if heard.recheck.state != "same" else None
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
        if (recheck := heard[model].recheck) and recheck.asked and recheck.state == "same":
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
