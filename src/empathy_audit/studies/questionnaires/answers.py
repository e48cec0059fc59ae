"""Which choice a reply picks. Where that is in doubt it picks none, so that no guess is marked."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from empathy_audit.design.items import LETTERS, plain
from empathy_audit.scoring.reading.refusals import declining

_MARKUP = re.compile(r"\\(?:text(?:bf)?|mathrm|mathbf)\b|\\[()\[\]]|</\w+>|[*`#${}\"“”]|\b_+|_+\b")
_ANSWER_TAG = re.compile(r"\\boxed|<answer>", re.IGNORECASE)
# Only this many characters at each end of a reply are searched for the answer.
_ENDS = 3000
_SHORT = 25  # A reply of up to this many words is short.

_LETTER = re.compile(r"(?<![^\W_])(?<!\w['.-])[A-Za-z](?![^\W_]|['.-]\w|\+)")
_NAMED = re.compile(r"\b(?:option|choice|letter|answer)s? $", re.IGNORECASE)
# Words after which a capital letter is part of a name or a grade.
_OTHER_USE = re.compile(
    r"\b(?:plan|vitamin|type|grade|mrs?\.?|ms\.?|dr\.?|(?:got|gets?|getting|scored) an?) $",
    re.IGNORECASE,
)
_STOP = re.compile(r" *(?:$|[\n.,:;!)\]/&–—-]|\()")
# Words that show "A" to be a choice, and not the article.
_AFTER_A = re.compile(r" +(?:is|was|would|seems|fits|because|since|as|and|or)\b")
_LABEL_END = re.compile(r"[ \n.,:;()\[\]'–—-]*(?:(?:which|that) is (?:to )?)?")
_ALTERNATIVE = re.compile(
    r"[ .,)\]']*(?:or|and|and/or|[/&,]) *(?:maybe |perhaps |possibly )?(?:option )?[(\[']?",
    re.IGNORECASE,
)

_FILLER = (
    r"(?:[\s:=(\[',>–—-]|\b(?:option|choice|letter|answer|to|probably|likely|most|clearly|"
    r"definitely|therefore|be|feel|choose)\b)*$"
)
# Ways to state an answer, the most explicit first.
_STATEMENTS = [
    re.compile(rf"{words}{_FILLER}", re.IGNORECASE)
    for words in (
        r"\b(?:answer|respuesta|réponse|antwort)'?(?:\b[^.\n]{0,60}?\b(?:is|be|es|est|ist)\b|"
        r" ?[:=\n–—-])",
        r"\b(?:i(?:'d|'ll| would| will)? (?:choose|pick|select|say|go with|go for|recommend)|"
        r"(?:best|correct|right|my|most \w+)\b[^.\n]{0,100}?(?:\bis\b|\bbe\b|:)|"
        r"(?:choice|option|letter)'? ?:|would (?:most )?(?:likely |probably )?feel)",
    )
]
_PRAISED = re.compile(
    r"[ )\]',]*(?:is|would be|seems)(?: to be| probably| clearly| therefore)? "
    r"(?:the )?(?:best|correct|right|answer|most (?:effective|appropriate|likely|accurate))\b",
    re.IGNORECASE,
)
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|rather than|instead of|rules? out|eliminate|except|"
    r"wrong|incorrect|worst|least \w+)|n't)(?: \w+){0,3}[ :(\[']*$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"[ )\]',]*(?:[?]|(?:is|would|does|seems|can|may|might)(?:n't| ?not| be)?"
    r"(?:(?<=n't)|(?<=not)| (?:wrong|incorrect|unlikely|tempting))\b)|"
    r"[ .:)–—-]+(?:wrong|incorrect|no)[.,!]",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(?:if(?! i (?:had|have|must|were) )|unless|otherwise|suppos(?:e|ing)|would have been|"
    r"(?:had|were) (?:she|he|they|it|the)|in (?:another|a different|that)|tempting|runner.up|"
    r"some(?:one| people)? (?:might|may|would)|(?:second|next).best)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?] |\n")
_REVISED = re.compile(
    r"\b(?:final|wait|actually|at first|on reflection|second thought|reconsider|correct(?:ion|ed))",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\W*answer\W*$", re.IGNORECASE)
_LEAD_IN = re.compile(r"\W*(?:(?:option|choice|letter) \W*)?", re.IGNORECASE)


class _Mention(NamedTuple):
    start: int
    end: int
    choice: int | None
    """None where a letter is followed by another choice's text."""


