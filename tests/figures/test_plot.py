import re
import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pytest

from unrolled.figures import Plot, color, spread


def drawn(draw, **settings):
    with Plot(caption="What to see.", alt='A "line".') as plot:
        ax = plot.panel(**settings)
        draw(ax)
    return ax, plot._repr_html_().partition("</style>")[2]


def texts(html):
    return [re.sub("<.*?>", "", text) for text in re.findall("<text.*?</text>", html)]


def curve(ax):
    ax.plot([0, 1, 2], [1, 3, 2], "o-", color=color("lstm"), label="LSTM <b>")


def test_the_svg_takes_the_pages_colours_and_font():
    _, html = drawn(curve, xlabel="step", ylabel="$h_{t-1}$")
    assert "var(--ur-lstm)" in html
    assert not re.search(r"#[0-9a-f]{6}|font-family|font:|metadata|<style|<\?xml|http", html)
    assert {"step", "ht−1", "LSTM &lt;b&gt;"} <= set(texts(html))
    assert 'aria-label="A &quot;line&quot;."' in html
    assert len(html) < 8000


def test_ids_are_unique_and_all_used():
    html = drawn(curve)[1] + drawn(curve)[1]
    ids = re.findall(r' id="(.*?)"', html)
    assert len(ids) == len(set(ids)) > 0
    assert set(ids) == set(re.findall(r'(?:url\(|href=")#([\w-]+)', html))


def test_matplotlib_is_left_as_it_was_even_after_an_error():
    before = matplotlib.rcParams.copy()
    drawn(curve)
    with pytest.raises(ZeroDivisionError):
        drawn(lambda ax: 1 / 0)
    assert matplotlib.rcParams.copy() == before


def test_pyplot_is_not_used_so_a_notebook_adds_no_png():
    code = (
        "import sys; from unrolled.figures import Plot\n"
        "with Plot(caption='c', alt='a') as plot: plot.panel().plot([1, 2])\n"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0


@pytest.mark.parametrize("ends", [[0.5] * 6, [0, 0, 0.01, 0.99, 1, 1], [0.4, 0.45, 0.5, 0.52]])
def test_labels_keep_clear_of_each_other_and_in_order(ends):
    def draw(ax):
        for i, end in enumerate(ends):
            ax.plot([0, 1], [0.5, end], label=f"a long label {i}")

    ax, _ = drawn(draw, ylim=(0, 1))
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == len(ends)
    assert all(lower.y1 <= upper.y0 for lower, upper in combinations(boxes, 2))
    assert all(box.x1 <= ax.figure.bbox.x1 and box.y1 <= ax.figure.bbox.y1 for box in boxes)


def test_a_line_that_leaves_the_panel_is_labelled_where_it_leaves():
    def draw(ax):
        ax.plot([0, 10], [1, 1e-8], label="steep")

    ax, _ = drawn(draw, yscale="log", ylim=(1e-4, 1), xlim=(0, 10))
    assert ax.texts[0].xy == pytest.approx((0.5, 0), abs=0.06)


def test_spread_is_the_mean_between_the_extremes():
    ax, _ = drawn(lambda ax: spread(ax, [0, 1], [[1, 2], [2, 4], [6, 9]]))
    assert list(ax.lines[0].get_ydata()) == [3, 5]
    corners = {tuple(point) for point in ax.collections[0].get_paths()[0].vertices}
    assert corners == {(0, 1), (0, 6), (1, 2), (1, 9)}
    with pytest.raises(ValueError, match=r"\(seeds, 2\), not \(2, 3\)"):
        spread(ax, [0, 1], np.ones((2, 3)))


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ((1e-3, 10), {"0.001", "0.1", "10"}),
        ((1e-8, 1), {"10⁻⁸", "10⁻⁴", "1"}),
        ((1, 30), {"2", "5", "20"}),
        ((1.5, 2.5), {"1.6", "2", "2.4"}),
        ((1e-7, 3e-6), {"2×10⁻⁷", "10⁻⁶"}),
    ],
)
def test_log_ticks(limits, expected):
    _, html = drawn(lambda ax: ax.set_xticks([]), yscale="log", ylim=limits)
    assert expected <= set(texts(html))


def test_ticks_that_the_author_wrote_are_kept():
    _, html = drawn(lambda ax: ax.set_yticks([0.5, 0.01], ["half", "1/100"]), yscale="log")
    assert {"half", "1/100"} <= set(texts(html))


def test_misuse():
    with pytest.raises(ValueError, match="inside the block"):
        Plot(caption="c", alt="a").panel()
    with pytest.raises(ValueError, match="at least one panel"), Plot(caption="c", alt="a"):
        pass
    with pytest.raises(ValueError, match="caption and alt"), Plot(caption="c", alt=" ") as plot:
        plot.panel()
