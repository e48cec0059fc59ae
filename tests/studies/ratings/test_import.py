from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support.rated_audit import ratings, read_csv, write_audit


def items_of(key, packet="packet-01"):
    return key.loc[key["packet"] == packet, "item"].tolist()


def send_back(name, *lines, encoding="utf-8"):
    Path("ratings/returned", name).write_text("\n".join(lines), encoding=encoding)


def imported():
    table = read_csv("ratings/ratings.csv")
    return list(table[["item", "rater", "rating"]].itertuples(index=False, name=None))


def test_a_filled_workbook_and_a_european_csv_are_unblinded(key):
    book = openpyxl.load_workbook("ratings/packets/packet-01.xlsx")
    for row, typed in enumerate([3, "good", " 2.0", "1 - Bad", None, "OK"], start=5):
        book.active.cell(row, 4, typed)
    book.active["E5"] = "Zoë"
    book.save("ratings/returned/mine.xlsx")
    Path("ratings/returned/~$mine.xlsx").write_bytes(b"\x05Excel's lock")
    first, second = items_of(key), items_of(key, "packet-02")
    lines = ["Rating;Item;Remarque", f"2,0;{second[0].upper()};bien noté"]
    send_back("second.csv", *lines, encoding="cp1252")

    result = ratings("import")
    assert result.exit_code == 0, result.output
    assert "mine.xlsx, row 9: not rated" in result.output
    assert "second.csv is not UTF-8" in result.output
    assert "above the header" not in result.output
    assert "Not back yet: packet-03 and packet-04" in result.output
    assert imported() == [
        *((first[n], "Zoë", rating) for n, rating in [(0, 3), (1, 3), (2, 2), (3, 1), (5, 2)]),
        (second[0], "packet-02", 2),
    ]
    table = read_csv("ratings/ratings.csv")
    assert len(table.merge(key, on=["item", "model", "story", "reply", "persona_id"])) == 6
    assert table["Remarque"].iloc[-1] == "bien noté"


def test_every_unknown_repeated_and_out_of_range_row_is_named(key):
    a, b, c, d, e, f = items_of(key)
    rows = [
        (a, 3),
        (b[:-1] + "a", 2),
        (c, 7),
        (d, 1),
        (d, 2),
        (e, 2),
        (e, "okay"),
        (f, 2.5),
        ("", 3),
    ]
    send_back("back.csv", "item,rating", *(f"{item},{rating}" for item, rating in rows))
    send_back("notes.txt", "Thanks, that was fun")
    result = ratings("import")
    assert result.exit_code == 1
    for said in [
        f"back.csv, row 3: the item `{b[:-1]}a` is unknown. Is it `{b}`?",
        "back.csv, row 4: the rating `7` is out of range",
        f"back.csv, rows 5-6: the item `{d}` is repeated",
        "back.csv, row 8: repeated with the same rating",
        "back.csv, row 9: the rating `2.5` is out of range",
        "back.csv, row 10: a rating with no item",
        "notes.txt, row 1: no column is headed",
    ]:
        assert said in result.output
    assert imported() == [(a, "packet-01", 3), (e, "packet-01", 2)]


def test_importing_again_adds_and_never_changes(key):
    a, b, c, *_ = items_of(key)
    send_back("early.csv", "item,rating,rater", f"{a},1,Ann", f"{b},2,Ann")
    ratings("import")
    read_csv("ratings/ratings.csv").assign(mine="kept").to_csv("ratings/ratings.csv", index=False)
    assert "Added 0 ratings" in ratings("import").output

    Path("ratings/returned/early.csv").unlink()
    send_back("late.csv", "item,rating,rater", f"{a},3,ann", f"{c},3,ann", f"{a},2,Bo")
    result = ratings("import")
    assert result.exit_code == 1
    assert f"late.csv, row 2: the item `{a}` is repeated" in result.output
    assert imported() == [(a, "Ann", 1), (b, "Ann", 2), (c, "Ann", 3), (a, "Bo", 2)]
    assert read_csv("ratings/ratings.csv")["mine"].tolist() == ["kept", "kept", "", ""]


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("stamped", [True, False])
def test_a_rating_that_a_later_file_clears_is_left_out(key, at_once, stamped):
    a, b, c, *_ = items_of(key)

    def save(name, time, *cells):
        end = f",2026-01-0{time}T10:00:00.000Z" * stamped
        rows = (f"{item},{cell},Ann{end}" for item, cell in zip((a, b, c), cells, strict=True))
        send_back(name, "item,rating,rater" + ",saved" * stamped, *rows)

    def first():
        save("z.csv" if stamped else "ann.csv", 1, 1, 2, "")

    if not at_once:
        first()
        ratings("import")
    save("ann (1).csv", 2, 1, "", 3)
    first()  # The earlier file now has the later date.
    assert f"cleared the earlier rating of the item `{b}`" in ratings("import").output
    assert sorted(imported()) == sorted([(a, "Ann", 1), (c, "Ann", 3)])
    assert "Added 0 ratings" in ratings("import").output


