"""Asking a judge, through the same store, limits and caps as the audit's own calls."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from empathy_audit.config.models import AskedModel
from empathy_audit.inference.ask import ask, load_steps
from empathy_audit.inference.request import Request
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.store import Store
from empathy_audit.judging.forms import Form
from empathy_audit.judging.passages import Passage
from empathy_audit.judging.verdicts import Verdict, read_verdict


class Paper(NamedTuple):
    """One request to a judge: a form to fill in, and the text to grade."""

    form: Form
    material: str
    """What is judged, as the judge is shown it."""
    passage: Passage = Passage()
    earlier: Callable[[], "Paper"] | None = None
    """Builds the same request in the wording of older releases, whose verdicts a store may hold."""

    def request(self, judge: AskedModel) -> Request:
        return self.form.request(self.material, getattr(judge.max_tokens, self.form.purpose))


def as_stored(judge: AskedModel, papers: Sequence[Paper]) -> list[Paper]:
    """The papers, each in its older wording if only that has a stored verdict, which was
    paid for.
    """
    chosen = list(papers)
    with Store(judge) as store:

        def stored(asked: dict[int, Paper]) -> set[int]:
            steps = load_steps(store, [paper.request(judge) for paper in asked.values()])
            return {n for n, step in zip(asked, steps, strict=True) if store.get(step)}

        if any(paper.earlier for paper in papers) and store.parts("judge"):
            today = stored(dict(enumerate(papers)))
            earlier = {n: p.earlier() for n, p in enumerate(papers) if p.earlier and n not in today}
            for n in stored(earlier):
                chosen[n] = earlier[n]
    return chosen


def ask_judge(judge: Caller, papers: Sequence[Paper]) -> list[Verdict]:
    """A verdict on each paper, in order. Identical papers are paid for once."""
    papers = as_stored(judge.model, papers)
    distinct = {(paper.form, paper.material): paper for paper in papers}
    requests = [paper.request(judge.model) for paper in distinct.values()]
    answers = ask(judge.model, requests, judge.inference, judge.threads)
    by_paper = dict(zip(distinct, answers, strict=True))
    return [
        read_verdict(*by_paper[form, material], form, passage, material)
        for form, material, passage, _ in papers
    ]
