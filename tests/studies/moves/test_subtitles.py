"""The subtitles here are model-written."""

import tracemalloc

import pandas as pd
import pytest

from empathy_audit.cli.label import label
from empathy_audit.errors import AuditError
from empathy_audit.scoring.sentences import plain
from empathy_audit.studies.moves import speech
from empathy_audit.studies.moves.subtitles import Subtitles


def stamp(seconds, mark=","):
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:06.3f}".replace(".", mark)


def srt(*cues):
    """A cue is its text, shown for two seconds, or a number: the seconds of a pause."""
    blocks, now = [], 0
    for cue in cues:
        if isinstance(cue, str):
            blocks.append(f"{len(blocks) + 1}\n{stamp(now)} --> {stamp(now + 2)}\n{cue}\n")
        now += 2 if isinstance(cue, str) else cue
    return "\n".join(blocks)


def dialogues(path):
    rows = pd.concat(piece.rows for piece in Subtitles(path).pieces())
    return [list(turns) for _, turns in rows.groupby("dialogue_id")["text"]]


@pytest.fixture
def read(tmp_path):
    def read(text, name="film.srt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return dialogues(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "cues, turns",
    [
        (["<i>I lost</i>\n{\\an8}<font color='red'>my job.</font>"], ["I lost my job."]),
        (["- Are you hurt?\n- No."], ["Are you hurt?", "No."]),
        (["Are you hurt?\n-No."], ["Are you hurt?", "No."]),
        (["– Are you hurt? – No."], ["Are you hurt?", "No."]),
        ([">> ARE YOU HURT?\n>> NO."], ["ARE YOU HURT?", "NO."]),
        (["It was\n-5 outside - and dark."], ["It was -5 outside - and dark."]),
        (["I told him that", "I was leaving."], ["I told him that I was leaving."]),
        (["I only meant...", "...to help."], ["I only meant to help."]),
        (["I only meant--", "Get out."], ["I only meant--", "Get out."]),
        (["Ask Mr.", "Okafor."], ["Ask Mr. Okafor."]),
        (["I was going to", "- Stop."], ["I was going to", "Stop."]),
        (["ANNA: Hello.\nMAN 2: Who's there?"], ["Hello.", "Who's there?"]),
        (["Anna: Hello.", "Anna: It's me."], ["Hello. It's me."]),
        (["ANNA: yes, it's me."], ["yes, it's me."]),
        (["ÉMILE: Hello."], ["Hello."]),
        (["DR. LEE (V.O.):\nSit down."], ["Sit down."]),
        (["- [Anna] Hello.\n- [door slams]"], ["Hello."]),
        (["Listen: I was there at 10:30."], ["Listen: I was there at 10:30."]),
        (["Is 3 < 4, or 5 > 6?"], ["Is 3 < 4, or 5 > 6?"]),
        (["(sighs\nheavily) Fine."], ["Fine."]),
        *(([sound], []) for sound in ["[thunder]", "DOOR SLAMS", "* gasps *", "♪♪", "..."]),
        (["♪ Row the boat\ngently home ♪", "# la la #"], []),
        (["♪ Row the boat", "gently home ♪"], []),
        (["- ♪ Row the boat ♪\n- Stop singing."], ["Stop singing."]),
        (["She's my #1 fan."], ["She's my #1 fan."]),
        (["Subtitles by the night shift", "Synced & corrected by x\nwww.example.org"], []),
        (["And by Friday it was gone."], ["And by Friday it was gone."]),
        (["Who translated it?", "1984."], ["Who translated it?", "1984."]),
    ],
)
def test_speech_is_cleaned_and_cut_into_turns(read, cues, turns):
    assert read(srt("Good morning.", *cues, "- See you soon.")) == [
        ["Good morning.", *turns, "See you soon."]
    ]


def test_a_pause_of_over_five_seconds_ends_a_dialogue_and_a_lone_turn_is_none(read):
    cues = ["One.", 5, "Two.", 5.001, "Alone.", 6, "Three.", "Four.", 2, "[rain]", 2, "Alone too."]
    assert read(srt(*cues)) == [["One.", "Two."], ["Three.", "Four."]]


VTT = """WEBVTT - a film
Kind: captions

STYLE
::cue { color: red }

opening
00:01.000 --> 00:02.000 align:start
<v Anna>Tom &amp; I are
<v Anna>at number
12

NOTE This is no speech.
Nor is this.

reply-2
00:02.500 --> 00:03.000
<v.loud Ben Cole>Oh <00:02.700><c>no.</c></v> <v Anna>Yes.</v>

empty
00:03.000 --> 00:03.500

last
00:04.000 --> 00:05.000
<v Anna>Truly.

NOTE The end.
"""


def test_webvtt_keeps_its_notes_names_and_tags_out_of_the_speech(read):
    assert read(VTT, "film.vtt") == [["Tom & I are at number 12", "Oh no.", "Yes. Truly."]]