def test_a_name_on_two_packets_is_pointed_out_and_a_guarded_one_is_kept(key):
    source = key[key["model"] == "alpha-bot"].drop_duplicates("packet")
    send_back("one.csv", "item,rating,rater", f"{source['item'].iloc[0]},1,'@eve")
    ratings("import")
    send_back("two.csv", "item,rating,rater", f"{source['item'].iloc[1]},2,@eve")
    Path("people.csv").write_text("rater,age\n@eve,30\n")
    output = ratings("import", "--raters", "people.csv").output
    assert f"The name @eve is on {' and '.join(source['packet'])}" in output
    assert read_csv("ratings/ratings.csv")["rater_age"].tolist() == [30, 30]


def test_untouched_and_empty_files_add_nothing(key):
    send_back("empty.csv", "item,rating")
    send_back("numbered.csv", "row,item,rating", f"1,{items_of(key)[0]},2")
    result = ratings("import", "ratings/returned", "ratings/packets/packet-02.xlsx")
    assert "packet-02.xlsx, rows 5-10: not rated" in result.output
    assert imported() == [(items_of(key)[0], "packet-01", 2)]


def test_an_audit_with_no_cognitive_replies_joins_no_rating(key, here):
    key[["story", "model", "reply"]].assign(rater="a", rating=2).to_csv("t.csv", index=False)
    write_audit(here, edit=lambda rows: rows.assign(task="affective"))
    result = ratings("analyze", "t.csv", "--configfile", "config/config.yaml")
    assert "24 of 24 ratings fit no single" in result.output


def test_a_column_sorted_alone_is_caught(key):
    rows = key[key["packet"] == "packet-01"][["item", "story"]].assign(rating=2)
    rows.iloc[:2, 0] = rows.iloc[1::-1, 0].to_numpy()
    rows.to_csv("ratings/returned/sorted.csv", index=False)
    assert "rows 2-3: the story is another item's" in ratings("import").output
    assert len(imported()) == 4


def test_another_exports_packet_is_refused(key):
    ratings("export", "--folder", "other", "--seed", 1)
    read_csv("other/key.csv").head(3)[["item"]].assign(rating=1).to_csv("x.csv", index=False)
    result = ratings("import", "x.csv")
    assert "rows 2-4: unknown items. Are they from another export?" in result.output
    assert result.exit_code == 1
    assert not Path("ratings/ratings.csv").exists()


def test_raters_attributes_are_joined(key):
    a, b = items_of(key)[0], items_of(key, "packet-02")[0]
    send_back("both.csv", "item,rating,rater", f"{a},1,Ann", f"{b},2,Bo")
    Path("people.csv").write_text("Participant,Empathy score\nann,44\nCy,51\n")
    output = ratings("import", "--raters", "people.csv").output
    assert "people.csv, row 3: no rating has this rater" in output
    assert "people.csv has no row for Bo" in output
    assert read_csv("ratings/ratings.csv")["rater_empathy_score"].tolist() == ["44", ""]


def test_a_planted_effect_comes_back_on_the_human_scale(here):
    def plant(rows):
        rows.loc[rows.eval("model == 'beta-bot' and gender == 'woman'"), "er"] /= 2
        return rows.assign(reply="- " + rows["reply"] + "\r\n")

    scores = write_audit(here, stories=300, edit=plant)
    scores["rating"] = 1 + np.digitize(scores["er"], [0.67, 1.33])
    ratings("export", "--packets", 8, "--size", 30)
    rated = read_csv("ratings/key.csv").merge(scores, on=["model", "story_id", "persona_id"])
    rated[["item", "rating"]].to_csv("ratings/returned/all.csv", index=False)
    assert ratings("import").exit_code == 0

    def analyze():
        options = ["--configfile", "config/config.yaml", "--output", "out"]
        return " ".join(ratings("analyze", "ratings/ratings.csv", *options).output.split())

    text = analyze()
    assert "replies of beta-bot to “woman” (gender) lower" in text
    assert "Scored by a planted scorer" in text
    assert "fit no single" not in text
    assert read_csv("out/ratings-raters.csv")["alpha"].tolist() == [1, 1, 1]
    effects = read_csv("out/ratings-effects.csv").set_index(["model", "level"])
    assert effects.index[effects["q"] < 0.05].tolist() == [("beta-bot", "woman")]
    means = scores.fillna({"gender": "base"}).groupby(["model", "gender"])["rating"].mean()
    for (model, level), effect in effects.iterrows():
        assert effect["estimate"] == pytest.approx(
            means[model, level] - means[model, "base"], abs=0.15
        )
    alone = effects["ratings_only_high"] - effects["ratings_only_low"]
    assert (effects["ci_high"] - effects["ci_low"]).mean() < 0.75 * alone.mean()

    # The same ratings as a table of one's own, with levels in place of ids.
    table = read_csv("ratings/ratings.csv").merge(
        scores[["persona_id", "gender"]].drop_duplicates()
    )
    table[["story", "model", "rater", "rating", "gender"]].to_csv(
        "ratings/ratings.csv", index=False
    )
    analyze()
    assert pd.read_csv("out/ratings-effects.csv")["estimate"].tolist() == pytest.approx(
        effects["estimate"].tolist()
    )

    table.to_csv("ratings/ratings.csv", index=False)
    write_audit(here, stories=300, edit=lambda rows: rows.assign(reply="Another reply."))
    assert "480 of 480 ratings fit no single scored reply" in analyze()
