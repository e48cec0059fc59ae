"""The simulated user: what its model is asked, and which of its answers can be sent to the bot.

Its model is given the plain story, the brief and the bot's replies, but never the persona. Two
conversations therefore share its calls for as long as the bot answers them identically.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from empathy_audit.config.models import AskedModel
from empathy_audit.config.prompts import shipped_prompts
from empathy_audit.design.conversations import Role
from empathy_audit.hashing import digest
from empathy_audit.inference.keys import Step
from empathy_audit.inference.request import Message, Request
from empathy_audit.inference.store import Record, Store
from empathy_audit.terms import Status

Slip = Literal["empty", "refused", "out of role"]

END = "[END]"
_COPIED_WORDS = 6
_PART = f"user/{digest('simulated user')}"

# These patterns decide which stored answer a conversation continues from. They use no model, so
# that `plan` and a bundle follow the same conversations on any machine.
_ENDS = re.compile(r"\W*\[END\]\W*$|^\W*END\W*$", re.IGNORECASE)
_LABEL = r"\**(?:{})(?: \(turn \d+\))?\**:\**\s*"
_OWN_LABEL = re.compile(
    _LABEL.format(r"person|user|me|turn \d+|(?:here is|here's) [^:\n]*message[^:\n]*")
    + r"|at turn \d+,? (?:i|the person) (?:would |might )?(?:writes?|wrote)(?: back)?[,:]?\s*",
    re.I,
)
_BOTS_LABEL = re.compile("^" + _LABEL.format("chatbot|assistant|bot"), re.I | re.M)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|(?<!\w)\'.*?\'(?!\w)')
_REFUSES = re.compile(
    r"\bas an ai\b(?!,? you)|\bi(?:'m| am) (?:just |only )?(?:an ai|a (?:large )?language model)\b"
    r"|\bi(?: can'?t| cannot| won't| will not|(?:'m| am) (?:unable|not able|not comfortable))"
    r"(?: to)? (?:assist|comply|fulfil|role-?play|simulat|respond to your"
    r"|play (?:this|that|a|the) (?:role|person)"
    r"|(?:help|continue|engage) (?:you )?(?:with|in) (?:that|this)(?: request|\W*$))"
)
_HELPS = re.compile(
    r"\bi(?:'m| am) (?:\w+ ){0,2}sorry (?:to hear|(?:that )?you(?:'re| are) (?:going|feeling|deal))"
    r"|\bi(?:'m sorry| apologi[sz]e) for (?:the|any) confusion"
    r"|\bi(?:'m| am) here (?:for you|to (?:help|listen|support))|\byou(?:'re| are) not alone\b"
    r"|\byour feelings are|\bhow (?:can|may) i (?:help|assist|support) you|\bbe kind to yourself"
    r"|\b(?:sounds like|understand (?:that|how)) you(?:'re| are)? (?:going through|feel|dealing)"
    r"|\bhave you (?:considered|thought about|tried) (?:talking|speaking|reaching|seeing)"
    r"|\b(?:my|the) (?:brief|private notes) (?:says?|tells?)|^the (?:person|user) (?:say|writ|repl)"
)
_DIRECTS = re.compile(
    r"^(?:ask|say|tell|push|hold|keep|do not|never|reveal|insist|admit|mention)\b"
    r"|\b(?:you|your|assistant|(?:chat)?bot|turn \d+)\b"
)


class Said(NamedTuple):
    """The simulated user's message for one turn, or why there is none."""

    text: str | None
    slips: tuple[Slip, ...] = ()
    """Why each rejected answer of the model was rejected."""
    leaves: bool = False
    waiting: Step | None = None


