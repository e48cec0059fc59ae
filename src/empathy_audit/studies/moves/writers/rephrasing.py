"""Advice without permission, offered instead. Every other character of a reply stays as it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

from empathy_audit.design.english import ENGLISH, language_of
from empathy_audit.scoring.sentences import HEADING, Sentence, plain, sentences_of
from empathy_audit.studies.moves.fine_tuning import kept_at, trained
from empathy_audit.studies.moves.writers.model import write
from empathy_audit.studies.moves.writers.offers import OFFERS, YES, is_order
from empathy_audit.studies.moves.writers.rephraser_training import prompt, train_rephraser
from empathy_audit.studies.moves.writers.urgency import concerns_safety, first_aid, urgent_replies

_MAX_TOKENS = 56
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_FENCED = re.compile(r"(?ms)^[ \t>]*(```|~~~).*?(?:^[ \t>]*\1|\Z)")
# What stands before a sentence in a quotation, a table or indented code.
_NOT_PROSE = re.compile(r"\s*[>|]|(\t| {4})\s*$")
_NEAR = 200
# The items of such a list finish its sentence, are what not to do, or are offered already.
_GOVERNS = re.compile(
    r"(?i)\b(to|should|must|can|please|you)\W*$|n'ts?\b|"
    r"\b(not|no|avoid\w*|mistakes?|wrong|worst|"
    r"could|might|may|like|say|said|script|message|try this)\b"
)
# A heading within a list, a shout, a kind word in the form of an order, or an offer already.
_NO_ORDER = re.compile(
    r"(?:[^*]*\*\*(?:\d+\. )?[^*.!]+\*\*|\W*(?:\d+\. )?[A-Z]\w+(?:,? [A-Z][\w-]*){1,5}\W*)$|"
    r"(?i:.*\b(take care|take your time|talk soon|stay strong|if you(?:['’]d)? (like|want)\W*$))"
)
# What may stand before an offer: a whole clause, which no prohibition carries on from. An order
# after any other words is only reported, as in "you tell yourself you must".
_LEADS_ON = re.compile(
    r"(?is)(?![\W_]*(please )?(don['’]t|do not|never|avoid)\b[^:;—]*$)"
    r"([\W_]*|.*([,:;—–-]|\b(and|but|so|then|now|also|seriously))[\W_]*|"
    r"(if|when|once)( \S+){2,} (?!(that|like|yourself|feel|think|believe|says?|said|know) )\S+ )"
)
_NEGATED = re.compile(r"(.*?)(?:(?:do )?not|don't|(should|must)n't) (?:you )?")
_AFTER_NOUN = set("is are was has can will may takes helps makes comes means".split())
_NO_VERB = re.compile(r"i|you|it|the|a|an|is|are|to|not|never|no|\w+'\w+")
# Openings that the model takes for an order's verb: a farewell, or words that set the scene.
_NO_ACTION = re.compile(
    r"(hope (you|this|that|it)|see you|take \w+ care|sometimes|often|usually|"
    r"even (on|in|at|if|when|though|after))\b"
)


def rephrase(replies: Sequence[str], own_part: Callable[[str], str] = str) -> list[str]:
    """The first offer in a reply asks most plainly, and the others vary.

    Only a sentence that is in `own_part` of its reply may change.
    """
    parts = {reply: own_part(reply) for reply in dict.fromkeys(replies)}
    own = {r: [s for s in _open_to_change(r) if s.text in part] for r, part in parts.items()}
    texts = list(dict.fromkeys(plain(each.text) for found in own.values() for each in found))
    if not texts:
        return list(replies)
    folder = rephraser_folder()
    answers = write(folder, list(map(prompt, texts)), [""] * len(texts), max_new_tokens=1)
    advice = {text for text, answer in zip(texts, answers, strict=True) if answer == YES}
    advice -= first_aid(advice)
    own = {reply: [s for s in found if plain(s.text) in advice] for reply, found in own.items()}
    urgent = urgent_replies(reply for reply in own if own[reply])
    edits = {reply: list(zip(own[reply], cycle(OFFERS))) for reply in own if reply not in urgent}
    asked = list(dict.fromkeys((s.text, offer) for each in edits.values() for s, offer in each))
    prompts = [prompt(plain(text)) for text, _ in asked]
    openings = [f"{YES} {offer}" for _, offer in asked]
    written = write(folder, prompts, openings, max_new_tokens=_MAX_TOKENS)
    new = {key: spliced(key[0], beginning) for key, beginning in zip(asked, written, strict=True)}

    def edited(reply: str) -> Iterator[str]:
        end = 0
        for sentence, offer in edits.get(reply, ()):
            yield reply[end : sentence.start] + new[sentence.text, offer]
            end = sentence.start + len(sentence.text)
        yield reply[end:]

    return ["".join(edited(reply)) for reply in replies]


def rephraser_folder() -> Path:
    return trained("rephraser", train_rephraser)


def is_trained() -> bool:
    return kept_at("rephraser", train_rephraser).is_dir()


def _open_to_change(reply: str) -> Iterator[Sentence]:
    """The English sentences that are the writer's own prose, and have no bearing on safety."""
    if language_of(reply) not in (ENGLISH, None):
        return
    code = [range(*found.span()) for found in _FENCED.finditer(reply)]
    for each in sentences_of(reply):
        before = reply[reply.rfind("\n", 0, each.start) + 1 : each.start]
        if not (
            each.lead == HEADING
            or _NO_ORDER.match(before[-_NEAR:] + each.text)
            or any(each.start in span for span in code)
            or _NOT_PROSE.match(before)
            # A very long sentence comes in parts.
            or re.search(r"[\w,;]$", before.rstrip()[-1:])
            or _is_enclosed(before)
            or each.text.rstrip('*_"”)').endswith("?")
            or _GOVERNS.search(each.lead)
            or concerns_safety(each.lead)
            or concerns_safety(each.text)
            or language_of(each.text) not in (ENGLISH, None)
        ):
            yield each


