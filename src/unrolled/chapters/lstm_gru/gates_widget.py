"""One unit of a gated cell, whose gates the reader holds still."""

import numpy as np

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Real

INPUTS = np.sin(0.9 * np.arange(1, 41)) - 0.3  # what tries to overwrite the stored value


class Gates(Widget):
    """A stored value and its gradient over 40 steps. The candidate is tanh(x_t + w h_{t-1})."""

    description = (
        "A diagram of one gated unit has a slider for each gate, and two charts show that a "
        "stored value and its gradient last for as long as the share kept at each step stays near "
        "1."
    )

    cell = OneOf("lstm", ["lstm", "gru"])
    f = Real(0.97, low=0, high=1)
    i = Real(0.05, low=0, high=1)
    o = Real(0.8, low=0, high=1)
    u = Real(0.03, low=0, high=1)
    r = Real(1, low=0, high=1)
    w = Real(0, low=-2, high=2)
    inputs = Data(INPUTS.tolist())

    presets = {
        "sealed": Preset("Sealed", f=1, i=0),
        "half-open": Preset("Half open", f=0.5, i=0.5, o=0.5),
        "no-forget-gate": Preset("No forget gate", f=1, i=1),
        "detour": Preset("Detour", f=0.8, i=0.4, o=1, w=1.5),
        "gru": Preset("GRU", cell="gru"),
        "plain-rnn": Preset("GRU as plain RNN", cell="gru", u=1, r=1, w=0.9),
    }
