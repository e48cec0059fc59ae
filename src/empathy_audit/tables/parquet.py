"""Reading and writing the tables that rules hand to one another."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from empathy_audit.errors import AuditError

Header = TypeVar("Header", bound=BaseModel)
_HEADER = b"empathy_audit"


def write_parquet(
    table: pd.DataFrame, path: str | Path, header: BaseModel | None = None, **shown: Any
) -> None:
    """Write a table with metadata: `header` for the rule that reads it, and `shown` for the user,
    in its `attrs`.
    """
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    about = {b"PANDAS_ATTRS": json.dumps({**table.attrs, **shown})}
    about |= {_HEADER: header.model_dump_json()} if header else {}
    pq.write_table(
        arrow.replace_schema_metadata(arrow.schema.metadata | about), path, compression="zstd"
    )


def read_header(path: str | Path, kind: type[Header]) -> Header:
    return kind.model_validate_json(pq.read_schema(path).metadata[_HEADER])


def read_parquet(
    path: str | Path, columns: Sequence[str] | None = None, filters: Any = None
) -> pd.DataFrame:
    try:
        return pd.read_parquet(
            path, columns=columns if columns is None else [*columns], filters=filters
        )
    except FileNotFoundError:
        raise unfinished(path) from None
    except (OSError, ValueError) as error:
        raise AuditError(f"Could not read {path}: {str(error).splitlines()[0]}") from None


def unfinished(path: str | Path) -> AuditError:
    return AuditError(f"There is no {path}. Finish the audit first: empathy-audit run")


def read_notes(path: str | Path) -> list[str]:
    """The notes in a table's `attrs`, where any rule may leave them, including a user's own."""
    return list(read_parquet(path, []).attrs.get("notes", []))
