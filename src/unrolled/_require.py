"""Checks on arguments, kept here so that the code which teaches stays short."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _is_number(value: object) -> TypeGuard[Real]:
    """To Python, True is the number 1. As a size or a rate it is a mistake."""
    return isinstance(value, Real) and not isinstance(value, bool)


def counts(minimum: int = 1, /, **values: object) -> None:
    """Require each value to be a whole number, `minimum` or more."""
    for name, value in values.items():
        if not (_is_number(value) and isinstance(value, Integral) and int(value) >= minimum):
            raise ValueError(f"{name} must be a whole number, {minimum} or more, not {value!r}.")


def whole(**values: object) -> None:
    """Require each value to be a whole number, of either sign."""
    for name, value in values.items():
        if not (_is_number(value) and isinstance(value, Integral)):
            raise ValueError(f"{name} must be a whole number, not {value!r}.")


def finite(**values: object) -> None:
    """Require each value to be a finite number."""
    for name, value in values.items():
        if not (_is_number(value) and math.isfinite(value)):
            raise ValueError(f"{name} must be a finite number, not {value!r}.")


def positive(**values: object) -> None:
    """Require each value to be a finite number above 0."""
    for name, value in values.items():
        if not (_is_number(value) and 0 < float(value) < math.inf):
            raise ValueError(f"{name} must be a number above 0, not {value!r}.")


def not_negative(**values: object) -> None:
    """Require each value to be a finite number, 0 or more."""
    for name, value in values.items():
        if not (_is_number(value) and 0 <= float(value) < math.inf):
            raise ValueError(f"{name} must be a number, 0 or more, not {value!r}.")


def fractions(**values: object) -> None:
    """Require each value to lie in [0, 1)."""
    for name, value in values.items():
        if not (_is_number(value) and 0 <= float(value) < 1):
            raise ValueError(f"{name} must be at least 0 and below 1, not {value!r}.")


def flags(**values: object) -> None:
    """Require each value to be True or False: Python would take "no" for true."""
    for name, value in values.items():
        if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
            raise ValueError(f"{name} must be True or False, not {value!r}.")


def functions(**values: object) -> None:
    """Require each value to be a function, or None."""
    for name, value in values.items():
        if not (value is None or callable(value)):
            raise ValueError(f"{name} must be a function, not {type(value).__name__}.")


def generator(seed: Any) -> np.random.Generator:
    """Return NumPy's generator for a seed."""
    if not isinstance(seed, bool):
        with suppress(TypeError, ValueError):
            return np.random.default_rng(seed)
    raise ValueError(f"seed must be a whole number, 0 or more, a Generator or None, not {seed!r}.")


def float_type(dtype: Any) -> np.dtype:
    """Return `dtype` as one of the two that the layers compute in."""
    with suppress(TypeError):
        if (dtype := np.dtype(dtype)) in (np.float32, np.float64):
            return dtype
    raise ValueError(f"dtype must be float32 or float64, not {dtype}.")


def instances(kind: type, /, **values: object) -> None:
    """Require each value to be of a class."""
    for name, value in values.items():
        if not isinstance(value, kind):
            raise ValueError(f"{name} must be a {kind.__name__}, not {type(value).__name__}.")


def path(value: object) -> Path:
    """Return `value` as a path, with ~ spelled out."""
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"path must be the name of a file, not {type(value).__name__}.")
    return Path(value).expanduser()


def text(**values: object) -> None:
    """Require each value to be a string."""
    for name, value in values.items():
        if not isinstance(value, str):
            raise ValueError(
                f"{name} must be a string, not {type(value).__name__}. "
                "To get the text of a file, call read_text(path)."
            )


def tokens(**values: object) -> None:
    """Require each value to be a string, or a sequence of tokens."""
    for name, value in values.items():
        if not isinstance(value, Iterable):
            raise ValueError(f"{name} must be a string or a list, not {type(value).__name__}.")


def sequences(x: NDArray, d: int) -> None:
    """Require a layer's input to be a batch of sequences of d numbers."""
    if x.ndim != 3 or x.shape[2] != d or x.size == 0:
        raise ValueError(f"x must have shape (B, T, {d}), with B and T at least 1, not {x.shape}.")


def shaped(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray:
    """Return `value` as an array of exactly this shape: broadcasting would hide a mistake."""
    array = np.asarray(value)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}.")
    return array


def within(name: str, value: ArrayLike, low: int, high: int) -> NDArray[np.intp]:
    """Return `value` as integers from `low` to `high`: NumPy would take -1 for the last row."""
    array = np.asarray(value)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}.")
    outside = array[(array < low) | (array > high)]
    if outside.size:
        raise ValueError(f"{name} must be from {low} to {high}, but one is {outside[0]}.")
    return array.astype(np.intp)
