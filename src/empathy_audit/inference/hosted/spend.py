"""Caps on calls and dollars. Each job keeps its own small spend file, and readers sum them."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

import orjson

from empathy_audit.config.hosted_model import HttpModel, LitellmModel, Price
from empathy_audit.errors import AuditError
from empathy_audit.inference.journal import cannot_write, unique_name
from empathy_audit.inference.prices import BATCH_SHARE, dollars, price_of
from empathy_audit.inference.request import Reply, Request

# Files are padded to one size and overwritten in place, so a reader never finds one half gone.
_FILE_SIZE = 256
_WRITE_SECONDS = 0.5


class CapReached(AuditError):
    pass


@dataclass
class Spend:
    calls: int = 0
    dollars: float = 0.0
    unpriced_input: float = 0
    """Tokens used while no price was known. They count once the config has one."""
    unpriced_output: float = 0
    finished: bool = False

    def add(self, other: "Spend") -> None:
        self.calls += other.calls
        self.dollars += other.dollars
        self.unpriced_input += other.unpriced_input
        self.unpriced_output += other.unpriced_output

    def at(self, price: Price | None) -> float:
        unpriced = dollars(price, self.unpriced_input, self.unpriced_output) if price else 0
        return self.dollars + unpriced


def require_price(model: HttpModel | LitellmModel) -> Price | None:
    price = price_of(model)
    if price is None and model.max_dollars is not None:
        raise AuditError(
            f"Model `{model.name}` has `max_dollars`, but its price is unknown. Add "
            "`price: {input: ..., output: ...}` in dollars per million tokens, or use `max_calls`."
        )
    return price


class Ledger:
    def __init__(self, model: HttpModel | LitellmModel, model_folder: Path) -> None:
        self._model = model
        self.price = require_price(model)
        self._capped = model.max_calls is not None or model.max_dollars is not None
        self._folder = model_folder / "spend"
        self._path = self._folder / f"{unique_name()}.json"
        self._own, self._finished = Spend(), Spend()
        self._counted = {self._path.name}
        self._written: float | None = None

    def total(self) -> Spend:
        """What all jobs and runs have spent on the model."""
        total = Spend()
        names = os.listdir(self._folder) if self._folder.is_dir() else []  # noqa: PTH208
        for name in set(names) - self._counted:
            if name.endswith(".json") and not name.startswith("."):
                spend = _read(self._folder / name)
                (self._finished if spend.finished else total).add(spend)
                if spend.finished:
                    self._counted.add(name)
        total.add(self._finished)
        total.add(self._own)
        return total

    def room(self) -> tuple[float, float]:
        """The calls and dollars left under the caps."""
        model, total = self._model, self.total()
        return (
            float("inf") if model.max_calls is None else model.max_calls - total.calls,
            float("inf") if model.max_dollars is None else model.max_dollars - total.at(self.price),
        )

    def cap_reached(self, key: str) -> CapReached:
        total = self.total()
        spent = f" and ${total.at(self.price):,.4f}" if self.price else ""
        return CapReached(
            f"Model `{self._model.name}` has reached its `{key}` of {getattr(self._model, key):,}, "
            f"with {total.calls:,} calls{spent} over all runs. The replies are stored: raise the "
            "cap and run the same command again."
        )

    def begin_call(self) -> None:
        """Count a call before it is sent, so that one lost to a crash is counted too."""
        if self._capped:
            calls, money = self.room()
            if calls <= 0 or money <= 0:
                raise self.cap_reached("max_calls" if calls <= 0 else "max_dollars")
        self.adjust(calls=1)

    def charge(self, request: Request, reply: Reply | None, batch: bool = False) -> float | None:
        """Count a call's tokens, guessing high where they are unknown. Returns an exact cost."""
        prompt, completion = tokens_used(request, reply)
        if self.price is None:
            share = BATCH_SHARE if batch else 1
            self._own.unpriced_input += prompt * share
            self._own.unpriced_output += completion * share
        cost = dollars(self.price, prompt, completion, batch) if self.price else None
        self.adjust(money=cost or 0)
        exact = reply and reply.prompt_tokens is not None and reply.completion_tokens is not None
        return cost if exact else None

    def adjust(self, calls: int = 0, money: float = 0) -> None:
        self._own.calls += calls
        self._own.dollars += money
        if self._capped or not self._written or time.monotonic() - self._written > _WRITE_SECONDS:
            self.save()

    def close(self) -> None:
        if self._written:
            self._own.finished = True
            # Whatever is stopping the job matters more than this last update.
            with suppress(AuditError):
                self.save()

    def save(self) -> None:
        try:
            if not self._written:
                self._folder.mkdir(parents=True, exist_ok=True)
            # Closed each time, since NFS shows a write to other machines only then.
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666)
            try:
                os.write(descriptor, orjson.dumps(self._own).ljust(_FILE_SIZE))
            finally:
                os.close(descriptor)
        except OSError as error:
            raise cannot_write(self._folder, error) from None
        self._written = time.monotonic()


def tokens_used(request: Request, reply: Reply | None) -> tuple[int, int]:
    """Prompt and reply tokens: the provider's count, an estimate, or with no reply the most."""
    if reply is None:
        return request.prompt_tokens, request.max_tokens
    return (
        request.prompt_tokens if reply.prompt_tokens is None else reply.prompt_tokens,
        len(reply.text) // 3 if reply.completion_tokens is None else reply.completion_tokens,
    )


def _read(path: Path) -> Spend:
    # A read can cross a write, so a file is damaged only if it stays unreadable.
    for _ in range(3):
        try:
            if not (content := path.read_bytes().strip(b"\0 ")):
                return Spend()
            entry = orjson.loads(content)
            return Spend(**{field.name: entry[field.name] for field in fields(Spend)})
        except (ValueError, KeyError, TypeError):
            time.sleep(0.01)
    raise AuditError(f"{path} is damaged. Restore it, or delete it to forget that job's spend.")
