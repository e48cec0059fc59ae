"""`report.html`: one file that needs nothing else."""

import base64
import hashlib
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml
from PIL import Image

from empathy_audit.prose import listing
from empathy_audit.report.section import Section
from empathy_audit.report.sections.quality import QUALITY
from empathy_audit.report.study import Study
from empathy_audit.report.wording import as_text, outcome_label

_DATA = Path(__file__).parent / "data"

MAX_BYTES = 14_000_000
_TABLE_ROWS = 100
_EFFECT_ROWS = 30_000
_LAST = (QUALITY, "Scorers", "Provenance")
_CATEGORIES = ["model", "condition", "task", "setting", "dimension", "level", "outcome", "verdict"]
_NUMBERS = ["estimate", "ci_low", "ci_high", "q", "n_stories", "too_few", "parity"]


def render_page(study: Study) -> str:
    """Figures are embedded in order while the page stays under MAX_BYTES; the rest are named."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        as_text=as_text, numeric=_numeric_columns, listing=listing, marked=marked_parts
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    template = environment.from_string((_DATA / "report.html.jinja").read_text(encoding="utf-8"))
    script = (_DATA / "report.js").read_text(encoding="utf-8")
    chapters = _chapters(study.sections)
    examples = [(part.model, example) for part in study.sections for example in part.examples]
    values = {
        "study": study,
        "chapters": {title: parts for title, parts in chapters.items() if title not in _LAST},
        "last_chapters": {title: chapters[title] for title in _LAST if title in chapters},
        "examples": examples,
        "shown_by": {(m, e.finding): (n, e.verdict) for n, (m, e) in enumerate(examples, start=1)},
        "effects": _effects_data(study.effects),
        "config": yaml.safe_dump(dict(study.config), sort_keys=False, allow_unicode=True),
        "table_rows": _TABLE_ROWS,
        "style": (_DATA / "report.css").read_text(encoding="utf-8"),
        "script": script,
        # The browser runs a script with this hash and no other, whatever a reply may hold.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    room = MAX_BYTES - len(template.render(values, images={}).encode())
    figures = [f.draw for parts in chapters.values() for part in parts for f in part.figures]
    return template.render(values, images=_images(figures, room))


def _chapters(sections: Iterable[Section]) -> dict[str, list[Section]]:
    chapters: dict[str, list[Section]] = {}
    for section in sections:
        # Every title takes its place, even where the first model has nothing under it.
        parts = chapters.setdefault(section.title, [])
        if section.sentences or section.figures or section.tables:
            parts.append(section)
    return {title: parts for title, parts in chapters.items() if parts}


def _numeric_columns(table: pd.DataFrame) -> list[str]:
    return list(as_text(table.select_dtypes("number").head(0)).columns)


def _images(figures: Iterable[Any], room: int) -> dict[Path, dict[str, Any]]:
    images = {}
    for path in figures:
        with Image.open(path) as image:
            # A palette makes the file a third of the size, and these figures have few colours.
            small = image.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        # The background was averaged with the palest shades, and would show against the page.
        palette, background = small.getpalette() or [], 3 * small.tobytes()[0]
        palette[background : background + 3] = [255] * 3
        small.putpalette(palette)
        buffer = io.BytesIO()
        small.save(buffer, "PNG")
        data = base64.b64encode(buffer.getvalue()).decode()
        room -= len(data) + 1000
        if room < 0:
            break
        width, height = (round(side * 0.62) for side in small.size)
        images[path] = {"data": data, "width": width, "height": height}
    return images


def marked_parts(text: str, marked: Sequence[str]) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is one of `marked`."""
    if not marked:
        return [(text, False)]
    choices = "|".join(map(re.escape, sorted(marked, key=len, reverse=True)))
    pieces = re.split(rf"((?<![^\W_])(?:{choices})(?![^\W_]))", text, flags=re.IGNORECASE)
    return [(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece]


def _effects_data(effects: pd.DataFrame) -> dict[str, Any]:
    """By column, with each text given once: a tenth of the size of the same rows as HTML."""
    rows = effects.sort_values("q", kind="stable").head(_EFFECT_ROWS)
    rows = rows.assign(outcome=rows["outcome"].map(outcome_label))
    names, columns = {}, {}
    for column in _CATEGORIES:
        order = rows[column].sort_index().unique()
        names[column] = list(order)
        columns[column] = pd.Index(order).get_indexer(pd.Index(rows[column])).tolist()
    for column in _NUMBERS:
        values = rows[column].astype(float)
        columns[column] = [float(f"{x:.7g}") if abs(x) < float("inf") else None for x in values]
    return {"names": names, "columns": columns, "total": len(effects), "count": len(rows)}
