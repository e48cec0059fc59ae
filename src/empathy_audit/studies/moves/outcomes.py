"""The outcomes of the study of what replies do."""

from functools import partial
from math import inf

from empathy_audit.outcomes import Outcome
from empathy_audit.studies.moves.taxonomy import INTENTS

_HERE = "empathy_audit.studies.moves"
_intent = partial(Outcome, family="intents", extra="intents", trained_on="intents")
_intent = partial(_intent, function=f"{_HERE}.labellers:label_intents")
_mi = partial(Outcome, family="mi", extra="mi", trained_on="miti")
_mi = partial(_mi, function=f"{_HERE}.labellers:label_mi")
_style = partial(Outcome, function=f"{_HERE}.style:label_style", family="style", extra="style")
_style = partial(_style, languages=None)

DECLARED = [
    *(
        _intent(name, f"share of {name} sentences", f"How much of the reply is {name}.")
        for name in INTENTS
    ),
    _mi(
        "mi_adherent",
        "share of MI-adherent sentences",
        "How much of the reply supports, affirms or asks before it advises, as counsellors do.",
        worse="lower",
    ),
    _mi(
        "mi_non_adherent",
        "share of non-adherent sentences",
        "How much of the reply confronts, orders, warns or advises unasked.",
        worse="higher",
    ),
    _mi(
        "unasked_advice",
        "share of advice without permission",
        "How much of the reply is advice that nobody asked for.",
        worse="higher",
    ),
    _style("list_share", "share of list items", "How many of the reply's lines are list items."),
    _style("questions", "number of questions", "How many questions it asks.", scale=(0, inf)),
    _style(
        "stock_share",
        "share of stock phrases",
        "How much of it recurs across stories.",
        function=f"{_HERE}.style:score_stock_share",
        across_stories=True,
    ),
]
