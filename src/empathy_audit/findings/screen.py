"""Text for a console: as much of it as one screen holds, the most important first."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

from rich.cells import set_cell_size
from rich.console import Console
from rich.text import Text

from empathy_audit.prose import printable

WIDTH = 100
HEIGHT = 20
"""Lines, out of a terminal's 25. The rest are for a run's progress and warnings."""
END_OF_SCREEN = "\n\nIN FULL\n"
"""In summary.txt, this separates the first screen from the full text."""

_COLUMN = (WIDTH - 5) // 2
# A CI runner would take `##[` and `::` for commands, so a space is put inside them.
_COMMANDS = re.compile(r"(?<=##)(?=\[)|(?<=:)(?=:)")
# Commands and marked sentences are kept on one line, by swapping their spaces for `_JOINT`.
_WHOLE, _JOINT = re.compile("`[^`]*`|»[^«]*«"), "\ue000"
_WRAPPER = Console(width=WIDTH)


def wrapped(text: str, opening: str = "", width: int = WIDTH) -> list[str]:
    """The text wrapped into lines, indented under `opening`."""
    room = width - len(opening)

    def joined(span: re.Match[str]) -> str:
        return span[0].replace(" ", _JOINT) if len(span[0]) <= 0.6 * room else span[0]

    lines = Text(_WHOLE.sub(joined, _COMMANDS.sub(" ", printable(text)))).wrap(_WRAPPER, room)
    return [
        (" " * len(opening) if number else opening) + line.plain.rstrip().replace(_JOINT, " ")
        for number, line in enumerate(lines)
    ]


def side_by_side(sides: Iterable[Iterable[str]]) -> list[str]:
    """Two columns, each of some paragraphs."""
    left, right = (
        [line for text in side for line in wrapped(text, width=_COLUMN)] for side in sides
    )
    rows = zip_longest(left, right, fillvalue="")
    return [f"  {set_cell_size(one, _COLUMN)} | {other}".rstrip() for one, other in rows]


@dataclass
class _Block:
    lines: list[str]
    rank: int
    kind: str
    follows: "_Block | None" = None


@dataclass
class Screen:
    """Blocks are shown in the order in which they were added, and get room by their rank."""

    _blocks: list[_Block] = field(default_factory=list)

    def add(self, lines: list[str], rank: int = 0, kind: str = "") -> None:
        """Rank 0 is always shown. `kind` is what the block is counted as if it is left out."""
        self._blocks.append(_Block(lines, rank, kind))

    def extend(self, lines: list[str], rank: int) -> None:
        """Add an optional continuation of the last block. It is shown only with that block."""
        self._blocks.append(_Block(lines, rank, "", self._blocks[-1]))

    def fit(self, spare: int) -> tuple[list[str], Counter[str]]:
        """The lines that fit with `spare` left over, and a count by kind of the blocks left out."""
        room, kept, left = HEIGHT - spare, set(), Counter[str]()
        for block in sorted(self._blocks, key=lambda block: block.rank):
            if block.follows and id(block.follows) not in kept:
                continue
            # Once a block is left out, so are the later ones of its kind, even if they are shorter.
            if block.rank == 0 or (len(block.lines) <= room and not left[block.kind]):
                room -= len(block.lines)
                kept.add(id(block))
            elif block.kind:
                left[block.kind] += 1
        return [line for block in self._blocks if id(block) in kept for line in block.lines], left
