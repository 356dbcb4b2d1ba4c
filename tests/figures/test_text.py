from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from IPython.core.formatters import DisplayFormatter

from unrolled.checks import definition
from unrolled.figures import Diagram, beside, figure, number, passage, source, table


@pytest.mark.parametrize(
    ("value", "spec", "expected"),
    [
        (-0.6, ".2f", "−0.60"),
        (-0.001, ".2f", "0.00"),
        (3.5e-15, ".1e", "3.5\u00a0×\u00a010⁻¹⁵"),
        (-2e10, ".0e", "−2\u00a0×\u00a010¹⁰"),
        (0.998, ".1%", "99.8%"),
        (np.int64(12000), "", "12,000"),
        (1997, "d", "1997"),
        (np.float32(0.1), "", "0.1"),
        (Fraction(-1, 8), "", "−0.125"),
        (sympy.Rational(7, 4), ".2f", "1.75"),
        (-np.inf, ".2f", "−∞"),
    ],
)
def test_number_as_a_notebook_shows_it(value, spec, expected):
    assert DisplayFormatter().format(number(value, spec))[0] == {"text/plain": expected}


def test_a_tables_cells_stay_text_and_its_numbers_align():
    rows = [["<i>$5 or $6", -0.5], ["b", None]]
    html = table(["$h<1$", "loss"], rows, caption="<b> $x$", formats=".2f").html
    assert "&lt;i&gt;$5 or $6" in html
    assert r">\(h&lt;1\)</span>" in html
    assert r'&lt;b&gt; <span class="math mathjax_process">\(x\)</span>' in html
    assert '<td class="ur-numeric"><span>−0.50</span>' in html
    assert html.count("ur-numeric") == 3
    assert r"\(W\)" in table(["name"], [["$W$"]], caption="c", maths=True).html


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="2 headers, but row 1 has 1"):
        table(["a", "b"], [[1, 2], [3]], caption="c")


def test_a_passage_stays_text():
    html = passage({"greedy": "<a>  $x$\n&"}, prompt="<a>").html
    assert "<samp><b>&lt;a&gt;</b>  $x$\n&amp;</samp>" in html
    assert "mathjax_ignore" in html
    assert "<samp>other</samp>" in passage("other", prompt="The").html


def test_source_is_dedented_highlighted_and_escaped():
    listing = source(Diagram.outline, number)
    assert listing.text.startswith("def outline(self")
    assert "\n\n\ndef number(" in listing.text
    assert '<span class="ur-py-k">def</span>' in listing.html
    assert "".join(ElementTree.fromstring(listing.html).itertext()) == listing.text


def test_an_equation_beside_a_figure_is_outside_the_part_that_mathjax_ignores():
    picture = figure(Diagram(10, 10), caption="A caption.", alt="Nothing.")
    html = beside(picture, definition("A line", "y = x"))._repr_html_()
    assert html.index("A caption.") < html.index("</figure>") < html.index('data-title="A line"')