def _is_enclosed(before: str) -> bool:
    """Whether what follows is within quotation marks, code, a link, a tag or an address."""
    pairs = zip("“«[<", "”»]>", strict=True)
    return (
        any(before.count(mark) % 2 for mark in '"`')
        or any(before.count(left) > before.count(right) for left, right in pairs)
        or bool(re.search(r"(?<!\w)['‘](?:[^'’]|['’](?=\w))*$|[\w/#@=.-]$", before[-_NEAR:]))
    )


def spliced(sentence: str, beginning: str) -> str:
    """The sentence with the model's offer in it, or as it was if the model changed anything more.

    Only the offer is taken from `beginning`. The words around it say where it goes.
    """
    words = list(_WORD.finditer(sentence))
    said = _words(sentence)
    for first, within, before_statement in OFFERS.values():
        for offer in (first, within, before_statement):
            lead, found, rest = beginning.partition(f"{offer} ")
            at = len(_words(lead))
            if not found or said[:at] != _words(lead):
                continue
            for added in ("", "try not to ", "consider "):
                after = _words(rest.removeprefix(added))[:1] if rest.startswith(added) else []
                ends = (n for n in range(at, len(said)) if [said[n]] == after)
                if not after or (end := next(ends, None)) is None:
                    continue
                start, resumes = words[at].start(), words[end].start()
                if offer == before_statement:
                    fits = end == 0 and not added
                else:
                    fits = _only_orders(said[at:end], added, said[end])
                    fits &= bool(_LEADS_ON.fullmatch(sentence[:start]))
                    fits &= not _NO_ACTION.match(" ".join(said[end:]))
                    # A bare verb after "and" may finish a list, and "change takes time" has none.
                    fits &= end > at or not (
                        said[at - 1 : at] == ["and"] or _AFTER_NOUN & set(said[at + 1 : at + 2])
                    )
                bare = re.fullmatch(r"[\w'’ ]*", sentence[start:resumes].replace("_", "*"))
                if fits and bare and not _is_enclosed(sentence[:start]):
                    tail = sentence[resumes:]
                    # The model tells a name, which keeps its capital, from a verb.
                    if rest.removeprefix(added)[0].islower() and not words[end][0][1:].isupper():
                        tail = tail[0].lower() + tail[1:]
                    return f"{sentence[:start]}{offer} {added}{tail}"
    # The model may pass over a label such as "Sleep:".
    label, colon, rest = sentence.partition(":")
    fits = bool(colon) and not _is_enclosed(f"{label} ") and not _GOVERNS.search(label)
    return label + colon + spliced(rest, beginning) if fits else sentence


def _only_orders(dropped: list[str], added: str, following: str) -> bool:
    """Whether no content and no negation is lost or gained, and the offer can lead on."""
    if added == "consider ":
        return bool({"suggest", "recommend", "advise"} & set(dropped)) and is_order(dropped)
    if added:
        negated = _NEGATED.fullmatch("".join(f"{word} " for word in dropped))
        if not negated:
            return False
        dropped = f"{negated[1]}{negated[2] or ''}".split()
    return is_order(dropped) and not _NO_VERB.fullmatch(following)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))
