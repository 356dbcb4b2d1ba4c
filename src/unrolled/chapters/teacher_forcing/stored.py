"""The trained counting models, as stored.js takes them."""

from safetensors.numpy import load_file

from unrolled.experiments.results import Run
from unrolled.nn import Array


def checkpoints(run: Run) -> list[dict[str, Array]]:
    """The weights that a run kept, earliest first, under their last names, such as `W_h`."""
    stacks = load_file(str(run.weights_path))
    names = [name.rpartition(".")[2] for name in stacks]
    return [dict(zip(names, arrays, strict=True)) for arrays in zip(*stacks.values(), strict=True)]
