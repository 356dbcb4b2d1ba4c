"""Three steps of a network with one number for a state, forward and then backward."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Flag, OneOf, Real, Whole


class BPTT(Widget):
    """h_t = w h_{t-1} + 1 from h_0 = 0, with the losses 2 h_1, 3 h_2 and 4 h_3.

    Stages 1 to 3 go forward, 4 to 6 come back, and 7 is the update. The gradient is cut after
    every `window` steps.
    """

    description = (
        "A diagram walks forward through three unrolled steps and then back: each state adds its "
        "own loss's slope to what comes from the next state, and adds one term to the gradient of "
        "the shared weight."
    )

    stage = Whole(5, low=1, high=7)
    w = Real(0.5, low=-2, high=2)
    tanh = Flag(False)
    loss_1 = Flag(True)
    loss_2 = Flag(True)
    loss_3 = Flag(True)
    window = OneOf(3, [3, 2, 1])

    presets = {
        "start": Preset("From the start", stage=1),
        "last-loss": Preset("The last loss alone", stage=7, loss_1=False, loss_2=False),
        "truncated": Preset("Truncated", stage=7, loss_1=False, loss_2=False, window=2),
        "tanh": Preset("With tanh", stage=6, loss_1=False, loss_2=False, tanh=True, w=2),
    }