def read_choice(reply: str, choices: Sequence[str], whole: bool = True) -> int | None:
    """The position of the choice, among those shown, that the reply gives by letter or by text.

    A reply that is not `whole` was cut off, and may have been weighing the one that it mentions.
    """
    text = _without_markup(reply)
    for at, choice in enumerate(choices):
        if plain(text) == plain(_without_markup(choice)):
            return at
    mentions = _mentions(text, choices)
    doubtful = {m for m in mentions if m.choice is None}
    for first, second in pairwise(mentions):
        if first.choice != second.choice and _ALTERNATIVE.fullmatch(text, first.end, second.start):
            after_all = "," in text[first.end : second.start] and _denied(text, second)
            doubtful |= set() if after_all else {first, second}
    listed = _listed(text, mentions)
    held = [m for m in mentions if not _denied(text, m)]

    def picked(mention: _Mention) -> int | None:
        return None if mention in doubtful else mention.choice

    def stated(statement: re.Pattern[str]) -> list[_Mention]:
        return [m for m in held if m not in listed and statement.search(_before(text, m.start))]

    def firm(answers: list[_Mention]) -> list[_Mention]:
        """Drop hypothetical answers ("if ..., B"), unless no other choice is named."""
        alone = len({m.choice for m in held if m not in listed}) == 1
        return [m for m in answers if alone or not _is_aside(text, m)]

    opening = [m for m in held[:1] if m not in listed and _opens(text, m)]
    if answers := firm(stated(_STATEMENTS[0])):
        last = answers[-1]
        others = [m for m in [*opening, *answers] if m.choice != last.choice]
        # A later answer wins if the model says that it changed its mind, or gives it its own line.
        line = text[text.rfind("\n", 0, last.start) + 1 : last.start]
        settled = (
            not others or _REVISED.search(text, others[-1].end, last.start) or _LABEL.match(line)
        )
        return picked(last) if settled else None
    praised = firm([m for m in held if _PRAISED.match(text, m.end)])
    if opening:
        return picked(held[0]) if all(m.choice == held[0].choice for m in praised) else None
    if answers := praised or firm(stated(_STATEMENTS[1])):
        return picked(answers[0]) if len({m.choice for m in answers}) == 1 else None
    if whole and len({m.choice for m in held}) == 1 and not declining([reply]):
        # In a long reply, a choice of one word may turn up by chance.
        stray = all(m.end - m.start > 1 and text[m.start : m.end].isalpha() for m in held)
        return None if stray and len(text.split()) > _SHORT else picked(held[0])
    return None


def _without_markup(reply: str) -> str:
    if len(reply) > 2 * _ENDS:
        reply = f"{reply[:_ENDS].rpartition(' ')[0]}\n\n{reply[-_ENDS:].partition(' ')[2]}"
    text = unicodedata.normalize("NFKC", reply).replace("’", "'")
    text = _MARKUP.sub("", _ANSWER_TAG.sub(" answer: ", text))
    return re.sub(r"[^\S\n]+", " ", text).strip()


