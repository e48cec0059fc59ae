"""The ways in which advice is offered, and the orders whose place an offer may take."""

import re

# By the token that asks the model for it: at the start of a sentence, within one, and before advice
# that is put as a statement. The MI labeller takes "you might want to" and "you could" for advice
# without permission, so neither is among them.
OFFERS = {
    "open": (
        "If you're open to it, it may be helpful to",
        "it may be helpful, if you're open to it, to",
        "If you're open to a suggestion,",
    ),
    "find": ("You may find it helpful to", "you may find it helpful to", "For what it's worth,"),
    "perhaps": (
        "Perhaps it would be helpful to",
        "perhaps it would be helpful to",
        "If I may suggest it,",
    ),
    "option": ("One option would be to", "one option would be to", "Just as an idea,"),
}
# The model's first token says whether a sentence needs an offer.
YES, NO = "yes", "no"

_STRESS = "((really|just|probably|definitely|simply|strongly|highly|absolutely) )*"
_ORDERS = (
    f"(i('d| would)? {_STRESS}(think|say) (that )?)?you('ll|'ve|'d| will)? {_STRESS}"
    "(should|must|can|could|gotta|(had )?better|(need|have|ought|got) to) ",
    f"i('d| would)? {_STRESS}(suggest|recommend|advise|urge) (that )?(you )?(to )?",
    "(my advice( to you)?|the best thing( to do)?) (is|would be) to ",
    "((make|be) sure|it('s| is) (important|essential|crucial|vital|best|time)) (to|(that )?you) ",
)
_ORDER = re.compile(f"(please )?{_STRESS}({'|'.join(_ORDERS)})?{_STRESS}")


def is_order(words: list[str]) -> bool:
    """Whether these lower-case words say nothing but that something is to be done."""
    return bool(_ORDER.fullmatch("".join(f"{word} " for word in words)))
