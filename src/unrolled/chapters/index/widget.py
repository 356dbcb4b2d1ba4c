"""The front page's one idea: a memory that is multiplied by a weight at every step."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Real


class Memory(Widget):
    """A 1, carried through five steps by the weight `w`."""

    description = (
        "Bars show a memory of 1 that is multiplied by the same weight at each of five steps. It "
        "fades if the weight is below 1, and blows up if the weight is above 1."
    )

    w = Real(0.7, low=0, high=2)

    presets = {
        "fades": Preset("Fade", w=0.5),
        "blows-up": Preset("Blow up", w=2),
    }
