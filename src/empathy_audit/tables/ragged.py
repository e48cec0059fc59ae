"""Rows whose text spilled over unquoted separators into the cells beside it."""

import re
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.tables.grids import Row
from empathy_audit.tables.oddities import rows_phrase


def even_out(rows: dict[int, Row], header: Row, separator: str, path: Path) -> list[str]:
    """Give every row the header's width, in place, and say what that took.

    Spilled text is joined again only where one column alone holds sentences, and the cells that
    move back then look like the rest of their columns.
    """
    width = len(header)
    spilled = {number for number, row in rows.items() if "".join(row[width:]).strip()}
    short = [number for number, row in rows.items() if len(row) < width]
    for number, row in rows.items():
        if number not in spilled:
            row[:] = row[:width] + [""] * (width - len(row))
    notes = []
    if short:
        notes.append(
            f"{path.name}, {rows_phrase(short)}: fewer cells than the header, read as blank."
        )
    if not spilled:
        return notes

    sound = {number: row for number, row in rows.items() if number not in spilled}
    seen = [{row[i].strip() for row in sound.values()} for i in range(width)]
    prose = [i for i, cells in enumerate(seen) if any(len(c.split()) > 4 for c in cells)]
    if width == 1:
        prose = [0]
    for number in sorted(spilled):
        joined = _rejoin(rows[number], prose[0], separator, seen) if len(prose) == 1 else None
        if not separator or joined is None:
            fix = f"Put text that holds `{separator}` in quotes" if separator else "Add a header"
            raise AuditError(
                f"{path}, row {number}: it has more cells than the header's {width}. {fix}."
            )
        rows[number] = joined
    notes.append(
        f"{path.name}, {rows_phrase(sorted(spilled))}: text that ran over an unquoted "
        f"`{separator}` was joined again."
    )
    return notes


def _rejoin(row: Row, at: int, separator: str, seen: list[set[str]]) -> Row | None:
    # Empty cells at the end may be padding or real, so try with the fewest of them first.
    filled = max(i for i, cell in enumerate(row) if cell.strip()) + 1
    for length in range(filled, len(row) + 1):
        end = at + 1 + length - len(seen)
        joined = [*row[:at], separator.join(row[at:end]), *row[end:length]]
        moved = {i: joined[i].strip() for i in range(at + 1, len(seen))}
        if all(cell in seen[i] or re.fullmatch(r"\d+\W?", cell) for i, cell in moved.items()):
            return joined
    return None
