"""What each output of a trained decoder attends to."""

from typing import Any

import traitlets

from unrolled.chapters.seq2seq.stored import for_page, stored_model
from unrolled.models.pronouncing import LIMIT
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, Text, Whole


class Alignment(Widget):
    """Two trained models pronounce `word`, and the weights behind output `step` are written out.

    Answers are marked for the words in `dictionary`, such as `{"cats": "K AE T S"}`. The presets'
    words were picked for what these models do with them.
    """

    description = (
        "Two models pronounce a word. For the one with attention, a grid shows how much each "
        "sound that it writes attends to each letter."
    )

    word = Text("decisionmaking", longest=LIMIT)
    step = Whole(5, low=1, high=LIMIT)  # past the end, it means the last
    dictionary = Data()
    models = Data(floats="float16")

    presets = {
        "silent": Preset("Silent letters", word="knighton", step=1),
        "two-sounds": Preset("One letter, two sounds", word="taxation", step=4),
        "repeat": Preset("A repeat", word="foxtrot", step=9),
        "long": Preset("A very long word", word="antidisestablishmentarianism", step=8),
    }

    @traitlets.default("dictionary")
    def _dictionary(self) -> dict[str, str]:
        return {}

    @traitlets.default("models")
    def _models(self) -> dict[str, Any]:
        return {
            "attention": for_page(stored_model(attention=True)),
            "bottleneck": for_page(stored_model(attention=False)),
        }
