"""What does each common fault do to training, and which measurement finds it?

Each faulty model has a sound twin, with the same weights and batches. All seven measurements are
taken of every model, before it is trained.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from unrolled.chapters.your_own_model import planted
from unrolled.experiments import Study, Trial, grid

RECIPE = {"updates": 300, "rate": 0.01, "clip": 1.0, "averaged": 10}


def measure(model: Any, inputs: Any, targets: Any, fault: str | None) -> dict[str, Any]:
    from unrolled.pytorch import gradient_by_position, gradient_norms, gradient_reach, graph_size

    def scoring(copy: Any, position: int | None = None) -> Callable[[], Any]:
        """The training loss, or the loss of one position alone, against token 0."""

        def loss() -> Any:
            z = planted.logits(copy, inputs, fault)
            if position is None:
                return planted.loss(z, targets)
            return -z[:, position].log_softmax(-1)[:, 0].mean()

        return loss

    a, b, c, d, e = (deepcopy(model) for _ in range(5))  # each may keep a state of its own
    middle, scored = inputs.shape[1] // 2, targets != planted.IGNORE
    sizes = gradient_by_position(scoring(a, middle), a.embedding)
    return {
        "first_loss": scoring(b)().item(),
        "guess": np.log(model.output.out_features),
        "copied": (targets == inputs)[scored].double().mean().item(),
        "pads": (inputs == planted.characters()[1])[scored].double().mean().item(),
        "future": sizes[middle + 1 :].sum() / sizes.sum(),
        "graph": [graph_size(scoring(c)) for _ in range(3)],
        "norm": np.linalg.norm(list(gradient_norms(scoring(d), d).values())),
        "reach": gradient_reach(scoring(e, -1), e.embedding),
    }


def run(trial: Trial) -> dict[str, Any]:
    import torch

    kind, fault, rng = trial["model"], trial["fault"], np.random.default_rng(trial.seed)
    model = planted.build(kind, fault, rng)
    figures = measure(model, *planted.batch(kind, fault, rng), fault)
    optimiser, losses, error = torch.optim.Adam(model.parameters(), trial["rate"]), [], None
    for _ in range(trial["updates"]):
        inputs, targets = planted.batch(kind, fault, rng)
        loss = planted.loss(planted.logits(model, inputs, fault), targets)
        losses.append(loss.item())
        trial.record(losses[-1])
        optimiser.zero_grad()
        try:
            loss.backward()
        except RuntimeError as raised:
            error = str(raised).partition(" (")[0]
            break
        torch.nn.utils.clip_grad_norm_(model.parameters(), trial["clip"])
        optimiser.step()
    curve = losses if error else np.reshape(losses, (-1, trial["averaged"])).mean(axis=1)

    with torch.no_grad():  # scored on sound batches, whatever it was trained on
        inputs, targets = (
            torch.cat(part)
            for part in zip(*(planted.batch(kind, None, rng) for _ in range(16)), strict=True)
        )
        z, scored = planted.logits(model, inputs, None), targets != planted.IGNORE
    return figures | {
        "curve": curve,
        "error": error,
        "true_loss": planted.loss(z, targets).item(),
        "accuracy": (z.argmax(-1) == targets)[scored].double().mean().item(),
    }


STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=[
        *grid(model=["lstm"], fault=[None, "loud", "unshifted", "padding", "attached", "detached"]),
        *grid(model=["transformer"], fault=[None, "leak"]),
        *grid(model=["rnn"], fault=[None, "exploding"]),
    ],
    needs=["torch"],
)