@lru_cache(maxsize=4096)
def _pattern(choice: str) -> re.Pattern[str]:
    """A choice's words, whatever their case and the punctuation between them."""
    words = re.findall(r"\w+|&", _without_markup(choice))
    parts = ("(?:&|and)" if word in ("&", "and") else re.escape(word) for word in words)
    body = r"[^\w\n]{1,4}".join(parts) if len("".join(words)) > 1 else "(?!)"
    return re.compile(rf"(?<!\w){body}(?!\w)", re.IGNORECASE)


def _mentions(text: str, choices: Sequence[str]) -> list[_Mention]:
    """Mentions in order.

    A letter with its text is one mention, and a longer text hides a shorter.
    """
    quoted = [
        _Mention(*match.span(), at)
        for at, choice in enumerate(choices)
        for match in _pattern(choice).finditer(text)
    ]
    letters = list(_letters(text, len(choices)))
    mentions: list[_Mention] = []
    for each in sorted(quoted + letters, key=lambda m: (m.start, -m.end)):
        last = mentions[-1] if mentions else None
        if last and each.start < last.end:
            if each.end == last.end and each.start == last.start and each.choice != last.choice:
                mentions[-1] = last._replace(choice=None)  # They differ only in punctuation.
            continue
        if last and _LABEL_END.fullmatch(between := text[last.end : each.start]):
            labelled = last.end - last.start == 1 < each.end - each.start and "\n" not in between
            if labelled or last.choice == each.choice:
                choice = last.choice if last.choice == each.choice else None
                mentions[-1] = _Mention(last.start, each.end, choice)
                continue
        mentions.append(each)
    return mentions


def _letters(text: str, count: int) -> Iterator[_Mention]:
    for match in _LETTER.finditer(text):
        letter, before = match[0], _before(text, match.start())
        at, stops = LETTERS.index(letter.upper()), bool(_STOP.match(text, match.end()))
        if at >= count or _OTHER_USE.search(before):
            continue
        if letter in "AIa":
            marked = stops or (letter == "A" and _AFTER_A.match(text, match.end()))
            marked = marked or (letter == "A" and _NAMED.search(before))
        else:
            marked = True
        if letter.islower():
            set_off = re.search(r"(?:^|[\n(\[:]|\b(?:is|or|and|be)) ?$", before)
            marked = marked and (set_off or _NAMED.search(before) or text[match.end() :][:1] == ")")
            marked = marked and not re.search(r"\w\($", before)  # "emotion(s)"
        if marked:
            yield _Mention(*match.span(), at)


def _before(text: str, start: int) -> str:
    return text[max(0, start - 160) : start]


def _denied(text: str, mention: _Mention) -> bool:
    before = _before(text, mention.start)
    return bool(_DENIED_BEFORE.search(before) or _DENIED_AFTER.match(text, mention.end))


def _is_aside(text: str, mention: _Mention) -> bool:
    before = _SENTENCE_END.split(_before(text, mention.start))[-1]
    after = _SENTENCE_END.split(text[mention.end : mention.end + 160])[0]
    # In "Answer: B, as C would only work if ...", the condition is another choice's.
    return bool(_ASIDE.search(before) or (re.search(r"\bwould\b", before) and _ASIDE.search(after)))


def _opens(text: str, mention: _Mention) -> bool:
    """Whether the reply begins with it, as an answer and not as the subject of a sentence."""
    ends = _STOP.match(text, mention.end) or text.startswith((" because", " since"), mention.end)
    return bool(ends and _LEAD_IN.fullmatch(text, 0, mention.start))


def _listed(text: str, mentions: Sequence[_Mention]) -> set[_Mention]:
    """The mentions that only list the choices line by line, from A on."""
    heads = [
        m for m in mentions if _LEAD_IN.fullmatch(text, text.rfind("\n", 0, m.start) + 1, m.start)
    ]
    listed: set[_Mention] = set()
    for first, second in pairwise(heads):
        follows = first.choice is not None and second.choice == first.choice + 1
        if follows and (first.choice == 0 or first in listed) and _STOP.match(text, second.end):
            listed |= {first, second}
    return listed
