"""Reading and writing the weights of a PyTorch recurrent layer, without PyTorch."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.nn.layer import Array

Layers: TypeAlias = list[list[list[Array]]]  # [layer][direction]: W_ih, W_hh, b_ih and b_hh

WEIGHTS = ("weight_ih_l0", "weight_hh_l0")
BIASES = ("bias_ih_l0", "bias_hh_l0")
# A `…Cell` has the same keys, with no layer's number.
KEY = re.compile(r"(weight|bias)_(ih|hh)(?:_l(0|[1-9][0-9]{0,3})(_reverse)?)?")


def read_layer(source: Any, prefix: str, cell: str, blocks: int) -> tuple[Layers, str | None]:
    """The arrays of a module or a state_dict, and the nonlinearity if the source states one."""
    if not isinstance(prefix, str):
        raise ValueError(f"prefix must be a string, such as 'encoder.rnn.', not {prefix!r}.")
    if isinstance(source, Mapping):
        return _read_state_dict(source, prefix, cell, blocks), None
    if not hasattr(source, "named_modules"):
        kind = type(source).__name__
        raise ValueError(f"weights must be a PyTorch module or its state_dict, not {kind}.")
    layers = _read_state_dict(source.state_dict(), prefix, cell, blocks)
    module = dict(source.named_modules(remove_duplicate=False)).get(prefix.removesuffix("."))
    if module is None or getattr(module.forward, "__module__", "") != "torch.nn.modules.rnn":
        raise ValueError(
            f"The module at prefix={prefix!r} has a forward pass of its own, which cannot be "
            f"copied. If it computes what PyTorch's {cell} does, pass its state_dict()."
        )
    return layers, getattr(module, "nonlinearity", None)


def _read_state_dict(
    weights: Mapping[str, ArrayLike], prefix: str, cell: str, blocks: int
) -> Layers:
    """With no biases among the weights, they are 0."""
    if prefix and not prefix.endswith(".") and f"{prefix}weight_ih_l0" not in weights:
        prefix += "."
    found = _under(weights, prefix, cell)
    numbers = [int(key[3]) for key in found if key[3]]
    layers = [f"_l{i}" for i in range(max(numbers) + 1)] if numbers else [""]
    sides = ["", "_reverse"] if any(key[4] for key in found) else [""]
    kinds = ["weight", "bias"] if any(key[1] == "bias" for key in found) else ["weight"]
    names = [f"{kind}_{part}" for kind in kinds for part in ("ih", "hh")]
    wanted = [prefix + name + layer + side for layer in layers for side in sides for name in names]
    if missing := [key for key in wanted if key not in weights]:
        raise ValueError(f"This {cell}'s state_dict lacks {_some(missing)}.")
    if extra := sorted({prefix + key[0] for key in found} - set(wanted)):
        raise ValueError(f"Cannot load {_some(extra)} as a part of the same {cell}.")

    arrays = {key: _array(key, weights[key]) for key in wanted}
    W_ih, W_hh = (arrays[key] for key in wanted[:2])
    if not (W_ih.ndim == W_hh.ndim == 2 and len(W_ih) == len(W_hh) == blocks * W_hh.shape[1]):
        rows = "H" if blocks == 1 else f"{blocks}H"
        raise ValueError(
            f"{cell} weights have shapes ({rows}, d) and ({rows}, H), but these have "
            f"{W_ih.shape} and {W_hh.shape}. Are they from another kind of cell?"
        )

    def read(layer: str, side: str) -> list[Array]:
        n, H = W_hh.shape
        d = W_ih.shape[1] if layer == layers[0] else H * len(sides)
        keys = [prefix + name.removesuffix("_l0") + layer + side for name in WEIGHTS + BIASES]
        return [
            require.shaped(key, arrays.get(key, np.zeros(n)), shape).astype(W_hh.dtype)
            for key, shape in zip(keys, [(n, d), (n, H), (n,), (n,)], strict=True)
        ]

    return [[read(layer, side) for side in sides] for layer in layers]


def _under(weights: Mapping[str, ArrayLike], prefix: str, cell: str) -> list[re.Match[str]]:
    """The keys under the prefix, which must all be a recurrent layer's."""
    keys = [str(key) for key in weights]
    parts = {key: KEY.fullmatch(key[len(prefix) :]) for key in keys if key.startswith(prefix)}
    if not any(parts.values()):
        split = [key.rpartition(".") for key in keys]
        homes = sorted({home + dot for home, dot, name in split if KEY.fullmatch(name)})
        advice = f"Try prefix={' or '.join(map(repr, homes))}" if homes else f"It has {_some(keys)}"
        raise ValueError(f"The state_dict has no {cell} weights at prefix={prefix!r}. {advice}.")
    if unknown := [key for key, part in parts.items() if not part]:
        projected = any("weight_hr" in key for key in unknown)
        why = "the book's LSTM has no projection (proj_size)" if projected else "they are unknown"
        raise ValueError(f"Cannot load {_some(unknown)} into {cell}: {why}.")
    return [part for part in parts.values() if part]


def _array(key: str, value: Any) -> Array:
    """A tensor or an array, as float32 or float64. Half precision is widened."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if value.is_floating_point() and value.element_size() < 4 else value
    array = np.asarray(value)
    if array.dtype.kind != "f":
        raise ValueError(f"{key} must hold floats, not {array.dtype}.")
    return array.astype(np.promote_types(array.dtype, np.float32))


def _some(keys: list[str]) -> str:
    return (", ".join(keys[:4]) or "no keys") + (f" and {len(keys) - 4} more" * (len(keys) > 4))


def state_dict(W_ih: Array, W_hh: Array, b_ih: Array, b_hh: Array) -> dict[str, Array]:
    """Copies of the four arrays, under PyTorch's names."""
    arrays = (W_ih, W_hh, b_ih, b_hh)
    return {key: array.copy() for key, array in zip(WEIGHTS + BIASES, arrays, strict=True)}
