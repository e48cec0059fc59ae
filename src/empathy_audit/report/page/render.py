"""`report.html`: one file that needs nothing else."""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml
from PIL import Image

from empathy_audit.findings.conclusions import QUESTION, gravest_first, headline, people_of
from empathy_audit.findings.detection import beyond_control
from empathy_audit.findings.finding import Finding
from empathy_audit.findings.links import address, checked_address
from empathy_audit.findings.quoting import pieces
from empathy_audit.findings.wording import OTHER_LANGUAGE, SETTINGS, STATUSES, as_text, meaning
from empathy_audit.outcomes import THEME, Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.glossary import TERMS, entry_of, terms_in
from empathy_audit.report.page.all_replies import MARK
from empathy_audit.report.section import (
    PIECES,
    QUALITY,
    ROWS_SHOWN,
    SIDE_BY_SIDE,
    Section,
    Table,
    subjects_of,
)
from empathy_audit.report.sections.audit import within_scale
from empathy_audit.report.study import Study
from empathy_audit.run.run import Run
from empathy_audit.stats.emd import WHEEL
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.terms import TASK_WORDS

_DATA = Path(__file__).parent / "data"
_SCRIPTS = (
    "common.js",
    "effects.js",
    "replies.js",
    "views.js",
    "explorer.js",
    "phone.js",
    "router.js",
)

MAX_BYTES = 14_000_000
# The shares of MAX_BYTES that the figures must leave to the replies, and that replies may take.
_REPLY_SHARES = (0.4, 0.9)
_EFFECT_ROWS = 30_000
_FINDINGS_WITH_PAIRS = 400
_LAST = (QUALITY, "Scorers", "Provenance")
_CATEGORIES = ["model", "condition", "task", "setting", "dimension", "level", "outcome", "verdict"]
_NUMBERS = "estimate ci_low ci_high value reference_value q n_stories too_few parity".split()


def render_page(study: Study) -> str:
    """Figures are embedded in order while there is room, and replies fill what is left."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        listing=listing,
        shown=partial(_shown, run=study.run),
        address=address,
        link=partial(checked_address, study.run),
        people=people_of,
        split_at_code=re.compile("`([^`]+)`").split,
        bars=_bars,
        pieces=lambda reply: pieces(reply.text, reply.marked),
        meaning=meaning,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    template = environment.from_string((_DATA / "report.html.jinja").read_text(encoding="utf-8"))
    script = "\n".join((_DATA / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    chapters, answers = _chapters(study.sections), gravest_first(study.answers)
    words = {"settings": SETTINGS, "statuses": STATUSES, "tasks": TASK_WORDS, "wheel": WHEEL}
    words["otherLanguage"] = OTHER_LANGUAGE
    values = {
        "study": study,
        "question": QUESTION,
        "headline": headline(answers),
        "answers": answers,
        "chapters": {title: parts for title, parts in chapters.items() if title not in _LAST},
        "last_chapters": {title: chapters[title] for title in _LAST if title in chapters},
        "side_by_side": SIDE_BY_SIDE,
        "ids": _ids(chapters),
        "outcomes": [
            (each, entry_of(each))
            for each in (study.outcomes[o["name"]] for o in study.catalogue["outcomes"])
        ],
        "terms": TERMS,
        "terms_in": partial(terms_in, outcomes=study.outcomes),
        "effects": _effects_data(_comparisons(study), study.outcomes),
        "catalogue": study.catalogue | words,
        "config": yaml.safe_dump(dict(study.config), sort_keys=False, allow_unicode=True),
        "mark": MARK,
        "style": (_DATA / "report.css").read_text(encoding="utf-8"),
        "script": script,
        # The browser runs a script with this hash and no other, whatever a reply may hold.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    room = MAX_BYTES - len(template.render(values, images={}).encode())
    least, most = (int(share * MAX_BYTES) for share in _REPLY_SHARES)
    leads = [lead for answer in answers for lead in answer.findings]
    shown = [*leads, *(each for lead in leads for each in lead.alike)][:_FINDINGS_WITH_PAIRS]
    effects = [finding.effect for finding in shown]
    figures = [f.draw for parts in chapters.values() for part in parts for f in part.figures]
    images = _images(figures, room - min(least, room // 2))
    page = template.render(values, images=images)
    packed = study.replies.within(min(most, MAX_BYTES - len(page.encode()) - len(MARK)), effects)
    return page.replace(MARK, MARK + packed + MARK)


def _chapters(sections: Iterable[Section]) -> dict[str, list[Section]]:
    chapters: dict[str, list[Section]] = {SIDE_BY_SIDE: []}
    for section in sections:
        # The title is entered even if this section is empty, which keeps the chapters in order.
        parts = chapters.setdefault(section.title, [])
        said = section.sentences or section.figures or section.examples
        if said or any(len(table.rows) for table in section.tables):
            parts.append(section)
    return {title: parts for title, parts in chapters.items() if parts}


def _ids(titles: Iterable[str]) -> dict[str, str]:
    """Make a chapter's id from its title, so that a link outlasts a rerun with other sections."""
    ids: dict[str, str] = {}
    for title in titles:
        name = "-".join(["part", *re.findall("[a-z0-9]+", title.lower())])
        ids[title] = f"{name}-{len(ids)}" if name in ids.values() else name
    return ids


