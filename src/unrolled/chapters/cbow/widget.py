"""The nearest words to a word, by the cosine of vectors trained on the speeches."""

from typing import Any

import traitlets
from safetensors.numpy import load_file

from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Text

LOSSES = ["softmax", "sampled"]


class Neighbours(Widget):
    """The input vectors of CBOW at seed 0. `loss` is the one that they were trained by."""

    description = (
        "A list and a map show the words whose trained vectors point most nearly the same way as "
        "that of any word you type: those that fit the same gaps in the speeches."
    )

    word = Text("three", longest=24)
    loss = OneOf("softmax", LOSSES)
    trained = Data(floats="float16")

    presets = {
        "verb": Preset("should", word="should"),
        "country": Preset("iraq", word="iraq"),
        "opposite": Preset("increase", word="increase"),
        "rare": Preset("A rare word", word="moon"),
        "unknown": Preset("An unknown word", word="cats"),
    }

    @traitlets.default("trained")
    def _load_trained(self) -> dict[str, Any]:
        runs = {loss: load("word_vectors").one(loss=loss, seed=0) for loss in LOSSES}
        return {
            "words": runs["softmax"]["words"].split(),
            "counts": runs["softmax"]["counts"],
            "tables": {loss: load_file(str(run.weights_path))["W"] for loss, run in runs.items()},
        }
