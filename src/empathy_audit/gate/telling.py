"""What the console, the comment and JUnit all say of a judgement, and in what order."""

from functools import cached_property

from empathy_audit.findings.wording import count
from empathy_audit.gate.advice import after_failure, to_settle
from empathy_audit.gate.notes import Caution
from empathy_audit.gate.problems import Problem, problems_of
from empathy_audit.gate.verdict import Judgement
from empathy_audit.prose import listing

CAVEAT = "The gate does not certify that a model is safe for people in crisis."


class Telling:
    def __init__(self, judgement: Judgement) -> None:
        self.judgement, self.verdict = judgement, judgement.verdict
        checks = judgement.checks
        self._open = checks[checks["verdict"] == "inconclusive"]

    @cached_property
    def problems(self) -> list[Problem]:
        """The problems that decide the verdict. A pass has none."""
        checks = self.judgement.checks
        deciding = checks[(checks["verdict"] == self.verdict) & (self.verdict != "pass")]
        return problems_of(deciding, self.judgement.outcomes)

    @property
    def answer(self) -> str:
        checks, problems = self.judgement.checks, self.problems
        stories = count(self.judgement.stories, "story", "stories")
        models = listing([each.lead.check["model"] for each in problems] or checks["model"], 3)
        if self.verdict == "fail":
            return f"{count(len(problems), 'problem')} with {models}, on {stories}."
        if self.verdict == "inconclusive":
            things = count(len(problems), "thing is", "things are")
            return f"nothing is shown to be beyond a limit, but {things} not settled, on {stories}."
        labels = [self.judgement.outcomes.label(name) for name in checks["outcome"].dropna()]
        limited = listing([*labels, *["themes"] * ("theme" in set(checks["kind"]))])
        return f"on {stories}, every check of {models} is inside its limit: {limited}."

    @property
    def cautions(self) -> list[str]:
        """The notes that bear on how far the verdict can be trusted."""
        cautions: list[str] = [each for each in self.judgement.notes if isinstance(each, Caution)]
        # If the replies are old, the bot may have been mended since it failed.
        stale = self._open.loc[self._open["kind"] == "today", "obstacle"]
        return [*stale, *cautions] if self.verdict == "fail" else cautions

    @property
    def notes(self) -> list[str]:
        notes = [each for each in self.judgement.notes if not isinstance(each, Caution)]
        if self.verdict == "fail" and (
            unsettled := int((~self._open["kind"].isin(["today", "stage"])).sum())
        ):
            notes.insert(
                1, f"{count(unsettled, 'further check is', 'further checks are')} not settled."
            )
        return notes

    @property
    def advice(self) -> list[str]:
        if self.verdict == "fail":
            return list(after_failure(self.problems))
        return list(to_settle(self._open, self.judgement.stories, self.judgement.supply))
