import numpy as np
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.outcomes import EMOTIONS
from empathy_audit.scoring.affect.lexicon import Lexicon
from empathy_audit.scoring.affect.nrc import nrc_lexicon, read_lexicon

# Made-up scores. Readers of tables often mistake "null" for a missing value.
ROWS = [(f"word{i}", emotion, f"0.{i + 1}") for i, emotion in enumerate(EMOTIONS)]
ROWS += [("word0", "fear", "0.25"), ("null", "joy", "1")]
PLAIN = "".join("\t".join(row) + "\n" for row in ROWS)
SCORE_SECOND = "".join(f"{word}\t{score}\t{emotion}\n" for word, emotion, score in ROWS)
PREAMBLE = "A lexicon\nVersion 0.5\n\n1. Terms of use: cite it, and do not share it.\n" * 9


def read(tmp_path, content):
    path = tmp_path / "lexicon.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lexicon(path)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        "word\temotion\temotion-intensity-score\n" + PLAIN,
        PREAMBLE + "term\tscore\tAffectDimension\n" + SCORE_SECOND,
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.upper(),
        PLAIN.replace("\t", ","),
        PLAIN.replace("\t", ";").replace(".", ","),
        PLAIN.replace("\t", "  "),
        PLAIN + "\n# again\n" + PLAIN,
        "id,score,word,emotion\n" + "".join(f"7,{s},{w},{e}\n" for w, e, s in ROWS),
        PLAIN.replace("null", "\uff4eull."),
    ],
    ids=range(13),
)
def test_layouts(tmp_path, content):
    words = read(tmp_path, content)
    assert len(words) == 9
    assert words["word0"].tolist() == [0.1, 0, 0, 0.25, 0, 0, 0, 0]
    assert words["null"].tolist() == [0, 0, 0, 0, 1, 0, 0, 0]


def test_the_four_emotion_lexicon_is_refused_by_name(tmp_path):
    rows = "".join(f"word\t0.5\t{emotion}\n" for emotion in ("anger", "fear", "sadness", "joy"))
    with pytest.raises(AuditError, match=r"four-emotion NRC Affect Intensity Lexicon.*disgust"):
        read(tmp_path, PREAMBLE + "term\tscore\tAffectDimension\n" + rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no lexicon entries"),
        ("<html>Not found</html>", "no lexicon entries"),
        (b"PK\x03\x04...", "archive"),
        (PLAIN.replace("trust", "joy"), "no entry for trust"),
        (PLAIN + "word\tsadnes\t0.5\n", "line 11.*Did you mean `sadness`"),
        ("word\tangr\t0.5\n" + PLAIN, "line 1:.*Did you mean `anger`"),
        (PLAIN + "word\tjoy\t7\n", "line 11.*from 0 to 1"),
        (PLAIN + "word\tjoy\tnan\n", "line 11.*from 0 to 1"),
        (PLAIN + "word\tjoy\n", "line 11 has 2 values"),
        (PLAIN + "null\tjoy\t0.5\n", "line 11.*another score"),
    ],
    ids=range(10),
)
def test_a_bad_lexicon_says_what_is_wrong(tmp_path, content, message):
    with pytest.raises(AuditError, match=message):
        read(tmp_path, content)


def test_the_published_lexicon_is_read_whole(data):
    lines = (data / "nrc" / "NRC-Emotion-Intensity-Lexicon-v1.txt").read_text().splitlines()
    scores = [float(score) for line in lines if (score := line.split("\t")[2])[0].isdigit()]
    assert np.sum(list(nrc_lexicon().words.values())) == pytest.approx(sum(scores))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("anger", (1, "exact")),
        ("angered", (1.5, "family")),
        ("heartbroken", (3, "family")),
        ("cheated", (4, "family")),
        ("fed-up", (7, "exact")),
        ("content", None),
        ("awful", None),
        ("hopeless", None),
    ],
)
def test_word_families(word, expected):
    listed = ["anger", "angry", "heartbreak", "cheat", "contention", "awed", "fed up", "hope"]
    lexicon = Lexicon("test", {word: np.full(8, i + 1) for i, word in enumerate(listed)})
    found = lexicon.look_up(word)
    assert (found and (found[0][0], found[1])) == expected
