"""Beam search over a trained encoder-decoder, for any word."""

from typing import Any

import traitlets

from unrolled.chapters.seq2seq.stored import for_page, stored_model
from unrolled.models.pronouncing import LIMIT
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, Text, Whole


class Beam(Widget):
    """The model without attention of the study `pronunciation`. A `step` past the end shows all.

    The presets have test words, picked for what this model does with them.
    """

    description = (
        "A tree of the few likely starts of a pronunciation that beam search keeps at each step. "
        "It can end on a likelier answer than the greedy one."
    )

    word = Text("exist", longest=20)
    width = Whole(3, low=1, high=8)
    step = Whole(LIMIT, low=1, high=LIMIT)
    model = Data(floats="float16")

    presets = {
        "greedy": Preset("Greedy", word="exist", width=1),
        "first-step": Preset("First step", word="exist", step=1),
        "likelier-but-wrong": Preset("Likelier, but wrong", word="revival"),
        "long-word": Preset("A long word", word="democratization"),
    }

    @traitlets.default("model")
    def _stored(self) -> dict[str, Any]:
        return for_page(stored_model(attention=False))
