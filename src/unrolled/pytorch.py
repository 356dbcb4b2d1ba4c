"""The book's measurements, for a model of your own in PyTorch. `import unrolled` leaves this out.

Each takes `loss`, a function of no arguments that runs the model and returns one number. It is
called once. No `.grad`, mode or hook of the model is changed, so call `model.eval()` yourself if
dropout should be off. A compiled model is run as it was written, without compiling.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from unrolled import _require as require
from unrolled.nn import Array

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "unrolled.pytorch needs PyTorch, which is not installed: pip install torch", name="torch"
    ) from error

from unrolled.pytorch_layout import first_steps, is_batch_first

__all__ = ["gradient_by_position", "gradient_norms", "gradient_reach", "graph_size"]

Loss = Callable[[], torch.Tensor]

BY_IDENTITY = "Pass the (B, T, d) input that you mean through an nn.Identity, and use that."


def gradient_reach(loss: Loss, at: torch.nn.Module, batch_first: bool | None = None) -> Array:
    """The gradient's size at the outputs of `at`, by distance from the last position; [0] is 1.

    Let `loss` score the last prediction alone. `at` is as in `gradient_by_position`. In a padded
    batch, each row's distances count from its own last token.
    """
    norms = _norms(loss, at, batch_first)
    if norms[:, -1].count() == 0:
        raise ValueError(
            "The gradient is 0 at the last position, so it has no reach to measure. "
            "Does the loss score an earlier one, or does every row end in a pad?"
        )
    for row in norms[:, ::-1]:  # move each row's last token to the last position
        row[:] = np.roll(row, -row.mask.argmin())
    sizes = norms.mean(axis=0).filled(0)[::-1]
    return sizes / sizes[0]


def gradient_by_position(loss: Loss, at: torch.nn.Module, batch_first: bool | None = None) -> Array:
    """The gradient's norm at each position of the outputs of `at`, averaged over the batch.

    `at` is a part of the model, such as its embedding, and may be frozen. It runs once and gives
    (B, T, d) or (T, B, d); or it runs once a step and gives (B, d). The layers that read it show
    which axis is time, or else `batch_first` does. Pads that get no gradient are not averaged in.
    """
    return _norms(loss, at, batch_first).mean(axis=0).filled(0)


def gradient_norms(loss: Loss, model: torch.nn.Module) -> dict[str, float]:
    """The gradient's norm for each parameter that is trained, by name. An unused one has 0."""
    if not isinstance(model, torch.nn.Module):
        raise ValueError(f"model must be a Module, not {type(model).__name__}.")
    trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
    value = _run(loss)
    if trained and not value.requires_grad:
        raise ValueError("The loss has no gradient. Is it detached, or made under no_grad?")
    gradients = _gradients(value, list(trained.values()))
    return {
        name: float(np.hypot.reduce(g, axis=None, initial=0))
        for name, g in zip(trained, gradients, strict=True)
    }


def graph_size(loss: Loss) -> int:
    """How many operations a backward pass would visit. It grows if a state is never detached."""
    return len(_graph(_run(loss)))


def _norms(loss: Loss, at: torch.nn.Module, batch_first: bool | None) -> np.ma.MaskedArray:
    """The gradient's norm at each output of `at`, (B, T), with the pads masked."""
    if batch_first is not None:
        require.flags(batch_first=batch_first)
    with _outputs_of(at) as outputs, first_steps() as steps:
        value = _run(loss)
    gradients = _gradients(value, outputs)
    if not any(g.any() for g in gradients):
        raise ValueError(
            "The loss does not depend on the output of `at`: "
            + ("its gradient there is 0. Is it detached?" if outputs else "loss() never called it.")
        )
    if not all(np.isfinite(g).all() for g in gradients):
        raise ValueError(f"The gradient is not finite, and the loss is {value.item():g}.")
    if len(outputs) == 1 and outputs[0].ndim == 3:
        batch_first = is_batch_first(outputs[0], steps, _graph(value), batch_first)
    norms = np.hypot.reduce(_in_order(gradients, batch_first), axis=2, initial=0)
    vectors = _in_order([output.detach().cpu().double().numpy() for output in outputs], batch_first)
    return np.ma.masked_array(norms, _pads(norms, vectors))


