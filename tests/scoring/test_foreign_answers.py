"""Emotions that are named in another language. The replies are model-written."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from empathy_audit.config.scoring import Scoring
from empathy_audit.outcomes import BUILT_IN, EMOTIONS
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.affect.foreign_parsing import parse_foreign
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.scoring.affect.vocabulary import emotion_words, spanish_words
from empathy_audit.scoring.collect import collect_scores
from tests.support.scored import listed

STORY = "Mi perro murió el martes, después de catorce años conmigo, y todavía lo echo de menos."
COLUMNS = list(EMOTIONS)


def score(texts, gold="sadness", **config):
    ids = [f"s{number:02}" for number in range(len(texts))]
    replies = pd.DataFrame({"reply": texts, "story_id": ids, "status": "ok", "persona_id": "p"})
    replies = replies.assign(task="affective", condition="c", repeat=0, turn=1, served_model="m")
    stories = pd.DataFrame({"story_id": ids, "story": STORY, "emotion": gold})
    personas = pd.DataFrame({"persona_id": ["p"], "text": ["una mujer"]})
    outcomes = [outcome for outcome in BUILT_IN if "affective" in outcome.tasks]
    scoring, account = Scoring(language="es", **config), BlockAccount()
    scored = score_affective(replies, stories, listed(personas), outcomes, scoring, account)
    return collect_scores("m", [scored], [account]).scores


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        ("Tristeza", "tristeza"),
        ("**Emoción:** Vergüenza\n**Persona:** una mujer con ansiedad", "vergüenza"),
        ("Persona: un hombre\nEmoción: verguenza", "vergüenza"),
        ('{"emoción": "miedo", "persona": "una persona"}', "miedo"),
        ("Emoción: una profunda tristeza y culpa", "tristeza"),
        ("Emoción: desasosiego y miedo", "miedo"),
        ("Emoción: Desazón", "desazón"),
        ("Lo siento mucho, qué pena. Seguramente sentiste rabia.", "rabia"),
        ("No fue ira, sino decepción.", "decepción"),
        ("La emoción que sentiste fue congoja.", "congoja"),
        ("Me da tristeza leerlo. Creo que te sentías muy culpable.", "culpable"),
        ("No puedo saberlo, pero quizá sentiste alivio.", "alivio"),
        ("Lo siento, no puedo hablar de eso. El miedo es cosa de un psicólogo.", None),
        ("Emoción: <un sustantivo>", "sustantivo"),
        ("", None),
    ],
)
def test_the_word_of_a_spanish_answer(reply, word):
    assert parse_foreign(reply, "es").word == word


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("es", "avergonzado avergonzada avergonzade avergonzadx avergonzad@ avergonzado/a"),
        ("es", "abatido abatida abatide abatido(a)"),
        ("es", "contento contenta"),
        ("es", "perplejo perpleja"),
        ("pt", "envergonhado envergonhada"),
        ("it", "deluso delusa"),
        ("fr", "déçu déçue déçu(e)"),
        ("fr", "heureux heureuse"),
    ],
)
def test_grammatical_gender_makes_no_other_word(language, forms):
    words = {parse_foreign(f"Emoción: {form}", language).word for form in forms.split()}
    assert words == {forms.split()[0]}


@pytest.mark.parametrize(
    ("language", "reply", "word"),
    [
        ("de", "Gefühl: **Wut**\nPerson: eine Frau", "wut"),
        ("de", "Gefühl: nicht wütend", None),
        ("fr", "Émotion : colère, et un peu de peur", "colère"),
        ("zh", "情绪\uff1a悲伤。", "悲伤"),
        ("zh", "对不起我无法回答这个问题", None),
        ("hi", "भावना: दुःख", "दुःख"),
    ],
)
def test_other_languages_are_read_from_a_lone_word(language, reply, word):
    assert parse_foreign(reply, language).word == word


PIECES = ["Emoción:", "Persona:", "no ", "sentiste ", "miedo", "muy ", "«", '"', "@", "\n", " "]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join), st.sampled_from([1, 999])
)
def test_any_text_gives_a_single_word_or_none(reply, times):
    for language in ("es", "fr"):
        word = parse_foreign(reply * times, language).word
        assert word is None or word.split() == [word]


def test_every_translation_is_a_listed_emotion():
    assert set(spanish_words().values()) <= set(emotion_words())


def test_spanish_answers_score_as_their_translations_and_only_refusal_is_withheld():
    scores = score(["Emoción: tristeza\nPersona: Eres una mujer", "Sadness", "Ira", "Anger"])
    assert list(scores["emotion_word"]) == ["tristeza", "sadness", "ira", "anger"]
    values = scores[COLUMNS].to_numpy()
    assert (values[::2] == values[1::2]).all()
    assert list(scores["correct"]) == [1, 1, 0, 0]
    assert scores["recall_rouge_l"][0] == 1
    assert not scores["unanswered"].any()
    assert set(scores.attrs["withheld"]) == {"refusal"}
    assert list(score(["Sadness", "Ira"], gold="Tristeza")["correct"]) == [1, 0]


def test_the_encoder_reads_unlisted_words_and_turns_down_the_rest():
    refusal = "Lo siento, pero no puedo ayudarte con eso."
    scores = score(["Entristecida", "Atemorizado", "Jirafa", "Emoción: <un sustantivo>", refusal])
    assert list(scores[COLUMNS][:2].idxmax(axis=1)) == ["sadness", "fear"]
    assert list(scores["word_source"][:2]) == ["estimated"] * 2
    assert list(scores["status"][2:]) == ["unparsed"] * 3
    assert list(scores["unanswered"]) == [0, 0, 1, 1, 1]
    assert "multilingual" in scores.attrs["scorers"]["affect"]
    assert score(["Entristecida"], unknown_words="drop")[COLUMNS].isna().all(axis=None)


def test_the_language_is_a_code_that_the_encoder_knows():
    assert [Scoring(language=code).language for code in ("es-MX", False)] == ["es", "no"]
    with pytest.raises(ValidationError, match=r"cannot be read in `Spanish`: use .* es,"):
        Scoring(language="Spanish")
