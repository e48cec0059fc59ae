"""The offline page on which a person labels replies, for a rating packet or a review."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd

_DATA = Path(__file__).parent / "data"

WARNING = "Some stories are distressing. You may skip any of them, or stop."


class Choice(NamedTuple):
    value: float
    key: str
    label: str
    meaning: str = ""


@dataclass(frozen=True)
class Form:
    """What a page asks, and what it saves."""

    name: str
    id: str
    """Pages with the same id share what the browser keeps."""
    question: str
    choices: Sequence[Choice]
    """With none, a number on `scale` is typed."""
    scale: tuple[float, float] = (1, 3)
    review: bool = False
    """The saved file holds the texts too, and is for `reviews/`."""
    task: str = "Rate the reply:"


def render(form: Form, items: pd.DataFrame) -> str:
    """`items` has `item`, `story` and `reply`, and may have `person`, `sentence` and `alike`."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string((_DATA / "packet.html.jinja").read_text(encoding="utf-8"))
    script = (_DATA / "packet.js").read_text(encoding="utf-8")
    about = {"name": form.name, "id": form.id, "review": form.review}
    return template.render(
        form=form,
        packet=about | {"items": items.to_dict("records")},
        clear="C" if form.review else "0",
        warning=WARNING,
        style=(_DATA / "packet.css").read_text(encoding="utf-8"),
        script=script,
        # The browser runs a script with this hash and no other, whatever a reply may hold.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
