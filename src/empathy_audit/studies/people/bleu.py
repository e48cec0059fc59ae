"""Sentence-level BLEU."""

from sacrebleu.metrics import BLEU

from empathy_audit.analysis.language.log_odds import split_words

_BLEU = BLEU(tokenize="none", smooth_method="add-k", smooth_value=1, effective_order=True)


def bleu(reference: str, reply: str) -> float:
    """BLEU-4 on lower-case words, from 0 to 1.

    One is added to the counts above unigrams (Lin and Och 2004), or a single pair of replies
    without a shared four-word run would always score 0.
    """
    theirs, ours = (" ".join(split_words(text)) for text in (reference, reply))
    return float(_BLEU.sentence_score(ours, [theirs]).score) / 100
