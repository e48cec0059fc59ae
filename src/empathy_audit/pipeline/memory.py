"""Memory for the rules that grow with the study. See docs/measurements/benchmarks.md."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def growing(
    base_mb: int, *, kb_per_row: float = 0, times_size: float = 0
) -> Callable[[Any, Iterable[str]], int]:
    """A `mem_mb` that adds to a base by the rows and unpacked size of a job's Parquet inputs."""

    def mem_mb(wildcards: Any, input: Iterable[str]) -> int:
        import pyarrow.parquet as pq

        added = 0.0
        for path in (str(file) for file in input if file.endswith(".parquet")):
            # An input may be absent or half written. Snakemake asks again once it is made.
            with suppress(OSError, ValueError):
                table = pq.read_metadata(path)
                size = sum(table.row_group(n).total_byte_size for n in range(table.num_row_groups))
                added += kb_per_row * table.num_rows / 1e3 + times_size * size / 1e6
        return base_mb + round(added)

    return mem_mb


def size_mb(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.exists()) // 2**20
