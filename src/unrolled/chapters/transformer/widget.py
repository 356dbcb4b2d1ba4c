"""Self-attention over three positions, forward and then backward."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Flag, Real, Whole


class SelfAttention(Widget):
    """The loss is the sum of the first column of O. Stages 1 to 3 go forward, and 4 to 6 back."""

    description = (
        "Three queries, keys and values give a table of scores, a table of weights and three "
        "outputs. The gradient then comes back through each, and every row of the scores' "
        "gradient sums to zero."
    )

    Q = Real([[1.0, 1.0], [0.0, 1.0], [0.98, 0.0]], low=-9, high=9)
    K = Real([[1, 0], [0, 1], [0, -1]], low=-9, high=9)
    V = Real([[4, 1], [0, 2], [8, 3]], low=-9, high=9)
    mask = Flag(True)
    scaled = Flag(True)
    stage = Whole(5, low=1, high=6)

    presets = {
        "start": Preset("From the start", stage=1),
        "no-mask": Preset("No mask", mask=False),
        "sharp": Preset("Large queries", Q=[[9, 9], [0, 9], [9, 0]]),
        "same-values": Preset("Equal values", V=[[4, 1], [4, 2], [4, 3]]),
    }