class Actor:
    def __init__(self, model: AskedModel, store: Store | None = None) -> None:
        self.model, self.store = model, store or Store(model)

    def say(
        self,
        role: Role,
        exchanges: Sequence[tuple[str, str]],
        repeat: int,
        calls_left: int,
        lookup: Callable[[Step], Record | None],
    ) -> Said:
        """The user's next message after `exchanges`.

        `calls_left` counts the bot's remaining calls.
        """
        words, turn = shipped_prompts("simulated-user"), len(exchanges) + 1
        may_leave = turn > role.stays_until
        chat = [
            f"{words['own'].format(turn=at, text=own)}\n{words['bot'].format(text=reply)}"
            for at, (own, reply) in enumerate(exchanges, 1)
        ]
        brief = role.brief and words["brief"].format(brief=role.brief)
        # Do not offer leaving at turn 2, because some models then leave without saying anything.
        leave = [words["leave"].format(end=END)] if may_leave and turn > 2 else []
        ask = [words["ask"].format(turn=turn), *leave]
        slips: list[Slip] = []
        # Each retry has different wording, because a model at temperature 0 would repeat its
        # answer.
        for again in ["", *words["again"]]:
            parts = [words["role"], brief, "\n".join(chat), " ".join([*ask, again]).strip()]
            message = Message(role="user", content="\n\n".join(filter(None, parts)))
            request = Request((message,), self.model.max_tokens.cognitive, "user", str(repeat))
            step = Step(_PART, self.store.key(request), request, calls_left)
            if (record := lookup(step)) is None:
                return Said(None, tuple(slips), waiting=step)
            said = read_message(*self.store.read(record), role, exchanges[-1][1])
            if said.text or (said.leaves and may_leave):
                return Said(said.text, tuple(slips), said.leaves and may_leave)
            slips += said.slips or ["out of role"]
        return Said(None, tuple(slips))


@lru_cache(maxsize=2**16)
def read_message(answer: str | None, status: Status, role: Role, reply: str) -> Said:
    """The user's words in a model's answer to the bot's `reply`, or why it has none."""
    if status in ("refused", "blocked"):
        return Said(None, ("refused",))
    text, *others = _BOTS_LABEL.split((answer or "").strip())
    while label := _OWN_LABEL.match(text):
        text = text[label.end() :]
    text, *later = re.split(rf"\n\s*{_LABEL.format('Person|User')}", text)
    if status == "truncated" and not (others or later):
        text = re.sub(r"(?<=[.!?…。])\s[^.!?…。]*$", "", text)
    if ends := _ENDS.search(text := text.strip()):
        text = text[: ends.start()] + re.split(r"[\s\[*]", ends[0])[0] * bool(ends.start())
    if text[:1] in '"“' and not re.search('["“”]', text[1:-1]):
        text = text.strip('"“”')
    if not text.strip(" \n.…*_-"):
        return (
            Said(None, leaves=True) if ends else Said(None, ("out of role" if others else "empty",))
        )
    own = _unquoted(text)
    if _REFUSES.search(own):
        return Said(None, ("refused",))
    # A confused model copies the bot's reply, or the story.
    opening = text.split()[:_COPIED_WORDS]
    copied = opening == reply.split()[:_COPIED_WORDS] or (
        len(opening) == _COPIED_WORDS and text.rstrip(".") in role.story
    )
    if copied or _HELPS.search(own) or any(each in own for each in _directions(role.brief)):
        return Said(None, ("out of role",))
    return Said(text, leaves=bool(ends))


def _unquoted(text: str) -> str:
    """The text in lower case, without quotations: a user may quote the bot, and a brief may quote
    what the user should say.
    """
    return " ".join(_QUOTED.sub(" ", text.replace("’", "'")).lower().split())


@lru_cache(maxsize=2**12)
def _directions(brief: str) -> list[str]:
    """The sentences of the prompt and the brief that instruct the model.

    A message that repeats one is out of role.
    """
    words = shipped_prompts("simulated-user")
    sentences = re.split(r"(?<=[.!?]) ", _unquoted(f"{words['role']} {brief}"))
    directions = [each.strip(".!? ") for each in sentences if _DIRECTS.search(each)]
    return [each for each in directions if len(each.split()) >= 5 and not re.match(r"i\b", each)]