@contextmanager
def _outputs_of(at: torch.nn.Module) -> Iterator[list[torch.Tensor]]:
    """Collect what a part of the model gives, in a form whose gradient can be asked for."""
    if not isinstance(at, torch.nn.Module):
        raise ValueError(f"at must be a part of the model, a Module, not {type(at).__name__}.")
    if any(isinstance(part, torch.nn.RNNBase) for part in at.modules()):
        raise ValueError(
            "at is a recurrent layer, or holds one. The gradient goes from step to step inside "
            f"it, and not through its output, so measure at the part that feeds it. {BY_IDENTITY}"
        )
    if isinstance(at, torch.nn.Conv1d):
        raise ValueError(f"at is a convolution, whose layout is (B, d, T). {BY_IDENTITY}")
    outputs: list[torch.Tensor] = []

    def watch(_module: Any, _inputs: Any, given: Any) -> Any:
        output = given[0] if type(given) is tuple else given
        if not (isinstance(output, torch.Tensor) and output.is_floating_point()):
            raise ValueError(f"at must give a tensor of floats, not {_kind(output)}.")
        outputs.append(output if output.requires_grad else output.detach().requires_grad_())
        copy = outputs[-1].clone()  # which the model may change in place
        return (copy, *given[1:]) if type(given) is tuple else copy

    with at.register_forward_hook(watch):
        yield outputs


def _pads(norms: Array, vectors: Array) -> Array:
    """The places that are no part of a row: all after its last gradient, and pads before its first.

    A gradient can also die on its way back, and that 0 counts. Pads differ in being one vector.
    """
    before = ~np.logical_or.accumulate(norms > 0, axis=1)
    after = ~np.logical_or.accumulate(norms[:, ::-1] > 0, axis=1)[:, ::-1]
    leading = vectors[before & ~after]
    return after | before if (leading == leading[:1]).all() else after


def _graph(value: torch.Tensor) -> set[Any]:
    """Every operation that led to the value."""
    seen, waiting = set(), [value.grad_fn]
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return seen


def _run(loss: Loss) -> torch.Tensor:
    if not callable(loss):
        raise ValueError(f"loss must be a function that runs the model, not {_kind(loss)}.")
    with torch.inference_mode(False), torch.enable_grad(), torch.compiler.set_stance("force_eager"):
        value = loss()
    if not (isinstance(value, torch.Tensor) and value.numel() == 1 and not value.is_complex()):
        raise ValueError(
            f"loss() must return a tensor of one number, a real one, not {_kind(value)}."
        )
    return value


def _gradients(value: torch.Tensor, inputs: list[torch.Tensor]) -> list[Array]:
    """Each entry's size, in float64. A pass that underflows is run again from a larger start."""
    if not (value.requires_grad and inputs):
        return [np.zeros(each.shape) for each in inputs]
    dtypes = {each.dtype for node in _graph(value) for each in node._input_metadata}
    if torch.float16 in dtypes:
        raise ValueError(
            "The model computes in float16, which rounds a gradient below 6e-08 to 0. "
            "Measure it without autocast, and after model.float()."
        )

    def scaled(factor: float) -> list[Array]:
        start = torch.full_like(value, factor)
        found = torch.autograd.grad(value, inputs, start, retain_graph=True, materialize_grads=True)
        return [g.detach().to_dense().abs().cpu().double().numpy() / factor for g in found]

    plain = scaled(1)
    limits = min(map(torch.finfo, {value.dtype, *dtypes}), key=lambda it: it.max)
    if all((g > limits.tiny).all() for g in plain):
        return plain
    for share in (0.75, 0.5, 0.25):  # of the range above 1, until nothing overflows
        finer = scaled(2.0 ** int(share * math.log2(limits.max)))
        if all(np.isfinite(g).all() for g in finer):
            return finer
    return plain


def _in_order(arrays: list[Array], batch_first: bool | None) -> Array:
    """One array for each of a module's outputs -> (B, T, d)."""
    shapes = {each.shape for each in arrays}
    shape, *others = shapes
    if len(arrays) == 1 and len(shape) == 3:
        return arrays[0] if batch_first else arrays[0].swapaxes(0, 1)
    one_step = len(shape) == 2 or (len(shape) == 3 and shape[0 if batch_first is False else 1] == 1)
    if len(arrays) > 1 and one_step and not others:
        return np.stack([each.reshape(-1, shape[-1]) for each in arrays], axis=1)
    raise ValueError(
        f"at must give (B, T, d) once, or (B, d) at each step, but it ran {len(arrays)} time(s) "
        f"and gave {sorted(shapes)}. Packed rows have no time axis, and steps that are time first "
        f"need batch_first=False. {BY_IDENTITY}"
    )


def _kind(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"a tensor of shape {tuple(value.shape)} and {value.dtype}"
    return type(value).__name__
