"""Learning-rate schedules: from the share of the run that is done to a factor on the rate."""

import math

from unrolled import _require as require


def warmup_cosine(progress: float, warmup: float = 0.05, floor: float = 0.05) -> float:
    """Rise from `floor` to 1 over the first `warmup` of the run, then fall back along a cosine."""
    require.not_negative(progress=progress, warmup=warmup, floor=floor)
    if progress < warmup:
        height = progress / warmup
    else:
        height = (1 + math.cos(math.pi * (progress - warmup) / (1 - warmup))) / 2
    return floor + (1 - floor) * height
