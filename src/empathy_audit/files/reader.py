"""The one reader for tables that users bring."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from empathy_audit.errors import AuditError

ALIASES = {"story": ("SIT", "text", "sentence"), "emotion": ("Field1", "label")}


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read a table as text: a blank cell is "", and the index is the row's number in the file.

    Headers that mean a `required` or `optional` column are renamed to it; `columns` maps such a
    column to the user's own header. Other columns keep their headers. `attrs["headers"]` holds the
    header that each renamed column had.
    """
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table.index += 2
    found = {}
    for name in [*required, *optional]:
        for header in ((columns or {}).get(name), name, *ALIASES.get(name, ())):
            if header in table.columns:
                found[name] = header
                break
        else:
            if name in required:
                raise AuditError(f"{path} has no `{name}` column.")
    table = table.rename(columns={header: name for name, header in found.items()})
    table.attrs["headers"] = found
    return table
