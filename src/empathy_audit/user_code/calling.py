"""Loading a function, and calling it as a bot or as an outcome."""

import importlib
import importlib.util
import pickle
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_MAX_TRACEBACK = 20_000


class Unfit(Exception):
    """The function does not exist, or returned the wrong kind of value."""


class TooLong(Exception):
    pass


def load(reference: str) -> Callable[..., Any]:
    where, _, name = reference.rpartition(":")
    if where.endswith(".py"):
        spec = importlib.util.spec_from_file_location(Path(where).stem, where)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(where)
    if not callable(function := getattr(module, name, None)):
        from difflib import get_close_matches

        others = [key for key, value in vars(module).items() if callable(value)]
        nearest = get_close_matches(name, others, 1, 0)
        hint = f": did you mean `{nearest[0]}`?" if nearest else "."
        raise Unfit(f"{where} has no function `{name}`{hint}")
    return function  # type: ignore[no-any-return]


def reply(function: Callable[..., Any], messages: list[dict[str, str]], most: int) -> str:
    """The function may be async, and may give its text whole, in bubbles or in pieces."""
    result = function(messages)
    if isinstance(result, Awaitable | AsyncIterator):
        # Imported only when needed, because it doubles a plain bot's start-up time.
        import asyncio

        with _STARTING:
            loop = _loop()
        result, error = asyncio.run_coroutine_threadsafe(_awaited(result, most), loop).result()
        if error:
            raise error
    if isinstance(result, Iterator):
        pieces = _Pieces(most)
        for piece in result:
            pieces.add(piece)
        result = "".join(pieces)
    if isinstance(result, list | tuple) and all(isinstance(bubble, str) for bubble in result):
        result = "\n\n".join(result)
    if not isinstance(result, str):
        raise Unfit(f"the function should return the reply as text, not {result!r:.200}")
    if len(result) > most:
        raise TooLong
    return str.__str__(result)


def scores(function: Callable[..., Any], table: bytes) -> list[float | str | None]:
    """A value for each row: a number where it is one, and otherwise its text."""
    import pandas as pd

    rows = pickle.loads(table)
    values = function(rows.copy())
    if isinstance(values, pd.Series) and values.index.sort_values().equals(rows.index):
        values = values.sort_index()
    if isinstance(values, Iterable) and not isinstance(values, str | dict | pd.DataFrame):
        values = list(values)
    if not isinstance(values, list) or len(values) != len(rows):
        got = f"{len(values):,} values" if isinstance(values, list) else type(values).__name__
        raise Unfit(
            f"returned {got} for {len(rows):,} replies. It must return one number, or NaN, for "
            "each row of its DataFrame."
        )
    return [_plain(value) for value in values]


def _plain(value: Any) -> float | str | None:
    import pandas as pd

    if not (pd.api.types.is_scalar(value) or getattr(value, "ndim", None) == 0):
        return str(value)
    if pd.isna(value):
        return None
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)


def users_traceback(error: BaseException) -> str:
    """The error's traceback without this package's frames."""
    told = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), "<frozen importlib", importlib.__file__)
    told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(ours)]
    return "".join(told.format())[-_MAX_TRACEBACK:]


class _Pieces(list[str]):
    """What a generator yields, up to a limit."""

    def __init__(self, room: int) -> None:
        self._room = room

    def add(self, piece: str) -> None:
        self.append(piece)
        self._room -= len(piece) + 1
        if self._room < 0:
            raise TooLong


_STARTING = threading.Lock()


@cache
def _loop() -> Any:
    """One event loop for the whole process, because a bot's clients are bound to their
    first loop.
    """
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _awaited(result: Any, most: int) -> tuple[Any, BaseException | None]:
    """An exception comes back as a value, since `SystemExit` would end the loop."""
    try:
        if isinstance(result, Awaitable):
            result = await result
        if not isinstance(result, AsyncIterator):
            return result, None
        pieces = _Pieces(most)
        async for piece in result:
            pieces.add(piece)
        return "".join(pieces), None
    except BaseException as error:
        return None, error
