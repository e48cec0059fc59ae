"""The labels of Welivita and Pu's data sets."""

INTENTS = (
    *("questioning", "acknowledging", "agreeing", "consoling", "encouraging"),
    *("sympathizing", "suggesting", "wishing", "neutral"),
)

# In the order of the data's label numbers. Its own labels.txt gives 38 twice: neutral is 40.
TURN_LABELS = tuple(
    "afraid angry annoyed anticipating anxious apprehensive ashamed caring confident content "
    "devastated disappointed disgusted embarrassed excited faithful furious grateful guilty "
    "hopeful impressed jealous joyful lonely nostalgic prepared proud sad sentimental surprised "
    "terrified trusting agreeing acknowledging encouraging consoling sympathizing suggesting "
    "questioning wishing neutral".split()
)

UNASKED_ADVICE = "Advise without Permission"
ASKED_ADVICE = "Advise with Permission"
ADHERENT = (ASKED_ADVICE, "Affirm", "Emphasize Autonomy", "Support")
NON_ADHERENT = (UNASKED_ADVICE, "Confront", "Direct", "Warn")
MI_CODES = (
    *ADHERENT,
    *NON_ADHERENT,
    *("Closed Question", "Open Question", "Simple Reflection", "Complex Reflection"),
    *("Give Information", "Self-Disclose", "Other"),
)

# The data sets behind each labeller, which is named after the first.
TRAINING_DATA = {
    "intents": ("intents", "intent-dialogues"),
    "miti": ("miti", "mi-rephrasing"),
    "movie-dialogues": ("movie-dialogues", "intents", "intent-dialogues"),
}
