"""Compare what a reader's function returned with the answer, and say in words how they differ."""

import numpy as np
from numpy.typing import ArrayLike

from unrolled.checks.verdict import CheckFailed


def expect(what: str, yours: ArrayLike, right: ArrayLike, within: float = 1e-7) -> None:
    """`what` starts a sentence. `within` is a share of the answer's largest entry, or of 1."""
    if yours is None:
        raise CheckFailed(f"{what} is None. Does your function lack a return?")
    try:
        mine, right = np.asarray(yours, float), np.asarray(right, float)
    except (TypeError, ValueError):
        raise CheckFailed(f"{what} should be made of numbers, but yours is {yours!r}.") from None
    if mine.shape != right.shape and not mine.size == right.size == 1:
        wanted = f"have shape {right.shape}" if right.ndim else "be one number"
        raise CheckFailed(f"{what} should {wanted}, but yours has shape {mine.shape}.")
    mine = mine.reshape(right.shape)
    gap = np.nan_to_num(np.abs(mine - right), nan=np.inf)
    if gap.max() > within * max(1, np.abs(right).max()):
        at = tuple(map(int, np.unravel_index(gap.argmax(), gap.shape)))
        place = f" at {list(at)}" if at else ""
        raise CheckFailed(f"{what} should be {right[at]:.8g}{place}, but yours is {mine[at]:.8g}.")
