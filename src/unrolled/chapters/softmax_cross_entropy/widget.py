"""From logits to probabilities, the loss and its gradient."""

from unrolled.data import running_example
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Real

WORDS = running_example()[0].tokens


class Softmax(Widget):
    """One prediction over the five words of the running example."""

    description = (
        "Bars show five logits becoming probabilities. The loss is −log of the target's, and the "
        "gradient p − y is negative for the target and positive for every other word."
    )

    logits = Real([-1, 0, 1, 2, 0], low=-5, high=5)
    temperature = Real(1, low=0.1, high=10)
    target = OneOf("cats", WORDS)
    words = Data(WORDS)

    presets = {
        "no-idea": Preset("No idea", logits=[0, 0, 0, 0, 0]),
        "confident-right": Preset("Sure and right", logits=[-2, -1, 5, 0, -1]),
        "confident-wrong": Preset("Sure and wrong", logits=[-2, -1, -2, 5, -1]),
        "shifted": Preset("Add 3 to every logit", logits=[2, 3, 4, 5, 3]),
        "cold": Preset("Cold", temperature=0.25),
        "hot": Preset("Hot", temperature=5),
    }
