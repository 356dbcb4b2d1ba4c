"""A network with one number of state, stepped through a sequence."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Flag, ListOf, Real, Whole

LONGEST = 6
PULSE = [1, 0, 0, 0, 0, 0]


class Unroll(Widget):
    """h_t = w_x x_t + w_h h_{t-1} from h_0 = 0, with or without tanh around it."""

    description = (
        "A network with one number of state reads a sequence step by step. Its weight decides "
        "whether an early input fades, lasts or grows, and so how much the order matters."
    )

    inputs = ListOf([1, 3, 0, 3], [-3, -2, -1, 0, 1, 2, 3], shortest=2, longest=LONGEST)
    w_x = Real(2, low=-2, high=2)
    w_h = Real(0.5, low=-2, high=2)
    tanh = Flag(False)
    step = Whole(LONGEST, low=1, high=LONGEST)  # past the end of the inputs, it means the last

    presets = {
        "by-hand": Preset("1, then 3", inputs=[1, 3]),
        "sum": Preset("A plain sum", w_h=1),
        "fading": Preset("A fading memory", inputs=PULSE),
        "doubling": Preset("Doubling", inputs=PULSE, w_x=2, w_h=2),
        "latch": Preset("Doubling inside tanh", inputs=PULSE, w_x=2, w_h=2, tanh=True),
    }