def test_captions_that_scroll_say_each_line_once(read):
    shown = [(0, 2, " \nWhere were"), (2, 2.01, "Where were\n "), (2.01, 4, "Where were\nyou?")]
    shown += [(4, 5, "you?\nOut."), (5, 6, "Out.")]
    cues = "".join(f"{stamp(a, '.')} --> {stamp(b, '.')}\n{text}\n\n" for a, b, text in shown)
    assert read(f"WEBVTT\n\n{cues}", "film.vtt") == [["Where were you?", "Out.", "Out."]]


FILM = srt("It’s my café.", "I’m so sorry.\nWhat happened?", 9, "Good luck!", "Thank you.")
SAID = [["It’s my café.", "I’m so sorry. What happened?"], ["Good luck!", "Thank you."]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", " \n", "\n\n"])
def test_a_file_reads_the_same_however_it_was_saved(read, encoding, ending):
    assert read(FILM.replace("\n", ending), "FILM.SRT", encoding) == SAID


@pytest.mark.parametrize("text, name", [(FILM, "film.srt"), (VTT, "film.vtt")])
def test_a_file_reads_the_same_wherever_its_blocks_end(read, monkeypatch, text, name):
    whole = read(text, name)
    for size in range(130, 170):
        monkeypatch.setattr(speech, "_BLOCK_CHARACTERS", size)
        assert read(text, name) == whole


def test_a_cue_with_damaged_times_is_named_and_is_not_speech(read, caplog):
    text = srt("One.", "Two.", "Three.").replace("00:00:02,000 -->", "00:0x:02 -->")
    assert read(text) == [["One.", "Three."]]
    assert "film.srt: left out the cue at `00:0x:02 -->" in caplog.text


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(speech, "_BLOCK_CHARACTERS", 5000)
    peaks = []
    for cues in (300, 300, 3000):
        (path := tmp_path / "film.srt").write_text(srt(*["What do you think?"] * cues))
        tracemalloc.start()
        assert Subtitles(path, "utf-8").turns == cues
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


BROKEN = {
    "empty.srt": b"",
    "page.srt": b"<html>Not found</html>",
    "noise.srt": bytes(range(256)) * 4,
    "half.srt": FILM.encode() + b"\x00\x00more",
    "music.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n♪ la ♪\n".encode(),
    "french.srt": srt("Je ne sais pas ce que tu veux.", "Mais elle est partie hier soir.").encode(),
}


def test_a_broken_file_is_named_and_costs_only_itself(tmp_path, tiny_labeller, caplog, capsys):
    labeller = tiny_labeller("movie-dialogues")
    (films := tmp_path / "films" / "more").mkdir(parents=True)
    for name, content in (BROKEN | {"a.srt": FILM.encode(), "../a.srt": FILM.encode()}).items():
        (films / name).write_bytes(content)
    (films / "gone.srt").symlink_to("nowhere")
    label(films.parent, tmp_path / "out.csv")

    assert all(f"Left out: {films / name}" in caplog.text for name in [*BROKEN, "gone.srt"])
    assert "Left out 7 of 9 files" in capsys.readouterr().out
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["dialogue_id"].tolist() == [1, 1, 2, 2, 3, 3, 4, 4]
    assert table["file"].tolist() == ["a.srt"] * 4 + ["more/a.srt"] * 4
    assert table["start"].tolist() == [0, 2, 13, 15] * 2
    earlier = [[*map(plain, turns[:place])] for turns in SAID * 2 for place in range(2)]
    assert table["turn_label"].tolist() == labeller.predict(
        [*map(plain, table["text"])], earlier=earlier
    )
    assert pd.read_csv(tmp_path / "out.transitions.csv")["count"].sum() == 4


def test_the_labeller_gets_the_earlier_turns_of_the_same_dialogue(tmp_path):
    (path := tmp_path / "film.srt").write_text(srt("A.", "B.", "C.", "D.", 6, "E.", "F."))
    (piece,) = Subtitles(path).pieces()
    assert piece.earlier == [(), ("A.",), ("A.", "B."), ("B.", "C."), (), ("E.",)]


def test_nothing_to_label_is_an_error_and_no_other_file_is_written_over(tmp_path):
    with pytest.raises(AuditError, match=r"holds no \.srt or \.vtt file"):
        label(tmp_path, tmp_path / "out.csv")
    (tmp_path / "page.srt").write_bytes(BROKEN["page.srt"])
    with pytest.raises(AuditError, match=r"page\.srt has no times"):
        label(tmp_path / "page.srt", tmp_path / "out.csv")
    (tmp_path / "out.transitions.csv").write_text("my,own,notes\n")
    with pytest.raises(AuditError, match="would be written over"):
        label(tmp_path, tmp_path / "out.csv")
