"""The one converter from LaTeX to MathML."""

import re

import pytest

from unrolled.typesetting.mathml import formula, markup, plain, row


def html(latex):
    return "".join(map(markup, row(latex)))


@pytest.mark.parametrize(
    ("latex", "part"),
    [
        (r"\delta^{\mathrm{f}}", '<mi mathvariant="normal">f</mi>'),
        (r"\Delta x", '<mi mathvariant="normal">Δ</mi><mi>x</mi>'),
        (r"y^{\mathrm{fed}}", "<mi>fed</mi>"),
        (r"\mathbb{1}[i]", "𝟙"),
        (r"x \log p", '<mi>x</mi><mspace width="0.17em"></mspace><mi>log</mi><mspace'),
        (r"\sum_{t=1}^T", "<munderover>"),
        (r"\Big\lVert a", 'minsize="1.623em" maxsize="1.623em" symmetric="true">‖'),
        (r"\Big( a \Big)^2", 'symmetric="true">)</mo><mi></mi></mrow><mn>2</mn></msup>'),
        (r"\begin{aligned} a &= b \\[1ex] c &= d \end{aligned}", '<mtd columnalign="right"><mi>c'),
        (r"a \begin{bmatrix} 1 \end{bmatrix}", '<mrow><mo stretchy="true">[</mo><mtable>'),
        (r"\text{<b>}", "<mtext>&lt;b&gt;</mtext>"),
    ],
)
def test_what_the_parser_leaves_out_is_put_right(latex, part):
    assert part in html(latex)


@pytest.mark.parametrize(
    ("latex", "gaps"),
    [
        ("a - b", ["0.22em"]),
        ("-b", ["0"]),
        ("a = -b", ["0.28em", "0"]),
        ("{}- b", ["0.22em"]),
        ("(a)^2 - b", ["0.22em"]),
        ("h_{t-1}", ["0"]),
    ],
)
def test_a_minus_is_spaced_as_a_sign_or_as_a_subtraction(latex, gaps):
    assert re.findall(r'lspace="([^"]+)"', html(latex)) == gaps


def test_only_a_long_formula_in_a_sentence_may_break():
    long = "a_t = W_x x_t + (b + c) + W_h h_{t-1}"
    assert [plain([piece]) for piece in formula(long)[2:]] == ["at=", "Wxxt+", "(b+c)+", "Whht−1"]
    assert len(formula(long, display=True)[2:]) == len(formula("w = 0.5")[2:]) == 1


def test_a_link_or_a_colour_in_a_readers_formula_is_dropped():
    assert html(r"\href{page}{a}") == "<mi>a</mi>"
    assert "red" not in html(r"\color{red}{a}")


@pytest.mark.parametrize("latex", [r"\nosuch x", "x^1^2", "h_", "a & b"])
def test_what_cannot_be_set_is_refused(latex):
    with pytest.raises(ValueError, match="Cannot typeset"):
        formula(latex)
