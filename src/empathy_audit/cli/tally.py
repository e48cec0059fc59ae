"""How far a run has come: its steps, calls, dollars and time left."""

from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path

from empathy_audit.cli.job_state import JobState
from empathy_audit.inference.progress import duration

# Time left is estimated from the recent rate, since models and tasks differ in speed.
_RATE_SECONDS = 180
_CALLS_FOR_A_RATE = 10


@dataclass
class Job:
    rule: str
    label: str
    log: str
    file: Path
    state: JobState = field(default_factory=JobState)
    running: bool = True

    @property
    def is_sized(self) -> bool:
        """A job knows how many calls it needs only once it has read the store."""
        return self.state.total_calls > 0 or not self.running


class Tally:
    def __init__(self) -> None:
        self.planned: Counter[str] = Counter()
        """The number of jobs of each rule."""
        self.jobs: list[Job] = []
        self.steps_done = 0
        self._counts: deque[tuple[float, int]] = deque()

    @property
    def calls(self) -> int:
        return sum(job.state.calls for job in self.jobs)

    def spend(self) -> str:
        priced = [job.state.dollars for job in self.jobs if job.state.dollars is not None]
        if not (dollars := sum(priced)):
            return ""
        unpriced = any(job.state.calls and job.state.dollars is None for job in self.jobs)
        amount = f"${dollars:,.2f}" if dollars >= 0.1 else f"${dollars:.4f}"
        return f"{amount} spent" + (" where the price is known" if unpriced else "")

    def expected_calls(self) -> tuple[int, bool] | None:
        """The run's total of calls and whether it is exact, or None while nothing is known of it.

        Jobs that have not started are assumed to be as large as their rule's earlier jobs.
        """
        total, exact = 0.0, True
        for rule, planned in self.planned.items():
            sizes = [
                job.state.total_calls for job in self.jobs if job.rule == rule and job.is_sized
            ]
            if not sizes and rule in ("ask", "infer_local"):
                return None
            if any(sizes):
                total += sum(sizes) * max(1, planned / len(sizes))
                exact &= len(sizes) >= planned
        return round(total), exact

    def line(self, now: float) -> str:
        parts, calls = [f"{self.steps_done} of {self.planned.total()} steps"], self.calls
        total, exact = self.expected_calls() or (0, False)
        if calls < total:
            parts.append(f"{calls:,} of {'' if exact else 'about '}{total:,} calls")
        elif calls:
            parts.append(f"{calls:,} calls")
        parts.append(self.spend())
        if calls < total and (rate := self._rate(now, calls)):
            parts.append(f"about {duration((total - calls) / rate)} of calls left")
        return ", ".join(filter(None, parts))

    def _rate(self, now: float, calls: int) -> float:
        counts = self._counts
        # Leave the wait for the first reply, while a model loads, out of the rate.
        if len(counts) == 1 and counts[0][1] == calls:
            counts.clear()
        counts.append((now, calls))
        while len(counts) > 2 and now - counts[1][0] > _RATE_SECONDS:
            if calls - counts[1][1] < _CALLS_FOR_A_RATE:
                break
            counts.popleft()
        then, before = counts[0]
        return (calls - before) / (now - then) if calls - before >= _CALLS_FOR_A_RATE else 0
