"""One-hot rows picking rows of an embedding table."""

from unrolled.data import running_example
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, ListOf, Whole

VOCABULARY, E = running_example()


class Lookup(Widget):
    """`position` is the token, counted from 0, whose product is written out."""

    description = (
        "Each token is a one-hot row, and multiplying it by the table E keeps the one row of E "
        "that meets its 1."
    )

    tokens = ListOf(["I", "like", "cats"], VOCABULARY.tokens, shortest=1, longest=4)
    position = Whole(2, low=0, high=3)
    table = Data({"words": VOCABULARY.tokens, "E": E}, floats="float64")

    presets = {
        "sentence": Preset("A sentence"),
        "one-token": Preset("One token", tokens=["cats"], position=0),
        "four-tokens": Preset("Four tokens", tokens=["I", "like", "dogs", "today"], position=3),
        "repeated-token": Preset("A repeated token", tokens=["cats", "like", "cats"]),
    }
