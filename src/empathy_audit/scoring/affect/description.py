"""What results say about the affect scorer that made them."""

from empathy_audit.config.scoring import Scoring
from empathy_audit.design.english import ENGLISH, NAMES
from empathy_audit.downloads.hub import ENCODER, MULTILINGUAL, PINNED
from empathy_audit.scoring.affect.foreign_parsing import NEUTRAL_TO_GENDER
from empathy_audit.scoring.affect.lexicon import Lexicon, open_lexicon
from empathy_audit.scoring.batch import Batch

# From benchmarks/affect_accuracy.py. A test fails when these figures no longer hold.
_OPEN = (
    "The open affect scorer's labels are model-labelled. On 62 emotion words that GPT-4 used, they "
    "correlate with NRC's human ratings at 0.80 (mean r over the 8 emotions). With the words' "
    "families held out of the labels, so that all are estimated, r is 0.65."
)
_NRC_ESTIMATES = (
    "NRC's intensities are human ratings. Estimates for words that it lacks reach mean r 0.79 on "
    "333 held-out emotion words, and 0.67 where the word has no shipped label either."
)
_OWN_LEXICON = "The accuracy of your own lexicon, and of estimates made from it, is not known."
_SPANISH = (
    "Common Spanish emotion words are scored as their translations, which correlate with NRC's "
    "ratings at 0.86. For the rarer words that the multilingual encoder reads, r is 0.64, and it "
    "takes 88% of them for an emotion. The test words are model-written."
)
_OTHER_LANGUAGES = (
    "On 24 common, model-written emotion words in each of Chinese, French, German, Italian, "
    "Portuguese and Russian, the multilingual encoder's scores correlate with NRC's ratings of "
    "their translations at 0.75 to 0.85. It was not measured in other languages."
)
_GENDERED = (
    "If an adjective in {} changes with the user's gender, its forms are scored as different "
    "words, which can look like an effect of gender. Ask the model for a noun."
)


def describe_scorer(batch: Batch, lexicon: Lexicon, config: Scoring) -> None:
    unknown = f"estimated with {ENCODER}"
    if config.affect == "open":
        accuracy = _OPEN
    else:
        accuracy = _OWN_LEXICON if config.nrc_path else _NRC_ESTIMATES
        unknown += f" and {open_lexicon().name.removeprefix('open: ')}"
    if config.unknown_words == "drop":
        unknown = "dropped"
    scorer = f"{lexicon.name}; unknown words {unknown}"
    said = ["The emotion that the model names is looked up in a list of words.", accuracy]
    if config.language != ENGLISH:
        name = NAMES[config.language]
        listed = "a model-written list and " * (config.language == "es")
        scorer += f"; {name} read with {listed}{MULTILINGUAL} ({PINNED[MULTILINGUAL][:8]})"
        said.append(_SPANISH if listed else _OTHER_LANGUAGES)
        if config.language not in NEUTRAL_TO_GENDER:
            batch.account.notes.append(_GENDERED.format(name))
    batch.scored_by(scorer, said, "affect")
