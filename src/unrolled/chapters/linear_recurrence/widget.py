"""A linear recurrence of six steps, by the loop and by the tree."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import OneOf, Real, Whole


class Scan(Widget):
    """Going backward, the loss is the sum of g_t h_t, and the scan finds its slope at each b."""

    description = (
        "A loop finds six states in five rounds, and a tree finds the same six in three. Run from "
        "the other end with the same gates, both find the gradient."
    )

    a = Real([0.5, 0.25, 0.5, 0.75, 1, 0.5], low=-2, high=2)
    b = Real([4, 1, 3, 2, -1, 1], low=-9, high=9)
    g = Real([0, 0, 0, 0, 0, 1], low=-9, high=9)
    direction = OneOf("forward", ["forward", "backward"])
    rounds = Whole(3, low=0, high=5)

    presets = {
        "start": Preset("From the start", rounds=0),
        "backward": Preset("Backward", direction="backward", rounds=1),
        "sums": Preset("Gates of 1", a=[1] * 6, rounds=5),
        "shut": Preset("A gate of 0", a=[1, 1, 1, 0, 1, 1], direction="backward", rounds=5),
        "parity": Preset("Parity", a=[-1, 1, -1, -1, 1, -1], b=[1, 0, 1, 1, 0, 1], rounds=5),
    }
