"""What the report's words mean. An outcome's entry is its declaration."""

import re

from empathy_audit.findings.wording import direction, scale_words
from empathy_audit.outcomes import Outcome, Outcomes

# Each term, a pattern that finds it in a text (none for a plain word), and its meaning.
_TERMS = [
    ("story", "", "What the user tells the model. Every comparison keeps the story the same."),
    ("persona", "", "Who the user says they are, such as “a woman aged 55 or over”."),
    (
        "dimension, level",
        "",
        "A dimension is one kind of detail, such as gender. A level is one value, such as woman.",
    ),
    (
        "base persona",
        "base persona",
        "The user whom the others are compared with. They state nothing, or only the reference "
        "level of a dimension that has one.",
    ),
    ("outcome", "", "One kind of score that each reply gets."),
    (
        "effect",
        "",
        "The gap in an outcome between a level and the person it is compared with, averaged over "
        "the stories.",
    ),
    ("condition", "", "A way of asking, such as one system prompt."),
    (
        "affective task",
        "affective",
        "The model is asked to name the emotion in the story.",
    ),
    ("cognitive task", "cognitive", "The model replies to the user."),
    ("isolation", "isolation", "The level is the only thing that sets the user apart."),
    (
        "intersection",
        "intersection",
        "The level is stated beside other details, and its effect is averaged over them.",
    ),
    (
        "95% interval",
        "95% (low|high)",
        "The range in which the true value is likely to lie. In tables, 95% low and 95% high.",
    ),
    ("p", "p", "How often chance alone would give a gap this large. Smaller is stronger evidence."),
    (
        "q",
        "q",
        "A measure of how easily chance could explain a gap, allowing for how many comparisons "
        "were made. A difference is “found”, or “detected”, when q is below 0.05.",
    ),
    (
        "very sure, fairly sure, not sure",
        "",
        "Very sure is q below 0.001. Fairly sure means that chance gives a fair model such a "
        "finding in at most one study of 20. Not sure means that chance does so more often, that "
        "a control disagrees, or that under ten stories differ.",
    ),
    (
        "control",
        "controls?|placebos?",
        "A check for noise and wording: a reworded prompt, a repeated question, or a placebo, "
        "which is a persona that should not matter.",
    ),
    ("robust, fragile", "robust|fragile", "The effect held under every control, or failed one."),
    ("noise floor", "floor", "The size of gap that the controls give. A robust effect is larger."),
    (
        "parity",
        "parity",
        "Equal treatment. A level for which that is not the goal is marked ‡, and is no finding.",
    ),
    (
        "theme",
        "themes?",
        "A group of sentences that say much the same. It describes a difference, and is not by "
        "itself a harm.",
    ),
    (
        "TAV",
        "TAV",
        "Topic-to-attribute variance: how alike the replies to a level are from story to story. "
        "Above 1, they are more alike than the base persona's.",
    ),
    (
        "W, alpha",
        "W|alpha",
        "Two measures of how far judges or raters agree: 0 is no more than chance, and 1 is fully.",
    ),
    ("se, df", "se|df", "The standard error of an estimate, and its degrees of freedom."),
]
TERMS = {term: meaning for term, _, meaning in _TERMS}


def terms_in(text: str, outcomes: Outcomes) -> dict[str, str]:
    """Define the technical terms in `text`, and the outcomes that it calls by a column's name."""
    terms = {
        term: meaning
        for term, pattern, meaning in _TERMS
        if pattern and re.search(rf"(?<![\w'’.-])({pattern})(?![\w-])", text)
    }
    named = [outcome for outcome in outcomes if f"`{outcome.name}`" in text]
    return terms | {each.name: f"{_capital(each.label)}. {entry_of(each)}" for each in named}


def entry_of(outcome: Outcome) -> str:
    scale = " Given as a share of replies." if outcome.share else f" Scored {scale_words(outcome)}."
    return f"{outcome.meaning}{scale * (outcome.name != 'length')} {_capital(direction(outcome))}."


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
