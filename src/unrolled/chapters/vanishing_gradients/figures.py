"""Pictures for vanishing and exploding gradients."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from unrolled.figures import Diagram


def fading_chain(w: float, steps: int = 5) -> Diagram:
    """A gradient of 1 going back along a chain, with a bar for its size at each state."""
    d, pitch = Diagram(66 * steps + 50, 176), 66
    sizes = w ** np.arange(steps, -1, -1)
    states = [d.node(25 + pitch * t, 128, f"$h_{t}$", "state", radius=17) for t in range(steps + 1)]
    for t, (state, size) in enumerate(zip(states, sizes, strict=True)):
        tall = 76 * size / sizes.max()
        d.box(state.x, 102 - tall / 2, color="gradient", width=22, height=tall)
        d.text(state.x, 90 - tall, str(Fraction(size).limit_denominator()), "gradient", size=14)
        if t:
            d.arrow(state, states[t - 1], f"× {w:g}", "gradient", bend=16, dashed=True)
    return d


def stretched_circle(matrix: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The unit circle, its image under a 2×2 matrix, and the longest vector of that image."""
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.array([np.cos(angles), np.sin(angles)])
    directions, stretches, _ = np.linalg.svd(np.asarray(matrix))
    longest = stretches[0] * directions[:, 0]
    return circle, np.asarray(matrix) @ circle, longest * np.sign(longest[0])
