"""What every layer is made of."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from unrolled import _require as require

Array: TypeAlias = NDArray[Any]  # float32 or float64
Ids: TypeAlias = NDArray[np.integer]
Seed: TypeAlias = int | np.random.Generator | None


class Parameter:
    """An array to be learned, and the gradient of the loss with respect to it."""

    def __init__(self, value: ArrayLike, dtype: DTypeLike = float) -> None:
        self.value: Array = np.array(value, require.float_type(dtype), order="C")
        self.grad: Array = np.zeros_like(self.value)

    def __repr__(self) -> str:
        return f"Parameter(shape={self.value.shape}, dtype={self.value.dtype})"


class Layer:
    """Anything that keeps parameters, other layers or lists of them in its attributes."""

    def named_parameters(self) -> dict[str, Parameter]:
        """Every parameter by its path, such as `middle.W_h`. A tied one appears once."""
        paths: dict[Parameter, str] = {}

        def visit(path: str, part: object) -> None:
            if isinstance(part, Parameter):
                paths.setdefault(part, path.removeprefix("."))
            elif isinstance(part, Layer):
                for name, child in vars(part).items():
                    visit(f"{path}.{name}", child)
            elif isinstance(part, list | tuple):
                for index, child in enumerate(part):
                    visit(f"{path}.{index}", child)

        visit("", self)
        return {path: parameter for parameter, path in paths.items()}

    def parameters(self) -> list[Parameter]:
        """Every parameter, once."""
        return list(self.named_parameters().values())

    def count_parameters(self) -> int:
        """How many numbers there are to learn."""
        return sum(parameter.value.size for parameter in self.parameters())

    def zero_grad(self) -> None:
        """Clear the gradients. Backward passes add to them, so do this before each step."""
        for parameter in self.parameters():
            parameter.grad = np.zeros_like(parameter.value)
