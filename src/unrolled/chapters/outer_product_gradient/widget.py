"""The gradient of an embedding table, and the update that it causes."""

from unrolled.data import running_example
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, ListOf, Real

VOCABULARY, E = running_example()
G = [[2, -1, 3], [1, 2, -3], [1, -2, -1]]


class OuterProduct(Widget):
    """Row t of `g` is the gradient that arrives at token t. Rows past the last token are unused."""

    description = (
        "A one-hot column times the gradient row g gives a table that is zero except in the row "
        "of the token looked up, so a plain update moves that row of E alone."
    )

    tokens = ListOf(["cats"], VOCABULARY.tokens, shortest=1, longest=3)
    g = Real(G, low=-9, high=9)
    eta = Real(0.1, low=0, high=1)
    table = Data({"words": VOCABULARY.tokens, "E": E}, floats="float64")

    presets = {
        "one-token": Preset("One token"),
        "sentence": Preset("Three tokens", tokens=["I", "like", "cats"]),
        "repeated-token": Preset("A repeated token", tokens=["cats", "like", "cats"]),
        "cancelling": Preset(
            "Repeats that cancel", tokens=["cats", "cats"], g=[G[0], [-2, 1, -3], G[2]]
        ),
    }
