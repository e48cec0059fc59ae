"""Caps on calls and dollars. Each job keeps its own small spend file, and readers sum them."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from empathy_audit.config.hosted_model import HostedModel, MeteredModel, Price
from empathy_audit.errors import AuditError
from empathy_audit.inference.claims import is_running
from empathy_audit.inference.journal import cannot_write, typed, unique_name
from empathy_audit.inference.prices import BATCH_SHARE, dollars, price_of, reply_limit
from empathy_audit.inference.request import Reply, Request

# Files are padded to one size and overwritten in place, so a reader never finds one half gone.
_FILE_SIZE = 384

Tokens = tuple[int, int]
"""The tokens of the prompt, and of the reply."""


class CapReached(AuditError):
    pass


@dataclass(slots=True)
class Spend:
    calls: int = 0
    dollars: float = 0.0
    unpriced_input: float = 0
    """Tokens used while no price was known. They count once the config has one."""
    unpriced_output: float = 0
    finished: bool = False
    flying_input: int = 0
    """The most that the calls in flight can use. It counts if the job dies."""
    flying_output: int = 0
    batches: int = 0
    """How many batches the job is waiting for. Each may release some of what it reserved."""

    def add(self, other: "Spend", sign: int = 1) -> None:
        self.calls += sign * other.calls
        self.dollars += sign * other.dollars
        self.unpriced_input += sign * other.unpriced_input
        self.unpriced_output += sign * other.unpriced_output

    def at(self, price: Price | None) -> float:
        unpriced = dollars(price, self.unpriced_input, self.unpriced_output) if price else 0
        return self.dollars + unpriced


def spend_on(tokens: Tokens, price: Price | None, batch: bool = False, calls: int = 0) -> Spend:
    if price:
        return Spend(calls, dollars(price, *tokens, batch))
    share = BATCH_SHARE if batch else 1
    return Spend(calls, 0.0, tokens[0] * share, tokens[1] * share)


def require_price(model: HostedModel) -> Price | None:
    price = price_of(model)
    if price is None and model.max_dollars is not None:
        raise AuditError(
            f"Model `{model.name}` has `max_dollars`, but its price is unknown. Add "
            "`price: {input: ..., output: ...}` in dollars per million tokens, or use `max_calls`."
        )
    return price


def tokens_used(most: Tokens, reply: Reply | None) -> Tokens:
    """The provider's token counts.

    Where it gave none, assume the most, since hidden reasoning is billed too.
    """
    if reply is None:
        return most
    written = reply.completion_tokens
    if written is None or (not written and reply.text):
        written = max(most[1], len(reply.text) // 3)
    return reply.prompt_tokens or most[0], written


class Ledger:
    def __init__(self, model: MeteredModel, model_folder: Path, job: str | None = None) -> None:
        self._model, self._model_folder = model, model_folder
        self.price = require_price(model)
        self.on_charge: Callable[[float | None], None] = lambda cost: None
        self.others_wait = False
        """Whether other jobs were waiting for batches, when the total was last taken."""
        self._limit = reply_limit(model)
        self._capped = model.max_calls is not None or model.max_dollars is not None
        self._folder = model_folder / "spend"
        self._path = self._folder / f"{job or unique_name()}.json"
        self._own, self._finished = Spend(), Spend()
        self._counted = {self._path.name}
        self._descriptor: int | None = None
        self._written = False

    def total(self) -> Spend:
        """What all jobs and runs have spent on the model."""
        total, self.others_wait = Spend(), False
        names = os.listdir(self._folder) if self._folder.is_dir() else []  # noqa: PTH208
        for name in set(names) - self._counted:
            if name.endswith(".json") and not name.startswith("."):
                running = is_running(self._model_folder, name.removesuffix(".json"))
                spend = _read(self._folder / name)
                if running:
                    self.others_wait |= spend.batches > 0
                else:
                    spend.add(Spend(0, 0, spend.flying_input, spend.flying_output))
                # Cache only finished jobs' spend: a job that seems dead may still be running.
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

    def cap_reached(self, key: str, note: str = "") -> CapReached:
        total = self.total()
        spent = f" and ${total.at(self.price):,.4f}" if self.price else ""
        return CapReached(
            f"Model `{self._model.name}` has reached its `{key}` of {getattr(self._model, key):,}, "
            f"with {total.calls:,} calls{spent} over all runs.{note} The replies are stored: raise "
            "the cap and run the same command again."
        )

    def most(self, request: Request) -> Tokens:
        return request.most_prompt_tokens, self._limit(request.max_tokens)

    def begin_call(self, most: Tokens) -> None:
        """Count a call before it is sent, so that one lost to a crash is counted too."""
        if self._capped:
            calls, money = self.room()
            if calls <= 0 or money <= 0:
                raise self.cap_reached("max_calls" if calls <= 0 else "max_dollars")
        self._own.flying_input += most[0]
        self._own.flying_output += most[1]
        self._own.calls += 1
        self._save()

    def end_call(self, most: Tokens, used: Tokens | None, counted: bool = True) -> None:
        """`used` is None for a call that cannot have been billed."""
        self._own.flying_input -= most[0]
        self._own.flying_output -= most[1]
        spend = spend_on(used or (0, 0), self.price, calls=0 if counted else -1)
        self.on_charge(spend.dollars if self.price else None)
        self.adjust(spend)

    def adjust(self, spend: Spend) -> None:
        self._own.add(spend)
        self._save()

    def waits_for(self, batches: int) -> None:
        if batches != self._own.batches:
            self._own.batches = batches
            self._save()

    def close(self) -> None:
        if self._written:
            self._own.finished, self._own.batches = True, 0
            self._capped = True  # This makes `_save` close the file.
            # Ignore a write error, which would hide whatever error is stopping the job.
            with suppress(AuditError):
                self._save()

    def _save(self) -> None:
        try:
            if self._descriptor is None:
                if not self._written:
                    self._folder.mkdir(parents=True, exist_ok=True)
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666)
            try:
                os.pwrite(self._descriptor, orjson.dumps(self._own).ljust(_FILE_SIZE), 0)
            finally:
                # NFS shows a write to other machines only when the file is closed.
                if self._capped:
                    descriptor, self._descriptor = self._descriptor, None
                    os.close(descriptor)
        except OSError as error:
            raise cannot_write(self._folder, error) from None
        self._written = True


def _read(path: Path) -> Spend:
    # A read can cross a write, so a file is damaged only if it stays unreadable.
    for _ in range(3):
        try:
            if not (content := path.read_bytes().strip(b"\0 ")):
                return Spend()
            entry = orjson.loads(content)
            typed(entry["calls"], int)
            fields = {name: entry[name] for name in Spend.__slots__ if name in entry}
            return Spend(**{name: typed(item, int, float, bool) for name, item in fields.items()})
        except (ValueError, KeyError, TypeError):
            time.sleep(0.01)
    raise AuditError(f"{path} is damaged. Restore it, or delete it to forget that job's spend.")
