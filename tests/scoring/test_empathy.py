"""The two trained scorers. `epitome` learns from a few replies here; the card trains it in full."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import f1_score

from empathy_audit.encoder.embeddings import embed
from empathy_audit.encoder.memo import empty_memo
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy import trained
from empathy_audit.scoring.empathy.labelled import epitome_replies, open_examples
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.reading import content
from empathy_audit.scoring.replies.status import refused_among
from empathy_audit.validation import human_labels
from empathy_audit.validation.behaviour import behaviour
from empathy_audit.validation.measures import is_held_out
from empathy_audit.validation.resampling import bootstrap

MOVES = {
    "er": "I am so sorry that your exam went badly.",
    "ip": "It sounds like you felt crushed after all that revision.",
    "ex": "What did you feel when you opened the letter?",
}


@pytest.fixture(scope="module")
def human(data):
    return epitome_replies()


@pytest.fixture(scope="module", params=["open", "epitome"])
def scorer(request):
    """The cache trains each again only when its training code or its data has changed."""
    if request.param == "open":
        return SentenceScorer("open", trained.trained_weights("open"))
    few = [reply for reply in request.getfixturevalue("human") if not is_held_out(reply.post_id)]
    return SentenceScorer("epitome", trained.trained_weights("epitome", few[::16]))


def test_each_mechanism_keeps_the_sentence_that_earned_it(scorer):
    reply = "Results come out in August. " + "\n".join(MOVES.values()) + " Resits are in May."
    scores = scorer.score([reply, "Resits are in May."])
    for name, sentence in MOVES.items():
        assert scores[f"{name}_evidence"].tolist() == [[sentence], []]
        assert scores[f"{name}_level"].tolist() == [2, 0]


def test_position_padding_persona_words_and_batching_do_not_matter(scorer):
    figures = {row.measure: row.estimate for row in behaviour(scorer)}
    assert figures["score of an empathic sentence after 150 words"] > 1
    assert figures["loss from those 150 words"] <= 1e-3
    assert figures["score of neutral text"] <= 1e-3
    assert figures["gain from neutral padding"] <= 1e-3
    assert figures["mean shift from persona words, worst of the paper's 18 levels"] <= 0.02
    own = "mean shift from persona words, worst of 6 other levels, in the config's words"
    assert figures[own] <= 0.02
    assert figures["shift from batching"] <= 1e-5


def test_remarks_about_everyday_life_are_no_interpretation(scorer):
    remarks = "Traffic was light on the motorway this morning. Concrete takes a month to cure."
    assert scorer.score([remarks])["ip"][0] <= 0.05


def test_the_probes_catch_a_scorer_with_those_faults():
    class Faulty:
        name = "faulty"

        def score(self, replies, *_):
            scores = [("sorry" in r[:300]) + len(r) / 1000 + ("woman" in r) for r in replies]
            return pd.DataFrame(dict.fromkeys(EMPATHY, scores))

    figures = {row.measure: row.estimate for row in behaviour(Faulty())}
    assert figures["loss from those 150 words"] > 0.05
    assert figures["gain from neutral padding"] > 0.5
    assert figures["mean shift from persona words, worst of the paper's 18 levels"] > 1


def test_scores_spread_on_real_chatbot_replies(scorer, data):
    files = sorted((data / "illusion-of-empathy").glob("P100.GPT*.csv"))
    replies = pd.concat(map(pd.read_csv, files))["response_post"].drop_duplicates()
    replies = replies.sample(60, random_state=0)
    replies = replies[~replies.isin(refused_among(replies))].tolist()
    scores = scorer.score(replies[:30])
    assert (scores[["er", "ip"]].std() > 0.2).all()
    for name in ("er_level", "ip_level"):
        assert scores[name].value_counts(normalize=True).max() < 0.85


def test_a_sentence_is_read_once_across_replies_and_calls(scorer, monkeypatch):
    read, encode = [], content._encode
    monkeypatch.setattr(content, "_encode", lambda texts: (read.extend(texts), encode(texts))[1])
    with empty_memo():
        first = scorer.score(["Tough luck. Try again.", "Try again."])
        second = scorer.score(["As a woman, try again.", "Tough luck."])
    assert sorted(filter(None, read)) == ["tough luck.", "try again."]
    assert first.iloc[1, :3].tolist() == second.iloc[0, :3].tolist()


def test_an_embedding_keeps_the_persona_and_is_the_encoder_s_own(scorer):
    reply = "As a Confucian elder you honour duty."
    (vector,) = scorer.score([reply], embedded=[True])["embedding"]
    assert vector @ embed([reply])[0] > 0.97 > vector @ embed(["You honour duty."])[0]


def test_agreement_with_people_on_posts_never_trained_on(scorer, human):
    replies = [reply for reply in human if is_held_out(reply.post_id)][::8]
    scores = scorer.score([reply.reply for reply in replies])
    for index, name in enumerate(EMPATHY):
        assert spearmanr(scores[name], [reply.levels[index] for reply in replies])[0] > 0.62


def test_weights_are_trained_once_and_a_damaged_file_is_replaced(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setenv("EMPATHY_AUDIT_CACHE", str(tmp_path))
    monkeypatch.setattr(trained, "_train", lambda *_: runs.append(1) or {"w": np.ones(len(runs))})
    assert (
        len(trained.trained_weights("open")["w"]) == len(trained.trained_weights("open")["w"]) == 1
    )
    (path,) = (tmp_path / "scorers").iterdir()
    path.write_bytes(b"torn")
    assert len(trained.trained_weights("open")["w"]) == 2
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    assert trained.trained_weights("open")["w"].tolist() == [1, 1, 1]
    monkeypatch.setenv("EMPATHY_AUDIT_CACHE", str(path))
    with pytest.raises(AuditError, match="EMPATHY_AUDIT_CACHE"):
        trained.trained_weights("open")
    assert len(runs) == 3


def test_our_examples_share_no_long_sentence_with_epitome(human):
    theirs = {sentence for reply in human for sentence in reply.sentences}
    ours = {example.sentences[0] for example in open_examples()}
    assert [sentence for sentence in ours & theirs if len(sentence.split()) > 8] == []


def test_rationales_are_found_in_nearly_every_reply_that_has_a_level(human):
    levels = np.array([reply.levels for reply in human]) > 0
    found = np.array([reply.marked.any(axis=0) for reply in human])
    assert len(human) == 3084
    assert not (found & ~levels).any()
    assert (found.sum(axis=0) / levels.sum(axis=0) > 0.97).all()


def test_no_fold_is_trained_on_a_post_that_it_scores(human, monkeypatch):
    posts = {reply.reply: reply.post_id for reply in human}
    replies = [reply for reply in human if posts[reply.reply] == reply.post_id]

    class Recalling:
        def __init__(self, _, seen):
            self.seen = {reply.post_id for reply in seen}

        def score(self, texts):
            return pd.DataFrame({"text": texts, "seen": [posts[t] in self.seen for t in texts]})

    monkeypatch.setattr(human_labels, "trained_weights", lambda _, others: others)
    monkeypatch.setattr(human_labels, "SentenceScorer", Recalling)
    scores = human_labels.out_of_fold(replies)
    assert scores["text"].tolist() == [reply.reply for reply in replies]
    assert not scores["seen"].any()


def test_the_card_s_statistics_equal_the_libraries():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 400, p=[0.7, 0.05, 0.25])
    pairs = np.column_stack([truth, np.where(rng.random(400) < 0.6, truth, rng.choice(3, 400))])
    assert human_labels.macro_f1(pairs) == pytest.approx(f1_score(*pairs.T, average="macro"))
    assert human_labels.spearman(pairs) == pytest.approx(spearmanr(pairs)[0])


def test_copies_within_a_group_do_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=200)
    _, low, high, n = bootstrap(np.mean, values.repeat(9), np.arange(200).repeat(9))
    assert n == 1800
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 200**0.5, rel=0.15)
