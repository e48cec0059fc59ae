"""Finding the verdicts that release 990fc00 stored.

A judge is shown a reply's numbered sentences, and its verdict is stored under that text. That
release cut some replies into other sentences, so its request is rebuilt here, and used wherever the
store has the answer. Nothing in this file may change.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from empathy_audit.config.models import AskedModel
from empathy_audit.inference.ask import load_steps
from empathy_audit.inference.request import Request
from empathy_audit.inference.store import Store
from empathy_audit.scoring.sentences import split_sentences

_BOUNDARY = re.compile(
    r"""\n
    | (?<![.!?…]) (?<!\b[DM]r) (?<!\bMs) (?<!\bMrs) (?<!\be\.g) (?<!\bi\.e) (?<!\bvs)
      [.!?…]++ ["'”’)\]*_]*+ (?=\s)
    | (?<=[a-z]{2}) [.!?] (?=[A-Z][a-z\s'’])
    | [\u3002\uff01\uff1f]""",
    re.VERBOSE,
)
_LIST_MARK = re.compile(r"\s*(?:[-*•>#]+\s+|[*#]*\s*\d{1,2}[.)](?:\s+|$))*")


def judged_sentences(
    judge: AskedModel,
    request: Callable[[str, Sequence[str]], Request],
    pairs: Sequence[tuple[str, str]],
) -> list[list[str]]:
    """For each story and reply, the sentences to show in the `request` for a story and those."""
    now = [split_sentences(reply) for _, reply in pairs]
    then = {n: own for n, (_, reply) in enumerate(pairs) if (own := _as_then(reply)) != now[n]}
    if then:
        with Store(judge) as store:
            steps = load_steps(store, [request(pairs[n][0], own) for n, own in then.items()])
            for (n, own), step in zip(then.items(), steps, strict=True):
                now[n] = own if store.get(step) else now[n]
    return now


def _as_then(text: str) -> list[str]:
    ends = [match.end() for match in _BOUNDARY.finditer(text)]
    sentences: list[str] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        mark = _LIST_MARK.match(text, start, end)
        piece = text[mark.end() if mark else start : end].strip()
        if re.search(r"[^\W\d_]", piece):
            sentences += _shortened(piece)
    return sentences or list(_shortened(text.strip()))


def _shortened(piece: str) -> Iterator[str]:
    if len(piece) <= 500 and len(piece.split()) <= 60:
        yield from [piece] if piece else []
        return
    words = list(re.finditer(r"\S{1,100}", piece))
    size = -(-len(words) // (max(len(words) // 60, len(piece) // 500) + 1))
    for start in range(0, len(words), size):
        part = words[start : start + size]
        yield piece[part[0].start() : part[-1].end()]
