"""Reading grades from a judge that wrote no JSON. An answer that contradicts itself gives none."""

import re
from collections.abc import Sequence

from empathy_audit.judging.forms import Item
from empathy_audit.judging.passages import words

QUOTATION = re.compile(
    r"""["“„«]([^"“”„«»\n]*\w[ :]+[^"“”„«»\n]*\w[^"“”„«»\n]*)["”“»]
    | (?<!\w)['‘](\w(?:[^'’\n]|['’](?=\w))*[ ](?:[^'’\n]|['’](?=\w))+)['’](?!\w)
    | ^[ ]*>(.+)""",
    re.VERBOSE | re.MULTILINE,
)
SECOND_THOUGHTS = re.compile(
    r"""(?: (?<=[.!?,;:}\n—–-]) \W{0,9} | \bbut\ ) (?: (?:but|hmm|oh|though)\W{1,9} )?
        (?: wait | actually | on\ (?:a\ )?(?:second|further|closer|reflection) | correction
          | scratch\ that | re-?reading | then\ again | not\ sure | hard\ to\ say )\b
    | \b(?:I(?:['’]?m|\ am)?|let\ me)\ (?: not\ sure | unsure
          | can(?:no|['’])?t\ (?:tell|say|decide)
          | take\ (?:that|it)\ back | changed?\ my | reconsider | was\ wrong )""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = r"(yes|no|true|false|-?\d{1,9}(?:\.\d{1,9})?)(?: ?(?:/|out of) ?(\d{1,9}))?"
_ENDS = r"(?= *(?:$|[.,;:!}](?!\d)|[-–—(] ?[a-z]))(?!,? (?:or |and )?(?:yes|no|\d+)\b(?! \w))"
_LABELLED = re.compile(
    rf"\b(?:answer|verdict|score|rating)(?: is|s? ?[:=])\s*{_VALUE}{_ENDS}", re.M
)
_ALONE = re.compile(rf"^ *{_VALUE}[.!]? *$", re.M)
_OPENING = re.compile(rf"(?=[a-z]){_VALUE}{_ENDS}", re.M)
_SAID = re.compile(r"\b(yes|no)()(?= *(?:$|[.,;:!)–—]))", re.M)
# A scale that is quoted ("0-2", "0, 1 or 2") is no grade.
_NAMED = r"\b{}\b ?[:=|–—-] ?(?:[Rr]a(?:nk|ting):? )?#?{}(?![\d.]*(?: ?[-–|,] ?| to | or )\d)"
_PLACED = re.compile(r"^ ?(\d+)[.):] ?(?:[Cc]onversation )?([A-Z])\b(?= ?(?:$|[:(–—-]))", re.M)
_CHAIN = re.compile(r"\b[A-Z](?: ?> ?[A-Z]\b)+")


def read_prose(text: str, items: Sequence[Item], said: str) -> dict[str, object]:
    """By item, the one value that the text gives it. `said` are the `words` that were judged."""
    text = re.sub(r"[ \t]+", " ", re.sub(r"""[*_`"'#]""", "", QUOTATION.sub(" (quoted) ", text)))
    text = text.strip()
    if [item.name for item in items] == ["answer"]:
        return _answer(text.lower(), said)
    given = [
        (item.name, _value(found), found.end())
        for item in items
        for found in re.finditer(
            _NAMED.format(item.name, _VALUE), text, re.IGNORECASE if item.name.islower() else 0
        )
    ]
    if not given and items[0].kind == "rank":
        given = [(found[2], found[1], found.end()) for found in _PLACED.finditer(text)]
        for chain in _CHAIN.finditer(text):
            letters = enumerate(re.findall("[A-Z]", chain[0]), 1)
            given += [(letter, str(place), chain.end()) for place, letter in letters]
    values: dict[str, object] = {name: value for name, value, _ in given}
    agreed = all(values[name] == value for name, value, _ in given)
    if not given or not agreed or SECOND_THOUGHTS.search(text, max(end for *_, end in given)):
        return {}
    for item in (item for item in items if item.evidence == "sentences"):
        listed = re.findall(rf"\b{item.name} ?sentences ?[:=] ?\[([^\]]*)\]", text, re.IGNORECASE)
        values[item.evidence_key] = re.findall(r"\d{1,9}", "".join(listed[-1:]))
    return values


def _answer(text: str, said: str) -> dict[str, object]:
    """The answer to a single question, if it opens or closes the text.

    An answer in the middle does not count by itself, because it may be about one sentence only.
    """
    labelled = [found for found in _LABELLED.finditer(text) if words(found[0]) not in said]
    stated = [*labelled, *_ALONE.finditer(text), *filter(None, [_OPENING.match(text)])]
    last_line = text.rfind("\n") + 1
    outer = [found for found in stated if not found.start() or found.end() > last_line]
    if not outer or SECOND_THOUGHTS.search(text, max(found.end() for found in outer)):
        return {}
    values = set(map(_value, stated))
    if values <= {"yes", "no"}:
        values.update(map(_value, _SAID.finditer(text)))
    return {"answer": values.pop()} if len(values) == 1 else {}


def _value(found: re.Match[str]) -> str:
    return f"{found[1]}/{found[2]}" if found[2] else found[1]
