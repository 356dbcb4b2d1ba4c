"""Which axis of a tensor is time? For `unrolled.pytorch`, which is told only where to look.

Sizes cannot tell, since B may equal T. Nor can a layer's `batch_first` alone, since the model may
transpose on the way to it. So we send a gradient back from the first step that a layer reads. It
arrives in every row of the batch, but not at every time.
"""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

LAYERS = (nn.RNNBase, nn.RNNCellBase, nn.MultiheadAttention)
SEQUENCES = (torch.Tensor, PackedSequence)

Steps = dict[nn.Module, list[torch.Tensor]]


@contextmanager
def first_steps() -> Iterator[Steps]:
    """Collect the first step, in all rows, that each call of one of PyTorch's `LAYERS` reads."""
    steps: Steps = {}

    def meet(layer: nn.Module, _args: tuple) -> None:
        # A hook on every module cannot see keywords, unless it leaves a trace in PyTorch.
        if isinstance(layer, LAYERS) and layer not in steps:
            steps[layer] = []
            hooks.enter_context(layer.register_forward_hook(note, with_kwargs=True))

    def note(layer: nn.Module, args: tuple, keywords: dict, _output: Any) -> None:
        named = [keywords[name] for name in ("input", "query", "key") if name in keywords]
        read = [*args, *named][: 2 if isinstance(layer, nn.MultiheadAttention) else 1]
        steps[layer] += [_first_step(layer, x) for x in read if isinstance(x, SEQUENCES)]

    with ExitStack() as hooks, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*global hooks on modules")  # from a compiled module
        hooks.enter_context(nn.modules.module.register_module_forward_pre_hook(meet))
        yield steps


def _first_step(layer: nn.Module, x: Any) -> torch.Tensor:
    if isinstance(x, PackedSequence):
        return x.data[: x.batch_sizes[0]]
    if isinstance(layer, nn.RNNCellBase):
        return x
    return x[:, 0] if layer.batch_first and x.ndim == 3 else x[0]


def is_batch_first(
    output: torch.Tensor, steps: Steps, graph: set[Any], stated: bool | None
) -> bool:
    """Whether `output` is (B, T, d). `stated` is the caller's word, if they gave it."""
    reached = [
        places for calls in steps.values() if (places := _reached(output, calls)) is not None
    ]
    whole = [(bool(places.any(1).all()), bool(places.any(0).all())) for places in reached]
    seen = {rows for rows, columns in whole if rows != columns}
    if len(seen) == 1:
        if stated not in (None, *seen):
            layout = "time first, as (T, B, d)" if stated else "batch first, as (B, T, d)"
            raise ValueError(
                f"batch_first is {stated}, but the model reads the output of `at` {layout}. "
                "If it should not, look at the batch_first of its layers."
            )
        return seen.pop()
    if stated is None and (reached or any(map(_loops_over_first_axis, graph))):
        raise ValueError(
            "The model does not show which axis is time. Pass batch_first=True if `at` gives "
            "(B, T, d), or batch_first=False if it is time first, (T, B, d)."
        )
    return True if stated is None else stated


def _reached(output: torch.Tensor, steps: list[torch.Tensor]) -> torch.Tensor | None:
    """The places in the first two axes of `output` that feed the first step to depend on it."""
    for step in (step for step in steps if step.requires_grad):
        # A gradient of all ones would vanish in a layer norm.
        start = torch.rand(step.shape, generator=torch.Generator().manual_seed(0)).to(step)
        (g,) = torch.autograd.grad(step, output, start, retain_graph=True, allow_unused=True)
        if g is not None:
            return g.ne(0).any(2)
    return None


def _loops_over_first_axis(node: Any) -> bool:
    """As `for x_t in x` does, or a loop that comes to x[1]. It may be over steps or over rows."""
    if node.name() == "SelectBackward0":
        return (node._saved_dim, node._saved_index) == (0, 1)
    return node.name() == "UnbindBackward0" and node._saved_dim == 0
