"""The two models that the study `pronunciation` keeps, for Python and for stored.js."""

from typing import Any

import numpy as np
from safetensors.numpy import load_file

from unrolled.data.pronunciations import BOS, EOS, LETTERS, PHONEMES
from unrolled.experiments import load
from unrolled.models.pronouncing import LIMIT
from unrolled.models.seq2seq import EncoderDecoder


def stored_model(attention: bool) -> EncoderDecoder:
    """The largest model of the first seed. Its weights were stored as float16."""
    study = load("pronunciation")
    d, H = study.settings["embedding"], study.settings["kept"]
    weights = load_file(str(study.one(hidden=H, attention=attention, seed=0).weights_path))
    model = EncoderDecoder(len(LETTERS), len(PHONEMES), d, H, attention=attention, dtype=np.float64)
    for name, parameter in model.named_parameters().items():
        parameter.value[:] = weights[name]
    return model


def for_page(model: EncoderDecoder) -> dict[str, Any]:
    """What the JavaScript needs to run a model. Hold it in a `Data(floats="float16")` trait."""
    return {
        "weights": {name: each.value for name, each in model.named_parameters().items()},
        "attention": model.attention,
        "letters": LETTERS.tokens,
        "phonemes": PHONEMES.tokens,
        "bos": BOS,
        "eos": EOS,
        "limit": LIMIT,
    }
