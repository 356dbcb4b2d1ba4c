import math
import re
from xml.etree import ElementTree

import pytest

from unrolled.chapters.outer_product_gradient.figures import column_times_row, nudge_path
from unrolled.figures import Diagram, figure
from unrolled.figures.labels import plain, typeset


def tree(diagram):
    return ElementTree.fromstring(diagram.html())


def texts(element):
    return ["".join(text.itertext()) for text in element.iter("text")]


def ends(diagram):
    """The tail of the only arrow and the tip of its head."""
    starts = (re.match(r"M (\S+),(\S+)", path.get("d")) for path in tree(diagram).iter("path"))
    return [(float(start[1]), float(start[2])) for start in starts]


@pytest.mark.parametrize("route", [{}, {"bend": 30}, {"bend": -30}, {"via": [(200, 50)]}])
def test_an_arrow_runs_from_edge_to_edge(route):
    d = Diagram(300, 200)
    d.arrow(d.node(50, 50, "a", radius=20), d.box(200, 150, width=60, height=40), **route)
    tail, (x, y) = ends(d)
    assert math.dist(tail, (50, 50)) == pytest.approx(20, abs=0.1)
    assert 0 < max(abs(x - 200) - 30, abs(y - 150) - 20) <= 2.1


def test_left_of_a_rightward_arrow_is_above_it():
    d = Diagram(300, 200)
    d.arrow((0, 100), (200, 100), "label", bend=20)
    assert float(tree(d).find("text").get("y")) < 80


def test_lighting_one_group_fades_the_others_in_a_copy():
    d = Diagram(100, 100)
    d.text(0, 0, "always")
    with d.group("cell"):
        d.text(0, 0, "cell")
        with d.group("forget"):
            d.text(0, 0, "both")
    with d.group("output"):
        d.text(0, 0, "output")

    def faded(diagram):
        return [text for group in tree(diagram).iter("g") for text in texts(group)]

    assert faded(d.lit("forget")) == ["cell", "output"]
    assert faded(d.lit("cell")) == ["output"]
    assert faded(d) == []
    with pytest.raises(ValueError, match="no group 'input'"):
        d.lit("input")


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("$h_{t-1}$", "ht−1"),
        (r"$\partial L/\partial E$", "∂L/∂E"),
        (r"$\tilde{c}_t$", "c\u0303t"),
        (r"$\bar{h}$", "h\u0304"),
        (r"$\tanh$", "tanh"),
        (r"$\text{loss}_1$", "loss1"),
        ("$-a+b$", "−a\u2005+\u2005b"),
        (r"<BOS> costs \$5 or \$6", "<BOS> costs $5 or $6"),
        ("$", "$"),
    ],
)
def test_labels(label, expected):
    assert plain(label) == expected
    assert "".join(ElementTree.fromstring(f"<t>{typeset(label, 10)}</t>").itertext()) == expected


def test_letters_slant_and_the_baseline_comes_back_after_a_script():
    spans = ElementTree.fromstring(f"<t>{typeset('$W_h^2$ is', 10)}</t>")
    assert [span.get("font-style") for span in spans] == ["italic", "italic", None, None]
    assert float(spans[1].get("dy")) > 0 > float(spans[2].get("dy"))
    assert sum(float(span.get("dy", 0)) for span in spans) == pytest.approx(0, abs=0.15)


@pytest.mark.parametrize("label", [r"$\frac{a}{b}$", r"$\nosuch$", "$h_$"])
def test_a_label_that_cannot_be_set_is_refused(label):
    with pytest.raises(ValueError, match="Cannot set"):
        typeset(label, 10)


def test_grid_geometry():
    grid = Diagram(200, 200).grid(100, 100, [[1, 2, 3], [4, 5, 6]], cell=(40, 20))
    assert (grid.cell(0, 2).right, grid.row(1).left, grid.column(0).top) == (
        (160, 90),
        (40, 110),
        (60, 80),
    )
    with pytest.raises(ValueError, match="no cell"):
        grid.cell(2, 0)


def test_the_outer_product_is_computed_from_its_arguments():
    shown = texts(tree(column_times_row([0.0, 0.0, 1.0, 0.0, 0.0], [2, -1, 3])))
    assert shown[15:30] == ["0"] * 6 + ["2", "−1", "3"] + ["0"] * 6
    assert {"5 × 1", "1 × 3", "5 × 3"} <= set(shown)
    assert texts(tree(column_times_row([2, 0.5], [4], ["a", "b"])))[7:9] == ["8", "2"]


def test_the_nudge_takes_one_path():
    svg = tree(nudge_path())
    assert [text for group in svg.iter("g") for text in texts(group)] == ["e1", "e3"]
    assert {"×x3", "×g2", "x3ε", "g2x3ε"} <= set(texts(svg))


def test_a_figure_needs_its_words():
    with pytest.raises(ValueError, match="caption and alt"):
        figure(nudge_path(), caption="", alt="A path.")