def _shown(table: Table, model: str | None, run: Run) -> dict[str, Any]:
    """Turn a table's first rows into text, each with the address of its replies if it has any."""
    rows, outcomes = table.rows.head(ROWS_SHOWN), run.outcomes
    subjects = subjects_of(rows) if table.subjects is None else table.subjects
    links = [checked_address(run, each, model) for each in subjects] or [None] * len(rows)
    cells = as_text(rows.replace({"setting": SETTINGS, "task": TASK_WORDS}), outcomes)
    if "outcome" in cells:
        cells["outcome"] = cells["outcome"].str.replace("_", " ")
    names = [f"`{name}`" for name in cells.columns]
    return {
        "columns": list(cells.columns),
        "numeric": list(as_text(rows.select_dtypes("number").head(0), outcomes).columns),
        "rows": zip(cells.to_numpy(), links, strict=True),
        "linked": any(links),
        "cut": len(rows) if len(rows) < len(table.rows) else 0,
        "terms": terms_in(" ".join([table.caption, *names]), outcomes),
    }


def _bars(finding: Finding) -> list[tuple[str, str, float]]:
    """Give each side's name, its mean, and that mean's place on the scale as a percentage."""
    low, high = finding.outcome.scale
    values = (finding.other_value, finding.value)
    high = high if high < inf else low + 1.2 * (max(values) - low)
    names = (finding.other, finding.who)
    if finding.outcome.name == "emd":
        names = ("a control", finding.who)
    shares = (round(100 * min(1, max(0, (v - low) / ((high - low) or 1))), 1) for v in values)
    return list(zip(names, reversed(finding.means), shares, strict=True))


def _images(figures: Iterable[Any], room: int) -> dict[Path, dict[str, Any]]:
    images = {}
    for path in figures:
        data = base64.b64encode(path.read_bytes()).decode()
        room -= len(data) + 1000
        if room < 0:
            break
        with Image.open(path) as image:
            width, height = (round(side * 0.66) for side in image.size)
            folding = {"pieces": image.info.get(PIECES), "size": f"{image.width} {image.height}"}
        images[path] = {"data": data, "width": width, "height": height} | folding
    return images


def _comparisons(study: Study) -> pd.DataFrame:
    """List the rows of *Every comparison*: the effects, and the themes that differ."""
    themes = study.themes[study.themes["q"] < ALPHA].assign(
        task="cognitive", outcome=THEME.name, verdict="detected"
    )
    themes = themes.assign(value=themes["rate"], reference_value=themes["base_rate"])
    effects = study.corrected_effects
    return pd.concat([effects, themes], ignore_index=True) if len(themes) else effects


def _effects_data(effects: pd.DataFrame, outcomes: Outcomes) -> dict[str, Any]:
    """Pack the rows by column, which takes a tenth of the room that they would as HTML."""
    ranked = beyond_control(effects).sort_values(
        ["parity", "q", "p"], ascending=[False, True, True]
    )
    rows = within_scale(ranked.head(_EFFECT_ROWS), outcomes)
    small = [
        not outcomes[name].matters(*means)
        for name, *means in rows[["outcome", "value", "reference_value"]].to_numpy()
    ]
    # Few rows have these, so they are kept by the row's place.
    rare = rows.reindex(columns=["theme", "example", "corrected"]).reset_index(drop=True)
    rare = rare.astype({"theme": "Int64"}).dropna(how="all")
    extras = {
        str(place): {key: str(value) for key, value in row.items() if pd.notna(value)}
        for place, row in rare.to_dict("index").items()
    }
    names, columns = {}, {"small": list[Any](map(int, small))}
    for column in _CATEGORIES:
        order = rows[column].sort_index().unique()
        names[column] = list(order)
        columns[column] = pd.Index(order).get_indexer(pd.Index(rows[column])).tolist()
    for column in _NUMBERS:
        values = rows[column].astype(float)
        columns[column] = [float(f"{x:.5g}") if abs(x) < inf else None for x in values]
    sizes = {"total": len(effects), "count": len(rows)}
    return {"names": names, "columns": columns, "extras": extras} | sizes
