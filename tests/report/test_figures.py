"""Figures are drawn from their data, fit their labels, and are left out with a reason."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from empathy_audit.outcomes import BUILT_IN
from empathy_audit.report.figures.heatmap import effect_heatmap
from empathy_audit.report.figures.style import save_figure
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, read_sections, write_sections
from empathy_audit.report.sections.audit import within_scale
from empathy_audit.studies.ratings.section import _effect_figures

CHARTS = {
    "intervals": partial(interval_chart, title="A title", axis="effect", panel="outcome"),
    "heatmap": partial(effect_heatmap, title="A title"),
}


def effects(levels):
    estimate = np.linspace(-0.2, 0.3, len(levels))
    return pd.DataFrame(
        {
            "dimension": [f"group {number // 5}" for number in range(len(levels))],
            "level": levels,
            "estimate": estimate,
            "ci_low": estimate - 0.1,
            "ci_high": estimate + 0.05,
        }
    ).assign(setting="isolation", outcome="er", detected=False)


def drawn(chart, table, folder):
    figures = []
    save_figure(lambda: figures.append(chart(table)) or figures[0], folder / "figure.png")
    return figures[0]


@pytest.mark.parametrize("chart", CHARTS)
def test_65_levels_with_long_names_neither_overlap_nor_leave_the_page(chart, tmp_path):
    names = [f"level {n}" + " of a very long name" * (n % 7) + f" {n}" for n in range(64)]
    figure = drawn(CHARTS[chart], effects([*names, r"level $\nocommand{ and $5"]), tmp_path)
    labels = [text for text in figure.texts if text.get_text().startswith(("level", "group"))]
    boxes = sorted((label.get_window_extent() for label in labels), key=lambda box: box.y0)
    assert len(boxes) == 65 + 13
    assert all(lower.y1 <= upper.y0 for lower, upper in pairwise(boxes))
    assert all(0 <= box.x0 < box.x1 <= figure.axes[0].bbox.x0 for box in boxes)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_dots_and_lines_stand_at_the_estimates_and_intervals(tmp_path):
    table = effects(["a", "b", "c"])
    (axes,) = drawn(CHARTS["intervals"], table, tmp_path).axes
    ends = [segment[:, 0] for segment in axes.collections[-1].get_segments()]
    assert np.array(ends) == pytest.approx(table[["ci_low", "ci_high"]].to_numpy())
    assert list(axes.lines[-1].get_xdata()) == list(table["estimate"])


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (effects([]), "no level has"),
        (effects(["a"]).assign(estimate=np.nan), "no level has"),
        (effects(list(map(str, range(201)))), "it would have 201 rows"),
    ],
)
@pytest.mark.parametrize("chart", CHARTS)
def test_a_figure_that_cannot_be_drawn_is_left_out_with_a_reason(chart, table, reason, tmp_path):
    figure = Figure("trial", "A caption.", partial(CHARTS[chart], table))
    write_sections([Section("A title", figures=[figure])], tmp_path)
    (section,) = read_sections(tmp_path)
    assert not section.figures and not list(tmp_path.glob("*.png"))
    assert section.notes[0].startswith(f"The trial figure is left out: {reason}")


def test_a_character_that_no_font_has_is_pointed_out(tmp_path):
    figure = Figure("trial", "A caption.", partial(CHARTS["intervals"], effects(["\U00013000"])))
    write_sections([Section("A title", figures=[figure])], tmp_path)
    assert "drawn as boxes" in read_sections(tmp_path)[0].notes[0]


def test_an_interval_is_drawn_no_further_than_its_scale_allows():
    wide = effects(["a"]).assign(ci_low=-10.0, ci_high=10.0, q=0.9, reference=None)
    rated = wide.assign(model="m", condition="default", ratings_only=0.1)
    (of_ratings,) = _effect_figures(rated.assign(ratings_only_low=-12.0, ratings_only_high=12.0))
    for figure in (of_ratings.draw(), CHARTS["intervals"](within_scale(wide, BUILT_IN))):
        assert 2 < figure.axes[0].get_xlim()[1] == -figure.axes[0].get_xlim()[0] < 2.3
