"""How far back does the gradient of a real pretrained transformer reach, on the test speeches?

This study, and nothing else in the book, downloads the model. The seed chooses the windows. The
model reads pieces of words, so the mean number of characters in a token is stored too.
"""

from typing import Any

import numpy as np

from unrolled.data import speeches
from unrolled.experiments import Study, Trial


def reach(model: Any, windows: Any) -> Any:
    """For rows of T tokens and the one after them."""
    from torch.nn.functional import cross_entropy

    from unrolled.pytorch import gradient_reach

    def last_loss() -> Any:
        z = model(windows[:, :-1], logits_to_keep=1).logits
        return cross_entropy(z[:, -1], windows[:, -1])

    return gradient_reach(last_loss, at=model.get_input_embeddings())


def run(trial: Trial) -> dict[str, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(trial["model"]).eval().requires_grad_(False)
    text, T = speeches().test, trial["length"]
    ids = np.array(AutoTokenizer.from_pretrained(trial["model"]).encode(text, verbose=False))
    starts = np.random.default_rng(trial.seed).integers(len(ids) - T, size=(trial["windows"], 1))
    return {
        "reach": reach(model, torch.tensor(ids[starts + np.arange(T + 1)])),
        "characters": len(text) / len(ids),
        "parameters": model.num_parameters(),
    }


STUDY = Study(
    run=run,
    settings={"model": "distilbert/distilgpt2", "length": 128, "windows": 32},
    needs=["torch", "transformers"],
)
